"""A toroid cut open along its ridges."""

import numpy as np

from esom.core.classes import NO_CLASS
from esom.core.grid import Grid


def island(
    grid: Grid, heights: np.ndarray, regions: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """A row and a column for each neuron that lay the toroid out in one piece, valleys whole.

    The neurons are unrolled along the spanning tree that keeps to the lowest ground, so the two
    cuts that any flat layout needs fall on the highest. With the `regions` of a mask, the tree
    spans each region first, and the cuts follow their borders.
    """
    from scipy.sparse import coo_array, csgraph

    first, second = grid.edges()
    touching = np.hypot(*grid.offsets(first, second)) < 1.1  # at a side, not only at a corner
    first, second = first[touching], second[touching]
    level = heights.ravel() - heights.min()
    cost = 1 + (level[first] + level[second]) / (level.max() or 1)
    if regions is not None:
        own, other = regions.ravel()[first], regions.ravel()[second]
        cost += 3 * ((own != other) | (own == NO_CLASS))
    # Narrow toroids list a pair twice, and a sparse array would add the two.
    _, once = np.unique(first * grid.size + second, return_index=True)
    ends = first[once].astype(np.int32), second[once].astype(np.int32)  # as older scipy needs
    graph = coo_array((cost[once], ends), shape=(grid.size, grid.size))
    tree = csgraph.minimum_spanning_tree(graph)
    _, parent = csgraph.breadth_first_order(tree, 0, directed=False)
    parent[0] = 0
    place = np.column_stack(grid.offsets(parent, np.arange(grid.size)))
    while parent.any():  # each round doubles the stretch of the way to the root that is summed
        place, parent = place + place[parent], parent[parent]
    turns = np.rint((place - grid.points) / grid.period).astype(int)
    row, column = np.divmod(np.arange(grid.size), grid.columns)
    return row + turns[:, 1] * grid.rows, column + turns[:, 0] * grid.columns
