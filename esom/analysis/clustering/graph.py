"""The graph that is clustered: a few thousand points that stand for all rows, and their links."""

import math
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array

from esom.core.distances import get_distance
from esom.core.grid import Grid
from esom.core.map import Map
from esom.core.statistics import Moments
from esom.kernels.search import nearest_points, pair_distances
from esom.storage.blocks import blocks, sample, take

FEW_NEURONS = 1000  # fewer crowded neurons outline no shapes, so some of their rows must
DRAWN_ROWS = 4000
WIDE = 50  # with more columns, a neuron's weights count as half a row
FEWEST_DISTINCT = 25  # with fewer distinct rows, their copies are the clusters

NEAR = 8  # enough neighbours that chance seldom breaks a curve, few enough to stay on it
FAR = 20  # borders wind through chance gaps among the near ones, so these judge them
HEADING = 4  # so many show the direction of a thin curve
MAP_SHARE = 0.1  # the map also puts distant rows side by side, across its ridges
CONTRAST = 1000  # links weaken between densities more unlike than this, as a core's and a shell's


class Points(NamedTuple):
    values: np.ndarray
    rows: np.ndarray  # how many each stands for
    neurons: np.ndarray  # ascending; each neuron with rows has at least one point
    distance: str


def summarize(map: Map, rows: np.ndarray, neurons: np.ndarray) -> Points:
    """The mean of each neuron's rows or, if the neurons are few, some of these rows."""
    hits, distance = np.bincount(neurons, minlength=map.grid.size), get_distance(map.distance)
    steps, levels = rounding(sample(rows, 2000))
    if np.count_nonzero(hits) < min(FEW_NEURONS, len(rows) / 2):
        # Among this many possible rows two would hardly be equal by chance.
        copies = np.log(levels).sum() > 2 * math.log(len(rows))
        values, places = drawn(map, rows, neurons, hits, copies)
    else:
        places = np.flatnonzero(hits)
        # In wide rows, noise would put a lone row nearer to every mean than to any other row.
        share = 0.5 if rows.shape[1] > WIDE else 0
        values = (sums(map, rows, neurons) + share * map.vectors)[places]
        values /= hits[places, None] + share
    if steps.any():  # the gaps between a rating's levels are no borders
        values = values + np.random.default_rng(0).uniform(-0.5, 0.5, values.shape) * steps
    values = distance.probes(values.astype(float))
    values -= values.mean(axis=0)
    values /= np.abs(values).max() or 1
    shares = hits[places] / np.bincount(places)[places]
    measure = "euclidean" if distance.angular else map.distance
    return Points(values.astype(np.float32), shares, places, measure)


def sums(map: Map, rows: np.ndarray, neurons: np.ndarray) -> np.ndarray:
    total = np.zeros(map.vectors.shape)
    for at in blocks(rows, size=total.nbytes):
        count = len(own := neurons[at])
        onto = csc_array((np.ones(count), own, np.arange(count + 1)), (len(total), count))
        total += onto @ map.completed(rows[at], own)
    return total


