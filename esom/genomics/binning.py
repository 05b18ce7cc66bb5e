"""From windows of sequence to genome bins: found automatically, or given by the user."""

import logging
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from esom.analysis import masks
from esom.analysis.projection import project
from esom.core.classes import NO_CLASS, Classes, ClassStyle, majority
from esom.core.map import Map
from esom.core.regions import Regions
from esom.core.results import Bestmatches
from esom.errors import InputError, SettingsError
from esom.genomics import MIN_BIN_SIZE, MIN_SHARE, PREFIX, edits
from esom.genomics.genomes import genomes
from esom.genomics.windows import Windows
from esom.parallel import limit_threads
from esom.training.recipes import emergent_shape
from esom.training.train import train

log = logging.getLogger(__name__)

DEPTH_WEIGHT = 0.25  # on the map, of all depth columns against all k-mer columns
MAPPED_WINDOWS = 6000  # more share the neurons of these, or time would grow with their square

SUMMARY = ("bin", "name", "size", "contigs", "n50", "gc", "vote_share", "disagreeing")


@dataclass(frozen=True, eq=False)
class Binning:
    contigs: dict[str, np.ndarray]  # the columns of contigs.tsv
    summary: list[dict[str, Any]]  # the lines of summary.tsv
    classes: Classes  # of the windows
    map: Map | None  # without one, the next two are None as well
    bestmatches: Bestmatches | None
    mask: Classes | None

    def __repr__(self) -> str:
        return f"<Binning: {len({*self.bins.values()} - {0})} bins, {len(self.bins):,} contigs>"

    def to_frame(self) -> Any:
        import pandas as pd

        return pd.DataFrame(self.contigs).set_index("contig")

    @property
    def bins(self) -> dict[str, int]:
        """Each contig's bin; 0 is unbinned."""
        return dict(zip(self.contigs["contig"], self.contigs["bin"].tolist(), strict=True))


def bins(
    windows: Windows,
    *,
    bins: Mapping[str, int | str] | None = None,
    classes: Classes | Regions | None = None,
    earlier: Classes | None = None,
    map: Map | None = None,
    with_map: bool = True,
    min_bin_size: int | None = None,
    min_share: float = MIN_SHARE,
    prefix: str = PREFIX,
    threads: int | None = None,
    device: str = "cpu",
    **training: Any,
) -> Binning:
    """Sort the contigs behind the result of `kmers` into genome bins, and show them on a map.

    In place of the automatic bins, give `bins` by the contigs' names, or `classes`: those of the
    windows, or a mask or regions on `map`. Where a mask is still that of the `earlier` classes of
    the windows, these stand. Without a `map`, one is trained, unless there are classes or
    `with_map` is off. Other options go to `train`.
    """
    if not 0 <= min_share <= 1 or (min_bin_size or 0) < 0:
        raise SettingsError("the least share is from 0 to 1, and the least bin size 0 or more")
    if bins is not None and classes is not None:
        raise SettingsError("give bins or classes, not both")
    if map:
        _check_units(map, windows)
    placed = mask = numbers = None
    with limit_threads(threads):
        if with_map and not map and classes is None:
            map = _train(windows, device=device, **training)
        elif training.keys() & {"epochs", "seed"}:
            log.warning("No map is trained, so --epochs and --seed are not used.")
        if map:
            placed = project(map, windows.table, device=device)
        if bins is not None:
            numbers, styles = edits.of_contigs(bins, windows.contig_names, prefix)
            classes = Classes(windows.table.keys, numbers[windows.contigs], styles)
        elif classes is None:
            if min_bin_size is None:
                min_bin_size = min(MIN_BIN_SIZE, int(windows.halves.sum()) // 10)
            classes = _automatic(windows, min_bin_size, min_share, prefix)
        elif edits.of_neurons(classes, windows, map):
            classes, mask = edits.from_mask(classes, map, placed, earlier)
        else:
            classes = edits.of_windows(classes, windows)
        if map and mask is None:
            mask = masks.mask(map, placed, classes, zero="class")
    votes = vote(windows, classes.numbers, min_share)
    if numbers is not None:  # they hold for contigs without a window too
        votes = votes._replace(bins=numbers)
    votes = votes.without_small(windows.contig_lengths, min_bin_size or 0)
    lines = bin_summary(windows, votes, classes)
    share = sum(line["size"] for line in lines) / windows.contig_lengths.sum()
    log.info(f"Bins: {len(lines):,}, with {share:.1%} of the bases.")
    return Binning(contig_table(windows, votes), lines, classes, map, placed, mask)


def _check_units(map: Map, windows: Windows) -> None:
    """A map of scaled values that lacks the scaling would put all windows on a few neurons."""
    first = map.names[0]
    if map.columns and re.fullmatch("A+", first) and first != windows.table.names[0]:
        raise InputError(f"it holds other k-mers; say -k {len(first)}", map.origin)
    weights = map.vectors[:: map.grid.size // 1000 + 1]
    for scaler in filter(None, (map.scaler, map.preparation)):
        weights = scaler.invert(weights)
    kinds = windows.halves.shape[2]  # of k-mers, whose frequencies sum to 1
    if np.abs(weights[:, :kinds]).mean() > 10 / kinds:
        raise InputError(
            "its weights are no k-mer frequencies, and it stores no scaling that leads to them; "
            "train on the raw table with --normalize, or give the windows' classes without --map",
            map.origin,
        )


def _train(windows: Windows, **options: Any) -> Map:
    samples, kinds = windows.samples, windows.halves.shape[2]
    weights = {name: math.sqrt(DEPTH_WEIGHT * kinds / len(samples)) for name in samples}
    usual: dict[str, Any] = {"normalize": "robust", "arcsinh": samples, "weights": weights}
    if options.keys().isdisjoint(("rows", "columns", "size")):
        usual["rows"], usual["columns"] = emergent_shape(min(len(windows), MAPPED_WINDOWS))
    if options["device"] != "cpu":  # which alone can train online
        usual["algorithm"] = "kohonen"
    return train(windows.table, **usual | options)


def _automatic(windows: Windows, min_size: int, min_share: float, prefix: str) -> Classes:
    """Numbered by falling size."""
    found, lengths = genomes(windows, min_size), windows.contig_lengths
    won = vote(windows, found, min_share).without_small(lengths, min_size).bins
    sizes = np.bincount(won, lengths * (won != NO_CLASS), found.max() + 1)
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    ranks = np.full(len(sizes), NO_CLASS)
    ranks[order] = np.arange(len(order)) + 1
    styles = {rank: ClassStyle(f"{prefix}_{rank}") for rank in ranks[order].tolist()}
    return Classes(windows.table.keys, ranks[found], {NO_CLASS: edits.UNBINNED} | styles)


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


def bin_summary(windows: Windows, votes: Votes, classes: Classes) -> list[dict[str, Any]]:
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
