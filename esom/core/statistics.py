"""The centre and spread of a column, by each scaling method."""

from typing import Any

import numpy as np

IQR_PER_SD = 1.349  # of a normal distribution


def z_statistics(values: np.ndarray) -> tuple[float, float]:
    return values.mean(), values.std()


def robust_statistics(values: np.ndarray) -> tuple[float, float]:
    """The Java tool's Robust ZT; where ties defeat it, the median and the standard deviation."""
    values = np.sort(values)  # faster than a partition for each quantile
    low, lower, median, upper, high = quantiles(values, [0.1, 0.25, 0.5, 0.75, 0.9])
    inner = values[values.searchsorted(low, "right") : values.searchsorted(high, "left")]
    spread = min(values.std(), (upper - lower) / IQR_PER_SD or np.inf)
    return inner.mean() if inner.size else median, spread


def range_statistics(values: np.ndarray) -> tuple[float, float]:
    return values.min(), np.ptp(values)


STATISTICS = {"z": z_statistics, "robust": robust_statistics, "range": range_statistics}


def quantiles(ordered: np.ndarray, shares: list[float]) -> np.ndarray:
    """`numpy.quantile` of values that are already sorted."""
    below, fraction = np.divmod(np.multiply(shares, len(ordered) - 1), 1)
    lower, upper = (ordered.take(below.astype(int) + step, mode="clip") for step in (0, 1))
    return lower + fraction * (upper - lower)


def known(column: np.ndarray) -> np.ndarray:
    """A contiguous float64 copy without the missing values."""
    values = column.astype(np.float64)
    return values[~np.isnan(values)]


def count_where(test: np.ufunc, values: np.ndarray) -> int:
    """How many values pass the test, taken in pieces whose flags stay in the cache."""
    pieces = np.array_split(values, values.size // 2**18 + 1)
    return sum(int(np.count_nonzero(test(piece))) for piece in pieces)


def unit_of(low: Any, high: Any) -> Any:
    """A power of two to divide by: that is exact, and keeps the square of 1e200 in range."""
    return np.ldexp(0.5, np.frexp(np.maximum(-low, high))[1])


def centre_and_spread(column: np.ndarray, method: str) -> tuple[float, float]:
    """A constant column has the spread 1, so that scaling only centres it."""
    values = known(column)
    if not values.size:
        return 0.0, 1.0
    low, high = values.min(), values.max()
    if low == high:
        return float(low), 1.0
    unit = float(unit_of(low, high))
    values /= unit
    centre, spread = STATISTICS[method](values)
    return float(centre) * unit, float(spread) * unit
