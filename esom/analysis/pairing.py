"""Which of a mask's classes stands for which class of the rows."""

import itertools
import logging
from dataclasses import replace

import numpy as np

from esom.core.classes import Classes, ClassStyle
from esom.storage.limits import check_memory

log = logging.getLogger(__name__)

LISTED_PAIRS = 10


def matching(classes: Classes, mask: Classes) -> str:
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
