"""A table's label as classes, and its text as names."""

from dataclasses import replace
from typing import Any

import numpy as np

from esom.core.classes import NO_CLASS, Classes, ClassStyle
from esom.core.columns import UNKNOWN, all_distinct, as_integers, as_text, is_text, one_line
from esom.core.errors import InputError
from esom.core.keys import ABSENT, join_keys
from esom.core.names import Names
from esom.core.table import Table


def classes_of(table: Table) -> Classes:
    """Whole numbers stay what they are; other labels are numbered from 1 in sorted order."""
    if table.label is None:
        raise InputError(
            "no column of classes; name it with --label, if need be in `esom convert`", table.origin
        )
    labels = table.extras[table.label]
    numbers = None if is_text(labels) else as_integers(np.nan_to_num(labels, nan=NO_CLASS))
    if numbers is not None:
        return Classes(table.keys, numbers, origin=table.origin)
    names = [one_line(name) for name in as_text(labels).tolist()]
    levels = sorted(name for name in set(names) if name.lower() not in UNKNOWN)
    numbering = {name: number for number, name in enumerate(levels, 1)}
    numbers = np.array([numbering.get(name, NO_CLASS) for name in names])
    styles = {number: ClassStyle(name) for name, number in numbering.items()}
    return Classes(table.keys, numbers, styles, origin=table.origin)


def as_classes(labels: Any, keys: np.ndarray) -> Classes:
    """Classes as they are, or from one number or word for each of these keys."""
    if isinstance(labels, Classes):
        return labels
    column = np.asarray(labels)
    if column.shape != keys.shape:
        raise InputError(f"expected {len(keys)} labels, one a row, not the shape {column.shape}")
    if is_text(column):
        column = np.array(["" if cell is None else str(cell) for cell in column.tolist()], object)
    return classes_of(Table(keys, np.empty((len(keys), 0)), extras={"": column}, label=""))


def classes_for(labels: Any, table: Table) -> Classes:
    """`as_classes`, with the table's keys if the two share a column of distinct text ids."""
    classes = as_classes(labels, table.keys)
    for name, ids in classes.ids.items():
        ours = table.extras.get(name)
        if ours is not None and is_text(ours) and all_distinct(ours) and all_distinct(ids):
            places = join_keys(ids, ours, table.origin)
            found = places != ABSENT
            keys = table.keys[places[found]]
            return replace(classes, keys=keys, numbers=classes.numbers[found], ids={})
    return classes


def names_of(table: Table) -> Names:
    fields = {name: as_text(column) for name, column in table.fields().items() if is_text(column)}
    if not fields:
        raise InputError("no column of text to take names from", table.origin)
    return Names(table.keys, fields, table.origin)


def texts_of(source: Classes | Names, keys: np.ndarray) -> np.ndarray:
    """The name, or the class's name, of each of these rows; empty where none is listed."""
    places = join_keys(keys, source.keys, source.origin)
    if isinstance(source, Names):
        texts = as_text(source.names)[places]
    else:
        texts = np.array([source.name(number) for number in source.of(keys).tolist()], object)
    return np.where(places == ABSENT, "", texts)
