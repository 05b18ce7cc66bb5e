"""LOESS along time."""

import logging
import math
from dataclasses import replace
from typing import Any

import numpy as np

from esom.analysis.series import Series
from esom.core.choices import WINDOW
from esom.core.errors import InputError, SettingsError
from esom.core.table import Table

log = logging.getLogger(__name__)

FEWEST_ROWS = 4  # in a window, whose furthest rows have no weight
EXACT_WORK = 5_000_000  # rows x window, up to which every row gets a fit of its own
FITS_PER_WINDOW = 100  # beyond that; the rows between the fits are interpolated
PIECE = 500  # rows


def smooth(data: Any, window: float = WINDOW, *, time: Any = None, subject: Any = None) -> Table:
    """Each column of numbers as its local linear fit over time, subject by subject.

    The window is a share of the known rows or, above 1, a number of them. A gap is filled unless
    it is more than half a window from any known value.
    """
    if not window:
        raise SettingsError("the window must be above 0")
    series = Series.of(data, time, subject)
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
    result = values.astype(float)
    for rows in series.subjects.values() if window else ():
        for column in result[rows].T:
            column[:] = _loess(series.times[rows], column, window, fits)
    return result


def _loess(times: np.ndarray, values: np.ndarray, window: float, fits: int | None) -> np.ndarray:
    known = ~np.isnan(values)
    if not known.any():
        return values
    # In steps and from a value of its own: any unit works, and a constant stays exactly constant.
    times = (times - times[0]) / (np.ptp(times) or 1) * len(times)
    base = values[known][0]
    x, y = times[known], values[known] - base
    span = int(window * len(x) + 1e-10 if window <= 1 else window)
    span = min(max(span, FEWEST_ROWS), len(x))
    fits = fits or (span if len(times) * span <= EXACT_WORK else FITS_PER_WINDOW)
    # Also at both ends of each gap, so that no row is interpolated from a far extrapolation.
    step = max(span // fits, 1)
    near = _away(times, x) <= span / len(x) * len(times) / 2
    edges = np.flatnonzero(np.diff(near, prepend=False, append=False))
    edges[1::2] -= 1
    at = np.unique([*times[near][::step], *times[edges]])
    fitted = _fit(x, y, at, span)
    if (failed := ~np.isfinite(fitted)).any():  # a whole window lies at one time
        instants, which = np.unique(x, return_inverse=True)
        fitted[failed] = np.interp(at[failed], instants, np.bincount(which, y) / np.bincount(which))
    return np.where(near, base + np.interp(times, at, fitted), np.nan)


def _fit(x: np.ndarray, y: np.ndarray, at: np.ndarray, span: int) -> np.ndarray:
    """Piece by piece, since statsmodels passes over all the rows it is given for every fit."""
    from statsmodels.nonparametric.smoothers_lowess import lowess

    if span < FEWEST_ROWS:
        return np.full(len(at), np.nan)
    places, fitted = x.searchsorted(at), []
    for piece in np.array_split(np.arange(len(at)), min(len(x) // max(span, PIECE) + 1, len(at))):
        rows = slice(max(places[piece[0]] - span, 0), places[piece[-1]] + span + 1)
        share = min((span + 0.5) / len(x[rows]), 1)
        with np.errstate(all="ignore"):  # no robust passes: they flatten sparse events to 0
            fitted.append(lowess(y[rows], x[rows], share, it=0, xvals=at[piece], is_sorted=True))
    return np.concatenate(fitted)


def _away(times: np.ndarray, known: np.ndarray) -> np.ndarray:
    """From each time to the nearest known one."""
    after = known.searchsorted(times)
    return np.minimum(*(abs(times - known.take(after - back, mode="clip")) for back in (0, 1)))
