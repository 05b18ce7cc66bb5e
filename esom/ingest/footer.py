"""The rows of totals and means that end a spreadsheet."""

import logging
import re
from collections.abc import Callable
from dataclasses import replace
from functools import reduce

import numpy as np

from esom.core.columns import Columns
from esom.core.statistics import Moments
from esom.ingest.cells import Spelling
from esom.ingest.layout import Kind, convert
from esom.ingest.sniffing import stands_out
from esom.ingest.source import SAMPLE
from esom.storage.arrays import is_text
from esom.storage.blocks import each_block, in_memory

log = logging.getLogger(__name__)

LONGEST = 10  # rows
SUMMARY = re.compile(r"(?i)\W*((grand )?totals?|sum|summe|gesamt|mean|average|avg|mittelwert)\W*")
STATISTIC = re.compile(
    r"(?i)\W*(median|m(in|ax)(imum)?|n|count|r?sd|st\w*\.? ?(dev|err)\w*|std|sem?|cv|var\w*)\W*"
)


def without_footer(rows: Columns, settle: Callable[[Columns], Columns]) -> Columns:
    """Settle the columns, less last rows that are named unlike the others and sum them up."""
    whole = settle(rows)
    texts = [c for j, c in rows.others.items() if is_text(c) and j not in whole.spelled]
    more = [whole.others[place] for place in whole.spelled] if in_memory(rows.numbers) else []
    numbers = np.column_stack([rows.numbers, *more]) if more else rows.numbers
    last = range(max(len(rows) - LONGEST, 2), len(rows))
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

    def agrees(row: int) -> bool:
        plain = called(STATISTIC, row) or any(not text[row] for text in texts[:1])
        least = max(np.sum(numbers[row] == numbers[row]) * 2 / 3, 1 if plain else 2)
        return called(SUMMARY, row) or any(
            np.sum(abs(numbers[row] - each) < error) >= least
            for each, error in (sums + ends if called(STATISTIC, row) else sums)
        )

    opens = agrees(cut) or notes[0] or called(STATISTIC, cut)
    return opens and any(map(agrees, range(cut, len(numbers))))
