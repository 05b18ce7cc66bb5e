"""The points that are clustered: a few thousand, which stand for all rows."""

import math
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array

from esom.analysis.density import sample
from esom.core.distances import get_distance
from esom.core.map import Map
from esom.core.statistics import Moments
from esom.storage.blocks import blocks, take

FEW_NEURONS = 1000  # fewer crowded neurons outline no shapes, so some of their rows must
DRAWN_ROWS = 4000
WIDE = 50  # with more columns, a neuron's weights count as half a row
FEWEST_DISTINCT = 25  # with fewer distinct rows, their copies are the clusters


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
