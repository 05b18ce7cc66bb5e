"""The Java tool's centring and heights, where its definitions differ from ours."""

import math
from dataclasses import replace

import numpy as np

from esom.analysis.heights import blurred, check_centring
from esom.core.grid import OUTSIDE
from esom.core.map import Map
from esom.core.results import Bestmatches
from esom.errors import InputError
from esom.kernels.search import count_within, cross_distances, pair_distances
from esom.storage.blocks import sample

SAMPLE = 1000  # rows
MOST_CENTRES = 10_000  # neurons whose median count sets the radius
PARETO_SHARE, PARETO_SCALE = 0.2013, 0.25035


def center(map: Map, rows: np.ndarray) -> Map:
    """A toroid rolled so that the neuron with most rows within the Pareto radius is at (0, 0)."""
    check_centring(map.grid)
    rows, power = sample(rows, SAMPLE), 2 if map.distance == "euclidean" else 1
    percentiles = _percentiles(_between(rows, map.distance) ** power)
    distances = cross_distances(rows, sample(map.vectors, MOST_CENTRES), map.distance) ** power
    radius = _pareto_radius(percentiles, distances, map.dimensions) ** (1 / power)
    densest = int(count_within(rows, map.vectors, map.grid, map.distance, radius).argmax())
    return replace(map, weights=map.vectors[map.grid.rolled(densest)])


def pmatrix(map: Map, rows: np.ndarray, percentile: int | None = None) -> np.ndarray:
    """The sampled rows near each neuron: within a percentile, or about the Pareto radius."""
    rows = sample(rows, SAMPLE)
    percentiles = _percentiles(distances := _between(rows, map.distance))
    if percentile is None:
        np.fill_diagonal(distances, np.inf)
        radius = _pareto_radius(percentiles, distances, map.dimensions)
        percentile = 1 + int(abs(percentiles[1:] - radius).argmin())
    counts = count_within(rows, map.vectors, map.grid, map.distance, percentiles[percentile])
    return blurred(map.grid, counts)


def _between(rows: np.ndarray, distance: str) -> np.ndarray:
    """Over the columns that both rows have."""
    gaps = np.isnan(rows)
    distances = cross_distances(rows, np.where(gaps, 0, rows), distance)
    for row in np.flatnonzero(gaps.any(axis=1)):
        shared = rows[:, ~gaps[row]]
        distances[:, [row]] = cross_distances(shared, shared[[row]], distance)
    return distances


def _percentiles(distances: np.ndarray) -> np.ndarray:
    pairs = distances[np.tri(len(distances), k=-1, dtype=bool)]
    return np.percentile(pairs if len(pairs) else [0], range(101))


def _pareto_radius(percentiles: np.ndarray, distances: np.ndarray, dimensions: int) -> float:
    """By false position, the radius that holds a fifth of the rows; a column is a centre."""
    at, last, last_miss = 18, 18, 1.0
    if dimensions == 1:
        return float(percentiles[at])
    (low, low_miss), (high, high_miss) = (2, -PARETO_SHARE), (50, 1 - PARETO_SHARE)
    while True:
        miss = float(np.median((distances <= percentiles[at + 1]).mean(axis=0))) - PARETO_SHARE
        if abs(at - last) == 1 or at in (low, high):
            return PARETO_SCALE * percentiles[(last if abs(miss) > abs(last_miss) else at) + 1]
        if miss > 0:
            high, high_miss = at, miss
        else:
            low, low_miss = at, miss
        move = low + (high - low) * low_miss / (low_miss - high_miss) - at
        last, last_miss = at, miss
        at += math.floor((max(move, 1) if move > 0 else min(move, -1)) + 0.5)


def gap_heights(map: Map) -> np.ndarray:
    """The distance from each neuron to the mean of its neighbours."""
    around, neurons = map.grid.neighbours, np.arange(map.grid.size)
    sums = sum(map.vectors[each] * (each != OUTSIDE)[:, None] for each in around.T)
    means = sums / (around != OUTSIDE).sum(axis=1, keepdims=True).clip(1)
    return pair_distances(map.vectors, means, neurons, neurons, map.distance)


def two_match_heights(map: Map, bestmatches: Bestmatches) -> np.ndarray:
    """The distances to the two other bestmatches nearest on the map; the nearer weighs more."""
    from scipy.spatial import KDTree

    grid, order = map.grid, np.argsort(bestmatches.neurons, kind="stable")
    listed = np.append([-1, -1], bestmatches.neurons[order])
    hits = bestmatches.neurons[np.sort(order[listed[2:] != listed[:-2]])]  # two a neuron suffice
    tree = KDTree(grid.points[hits], boxsize=grid.period if grid.wraps else None)
    norm, power = {"euclidean": (2, 2), "manhattan": (1, 1), "max": (np.inf, 1)}[grid.distance]
    heights, neurons, count = np.empty(grid.size), np.arange(grid.size), 8
    while len(neurons):  # ties go by the order of the file, so look until none is left out
        apart, found = tree.query(grid.points[neurons], count, p=norm)
        apart = np.where(apart > 0, (apart**power).round(6), np.inf)
        best = np.lexsort((found, apart))[:, :2]
        two, found = (np.take_along_axis(each, best, 1) for each in (apart, found))
        if np.isinf(two).any():
            raise InputError("too few neurons hold bestmatches for -B two", bestmatches.origin)
        pairs = neurons[:, None].repeat(2, axis=1), hits[found]
        distances = pair_distances(map.vectors, map.vectors, *pairs, map.distance)
        heights[neurons] = np.average(distances, axis=1, weights=two[:, ::-1])
        neurons, count = neurons[apart[:, -1] == two[:, 1]], 4 * count
    return heights
