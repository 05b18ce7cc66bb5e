"""Whether a gap parts two groups of contigs, or they are two sides of one genome."""

from collections.abc import Iterator
from typing import NamedTuple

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


class Side(NamedTuple):
    """A group as it faces another."""

    places: np.ndarray  # each contig's distance from the plane midway between the centres
    weights: np.ndarray
    mean: float
    spread: float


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

    def facing(self, centres: np.ndarray) -> Iterator[Side]:
        """Each contig is left out of its own centre, which it would else draw towards itself."""
        lines, pulls = self.centre - centres, self.pulls
        along, squares = lines @ self.offsets.T, np.square(lines).sum(axis=1, keepdims=True)
        ahead = along - pulls * self.squares
        half = (squares - pulls * along) / 2
        places = ((1 + pulls / 2) * ahead + half) / np.sqrt(
            np.maximum(2 * half - pulls * ahead, 1e-9)
        )
        means = places @ self.shares
        observed = self.count * np.square(places - means[:, None]) @ self.shares
        spreads = np.sqrt((observed + DOUBT * self.expected) / (self.count - 1 + DOUBT))
        for each, mean, spread in zip(places, means.tolist(), spreads.tolist(), strict=True):
            yield Side(each, self.weights, mean, spread)


class Gaps:
    """Between these pairs of groups."""

    def __init__(self, groups: list[Group], pairs: np.ndarray) -> None:
        centres = np.array([group.centre for group in groups])
        distances = np.linalg.norm(centres[pairs[:, 0]] - centres[pairs[:, 1]], axis=1)
        others: dict[int, list[int]] = {}
        for a, b in pairs[(distances > NEAR) & (distances < REACH)].tolist():
            others.setdefault(a, []).append(b)
            others.setdefault(b, []).append(a)
        self._sides = {
            (a, b): side
            for a, faced in others.items()
            for b, side in zip(faced, groups[a].facing(centres[faced]), strict=True)
        }
        # Each with its pair, the narrowest first. Below 1 they may be two parts of one genome.
        self.widths = sorted(
            (self._separation(a, b) / CLEAR if (a, b) in self._sides else distance / REACH, a, b)
            for (a, b), distance in zip(pairs.tolist(), distances.tolist(), strict=True)
        )

    def _separation(self, a: int, b: int) -> float:
        ours, theirs = self._sides[a, b], self._sides[b, a]
        return 2 * (ours.mean + theirs.mean) / (ours.spread + theirs.spread)

    def has_valley(self, a: int, b: int) -> bool:
        """Whether the contigs thin out between two groups, which parts them at any width."""
        if (a, b) not in self._sides or self._separation(a, b) <= 0:
            return False
        ours, theirs = self._sides[a, b], self._sides[b, a]
        places = np.append(ours.places, -theirs.places)
        weights = np.sqrt(np.append(ours.weights, theirs.weights))
        line = np.linspace(-theirs.mean, ours.mean, 15)
        return _dip(places, weights, line, 0.75 * min(ours.spread, theirs.spread)) > VALLEY


def _dip(places: np.ndarray, weights: np.ndarray, line: np.ndarray, width: float) -> float:
    """How far the least density on the line lies below the lower peak, in standard errors."""
    shares = weights * np.exp(-0.5 * np.square((places - line[:, None]) / width))
    density = shares.sum(axis=1)
    valley = density.argmin()
    peaks = density[: valley + 1].argmax(), valley + density[valley:].argmax()
    fall = shares[min(peaks, key=lambda peak: density[peak])] - shares[valley]
    return fall.sum() / max(np.linalg.norm(fall), 1e-9)
