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


def vote(windows: Windows, numbers: np.ndarray, min_share: float, min_size: int = 0) -> Votes:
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
    bins = np.where(won, first, NO_CLASS)
    kinds = np.unique(bins, return_inverse=True)[1]
    bins[np.bincount(kinds, windows.contig_lengths)[kinds] < min_size] = NO_CLASS
    return Votes(bins, totals, agreeing, rival)


def contig_table(windows: Windows, votes: Votes) -> dict[str, np.ndarray]:
    with np.errstate(invalid="ignore"):  # a contig without windows has neither figure
        weak, strong = (np.bincount(windows.contigs, n, len(votes.bins)) for n in windows.bases.T)
        gc = strong / (weak + strong)
        shares = votes.agreeing / votes.windows
    return {
        "contig": windows.contig_names,
        "bin": votes.bins,
        "length": windows.contig_lengths,
        "gc": gc.round(4),
        "windows": votes.windows,
        "vote_share": shares.round(4),
        "rival_bin": votes.rival,
    }


def summary(windows: Windows, votes: Votes, classes: Classes) -> list[dict[str, Any]]:
    """A line for each bin."""
    lines = []
    of_windows = votes.bins[windows.contigs]
    for number in np.setdiff1d(votes.bins, NO_CLASS).tolist():
        contigs, rows = np.flatnonzero(votes.bins == number), np.flatnonzero(of_windows == number)
        lengths, sizes = np.sort(windows.contig_lengths[contigs])[::-1], windows.sizes[rows]
        weak, strong = windows.bases[rows].sum(axis=0).tolist()
        figures = (
            number,
            classes.name(number),
            int(lengths.sum()),
            len(contigs),
            int(lengths[np.cumsum(lengths).searchsorted(lengths.sum() / 2)]),
            round(strong / (weak + strong), 4),
            round(int(votes.agreeing[contigs].sum()) / len(rows), 4),
            int(np.sum(votes.agreeing[contigs] < votes.windows[contigs])),
            *(_mean(column, sizes) for column in windows.depths[rows].T),
        )
        lines.append(dict(zip((*SUMMARY, *windows.samples), figures, strict=True)))
    return lines


def _mean(values: np.ndarray, weights: np.ndarray) -> float | None:
    known = ~np.isnan(values)
    return round(float(np.average(values[known], 0, weights[known])), 4) if known.any() else None
