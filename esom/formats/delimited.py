"""CSV, TSV and their kin: finding the delimiter, the header and the first row."""

import logging
import re
from collections import Counter
from dataclasses import replace
from typing import BinaryIO

import numpy as np

from esom.core.columns import Columns, is_text
from esom.core.errors import InputError, Origin
from esom.core.limits import check_size
from esom.core.table import Table
from esom.formats.cells import Spelling, looks_numeric
from esom.formats.header import SAMPLE
from esom.formats.layout import BLANKS, COMMENT, split, trimmed
from esom.formats.options import Options
from esom.formats.rows import read_rows
from esom.formats.source import Text

log = logging.getLogger(__name__)

# A spreadsheet would run such text as a formula, unless an apostrophe comes first.
FORMULA = re.compile(r"'*[\t\r ]*(=.|[-+@].*\w)", re.DOTALL)

Records = list[tuple[int, list[str]]]  # each with the index of its line


def read_delimited(text: Text, options: Options) -> Columns:
    text.skip(options.skip)
    lines = [f"{line}\n" for line in text.peek(SAMPLE)]
    if not "".join(lines).strip():
        raise InputError("the file is empty", text.origin())
    delimiter = options.delimiter or _find_delimiter(lines, options.decimal)
    records = _records(lines, delimiter) or [(0, [""])]
    width = _usual_width(records)
    check_size(0, width, text.origin(records[0][0]))
    header, first = _find_start(records, width, options)

    titles = None
    top = records[first if header is None else header][0] if first < len(records) else 0
    if first == len(records):
        raise InputError("no rows of data", text.origin(records[-1][0]))
    if header is not None:
        cells = trimmed(records[header][1], width)
        titles = _titles(cells, records[first:], width, text.origin(top))
    if skipped := [i for i, cells in records[:first] if i < top and not COMMENT.match(cells[0])]:
        log.info("%s: skipped %d line(s) above the table.", text.name, len(skipped))
    origin = text.origin(top)
    text.skip(records[first][0])
    sample = [trimmed(cells, width) for _, cells in records[first:]]
    layout = options.layout(sample, width, delimiter, titles)
    rows = options.settle(read_rows(text, layout, origin), layout, {})
    return replace(rows, others={j: _unguarded(column) for j, column in rows.others.items()})


def _records(lines: list[str], delimiter: str) -> Records:
    return [(index, cells) for index, cells in split(lines, delimiter) if trimmed(cells)]


def _usual_width(records: Records) -> int:
    widths = Counter(len(cells) for _, cells in records if not COMMENT.match(cells[0]))
    return max(widths, key=lambda width: (widths[width], width), default=1)


def _find_delimiter(lines: list[str], decimal: str | None) -> str:
    """The one that gives rows of one width, with the most numbers in them."""

    def merit(delimiter: str) -> float:
        records = _records(lines[:60], delimiter)
        width = _usual_width(records)
        rows = [cells for _, cells in records if len(cells) == width]
        if width == 1 or (delimiter == decimal and not any('"' in line for line in lines)):
            return 0
        cells = [cell for row in rows[-5:] for cell in row]
        numeric = sum(map(looks_numeric, cells)) / len(cells)
        # Spaces are common within text too.
        return len(rows) / len(records) + numeric - 0.3 * (delimiter == BLANKS) - 0.5

    merits = {mark: merit(mark) for mark in ("\t", ";", ",", "|", BLANKS)}
    return max(merits, key=merits.__getitem__)


