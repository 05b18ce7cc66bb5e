"""From windows of sequence to genome bins: a map, classes on it, and a vote."""

import logging
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from esom.analysis import masks
from esom.analysis.projection import project
from esom.core.classes import NO_CLASS, Classes, ClassStyle
from esom.core.map import Map
from esom.core.regions import Regions
from esom.core.results import Bestmatches
from esom.errors import InputError, SettingsError
from esom.formats.bins import bin_name
from esom.genomics.genomes import genomes
from esom.genomics.settings import MAX_BINNING_K, MIN_BIN_SIZE, MIN_SHARE
from esom.genomics.votes import contig_table, summary, vote
from esom.genomics.windows import Windows
from esom.parallel import limit_threads
from esom.training.train import train

log = logging.getLogger(__name__)

DEPTH_SAY = 0.25  # on the map, of all depth columns against all k-mer columns


@dataclass(frozen=True, eq=False)
class Binning:
    contigs: dict[str, np.ndarray]  # the columns of contigs.tsv
    summary: list[dict[str, Any]]  # the lines of summary.tsv
    classes: Classes  # of the windows
    # These are None only for classes of windows that came without a map.
    map: Map | None
    bestmatches: Bestmatches | None
    mask: Classes | None

    @property
    def bins(self) -> dict[str, int]:
        """Each contig's bin; 0 is unbinned."""
        return dict(zip(self.contigs["contig"], self.contigs["bin"].tolist(), strict=True))


def bins(
    windows: Windows,
    *,
    map: Map | None = None,
    classes: Classes | Regions | None = None,
    min_bin_size: int | None = None,
    min_share: float = MIN_SHARE,
    threads: int | None = None,
    device: str = "cpu",
    on_map: Callable[[Map, Bestmatches], object] | None = None,
    **training: Any,
) -> Binning:
    """Sort the contigs behind the result of `kmers` into genome bins.

    A `map` saves training one. `classes` replace the automatic ones and keep their numbers: they
    are those of the windows, or a mask or regions on `map`. `on_map` is told the map and the
    windows' places before the bins are sought. Other options go to `train`.
    """
    if not 0 <= min_share <= 1 or (min_bin_size or 0) < 0:
        raise SettingsError("the least share is from 0 to 1, and the least bin size 0 or more")
    if map:
        _check_units(map, windows)
    with limit_threads(threads):
        if classes is None:
            if len(windows.table.names[0]) > MAX_BINNING_K:
                raise SettingsError(f"automatic bins take a k of at most {MAX_BINNING_K}")
            if min_bin_size is None:
                min_bin_size = min(MIN_BIN_SIZE, int(windows.sizes.sum()) // 10)
            map = map or _train(windows, device=device, **training)
        placed = project(map, windows.table, device=device) if map else None
        if on_map and map and placed:
            on_map(map, placed)
        if classes is None:
            assert map and placed and min_bin_size is not None
            classes = _automatic(windows, map, placed, min_bin_size, min_share)
        classes, mask = _of_windows_and_neurons(classes, windows, map, placed)
    votes = vote(windows, classes.numbers, min_share, min_bin_size or 0)
    lines = summary(windows, votes, classes)
    share = sum(line["size"] for line in lines) / windows.contig_lengths.sum()
    log.info(f"Bins: {len(lines):,}, with {share:.1%} of the bases.")
    return Binning(contig_table(windows, votes), lines, classes, map, placed, mask)


def _check_units(map: Map, windows: Windows) -> None:
    """A map of scaled values that lacks the scaling would put all windows on a few neurons."""
    weights = map.vectors[:: map.grid.size // 1000 + 1]
    weights = map.scaler.invert(weights) if map.scaler else weights
    kinds = windows.halves.shape[2]  # of k-mers, whose frequencies sum to 1
    if np.abs(weights[:, :kinds]).mean() > 10 / kinds:
        raise InputError(
            "its weights are no k-mer frequencies, and it stores no scaling that leads to them; "
            "train on the raw table with --normalize, or give the windows' classes without --map",
            map.origin,
        )


def _train(windows: Windows, **options: Any) -> Map:
    samples = windows.samples
    weights = {n: math.sqrt(DEPTH_SAY * windows.halves.shape[2] / len(samples)) for n in samples}
    usual: dict[str, Any] = {"normalize": "robust", "arcsinh": samples, "weights": weights}
    if options.keys().isdisjoint(("rows", "columns")):
        usual["size"] = "emergent"
    if options["device"] != "cpu":  # which alone can train online
        usual["algorithm"] = "kohonen"
    return train(windows.table, **usual | options)


def _automatic(
    windows: Windows, map: Map, placed: Bestmatches, min_size: int, min_share: float
) -> Classes:
    """A mask, so that the explorer starts from regions that give exactly these bins."""
    found = Classes(placed.keys, genomes(windows, placed, min_size))
    mask = masks.mask(map, placed, found, zero="class")
    won = vote(windows, mask.numbers[placed.neurons], min_share, min_size).bins
    sizes = np.bincount(won, windows.contig_lengths * (won != NO_CLASS), found.numbers.max() + 1)
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    ranks = np.full(len(sizes), NO_CLASS)
    ranks[order] = np.arange(len(order)) + 1
    styles = {NO_CLASS: ClassStyle("unbinned")}
    styles |= {rank: ClassStyle(bin_name(rank)) for rank in ranks[order].tolist()}
    return replace(mask, numbers=ranks[mask.numbers], styles=styles)


def _of_windows_and_neurons(
    given: Classes | Regions, windows: Windows, map: Map | None, placed: Bestmatches | None
) -> tuple[Classes, Classes | None]:
    keys = windows.table.keys
    if (
        isinstance(given, Regions)
        or given.shape
        or (map and len(given) == map.grid.size != len(keys))
    ):
        if not (map and placed):
            raise InputError("regions need the map that they were drawn on (--map)", given.origin)
        mask = masks.mask(map, regions=given) if isinstance(given, Regions) else given
        return masks.classify(placed, mask), replace(mask, shape=map.grid.shape)
    _check_keys(given, keys)
    classes = Classes(keys, given.of(keys), given.styles)
    return classes, masks.mask(map, placed, classes, zero="class") if map else None


def _check_keys(classes: Classes, keys: np.ndarray) -> None:
    """Every table of windows is keyed 1 to n, so the classes of another one would seem to fit."""
    advice = "give the FASTA files, window and least length that it was made from"
    if (strays := np.setdiff1d(classes.keys, keys)).size:
        cause = f"key {strays[0]} is none of the {len(keys):,} windows; {advice}"
        raise InputError(cause, classes.origin)
    whole = np.ptp(classes.numbers) and classes.keys.max() == len(classes)  # and not a selection
    if whole and len(classes) < len(keys):
        cause = f"it lists {len(classes):,} windows, but there are {len(keys):,}; {advice}"
        raise InputError(cause, classes.origin)
