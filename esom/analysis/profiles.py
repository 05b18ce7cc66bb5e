"""What marks each class: shares, medians, test values and explained variance."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from esom.analysis.masks import labelled
from esom.core.align import classes_for, texts_of
from esom.core.classes import NO_CLASS, classes_of
from esom.core.columns import distinct_names
from esom.core.frames import as_table
from esom.core.map import Map
from esom.core.matching import set_aside
from esom.core.numbering import Numbering
from esom.core.results import Names
from esom.core.scaler import Scaler, marker_cofactors
from esom.core.statistics import Moments
from esom.core.table import SAMPLE_COLUMN, Table
from esom.errors import InputError, SettingsError
from esom.storage.arrays import as_levels, each_distinct, natural_order, rows_by_group
from esom.storage.limits import check_memory

LONG_RUN = 16  # rows
MARKED = 2  # the test value from which a variable counts as contributing to a class
SAMPLE = 100_000  # rows that tell the percentiles of a column
CONFINED, OTHERS = 0.95, 0.25  # a class's share in some samples, and the others' share of all rows


@dataclass(frozen=True)
class Contrast:
    """Groups of rows against all rows, variable by variable; NaN where that is undefined."""

    means: np.ndarray  # groups x variables
    test_values: np.ndarray  # groups x variables
    explained: np.ndarray  # for each variable, the share of its variance between the groups

    @classmethod
    def of(cls, values: np.ndarray, groups: np.ndarray) -> "Contrast":
        """The groups count from 0. Each variable is judged on the rows that have it."""
        size = groups.max() + 1
        check_memory(100 * int(size) * values.shape[1], f"a profile of {size:,} classes")
        means, tests, explained = [], [], []
        # A series stays in a group for many rows, and numpy adds such runs much faster.
        runs = np.flatnonzero(np.append(True, groups[1:] != groups[:-1]))
        sizes, long_runs = np.bincount(groups, minlength=size), LONG_RUN * len(runs) < len(groups)
        for column in values.T:
            centre, spread = Moments.of(column[:, None]).scaling("z")[0]
            z = np.subtract(column, centre, dtype=float)
            z /= spread
            z[gaps := np.flatnonzero(np.isnan(z))] = 0
            counts, total = sizes - np.bincount(groups[gaps], minlength=size), len(z) - len(gaps)
            own, sums = (groups[runs], np.add.reduceat(z, runs)) if long_runs else (groups, z)
            varies = z.any()
            with np.errstate(invalid="ignore", divide="ignore"):
                shifts = np.bincount(own, sums, size) / counts
                errors = np.sqrt((total - counts) / (total - 1) / counts)
                tests.append(np.where((counts < total) & varies, shifts / errors, np.nan))
            means.append(centre + spread * shifts)
            explained.append(min(np.nansum(counts * shifts**2) / total, 1) if varies else np.nan)
        return cls(np.transpose(means), np.transpose(tests), np.array(explained))

    @property
    def explained_variance(self) -> float:
        """Of the z-scores: the mean over the variables that vary."""
        shares = self.explained[~np.isnan(self.explained)]
        return float(shares.mean()) if len(shares) else 0.0

    def marks(self, group: int, names: Any) -> list[str]:
        """The contributing variables with their signs, the strongest first."""
        tests = self.test_values[group]
        order = np.argsort(-abs(tests), kind="stable")
        return [f"{'-+'[int(tests[j] > 0)]}{names[j]}" for j in order if abs(tests[j]) >= MARKED]


def profile(
    data: Any, classes: Any = None, *, by: Any = None, map: Map | None = None
) -> dict[str, Any]:
    """The figures of `esom profile --json`, for `Classes`, labels, or the data's own label.

    `by` counts the classes in each sample too; it is a column, or the rows' `Classes` or `Names`.
    Several FCS files are samples unasked.
    The scaled medians are on the scale of `map`, or else from 0 to 1 in each column.
    """
    table = as_table(data)
    if by is None and table.channels and SAMPLE_COLUMN in table.extras:
        by = SAMPLE_COLUMN
    if isinstance(by, str | int):
        table, name = set_aside(table, by)
        by = Names(table.keys, {name: as_levels(table.fields()[name])}, None, table.numbering)
    classes = classes_of(table) if classes is None else classes_for(classes, table)
    rows, numbers = labelled(classes, table.keys, np.arange(len(table)))
    listed = table if len(rows) == len(table) else table.take(rows)
    table = variables(listed)
    found, groups, counts = np.unique(numbers, return_inverse=True, return_counts=True)
    contrast, names = Contrast.of(table.values, groups), distinct_names(table.names)

    numeric = listed.values.shape[1]
    medians = _medians(table.values, groups, numeric)
    if map is None:
        scaled, scaled_names = _from_0_to_1(medians, table, numeric), names
    else:
        numeric = len(map.scaler.centres) if map.scaler else map.dimensions
        prepared = map.prepare(listed)
        scaled = _medians(prepared.values, groups, numeric)
        scaled_names = distinct_names(prepared.names)

    def named(figures: np.ndarray, titles: Any = names) -> dict[str, Any]:
        return dict(zip(titles, for_json(figures), strict=True))

    report: dict[str, Any] = {
        "count": len(table),
        "explained_variance": contrast.explained_variance,
        "explained_by_column": named(contrast.explained),
        "scale": "median, on the map's scale"
        if map
        else f"median{' arcsinh' * bool(table.channels)}, from 1st (0) to 99th percentile (1)",
        "classes": [
            {
                "class": number,
                "name": classes.name(number),
                "count": count,
                "share": count / len(table),
                "marks": contrast.marks(group, names),
                "test_values": named(contrast.test_values[group]),
                "means": named(contrast.means[group]),
                "medians": named(medians[group]),
                "scaled_medians": named(scaled[group], scaled_names),
            }
            for group, (number, count) in enumerate(np.column_stack([found, counts]).tolist())
        ],
    }
    if by is not None:
        texts = texts_of(by, table).tolist()
        samples = sorted(dict.fromkeys(texts), key=natural_order)
        which = each_distinct({name: i for i, name in enumerate(samples)}.__getitem__, texts, int)
        cells = cross_table(which, groups, len(samples), len(found))
        report["samples"] = dict(zip(samples, cells.tolist(), strict=True))
        for entry, own in zip(report["classes"], cells.T, strict=True):
            places = _confined(own, cells.sum(axis=1)) if entry["class"] != NO_CLASS else []
            entry["confined_to"] = [samples[place] for place in places]
    return report


def _confined(counts: np.ndarray, sizes: np.ndarray) -> list[int]:
    """The samples that hold almost all of a class, unless the others may lack it by chance."""
    order = np.argsort(-counts / sizes, kind="stable")
    enough = counts[order].cumsum().searchsorted(CONFINED * counts.sum()) + 1
    some, others = order[:enough], order[enough:]
    if counts[some[-1]] / sizes[some[-1]] < counts.sum() / sizes.sum() / 2:
        return []  # it takes a sample that has little of the class to make up the share
    share = sizes[others].sum() / sizes.sum()
    expected = share * counts.sum()  # in the others, were the class spread evenly
    return sorted(some.tolist()) if share >= OTHERS and expected >= 5 * (len(others) + 1) else []


def sample_table(report: dict[str, Any], shares: bool = False) -> Table:
    """A row for each sample of a profile, with its count of each class, or the share in it."""
    if "samples" not in report:
        raise SettingsError("there are no samples to count in; name them with --by or --by-file")
    counts = np.array([*report["samples"].values()], float)
    values = counts / counts.sum(axis=1, keepdims=True) if shares else counts
    names = tuple(distinct_names(["sample", *(each["name"] for each in report["classes"])]))
    samples = np.array([*report["samples"]], object)
    rows = Numbering(len(samples), ids={"sample": samples})
    keys, extras = np.arange(1, len(samples) + 1), dict(rows.ids)
    return Table(keys, values, names[1:], extras=extras, key="", order=names, numbering=rows)


def _medians(values: np.ndarray, groups: np.ndarray, numeric: int) -> np.ndarray:
    """Groups x variables. The levels of categories follow the numbers, and give their shares."""
    found = []
    for rows in rows_by_group(groups):
        ordered = np.sort(values[rows].T)  # gaps come last
        counts, each = np.count_nonzero(~np.isnan(ordered), axis=1), np.arange(len(ordered))
        middle = ordered[each, (counts - 1) // 2] / 2 + ordered[each, counts // 2] / 2
        sizes = np.where(counts, counts, np.nan)[numeric:]
        middle[numeric:] = np.nansum(ordered[numeric:], axis=1) / sizes
        found.append(middle)
    return np.array(found, float)


def _from_0_to_1(medians: np.ndarray, table: Table, numeric: int) -> np.ndarray:
    """Between each column's 1st and 99th percentile, widened to hold a rare class's median."""
    values, medians = table.values, medians.copy()
    ends = np.outer([0.0, 1.0], np.ones(values.shape[1]))
    for place, column in enumerate(values[:: len(values) // SAMPLE + 1, :numeric].T):
        known = column[~np.isnan(column)]
        ends[:, place] = np.percentile(known, [1, 99]) if len(known) else np.nan
    for place, cofactor in marker_cofactors(table).items():
        for figures in ends, medians:
            figures[:, place] = np.arcsinh(figures[:, place] / cofactor)
    low, high = np.fmin.reduce([ends[0], *medians]), np.fmax.reduce([ends[1], *medians])
    return (medians - low) / np.where(high > low, high - low, np.nan)


def profile_table(report: dict[str, Any]) -> Table:
    """A row for each class: its size, test values, means, medians, and count in each sample."""
    classes = report["classes"]
    fields = {part: [each[part] for each in classes] for part in ("count", "share")}
    for part, title in ("test_values", "test value"), ("means", "mean"), ("medians", "median"):
        for name in report["explained_by_column"]:
            fields[f"{title} of {name}"] = [each[part][name] for each in classes]
    fields |= {f"count in {name}": counts for name, counts in report.get("samples", {}).items()}
    keys = np.array([each["class"] for each in classes])
    values = np.array([*fields.values()], float)
    names = {"name": np.array([each["name"] for each in classes], object)}
    return Table(keys, values.T, tuple(fields), extras=names, key="class", order=("name", *fields))


def variables(table: Table) -> Table:
    """With each level of a category as a column of 0 and 1, whose mean is the level's share."""
    if not table.values.shape[1] and not table.categories:
        raise InputError("no variable is left to describe the classes by", table.origin)
    return Scaler.fit(replace(table, unasked=())).apply(table) if table.categories else table


def cross_table(first: np.ndarray, second: np.ndarray, rows: int, columns: int) -> np.ndarray:
    """How often each pair of codes occurs."""
    check_memory(100 * rows * columns, f"a table of {rows:,} x {columns:,} counts")
    return np.bincount(first * columns + second, minlength=rows * columns).reshape(rows, columns)


def for_json(figures: Any) -> Any:
    """Nested lists for JSON, with None for what is undefined."""
    return np.where(np.isfinite(figures), np.asarray(figures, object), None).tolist()  # type: ignore[call-overload]
