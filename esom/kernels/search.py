"""Exact questions about rows and a map's neurons."""

import numpy as np

from esom.core.grid import Grid
from esom.kernels.arrays import contiguous, has_gaps, precision
from esom.kernels.distances import pair_distances
from esom.kernels.metric import get_metric
from esom.kernels.tiles import Tiles


def nearest(
    rows: np.ndarray, vectors: np.ndarray, grid: Grid, distance: str, count: int = 1
) -> tuple[np.ndarray, np.ndarray]:
    """The `count` nearest neurons of each row and their distances; ties go to the lower index."""
    tiles, probes = _lay_out(rows, vectors, grid, distance)
    indices = np.arange(len(rows))
    # One more is found than asked for, and float64 settles what float32 cannot tell apart.
    neurons, _, _ = tiles.search(
        probes, indices, tiles.metric.exact_slack, min(count + 1, grid.size)
    )
    first = np.broadcast_to(indices[:, None], neurons.shape)
    distances = pair_distances(rows, vectors, first, neurons, distance)
    best = np.lexsort((neurons, distances))[:, :count]
    return np.take_along_axis(neurons, best, 1).astype(np.intp), np.take_along_axis(
        distances, best, 1
    )


def count_within(
    rows: np.ndarray, vectors: np.ndarray, grid: Grid, distance: str, radius: float
) -> np.ndarray:
    """For each neuron, the number of rows no further away than the radius."""
    tiles, probes = _lay_out(rows, vectors, grid, distance)
    return tiles.count_within(probes, tiles.metric.cost(float(radius)))


def _lay_out(
    rows: np.ndarray, vectors: np.ndarray, grid: Grid, distance: str
) -> tuple[Tiles, np.ndarray]:
    metric = get_metric(distance, has_gaps(rows))
    # Small angles drown in 1 - cos unless it has all the digits.
    dtype = np.dtype(np.float64 if metric.angular else precision(metric, vectors, rows))
    tiles = Tiles(grid, rows.shape[1], dtype, metric)
    tiles.fill(contiguous(vectors, dtype))
    return tiles, contiguous(metric.probes(np.asarray(rows, dtype)))
