"""What training needs to know of the data before it starts."""

from functools import cached_property, reduce
from typing import Any

import numpy as np

from esom.core.grid import Grid
from esom.core.statistics import Moments, principal_axes
from esom.parallel import in_blocks, one_blas_thread
from esom.storage.blocks import each_block, take

SAMPLE = 5_000  # a start gains nothing from more rows
LONGEST_SPAN = 1024  # rows; for more, changing coordinates costs what it saves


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
        with one_blas_thread():
            return principal_axes(np.nan_to_num(self._some - self.mean), 2)


class Span:
    """A few rows of many columns in coordinates of their own, one for each row.

    Euclidean distances and means are the same there, and far cheaper.
    """

    def __init__(self, rows: np.ndarray, mean: np.ndarray) -> None:
        centred, self._mean = rows - mean, mean.astype(rows.dtype)
        with one_blas_thread():
            products = centred @ centred.T
            # A trace on the diagonal lets rows repeat, or depend on each other.
            products[np.diag_indices(len(rows))] += 1e-12 * products.trace() or 1
            coordinates = np.linalg.cholesky(products)
            self._axes = (np.linalg.inv(coordinates) @ centred).astype(rows.dtype)
        self.rows = coordinates.astype(rows.dtype)

    @staticmethod
    def pays(rows: np.ndarray, grid: Grid) -> bool:
        return len(rows) <= min(rows.shape[1] / 3, grid.size / 4, LONGEST_SPAN)

    def reduce(self, vectors: np.ndarray) -> np.ndarray:
        with one_blas_thread():
            return (vectors - self._mean).astype(self._axes.dtype) @ self._axes.T

    def expand(self, vectors: np.ndarray) -> np.ndarray:
        expanded = np.empty((len(vectors), len(self._mean)), vectors.dtype)

        def expand_block(at: slice) -> None:
            np.add(np.matmul(vectors[at], self._axes, expanded[at]), self._mean, expanded[at])

        with one_blas_thread():
            in_blocks(expand_block, len(vectors), 512, self._axes.size / 4)
        return expanded
