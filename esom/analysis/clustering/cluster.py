"""From a map and its data to classes, a mask and a report."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from esom.analysis.clustering.graph import Points, link, summarize
from esom.analysis.clustering.tree import EVIDENCE, Tree
from esom.analysis.spreading import STEEPNESS, flood, step_costs
from esom.core.align import align
from esom.core.choices import CLUSTERINGS, check_choice
from esom.core.classes import NO_CLASS, Classes, ClassStyle, majority
from esom.core.frames import as_table
from esom.core.map import Map
from esom.core.numbering import ABSENT, find_keys
from esom.core.results import Bestmatches
from esom.errors import InputError, SettingsError
from esom.kernels.search import nearest, pair_distances
from esom.parallel import limit_threads, one_blas_thread
from esom.storage.arrays import rows_by_group

FENCE = 4  # quartile ranges of log radius; Tukey's 3 would cut the tails of a plain Gaussian
FEWEST_ROWS = 4  # a group of fewer is outliers
MOST_LEVELS, LEAST_SCORE = 6, 0.1  # of the levels that are reported


@dataclass(frozen=True, eq=False)
class Clustering:
    """Clusters are numbered from 1 by falling size; class 0 holds the outliers."""

    classes: Classes  # of the rows, as `classify` gives them from the mask
    mask: Classes
    report: dict[str, Any]  # as `esom cluster --json` prints it

    def __repr__(self) -> str:
        return f"<Clustering: {self.report['clusters']} clusters of {len(self.classes):,} rows>"

    def to_frame(self) -> Any:
        return self.classes.to_frame()


def cluster(
    map: Map,
    data: Any,
    *,
    bestmatches: Bestmatches | None = None,
    clusters: int | None = None,
    min_size: int = 1,
    min_strength: float | None = None,
    method: str = "borders",
    radius: float | None = None,
    percentile: float | None = None,
    threads: int | None = None,
) -> Clustering:
    """Find the clusters of the data on its map, or exactly this many `clusters`.

    All are cuts of one tree of groups. With `min_strength`, it is cut at every border that is this
    strong. Clusters of fewer than `min_size` rows go to class 0. `radius` and `percentile` set the
    density for the method "ustarc". The data's `bestmatches`, if at hand, spare projecting it.
    """
    check_choice("method", method, CLUSTERINGS)
    if min_size < 1 or (clusters is not None and clusters < 1):
        raise SettingsError("the number of clusters and their least size must be at least 1")
    if min_strength is not None and (method != "borders" or not math.isfinite(min_strength)):
        raise SettingsError("a least strength is a number, for the method borders")
    if method != "ustarc" and (radius is not None or percentile is not None):
        raise SettingsError("a radius or percentile is for the method ustarc")
    table = as_table(data)
    placed = map.placeable(table)
    keys, rows = placed.keys, placed.values
    if len(rows) < 2:
        raise InputError("clustering needs at least 2 rows with a value", table.origin)
    known = None if bestmatches is None else neurons_of(keys, align(bestmatches, map, table))
    checksum = map.checksum

    with limit_threads(threads), one_blas_thread():
        places = anchored(map, rows[0])
        map, moved = replace(map, weights=map.vectors[places]), np.argsort(places, None)
        if known is None:
            neurons = nearest(rows, map.vectors, map.grid, map.distance)[0][:, 0]
        else:
            neurons = moved[known]
        points, steps = summarize(map, rows, neurons), step_costs(map)
        owners = flood(steps, points.neurons, np.arange(len(points.neurons)))
        parts = [points.neurons]
        if method == "ustarc":
            from esom.analysis.clustering.ustarc import ustarc

            parts.append(ustarc(map, rows, radius, percentile)[points.neurons])
        tree = Tree.grow(link(points, map.grid, owners, parts), parts)

    if min_strength is not None:
        groups = tree.cut(tree.stronger(min_strength))
    else:
        groups = tree.level(len(np.unique(parts[1])) if method == "ustarc" else tree.best())
    kept = members(points, groups, tree.graph.radii, min_size)
    structure = len(np.unique(groups[kept])) > 1
    counts = tree.counts(kept)
    if clusters:
        if clusters > counts[-1]:
            raise SettingsError(f"{clusters} clusters are too many: at most {counts[-1]} are found")
        groups = tree.level(int(counts.searchsorted(clusters)) + 1)
    elif not structure and (min_size == 1 or np.ptp(groups) == 0):
        groups, kept = tree.level(1), np.ones_like(kept)
    labels = ranked(groups, points.rows * kept) * kept
    masked = labels[owners]

    numbers = np.full(len(table), NO_CLASS)  # stays so for a row without any value
    numbers[np.isin(table.keys, keys)] = masked[neurons]
    sizes = np.bincount(numbers, minlength=2).tolist()
    styles = {number: ClassStyle(f"cluster {number}") for number in range(1, len(sizes))}
    report = {
        "method": method,
        "structure": structure,
        "clusters": len(styles),
        "sizes": sizes[1:],
        "outliers": sizes[NO_CLASS],
        "levels": list_levels(tree, counts) if structure and method == "borders" else [],
        "borders": list_borders(steps, masked, labels, groups, tree),
    }
    mask = Classes(np.arange(places.size), masked[moved], styles, places.shape, checksum=checksum)
    return Clustering(Classes(table.keys, numbers, styles, numbering=table.numbering), mask, report)


def neurons_of(keys: np.ndarray, bestmatches: Bestmatches) -> np.ndarray:
    if ABSENT in (places := find_keys(keys, bestmatches.keys)):
        raise InputError(f"no bestmatch for key {keys[places.argmin()]}", bestmatches.origin)
    return bestmatches.neurons[places]


def anchored(map: Map, row: np.ndarray) -> np.ndarray:
    """The neurons, rolled to start at a row's bestmatch, so that no tie depends on the seam."""
    grid = map.grid
    if not grid.wraps:
        return np.arange(grid.size).reshape(grid.shape)
    every = np.arange(grid.size)
    distances = pair_distances(row[None], map.vectors, 0 * every, every, map.distance)
    return grid.rolled(int(distances.argmin()))


