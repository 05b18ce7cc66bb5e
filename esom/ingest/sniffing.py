"""Telling from a table's first lines how it is delimited, and where header and rows start."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import filterfalse

import numpy as np

from esom.ingest.cells import Spelling, looks_numeric
from esom.ingest.layout import BLANKS, COMMENT, CellError, split, trimmed

Row = list[str]

SAMPLE_CELLS = 5000  # that tell the kinds of the columns
NOT_DETECTED = re.compile(
    r"nd|N[DQ]|(?i:n[./] ?[dmq]\.?|b\.?d\.?l?\.?|[<b]?lo[dq]|<.*|not .*|trace)"
)
UNIT = re.compile(r".*[/%°µμ‰^[(].*|pp[mbt]|[kcmnu]?(g|m|l|L|s|V|Pa|M|mol|Hz)|[CFKh]|min|counts?")
LIMIT = re.compile(r"(?i).*(detect|limit).*|m?dl|l?lo[dqr]")


def find_delimiter(lines: list[str], decimal: str | None) -> str:
    """The one that gives rows of one width, with the most numbers in them."""

    def merit(delimiter: str) -> float:
        if delimiter != BLANKS and not any(delimiter in line for line in lines[:60]):
            return 0
        sample = Sample.of(lines[:60], delimiter)
        if sample.width == 1 or (delimiter == decimal and not any('"' in line for line in lines)):
            return 0
        cells = [cell for row in sample.full[-5:] for cell in row[:1000]]
        numeric = sum(map(looks_numeric, cells)) / len(cells)
        regular = len(sample.full) / sum(not COMMENT.match(row[0]) for row in sample.rows)
        return min(regular, 1) + numeric - (0.8 if delimiter == BLANKS else 0.4)  # text has spaces

    return max(("\t", ";", ",", "|", BLANKS), key=merit)


def form(cell: str) -> str:
    """Ab9 for Site12: names of one kind share it."""
    return re.sub("[A-Z]+", "A", re.sub("[a-z]+", "b", re.sub(r"\d+", "9", cell.strip())))


def stands_out(cell: str, others: Sequence[str]) -> bool:
    """Whether the other names have a few forms, and this one has none of them."""
    forms = set(map(form, set(others)))
    return form(cell) not in forms and len(forms) <= 1 + len(others) / 4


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
        cells = [
            [f"# {row[1]}", *row[2:]] if row[0] == "#" and len(row) == width + 1 else row
            for row in cells
        ]
        # R's header has no cell above the rows' names, also where its titles are numbers.
        if width > 2 and cells[1:] and len(cells[0]) == width - 1:
            named = lines[0].startswith('"') or not any(looks_numeric(row[0]) for row in cells[1:])
            cells[0] = [""] * (named and all(map(looks_numeric, cells[0]))) + cells[0]
        return cls(cells, list(rows), width, Spelling(missing=missing))

    @cached_property
    def full(self) -> list[Row]:
        return [row for row in self.rows if len(row) == self.width]

    @cached_property
    def numeric(self) -> list[int]:
        """The columns that hold mostly numbers in the later rows."""
        count = min(max(SAMPLE_CELLS // self.width, 4), 20)
        columns = zip(*self.full[len(self.full) // 2 :][-count:], strict=True)
        tallies = enumerate(map(self._tally, columns))
        return [place for place, (numbers, words) in tallies if numbers >= max(words, 1)]

    def find_start(self, header: bool | None, count: int | None) -> tuple[int | None, int]:
        """Which row has the names, if any, and which is the first of data. Titles may come before.

        `count` is the header's number of rows. A row that may be either raises a CellError.
        """
        rows, width = self.rows, self.width
        start = next((i for i, row in enumerate(rows) if not self._is_wording(row)), len(rows))
        candidates = [
            i
            for i, row in enumerate(rows[:start])
            if len(row) >= width - 1 and 2 * len(trimmed(row)) > width
            if len(row) == width or not COMMENT.match(row[0])
            if row[0] != "#" or not any(re.search(r"\d[.,]\d", each[0]) for each in rows[start:])
        ]
        # One name above rows such as 1,5 may head a single column with decimal commas.
        pairs = len(self.numeric) == 2 and all(
            len(row) == 2 and row[1].isdecimal() and "." not in row[0] for row in rows[start:]
        )
        if not candidates and start and pairs and not COMMENT.match(rows[start - 1][0]):
            candidates = [start - 1]
        if header is False or (start == len(rows) and not candidates):
            return None, [*candidates, start][0]
        top = max(candidates, key=self._header_merit, default=start)
        if not (candidates or header or count) and self.numeric:
            if not (signs := self._signs_of_titles(start)):
                return None, start
            if signs == 1:
                raise CellError(start, "these may be titles or data; say --header or --no-header")
        first = top + (count or 1)
        while not count and first < len(rows) and self._is_heading(first):
            first += 1
        if not count and self._is_oddly_named(first) and self._signs_of_titles(first) > 1:
            raise CellError(
                first,
                f"this row is unlike those below it; say --header-rows {first - top + 1} if it "
                f"belongs to the header, or --header-rows {first - top} if it is data",
            )
        return top, min(first, len(rows))

    def _tally(self, cells: Sequence[str]) -> tuple[int, int]:
        """How many are numbers, and how many words."""
        others = [*filterfalse(looks_numeric, cells)]
        return len(cells) - len(others), len(others) - sum(map(self.spelling.is_missing, others))

    def _words(self, row: Row) -> set[str]:
        """Those where numbers belong."""
        cells = {row[place].strip() for place in self.numeric if place < len(row)}
        return {*filterfalse(self.spelling.is_missing, filterfalse(looks_numeric, cells))}

    def _below(self, index: int) -> list[Row]:
        later = (row for row in self.rows[index + 1 :] if len(row) == self.width)
        return [row for row in later if not self._tally([row[j] for j in self.numeric[-1:]])[1]]

    def _header_merit(self, index: int) -> tuple[int, ...]:
        """Unlike a title or a row of units, a header is full, varied, and has no gap below it."""
        row, *more = self.rows[index : index + 2]
        variety = len({cell for cell in row if cell.strip()[:1] not in "[(-"})
        units = [
            all(UNIT.fullmatch(word.lstrip("# ")) for each in rows for word in self._words(each))
            for rows in ([row], more)
        ]
        remark = row[0].startswith("# ") and (units[0] or not units[1])
        return len(row) == self.width, variety, not remark, self.lines[index] + 1 in self.lines

    def _is_wording(self, row: Row) -> bool:
        """Whether it is a comment, a title or a header, and no row of data, even a damaged one."""
        numbers, words = self._tally(row)
        if len(row) == self.width and (len(trimmed(row)) > 1 or self.width == 1):
            numbers, words = self._tally([row[place] for place in self.numeric])
            words = words and words * (not all(map(NOT_DETECTED.fullmatch, self._words(row))))
            return words > numbers or (not numbers and bool(COMMENT.match(row[0])))
        if len(row) >= self.width - 1 and numbers >= len(self.numeric) - 1 > 0:
            return bool(COMMENT.match(row[0]))
        return words >= max(numbers, 1) or bool(COMMENT.match(row[0]))

    def _is_oddly_named(self, index: int) -> bool:
        """By its first text, or by text in place of a first number."""
        if not (below := self._below(index)) or len(row := self.rows[index]) != self.width:
            return False
        place = next((j for j, at in enumerate([*self.numeric, self.width + 1]) if j != at), 0)
        place = 0 if place == self.width or not looks_numeric(row[0]) else place
        others = [each[place] for each in below]
        return (
            not looks_numeric(row[place])
            and stands_out(row[place], others)
            and (place not in self.numeric or not row[0] or not self.spelling.is_missing(row[0]))
        )

    def _is_heading(self, index: int) -> bool:
        """Whether a row under the names gives units, methods, questions or detection limits."""
        row = self.rows[index]
        if len(row) != self.width or COMMENT.match(row[0]):
            return bool(COMMENT.match(row[0])) and self._is_wording(row)
        if self.width > 1 and not "".join(row).strip("- "):  # no units, or a rule
            return True
        odd = self._is_oddly_named(index)
        if not self._is_wording(row) or looks_numeric(row[0]):
            limits = LIMIT.fullmatch(row[0].strip())
            more = self.rows[index + 1 : index + 2]
            within = more and self._is_wording(more[0]) and self._is_oddly_named(index + 1)
            return odd and bool(limits or (within and self._is_heading(index + 1)))
        words, below = self._words(row), self._below(index)
        if not words:  # under several rows of titles, pandas names its index in a row of its own
            return odd and len(trimmed(row)) == 1 and not self.rows[index - 1][0]
        if any(words.intersection(map(str.strip, each)) for each in below):
            return False
        if odd or all(map(UNIT.fullmatch, words)):
            return True
        listed = re.search(r"\d", row[0]) or any(row[0] == each[0] for each in below)
        return len(words) > 1 and not (0 not in self.numeric and listed)

    def _signs_of_titles(self, index: int) -> int:
        """In how many ways a row of numbers differs from those below, as a row of years does."""
        if len(row := self.rows[index]) != self.width or not (below := self._below(index)):
            return 0
        odd = self._is_oddly_named(index)
        places = [place for place in self.numeric if looks_numeric(row[place])][:50]
        numbers = np.array([[_rough(each[j]) for j in places] for each in (row, *below)])
        titles, rest, many = numbers[0], numbers[1:], len(below) >= 5
        if len(set(titles)) < 2:
            return int(odd and bool(places))
        whole = (numbers == numbers.round()) | (numbers != numbers)
        low, high = np.fmin.reduce(rest), np.fmax.reduce(rest)
        far = np.maximum(low - titles, titles - high) > (high - low) * max(1, 20 / len(below))
        steps = np.diff(numbers) * np.sign(titles[-1] - titles[0])
        sorted_ = (steps >= 0).all(axis=1) & (steps > 0).any(axis=1) & (len(places) > 2)
        even = np.isclose(steps, steps[:, :1]).all(axis=1) & (steps[:, 0] > 0)
        even &= len(places) > 2 or titles.tolist() == [0, 1] or (odd and steps[0, 0] == 1)
        # Beside names, whole numbers in order are more likely titles than chance.
        usual = 0.1 if places[0] and len(places) > 3 and whole[0].all() else 0
        ordered = many and sorted_[0] and sorted_[1:].mean() <= usual
        spaced = (many or odd) and even[0] and not even[1:].any()
        return sum(
            [
                odd,
                many and whole[0].all() and not whole[1:].all(axis=1).any(),
                (many or (odd and len(below) > 1)) and far.mean() > 0.5,
                (ordered or spaced) * (1 + (len(places) > 8)),
            ]
        )


def _rough(cell: str) -> float:
    with suppress(ValueError):
        return float(cell.replace(",", "."))
    return np.nan
