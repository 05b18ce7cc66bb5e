"""Finding the genomes among contigs.

Relatives lie close together, and an odd stretch of a genome lies far from the rest. So the contigs
are cut into small patches, and these unite until gaps part all that remain.
"""

from typing import NamedTuple

import numpy as np

from esom.errors import SettingsError
from esom.genomics import MAX_BINNING_K, MIN_BIN_SIZE, MIN_LENGTH
from esom.genomics.space import TAILS, TRUST, Points, Space, nearest, student
from esom.genomics.windows import Windows
from esom.kernels.kmers import face
from esom.parallel import one_blas_thread
from esom.storage.arrays import rows_by_group

PATCH = 0.5  # of the size of the smallest genome
NEIGHBOURS, CANDIDATES = 3, 12  # the groups that a group may unite with, and its contigs move to
LEVELS = (0.4, 0.6, 1)  # of gaps; the surest unions come first
# Distances between the groups' centres, in the scatter of windows:
NEAR = 3  # regions of one genome often differ by this much
REACH = 12  # and hardly ever by more than this
MIXED = 6.5  # short contigs that lie this far from their centre are of several genomes
CLEAR = 4.5  # a separation, in the groups' own scatter; the halves of a bell curve reach 2.65
VALLEY = 1.5  # below it, the density between the groups must dip by this many standard errors
DOUBT = 3  # the contigs that an expected scatter is worth beside the observed
SURE = 0.7  # the least probability with which a contig joins a genome
SLACK = 1.3  # short contigs are noisier than their length alone explains
TYPICAL = 5  # the most that a typical window lies from its genome, beyond noise
STRAY = 50  # in squared distance: how much nearer another genome must be to claim a window
HOST = 5  # how many times as large as its plasmids and phages a genome is


def genomes(windows: Windows, min_size: int) -> np.ndarray:
    """Each window's genome from 1, or 0. Smaller genomes than `min_size` may be missed."""
    if len(windows.table.names[0]) > MAX_BINNING_K:
        raise SettingsError(f"automatic bins take a k of at most {MAX_BINNING_K}")
    with one_blas_thread():
        space = Space(windows)
        groups = _patches(space, PATCH * np.clip(min_size, MIN_BIN_SIZE / 4, MIN_BIN_SIZE))
        groups = _settle(space, groups)[0]
        for level in LEVELS:
            before = len(groups)
            while 0 < groups.max() < before:
                before, groups = groups.max(), _settle(space, groups)[0]
                space.fit_noise(groups)
                groups = _unite(space, groups, level)
        groups = _settle(space, groups, _hosts(space, groups))[0]
        groups, sure = _settle(space, _settle(space, groups)[0])
        mixed = np.array([_is_mixture(space, rows) for rows in rows_by_group(groups)])
        return _place_windows(space, groups, (sure > SURE) & ~mixed[groups])


def _patches(space: Space, size: float) -> np.ndarray:
    """Halve the contigs by 2-means, from their first principal axis, down to about that size."""
    values, groups = space.rounded(space.contigs.values), np.zeros(len(space.lengths), int)
    pending = [np.arange(len(groups))]
    while pending:
        rows = pending.pop()
        groups[rows] = rows[0]
        if space.lengths[rows].sum() < 1.5 * size:
            continue
        weights, offsets = space.contigs.weights[rows], values[rows]
        offsets -= weights @ offsets / weights.sum()
        axis = offsets[np.argmax(weights * np.einsum("ij,ij->i", offsets, offsets))]
        for _ in range(4):
            axis = (weights * (offsets @ axis)) @ offsets / (np.linalg.norm(axis) + 1e-9)
        side = offsets @ axis > 0
        for _ in range(3):
            a, b = (each @ offsets / max(each.sum(), 1e-9) for each in weights * [side, ~side])
            side = offsets @ (a - b) > (a @ a - b @ b) / 2
        if side.any() and not side.all():
            pending += [rows[side], rows[~side]]
    return _renumbered(groups)


