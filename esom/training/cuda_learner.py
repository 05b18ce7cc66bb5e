"""The steps of the batch algorithms on a GPU. `Learner` says what each of them means."""

from collections.abc import Iterator

import cupy as cp
import numpy as np

from esom.kernels.cuda import card, learning
from esom.kernels.cuda.learning import Arrivals
from esom.kernels.cuda.search import Search
from esom.kernels.learning import Stencil
from esom.kernels.metric import Metric
from esom.training.learner import StepOrder
from esom.training.stage import Neighbourhood, Stage

BYTES_PER_WEIGHT = 48  # with its sums, totals and copies for searching
FEW_NEURONS = 8000  # the host blends so few in less time than the launches take


class CudaLearner:
    """Holds the map on the card, and the data too if it fits; otherwise each search streams it."""

    def __init__(self, data: np.ndarray, metric: Metric, stage: Stage, vectors: np.ndarray) -> None:
        self.data, self.metric, self.width = data, metric, data.shape[1]
        spare = card.room() - BYTES_PER_WEIGHT * stage.full.size * self.width
        self.resident = card.upload(data) if 2 * data.nbytes < spare else None
        self.place(stage, vectors)

    def place(self, stage: Stage, vectors: np.ndarray) -> None:
        self.stage, self.weights = stage, card.upload(np.asarray(vectors, self.data.dtype))

    def vectors(self, stage: Stage) -> np.ndarray:
        return card.download(self._resampled(stage))

    def move_to(self, stage: Stage) -> None:
        self.stage, self.weights = stage, self._resampled(stage)

    def _resampled(self, stage: Stage) -> cp.ndarray:
        if stage == self.stage:
            return self.weights
        arange = cp.arange if stage.grid.size > FEW_NEURONS else np.arange
        tables = (table.transpose().copy() for table in stage.blend_from(self.stage, arange))
        return learning.mix(self.weights, *map(cp.asarray, tables))

    def search(self, rows: np.ndarray, recall: float) -> tuple[cp.ndarray, cp.ndarray]:
        """Also adds up each winner's rows for the update, so that a chunk travels only once."""
        size, search = len(self.weights), Search(self.weights, self.metric, self.data.dtype)
        winners, costs = cp.empty(len(rows), np.int32), cp.empty(len(rows))
        self._sums = cp.zeros((size, self.width + (self.width if self.metric.gaps else 1)))
        for at, chunk in self._chunks(rows):
            winners[at], costs[at] = search.nearest(chunk, recall)
            learning.add_up(chunk, Arrivals.at_winners(winners[at], size), self._sums)
        return winners, costs

    def pull_to_rows(
        self, rows: np.ndarray, winners: cp.ndarray, stencil: Stencil, rate: float
    ) -> None:
        for at, chunk in self._chunks(rows):
            for arrivals in Arrivals.around(winners[at], cp.arange(len(chunk)), stencil):
                learning.pull(chunk, arrivals, self.weights, rate, stencil.bounds)

    def pull_to_means(
        self, rows: np.ndarray, winners: cp.ndarray, stencil: Stencil, rate: float, order: StepOrder
    ) -> None:
        distinct = self._distinct()
        distinct = distinct[cp.asarray(order(card.download(distinct)))]
        sums = self._sums[distinct]
        means = sums[:, : self.width] / sums[:, self.width :]
        for arrivals in Arrivals.around(distinct, cp.arange(len(means)), stencil):
            learning.pull(means, arrivals, self.weights, rate, stencil.bounds)

    def average(
        self, rows: np.ndarray, winners: cp.ndarray, around: Neighbourhood, rate: float
    ) -> None:
        distinct, totals = self._distinct(), cp.zeros_like(self._sums)
        for arrivals in Arrivals.around(distinct, distinct, around.stencil):
            learning.add_up(self._sums, arrivals, totals)
        means = self.weights if rate == 1 else self.weights.copy()
        learning.divide(totals[:, : self.width], totals[:, self.width :], means)
        if rate != 1:
            self.weights += rate * (means - self.weights)

    def _distinct(self) -> cp.ndarray:
        return cp.flatnonzero(self._sums[:, self.width :].sum(axis=1))

    def _chunks(self, rows: np.ndarray) -> Iterator[tuple[slice, cp.ndarray]]:
        for at in card.chunks(len(rows), self.width):
            if self.resident is None:
                yield at, card.upload(self.data, rows[at])
            else:
                yield at, self.resident.take(card.upload(rows[at]), axis=0)
