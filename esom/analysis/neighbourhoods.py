"""Trustworthiness and continuity (Venna and Kaski 2001): are neighbours kept by the map?"""

import numpy as np

from esom.core.grid import Grid
from esom.kernels.search import cross_distances
from esom.parallel import in_parallel

BLOCK = 1 << 20  # distances that a thread holds at a time


def neighbourhood_scores(
    rows: np.ndarray, neurons: np.ndarray, grid: Grid, distance: str, k: int, scored: int
) -> tuple[float, float]:
    """Both scores at k neighbours: the mean for the first `scored` rows, ranked among all."""
    count = len(rows)
    hit, place = np.unique(neurons, return_inverse=True)
    by_neuron = np.argsort(neurons[:scored], kind="stable")
    blocks = np.array_split(by_neuron, min(scored * count // BLOCK + 1, scored))
    faults = np.empty((len(blocks), 2))

    def score(block: np.ndarray) -> tuple[float, float]:
        in_data = cross_distances(rows[block], rows, distance)
        own, which = np.unique(neurons[block], return_inverse=True)
        # Rounding to float32 lets equal distances on a hexagonal lattice tie.
        lengths = grid.length(*grid.offsets(own[:, None], hit)).astype(np.float32)
        on_map = lengths.take(place, axis=1)[which]
        itself = np.arange(len(block)), block
        in_data[itself] = on_map[itself] = np.inf
        by_data, by_map = np.sort(in_data), np.sort(on_map)
        return (
            excess_rank(on_map, by_map[:, k - 1], in_data, by_data, k),
            excess_rank(in_data, by_data[:, k - 1], on_map, by_map, k),
        )

    def score_some(at: slice) -> None:
        faults[at] = [score(block) for block in blocks[at]]

    in_parallel(score_some, len(blocks), scored * count * (200 + rows.shape[1]))
    worst = scored * k * (2 * count - 3 * k - 1) / 2
    trustworthiness, continuity = (1 - faults.sum(axis=0) / worst).tolist()
    return trustworthiness, continuity


def excess_rank(
    here: np.ndarray, edges: np.ndarray, there: np.ndarray, there_sorted: np.ndarray, k: int
) -> float:
    """How far beyond k each row's k nearest, which reach to its edge, rank in the other space.

    A map has many ties, so this is the mean over every order in which they could be broken.
    """
    row, other = np.divmod(np.flatnonzero(here <= edges[:, None]), here.shape[1])
    near_here, near_there = here[row, other], there[row, other]
    inside = near_here < edges[row]
    nearest, sure = np.bincount(row), np.bincount(row, inside)
    share = np.where(inside, 1, ((k - sure) / (nearest - sure))[row])
    pairs = list(zip(there_sorted, np.split(near_there, nearest.cumsum()[:-1]), strict=True))
    before = np.concatenate([ordered.searchsorted(near) for ordered, near in pairs])
    last = np.concatenate([ordered.searchsorted(near, "right") for ordered, near in pairs])
    low, high = np.maximum(before - k, 0), np.maximum(last - k, 0)
    excess = (high * (high + 1) - low * (low + 1)) / (2 * (last - before))
    return float(
        np.sum(share * excess, where=near_here + near_there > 0)
    )  # duplicates are no fault
