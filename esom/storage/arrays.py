"""A column of numbers, or of text as str objects."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from esom.storage.blocks import ascends, release

# Words for a missing value that are no category's name either; in lower case.
UNKNOWN = frozenset({"", "na", "n/a", "nan", "null", "?", "#n/a", "<na>", "#nv"})


def all_distinct(column: np.ndarray) -> bool:
    if ascends(column):
        return True
    ordered = np.sort(column)
    release(column)
    return ascends(ordered)


def one_line(text: str) -> str:
    """As it comes back from an ESOM file, which holds no tab or line end within a name."""
    return " ".join(text.split())


def natural_order(text: str) -> str:
    """A key to sort by, with part-2 before part-10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), text)


def is_text(column: np.ndarray) -> bool:
    return column.dtype.kind not in "fiub"


def is_missing(column: np.ndarray) -> np.ndarray:
    return column == "" if is_text(column) else column != column


def as_text(column: np.ndarray) -> np.ndarray:
    """An array of str objects, empty where a number is missing."""
    if is_text(column):
        return column.astype(object, copy=False)
    text = np.array([cell.removesuffix(".0") for cell in column.astype(str).tolist()], object)
    return np.where(column == column, text, "")


def as_levels(column: np.ndarray) -> np.ndarray:
    """Text as a category holds it: trimmed, and empty for any word that means missing."""
    return each_distinct(
        lambda c: "" if c.strip().lower() in UNKNOWN else c.strip(), as_text(column)
    )


def each_distinct(function: Callable[[Any], Any], column: Any, dtype: Any = object) -> np.ndarray:
    """The function's value for each cell, worked out once for equal cells and in their order."""
    cells = column.tolist() if isinstance(column, np.ndarray) else column
    known = {cell: function(cell) for cell in dict.fromkeys(cells)}
    return np.fromiter(map(known.__getitem__, cells), dtype, len(cells))


def as_integers(column: np.ndarray) -> np.ndarray | None:
    """The column as int64, if that loses nothing."""
    if column.dtype == np.int64:
        return column
    try:
        with np.errstate(invalid="ignore"):
            integers = column.astype(np.int64, copy=False)
    except (ValueError, OverflowError):
        return None
    return integers if is_text(column) or (integers == column).all() else None


def rows_by_group(groups: np.ndarray) -> list[np.ndarray]:
    """The rows of each group that has any, by ascending group."""
    order = np.argsort(groups, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(groups[order])) + 1)


def by_first_appearance(rows: np.ndarray, axis: int | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Where each distinct value first appears, and each row's place in that list."""
    _, first, codes = np.unique(rows, axis=axis, return_index=True, return_inverse=True)
    return np.sort(first), first.argsort().argsort()[codes]
