"""Numbers such as -999 that stand for a missing value."""

import logging
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from esom.core.statistics import extremes
from esom.core.table import Table
from esom.errors import InputError
from esom.storage.blocks import blocks, each_block, every
from esom.storage.piles import spill_limit, stacked

log = logging.getLogger(__name__)

NO_CODES = "none"  # among the words for a missing value, it says that every number is real
_NINES = [float("9" * whole + "." + "9" * part) for whole in range(2, 10) for part in range(4)]
_OTHERS = [888.8, 7777, 8888, 32767, 32768, 65535, 1e20, 1e30, 3.4e38, 3.4028235e38, 9.96921e36]
USUAL = np.outer([*_NINES, *_OTHERS], [-1, 1]).ravel()


def with_gaps(
    table: Table, words: Sequence[str], search: bool, places: Sequence[int]
) -> tuple[Table, list[str]]:
    """A new table with gaps for these words and for the codes found, and the words for them all.

    The search is in the columns at `places`, or else in all.
    """
    words, own = list(words), table.origin is not None
    for column in table.categories.values() if words else ():
        column[np.isin(column, [*{*words} - {NO_CODES}])] = ""
    table = without_codes(table, numbers_among(words), own)
    used = np.isin(range(len(table.names)), places) | (not places)
    while search and used.any() and NO_CODES not in words and (codes := _find(table, used)):
        table = without_codes(table, codes, own)
        words += [repr(code).removesuffix(".0") for code in codes]
    return table, words


def numbers_among(words: Iterable[str]) -> list[float]:
    numbers = []
    for word in words:
        with suppress(ValueError):
            numbers.append(float(word))
    return numbers


def without_codes(table: Table, codes: Sequence[float], in_place: bool = False) -> Table:
    values = table.values
    held = np.array(codes, values.dtype)
    if not codes or not any(each_block(lambda block: np.isin(block, held).any(), values)):
        return table
    if not (in_place and values.flags.writeable):
        parts = each_block(lambda block: np.where(np.isin(block, held), np.nan, block), values)
        return replace(table, values=stacked(parts, spill_limit(values), len(values)))
    for at in blocks(values):
        values[at][np.isin(values[at], held)] = np.nan
    return table


@np.errstate(over="ignore")
def _find(table: Table, used: np.ndarray) -> list[float]:
    """The usual codes that lie far off in the columns marked as `used`.

    A far-off value that may as well be real is refused.
    """
    values, codes = table.values, []
    usual, ends = USUAL.astype(values.dtype), np.where(used, extremes(values), np.nan)
    # A few rows rule out nearly all of the columns' ends.
    few = every(len(table) // 30 | 1, values)
    for end in ends:
        low, high = extremes(np.where(few == end, np.nan, few))
        near = np.maximum(low - end, end - high) <= np.where(end * low < 0, 1, 3) * (high - low)
        end[(near | (end != np.round(end)) | (end == 0)) & ~_among(end, usual)] = np.nan
    distinct, shared = np.unique_counts(ends[ends == ends])
    narrow = used.sum() < 100  # so that a negative value in a single column is worth a look
    for value in distinct[(shared > 1) | _among(distinct, usual) | (narrow & (distinct < 0))]:
        is_usual, places = value in usual, np.flatnonzero((ends == value).any(axis=0))
        far = [j for j in places if _lies_apart(value, values[:, j], usual)]
        lone = [
            j for j in far if _is_low_code(value) and np.ptp(values[:, j][values[:, j] < 0]) == 0
        ]
        if len(far) < (1 if is_usual or lone else 2):
            continue
        counts = np.sum([(values[at] == value).sum(axis=0) for at in blocks(values)], axis=0)
        # Among many columns, some outliers are equal by chance.
        if is_usual:
            repeats = value < 0 or counts[far].sum() >= 2 + used.sum() // 100
        else:
            repeats = np.sum(counts[far] > 1) > 1 and counts[far].sum() >= 5 + used.sum() // 10
            repeats |= counts[lone].sum() >= 2 + used.sum() // 10
        if not repeats:
            continue
        if not is_usual or (value > 0 and counts[used].sum() > counts[far].sum()):
            raise InputError(
                f"{value:.10g} lies far off in column {table.names[far[0]]!r}, and repeats; say "
                f"--missing {value:.10g} if it marks a gap, or --missing {NO_CODES} if it is real",
                table.origin,
            )
        log.info(
            "Reading %.10g as missing, in %d cells; --missing %s keeps it.",
            *(value, counts.sum(), NO_CODES),
        )
        codes.append(float(str(value)))
    return codes


def _among(values: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """`np.isin` would import numpy.ma, which takes longer than reading a small table."""
    return (values[:, None] == codes).any(axis=1)


def _is_low_code(value: float) -> bool:
    """Surveys use -1, -7, -8, -9 and beyond. As a column's only negative, these stand out soon."""
    return value == -1 or value <= -7


def _lies_apart(value: float, column: np.ndarray, usual: np.ndarray) -> bool:
    """Whether the gap to the column's other values is wider than their range."""
    others = column[(column == column) & (column != value) & ~np.isin(column, usual)]
    kin = (abs(others - value) < abs(value) / 8) & (others % 1 == 0)  # as -998 is to -999
    if value in usual and not 0 < value < 999 and len(np.unique(others[kin])) < 4:
        others = others[~kin]
    if not others.size:
        return False
    low, high = others.min(), others.max()
    gap = max(low - value, value - high)
    if value in usual:
        return bool(gap > max(high - low, abs(value) / 3) or value < 0 <= low)
    if _is_low_code(value) and low >= 0:
        return bool(gap > high - low and ((others > low) & (others < high)).any())
    return bool(gap > 3 * (high - low) and np.sum((others > low) & (others < high)) >= 5)
