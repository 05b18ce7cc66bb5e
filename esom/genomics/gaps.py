"""Whether a gap parts two groups of contigs, or they are two sides of one genome."""

import numpy as np

from esom.genomics.space import Points

# Distances between the groups' means, in the scatter of windows:
NEAR = 3  # regions of one genome often differ by this much
REACH = 12  # and hardly ever by more than this
# A separation, in the scatter of the groups' own contigs. The halves of a bell curve reach 2.65.
CLEAR = 5
VALLEY = 1.5  # below it, the density between the groups must dip by this many standard errors

DOUBT = 3  # the contigs that the expected scatter is worth beside the observed
DRIFT = 0.25  # the variance that remains between long contigs of one genome


class Group:
    def __init__(self, contigs: Points) -> None:
        self.weights = weights = contigs.weights
        self.shares = weights / weights.sum()
        self.centre = self.shares @ contigs.values
        self.offsets = contigs.values - self.centre
        self.squares = np.einsum("ij,ij->i", self.offsets, self.offsets)
        # Without a contig, the centre moves away from it by this share of its offset.
        self.pulls = weights / np.maximum(weights.sum() - weights, weights)
        self.count = 1 / (self.shares @ self.shares)
        self.expected = DRIFT + 1 / weights.mean()

    def facing(self, other: "Group") -> tuple[np.ndarray, float, float]:
        """Each contig's distance from the plane midway between the centres; their mean and spread.

        A contig is left out of its own centre, which it would else draw towards itself.
        """
        line, pulls = self.centre - other.centre, self.pulls
        along, square = self.offsets @ line, line @ line
        ahead = along - pulls * self.squares
        half = (square - pulls * along) / 2
        places = ((1 + pulls / 2) * ahead + half) / np.sqrt(
            np.maximum(2 * half - pulls * ahead, 1e-9)
        )
        mean = places @ self.shares
        observed = self.count * np.square(places - mean) @ self.shares
        return places, mean, np.sqrt((observed + DOUBT * self.expected) / (self.count - 1 + DOUBT))


def gap(first: Group, second: Group) -> float:
    """Below 1 for two parts of one genome; the lower, the surer."""
    distance = float(np.linalg.norm(first.centre - second.centre))
    if not NEAR < distance < REACH:
        return distance / REACH
    (ours, high, spread), (theirs, low, other) = first.facing(second), second.facing(first)
    separation = 2 * (high + low) / (spread + other)
    if 0 < separation < CLEAR:
        places, weights = (
            np.append(ours, -theirs),
            np.sqrt(np.append(first.weights, second.weights)),
        )
        if _dip(places, weights, np.linspace(-low, high, 15), 0.75 * min(spread, other)) > VALLEY:
            return 1
    return separation / CLEAR


def _dip(places: np.ndarray, weights: np.ndarray, line: np.ndarray, width: float) -> float:
    """How far the least density on the line lies below the lower peak, in standard errors."""
    shares = weights * np.exp(-0.5 * np.square((places - line[:, None]) / width))
    density = shares.sum(axis=1)
    valley = density.argmin()
    peaks = density[: valley + 1].argmax(), valley + density[valley:].argmax()
    fall = shares[min(peaks, key=lambda peak: density[peak])] - shares[valley]
    return fall.sum() / max(np.linalg.norm(fall), 1e-9)
