"""What the ESOM formats share: # comments, % header lines, and a stated number of rows."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, takewhile
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from esom.core.columns import Columns
from esom.errors import InputError, Origin
from esom.ingest import AnyPath
from esom.ingest.cells import Spelling, find_decimal, shown
from esom.ingest.layout import BLANKS, COMMENT, QUOTED, Kind, Layout, in_quotes, split, trimmed
from esom.ingest.rows import read_rows
from esom.ingest.source import SAMPLE, Text, head_of_pipe, suffix_of
from esom.storage.limits import MAX_COLUMNS, MAX_NEURONS, check_size

CONTENTS = {
    ".lrn": "data",
    ".cls": "classes",
    ".names": "names",
    ".wts": "a map's weights",
    ".bm": "bestmatches",
    ".umx": "heights",
}
ROW = re.compile(r'\s*"?[-+]?\d')
CODES = {" ": "_", "%": "pct"}  # after a backslash, in a name
SIGNS = {code: sign for sign, code in CODES.items()}
PADDING = " \t,;"  # spreadsheets fill short lines with delimiters


def format_of(path: AnyPath) -> str:
    """An input's suffix. A pipe such as <(...) has none, and gets the one that its header fits."""
    if (suffix := suffix_of(path)) or not (head := head_of_pipe(path)):
        return suffix
    lines = [line for line in head.decode("latin1").splitlines() if line.strip()[:1] not in "#"]
    top = [Line(line, Origin("")) for line in takewhile(lambda line: line[0] == "%", lines)]
    first = "".join(lines[len(top) :][:1]).split()
    counts = [len(line.integers()) if line.only_integers() else 0 for line in top] + [0, 0]
    whole = all(re.fullmatch(r"-?\d+", cell) for cell in first)
    if not top:
        return ".json" if head.lstrip()[:1] == b"{" else "" if whole else ".csv"
    if counts[0] > 1:
        return ".umx" if len(top) == 1 else ".bm" if len(top) == 2 and whole else ".wts"
    return ".lrn" if counts[1] == 1 else ".cls" if whole and len(first) < 3 else ".names"


class Line(NamedTuple):
    text: str
    origin: Origin

    def cells(self, delimiter: str) -> list[str]:
        """Of a % line."""
        _, cells = next(split([re.sub(r"%\s*", "", self.text, count=1)], delimiter))
        cells = trimmed([cell.strip() for cell in cells])
        return cells[1:] if cells and not cells[0] else cells

    def integers(self) -> list[int]:
        """Those with which a % line starts."""
        start = re.match(r'[%"\s,;]*((\d{1,18}(\.0*)?([\s,;"]+|$))*)', self.text, re.ASCII)
        return [int(n) for n in re.findall(r"(\d+)(?:\.0*)?", start[1] if start else "")]

    def only_integers(self) -> bool:
        return bool(re.fullmatch(r'[%"\s,;\d]*', self.text))


