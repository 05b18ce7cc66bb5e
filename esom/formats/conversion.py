"""A column of cells to an array."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np

from esom.core.columns import each_distinct
from esom.formats.cells import Spelling
from esom.formats.layout import Kind

_EXACT_INTEGERS = re.compile(r"(?:(?:0|-?[1-9][0-9]{0,18})\n)*+")


@dataclass
class CellError(Exception):
    row: int
    cause: str


def convert(cells: Sequence[str], kind: Kind, spelling: Spelling) -> np.ndarray:
    if kind == Kind.LOOSE:
        with suppress(CellError):
            return convert(cells, Kind.NUMBER, spelling)
    if kind in (Kind.TEXT, Kind.LOOSE):
        return each_distinct(str, cells)  # so equal cells are one object
    joined = "\n".join(cells) + "\n"
    if kind != Kind.NUMBER and _EXACT_INTEGERS.fullmatch(joined):
        with suppress(OverflowError, ValueError):
            return np.array(cells, np.int64)
    if kind == Kind.CODE:
        return each_distinct(str, cells)
    if kind == Kind.WHOLE:
        return _each(cells, spelling.whole, np.int64)
    plain = "_" not in joined and not (spelling.decimal == "," and "." in joined)
    if plain and not spelling.missing:
        with suppress(ValueError):
            values = np.array(list(map(float, cells)))
            if not np.isinf(values).any():
                return values
    return _each(cells, spelling.number, np.float64)


def _each(cells: Sequence[str], read: Callable[[str], Any], dtype: type) -> np.ndarray:
    def placed(cell: str) -> Any:
        try:
            return read(cell)
        except ValueError as error:
            raise CellError(cells.index(cell), str(error)) from None

    return each_distinct(placed, cells, dtype)


def as_float32(values: np.ndarray, cells: Sequence[str]) -> np.ndarray:
    """Where float64 fell exactly between two float32, the digits say which is nearer."""
    for row in np.flatnonzero(values.view(np.uint64) % 2**29 == 2**28).tolist():
        with suppress(ArithmeticError):
            side = float(Decimal(cells[row]).compare(Decimal(values[row])))
            values[row] += side * abs(np.spacing(values[row]))
    with np.errstate(over="ignore"):
        return values.astype(np.float32)
