"""Telling from a table's first lines how it is delimited, and where header and rows start."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from esom.ingest.cells import Spelling, looks_numeric
from esom.ingest.layout import BLANKS, COMMENT, split, trimmed

Row = list[str]


def find_delimiter(lines: list[str], decimal: str | None) -> str:
    """The one that gives rows of one width, with the most numbers in them."""

    def merit(delimiter: str) -> float:
        sample = Sample.of(lines[:60], delimiter)
        if sample.width == 1 or (delimiter == decimal and not any('"' in line for line in lines)):
            return 0
        cells = [cell for row in sample.full[-5:] for cell in row]
        numeric = sum(map(looks_numeric, cells)) / len(cells)
        regular = len(sample.full) / sum(not COMMENT.match(row[0]) for row in sample.rows)
        return min(regular, 1) + numeric - (0.8 if delimiter == BLANKS else 0.4)  # text has spaces

    return max(("\t", ";", ",", "|", BLANKS), key=merit)


@dataclass(frozen=True)
class Sample:
    rows: list[Row]  # those that are not empty
    lines: list[int]  # the index of the line on which each starts
    width: int  # the usual one
    spelling: Spelling

    @classmethod
    def of(cls, lines: list[str], delimiter: str, missing: tuple[str, ...] = ()) -> "Sample":
        rows = {index: cells for index, cells in split(lines, delimiter) if trimmed(cells)}
        widths = Counter(len(row) for row in rows.values() if not COMMENT.match(row[0]))
        width = max(widths, key=lambda width: (widths[width], width), default=1)
        cells = [trimmed(row, width) for row in rows.values()]
        return cls(cells, list(rows), width, Spelling(missing=missing))

    @cached_property
    def full(self) -> list[Row]:
        return [row for row in self.rows if len(row) == self.width]

    @cached_property
    def numeric(self) -> list[int]:
        """The columns that hold mostly numbers in the later rows."""
        columns = zip(*self.full[len(self.full) // 2 :][-20:], strict=True)
        tallies = enumerate(map(self._tally, columns))
        return [place for place, (numbers, words) in tallies if numbers >= max(words, 1)]

    def find_start(self, header: bool | None) -> tuple[int | None, int]:
        """Which row is the header, if any, and which the first of data. Titles may come before."""
        rows, width = self.rows, self.width
        start = next((i for i, row in enumerate(rows) if not self._is_wording(row)), len(rows))
        candidates = [
            i
            for i, row in enumerate(rows[:start])
            if len(row) >= width - 1 and 2 * len(trimmed(row)) > width
            if len(row) == width or not COMMENT.match(row[0])
        ]
        # One name above rows such as 1,5 may head a single column with decimal commas.
        pairs = all(
            len(row) == 2 and row[1].isdecimal() and "." not in row[0] for row in rows[start:]
        )
        if (
            not candidates
            and start
            and pairs
            and len(self.numeric) == 2
            and not COMMENT.match(rows[start - 1][0])
        ):
            candidates = [start - 1]
        if candidates and header is False:
            return None, candidates[0]
        if candidates:
            top = max(candidates, key=self._header_merit)
        elif start == len(rows) or header is False:
            return None, start
        elif header or not self.numeric or self._is_numbered_header(start):
            top = start
        else:
            return None, start
        return top, top + 1 + any(map(self._is_units, rows[top + 1 : top + 2]))

    def _tally(self, cells: Row | tuple[str, ...]) -> tuple[int, int]:
        """How many are numbers, and how many words."""
        numbers = sum(map(looks_numeric, cells))
        return numbers, sum(not self.spelling.is_missing(cell) for cell in cells) - numbers

    def _header_merit(self, index: int) -> tuple[bool, int, bool]:
        """Unlike a title or a row of units, a header is full, varied, and has no gap below it."""
        row = self.rows[index]
        variety = len({cell for cell in row if cell.strip()[:1] not in "[(-"})
        return len(row) >= self.width, variety, self.lines[index] + 1 in self.lines

    def _is_wording(self, row: Row) -> bool:
        """Whether it is a comment, a title or a header, and no row of data, even a damaged one."""
        numbers, words = self._tally(row)
        if len(row) == self.width and (len(trimmed(row)) > 1 or self.width == 1):
            numbers, words = self._tally([row[place] for place in self.numeric])
            return words > numbers or (not numbers and bool(COMMENT.match(row[0])))
        if len(row) >= self.width - 1 and numbers >= len(self.numeric) - 1 > 0:
            return bool(COMMENT.match(row[0]))
        return words >= max(numbers, 1) or bool(COMMENT.match(row[0]))

    def _is_units(self, row: Row) -> bool:
        if len(row) != self.width or len(self.numeric) < 2 or self._tally(row)[0]:
            return False
        cells = [row[place].strip() for place in self.numeric]
        words = self._tally(cells)[1]
        return words > 1 or (not row[0] and (words == 1 or "-" in cells))

    def _is_numbered_header(self, index: int) -> bool:
        """Such as pandas' 0,1,2, or years or wavelengths after the title of an id."""
        row, below = self.rows[index], self.rows[index + 1 :]
        titles = [cell.strip() for cell in row[not looks_numeric(row[0]) :]]
        if len(titles) < 2 or not all(title.isdecimal() and len(title) < 10 for title in titles):
            return False
        numbers = list(map(int, titles))
        if len(set(np.diff(numbers))) > 1 or numbers[1] <= numbers[0] or not below:
            return False
        fractions = any("." in cell or "," in cell for cells in below for cell in cells[1:])
        if len(titles) < len(row):
            named = not self.spelling.is_missing(row[0]) and 0 in self.numeric
            return named or (not row[0] and numbers[0] == 0) or (fractions and numbers[0] > 99)
        return fractions and numbers[:2] == [0, 1] and (len(below) >= 10 or len(titles) > 3)
