"""Contigs as points by composition and depth, and how far noise moves each of them."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from esom.genomics.windows import Windows

UNIT = 5000  # the k-mers of a point of weight 1, which scatters by about 1 each way
RIDGE = 0.2  # overlapping k-mers leave some directions almost without noise
DRIFT = 0.1  # the variance that remains between long contigs of one genome
TRUST = 0.7  # in composition: genomes differ most in the very directions in which they drift
ODDS = 6  # in nats: composition counts less and less beyond this, as a contig may be an island
TAILS = 4  # the degrees of freedom of depth, which repeats throw far off
LEAST_BIAS, LEAST_SHARED = 0.05**2, 0.1**2  # variances of log depth: in one sample, and in all
SAMPLES = 3  # biases such as replication recur in many samples, so more count as this many
BLOCK = 1024


class Points(NamedTuple):
    values: np.ndarray
    weights: np.ndarray  # the noise variance of a point is about 1 / weight

    def pooled(self, labels: np.ndarray) -> "Points":
        """The mean and total weight of each label from 0 on."""
        members = csr_array((self.weights, (labels, np.arange(len(labels)))))
        totals = members.sum(axis=1)
        return Points(members @ self.values / totals[:, None], totals)

    def whitening(self, labels: np.ndarray, doubt: int) -> np.ndarray:
        """The matrix that makes the scatter within labels round; `doubt` more points say it is."""
        means, identity = self.pooled(labels).values, np.eye(self.values.shape[1])
        residuals = (self.values - means[labels]) * np.sqrt(self.weights)[:, None]
        freedom = len(labels) - len(means) + doubt
        covariance = (residuals.T @ residuals + doubt * identity) / freedom
        return np.linalg.inv(np.linalg.cholesky(covariance + RIDGE * identity)).T

    def times(self, matrix: np.ndarray) -> "Points":
        return Points(self.values @ matrix, self.weights)


def nearest(points: np.ndarray, centres: np.ndarray, count: int = 1) -> np.ndarray:
    """For each point, that many of the centres, in no order."""
    middle, count = centres.mean(axis=0), min(count, len(centres))
    centres = (centres - middle).astype(np.float32)
    halves, found = np.square(centres).sum(axis=1) / 2, []
    for start in range(0, len(points), BLOCK):
        costs = halves - (points[start : start + BLOCK] - middle).astype(np.float32) @ centres.T
        found.append(costs.argpartition(count - 1)[:, :count].copy())
    return np.vstack(found)


class Space:
    """The windows of a contig share a genome, so their differences show what to disregard.

    The metric of composition is learnt from those alone: one learnt from groups would widen every
    gap between them, real or not. Depth is one value a contig, so its noise must come from groups.
    """

    def __init__(self, windows: Windows) -> None:
        contigs, self.owners = np.unique(windows.contigs, return_inverse=True)
        count, _, self.width = windows.halves.shape
        self.lengths = windows.contig_lengths[contigs]
        # The halves of windows serve even where every contig is short. Whole windows then add how
        # a genome drifts over longer stretches.
        some = windows.halves[:: count // 30_000 + 1].reshape(-1, self.width)
        first = _roots(some).whitening(np.arange(len(some)) // 2, self.width)
        whole = _roots(windows.halves[:, 0] + windows.halves[:, 1]).times(first)
        self.windows = whole.times(second := whole.whitening(self.owners, 2 * self.width))
        self._halves, self._whitening = windows.halves, first @ second
        composition, self.sizes = self.windows.pooled(self.owners)

        depths = windows.contig_depths[contigs]
        depths = depths[:, (depths > 0).any(axis=0)]
        for column in depths.T:
            column *= 10 / np.median(column[column > 0])  # so that its unit plays no part
            # A contig without a depth borrows that of the one most like it.
            if (lacking := np.isnan(column)).any():
                donors = nearest(composition[lacking], composition[~lacking])[:, 0]
                column[lacking] = column[~lacking][donors]
        # As a logarithm where depth is high, and as a root near 0, where reads are few.
        values = np.hstack([composition, 2 * np.arcsinh(np.sqrt(depths))])
        self.contigs = Points(values, 1 / (DRIFT + 1 / self.sizes))
        self.depths, self.slopes = depths, np.sqrt(depths / (depths + 1))  # against log depth
        self._set_noise(np.tile([0.01, 0.05], (depths.shape[1], 1)), LEAST_SHARED, SAMPLES)

    def _set_noise(self, noise: np.ndarray, shared: float, samples: float = np.inf) -> None:
        """In a sample, log depth varies by a bias, plus a sampling term over depth times length.

        Repeats and the distance from the origin of replication add a part that all samples share.
        """
        self.noise, self.shared = noise, shared
        self.counted = noise * max(len(noise) / samples, 1)
        variances = self.counted[:, 0] * self.depths + self.counted[:, 1] / self.sizes[:, None]
        self.precisions = (self.depths + 1) / variances
        self.loadings = self.precisions * self.slopes
        self.information = np.maximum((self.loadings * self.slopes).sum(axis=1), 1e-9)
        self.doubts = 1 / (1 / shared + self.information)  # the variance of a contig's shared part

    def fit_noise(self, groups: np.ndarray) -> None:
        """By steps of expectation-maximization, without zeros and outliers."""
        depths = Points(self.contigs.values[:, self.width :], self.contigs.weights)
        centres, totals = depths.pooled(groups)
        freedom = 1 - depths.weights / totals[groups]
        offsets = (depths.values - centres[groups]) / np.sqrt(np.maximum(freedom, 0.5))[:, None]
        terms = np.stack(np.broadcast_arrays(self.depths, 1 / self.sizes[:, None]), axis=-1)
        terms /= self.depths[..., None] + 1
        self._set_noise(self.noise, self.shared)
        for _ in range(3 * bool(self.depths.size)):
            level = (self.loadings * offsets).sum(axis=1) * self.doubts
            usual = (freedom > 0.5) & (level**2 < 9 * (self.shared - self.doubts))
            rest = np.square(offsets - level[:, None] * self.slopes)
            counted = usual[:, None] & (rest * self.precisions < 12) & (self.depths > 0)
            weighted = terms * (counted * self.precisions**2)[..., None]
            squares = rest + self.doubts[:, None] * self.slopes**2
            # The estimate so far counts as three contigs.
            left = np.einsum("nsi,nsj->sij", weighted, terms)
            left += np.eye(2) * 3 / self.noise[..., None] ** 2
            right = np.einsum("nsi,ns->si", weighted, squares) + 3 / self.noise
            noise = np.maximum(np.linalg.solve(left, right[..., None])[..., 0], [LEAST_BIAS, 1e-4])
            shared = (level**2 + self.doubts)[usual].sum() / max(usual.sum(), 1)
            self._set_noise(noise, max(shared, LEAST_SHARED))
        self._set_noise(self.noise, self.shared, SAMPLES)

    def diversity(self, contigs: np.ndarray) -> float:
        """How far these contigs truly lie from their centre: a contig's halves share no noise."""
        halves = self._halves[self.owners.searchsorted(contigs)]
        a, b = (_roots(halves[:, half]).values @ self._whitening for half in range(2))
        return max(np.median(((a - a.mean(axis=0)) * (b - b.mean(axis=0))).sum(axis=1)), 0) ** 0.5

    def rounded(self, values: np.ndarray) -> np.ndarray:
        """With depths that scatter by 1 each way in a contig of usual depth and of weight 1."""
        covariance = np.diag(self.counted @ [1, 0.1]) + self.shared
        depths = values[:, self.width :] @ np.linalg.inv(np.linalg.cholesky(covariance)).T
        return np.hstack([values[:, : self.width], depths])

    def costs(self, rows: np.ndarray, centres: np.ndarray) -> np.ndarray:
        """The negative log likelihood of these contigs at each centre, less a constant for each."""
        values, kmers = self.contigs.values[rows], centres[:, : self.width]
        costs = np.square(kmers).sum(axis=1) / 2 - values[:, : self.width] @ kmers.T
        costs = (costs - costs.min(axis=1, keepdims=True)) * self.contigs.weights[rows, None]
        offsets = values[:, None, self.width :] - centres[:, self.width :]
        information = self.information[rows, None]
        level = np.einsum("ngs,ns->ng", offsets, self.loadings[rows]) ** 2 / information
        ratios = np.einsum("ngs,ns->ng", offsets**2, self.precisions[rows]) - level
        return (
            ODDS * np.log1p(TRUST * costs / ODDS)
            + student(level / (1 + self.shared * information), 1, TAILS)
            + student(np.maximum(ratios, 0), offsets.shape[2] - 1, 2 * TAILS)
        )


def student(squares: np.ndarray, dimensions: int, freedom: int) -> np.ndarray:
    """The negative log density of Student's t, less a constant."""
    return (freedom + dimensions) / 2 * np.log1p(squares / freedom)


def _roots(counts: np.ndarray) -> Points:
    """Twice the root of a count has a noise of 1, however common the k-mer (Anscombe)."""
    sizes = np.maximum(counts.sum(axis=1), 1)
    return Points(np.sqrt((counts + 3 / 8) * (4 * UNIT / sizes)[:, None]), sizes / UNIT)
