"""The batch steps for rows on disk or on a cluster: their sums are made where they lie."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial, reduce
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from esom.core.grid import Grid
from esom.kernels import learning
from esom.kernels.arrays import contiguous
from esom.kernels.metric import Metric, get_metric
from esom.kernels.tiles import Tiles
from esom.storage.blocks import blocks, each_part, take
from esom.training.learner import Learner, audited_rows
from esom.training.settings import Settings
from esom.training.stage import Stage

MOST_SINGLE_ROWS = 1 << 20  # more are shuffled in runs, so that a batch can be read from a disk
RUNS = 1 << 16


@dataclass(frozen=True)
class Batch:
    """The rows that are searched for between two updates, as runs of neighbouring rows."""

    starts: np.ndarray
    length: int
    end: int  # no run reaches beyond it

    def __len__(self) -> int:
        return int(np.minimum(self.end - self.starts, self.length).sum())

    @property
    def rows(self) -> np.ndarray:
        return self.within(0, self.end)

    def within(self, first: int, stop: int) -> np.ndarray:
        """Its rows in a range, counted from the range's start."""
        low = np.maximum(self.starts, first)
        sizes = np.minimum(self.starts + self.length, min(stop, self.end)) - low
        low, sizes = low[sizes > 0], sizes[sizes > 0]
        return np.arange(sizes.sum()) + (low - first - sizes.cumsum() + sizes).repeat(sizes)


def batches(settings: Settings, count: int, random: np.random.Generator) -> Iterator[Batch]:
    """One epoch's, for the algorithms that move neurons to means."""
    if not settings.permute:
        spans = pairwise([*settings.block_starts(count), count])
        return (Batch(np.array([first]), stop - first, count) for first, stop in spans)
    length = count // RUNS if count > MOST_SINGLE_ROWS else 1
    starts = random.permutation(-(-count // length)) * length
    parts = np.split(starts, settings.block_starts(len(starts))[1:])
    return (Batch(part, length, count) for part in parts)


class Totals(NamedTuple):
    """For each neuron, what its rows add up to."""

    sums: np.ndarray
    counts: np.ndarray
    distance: float  # from all rows to their winners

    def plus(self, other: "Totals") -> "Totals":
        return Totals(*(ours + theirs for ours, theirs in zip(self, other, strict=True)))


class StreamedLearner(Learner):
    """Holds the map, and of the data only the rows by which the search is audited.

    Its steps take a `Batch` for rows, and it keeps nothing for each of them.
    """

    def __init__(self, data: Any, metric: Metric, stage: Stage, vectors: np.ndarray) -> None:
        audited = take(data, audited_rows(len(data)))
        super().__init__(contiguous(audited, vectors.dtype), metric, stage, vectors)
        self._source, self._audited = data, np.arange(len(audited))

    def search(self, rows: Any, recall: float) -> tuple[Any, np.ndarray]:
        """The totals in place of winners, and one cost that stands for all."""
        self._prepare_search(len(rows), recall)
        metric, map = self.metric, (self.stage.grid, self.vectors(self.stage))
        task = partial(add_up_part, rows, *map, metric.distance, metric.gaps, self._radius_factor)
        total = reduce(Totals.plus, each_part(task, self._source))  # in order, wherever they ran
        return total, np.array([metric.cost(total.distance / len(rows))])

    def _add_up(self, rows: Any, winners: Any) -> tuple[np.ndarray, ...]:
        distinct = np.flatnonzero(winners.counts.any(axis=1)).astype(np.int32)
        return distinct, winners.sums[distinct], winners.counts[distinct]


def add_up_part(
    batch: Batch,
    grid: Grid,
    vectors: np.ndarray,
    distance: str,
    gaps: bool,
    radius_factor: float,
    part: np.ndarray,
    first: int,
) -> Totals:
    """Of the batch's rows in one part of the data, which starts at row `first`."""
    metric, width = get_metric(distance, gaps), vectors.shape[1]
    tiles = Tiles(grid, width, vectors.dtype, metric)
    tiles.fill(contiguous(vectors))
    sums, counts = np.zeros((grid.size, width)), np.zeros((grid.size, width if gaps else 1))
    total = 0.0
    for at in blocks(part):
        rows = batch.within(first + at.start, first + at.stop)
        block = part[at]
        if len(rows) < len(block):
            block, rows = block.take(rows, axis=0), np.arange(len(rows))
        block = contiguous(block, vectors.dtype)
        winners, costs = tiles.search(metric.probes(block), rows, radius_factor)
        learning.add_up(block, rows, winners[:, 0], sums, counts)
        total += metric.distances(costs).sum(dtype=np.float64)
    return Totals(sums, counts, total)
