"""The centres and spreads of columns, and the principal components of rows."""

from typing import Any, NamedTuple

import numpy as np

from esom.parallel import one_blas_thread
from esom.storage.blocks import each_block

IQR_PER_SD = 1.349  # of a normal distribution
SPARE_AXES = 5  # let a power iteration settle sooner


class Moments(NamedTuple):
    """Of the known values of each column. Those of blocks of rows add up to those of all."""

    known: np.ndarray
    low: np.ndarray
    high: np.ndarray
    mean: np.ndarray
    sd: np.ndarray

    @classmethod
    def of(cls, block: np.ndarray) -> "Moments":
        columns = np.array(block.T, np.float64, order="C")  # numpy sums along rows most exactly
        low, high = (each.reduce(columns, axis=1, initial=np.nan) for each in (np.fmin, np.fmax))
        gaps, unit = np.flatnonzero(np.isnan(columns)), unit_of(low, high)
        known = len(block) - np.bincount(gaps // max(len(block), 1), minlength=len(columns))
        columns /= unit[:, None]
        columns.ravel()[gaps] = 0
        # A sum would round the mean of a constant column.
        mean = np.where(low == high, low / unit, columns.sum(axis=1) / np.maximum(known, 1))
        columns -= mean[:, None]
        columns.ravel()[gaps] = 0
        sd = np.sqrt(np.square(columns, out=columns).sum(axis=1) / np.maximum(known, 1))
        return cls(known, low, high, mean * unit, sd * unit)

    def plus(self, other: "Moments") -> "Moments":
        known = self.known + other.known
        ours, theirs = (each.known / np.maximum(known, 1) for each in (self, other))
        step = other.mean - self.mean
        within = np.hypot(self.sd * np.sqrt(ours), other.sd * np.sqrt(theirs))
        sd = np.hypot(within, step * np.sqrt(ours * theirs))
        low, high = np.fmin(self.low, other.low), np.fmax(self.high, other.high)
        return Moments(known, low, high, self.mean + step * theirs, sd)

    def scaling(self, method: str) -> list[tuple[float, float]]:
        """Centres and spreads. A constant column has the spread 1, so that it is only centred."""
        centre = np.nan_to_num(self.mean if method == "z" else self.low)
        with np.errstate(over="ignore"):
            spread = self.sd if method == "z" else self.high - self.low
        spread = np.where(self.low < self.high, spread, 1)
        return list(zip(centre.tolist(), spread.tolist(), strict=True))


def extremes(rows: Any) -> np.ndarray:
    """The least and the greatest known value of each column."""

    def of(block: np.ndarray) -> np.ndarray:
        # numpy is slow down narrow columns, so many rows are laid side by side.
        count, width = len(block) // 64 * 64 * block.flags.c_contiguous, block.shape[1]
        wide = block[:count].reshape(-1, 64 * width) if count else block
        ends = [extreme.reduce(wide).reshape(-1, width) for extreme in (np.fmin, np.fmax)]
        return np.vstack([*ends, block[count:]] if count else ends)

    ends = np.vstack([*each_block(of, rows)])
    return np.array([np.fmin.reduce(ends), np.fmax.reduce(ends)])


def quantiles(ordered: np.ndarray, shares: list[float]) -> np.ndarray:
    """`numpy.quantile` of values that are already sorted."""
    below, fraction = np.divmod(np.multiply(shares, len(ordered) - 1), 1)
    lower, upper = (ordered.take(below.astype(int) + step, mode="clip") for step in (0, 1))
    return lower + fraction * (upper - lower)


def known(column: np.ndarray) -> np.ndarray:
    """A contiguous float64 copy without the missing values."""
    return column[~np.isnan(column)].astype(np.float64, copy=False)


def unit_of(low: Any, high: Any) -> Any:
    """A power of two to divide by: that is exact, and keeps the square of 1e200 in range."""
    return np.ldexp(0.5, np.frexp(np.maximum(-low, high))[1])


def robust_scaling(column: np.ndarray) -> tuple[float, float]:
    """The Java tool's Robust ZT; where ties defeat it, the median and the deviation.

    A constant column has the spread 1, so that scaling only centres it.
    """
    (values := known(column)).sort()  # faster than a partition for each quantile
    if not values.size or values[0] == values[-1]:
        return float(values[:1].sum()), 1.0
    values /= (unit := float(unit_of(values[0], values[-1])))
    low, lower, median, upper, high = quantiles(values, [0.1, 0.25, 0.5, 0.75, 0.9])
    inner = values[values.searchsorted(low, "right") : values.searchsorted(high, "left")]
    spread = min(values.std(), (upper - lower) / IQR_PER_SD or np.inf)
    return float(inner.mean() if inner.size else median) * unit, float(spread) * unit


def principal_axes(centred: np.ndarray, count: int, rough: bool = False) -> np.ndarray:
    """The leading components of centred rows, each as long as its standard deviation.

    Rough ones come from a power iteration, which is much faster on many columns.
    """
    if rough and count + SPARE_AXES < min(centred.shape):
        basis = np.random.default_rng(0).normal(size=(centred.shape[1], count + SPARE_AXES))
        for _ in range(3):
            basis = np.linalg.qr(centred.T @ (centred @ basis.astype(centred.dtype))).Q
        axes = principal_axes(centred @ basis, count) @ basis.T
    elif len(centred) < centred.shape[1]:
        mixtures = np.linalg.eigh(centred @ centred.T)[1].T[::-1][:count]
        axes = mixtures @ centred / len(centred) ** 0.5
    else:
        variances, vectors = np.linalg.eigh(centred.T @ centred / len(centred))
        axes = (vectors * np.sqrt(np.maximum(variances, 0))).T[::-1][:count]
    return axes * np.sign(np.take_along_axis(axes, np.abs(axes).argmax(axis=1)[:, None], axis=1))


def first_two_axes(rows: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """`principal_axes` of rows as they are; a missing value counts as the mean."""
    with one_blas_thread():
        return principal_axes(np.nan_to_num(rows - mean), 2)


def variances_along(axes: np.ndarray) -> np.ndarray:
    """Of the first two axes; rows of one column have none along the second."""
    return np.append(np.square(axes).sum(axis=1), 0)[:2]
