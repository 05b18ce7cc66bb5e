"""What to know about a table before training on it."""

import logging
from collections import Counter
from typing import Any

import numpy as np

from esom.core.frames import as_table
from esom.core.scaler import marker_cofactors
from esom.core.statistics import IQR_PER_SD, Moments, known, quantiles, unit_of
from esom.errors import SettingsError
from esom.parallel import one_blas_thread
from esom.storage.limits import MAX_CORRELATED_COLUMNS

log = logging.getLogger(__name__)

BINS = 24
FENCE = 1.5  # Tukey's: an outlier lies this many interquartile ranges beyond a quartile
SKEWED = 1.5
INFLATED = 1.5  # times the standard deviation that the quartiles would suggest
COMMONEST_LEVELS = 10
BLOCK = 2048  # rows


def inspect(data: Any, *, correlation: float = 0.9) -> dict[str, Any]:
    """The report of `esom inspect --json`; pairs are listed from this absolute correlation up."""
    if not 0 < correlation <= 1:
        raise SettingsError(f"the correlation is above 0 and at most 1, not {correlation}")
    table = as_table(data)
    names = table.names
    columns = [{"name": name, **describe(table.values[:, j])} for j, name in enumerate(names)]
    scaling = "robust" if any(each.get("heavy_tails") for each in columns) else "z"
    for place in (markers := marker_cofactors(table)):  # as `train` treats them unasked
        columns[place]["suggested"] = "arcsinh"
    # Options know a column without a title only by its number in the file.
    handles = {} if table.columns else {name: str(n) for n, name in enumerate(table.order, 1)}
    advised = [(each["suggested"], handles.get(each["name"], each["name"])) for each in columns]
    matrix = correlations(table.values)
    first, second = np.nonzero(np.triu(np.abs(matrix) >= correlation - 1e-12, 1))
    strongest = np.argsort(-np.abs(matrix[first, second]), kind="stable")
    return {
        "count": len(table),
        "columns": columns,
        "categories": [describe_levels(name, each) for name, each in table.categories.items()],
        "correlated": [
            {"first": names[a], "second": names[b], "correlation": float(matrix[a, b])}
            for a, b in zip(first[strongest], second[strongest], strict=True)
        ],
        "suggested": {
            "normalize": "none" if markers and len(markers) == len(names) else scaling,
            **{
                advice: [name for each, name in advised if each == advice]
                for advice in ("log", "arcsinh", "ignore")
            },
        },
    }


def describe(column: np.ndarray) -> dict[str, Any]:
    values = known(column)
    values.sort()
    distinct = int(np.count_nonzero(values[1:] != values[:-1])) + bool(values.size)
    report = {"missing": (len(column) - len(values)) / len(column), "distinct": distinct}
    if not distinct:
        return report | {"suggested": "ignore"}
    unit = unit_of(values[0], values[-1])
    scaled = values / unit
    five = low, lower, _, upper, high = quantiles(scaled, [0, 0.25, 0.5, 0.75, 1])
    mean, sd, skew = moments(scaled)
    reach = FENCE * (upper - lower or sd * IQR_PER_SD)
    within = scaled.searchsorted(upper + reach, "right") - scaled.searchsorted(lower - reach)
    advice, advised = transform_for(values, skew) if distinct > 2 else (None, values)
    starts = scaled.searchsorted(np.linspace(low, high, BINS + 1)[:-1])
    return report | {
        **dict(zip(("min", "q1", "median", "q3", "max"), (five * unit).tolist(), strict=True)),
        "mean": float(mean * unit),
        "sd": float(sd * unit),
        "skew": skew,
        "outliers": int(len(values) - within),
        "heavy_tails": has_heavy_tails(advised),
        "histogram": np.diff(starts, append=len(values)).tolist(),
        "suggested": advice if distinct > 1 else "ignore",
    }


def moments(values: np.ndarray) -> tuple[float, float, float]:
    """Mean, standard deviation and skewness."""
    *_, (mean,), (sd,) = Moments.of(values[:, None])
    scores = (values - mean) / (sd or 1)
    return mean, sd, float(np.mean(scores * scores * scores))


def transform_for(ordered: np.ndarray, skew: float) -> tuple[str | None, np.ndarray]:
    """The transform that at least halves a strong skew, and the values after it."""
    if skew > SKEWED:
        name, function = ("log", np.log) if ordered[0] > 0 else ("arcsinh", np.arcsinh)
        changed = function(ordered)
        if 0 < abs(moments(changed)[2]) < skew / 2:
            return name, changed
    return None, ordered


def has_heavy_tails(ordered: np.ndarray) -> bool:
    ordered = ordered / unit_of(ordered[0], ordered[-1])
    lower, upper = quantiles(ordered, [0.25, 0.75])
    return bool(0 < INFLATED * (upper - lower) / IQR_PER_SD < ordered.std())


def describe_levels(name: str, column: np.ndarray) -> dict[str, Any]:
    counts = Counter(column.tolist())
    return {
        "name": name,
        "missing": counts.pop("", 0) / len(column),
        "distinct": len(counts),
        "commonest": dict(counts.most_common(COMMONEST_LEVELS)),
    }


def correlations(values: np.ndarray) -> np.ndarray:
    """Pearson's r of each pair of columns, on the rows that have both; NaN where undefined."""
    if values.shape[1] > MAX_CORRELATED_COLUMNS:
        log.info("Only the first %d columns are correlated.", MAX_CORRELATED_COLUMNS)
        values = values[:, :MAX_CORRELATED_COLUMNS]
    width = values.shape[1]
    low, high = np.fmin.reduce(values).astype(float), np.fmax.reduce(values).astype(float)
    unit = unit_of(low, high)
    counts, sums, squares, products = np.zeros((4, width, width))
    with one_blas_thread():
        for block in np.array_split(values, len(values) // BLOCK + 1):
            present = ~np.isnan(block)
            x = np.where(present, block / unit - low / unit, 0)
            # Without gaps, one column of ones stands for all.
            ones = np.ones((len(block), 1)) if present.all() else present.astype(float)
            counts += ones.T @ ones
            sums += x.T @ ones
            squares += (x * x).T @ ones
            products += x.T @ x
    spread = counts * squares - sums * sums
    spread[(counts < 3) | (spread <= 1e-12 * counts * squares)] = np.nan
    return np.clip((counts * products - sums * sums.T) / np.sqrt(spread * spread.T), -1, 1)
