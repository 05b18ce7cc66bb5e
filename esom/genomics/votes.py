"""Each contig's bin by the vote of its windows, and what the bins then hold."""

from typing import Any, NamedTuple

import numpy as np

from esom.core.classes import NO_CLASS, Classes, majority
from esom.genomics.windows import Windows

SUMMARY = ("bin", "name", "size", "contigs", "n50", "gc", "vote_share", "disagreeing")


class Votes(NamedTuple):
    """For each contig, also for those without a window."""

    bins: np.ndarray
    windows: np.ndarray
    agreeing: np.ndarray  # the windows in its commonest class other than 0
    rival: np.ndarray  # its next commonest class; 0 if it has no other

    def without_small(self, lengths: np.ndarray, min_size: int) -> "Votes":
        kinds = np.unique(self.bins, return_inverse=True)[1]
        small = np.bincount(kinds, lengths)[kinds] < min_size
        return self._replace(bins=np.where(small, NO_CLASS, self.bins))


def vote(windows: Windows, numbers: np.ndarray, min_share: float) -> Votes:
    """A contig joins its commonest class, given that share of its windows and no tie."""
    contigs, count = windows.contigs, len(windows.contig_names)

    def commonest(voting: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        winners = np.full(count, NO_CLASS)
        if voting.any():
            voters, chosen = majority(contigs[voting], numbers[voting])
            winners[voters] = chosen
        return winners, np.bincount(contigs[voting & (numbers == winners[contigs])], None, count)

    first, agreeing = commonest(numbers != NO_CLASS)
    rival, opposing = commonest((numbers != NO_CLASS) & (numbers != first[contigs]))
    totals = np.bincount(contigs, minlength=count)
    won = (agreeing > opposing) & (agreeing / np.maximum(totals, 1) >= min_share)
    return Votes(np.where(won, first, NO_CLASS), totals, agreeing, rival)


def contig_table(windows: Windows, votes: Votes) -> dict[str, np.ndarray]:
    with np.errstate(invalid="ignore"):  # a contig may have no windows, or only Ns
        gc = windows.contig_bases[:, 1] / windows.contig_bases.sum(axis=1)
        shares = votes.agreeing / votes.windows
    return {
        "contig": windows.contig_names,
        "bin": votes.bins,
        "length": windows.contig_lengths,
        "gc": gc.round(4),
        "windows": votes.windows,
        "vote_share": shares.round(4),
        "rival_bin": votes.rival,
    } | dict(zip(windows.samples, windows.contig_depths.T, strict=True))


def summary(windows: Windows, votes: Votes, classes: Classes) -> list[dict[str, Any]]:
    """A line for each bin. Depths are weighted by the contigs' lengths."""
    lines = []
    for number in np.setdiff1d(votes.bins, NO_CLASS).tolist():
        contigs = np.flatnonzero(votes.bins == number)
        lengths, bases = windows.contig_lengths[contigs], windows.contig_bases[contigs]
        ordered, depths = np.sort(lengths)[::-1], windows.contig_depths[contigs].T
        figures = (
            number,
            classes.name(number),
            int(lengths.sum()),
            len(contigs),
            int(ordered[np.cumsum(ordered).searchsorted(lengths.sum() / 2)]),
            _ratio(bases[:, 1], bases),
            _ratio(votes.agreeing[contigs], votes.windows[contigs]),
            int(np.sum(votes.agreeing[contigs] < votes.windows[contigs])),
            *(_ratio(depth * lengths, lengths[~np.isnan(depth)]) for depth in depths),
        )
        lines.append(dict(zip((*SUMMARY, *windows.samples), figures, strict=True)))
    return lines


def _ratio(parts: np.ndarray, wholes: np.ndarray) -> float | None:
    """To four decimals, or to four digits in a unit that makes depths tiny."""
    if not wholes.any():
        return None
    ratio = float(np.nansum(parts) / wholes.sum())
    return round(ratio, 4) if ratio >= 0.1 else float(f"{ratio:.4g}")