def _find_start(records: Records, width: int, options: Options) -> tuple[int | None, int]:
    """Which record is the header, if any, and which the first row. Titles may come before."""
    rows = [trimmed(cells, width) for _, cells in records]
    missing = Spelling(missing=options.missing).is_missing
    full = [row for row in rows if len(row) == width]
    numeric = [
        place
        for place, cells in enumerate(zip(*full[len(full) // 2 :][-20:], strict=True))
        if 0 < sum(map(looks_numeric, cells)) >= sum(not missing(cell) for cell in cells) / 2
    ]

    def tally(row: list[str]) -> tuple[int, int]:
        """The numbers and the words in the columns of numbers."""
        cells = [row[place] for place in numeric] if len(row) == width else row
        numbers = sum(map(looks_numeric, cells))
        return numbers, sum(not missing(cell) for cell in cells) - numbers

    def is_title(row: list[str]) -> bool:
        numbers, words = tally(row)
        short = len(row) < width - 1 or len(trimmed(row)) == 1 < width
        worded = sum(not missing(cell) and not looks_numeric(cell) for cell in row)
        return bool(COMMENT.match(row[0])) or (worded > numbers and (short or words > numbers))

    start = next((i for i, row in enumerate(rows) if not is_title(row)), len(rows))
    above = [
        i
        for i, row in enumerate(rows[:start])
        if len(row) >= max(width - 1, 1) and 2 * len(trimmed(row)) > width
        if not COMMENT.match(row[0]) or len(row) == width
    ]
    if above and options.header is not False:
        # Of a header, a row of units and a title with commas, the header repeats itself least.
        header = max(above, key=lambda i: (len(rows[i]) == width, len(set(rows[i])), i))
        return header, header + 1
    if options.header is None and start < len(rows) - 1:
        is_header = not numeric or _is_numbered_header(rows[start], rows[start + 1 :], numeric)
    else:
        is_header = bool(options.header)
    if above and not is_header:
        start = above[0]
    return (start, min(start + 1, len(rows))) if is_header else (None, start)


def _is_numbered_header(row: list[str], below: list[list[str]], numeric: list[int]) -> bool:
    """Such as pandas' 0,1,2, or years or wavelengths after the title of an id."""
    titles = [cell.strip() for cell in row[not looks_numeric(row[0]) :]]
    if len(titles) < 2 or not all(t.isdecimal() and len(t) < 10 for t in titles):
        return False
    numbers = [int(title) for title in titles]
    if len(set(np.diff(numbers))) > 1 or numbers[1] <= numbers[0]:
        return False
    fractions = any(not cell.strip("- ").isdecimal() for r in below for cell in r[1:] if cell)
    if len(titles) < len(row):
        return not row[0] or 0 in numeric or (fractions and numbers[0] > 99)
    return fractions and numbers[:2] == [0, 1] and (len(below) >= 10 or len(titles) > 3)


def _titles(cells: list[str], rows: Records, width: int, origin: Origin) -> tuple[str, ...]:
    titles = [cell.strip() for cell in cells]
    titles[0] = titles[0].removeprefix("# ")
    if len(titles) == width - 1:
        firsts = [row[0] for _, row in rows]
        if all(len(trimmed(row)) < width for _, row in rows):  # each ends in a delimiter
            titles.append("")
        elif len(set(firsts)) == len(firsts) and not any(re.match(r"-?\d*\.\d", f) for f in firsts):
            titles.insert(0, "")  # R gives its row names no title
    if len(titles) != width:
        raise InputError(
            f"{len(titles)} names in the header, but {width} fields in the rows "
            "(see --delimiter, --decimal and --skip)",
            origin,
        )
    return tuple(map(_unguard, titles))


def _guard(cell: str) -> str:
    return f"'{cell}" if FORMULA.match(cell) and not looks_numeric(cell) else cell


def _unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _guard(cell[1:]) == cell else cell


def _unguarded(column: np.ndarray) -> np.ndarray:
    return np.array(list(map(_unguard, column)), object) if is_text(column) else column


def write_delimited(table: Table, file: BinaryIO, delimiter: str) -> None:
    from esom.formats.arrow import write_rows

    fields = table.fields()
    titles = [_guard(title) for title in fields]
    titles = [
        '"{}"'.format(t.replace('"', '""')) if re.search(r'[",;\t\r\n]', t) else t for t in titles
    ]
    file.write(f"{delimiter.join(titles)}\n".encode())
    columns = [
        np.array([_guard(str(cell)) for cell in column], object) if is_text(column) else column
        for column in fields.values()
    ]
    write_rows(file, columns, delimiter, missing="")
