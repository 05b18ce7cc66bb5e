"""How well a map represents data: as a whole, and row by row."""

import logging
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from esom.analysis.masks import labelled, paired_by_overlap, way_to_pair
from esom.analysis.projection import search_blocks
from esom.core.align import align, classes_for
from esom.core.classes import Classes, majority
from esom.core.frames import as_table
from esom.core.grid import Grid
from esom.core.map import Map
from esom.core.statistics import robust_scaling
from esom.core.table import Table
from esom.core.units import as_is
from esom.errors import SettingsError
from esom.kernels.search import cross_distances, nearest, nearest_points, pair_distances
from esom.parallel import in_parallel, limit_threads
from esom.storage.blocks import blocks, take
from esom.storage.limits import MAX_CONFUSED_CLASSES
from esom.storage.piles import spill_limit, stacked

log = logging.getLogger(__name__)

BLOCK = 1 << 20  # distances that a thread holds at a time

COMPANY = 5  # rows; fewer that lie apart are outliers, and more are a cluster
NOISE = 1e-3  # of the distance between two neurons taken at random


def quality(
    map: Map,
    data: Any,
    classes: Any = None,
    *,
    mask: Classes | None = None,
    neighbours: int = 10,
    sample: int = 5000,
    seed: int = 0,
    threads: int | None = None,
) -> dict[str, Any]:
    """The figures of `esom quality --json`, in the map's own scaling and distance.

    Above `sample` rows, trustworthiness and continuity come from sample x sample pairs of rows.
    """
    if neighbours < 1 or sample < 4 * neighbours:
        raise SettingsError("give at least 1 neighbour, and a sample of at least 4 times as many")
    masked = None if mask is None else align(mask, map).as_mask(map.shape).ravel()
    table = as_table(data)
    if classes is None and table.label is not None:
        classes = table.extras[table.label]
    if mask is not None and classes is None:
        raise SettingsError("a mask is judged against the rows' classes, so give those too")
    placed = map.placeable(table)
    keys, rows = placed.keys, placed.values
    with limit_threads(threads):
        figures, neurons = map_errors(map, placed)
        neighbourhoods = neighbourhood_report(map, rows, neurons, neighbours, sample, seed)
    report = {"count": len(rows), **figures, **neighbourhoods}
    if classes is not None:
        classes = classes_for(classes, table)
        classes = classes if mask is None else classes.numbered_like(mask)
        report |= class_report(classes, *labelled(classes, keys, neurons), mask, masked)
    return report


def map_errors(map: Map, table: Table) -> tuple[dict[str, float], np.ndarray]:
    """The quantization and topographic error of prepared rows, and their bestmatches."""
    distances, torn = [], []

    def bestmatches() -> Iterator[np.ndarray]:
        for found in search_blocks(map, table, 2, "cpu"):
            best = found["neurons"]
            distances.append(found["distances"][:, 0].sum())
            torn.append(np.sum((map.grid.neighbours[best[:, 0]] != best[:, -1:]).all(axis=1)))
            yield best[:, 0]

    neurons = stacked(bestmatches(), spill_limit(table.values), len(table))
    figures = {
        "quantization_error": float(sum(distances) / len(table)),
        "topographic_error": float(sum(torn) / len(table)) if map.grid.size > 1 else 0.0,
    }
    return figures, neurons


