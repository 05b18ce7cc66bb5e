"""Exact questions about rows and a map's neurons."""

import numpy as np

from esom.core.grid import Grid
from esom.kernels.arrays import contiguous, has_gaps, precision
from esom.kernels.distances import pair_distances
from esom.kernels.metric import get_metric
from esom.kernels.tiles import Tiles

BLUR = 1e-5  # of a distance in float32
ROUNDING = 2**-22  # of a value in float32, and of another close to it


def nearest(
    rows: np.ndarray, vectors: np.ndarray, grid: Grid, distance: str, count: int = 1
) -> tuple[np.ndarray, np.ndarray]:
    """The `count` nearest neurons of each row and their distances; ties go to the lower index."""
    tiles, probes = _lay_out(rows, vectors, grid, distance)
    neurons = np.empty((len(rows), min(count, grid.size)), np.intp)
    distances, unsure = np.empty(neurons.shape), np.arange(len(rows))
    # More are found than asked for, and float64 settles what float32 cannot tell apart. If even
    # the last of them is that close, others may be too.
    for spare, in_float64 in (1, False), (16, False), (1, True):
        if in_float64:
            tiles, probes = _lay_out(rows[unsure], vectors, grid, distance, np.float64)
        at = np.arange(len(unsure)) if in_float64 else unsure
        found = tiles.search(probes, at, tiles.metric.exact_slack, min(count + spare, grid.size))[0]
        first = np.broadcast_to(unsure[:, None], found.shape)
        exact = pair_distances(rows, vectors, first, found, distance)
        best = np.lexsort((found, exact))[:, :count]
        neurons[unsure] = np.take_along_axis(found, best, 1)
        distances[unsure] = np.take_along_axis(exact, best, 1)
        if probes.dtype == np.float64 or found.shape[1] == grid.size:
            break
        blurred = distances[unsure, -1] * (1 + BLUR)
        if np.result_type(rows, vectors) != np.float32:
            blurred += ROUNDING * np.nansum(abs(probes[at]), axis=1)
        if not len(unsure := unsure[exact[:, -1] <= blurred]):
            break
    return neurons, distances


def count_within(
    rows: np.ndarray, vectors: np.ndarray, grid: Grid, distance: str, radius: float
) -> np.ndarray:
    """For each neuron, the number of rows within the radius, give or take rounding."""
    tiles, probes = _lay_out(rows, vectors, grid, distance)
    return tiles.count_within(probes, tiles.metric.cost(float(radius)))


def _lay_out(
    rows: np.ndarray, vectors: np.ndarray, grid: Grid, distance: str, kind: type | None = None
) -> tuple[Tiles, np.ndarray]:
    metric = get_metric(distance, has_gaps(rows))
    # Small angles drown in 1 - cos unless it has all the digits.
    dtype = np.dtype(np.float64 if metric.angular else kind or precision(metric, vectors, rows))
    tiles = Tiles(grid, rows.shape[1], dtype, metric)
    tiles.fill(contiguous(vectors, dtype))
    return tiles, contiguous(metric.probes(np.asarray(rows, dtype)))
