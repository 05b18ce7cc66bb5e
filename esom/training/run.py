"""The one epoch loop's body, for every algorithm."""

import operator
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from esom.core.grid import Grid
from esom.kernels.arrays import contiguous, has_gaps, padded, precision
from esom.kernels.learning import WHOLE_MAP, Stencil, Windows
from esom.kernels.metric import get_metric
from esom.kernels.online import Steps
from esom.training.backends import BatchLearner
from esom.training.batches import Batch, batches
from esom.training.choices import ALGORITHMS, KERNELS, SEARCHES, STARTS, Algorithm
from esom.training.learner import Learner
from esom.training.local_search import LocalSearch
from esom.training.plan import Plan, first_lasting_epoch, plan_epoch
from esom.training.settings import Settings
from esom.training.stage import Stage
from esom.training.streamed_learner import StreamedLearner
from esom.training.summary import Summary

SHORTEST_BLOCK = 32
SHORTEST_EPOCH = 2048  # rows; on fewer, outliers and the map's slow unfolding are cut short
FEW_ROWS = 1024  # an exact search for so few costs less than measuring how to shorten it
EPOCH_STRIDE = 0x9E3779B97F4A7C15F39CC0605CEDC835  # random numbers; that of PCG64.jumped

# The rows of a block, their winners and their costs.
Found = tuple[np.ndarray, np.ndarray, np.ndarray]


