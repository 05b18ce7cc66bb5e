"""The rows that clustering looks at, as independent points of a continuous space."""

import math
from typing import NamedTuple

import numpy as np

from esom.analysis.density import sample
from esom.core.map import Map
from esom.kernels.metric import get_metric

MOST_ROWS = 25_000  # finding neighbours grows with the square of this
MOST_COLUMNS = 150  # judging a border grows with the cube of this
FEWEST_DISTINCT = 25  # fewer distinct rows outline no shape, so their copies are the clusters


class Sample(NamedTuple):
    points: np.ndarray
    neurons: np.ndarray  # the bestmatch of each
    distance: str


def draw(map: Map, rows: np.ndarray, neurons: np.ndarray) -> Sample:
    """Fill gaps from the bestmatch, and undo what would pass for density: rounding and copies."""
    chosen = sample(np.arange(len(rows)), MOST_ROWS)
    rows, neurons = np.ascontiguousarray(rows[chosen]), neurons[chosen]
    steps, levels = np.array([rounding(column) for column in sample(rows, 2000).T]).T
    # Among this many possible rows two would hardly be equal by chance, so equal ones are copies.
    if np.log(levels).sum() > 2 * math.log(len(rows)):
        _, distinct = np.unique(rows.view(f"V{rows[0].nbytes}"), return_index=True)
        if FEWEST_DISTINCT <= len(distinct) < len(rows):
            rows, neurons = rows[np.sort(distinct)], neurons[np.sort(distinct)]
    if (gaps := np.isnan(rows)).any():
        rows = np.where(gaps, map.vectors[neurons], rows)
    if steps.any():
        rows = rows + np.random.default_rng(0).uniform(-0.5, 0.5, rows.shape) * steps
    metric = get_metric(map.distance, False)
    points = metric.probes(rows.astype(np.float64))
    points -= points.mean(axis=0)
    points /= np.abs(points).max() or 1
    return Sample(points, neurons, "euclidean" if metric.angular else map.distance)


def rounding(column: np.ndarray) -> tuple[float, float]:
    """The step that a column was rounded to, or 0, and how many values it can take."""
    known = column[~np.isnan(column)]
    gaps = np.diff(np.unique(known))
    if len(gaps) < 2:
        return 0, len(gaps) + 1
    step = float(np.median(gaps))
    if np.mean(abs(gaps - step) < 0.01 * step) < 0.5:
        return 0, math.inf
    # A column that seldom leaves one value marks a category, and spreading it would bury that.
    return step * (known.std() > step / 2), len(gaps) + 1


def narrowed(points: np.ndarray) -> np.ndarray:
    """Wide rows in their leading principal directions, found by power iteration."""
    if points.shape[1] <= MOST_COLUMNS:
        return points
    axes = np.random.default_rng(0).normal(size=(points.shape[1], MOST_COLUMNS))
    for _ in range(3):
        axes = np.linalg.qr(points.T @ (points @ axes)).Q
    return points @ axes
