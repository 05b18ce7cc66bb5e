"""Distances between given vectors. Missing values may stand in the first array only."""

import numpy as np

from esom.kernels.arrays import aligned, contiguous, copy_row, has_gaps, precision, whole_vectors
from esom.kernels.jit import kernel
from esom.kernels.lanes import WIDTH
from esom.kernels.metric import Metric, get_metric, pair_cost
from esom.kernels.queues import all_costs
from esom.parallel import in_parallel


def pair_distances(
    a: np.ndarray, b: np.ndarray, first: np.ndarray, second: np.ndarray, distance: str
) -> np.ndarray:
    """From a[first[i]] to b[second[i]], summed in float64 over the columns that both know."""
    metric = get_metric(distance, True)
    probes = metric.probes(a.astype(np.float64) if metric.angular else a)
    probes, b = (contiguous(array) for array in (probes, b))
    pairs = np.column_stack([np.ravel(first), np.ravel(second)]).astype(np.intp, copy=False)
    costs, width = np.empty(len(pairs)), whole_vectors(a.shape[1])
    in_parallel(
        lambda at: _pair_costs(metric, probes, b, pairs[at], width, costs[at]),
        len(pairs),
        len(pairs) * width * (8 + metric.effort),
    )
    return metric.distances(costs).reshape(np.shape(first))


def cross_distances(a: np.ndarray, b: np.ndarray, distance: str) -> np.ndarray:
    """From every vector of a to every vector of b."""
    metric = get_metric(distance, has_gaps(a))
    dtype = np.dtype(np.float64 if metric.angular else precision(metric, a, b))
    probes, rows = (
        contiguous(metric.probes(np.asarray(a, dtype))),
        np.arange(len(a)),
    )
    panels = aligned((whole_vectors(len(b)) // WIDTH, a.shape[1], WIDTH), dtype)
    panels.swapaxes(1, 2)[np.divmod(np.arange(len(b)), WIDTH)] = b
    costs = np.empty((len(a), len(panels) * WIDTH), dtype)
    in_parallel(
        lambda at: _cross_costs(metric, probes, rows[at], panels, costs[at]),
        len(a),
        len(a) * panels.size * metric.effort,
    )
    return metric.distances(costs[:, : len(b)])


@kernel
def _pair_costs(
    metric: Metric, a: np.ndarray, b: np.ndarray, pairs: np.ndarray, width: int, costs: np.ndarray
) -> None:
    probe, other = np.full(width, np.nan), np.zeros(width)
    for pair in range(len(pairs)):
        copy_row(a, pairs[pair, 0], probe)
        copy_row(b, pairs[pair, 1], other)
        costs[pair] = pair_cost(metric, probe, other, 0)


@kernel
def _cross_costs(
    metric: Metric, probes: np.ndarray, rows: np.ndarray, panels: np.ndarray, costs: np.ndarray
) -> None:
    all_costs(metric, probes, rows, panels, costs)
