"""Trustworthiness and continuity (Venna and Kaski 2001): are neighbours kept by the map?"""

import numpy as np

from esom.core.grid import Grid
from esom.kernels.distances import cross_distances

BLOCK = 1 << 20  # distances held at a time


def neighbourhood_scores(
    rows: np.ndarray, neurons: np.ndarray, grid: Grid, distance: str, k: int, scored: int
) -> tuple[float, float]:
    """Both scores at k neighbours: the mean for the first `scored` rows, ranked among all."""
    count = len(rows)
    hit, place = np.unique(neurons, return_inverse=True)
    intrusions = extrusions = 0.0
    step = BLOCK // count + 1
    for start in range(0, scored, step):
        block = np.arange(start, min(start + step, scored))
        in_data = cross_distances(rows[block], rows, distance)
        # Rounding to float32 lets equal distances on a hexagonal lattice tie.
        on_map = grid.length(*grid.offsets(neurons[block, None], hit)).astype(np.float32)[:, place]
        in_data[block - start, block] = on_map[block - start, block] = np.inf
        for row, cell in zip(in_data, on_map, strict=True):
            by_data, by_map = np.sort(row), np.sort(cell)
            intrusions += excess_rank(cell, by_map, row, by_data, k)
            extrusions += excess_rank(row, by_data, cell, by_map, k)
    worst = scored * k * (2 * count - 3 * k - 1) / 2
    return 1 - intrusions / worst, 1 - extrusions / worst


def excess_rank(
    here: np.ndarray, here_sorted: np.ndarray, there: np.ndarray, there_sorted: np.ndarray, k: int
) -> float:
    """How far beyond k the k nearest in one space rank in the other.

    A map has many ties, so this is the mean over every order in which they could be broken.
    """
    edge = here_sorted[k - 1]
    near = np.flatnonzero(here <= edge)
    near_here, near_there = here[near], there[near]
    inside = near_here < edge
    share = np.where(inside, 1, (k - inside.sum()) / (len(near) - inside.sum()))
    before, last = (there_sorted.searchsorted(near_there, side) for side in ("left", "right"))
    low, high = np.maximum(before - k, 0), np.maximum(last - k, 0)
    excess = (high * (high + 1) - low * (low + 1)) / (2 * (last - before))
    return float(share @ np.where(near_here + near_there > 0, excess, 0))  # duplicates cost nothing