def drawn(
    map: Map, rows: np.ndarray, neurons: np.ndarray, hits: np.ndarray, copies: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The same share of every neuron's rows, rounded up, and their neurons."""
    order = np.random.default_rng(0).permutation(len(rows))
    order = order[np.argsort(neurons[order], kind="stable")]
    turns = np.arange(len(rows)) - (hits.cumsum() - hits).repeat(hits)
    chosen = order[turns < hits.repeat(hits) * DRAWN_ROWS / len(rows)]
    values, places = map.completed(take(rows, chosen), neurons[chosen]), neurons[chosen]
    if copies:  # they would pass for dense spots
        _, distinct = np.unique(np.column_stack([places, values]), axis=0, return_index=True)
        if len(distinct) >= FEWEST_DISTINCT:
            return values[distinct], places[distinct]
    return values, places


def rounding(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The step that each column was rounded to, or 0, and how many values it can take."""
    gaps = np.diff(np.sort(rows, axis=0), axis=0)
    gaps = np.sort(np.where(gaps > 0, gaps, np.nan), axis=0)
    counts = np.count_nonzero(gaps > 0, axis=0)
    steps = np.nan_to_num(gaps[counts // 2, np.arange(len(counts))])
    even = 2 * (abs(gaps - steps) < 0.01 * steps).sum(axis=0) > counts
    # A column that seldom leaves one value marks a category, and spreading it would bury that.
    spread = even & (counts > 1) & (Moments.of(rows).sd > steps / 2)
    return steps * spread, np.where(even | (counts < 2), counts + 1, np.inf)


class Graph(NamedTuple):
    """The columns of `links` and `nodes` are those that kernels/linkage.py names."""

    ends: np.ndarray  # links x 2
    links: np.ndarray
    nodes: np.ndarray
    radii: np.ndarray  # from each point to the last of its near neighbours
    dimensions: float  # in how many directions the points spread, seen from close by
    breadth: float  # the same, seen from afar
    chance: float  # how much false gaps matter: 1, but more on a curve and less on a lattice


def link(points: Points, grid: Grid, owners: np.ndarray, parts: list[np.ndarray]) -> Graph:
    """Join each point to its nearest, and to those whose part of the map touches its own.

    `owners` names a point for every neuron. As the map is in one piece, so is the graph, and so
    is every group of the given partitions.
    """
    values, rows, count = points.values, points.rows, len(points.rows)
    near, far = (max(min(most, count // share), 1) for most, share in ((NEAR, 4), (FAR, 3)))
    found, lengths = nearest_points(values, values, points.neurons, grid, points.distance, far + 1)
    found, lengths = found[:, 1:], lengths[:, 1:].clip(1e-9)  # the first is the point, or a copy
    radii, reach = lengths[:, near - 1], lengths[:, -1]
    dimensions, breadth, chance = spacing(points, lengths)

    beside = touching(owners[np.array(grid.edges())], parts)
    first, second = np.c_[[np.arange(count).repeat(far), found.ravel()], beside]
    across = pair_distances(values, values, beside[0], beside[1], points.distance)
    squares = np.r_[lengths.ravel(), across] ** 2
    on_map = np.arange(len(first)) >= found.size
    is_near, shares = on_map | (np.arange(len(first)) % far < near), np.where(on_map, MAP_SHARE, 1)
    # Lengths count in the points' own radii, so sparse clusters hold together like dense ones.
    spans = squares / (radii[first] * radii[second])
    close = is_near * np.exp(-spans) + 1e-6 / (1 + spans) ** 2  # still ranks the widest gaps
    wide = np.exp(-squares / (reach[first] * reach[second])) + 1e-12

    ends, pair = distinct(first, second, count)
    (a, b), crowds = ends.T, (rows + rows[found[:, :near]].sum(axis=1)) / (near + 1)
    alike = np.exp(-dimensions * abs(np.log(radii[a] / radii[b]))) * CONTRAST
    # A link weighs about as many rows as its points stand for.
    pull = alike.clip(1 / CONTRAST, 1) * rows[a] * rows[b] / np.sqrt(crowds[a] * crowds[b])
    pull *= alignment(values, found[:, :HEADING], ends)
    close, wide = (pull * np.bincount(pair, shares * each)[: len(ends)] for each in (close, wide))

    # The square serves in any number of dimensions: a higher power would magnify the noise.
    logs, volumes = np.log(crowds / radii**2), np.bincount(ends.ravel(), close.repeat(2))
    around = np.bincount(ends.ravel(), close.repeat(2) * logs[ends[:, ::-1].ravel()]) / volumes
    density = np.exp((logs + around) / 2)
    middle, least = np.sqrt(density[a] * density[b]), np.minimum(density[a], density[b])
    counts = wide / np.sqrt(rows[a] * rows[b])
    links = np.column_stack([close, close * middle, wide, wide * middle, counts, wide * least])
    nodes = np.column_stack([rows, rows * density, volumes])
    return Graph(ends, links, nodes, radii, dimensions, breadth, chance)


def touching(pairs: np.ndarray, parts: list[np.ndarray]) -> np.ndarray:
    """These pairs of points, each once, and a chain through every group of the partitions."""
    for labels in parts:
        order = np.argsort(labels, kind="stable")
        pairs = np.c_[pairs, np.array([order[:-1], order[1:]])[:, np.diff(labels[order]) == 0]]
    return distinct(pairs[0], pairs[1], len(parts[0]))[0].T


def distinct(first: np.ndarray, second: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Each pair of two points once, and the place of each given pair; loops come after the last."""
    codes = np.minimum(first, second) * count + np.maximum(first, second)
    codes, places = np.unique(np.where(first == second, count**2, codes), return_inverse=True)
    return np.column_stack(np.divmod(codes[codes < count**2], count)), places


def alignment(values: np.ndarray, nearest: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """1 for each link, but less if it leaves a thin curve sideways, as to the next of a spiral."""

    def parallel(corner: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """The mean squared cosine of the angles at each corner, by the law of cosines."""
        corner, a, b = np.broadcast_arrays(corner[:, None], a, b)
        one, two, opposite = (
            pair_distances(values, values, first, second, "euclidean") ** 2
            for first, second in ((corner, a), (corner, b), (a, b))
        )
        return ((one + two - opposite) ** 2 / (4 * one * two).clip(1e-100)).mean(axis=1)

    factors = np.ones(len(ends))
    if nearest.shape[1] < HEADING:
        return factors
    a, b = np.triu_indices(HEADING, 1)
    straight = parallel(np.arange(len(values)), nearest[:, a], nearest[:, b])
    # On a curve this is near 1, in a plane 0.5, and in more dimensions less.
    thin = (((straight + straight[nearest].mean(axis=1)) / 2 - 0.65) / 0.2).clip(0, 1)
    for own, other in ends.T, ends.T[::-1]:
        at = np.flatnonzero(thin[own])
        along = parallel(own[at], other[at, None], nearest[own[at]])
        factors[at] *= (along / 0.7).clip(0.02, 1) ** (2 * thin[own[at]])
    return factors


def spacing(points: Points, lengths: np.ndarray) -> tuple[float, float, float]:
    """The graph's last three fields. In d dimensions, the k-th neighbour is k ** (1 / d) away."""
    far = lengths.shape[1]
    inner, third = max(far // 4, 1), min(far, 3)
    growth = np.log(lengths[:, -1] / lengths[:, inner - 1]).mean()
    found = max(math.log(far / inner) / growth, 1) if growth > 1e-3 else 2
    dimensions = max(found, 2)
    some = sample(points.values, 1000).astype(float)
    products = some.T @ some if len(some) > some.shape[1] else some @ some.T
    breadth = np.trace(products) ** 2 / ((products**2).sum() or 1)  # the participation ratio
    alone = lengths[points.rows == 1]
    evenness = third * ((alone[:, 0] / alone[:, third - 1]) ** dimensions).sum() / points.rows.sum()
    chance = (dimensions / found) ** 0.5 / max(evenness, 1) ** 0.75
    return dimensions, max(min(dimensions, breadth), 2), chance
