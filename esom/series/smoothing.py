"""LOESS along time."""

import logging
import math
from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from esom.core.choices import WINDOW
from esom.core.table import Table
from esom.errors import InputError, SettingsError
from esom.series.order import Series

log = logging.getLogger(__name__)

FEWEST_ROWS = 4  # in a window, whose furthest rows have no weight
EXACT_WORK = 5_000_000  # rows x window, up to which every row gets a fit of its own
FITS_PER_WINDOW = 100  # beyond that; the rows between the fits are interpolated
POOLED_SPAN = 2000  # means that stand for the rows of a longer window, where few fits will do
BLOCK = 1 << 15  # weights at a time, which stay in the cache


def smooth(
    data: Any,
    window: float = WINDOW,
    *,
    time: Any = None,
    time_format: str | None = None,
    subject: Any = None,
) -> Table:
    """Each column of numbers as its local linear fit over time, subject by subject.

    The window is a share of the known rows or, above 1, a number of them. A gap is filled unless
    it is more than half a window from any known value.
    """
    if not window:
        raise SettingsError("the window must be above 0")
    series = Series.of(data, time, subject, time_format=time_format)
    table = series.table
    if not table.values.shape[1]:
        raise InputError("no column of numbers to smooth", table.origin)
    values = smoothed(series, table.values, window)
    if gaps := np.isnan(table.values).sum():
        left = np.isnan(values).sum()
        log.info("Filled %d gaps; %d more are too far from any value.", gaps - left, left)
    return replace(table, values=values).take(series.restore)


def smoothed(
    series: Series, values: np.ndarray, window: float, fits: int | None = None
) -> np.ndarray:
    """Columns beside the series' rows; a window of 0 leaves them. `fits` are to a window."""
    if not 0 <= window < math.inf:
        raise SettingsError(f"the window is a share up to 1 or a number of rows, not {window}")
    result = values.T.astype(float, order="C")
    for rows in series.subjects.values() if window else ():
        alike = defaultdict(list)  # columns with the same gaps share their weights
        for column in result[:, rows]:
            alike[np.isnan(column).tobytes()].append(column)
        for columns in alike.values():
            _loess(series.times[rows], columns, window, fits)
    return result.T


def _loess(times: np.ndarray, columns: list[np.ndarray], window: float, fits: int | None) -> None:
    """In place."""
    known = ~np.isnan(columns[0])
    if not known.any():
        return
    # In steps and from a value of its own: any unit works, and a constant stays exactly constant.
    times = (times - times[0]) / (np.ptp(times) or 1) * len(times)
    bases = [column[known.argmax()] for column in columns]
    listed = slice(None) if known.all() else known
    x, ys = times[listed], np.empty((len(columns), np.count_nonzero(known)))
    for y, column, base in zip(ys, columns, bases, strict=True):
        np.subtract(column[listed], base, out=y)
    span = int(window * len(x) + 1e-10 if window <= 1 else window)
    span = min(max(span, FEWEST_ROWS), len(x))
    pool = max(span // POOLED_SPAN, 1) if fits else 1
    fits = fits or (span if len(times) * span <= EXACT_WORK else FITS_PER_WINDOW)
    # Also at both ends of each gap, so that no row is interpolated from a far extrapolation.
    step = max(span // fits, 1)
    near = (
        known if known.all() else _distance_to_nearest(times, x) <= span / len(x) * len(times) / 2
    )
    edges = np.flatnonzero(np.diff(near, prepend=False, append=False))
    edges[1::2] -= 1
    at = np.union1d(times[near][::step], times[edges])
    fitted = _fit(_pooled(x, pool), _pooled(ys, pool), at, span // pool)
    if (failed := np.isnan(fitted[0])).any():
        instants, which, counts = np.unique(x, return_inverse=True, return_counts=True)
        means = (np.bincount(which, y) / counts for y in ys)
        fitted[:, failed] = [np.interp(at[failed], instants, each) for each in means]
    for column, base, curve in zip(columns, bases, fitted, strict=True):
        np.add(np.interp(times, at, curve), base, out=column)
        column[~near] = np.nan


def _pooled(values: np.ndarray, count: int) -> np.ndarray:
    """The means of so many neighbouring rows, whose weights in a long window hardly differ."""
    if count == 1:
        return values
    starts = np.arange(0, values.shape[-1], count)
    return np.add.reduceat(values, starts, -1) / np.diff(starts, append=values.shape[-1])


def _fit(x: np.ndarray, ys: np.ndarray, at: np.ndarray, span: int) -> np.ndarray:
    """Lines through the `span` nearest rows, by tricube weights; NaN if those lie at one time."""
    starts = ((x[:-span] + x[span:]) / 2).searchsorted(at)
    reach = np.maximum(at - x[starts], x[starts + span - 1] - at)
    x_windows, y_windows = (sliding_window_view(each, span, axis=-1) for each in (x, ys))
    fitted, step = np.empty((len(ys), len(at))), BLOCK // span + 1
    for some in (slice(first, first + step) for first in range(0, len(at), step)):
        with np.errstate(invalid="ignore", divide="ignore"):
            away = (x_windows[starts[some]] - at[some, None]) / reach[some, None]
            weights = 1 - abs(away * away * away)
            weights *= weights * weights
            weights /= weights.sum(axis=1, keepdims=True)
        mean = np.einsum("ij,ij->i", weights, away)[:, None]
        away -= mean
        variance = np.einsum("ij,ij,ij->i", weights, away, away)[:, None]
        weights *= 1 - away * (mean / np.where(variance > 1e-12, variance, np.nan))
        fitted[:, some] = [np.einsum("ij,ij->i", weights, y[starts[some]]) for y in y_windows]
    return fitted


def _distance_to_nearest(times: np.ndarray, known: np.ndarray) -> np.ndarray:
    """From each time to the nearest known one."""
    after = known.searchsorted(times)
    return np.minimum(*(abs(times - known.take(after - back, mode="clip")) for back in (0, 1)))