@dataclass(frozen=True)
class Header:
    """The start of a file, and the way to its rows."""

    text: Text
    comments: list[Line]
    lines: list[Line]
    sample: list[str]  # the first rows

    @classmethod
    def read(cls, text: Text, suffix: str) -> "Header":
        """Consume the header of a file that should be of this format."""
        if (named := suffix_of(text.name)) in CONTENTS and named != suffix:
            cause = f"a {named} file holds {CONTENTS[named]}, but {CONTENTS[suffix]} must go here"
            raise InputError(cause, Origin(text.name))
        comments, lines = [], []
        top = list(takewhile(lambda line: not ROW.match(line), text.peek(20)))
        title = next((i for i, line in enumerate(top) if re.match(r'\s*"?[#%]', line)), 0)
        text.skip(title)  # what an editor put above the header
        for _ in range(10 * MAX_COLUMNS):
            line = "".join(text.peek(1)).strip()
            if not text.peek(1) or (line.strip(PADDING) and not re.match('"?[#%]', line)):
                break
            if COMMENT.match(line):
                if quoted := QUOTED.match(line):
                    line = quoted[1].replace('""', '"')
                comments.append(Line(line.strip(PADDING + "#"), text.origin()))
            elif line.strip(PADDING + "%"):
                lines.append(Line(line, text.origin()))
            text.skip(1)
        sample = [row for row in text.peek(SAMPLE) if row.strip(PADDING) and not COMMENT.match(row)]
        if not sample and not lines:
            raise InputError("the file is empty", text.origin())
        if not lines and not ROW.match(sample[0]):
            cause = f"not an ESOM {suffix} file: it starts with {shown(sample[0])}"
            raise InputError(cause, text.origin())
        return cls(text, comments, lines, sample)

    def numbers(self, index: int, count: int, what: str) -> list[int]:
        """At least that many whole numbers from one of the % lines."""
        if index >= len(self.lines):
            raise InputError(f"a % line with {what} is missing", self.text.origin())
        line = self.lines[index]
        if len(numbers := line.integers()) < count:
            raise InputError(f"expected {what}, not {shown(line.text)}", line.origin)
        return numbers

    def shape(self) -> tuple[int, int]:
        rows, columns, *_ = self.numbers(0, 2, "the map's rows and columns")
        if not 0 < rows * columns <= MAX_NEURONS:
            cause = f"a map has 1 to {MAX_NEURONS:,} neurons, not {rows} x {columns}"
            raise InputError(cause, self.lines[0].origin)
        return rows, columns

    def fit(self, width: int) -> tuple[int, str]:
        """How many of the first rows have this width, and with which delimiter."""

        def fitting(delimiter: str) -> int:
            rows = (trimmed(cells, width) for _, cells in split(self.sample[:20], delimiter))
            return sum(len(row) == width and not row[0].endswith(",") for row in rows)

        used = [mark for mark in "\t;" if any(mark in row for row in self.sample[:20])]
        # Blanks would hide an empty cell, so a delimiter that fits half of the rows comes first.
        half = (len(self.sample[:20]) + 1) // 2
        delimiter = max([*used, BLANKS, ","], key=lambda mark: min(fitting(mark), half))
        return fitting(delimiter), delimiter

    def layout(self, kinds: Sequence[Kind], **options: Any) -> Layout:
        _, delimiter = self.fit(len(kinds))
        rows = split(self.sample, delimiter)
        decimal = find_decimal(chain.from_iterable(cells for _, cells in rows))
        return Layout(tuple(kinds), delimiter, Spelling(decimal), **options)

    def rows(
        self, layout: Layout, count: int | None, stated: int = 0, exact: bool = True
    ) -> Columns:
        """The rows, of which % line number `stated` promises `count`; without `exact`, at most."""
        origin = self.lines[stated].origin if self.lines else self.text.origin()
        cell = 0 if layout.stream else layout.dtype(0).itemsize
        check_size(count or 0, len(layout.kinds), origin, cell)
        rows = read_rows(self.text, layout, origin, most=count)
        if count is not None and len(rows) > count:
            raise rows.fault(count, f"more than the {count} rows that line {origin.line} states")
        if count is not None and len(rows) < count and exact:
            raise self.truncated(len(rows), count)
        return replace(rows, origin=self.lines[0].origin if self.lines else origin)

    def truncated(self, found: int, count: int) -> InputError:
        cause = f"the file ends after {found} of the {count} rows that it states; is it truncated?"
        return InputError(cause, self.text.origin(-1))


def untabbed(text: object) -> str:
    """The formats have no way to hold a tab or a line end within a name."""
    return re.sub(r"[\t\r\n]+", " ", str(text))


def as_word(name: object) -> str:
    r"""Other programs split a name at a blank and end it at a %, so these become \_ and \pct.

    The name's own backslashes are doubled where they could be taken for such a one.
    """

    def coded(match: re.Match) -> str:
        return 2 * match[1] + ("\\" + CODES[match[2]] if match[2] in CODES else match[2])

    return re.sub(r"(\\*)([ %_]|pct)", coded, untabbed(name).strip())


def from_word(word: str) -> str:
    def plain(match: re.Match) -> str:
        own, coded = divmod(len(match[1]), 2)
        return "\\" * own + (SIGNS[match[2]] if coded else match[2])

    return re.sub(r"(\\+)(_|pct)", plain, word) if "\\" in word else word


def write_header(file: BinaryIO, *lines: Iterable[object], mark: str = "%") -> None:
    for cells in lines:
        texts = [str(cell) for cell in cells]
        quoted = [in_quotes(t) if t.startswith('"') else t for t in texts]
        file.write((mark + "\t".join(quoted) + "\n").encode())


def finite(rows: Columns, what: str) -> np.ndarray:
    """The numbers of a format in which none may be missing."""
    if not (known := np.isfinite(rows.numbers)).all():
        row, column = np.argwhere(~known)[0]
        raise rows.fault(row, f"column {column + 1}: the {what} is missing or out of range")
    return rows.numbers
