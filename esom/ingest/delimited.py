"""CSV, TSV and their kin: finding the delimiter, the header and the first row."""

import logging
import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from esom.core.columns import Columns
from esom.errors import InputError, NoRows, Origin
from esom.ingest.cells import looks_numeric
from esom.ingest.footer import without_footer
from esom.ingest.layout import COMMENT, CellError, trimmed
from esom.ingest.options import Options
from esom.ingest.rows import read_rows
from esom.ingest.sniffing import Sample, find_delimiter
from esom.ingest.source import SAMPLE, Text
from esom.storage.arrays import each_distinct, is_text
from esom.storage.limits import check_size

log = logging.getLogger(__name__)

# A spreadsheet would run such text as a formula, unless an apostrophe comes first.
FORMULA = re.compile(r"'*[\t\r ]*(=.|[-+@].*\w)", re.DOTALL)
FORMULA_START = re.compile(r"\0[-+@='\t\r ]")  # finds suspects among many cells at once


def read_delimited(text: Text, options: Options) -> Columns:
    lines = [f"{line}\n" for line in text.peek(SAMPLE)]
    delimiter = options.delimiter or find_delimiter(lines, options.decimal)
    sample = Sample.of(lines, delimiter, options.roles.words)
    if not sample.rows:
        raise InputError("the file is empty", text.origin())
    check_size(0, sample.width, text.origin(sample.lines[0]))
    try:
        header, first = sample.find_start(options.header, options.header_rows)
    except CellError as error:
        raise InputError(error.cause, text.origin(sample.lines[error.row])) from None
    if first == len(sample.rows):
        raise NoRows("no rows of data", text.origin(sample.lines[-1]))
    origin = text.origin(sample.lines[first if header is None else header])
    titles = None if header is None else _titles(sample, header, origin)
    skipped = [
        str(text.line + sample.lines[i])
        for i in range(first)
        if i != header and not COMMENT.match(sample.rows[i][0])
    ]
    if skipped:
        log.info("%s: skipped line %s, above the rows.", text.name, ", ".join(skipped))
    if delimiter == ";" and not options.decimal:
        _check_points(sample, first, text)
    text.skip(sample.lines[first])
    layout = options.layout(sample.rows[first:], sample.width, delimiter, titles, {})
    rows = without_footer(read_rows(text, layout, origin), lambda r: options.settle(r, layout, {}))
    return replace(rows, others={j: each_formula(_unguard, c) for j, c in rows.others.items()})


def _titles(sample: Sample, header: int, origin: Origin) -> tuple[str, ...]:
    titles = [cell.strip() for cell in sample.rows[header]]
    titles[0] = titles[0].removeprefix("# ")
    rows, width = sample.rows[header + 1 :], sample.width
    if len(titles) == width - 1:
        firsts = [row[0] for row in rows]
        fractions = any(re.fullmatch(r"-?\d*[.,]\d+", cell) for cell in firsts)
        if all(len(trimmed(row)) < width for row in rows):  # each ends in a delimiter
            titles.append("")
        elif len(set(firsts)) == len(firsts) and not fractions and width > 2:
            titles.insert(0, "")  # R gives its row names no title
    if len(titles) != width:
        raise InputError(
            f"the header has {len(titles)} names, but the rows have {width} fields "
            "(see --delimiter, --decimal and --skip)",
            origin,
        )
    return tuple(map(_unguard, titles))


def _check_points(sample: Sample, first: int, text: Text) -> None:
    """Where semicolons are usual, 1.250 may well be over a thousand."""
    marked = {
        row[place].strip(): line
        for row, line in zip(sample.rows[first:], sample.lines[first:], strict=True)
        for place in sample.numeric
        if len(row) == sample.width and re.search(r"\d[.,]", row[place])
    }
    if marked and all(re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", cell) for cell in marked):
        cell, line = next(iter(marked.items()))
        cause = f"the point in {cell!r} may group thousands; say --decimal . or --decimal ,"
        raise InputError(cause, text.origin(line))


def guard(cell: str) -> str:
    return f"'{cell}" if FORMULA.match(cell) and not looks_numeric(cell) else cell


def _unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and guard(cell[1:]) == cell else cell


def each_formula(change: Callable[[str], str], column: np.ndarray) -> np.ndarray:
    suspect = is_text(column) and FORMULA_START.search("\0".join(["", *column.tolist()]))
    return each_distinct(change, column) if suspect else column
