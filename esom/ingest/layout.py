"""How the lines of a file divide into cells, and the cells become arrays."""

import csv
import enum
import re
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

import numpy as np

from esom.ingest.cells import Spelling
from esom.storage.arrays import each_distinct
from esom.storage.limits import MAX_LINE

BLANKS = " "  # as a delimiter: any run of spaces and tabs
COMMENT = re.compile(r'\s*"?#(?!N/A|[A-Z/0]{3,6}[!?])')  # but not a spreadsheet's #DIV/0!
QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_WORD = re.compile(rf"{QUOTED.pattern}(?=\s|$)|(\S+)")


class Kind(enum.Enum):
    NUMBER = enum.auto()
    WHOLE = enum.auto()
    TEXT = enum.auto()
    LOOSE = enum.auto()  # numbers, or text if any is not one
    CODE = enum.auto()  # text, or integers where these spell exactly the same


@dataclass(frozen=True)
class Layout:
    kinds: tuple[Kind, ...]
    delimiter: str
    spelling: Spelling = field(default_factory=Spelling)
    titles: tuple[str, ...] | None = None
    quoted: bool = True
    comments: bool = True  # lines that start with # are never rows
    padded: bool = False  # a row may end early
    dtype: type = np.float64
    advice: str = ""  # follows the complaint about a cell
    stream: bool = False  # many rows go to disk
    decimals: dict[int, int] = field(default_factory=dict)  # as in `Columns`
    lenient: Container[int] = ()  # columns of numbers that a word turns into text


def split(
    lines: Iterable[str], delimiter: str, quoted: bool = True
) -> Iterator[tuple[int, list[str]]]:
    """The cells of each record, after the index of the line on which it starts."""
    if delimiter == BLANKS:
        for index, line in enumerate(lines):
            if '"' in line:
                yield index, [a.replace('""', '"') or b for a, b in _WORD.findall(line)]
            else:
                yield index, line.split()
        return
    csv.field_size_limit(max(csv.field_size_limit(), 4 * MAX_LINE))
    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    reader = csv.reader(lines, delimiter=delimiter, quoting=quoting, skipinitialspace=quoted)
    index = 0
    for cells in reader:
        yield index, cells
        index = reader.line_num


def trimmed(cells: list[str], width: int = 0) -> list[str]:
    """Without the empty cells at the end, down to that width."""
    end = len(cells)
    while end > width and not cells[end - 1].strip():
        end -= 1
    return cells[:end]


def in_quotes(cell: str) -> str:
    return '"{}"'.format(cell.replace('"', '""'))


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
