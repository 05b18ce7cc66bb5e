"""Searching among points that are no map, but have places on one."""

import numpy as np

from esom.core.grid import Grid
from esom.kernels.search import nearest


def nearest_points(
    probes: np.ndarray,
    points: np.ndarray,
    neurons: np.ndarray,
    grid: Grid,
    distance: str,
    count: int = 1,
) -> tuple[np.ndarray, np.ndarray]:
    """Each probe's `count` nearest points and their distances; the points lie on these neurons."""
    # The search is quick where like points lie together, so line them up by blocks of the map.
    side = max(round(4 * (grid.size / len(points)) ** 0.5), 1)
    row, column = np.divmod(neurons, grid.columns)
    order = np.lexsort((column * (-1) ** (row // side), row // side))
    found, distances = nearest(
        probes, points[order], Grid(1, len(order), "planar"), distance, count
    )
    return order[found], distances
