"""Finding the genomes on a map, by what is known of contigs.

Relatives share a valley, and an odd stretch of a genome has one of its own. So the map is cut into
small patches of whole contigs, and these unite until gaps part all the rest.
"""

import math

import numpy as np

from esom.core.classes import majority
from esom.core.results import Bestmatches
from esom.genomics.gaps import REACH, Gaps, Group
from esom.genomics.settings import MIN_BIN_SIZE
from esom.genomics.space import UNIT, Points, Space, neighbours
from esom.genomics.windows import Windows
from esom.parallel import one_blas_thread

UNPLACED = -1
PATCH = 0.5  # of the size of the smallest genome
NEIGHBOURS = 3  # that a group may unite with
LEVELS = (0.4, 0.6, 1)  # of gaps; the surest unions come first
TYPICAL = 5  # the most that a typical window lies from its genome, beyond noise
STRAY = 50  # in squared distance: how much nearer another genome must be to claim a window
SLACK = 1.3  # short contigs are noisier than their length alone explains


def genomes(windows: Windows, placed: Bestmatches, min_size: int) -> np.ndarray:
    """Each window's genome from 1, or 0. Smaller genomes than `min_size` may be missed."""
    # Many small matrix products gain nothing from threads, and must round the same with any.
    with one_blas_thread():
        space = Space(windows)
        size = PATCH * np.clip(min_size, MIN_BIN_SIZE / 4, MIN_BIN_SIZE)
        patches = _patches(placed, windows.sizes.sum() / size)
        groups = _settle(space.contigs(), _renumbered(majority(space.owners, patches)[1]))
        for level in LEVELS:
            before = len(groups)
            while 0 < groups.max() < before:
                contigs, before = space.contigs(groups), groups.max()
                groups = _unite(contigs, _settle(contigs, groups), level)
        contigs = space.contigs(groups)
        centres = _without_satellites(contigs.pooled(groups))
        groups = _settle(contigs, _assign(contigs, centres))
        centres = contigs.pooled(groups).values
        return _place_windows(space.windows(groups), groups[space.owners], centres) + 1


def _patches(placed: Bestmatches, count: float) -> np.ndarray:
    """Which of about that many squares of the map each window lies in."""
    rows, columns = placed.shape
    row, column = (placed.positions / math.sqrt(rows * columns / count)).astype(int).T
    return row * (column.max() + 1) + column


def _settle(contigs: Points, groups: np.ndarray) -> np.ndarray:
    return _assign(contigs, contigs.pooled(groups).values)


def _assign(contigs: Points, centres: np.ndarray) -> np.ndarray:
    """Give each contig to the nearest centre within reach; the best placed one is always taken."""
    nearest = contigs.nearest(centres)
    excess = _excess(contigs, centres[nearest])
    return _renumbered(np.where(excess <= max(REACH**2, excess.min()), nearest, UNPLACED))


def _excess(points: Points, centres: np.ndarray) -> np.ndarray:
    """The squared distance of each point from its centre, less what noise accounts for."""
    offsets = points.values - centres
    return np.einsum("ij,ij->i", offsets, offsets) - SLACK * offsets.shape[1] / points.weights


def _unite(contigs: Points, groups: np.ndarray, level: float) -> np.ndarray:
    """Unite neighbours with a gap below that level, the narrowest first and each group once."""
    order = np.argsort(groups, kind="stable")
    members = np.split(order, groups[order].searchsorted(range(groups.max() + 1)))[1:]
    found = [Group(contigs.take(rows)) for rows in members]
    centres = np.array([group.centre for group in found])
    near = neighbours(centres, NEIGHBOURS + 1).tolist()
    pairs = {(min(a, b), max(a, b)) for a, others in enumerate(near) for b in others if a != b}
    gaps = Gaps(found, np.array([*pairs], int).reshape(-1, 2))
    united, met = np.append(np.arange(len(found)), UNPLACED), set[int]()
    for width, a, b in gaps.widths:
        if width < level and met.isdisjoint((a, b)) and not gaps.has_valley(a, b):
            united[b] = a
            met |= {a, b}
    return _renumbered(united[groups])


def _without_satellites(groups: Points) -> np.ndarray:
    """A small group within reach of a large one is taken for its prophages, repeats and such."""
    large = groups.weights >= min(MIN_BIN_SIZE / UNIT, groups.weights.max() / 2)
    hosts = groups.values[large][groups.nearest(groups.values[large])]
    return groups.values[large | (np.linalg.norm(groups.values - hosts, axis=1) > REACH)]


def _place_windows(windows: Points, groups: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """A window stays with its contig, unless it is typical of a genome that is much nearer."""
    nearest = windows.nearest(centres)
    there = _excess(windows, centres[nearest])
    stray = (groups == UNPLACED) | (_excess(windows, centres[groups]) - there > STRAY)
    return np.where(stray & (there < TYPICAL**2), nearest, groups)


def _renumbered(groups: np.ndarray) -> np.ndarray:
    return np.unique(np.append(groups, UNPLACED), return_inverse=True)[1][:-1] - 1
