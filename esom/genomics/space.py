"""Contigs as points, in a space where the windows of one genome scatter by about 1 each way."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from esom.genomics.windows import Windows

UNIT = 5000  # the k-mers of a point of weight 1
DEPTH_NOISE = 0.15  # of log depth within a genome, until the groups tell better
DEPTH_DOUBT = 3  # the contigs that this guess is worth
MOST_SAMPLES = 25  # more share the say of these, or their noise would put contigs out of reach
KMER_DOUBT = 2  # the windows, for each column, that a guess at their scatter is worth
RIDGE = 0.05  # overlapping k-mers leave some directions almost without noise
BLOCK = 1024


class Points(NamedTuple):
    values: np.ndarray
    weights: np.ndarray  # the noise variance of a point is about 1 / weight

    def take(self, rows: np.ndarray) -> "Points":
        return Points(self.values[rows], self.weights[rows])

    def pooled(self, labels: np.ndarray) -> "Points":
        """The mean and total weight of each label from 0 on; a label of -1 is left out."""
        rows = np.flatnonzero(labels >= 0)
        shape = labels.max() + 1, len(labels)
        members = csr_array((self.weights[rows], (labels[rows], rows)), shape)
        totals = members.sum(axis=1)
        return Points(members @ self.values / totals[:, None], totals)

    def whitening(self, labels: np.ndarray, doubt: int) -> np.ndarray:
        """The matrix that makes the scatter within labels round; `doubt` more points say it is."""
        means, (values, weights) = self.pooled(labels).values, self.take(labels >= 0)
        residuals = (values - means[labels[labels >= 0]]) * np.sqrt(weights)[:, None]
        identity, freedom = np.eye(values.shape[1]), len(values) - len(means)
        covariance = (residuals.T @ residuals + doubt * identity) / (freedom + doubt)
        return np.linalg.inv(np.linalg.cholesky(covariance + RIDGE * identity)).T

    def times(self, matrix: np.ndarray) -> "Points":
        return Points(self.values @ matrix, self.weights)

    def nearest(self, centres: np.ndarray) -> np.ndarray:
        return np.concatenate([costs.argmin(axis=1) for costs in _costs(self.values, centres)])


def neighbours(centres: np.ndarray, count: int) -> np.ndarray:
    """The nearest few of each, itself among them."""
    count = min(count, len(centres))
    return np.vstack([c.argpartition(count - 1)[:, :count] for c in _costs(centres, centres)])


class Space:
    """The windows of a contig share a genome, so their differences show what to disregard.

    The metric of composition is learnt from those alone: one learnt from groups would widen every
    gap between them, real or not. Depth is one value a contig, so its noise must come from groups.
    """

    def __init__(self, windows: Windows) -> None:
        _, firsts, self.owners = np.unique(windows.contigs, return_index=True, return_inverse=True)
        count, _, width = windows.halves.shape
        # The halves of windows serve even where every contig is short. Whole windows then add how
        # a genome drifts over longer stretches.
        halves = _roots(windows.halves.reshape(-1, width))
        first = halves.whitening(np.arange(count).repeat(2), width)
        whole = _roots(windows.halves.sum(axis=1)).times(first)
        self._windows = whole.times(whole.whitening(self.owners, KMER_DOUBT * width))
        self._contigs = self._windows.pooled(self.owners)
        depths = np.log1p(windows.depths[firsts]) / DEPTH_NOISE
        # A contig without a depth borrows that of the one most like it.
        if (lacking := np.isnan(depths).any(axis=1)).any():
            donors = self._contigs.take(lacking).nearest(self._contigs.values[~lacking])
            depths[lacking] = depths[~lacking][donors]
        self._depths = Points(depths, np.ones(len(depths)))

    def contigs(self, groups: np.ndarray | None = None) -> Points:
        return _beside(self._contigs, self._scaled_depths(groups))

    def windows(self, groups: np.ndarray) -> Points:
        return _beside(self._windows, self._scaled_depths(groups)[self.owners])

    def _scaled_depths(self, groups: np.ndarray | None) -> np.ndarray:
        if groups is None:
            return self._depths.values
        depths = self._depths.times(self._depths.whitening(groups, DEPTH_DOUBT)).values
        return depths / np.sqrt(max(depths.shape[1] / MOST_SAMPLES, 1))


def _roots(counts: np.ndarray) -> Points:
    """Twice the root of a count has a noise of 1, however common the k-mer."""
    sizes = np.maximum(counts.sum(axis=1), 1)
    return Points(np.sqrt(counts * (4 * UNIT / sizes)[:, None]), sizes / UNIT)


def _beside(points: Points, columns: np.ndarray) -> Points:
    return Points(np.hstack([points.values, columns]), points.weights)


def _costs(values: np.ndarray, centres: np.ndarray) -> Iterator[np.ndarray]:
    """Ranked as the distances from each row to the centres, a block of rows at a time."""
    middle = centres.mean(axis=0)
    centres = (centres - middle).astype(np.float32)
    halves = np.square(centres).sum(axis=1) / 2
    for start in range(0, len(values), BLOCK):
        yield halves - (values[start : start + BLOCK] - middle).astype(np.float32) @ centres.T
