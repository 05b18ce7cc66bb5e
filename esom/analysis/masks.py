"""Class masks: a class for every neuron, and through it for every row."""

import itertools
import logging
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from esom.analysis.projection import project
from esom.core.align import align, classes_for
from esom.core.choices import ZERO_MEANINGS, check_choice
from esom.core.classes import NO_CLASS, Classes, ClassStyle
from esom.core.frames import as_table
from esom.core.map import Map
from esom.core.regions import Regions
from esom.core.results import Bestmatches
from esom.core.table import Table
from esom.errors import InputError, SettingsError
from esom.storage.blocks import blocks, release
from esom.storage.limits import check_memory
from esom.storage.piles import spill_limit, stacked

log = logging.getLogger(__name__)

LISTED_PAIRS = 10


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
        return replace(align(regions, map).mask(map.grid), checksum=map.checksum)
    if regions is not None or rows is None or classes is None:
        raise SettingsError("give either bestmatches and their classes, or regions alone")

    from esom.analysis.spreading import spread, step_costs, zeros_are_scattered

    rows = rows if isinstance(rows, Bestmatches) else as_table(rows)
    bestmatches = placed(map, rows)
    if bestmatches.keyless and isinstance(classes, Classes):
        rows = bestmatches = align(bestmatches, rows=classes)
    classes = classes_for(classes, rows)
    neurons, numbers = labelled(classes, bestmatches.keys, bestmatches.neurons)
    steps = step_costs(map)
    if zero == "unlabelled" or (zero == "auto" and zeros_are_scattered(steps, neurons, numbers)):
        known = numbers != NO_CLASS
        log.info("%d rows of class 0 count as unlabelled (see --zero).", np.sum(~known))
        neurons, numbers = neurons[known], numbers[known]
    if not len(numbers):
        raise InputError("no row has a class other than 0", classes.origin)
    masked = spread(steps, neurons, numbers)
    if lost := np.setdiff1d(numbers, masked).tolist():
        names = ", ".join(classes.name(number) for number in lost[:10])
        log.info("Classes outnumbered on every neuron, so not in the mask: %s.", names)
    return Classes(
        np.arange(map.grid.size), masked, dict(classes.styles), map.shape, checksum=map.checksum
    )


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
    masked = align(mask, map or rows).as_mask((map or rows).shape).ravel()
    bestmatches = rows if map is None else placed(map, rows)
    keys, neurons = bestmatches.keys, bestmatches.neurons
    numbers = np.empty(0, np.int64)
    if len(rows):
        found = _in_step(rows.keys, keys, neurons, masked)
        numbers = stacked(found, spill_limit(neurons), len(rows))
    return Classes(rows.keys, numbers, dict(mask.styles), numbering=rows.numbering)


def _in_step(
    every: np.ndarray, keys: np.ndarray, neurons: np.ndarray, masked: np.ndarray
) -> Iterator[np.ndarray]:
    """Classes by blocks. `keys` follow the order of `every`, but lack rows without any value."""
    done = 0
    for at in blocks(every):
        ahead = slice(done, done + at.stop - at.start)
        listed = np.isin(every[at], keys[ahead])
        numbers = np.full(len(listed), NO_CLASS)
        numbers[listed] = masked[neurons[done : (done := done + int(listed.sum()))]]
        release(keys[ahead])
        release(neurons[ahead])
        yield numbers


def placed(map: Map, rows: Bestmatches | Table) -> Bestmatches:
    return align(rows, map) if isinstance(rows, Bestmatches) else project(map, rows)


def labelled(
    classes: Classes, keys: np.ndarray, neurons: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The neuron and class of those rows that the classes list."""
    if keys is classes.keys:  # a table's own label
        return neurons, classes.numbers
    listed = np.isin(keys, classes.keys)
    return neurons[listed], classes.of(keys)[listed]


def way_to_pair(classes: Classes, mask: Classes) -> str:
    """By name, number or overlap. Only a mask of ours, which has a shape, keeps labels' numbers."""
    if classes.names & mask.names:
        return "name"
    named = any(each.name(n) != str(n) for each in (classes, mask) for n in each.styles if n)
    return "number" if mask.shape and not named else "overlap"


def paired_by_overlap(
    classes: Classes, mask: Classes, actual: np.ndarray, given: np.ndarray, counts: np.ndarray
) -> tuple[Classes, np.ndarray]:
    """The mask's `given` classes as those of the rows, one to one, so that the most rows agree.

    One that is left over gets a number of its own, which the returned classes name.
    """
    from scipy.optimize import linear_sum_assignment

    (ours, own), (theirs, their) = (np.unique(e, return_inverse=True) for e in (actual, given))
    check_memory(16 * len(ours) * len(theirs), f"pairing {len(ours):,} classes")
    overlap = np.zeros((len(theirs), len(ours)))
    np.add.at(overlap, (their, own), counts)
    best = zip(*linear_sum_assignment(overlap, maximize=True), strict=True)
    pairs = {int(theirs[a]): int(ours[b]) for a, b in best if overlap[a, b]}
    shown = [f"{mask.name(a)} = {classes.name(b)}" for a, b in pairs.items()]
    log.info(
        "No name identifies the mask's classes, so they are paired by overlap: %s.",
        ", ".join(shown[:LISTED_PAIRS] + ["..."] * (len(shown) > LISTED_PAIRS)),
    )
    unused = itertools.count(max([int(ours[-1]), *classes.styles]) + 1)
    spare = {number: next(unused) for number in theirs.tolist() if number not in pairs}
    styles = {new: ClassStyle(f"{mask.name(old)} (unpaired)") for old, new in spare.items()}
    moved = pairs | spare
    numbers = np.array([moved[number] for number in theirs.tolist()])
    return replace(classes, styles=classes.styles | styles), numbers[their]
