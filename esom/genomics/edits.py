"""Bins that the user gives: by contig, by window or by neuron."""

import itertools
import re
import zlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from esom.analysis import masks
from esom.core.align import align
from esom.core.classes import NO_CLASS, Classes, ClassStyle
from esom.core.map import Map
from esom.core.regions import Regions
from esom.core.results import Bestmatches
from esom.errors import InputError
from esom.genomics.space import Points
from esom.genomics.windows import Windows

UNBINNED = ClassStyle("unbinned")
# The Perl scripts allow no comments, so a checksum of the windows ends the name of class 0.
STAMP = re.compile(r"(.*)\(windows:([0-9a-f]{8})\)")
NUMBERED = re.compile(r"(?:.*\D)?(\d{1,9})\D*")
ADVICE = "give the FASTA files, in their order, and the window and least length that it is of"


def of_contigs(
    bins: Mapping[str, int | str], names: np.ndarray, prefix: str
) -> tuple[np.ndarray, dict[int, ClassStyle]]:
    """Each contig's bin number, and the bins' names. Labels such as 7 or bin.7 keep the 7."""
    if strays := bins.keys() - set(names):
        raise InputError(f"contig {min(strays)!r} is not in the FASTA files")
    labels = sorted({str(label) for label in bins.values() if label != NO_CLASS})
    known = {label: int(part[1]) for label in labels if (part := NUMBERED.fullmatch(label))}
    if len({*known.values()}) < len(known):
        known = {label: number for label, number in known.items() if label == str(number)}
    unused = itertools.count(max(known.values(), default=0) + 1)
    known = {label: known.get(label) or next(unused) for label in labels}
    styles = {n: ClassStyle(f"{prefix}_{n}" if t == str(n) else t) for t, n in known.items()}
    given = (bins.get(name, NO_CLASS) for name in names)
    found = [NO_CLASS if label == NO_CLASS else known[str(label)] for label in given]
    return np.array(found), {NO_CLASS: UNBINNED} | styles


def of_neurons(given: Classes | Regions, windows: Windows, map: Map | None) -> bool:
    if isinstance(given, Regions) or given.shape:
        return True
    return map is not None and len(given) == map.grid.size != len(windows)


def from_mask(
    given: Any, map: Map | None, placed: Bestmatches | None, earlier: Classes | None
) -> tuple[Classes, Classes]:
    """The classes of the windows, and the mask."""
    if not (map and placed):
        raise InputError("regions need the map that they were drawn on (--map)", given.origin)
    mask = masks.mask(map, regions=given) if isinstance(given, Regions) else align(given, map)
    classes = masks.classify(placed, mask)
    mask = replace(mask, shape=map.grid.shape, checksum=map.checksum)
    if earlier is None:
        return classes, mask
    # Windows of two bins may share a neuron. Only an edit there, or of the whole bin, moves them.
    before, own = masks.mask(map, placed, earlier, zero="class").numbers, earlier.of(placed.keys)
    same = before == mask.as_mask(map.grid.shape).ravel()
    gone = [n for n in np.setdiff1d(before, NO_CLASS) if same[before == n].mean() < 0.5]
    numbers = np.where(same[placed.neurons] & ~np.isin(own, gone), own, classes.numbers)
    return replace(classes, numbers=numbers), mask


def of_windows(given: Any, windows: Windows) -> Classes:
    """Every table of windows is keyed 1 to n, so the classes of another one would seem to fit."""
    keys, styles = windows.table.keys, dict(given.styles)
    if given.numbering and given.numbering.ids:
        cause = "it goes by names, not by the windows' keys; give a table of contigs as --bins"
        raise InputError(cause, given.origin)
    if (strays := np.setdiff1d(given.keys, keys)).size:
        cause = f"key {strays[0]} is none of the {len(keys):,} windows; {ADVICE}"
        raise InputError(cause, given.origin)
    whole = np.ptp(given.numbers) and given.keys.max() == len(given)  # and not a selection
    if whole and len(given) < len(keys):
        cause = f"it lists {len(given):,} windows, but there are {len(keys):,}; {ADVICE}"
        raise InputError(cause, given.origin)
    if stamp := STAMP.fullmatch(given.name(NO_CLASS)):
        styles[NO_CLASS] = styles[NO_CLASS]._replace(name=stamp[1])
    if stamp[2] != _checksum(windows) if stamp else _unrelated(given.of(keys), windows):
        raise InputError(f"these are the classes of other windows; {ADVICE}", given.origin)
    return Classes(keys, given.of(keys), styles)


def stamped(classes: Classes, windows: Windows) -> Classes:
    name, colour = classes.styles.get(NO_CLASS, UNBINNED)
    style = ClassStyle(f"{name}(windows:{_checksum(windows)})", colour)
    return replace(classes, styles=classes.styles | {NO_CLASS: style})


def _checksum(windows: Windows) -> str:
    return f"{zlib.crc32(' '.join(windows.names.names).encode()):08x}"


def _unrelated(numbers: np.ndarray, windows: Windows) -> bool:
    """Whether the classes follow neither the contigs nor the composition more than by chance."""
    changes, ends = np.diff(numbers) != 0, np.diff(windows.contigs) != 0
    count, chance = changes.sum(), ends.sum() / max(len(ends), 1)
    by_chance = count * chance + 3 * (count * chance * (1 - chance)) ** 0.5
    if count < 20 or ends[changes].sum() > by_chance:
        return False
    kinds = np.unique(numbers, return_inverse=True)[1]
    values = np.sqrt(windows.table.values[:, : windows.halves.shape[2]])
    points = Points(values - values.mean(axis=0), np.ones(len(values)))

    def explained(shift: int) -> float:
        means, sizes = points.pooled(np.roll(kinds, shift))
        return sizes @ np.square(means).sum(axis=1)

    shifted = [explained(len(kinds) * part // 11) for part in range(1, 11)]
    return explained(0) < 2 * max(shifted)
