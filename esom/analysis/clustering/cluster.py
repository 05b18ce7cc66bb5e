"""From a map and its data to classes, a mask and a report."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from esom.analysis.clustering.borders import Judge
from esom.analysis.clustering.links import Links, link
from esom.analysis.clustering.merging import divide, grow, reduce, settle
from esom.analysis.clustering.sample import draw
from esom.analysis.spreading import STEEPNESS, flood, step_costs
from esom.core.align import align
from esom.core.choices import BORDER_STRENGTH, CLUSTERINGS, check_choice
from esom.core.classes import NO_CLASS, Classes, ClassStyle, majority
from esom.core.frames import as_table
from esom.core.map import Map
from esom.core.numbering import ABSENT, find_keys
from esom.core.results import Bestmatches
from esom.errors import InputError, SettingsError
from esom.kernels.search import nearest, pair_distances
from esom.parallel import limit_threads, one_blas_thread

FENCE = 4  # quartile ranges of log radius; Tukey's 3 would cut the tails of a plain Gaussian


@dataclass(frozen=True, eq=False)
class Clustering:
    """Clusters are numbered from 1 by falling size; class 0 holds the outliers."""

    classes: Classes  # of the rows, as `classify` gives them from the mask
    mask: Classes
    report: dict[str, Any]  # as `esom cluster --json` prints it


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

    Clusters of fewer than `min_size` rows go to class 0. `min_strength` is the evidence that a
    border needs; `radius` and `percentile` set the density for the method "ustarc". The data's
    `bestmatches`, if at hand, spare projecting it.
    """
    check_choice("method", method, CLUSTERINGS)
    if min_size < 1 or (clusters is not None and clusters < 1):
        raise SettingsError("the number of clusters and their least size must be at least 1")
    if min_strength is not None and (method != "borders" or not math.isfinite(min_strength)):
        raise SettingsError("a least strength is a number, for the method borders")
    if method != "ustarc" and (radius is not None or percentile is not None):
        raise SettingsError("a radius or percentile is for the method ustarc")
    table = as_table(data)
    keys, rows = map.comparable(table)
    if len(rows) < 2:
        raise InputError("clustering needs at least 2 rows with a value", table.origin)
    known = None if bestmatches is None else neurons_of(keys, align(bestmatches, map, table))

    checksum = map.checksum

    # Many small matrix products gain nothing from threads, and must round the same with any.
    with limit_threads(threads), one_blas_thread():
        places = anchored(map, rows[0])
        map, moved = replace(map, weights=map.vectors[places]), np.argsort(places, None)
        if known is None:
            neurons = nearest(rows, map.vectors, map.grid, map.distance)[0][:, 0]
        else:
            neurons = moved[known]
        sample, steps = draw(map, rows, neurons), step_costs(map)
        owners = flood(steps, sample.neurons, np.arange(len(sample.neurons)))
        links = link(sample, map.grid, owners)
        judge = Judge(sample.points, links)
        if method == "ustarc":
            from esom.analysis.clustering.ustarc import ustarc

            labels = ustarc(map, rows, radius, percentile)[sample.neurons]
        else:
            strength = BORDER_STRENGTH if min_strength is None else min_strength
            labels = separated(links, sample.neurons, judge, strength)
        labels = ranked(labels + 1, owners[neurons], min_size)
        structure = bool(labels.max() > 1)
        if clusters:
            labels = ranked(exactly(clusters, links, labels, sample.neurons), owners[neurons], 1)
        masked = labels[owners]
        borders = list_borders(steps, masked, labels, judge)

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
        "borders": borders,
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
    return grid.rolled(
        int(pair_distances(row[None], map.vectors, 0 * every, every, map.distance).argmin())
    )


def separated(links: Links, neurons: np.ndarray, judge: Judge, strength: float) -> np.ndarray:
    """The rows' groups, from 0, between borders of this strength; -1 for outliers."""
    labels = neurons
    for _ in range(2):  # borders that moved are judged again
        grown = grow(links, labels, judge, strength)
        labels = by_neuron(neurons, settle(links, grown, judge))
        if np.array_equal(labels, grown):
            break
    return np.where(outliers(links, labels + 1, neurons), -1, labels)


def outliers(links: Links, labels: np.ndarray, neurons: np.ndarray) -> np.ndarray:
    """The rows on neurons where most are far lonelier than is usual in their cluster."""
    lonely, logs = np.zeros(len(labels), bool), np.log(links.radii)
    for rows in (labels == label for label in np.unique(labels)):
        low, middle, high = np.percentile(logs[rows], [25, 50, 75])
        lonely[rows] = logs[rows] > max(high + FENCE * (high - low), middle + math.log(2))
    return by_neuron(neurons, lonely)


def by_neuron(neurons: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """A mask cannot part the rows on one neuron, so all take the label that most of them have."""
    hit, most = majority(neurons, labels)
    return most[hit.searchsorted(neurons)]


def ranked(labels: np.ndarray, members: np.ndarray, min_size: int) -> np.ndarray:
    """Labels from 1 by their number of members; 0 where those are too few; all 1 if one is left."""
    sizes = np.bincount(labels[members], minlength=labels.max() + 1)
    sizes[NO_CLASS] = 0
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes >= min_size)]
    if not len(order):
        raise SettingsError(f"no cluster has {min_size} rows; the largest has {sizes.max()}")
    if len(order) == 1 == np.count_nonzero(sizes):
        return np.ones_like(labels)
    numbers = np.zeros(len(sizes), int)
    numbers[order] = np.arange(1, len(order) + 1)
    return numbers[labels]


def exactly(count: int, links: Links, labels: np.ndarray, neurons: np.ndarray) -> np.ndarray:
    """Unite or halve the clusters until there are this many; class 0 stays as it is."""
    rows = np.flatnonzero(labels)
    if count > (most := len(np.unique(neurons[rows]))):
        raise SettingsError(f"{count} clusters are too many for rows on {most} neurons")
    links, labels = links.among(rows), labels.copy()
    if count <= labels.max():
        labels[rows] = 1 + reduce(links, labels[rows], count).labels
    else:
        labels[rows] = 1 + divide(links, labels[rows] - 1, neurons[rows], count)
    return labels


def list_borders(
    steps: csr_array, masked: np.ndarray, labels: np.ndarray, judge: Judge
) -> list[dict[str, Any]]:
    """Each pair of clusters that meet on the map, the weakest border first."""
    edges, span = steps.tocoo(), masked.max() + 1
    a, b = masked[edges.row], masked[edges.col]
    across = (a != NO_CLASS) & (a < b)
    pairs, ridges = (a * span + b)[across], edges.data[across] ** (1 / STEEPNESS)
    borders = []
    for pair in np.unique(pairs).tolist():
        between = divmod(pair, int(span))
        strength, kind = judge(*(np.flatnonzero(labels == number) for number in between))
        ridge = round(float(np.median(ridges[pairs == pair])), 2)
        borders.append(
            {
                "between": [*between],
                "strength": round(strength, 2),
                "evidence": kind,
                "ridge": ridge,
            }
        )
    return sorted(borders, key=lambda border: border["strength"])
