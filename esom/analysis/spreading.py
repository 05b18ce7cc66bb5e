"""Spreading the classes of a few neurons over the whole map, up to its ridges."""

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.sparse.csgraph import dijkstra

from esom.analysis.heights import edges
from esom.core.classes import NO_CLASS, majority
from esom.core.map import Map

STEEPNESS = 4  # one step over a ridge must cost more than a long way along a valley
ROUNDS = 30
LEAST_SHARE = 1e-3  # dropping smaller ones keeps the memory small, however many classes there are


def step_costs(map: Map) -> csr_array:
    """The graph of neighbours, with the cost of each step."""
    first, second, lengths = edges(map)
    usual = np.median(lengths[lengths > 0]) if lengths.any() else 1
    # Even on flat ground a step costs something, so there the nearest rows on the grid decide.
    costs = np.clip(lengths / usual, 1e-2, 1e30) ** STEEPNESS
    steps = csr_array((costs, (first, second)), shape=(map.grid.size, map.grid.size))
    return steps + steps.T


def flood(steps: csr_array, neurons: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """For every neuron, the majority of the occupied neuron that is cheapest to reach."""
    hit, commonest = majority(neurons, numbers)
    *_, source = dijkstra(steps, indices=hit, return_predecessors=True, min_only=True)
    return commonest[hit.searchsorted(source)]


def spread(steps: csr_array, neurons: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """Flood, then let each empty neuron average its neighbours' class shares again and again.

    The cheapest path hangs on single steps; the average weighs all paths, and evens out borders.
    """
    found, kinds = np.unique(numbers, return_inverse=True)
    hits = np.bincount(neurons, minlength=steps.shape[0])
    empty, shape = np.flatnonzero(hits == 0), (len(hits), len(found))
    votes = csr_array((1 / hits[neurons], (neurons, kinds)), shape)
    pull = steps.power(-1)
    pull = diags_array((hits == 0) / np.where(hits, 1, pull.sum(axis=1))) @ pull
    winners = flood(steps, neurons, kinds)
    shares = votes + csr_array((np.ones(len(empty)), (empty, winners[empty])), shape)
    for _ in range(ROUNDS):
        shares = pull @ shares
        shares.data[shares.data < LEAST_SHARE] = 0
        shares += votes
    shares = shares.tocoo()
    reached, largest = majority(shares.row, shares.col, shares.data)
    winners[reached] = largest
    return found[winners]


def zeros_are_scattered(steps: csr_array, neurons: np.ndarray, numbers: np.ndarray) -> bool:
    """Whether class 0 has no place of its own, as rows that were merely left unlabelled do not.

    Half the rows make a mask; its class 0 then catches other rows nearly as often as its own.
    """
    zero = numbers == NO_CLASS
    if not zero.any() or len(np.unique(numbers)) < 3:  # with 0 and 1, 0 is the other class
        return False
    halves = np.array_split(np.random.default_rng(0).permutation(len(numbers)), 2)
    caught = np.empty(len(numbers), bool)
    for known, held in halves, halves[::-1]:
        caught[held] = flood(steps, neurons[known], numbers[known])[neurons[held]] == NO_CLASS
    return bool(caught[~zero].mean() > 0.6 * caught[zero].mean() > 0)
