"""How badly rows fit a map."""

from typing import Any

import numpy as np

from esom.core.grid import Grid
from esom.core.map import Map
from esom.core.statistics import centre_and_spread
from esom.core.table import as_table
from esom.kernels.search import nearest

COMPANY = 5  # rows; fewer that lie apart are outliers, and more are a cluster


def outlier_scores(map: Map, data: Any, *, like: Any = None) -> np.ndarray:
    """Each row's distance from the map, as a robust z-score among the rows of `like` or the data.

    A large map gives an outlier neurons of its own. So beside the distance to the bestmatch, the
    distance within which neurons hold a few rows is scored, and the larger score counts.
    A row without any value has the score NaN.
    """
    table = as_table(data)
    keys, rows = map.comparable(table)
    usual = rows if like is None else map.comparable(like)[1]
    neurons, distances = nearest(usual, map.vectors, map.grid, map.distance)
    hits = np.bincount(neurons[:, 0])
    expected = found = [distances[:, 0], distance_to_company(map, usual, hits)]
    if like is not None:
        distances = nearest(rows, map.vectors, map.grid, map.distance)[1]
        found = [distances[:, 0], distance_to_company(map, rows, hits)]
    scores = np.full(len(table), np.nan)
    scores[np.isin(table.keys, keys)] = np.maximum(
        *(robust_z(*each) for each in zip(found, expected, strict=True))
    )
    return scores


def distance_to_company(map: Map, rows: np.ndarray, hits: np.ndarray) -> np.ndarray:
    """How far from each row the neurons must reach to hold COMPANY hits."""
    hit = np.flatnonzero(hits)
    line = Grid(1, len(hit), "planar")
    places, distances = nearest(rows, map.vectors[hit], line, map.distance, min(COMPANY, len(hit)))
    enough = hits[hit][places].cumsum(axis=1) >= min(COMPANY, hits.sum())
    return distances[np.arange(len(rows)), enough.argmax(axis=1)]


def robust_z(values: np.ndarray, among: np.ndarray) -> np.ndarray:
    centre, spread = centre_and_spread(among, "robust")
    return (values - centre) / spread
