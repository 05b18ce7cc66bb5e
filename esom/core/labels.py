"""Labels: a table's as classes and names, and those that rows have left on a map's neurons."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from esom.core.classes import NO_CLASS, Classes, ClassStyle
from esom.core.results import Bestmatches, Names
from esom.core.table import Table
from esom.errors import InputError, Origin
from esom.storage.arrays import UNKNOWN, as_integers, as_text, each_distinct, is_text, one_line


def classes_of(table: Table) -> Classes:
    """Whole numbers stay what they are; other labels are numbered from 1 in sorted order."""
    if table.label is None:
        raise InputError(
            "no column of classes; name it with --label, if need be in `esom convert`", table.origin
        )
    labels = table.extras[table.label]
    numbers = None if is_text(labels) else as_integers(np.nan_to_num(labels, nan=NO_CLASS))
    if numbers is not None:
        return Classes(table.keys, numbers, origin=table.origin, numbering=table.numbering)
    names = each_distinct(one_line, as_text(labels))
    levels = sorted(name for name in set(names.tolist()) if name.lower() not in UNKNOWN)
    numbering = {name: number for number, name in enumerate(levels, 1)}
    numbers = each_distinct(lambda name: numbering.get(name, NO_CLASS), names, np.int64)
    styles = {number: ClassStyle(name) for name, number in numbering.items()}
    return Classes(table.keys, numbers, styles, origin=table.origin, numbering=table.numbering)


def names_of(table: Table) -> Names:
    fields = {name: as_text(column) for name, column in table.fields().items() if is_text(column)}
    if not fields:
        raise InputError("no column of text to take names from", table.origin)
    return Names(table.keys, fields, table.origin, table.numbering)


@dataclass(frozen=True, eq=False)
class NeuronLabels:
    counts: dict[int, Counter[str]] = field(repr=False)  # of each neuron that has labels
    shape: tuple[int, int]
    checksum: str  # of the map's weights
    origin: Origin | None = None

    def ranked(self, neuron: int) -> list[tuple[str, int]]:
        """A neuron's labels, the commonest first and ties in alphabetical order."""
        return sorted(self.counts.get(neuron, {}).items(), key=lambda pair: (-pair[1], pair[0]))

    def as_rows(self) -> tuple[Bestmatches, Names]:
        """One stand-in for each row that was counted, to draw."""
        found = [(neuron, *pair) for neuron in self.counts for pair in self.ranked(neuron)]
        neurons, texts, counts = (np.array(part, object) for part in zip(*found, strict=True))
        which = np.repeat(np.arange(len(found)), counts.astype(int))
        keys = np.arange(len(which))
        bestmatches = Bestmatches(keys, neurons.astype(int)[which], self.shape)
        return bestmatches, Names(keys, {"name": texts[which]})
