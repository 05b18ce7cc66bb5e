"""Exact questions about rows and a map's neurons. Only rows may have missing values."""

from typing import Any

import numpy as np

from esom.core.grid import Grid
from esom.kernels.arrays import aligned, contiguous, copy_row, has_gaps, precision, whole_vectors
from esom.kernels.jit import Array, kernel
from esom.kernels.lanes import WIDTH
from esom.kernels.metric import Metric, all_costs, get_metric, pair_cost
from esom.kernels.tiles import Tiles
from esom.parallel import in_blocks, in_parallel

CACHED = 1 << 16  # distances at a time
BLUR = 1e-5  # of a distance in float32
ROUNDING = 2**-22  # of a value in float32, and of another close to it


def nearest(
    rows: Array, vectors: Array, grid: Grid, distance: str, count: int = 1
) -> tuple[Array, Array]:
    """The `count` nearest neurons of each row and their distances; ties go to the lower index."""
    tiles, probes = _lay_out(rows, vectors, grid, distance)
    neurons = np.empty((len(rows), min(count, grid.size)), np.intp)
    distances, unsure = np.empty(neurons.shape), np.arange(len(rows))
    exact_factor = tiles.metric.exact_factor
    # More are found than asked for, and float64 settles what float32 cannot tell apart. If even
    # the last of them is that close, others may be too.
    for spare, in_float64 in (1, False), (16, False), (1, True):
        if in_float64:
            tiles, probes = _lay_out(rows[unsure], vectors, grid, distance, np.float64)
        at = np.arange(len(unsure)) if in_float64 else unsure
        found, _ = tiles.search(probes, at, exact_factor, min(count + spare, grid.size))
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


def count_within(rows: Array, vectors: Array, grid: Grid, distance: str, radius: float) -> Array:
    """For each neuron, the number of rows within the radius, give or take rounding."""
    tiles, probes = _lay_out(rows, vectors, grid, distance)
    return tiles.count_within(probes, tiles.metric.cost(float(radius)))


def _lay_out(
    rows: Array, vectors: Array, grid: Grid, distance: str, kind: type | None = None
) -> tuple[Tiles, Array]:
    metric = get_metric(distance, has_gaps(rows))
    # Small angles drown in 1 - cos unless it has all the digits.
    dtype = np.dtype(np.float64 if metric.angular else kind or precision(metric, vectors, rows))
    tiles = Tiles(grid, rows.shape[1], dtype, metric)
    tiles.fill(contiguous(vectors, dtype))
    return tiles, contiguous(metric.probes(np.asarray(rows, dtype)))


def nearest_points(
    probes: Array, points: Array, neurons: Array, grid: Grid, distance: str, count: int = 1
) -> tuple[Array, Array]:
    """Each probe's `count` nearest points and their distances; the points lie on these neurons."""
    # The search is quick where like points lie together, so line them up by blocks of the map.
    side = max(round(4 * (grid.size / len(points)) ** 0.5), 1)
    row, column = np.divmod(neurons, grid.columns)
    order = np.lexsort((column * (-1) ** (row // side), row // side))
    line = Grid(1, len(order), "planar")
    found, distances = nearest(probes, points[order], line, distance, count)
    return order[found], distances


def pair_distances(a: Array, b: Array, first: Array, second: Array, distance: str) -> Array:
    """From a[first[i]] to b[second[i]], summed in float64 over the columns that both know."""
    metric = get_metric(distance, True)
    probes = metric.probes(a.astype(np.float64) if metric.angular else a)
    probes, b = (contiguous(array) for array in (probes, b))
    pairs = np.column_stack([np.ravel(first), np.ravel(second)]).astype(np.intp, copy=False)
    costs, width = np.empty(len(pairs)), whole_vectors(a.shape[1])

    def measure(at: slice) -> None:
        vectors = np.full(width, np.nan), np.zeros(width)
        _pair_costs(metric, probes, b, pairs[at], vectors, costs[at])

    in_parallel(measure, len(pairs), len(pairs) * width * (8 + metric.effort))
    return metric.distances(costs).reshape(np.shape(first))


def cross_distances(a: Array, b: Array, distance: str) -> Array:
    """From every vector of a to every vector of b."""
    metric = get_metric(distance, has_gaps(a))
    dtype = np.dtype(np.float64 if metric.angular else precision(metric, a, b))
    probes = contiguous(metric.probes(np.asarray(a, dtype)))
    panels = aligned((whole_vectors(len(b)) // WIDTH, a.shape[1], WIDTH), dtype)
    panels.swapaxes(1, 2)[np.divmod(np.arange(len(b)), WIDTH)] = b
    distances = np.empty((len(a), len(b)), dtype)

    def measure(at: slice) -> None:
        costs = all_costs(metric, probes, np.arange(at.start, at.stop), panels)
        distances[at] = metric.distances(costs[:, : len(b)])

    step = max(CACHED // whole_vectors(len(b)), 32)
    in_blocks(measure, len(a), step, panels.size * metric.effort)
    return distances


@kernel
def _pair_costs(metric: Metric, a: Array, b: Array, pairs: Array, room: Any, costs: Array) -> None:
    probe, other = room
    for pair in range(len(pairs)):
        copy_row(a, pairs[pair, 0], probe)
        copy_row(b, pairs[pair, 1], other)
        costs[pair] = pair_cost(metric, probe, other, 0)
