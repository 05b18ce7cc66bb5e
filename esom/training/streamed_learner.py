"""The batch steps for rows on disk or on a cluster: their sums are made where they lie."""

from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np

from esom.core.grid import Grid
from esom.kernels import learning
from esom.kernels.arrays import contiguous
from esom.kernels.metric import Metric, get_metric
from esom.kernels.tiles import Tiles
from esom.storage.blocks import blocks, each_part, take
from esom.training.batches import Batch
from esom.training.learner import Learner, audited_rows
from esom.training.stage import Stage

NEVER = np.iinfo(np.int64).max


class Tally(NamedTuple):
    """For each neuron, what its rows add up to."""

    sums: np.ndarray
    counts: np.ndarray
    first_wins: np.ndarray  # where in the batch's order its first row stands
    distance: float  # from all rows to their winners

    def plus(self, other: "Tally") -> "Tally":
        return Tally(
            self.sums + other.sums,
            self.counts + other.counts,
            np.minimum(self.first_wins, other.first_wins),
            self.distance + other.distance,
        )


class StreamedLearner(Learner):
    """Holds the map, and of the data only the rows by which the search is audited.

    Its steps take a `Batch` for rows, and it keeps nothing for each of them.
    """

    def __init__(self, data: Any, metric: Metric, stage: Stage, vectors: np.ndarray) -> None:
        audited = take(data, audited_rows(len(data)))
        super().__init__(contiguous(audited, vectors.dtype), metric, stage, vectors)
        self._source, self._audited = data, np.arange(len(audited))

    def search(self, rows: Any, found: float) -> tuple[Any, np.ndarray]:
        """The tally in place of winners, and one cost that stands for all."""
        self._prepare_search(len(rows), found)
        metric, map = self.metric, (self.stage.grid, self.vectors(self.stage))
        task = partial(tally, rows, *map, metric.distance, metric.gaps, self._slack)
        total = reduce(Tally.plus, each_part(task, self._source))  # in order, wherever they ran
        return total, np.array([metric.cost(total.distance / len(rows))])

    def _add_up(self, rows: Any, winners: Any) -> tuple[np.ndarray, ...]:
        order = np.argsort(winners.first_wins)
        distinct = order[winners.first_wins[order] < NEVER].astype(np.int32)
        return distinct, winners.sums[distinct], winners.counts[distinct]


def tally(
    batch: Batch,
    grid: Grid,
    vectors: np.ndarray,
    distance: str,
    gaps: bool,
    slack: float,
    part: np.ndarray,
    first: int,
) -> Tally:
    """Of the batch's rows in one part of the data, which starts at row `first`."""
    metric, width = get_metric(distance, gaps), vectors.shape[1]
    tiles = Tiles(grid, width, vectors.dtype, metric)
    tiles.fill(contiguous(vectors))
    sums, counts = np.zeros((grid.size, width)), np.zeros((grid.size, width if gaps else 1))
    first_wins, total = np.full(grid.size, NEVER), 0.0
    for at in blocks(part):
        rows, ranks = batch.within(first + at.start, first + at.stop)
        block = part[at]
        if len(rows) < len(block):
            block, rows = block.take(rows, axis=0), np.arange(len(rows))
        block = contiguous(block, vectors.dtype)
        winners, costs, _ = tiles.search(metric.probes(block), rows, slack)
        learning.add_up(block, rows, winners[:, 0], sums, counts)
        np.minimum.at(first_wins, winners[:, 0], ranks)
        total += metric.distances(costs).sum(dtype=np.float64)
    return Tally(sums, counts, first_wins, total)
