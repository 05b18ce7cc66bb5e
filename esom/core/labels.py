"""A table's label as classes, and its text as names."""

from typing import Any

import numpy as np

from esom.core.align import Rows, keyed_like
from esom.core.arguments import wrong_kind
from esom.core.classes import NO_CLASS, Classes, ClassStyle
from esom.core.numbering import ABSENT, join_keys
from esom.core.results import Names
from esom.core.table import Table
from esom.errors import InputError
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


def classes_for(labels: Any, rows: Rows) -> Classes:
    """Classes with the keys of these rows: from `Classes`, or from a number or word for each."""
    if isinstance(labels, Classes):
        return keyed_like(labels, rows)
    keys, column = rows.keys, np.asarray(labels)
    if not column.ndim:
        raise wrong_kind("`classes`", "Classes or a label for each row", labels)
    if column.shape != keys.shape:
        raise InputError(f"expected {len(keys)} labels, one a row, not the shape {column.shape}")
    if is_text(column):
        column = np.array(["" if cell is None else str(cell) for cell in column.tolist()], object)
    empty = np.empty((len(keys), 0))
    return classes_of(Table(keys, empty, extras={"": column}, label="", numbering=rows.numbering))


def names_of(table: Table) -> Names:
    fields = {name: as_text(column) for name, column in table.fields().items() if is_text(column)}
    if not fields:
        raise InputError("no column of text to take names from", table.origin)
    return Names(table.keys, fields, table.origin, table.numbering)


def texts_of(source: Classes | Names, rows: Rows) -> np.ndarray:
    """The name, or the class's name, of each of these rows; empty where none is listed."""
    source, keys = keyed_like(source, rows), rows.keys
    places = join_keys(keys, source.keys, source.origin)
    if isinstance(source, Names):
        texts = as_text(source.names)[places]
    else:
        texts = each_distinct(source.name, source.of(keys))
    return np.where(places == ABSENT, "", texts)
