"""U*C (Ultsch 2005): descend U, climb P, and take the basin of U* that this leads to."""

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from esom.analysis.heights import blurred, densities, lowered, mean_neighbour_distance
from esom.core.grid import OUTSIDE, Grid
from esom.core.map import Map

SHALLOW = 0.5  # of the median U-height; the paper has no rule for basins that are mere noise


def ustarc(
    map: Map, rows: np.ndarray, radius: float | None, percentile: float | None
) -> np.ndarray:
    """A basin for every neuron."""
    grid = map.grid
    heights = blurred(grid, mean_neighbour_distance(map).ravel())
    density = densities(map, rows, radius, percentile)
    basins = watershed(grid, lowered(heights, density), SHALLOW * float(np.median(heights)))
    return basins[descend(grid, -density)[descend(grid, heights)]]


def descend(grid: Grid, heights: np.ndarray) -> np.ndarray:
    """Where the steepest way down from each neuron ends."""
    around = np.column_stack([np.arange(grid.size), grid.neighbours])
    ends = around[around[:, 0], np.where(around == OUTSIDE, np.inf, heights[around]).argmin(axis=1)]
    for _ in range(grid.size.bit_length()):
        ends = ends[ends]
    return ends


def watershed(grid: Grid, heights: np.ndarray, depth: float) -> np.ndarray:
    """The basins, each that is at most this deep joined to the one it overflows into."""
    pits, ends = descend(grid, heights), np.array(grid.edges())
    ends = ends[:, pits[ends[0]] != pits[ends[1]]]
    saddles = heights[ends].max(axis=0)
    order = np.argsort(saddles, kind="stable")
    _, lowest = np.unique(np.sort(pits[ends[:, order]], axis=0), axis=1, return_index=True)
    found, pit = np.unique(pits, return_inverse=True)
    basins, floors = DisjointSet(range(len(found))), heights[found]
    for edge in order[np.sort(lowest)]:
        a, b = (basins[end] for end in pit[ends[:, edge]].tolist())
        if saddles[edge] - max(floors[a], floors[b]) <= depth:
            basins.merge(a, b)
            floors[[a, b]] = min(floors[a], floors[b])
    return np.array([basins[number] for number in range(len(found))])[pit]
