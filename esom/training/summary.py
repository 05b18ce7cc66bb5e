"""What training needs to know of the data before it starts."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from esom.core.grid import Grid
from esom.core.statistics import Moments, extremes, first_two_axes, principal_axes
from esom.parallel import in_blocks, one_blas_thread
from esom.storage.blocks import take

SAMPLE = 5_000  # a start gains nothing from more rows
LONGEST_SPAN = 1024  # rows; for more, changing coordinates costs what it saves
LEADING, STEEP = 48, 3  # components suffice if the second is this many times as long as the last


class Summary:
    def __init__(self, rows: np.ndarray, random: np.random.Generator, dtype: Any = None) -> None:
        self.rows, self.width, self.dtype = rows, rows.shape[1], dtype or rows.dtype
        count = len(rows)
        self.some = self._take(
            np.arange(count) if count <= SAMPLE else random.choice(count, SAMPLE, replace=False)
        )

    def _take(self, wanted: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(take(self.rows, wanted), self.dtype)

    _moments = cached_property(lambda self: Moments.of(self.some))
    _extremes = cached_property(lambda self: extremes(self.rows).astype(self.dtype))
    low = property(lambda self: self._extremes[0])
    high = property(lambda self: self._extremes[1])
    sd = property(lambda self: self._moments.sd)

    @property
    def mean(self) -> np.ndarray:
        known, _, _, mean, _ = self._moments
        return mean if known.all() else np.where(known, mean, self.low)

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
        return first_two_axes(self.some, self.mean)


class Span(NamedTuple):
    """Wide rows in fewer coordinates, where Euclidean distances and means are far cheaper."""

    rows: np.ndarray
    axes: np.ndarray
    mean: np.ndarray
    exact: bool  # or else it holds the leading components, which serve only rough epochs

    @classmethod
    def of(cls, data: Summary, grid: Grid) -> "Span | None":
        """None unless it pays."""
        rows, dtype = data.rows, data.dtype
        exact = len(rows) <= min(data.width / 3, grid.size / 4, LONGEST_SPAN)
        if not exact and min(data.width, len(rows), grid.size) < 6 * LEADING:
            return None
        with one_blas_thread():
            if exact:  # one coordinate for each row
                products = (centred := rows - data.mean) @ centred.T
                # A trace on the diagonal lets rows repeat, or depend on each other.
                products[np.diag_indices(len(rows))] += 1e-12 * products.trace() or 1
                reduced = np.linalg.cholesky(products)
                axes, mean = np.linalg.inv(reduced) @ centred, data.mean.astype(dtype)
                return cls(reduced.astype(dtype), axes.astype(dtype), mean, exact)
            some = data.some[:: len(data.some) // LONGEST_SPAN + 1]
            mean = Moments.of(some).mean.astype(dtype)
            axes = principal_axes(some - mean, LEADING, rough=True)
        sd = np.linalg.norm(axes, axis=1, keepdims=True)
        if not 0 < sd[-1] < sd[1] / STEEP:
            return None
        span = cls(rows, (axes / sd).astype(dtype), mean, exact)
        return span._replace(rows=span.reduce(rows))

    def reduce(self, vectors: np.ndarray) -> np.ndarray:
        return self._mapped(lambda some: (some - self.mean) @ self.axes.T, vectors, len(self.axes))

    def expand(self, vectors: np.ndarray) -> np.ndarray:
        return self._mapped(lambda some: some @ self.axes + self.mean, vectors, len(self.mean))

    def _mapped(self, change: Callable, vectors: np.ndarray, width: int) -> np.ndarray:
        out = np.empty((len(vectors), width), self.axes.dtype)
        with one_blas_thread():
            in_blocks(
                lambda at: np.copyto(out[at], change(vectors[at])), len(out), 256, self.axes.size
            )
        return out
