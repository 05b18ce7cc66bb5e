"""How the lines of a file divide into cells, and what each cell must hold."""

import csv
import enum
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from esom.core.limits import MAX_LINE
from esom.formats.cells import Spelling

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