def neighbourhood_report(
    map: Map, rows: np.ndarray, neurons: np.ndarray, neighbours: int, sample: int, seed: int
) -> dict[str, Any]:
    # Few rows ranked among many come closer to the whole table's figure than the reverse.
    among = min(len(rows), 4 * sample)
    scored = min(among, sample * sample // among)
    chosen = np.arange(among)
    if sampled := scored < len(rows):
        chosen = np.random.default_rng(seed).choice(len(rows), among, replace=False)
    neurons = take(neurons, chosen)
    rows = map.completed(take(rows, chosen), neurons)
    k = min(neighbours, (among - 1) // 2)
    scores = neighbourhood_scores(rows, neurons, map.grid, map.distance, k, scored) if k else None
    return {
        "trustworthiness": scores and scores[0],
        "continuity": scores and scores[1],
        "neighbours": k,
        "sample": {"scored": scored, "among": among, "seed": seed} if sampled else None,
    }


def class_report(
    classes: Classes,
    neurons: np.ndarray,
    actual: np.ndarray,
    mask: Classes | None,
    masked: np.ndarray | None,
) -> dict[str, Any]:
    """Each row's class against its neuron's: by the mask if there is one, else by majority."""
    neurons, actual, counts = _distinct_pairs(neurons, actual)
    hit, commonest = majority(neurons, actual, counts)
    given = commonest[hit.searchsorted(neurons)]
    report: dict[str, Any] = {"purity": float(np.average(given == actual, weights=counts))}
    if mask is not None and masked is not None:
        given, way = masked[neurons], way_to_pair(classes, mask)
        if way == "overlap":
            classes, given = paired_by_overlap(classes, mask, actual, given, counts)
        report |= {"accuracy": float(np.average(given == actual, weights=counts)), "matching": way}
    numbers = np.union1d(actual, given)
    if (size := len(numbers)) > MAX_CONFUSED_CLASSES:
        log.info("%d classes are too many for a confusion table.", size)
        return report
    cells = numbers.searchsorted(actual) * size + numbers.searchsorted(given)
    report["confusion"] = {
        "classes": numbers.tolist(),
        "names": [classes.name(number) for number in numbers.tolist()],
        "counts": np.bincount(cells, counts, size * size).astype(int).reshape(size, size).tolist(),
    }
    return report


def _distinct_pairs(neurons: np.ndarray, numbers: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each neuron and class that meet, and in how many rows."""
    pairs: Counter[tuple[int, int]] = Counter()
    for at in blocks(neurons, numbers):
        pairs.update(zip(neurons[at].tolist(), numbers[at].tolist(), strict=True))
    return tuple(np.array([(*pair, count) for pair, count in pairs.items()]).T)


def neighbourhood_scores(
    rows: np.ndarray, neurons: np.ndarray, grid: Grid, distance: str, k: int, scored: int
) -> tuple[float, float]:
    """Trustworthiness and continuity at k neighbours (Venna and Kaski 2001).

    Each is the mean for the first `scored` rows, ranked among all.
    """
    count = len(rows)
    hit, place = np.unique(neurons, return_inverse=True)
    by_neuron = np.argsort(neurons[:scored], kind="stable")
    blocks = np.array_split(by_neuron, min(scored * count // BLOCK + 1, scored))
    faults = np.empty((len(blocks), 2))

    def score(block: np.ndarray) -> tuple[float, float]:
        in_data = cross_distances(rows[block], rows, distance)
        own, which = np.unique(neurons[block], return_inverse=True)
        # Rounding to float32 lets equal distances on a hexagonal lattice tie.
        lengths = grid.length(*grid.offsets(own[:, None], hit)).astype(np.float32)
        on_map = lengths.take(place, axis=1)[which]
        itself = np.arange(len(block)), block
        in_data[itself] = on_map[itself] = np.inf
        by_data, by_map = np.sort(in_data), np.sort(on_map)
        return (
            excess_rank(on_map, by_map[:, k - 1], in_data, by_data, k),
            excess_rank(in_data, by_data[:, k - 1], on_map, by_map, k),
        )

    def score_some(at: slice) -> None:
        faults[at] = [score(block) for block in blocks[at]]

    in_parallel(score_some, len(blocks), scored * count * (200 + rows.shape[1]))
    worst = scored * k * (2 * count - 3 * k - 1) / 2
    trustworthiness, continuity = (1 - faults.sum(axis=0) / worst).tolist()
    return trustworthiness, continuity


def excess_rank(
    here: np.ndarray, edges: np.ndarray, there: np.ndarray, there_sorted: np.ndarray, k: int
) -> float:
    """How far beyond k each row's k nearest, which reach to its edge, rank in the other space.

    A map has many ties, so this is the mean over every order in which they could be broken.
    """
    row, other = np.divmod(np.flatnonzero(here <= edges[:, None]), here.shape[1])
    near_here, near_there = here[row, other], there[row, other]
    inside = near_here < edges[row]
    nearest, sure = np.bincount(row), np.bincount(row, inside)
    share = np.where(inside, 1, ((k - sure) / (nearest - sure))[row])
    pairs = list(zip(there_sorted, np.split(near_there, nearest.cumsum()[:-1]), strict=True))
    before = np.concatenate([ordered.searchsorted(near) for ordered, near in pairs])
    last = np.concatenate([ordered.searchsorted(near, "right") for ordered, near in pairs])
    low, high = np.maximum(before - k, 0), np.maximum(last - k, 0)
    excess = (high * (high + 1) - low * (low + 1)) / (2 * (last - before))
    return float(np.sum(share * excess, where=near_here + near_there > 0))  # copies are no fault


def outlier_scores(map: Map, data: Any, *, like: Any = None) -> np.ndarray:
    """Each row's distance from the map, as a robust z-score among the rows of `like` or the data.

    A large map gives an outlier neurons of its own, so the distance is that within which the
    neurons hold a few of those rows. A row without any value has the score NaN.
    """
    table = as_table(data)
    with as_is(like is not None and not map.preparation):  # the new rows may all be odd
        placed = map.placeable(table)
    keys, rows = placed.keys, placed.values
    usual = rows if like is None else map.placeable(like).values
    neurons, distances = nearest(usual, map.vectors, map.grid, map.distance)
    hits, expected = np.bincount(neurons[:, 0]), distances[:, 0].copy()
    lonely = hits[neurons[:, 0]] < COMPANY  # the others have company on their bestmatch
    expected[lonely] = distance_to_company(map, usual[lonely], hits)
    if like is None:  # a handful of new rows is no company, so the bestmatch is asked as well
        found = np.maximum(*(robust_z(map, each, each) for each in (expected, distances[:, 0])))
    else:
        found = robust_z(map, distance_to_company(map, rows, hits), expected)
    scores = np.full(len(table), np.nan)
    scores[np.isin(table.keys, keys)] = found
    return scores


def distance_to_company(map: Map, rows: np.ndarray, hits: np.ndarray) -> np.ndarray:
    """How far from each row the neurons must reach to hold COMPANY hits."""
    hit = np.flatnonzero(hits)
    count = min(COMPANY, len(hit))
    places, distances = nearest_points(rows, map.vectors[hit], hit, map.grid, map.distance, count)
    enough = hits[hit][places].cumsum(axis=1) >= min(COMPANY, hits.sum())
    return distances[np.arange(len(rows)), enough.argmax(axis=1)]


def robust_z(map: Map, distances: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Where the map has learnt the rows by heart, what is left of their distances is noise."""
    centre, spread = robust_scaling(among)
    first, second = np.random.default_rng(0).integers(map.grid.size, size=(2, 256))
    extent = np.median(pair_distances(map.vectors, map.vectors, first, second, map.distance))
    return (distances - centre) / max(spread, NOISE * extent)