def _settle(
    space: Space, groups: np.ndarray, kept: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Each contig's likeliest group, of those kept, and the probability of that.

    Its length is evidence too: a rare genome has many short contigs, and a common one few.
    """
    centres, logs = space.contigs.pooled(groups).values, np.log(space.lengths)
    moments, counts = Points(np.c_[logs, logs**2], np.ones(len(logs))).pooled(groups)
    means, squares = moments.T
    variances = ((squares - means**2) * counts + DOUBT * logs.var() + 0.1) / (counts + DOUBT)
    priors, rounded = np.log(np.sqrt(variances) / counts), space.rounded(centres)
    kept = np.arange(len(centres)) if kept is None else kept
    moved, sure = groups.copy(), np.empty(len(groups))
    candidates = kept[nearest(rounded, rounded[kept], CANDIDATES)]
    for rows, near in zip(rows_by_group(groups), np.sort(candidates), strict=True):
        costs = space.costs(rows, centres[near]) + priors[near]
        costs += student((logs[rows, None] - means[near]) ** 2 / variances[near], 1, TAILS)
        moved[rows] = near[costs.argmin(axis=1)]
        sure[rows] = 1 / np.exp(costs.min(axis=1, keepdims=True) - costs).sum(axis=1)
    return _renumbered(moved), sure


class Side(NamedTuple):
    """A group as it faces another."""

    places: np.ndarray  # of its contigs, from the middle between the centres
    precisions: np.ndarray
    mean: float
    spread: float
    in_depth: float  # the squared distance between the centres

    @classmethod
    def of(cls, space: Space, rows: np.ndarray, centre: np.ndarray, other: np.ndarray) -> "Side":
        noise = space.precisions, space.loadings, space.doubts
        places, precisions, in_depth = face(*space.contigs, TRUST, *noise, rows, centre, other)
        shares = precisions / (total := precisions.sum())
        mean, count, expected = shares @ places, 1 / (shares @ shares), len(rows) / total
        variance = (count * shares @ (places - mean) ** 2 + DOUBT * expected) / (count - 1 + DOUBT)
        # The floor keeps contigs with no read from parting from those with one.
        return cls(places, precisions, mean, max(variance, 0.7 * expected) ** 0.5, in_depth)

    def has_valley(self, other: "Side") -> bool:
        """Whether the contigs thin out between the two groups, by more than chance."""
        places = np.append(self.places, -other.places)
        line = np.linspace(-other.mean, self.mean, 15)
        near = (places - line[:, None]) / (0.6 * min(self.spread, other.spread))
        shares = np.sqrt(np.append(self.precisions, other.precisions)) * np.exp(-0.5 * near**2)
        valley = (density := shares.sum(axis=1)).argmin()
        peaks = density[: valley + 1].argmax(), valley + density[valley:].argmax()
        fall = shares[min(peaks, key=lambda peak: density[peak])] - shares[valley]
        return self.mean > -other.mean and fall.sum() > VALLEY * np.linalg.norm(fall)


def _unite(space: Space, groups: np.ndarray, level: float) -> np.ndarray:
    """Unite neighbours with a gap below that level, the narrowest first and each group once."""
    centres, members = space.contigs.pooled(groups).values, rows_by_group(groups)
    rounded, errors = space.rounded(centres), space.width / np.bincount(groups, space.sizes)
    near = nearest(rounded, rounded, NEIGHBOURS + 1).tolist()
    gaps: list[tuple] = []
    for a, b in {(min(a, b), max(a, b)) for a, others in enumerate(near) for b in others if a != b}:
        ours = Side.of(space, members[a], centres[a], centres[b])
        theirs = Side.of(space, members[b], centres[b], centres[a])
        line = (centres[a] - centres[b])[: space.width]
        square = max(line @ line - errors[a] - errors[b], 0) + (ours.in_depth + theirs.in_depth) / 2
        if NEAR < (distance := max(square, 0) ** 0.5) < REACH:
            separation = 2 * (ours.mean + theirs.mean) / (ours.spread + theirs.spread)
            # A few contigs that sample one gradient, as of replication, can seem far apart.
            separation /= 1 + 1 / (len(members[a]) + len(members[b]))
            # Nearer groups need a clearer separation; close species lie about 5 apart.
            gaps.append((separation / CLEAR * (distance / 5) ** 0.3, a, b, (ours, theirs)))
        else:
            gaps.append((distance / REACH, a, b, None))
    united, met = np.arange(len(centres)), set[int]()
    for width, a, b, sides in sorted(gaps):
        if width < level and met.isdisjoint((a, b)) and not (sides and Side.has_valley(*sides)):
            united[b] = a
            met |= {a, b}
    return _renumbered(united[groups])


def _hosts(space: Space, groups: np.ndarray) -> np.ndarray:
    """The groups but for small ones near a large one, which are its plasmids, phages and such."""
    sizes, centres = np.bincount(groups, space.lengths), space.contigs.pooled(groups).values
    rounded, least = space.rounded(centres), min(MIN_BIN_SIZE, sizes.max() / 2)
    near = nearest(rounded, rounded, CANDIDATES)
    distances = np.linalg.norm(rounded[near] - rounded[:, None], axis=2)
    larger = sizes[near] > np.where(sizes < least, least, HOST * sizes)[:, None]
    reach = REACH * np.minimum(MIN_BIN_SIZE / sizes, 1)
    return np.flatnonzero(~(larger & (distances < reach[:, None])).any(axis=1))


def _is_mixture(space: Space, rows: np.ndarray) -> bool:
    """Scraps of many rare genomes are too short to show their gaps, but are unlike each other."""
    short = rows[space.lengths[rows] < MIN_LENGTH]
    mostly = space.lengths[short].sum() > 0.8 * space.lengths[rows].sum()
    return bool(mostly and space.diversity(short) > MIXED)


def _place_windows(space: Space, groups: np.ndarray, sure: np.ndarray) -> np.ndarray:
    """A window stays with its contig, unless it is typical of a genome that is much nearer."""

    def excess(values: np.ndarray, sizes: np.ndarray, at: np.ndarray) -> np.ndarray:
        """The squared distance from these centres, less what noise accounts for."""
        offsets = values[:, : space.width] - centres[at]
        return np.einsum("ij,ij->i", offsets, offsets) - SLACK * space.width / sizes

    centres = space.contigs.pooled(groups).values[:, : space.width]
    sure = sure & (excess(space.contigs.values, space.sizes, groups) < REACH**2)
    own, other = groups[space.owners], nearest(space.windows.values, centres)[:, 0]
    there = excess(*space.windows, other)
    stray = (excess(*space.windows, own) - there > STRAY) & (there < TYPICAL**2)
    stray &= np.bincount(space.owners)[space.owners] > 2
    return np.where(stray, other + 1, np.where(sure[space.owners], own + 1, 0))


def _renumbered(groups: np.ndarray) -> np.ndarray:
    return np.unique(groups, return_inverse=True)[1]
