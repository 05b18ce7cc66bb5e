"""CSV, TSV and their kin: the rows between a header and a spreadsheet's footer of totals."""

import logging
import re
from collections.abc import Callable
from dataclasses import replace
from functools import reduce

import numpy as np

from esom.core.columns import Columns
from esom.core.statistics import Moments
from esom.errors import InputError, NoRows, Origin
from esom.ingest.cells import Spelling, looks_numeric
from esom.ingest.layout import COMMENT, CellError, Kind, convert, trimmed
from esom.ingest.options import Options
from esom.ingest.rows import read_rows
from esom.ingest.sniffing import Sample, find_delimiter, stands_out
from esom.ingest.source import SAMPLE, Text
from esom.storage.arrays import each_distinct, is_text
from esom.storage.blocks import each_block, in_memory
from esom.storage.limits import check_size

log = logging.getLogger(__name__)

# A spreadsheet would run such text as a formula, unless an apostrophe comes first.
FORMULA = re.compile(r"'*[\t\r ]*(=.|[-+@].*\w)", re.DOTALL)
FORMULA_START = re.compile(r"\0[-+@='\t\r ]")  # finds suspects among many cells at once

LONGEST_FOOTER = 10  # rows
SUMMARY = re.compile(r"(?i)\W*((grand )?totals?|sum|summe|gesamt|mean|average|avg|mittelwert)\W*")
STATISTIC = re.compile(
    r"(?i)\W*(median|m(in|ax)(imum)?|n|count|r?sd|st\w*\.? ?(dev|err)\w*|std|sem?|cv|var\w*)\W*"
)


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


def without_footer(rows: Columns, settle: Callable[[Columns], Columns]) -> Columns:
    """Settle the columns, less last rows that are named unlike the others and sum them up."""
    whole = settle(rows)
    texts = [c for j, c in rows.others.items() if is_text(c) and j not in whole.spelled]
    more = [whole.others[place] for place in whole.spelled] if in_memory(rows.numbers) else []
    numbers = np.column_stack([rows.numbers, *more]) if more else rows.numbers
    last = range(max(len(rows) - LONGEST_FOOTER, 2), len(rows))
    last = last if last and _is_odd(texts, last[-1], last[0]) else last[-1:]
    cuts = (cut for cut in last if _is_footer(numbers, texts, cut))
    if (cut := next(cuts, None)) is None or rows.lines is None or rows.origin is None:
        return whole
    log.info("%s: skipped the footer, from line %d.", rows.origin.file, rows.lines[cut])
    others = {
        place: convert(column[:cut].tolist(), Kind.CODE, Spelling())
        if is_text(column)
        else column[:cut]
        for place, column in rows.others.items()
    }
    return settle(replace(rows, numbers=rows.numbers[:cut], others=others, lines=rows.lines[:cut]))


def _is_called(words: re.Pattern[str], texts: list[np.ndarray], row: int, cut: int) -> bool:
    return any(words.fullmatch(text[row]) and text[row] not in _above(text, cut) for text in texts)


def _is_odd(texts: list[np.ndarray], row: int, cut: int) -> bool:
    known = any(_is_called(words, texts, row, cut) for words in (SUMMARY, STATISTIC))
    return known or any(stands_out(text[row], _above(text, cut).tolist()) for text in texts[:1])


def _above(column: np.ndarray, cut: int) -> np.ndarray:
    return column[max(cut - SAMPLE, 0) : cut]


def _is_footer(numbers: np.ndarray, texts: list[np.ndarray], cut: int) -> bool:
    def called(words: re.Pattern[str], row: int) -> bool:
        return _is_called(words, texts, row, cut)

    last, odd = numbers[cut:], all(_is_odd(texts, row, cut) for row in range(cut, len(numbers)))
    notes = np.isnan(last).all(axis=1)
    if odd and (called(SUMMARY, cut) or (notes.all() and last.size)):
        return True
    # Without a name, only a total gives itself away, by its size.
    large = (
        len(last) == 1 and 2 * np.sum(last / 2 > np.fmax.reduce(_above(numbers, cut))) > last.size
    )
    # In a tiny table, a row may equal the mean by chance.
    if not (large or (odd and (numbers[:cut].size >= 12 or called(STATISTIC, cut)))):
        return False
    with np.errstate(all="ignore"):
        body = reduce(Moments.plus, each_block(Moments.of, numbers[:cut]))
        total, sd = body.mean * body.known, body.sd * np.sqrt(body.known / (body.known - 1))
    # Each statistic, with how far its rounding may take it.
    sums = [(total, sd / 40 + abs(total) / 500)]
    sums += [(each, sd / 40) for each in (body.mean, sd, body.sd) if odd]
    ends = [(each, sd / 40) for each in (body.low, body.high, body.known)]

    @np.errstate(over="ignore")
    def agrees(row: int) -> bool:
        plain = called(STATISTIC, row) or any(not text[row] for text in texts[:1])
        least = max(np.sum(numbers[row] == numbers[row]) * 2 / 3, 1 if plain else 2)
        return called(SUMMARY, row) or any(
            np.sum(abs(numbers[row] - each) < error) >= least
            for each, error in (sums + ends if called(STATISTIC, row) else sums)
        )

    opens = agrees(cut) or notes[0] or called(STATISTIC, cut)
    return opens and any(map(agrees, range(cut, len(numbers))))
