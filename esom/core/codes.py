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
from esom.storage.piles import like, stacked

log = logging.getLogger(__name__)

NO_CODES = "none"  # among the words for a missing value, it says that every number is real
_NINES = [float("9" * whole + "." + "9" * part) for whole in range(2, 10) for part in range(4)]
_OTHERS = [7777, 8888, 32767, 32768, 65535, 1e20, 1e30, 3.4e38, 3.4028235e38, 9.96921e36]
USUAL = np.outer([*_NINES, *_OTHERS], [-1, 1]).ravel()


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
        return replace(table, values=stacked(parts, like(values), len(values)))
    for at in blocks(values):
        values[at][np.isin(values[at], held)] = np.nan
    return table


def find_codes(table: Table, used: np.ndarray) -> list[float]:
    """The usual codes that lie far off in the columns marked as `used`.

    A far-off value that may as well be real is refused.
    """
    values, codes = table.values, []
    usual, sample = USUAL.astype(values.dtype), every(len(table) // 1000 | 1, values)
    ends = np.where(used, extremes(values), np.nan)
    distinct, shared = np.unique_counts(ends[(ends == np.round(ends)) & (ends != 0)])
    for value in np.union1d(np.intersect1d(ends, usual), distinct[shared > 1]):
        is_usual = value in usual
        places = np.flatnonzero((ends == value).any(axis=0))
        far = places[_lies_apart(value, sample[:, places], usual)]
        far = [j for j in far if _lies_apart(value, values[:, [j]], usual)[0]]
        if not far:
            continue
        counts = sum(each_block(lambda block, code=value: (block == code).sum(axis=0), values))
        # Among many columns, some outliers are equal by chance.
        if is_usual:
            repeats = value < 0 or counts[far].sum() >= 2 + used.sum() // 100
        else:
            repeats = np.sum(counts[far] > 1) > 1 and counts[far].sum() >= 5 + used.sum() // 10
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


def _lies_apart(value: float, rows: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """For each column, whether the gap to its other values is wider than their range."""
    others = np.where((rows == value) | np.isin(rows, usual), np.nan, rows)
    low, high = extremes(others)
    gap = np.maximum(low - value, value - high)
    if value in usual:
        return (gap > np.maximum(high - low, abs(value) / 3)) | ((value < 0) & (low >= 0))
    return (gap > 3 * (high - low)) & (np.sum((others > low) & (others < high), axis=0) >= 5)
