"""The batch steps for rows on disk or on a cluster: their sums are made where they lie."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial, reduce
from itertools import pairwise
from typing import Any

import numpy as np

from esom.core.grid import Grid
from esom.kernels import averaging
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
        return self.starts if self.length == 1 else self.within(0, self.end)

    def within(self, first: int, stop: int) -> np.ndarray:
        """Its rows in a range, counted from the range's start."""
        if len(self.starts) == 1:  # as in every epoch that takes all rows
            start, end = self.starts[0], min(self.starts[0] + self.length, stop, self.end)
            return np.arange(max(start - first, 0), end - first)
        low = np.maximum(self.starts, first)
        sizes = np.minimum(self.starts + self.length, min(stop, self.end)) - low
        low, sizes = low[sizes > 0], sizes[sizes > 0]
        return np.arange(sizes.sum()) + (low - first - sizes.cumsum() + sizes).repeat(sizes)


def batches(
    settings: Settings, count: int, random: np.random.Generator, share: float = 1
) -> Iterator[Batch]:
    """One epoch's, for the algorithms that move neurons to means. They hold a share of the rows."""
    starts = settings.block_starts(count)
    if not settings.permute or (len(starts) == 1 and share == 1):
        return (Batch(np.array([a]), b - a, count) for a, b in pairwise([*starts, count]))
    length = count // RUNS if count > MOST_SINGLE_ROWS else 1
    runs = -(-count // length)
    cuts = np.ceil(np.array([*settings.block_starts(runs), runs]) * share).astype(int)
    chosen = random.choice(runs, cuts[-1], replace=False) if share < 1 else random.permutation(runs)
    return (Batch(chosen[a:b] * length, length, count) for a, b in pairwise(cuts) if a < b)


class StreamedLearner(Learner):
    """Holds the map, and of the data only the rows by which the search is audited.

    Its steps take a `Batch` for rows, and it keeps nothing for each of them.
    """

    def __init__(self, data: Any, metric: Metric, stage: Stage, vectors: np.ndarray) -> None:
        audited = take(data, audited_rows(len(data)))
        super().__init__(contiguous(audited, vectors.dtype), metric, stage, vectors)
        self._source, self._audited = data, np.arange(len(audited))

    def search(self, rows: Any, recall: float) -> tuple[Any, np.ndarray]:
        """Each neuron's sums in place of winners, and one cost that stands for all."""
        self._prepare_search(len(rows), recall)
        metric, map = self.metric, (self.stage.grid, self.vectors(self.stage))
        task = partial(add_up_part, rows, *map, metric.distance, metric.gaps, self._radius_factor)
        # In order, wherever they ran.
        sums, total = reduce(lambda a, b: (a[0] + b[0], a[1] + b[1]), each_part(task, self._source))
        return sums, np.array([metric.cost(total / len(rows))])

    def _add_up(self, rows: Any, winners: Any) -> tuple[np.ndarray, np.ndarray]:
        distinct = np.flatnonzero(winners[:, self._counts].any(axis=1)).astype(np.int32)
        return distinct, winners[distinct]


def add_up_part(
    batch: Batch,
    grid: Grid,
    vectors: np.ndarray,
    distance: str,
    gaps: bool,
    radius_factor: float,
    part: np.ndarray,
    first: int,
) -> tuple[np.ndarray, float]:
    """The sums and the total distance of the batch's rows in a part that starts at row `first`."""
    metric, width = get_metric(distance, gaps), vectors.shape[1]
    tiles = Tiles(grid, width, vectors.dtype, metric)
    tiles.fill(contiguous(vectors))
    sums, total = averaging.no_sums(grid.size, width, gaps), 0.0
    for at in blocks(part):
        rows = batch.within(first + at.start, first + at.stop)
        block = part[at]
        if len(rows) < len(block):
            block, rows = block.take(rows, axis=0), np.arange(len(rows))
        block = contiguous(block, vectors.dtype)
        winners, costs = tiles.search(metric.probes(block), rows, radius_factor)
        averaging.add_up(block, rows, winners[:, 0], sums, gaps)
        total += metric.distances(costs).sum(dtype=np.float64)
    return sums, total
