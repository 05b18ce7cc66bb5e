"""What the starts need to know of the data."""

from functools import cached_property, reduce
from typing import Any

import numpy as np

from esom.core.grid import Grid
from esom.core.statistics import Moments, principal_axes
from esom.storage.blocks import each_block, take

SAMPLE = 5_000  # a start gains nothing from more rows


class Summary:
    def __init__(self, rows: np.ndarray, random: np.random.Generator, dtype: Any = None) -> None:
        self.rows, self.width, self.dtype = rows, rows.shape[1], dtype or rows.dtype
        count = len(rows)
        self._some = self._take(
            np.arange(count) if count <= SAMPLE else random.choice(count, SAMPLE, replace=False)
        )

    def _take(self, wanted: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(take(self.rows, wanted), self.dtype)

    @cached_property
    def _moments(self) -> Moments:
        return Moments.of(self._some)

    @property
    def mean(self) -> np.ndarray:
        known, _, _, mean, _ = self._moments
        return mean if known.all() else np.where(known, mean, self.low)

    @property
    def sd(self) -> np.ndarray:
        return self._moments.sd

    @cached_property
    def low(self) -> np.ndarray:
        return reduce(np.fmin, each_block(np.fmin.reduce, self.rows)).astype(self.dtype)

    @cached_property
    def high(self) -> np.ndarray:
        return reduce(np.fmax, each_block(np.fmax.reduce, self.rows)).astype(self.dtype)

    def sample(self, count: int, random: np.random.Generator) -> np.ndarray:
        rows = self._take(random.choice(len(self.rows), count, replace=count > len(self.rows)))
        return np.where(gaps, self.mean, rows) if (gaps := np.isnan(rows)).any() else rows

    def principal_plane(self, grid: Grid) -> np.ndarray:
        """Two standard deviations each way on the first two components, the first lengthwise."""
        axes = self.principal_axes()
        extent = np.ptp(grid.points, axis=0)
        places = (2 * grid.points - extent) / np.where(extent > 0, extent, 1)
        if grid.rows > grid.columns:
            places = places[:, ::-1]
        return self.mean + 2 * np.einsum("ij,jk->ik", places[:, : len(axes)], axes)

    def principal_axes(self) -> np.ndarray:
        """The first two components, each as long as its standard deviation."""
        from esom.parallel import one_blas_thread

        with one_blas_thread():
            return principal_axes(np.nan_to_num(self._some - self.mean), 2)