def members(points: Points, groups: np.ndarray, radii: np.ndarray, min_size: int) -> np.ndarray:
    """Which points are neither outliers nor in too small a group."""
    logs, usual = np.log(radii), np.empty(len(groups), bool)
    for own in rows_by_group(groups):
        low, middle, high = np.percentile(logs[own], [25, 50, 75])
        usual[own] = logs[own] <= max(high + FENCE * (high - low), middle + math.log(2))
    hit, most = majority(points.neurons, usual)  # a mask cannot part the rows on one neuron
    usual = most[hit.searchsorted(points.neurons)]
    sizes = np.bincount(groups, points.rows * usual).round()
    if sizes.max() < min_size:
        raise SettingsError(f"no cluster has {min_size} rows; the largest has {sizes.max():.0f}")
    return usual & (sizes[groups] >= max(min_size, min(FEWEST_ROWS, sizes.max())))


def ranked(groups: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The groups numbered from 1 by falling size."""
    order = np.argsort(-np.bincount(groups, rows).round(), kind="stable")
    return np.argsort(order)[groups] + 1


def list_levels(tree: Tree, counts: np.ndarray) -> list[dict[str, Any]]:
    """The numbers of clusters that suit the data best, the fewest first."""
    scores, good = tree.scores, dict[int, float]()
    # A level whose last split has little evidence owes its gap to chance.
    credible = (tree.strengths[: len(scores)].max(axis=1) >= 0.5) | (scores == 1)
    for level in np.argsort(-scores * credible, kind="stable")[:MOST_LEVELS]:
        if credible[level] and scores[level] >= LEAST_SCORE and counts[level + 1] > 1:
            good.setdefault(int(counts[level + 1]), round(float(scores[level]), 2))
    return [{"clusters": count, "score": good[count]} for count in sorted(good)]


def list_borders(
    steps: csr_array, masked: np.ndarray, labels: np.ndarray, groups: np.ndarray, tree: Tree
) -> list[dict[str, Any]]:
    """Each pair of clusters that meet on the map, the weakest border first."""
    edges, span = steps.tocoo(), labels.max() + 1
    a, b = masked[edges.row], masked[edges.col]
    across = (a != NO_CLASS) & (a < b)
    codes, heights = (a * span + b)[across], edges.data[across] ** (1 / STEEPNESS)
    order = np.lexsort((heights, codes))
    codes, starts, lengths = np.unique(codes[order], return_index=True, return_counts=True)
    ridges = heights[order[starts + lengths // 2]]
    pairs, group_of = np.column_stack(np.divmod(codes, span)), np.zeros(span, int)
    group_of[labels] = groups
    evidence = tree.evidence(group_of[pairs], tree.between(groups, group_of[pairs]))
    borders = [
        {
            "between": pair.tolist(),
            "strength": round(float(strengths.max()), 2),
            "evidence": EVIDENCE[strengths.argmax()] if strengths.any() else "none",
            "ridge": round(float(ridge), 2),
        }
        for pair, strengths, ridge in zip(pairs, evidence, ridges, strict=True)
    ]
    return sorted(borders, key=lambda border: border["strength"])
