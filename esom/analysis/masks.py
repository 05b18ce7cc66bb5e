"""Class masks: a class for every neuron, and through it for every row."""

import logging
from typing import Any

import numpy as np

from esom.core.bestmatches import Bestmatches
from esom.core.choices import ZERO_MEANINGS, check_choice
from esom.core.classes import NO_CLASS, Classes
from esom.core.errors import InputError, SettingsError
from esom.core.labels import as_classes
from esom.core.map import Map
from esom.core.provenance import check_run
from esom.core.regions import Regions
from esom.core.table import Table, as_table

log = logging.getLogger(__name__)

# One step over a ridge must cost more than a long way along a valley.
STEEPNESS = 4


def mask(
    map: Map,
    rows: Any = None,
    classes: Any = None,
    *,
    regions: Regions | None = None,
    zero: str = "auto",
) -> Classes:
    """A class for each neuron: from outlines, or from rows with their `Classes` or labels.

    Rows are `Bestmatches` or data. A neuron with rows takes their majority, and these classes
    spread until they meet on ridges.
    """
    check_choice("meaning of class 0", zero, ZERO_MEANINGS)
    if regions is not None and rows is None and classes is None and zero == "auto":
        return regions.mask(map.grid)
    if regions is not None or rows is None or classes is None:
        raise SettingsError("give either bestmatches and their classes, or regions alone")
    rows = rows if isinstance(rows, Bestmatches) else as_table(rows)
    classes = as_classes(classes, rows.keys)
    bestmatches = placed(map, rows).keyed(classes.keys)
    neurons, numbers = labelled(classes, bestmatches.keys, bestmatches.neurons)
    steps = step_costs(map)
    if zero == "unlabelled" or (zero == "auto" and zeros_are_scattered(steps, neurons, numbers)):
        known = numbers != NO_CLASS
        log.info("%d rows of class 0 count as unlabelled (see --zero).", np.sum(~known))
        neurons, numbers = neurons[known], numbers[known]
    if not len(numbers):
        raise InputError("no row has a class other than 0", classes.origin)
    spread = flood(steps, neurons, numbers)
    if lost := np.setdiff1d(numbers, spread).tolist():
        names = ", ".join(classes.name(number) for number in lost[:10])
        log.info("Classes outnumbered on every neuron, so not in the mask: %s.", names)
    return Classes(np.arange(map.grid.size), spread, dict(classes.styles), map.grid.shape)


def classify(rows: Any, mask: Classes, map: Map | None = None) -> Classes:
    """The class of each row's neuron. Rows are `Bestmatches`, or data to project onto `map`."""
    if not isinstance(rows, Bestmatches):
        if map is None:
            raise SettingsError("data needs the map that the mask belongs to")
        rows = as_table(rows)
    elif rows.keyless:
        raise InputError(
            "somoclu's row numbers stand in place of the keys; "
            "`esom convert DATA THIS.bm -o KEYED.bm` restores them",
            rows.origin,
        )
    masked = mask.as_mask(rows.shape if map is None else map.grid.shape).ravel()
    bestmatches = rows if map is None else placed(map, rows)
    numbers = np.full(len(rows), NO_CLASS)  # stays so for a row without any value
    numbers[np.isin(rows.keys, bestmatches.keys)] = masked[bestmatches.neurons]
    return Classes(rows.keys, numbers, dict(mask.styles))


def placed(map: Map, rows: Bestmatches | Table) -> Bestmatches:
    if isinstance(rows, Bestmatches):
        check_run(map, rows)
        return rows

    from esom.analysis.projection import project

    return project(map, rows)


def labelled(
    classes: Classes, keys: np.ndarray, neurons: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The neuron and class of those rows that the classes list."""
    listed = np.isin(keys, classes.keys)
    return neurons[listed], classes.of(keys)[listed]


def majority(neurons: np.ndarray, numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The neurons that hold rows, and the commonest class on each; a tie goes to the lowest."""
    found, kinds = np.unique(numbers, return_inverse=True)
    pairs, counts = np.unique(neurons * len(found) + kinds, return_counts=True)
    neuron, kind = np.divmod(pairs, len(found))
    order = np.lexsort((-counts, neuron))
    hit, first = np.unique(neuron[order], return_index=True)
    return hit, found[kind[order[first]]]


def step_costs(map: Map) -> Any:
    """The sparse graph of neighbours, with the cost of each step."""
    from scipy.sparse import csr_array

    from esom.kernels.distances import pair_distances

    first, second = map.grid.edges()
    lengths = pair_distances(map.vectors, map.vectors, first, second, map.distance)
    usual = np.median(lengths[lengths > 0]) if lengths.any() else 1
    # Even on flat ground a step costs something, so there the nearest rows on the grid decide.
    costs = np.clip(lengths / usual, 1e-2, 1e50) ** STEEPNESS
    return csr_array((costs, (first, second)), shape=(map.grid.size, map.grid.size))


def flood(steps: Any, neurons: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """For every neuron, the majority of the occupied neuron that is cheapest to reach."""
    from scipy.sparse.csgraph import dijkstra

    hit, commonest = majority(neurons, numbers)
    *_, source = dijkstra(steps, False, hit, return_predecessors=True, min_only=True)
    return commonest[hit.searchsorted(source)]


def zeros_are_scattered(steps: Any, neurons: np.ndarray, numbers: np.ndarray) -> bool:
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
