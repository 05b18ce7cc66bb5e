"""How badly rows fit a map."""

from typing import Any

import numpy as np

from esom.core.frames import as_table
from esom.core.map import Map
from esom.core.statistics import centre_and_spread
from esom.core.units import as_is
from esom.kernels.search import nearest, nearest_points, pair_distances

COMPANY = 5  # rows; fewer that lie apart are outliers, and more are a cluster
NOISE = 1e-3  # of the distance between two neurons taken at random


def outlier_scores(map: Map, data: Any, *, like: Any = None) -> np.ndarray:
    """Each row's distance from the map, as a robust z-score among the rows of `like` or the data.

    A large map gives an outlier neurons of its own, so the distance is that within which the
    neurons hold a few of those rows. A row without any value has the score NaN.
    """
    table = as_table(data)
    with as_is(like is not None and not map.preparation):  # the new rows may all be odd
        keys, rows = map.comparable(table)
    usual = rows if like is None else map.comparable(like)[1]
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
    centre, spread = centre_and_spread(among, "robust")
    first, second = np.random.default_rng(0).integers(map.grid.size, size=(2, 256))
    extent = np.median(pair_distances(map.vectors, map.vectors, first, second, map.distance))
    return (distances - centre) / max(spread, NOISE * extent)
