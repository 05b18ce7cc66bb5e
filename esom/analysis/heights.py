"""The landscapes of a map."""

import numpy as np

from esom.core.grid import OUTSIDE
from esom.core.heights import Heights
from esom.core.map import Map
from esom.kernels.distances import pair_distances


def umatrix(map: Map) -> Heights:
    """The mean distance from each neuron to its neighbours, scaled to run from 0 to 1."""
    heights = mean_neighbour_distance(map)
    span = np.ptp(heights)
    # Heights that differ only by rounding are level.
    return Heights((heights - heights.min()) / (span if span > 1e-12 * heights.max() else np.inf))


def mean_neighbour_distance(map: Map) -> np.ndarray:
    grid = map.grid
    first, second = grid.edges()
    lengths = pair_distances(map.vectors, map.vectors, first, second, map.distance)
    sums = np.bincount(first, lengths, grid.size) + np.bincount(second, lengths, grid.size)
    counts = np.count_nonzero(grid.neighbours != OUTSIDE, axis=1)
    return (sums / np.maximum(counts, 1)).reshape(grid.shape)