class Run:
    """A training between two epochs. `start` holds the weights of a map to continue."""

    def __init__(
        self,
        data: np.ndarray,
        grid: Grid,
        settings: Settings,
        start: np.ndarray | None = None,
        learner: type[BatchLearner] = Learner,
    ) -> None:
        self.settings, self.grid, self.count = settings, grid, len(data)
        self.done, self._all = 0, Batch(np.array([0]), self.count, self.count)
        # A continued map has detail to keep, which a coarse working map would blur.
        self._coarse = not settings.exact and start is None
        self._first_lasting = first_lasting_epoch(settings, grid, self.count)
        reach = SEARCHES[settings.search]
        self._local = reach and LocalSearch(reach, settings.search_constant, self.count)

        metric = get_metric(settings.distance, has_gaps(data))
        dtype = precision(metric, data)
        if settings.exact or (start is not None and start.dtype == np.float64):
            dtype = np.float64
        self._streams, stage = learner is StreamedLearner, self._plan(0).stage
        data = data if self._streams else contiguous(data, dtype)
        self._bits = np.random.PCG64(settings.seed)
        self._seeded = self._bits.state
        random = self._random = np.random.Generator(self._bits)
        summary, self._kernel = Summary(data, random, dtype), KERNELS[settings.kernel]
        endless = np.full(summary.width, np.inf)
        bounds = [summary.low, summary.high] if self._kernel.repels else [-endless, endless]
        self._bounds = padded(np.array(bounds), np.dtype(dtype))
        if start is None:
            start = STARTS[settings.init](summary, stage.grid, random)
        self.learner = learner(data, metric, stage, np.asarray(start, dtype))

    @property
    def progress(self) -> float:
        return self._work[self.done - 1] / self._work[-1]

    @cached_property
    def _work(self) -> np.ndarray:
        return np.cumsum([self._plan(e).stage.grid.size for e in range(self.settings.epochs)])

    def weights(self) -> np.ndarray:
        """The full map as it stands."""
        return self.learner.vectors(Stage(self.grid, self.grid)).reshape(*self.grid.shape, -1)

    def state(self) -> dict[str, np.ndarray]:
        """All that `restore` needs to go on from here to the same end."""
        state = {"done": np.array(self.done), "vectors": self.learner.vectors(self.learner.stage)}
        return state | {"trail": self._local.trail.copy()} if self._local else state

    def restore(self, state: dict[str, np.ndarray]) -> None:
        self.done = int(state["done"])
        self.learner.place(self._plan(self.done - 1).stage, state["vectors"])
        if self._local:
            self._local.trail = state["trail"].copy()

    def epoch(self) -> float:
        """Run the next epoch; return the mean distance from its rows to their winners."""
        settings, plan = self.settings, self._plan(self.done)
        self.learner.move_to(plan.stage)
        self._bits.state = self._seeded  # cheaper than a generator of its own
        self._bits.advance((self.done + 1) * EPOCH_STRIDE)
        self._stencil = plan.stage.stencil(self._kernel, plan.radius, settings.exact, self._bounds)
        self._windows = self._local.windows(plan.stage, plan.radius) if self._local else None

        algorithm = ALGORITHMS[settings.algorithm]
        if algorithm.block == "row" or (settings.algorithm == "hybrid" and self._few_win(plan)):
            blocks = self._online(plan)
        else:
            blocks = self._batch(plan, algorithm)
        rows, winners, costs = zip(*blocks, strict=True)
        if self._local:
            self._local.follow(plan.stage, np.concatenate(rows), np.concatenate(winners))
        self.done += 1
        # A streamed batch has one cost that stands for all its rows.
        means = (self.learner.metric.distances(each).sum(dtype=float) / len(each) for each in costs)
        lengths = list(map(len, rows))
        return float(sum(map(operator.mul, means, lengths)) / sum(lengths))

    def _plan(self, epoch: int) -> Plan:
        return plan_epoch(
            self.settings, self.grid, self.count, epoch, self._first_lasting, self._coarse
        )

    def _order(self, count: int) -> np.ndarray:
        if not self.settings.permute:
            return np.arange(count)
        if count < self.count:
            return self._random.choice(self.count, count, replace=False)
        return self._random.permutation(count)

    def _search(self, rows: np.ndarray, plan: Plan) -> tuple[np.ndarray, np.ndarray]:
        """The winners and costs of a batch."""
        if self._windows:
            assert isinstance(self.learner, Learner)
            return self.learner.search_windows(rows, self._windows)
        return self.learner.search(rows, self._found(plan, self.count))

    def _found(self, plan: Plan, total: int) -> float:
        """The share of true bestmatches to find, in an epoch of `total` rows."""
        exact = self.settings.exact or self.settings.search != "auto" or total <= FEW_ROWS
        return 1 if exact else plan.care.found

    def _few_win(self, plan: Plan) -> bool:
        winners, _ = self._search(self._all.rows, plan)
        possible = min(self.count, plan.stage.grid.size)
        return int(np.count_nonzero(np.bincount(winners))) < self.settings.threshold * possible

    def _batches(self, algorithm: Algorithm) -> Iterable[Any]:
        if algorithm.update == "rows":
            return [self._order(self.count)]
        average = algorithm.update == "average"
        found = [self._all] if average else batches(self.settings, self.count, self._random)
        return found if self._streams else (batch.rows for batch in found)

    def _batch(self, plan: Plan, algorithm: Algorithm) -> Iterator[Found]:
        for rows in self._batches(algorithm):
            winners, costs = self._search(rows, plan)
            if algorithm.update == "average":
                self.learner.average(rows, winners, self._stencil)
            elif algorithm.update == "means":
                self.learner.pull_to_means(rows, winners, self._stencil, plan.rate)
            else:
                self.learner.pull_to_rows(rows, winners, self._stencil, plan.rate)
            yield rows, winners, costs

    def _online(self, plan: Plan) -> Iterator[Found]:
        grid, learner, step = plan.stage.grid, self.learner, (self._stencil, plan.rate)
        assert isinstance(learner, Learner)
        if self.settings.exact or self._windows:
            rows = self._order(self.count)
            windows = self._windows or Windows.around(grid, np.zeros(self.count), WHOLE_MAP)
            yield rows, *learner.search_and_pull(rows, windows, *step)
            return

        turn = _rows_per_turn(grid, *step)
        count = self.count
        if self.settings.permute and not self._local:
            count = int(min(count, max(plan.care.epoch_turns * turn, SHORTEST_EPOCH)))
        rows, steps = self._order(count), Steps.on(grid, *step, plan.care.look_again)
        size = max(int(plan.care.block_turns * turn), SHORTEST_BLOCK)
        yield from learner.learn_in_blocks(rows, size, self._found(plan, count), steps)


def _rows_per_turn(grid: Grid, stencil: Stencil, rate: float) -> float:
    return grid.size / (max(rate, 1e-9) * np.abs(stencil.strengths[0]).sum())
