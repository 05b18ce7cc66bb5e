"""One epoch after another, for every algorithm."""

import math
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
from esom.training.choices import ALGORITHMS, KERNELS, SEARCHES, STARTS, Algorithm
from esom.training.learner import BatchLearner, Learner, StepOrder
from esom.training.plan import (
    FEW_ROWS,
    SHORTEST_EPOCH,
    Plan,
    first_lasting_epoch,
    needs_float64,
    plan_epoch,
    starts_full,
)
from esom.training.settings import Settings
from esom.training.stage import CUTOFF, Neighbourhood, Stage
from esom.training.streamed_learner import StreamedLearner, batches
from esom.training.summary import Span, Summary

SHORTEST_BLOCK = 32
EPOCH_STRIDE = 0x9E3779B97F4A7C15F39CC0605CEDC835  # random numbers; that of PCG64.jumped
# Multiples of these two fall evenly between 0 and 1, however they are added (the R2 sequence).
SCATTER = 0.7548776662466927, 0.5698402909980532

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
        self.done = 0
        # A continued map has detail to keep, which a coarse working map would blur.
        self._coarse = not settings.exact and start is None
        self._starts_full = starts_full(settings, grid, data.shape)
        self._first_lasting = first_lasting_epoch(settings, grid, self.count)
        self._trail = self._first_trail()

        metric = get_metric(settings.distance, has_gaps(data))
        dtype = precision(metric, data)
        precise_start = start is not None and start.dtype == np.float64
        if precise_start or needs_float64(settings, grid, self.count):
            dtype = np.float64
        self._streams, stage = learner is StreamedLearner, self._plan(0).stage
        data = data if self._streams else contiguous(data, dtype)
        self._bits = np.random.PCG64(settings.seed)
        self._seeded = self._bits.state
        random = self._random = np.random.Generator(self._bits)
        summary = Summary(data, random, dtype)
        plain = ALGORITHMS[settings.algorithm].update == "toward average"
        self._kernel = KERNELS["bubble" if plain else settings.kernel]
        self._bounds = padded(np.array(self._limits(summary)), np.dtype(dtype))
        start = self._start(summary, stage.grid) if start is None else start
        # Once a wide radius has wiped out the start, all weights are mixtures of the rows.
        wide = self._first_lasting > 0 and self._plan(int(self._starts_full)).stage.grid != grid
        mixed = wide and not self._kernel.repels
        plain = learner is Learner and settings.distance == "euclidean" and not metric.gaps
        self._data, self._span = data, Span.of(summary, grid) if mixed and plain else None
        if self._span:
            data, start = self._span.rows, self._span.reduce(start)
        self.learner = learner(data, metric, stage, np.asarray(start, dtype))

    def _first_trail(self) -> np.ndarray | None:
        """For local searches: each row's last bestmatch (row, column) and how far it then moved."""
        return np.full((3, self.count), np.nan) if SEARCHES[self.settings.search] else None

    def _limits(self, data: Summary) -> list[np.ndarray]:
        """How far a kernel's negative rim may push a neuron."""
        endless = np.full(data.width, np.inf)
        return [data.low, data.high] if self._kernel.repels else [-endless, endless]

    def _start(self, data: Summary, grid: Grid) -> np.ndarray:
        return STARTS[self.settings.init](data, grid, self._random)

    @property
    def progress(self) -> float:
        return self._work[self.done - 1] / self._work[-1]

    @cached_property
    def _work(self) -> np.ndarray:
        return np.cumsum([self._plan(e).stage.grid.size for e in range(self.settings.epochs)])

    def weights(self) -> np.ndarray:
        """The full map as it stands."""
        full = self.learner.stage.full
        vectors = self.learner.vectors(Stage(full, full))
        return (self._span.expand(vectors) if self._span else vectors).reshape(*full.shape, -1)

    def winners(self) -> np.ndarray | None:
        """The neuron of the full map on which the last epoch found each row, if it kept track."""
        if self._trail is None:
            return None
        return self.learner.stage.full.index(*np.rint(self._trail[:2]).astype(int))

    def state(self) -> dict[str, np.ndarray]:
        """All that `restore` needs to go on from here to the same end."""
        state = {"done": np.array(self.done), "vectors": self.learner.vectors(self.learner.stage)}
        return state if self._trail is None else state | {"trail": self._trail.copy()}

    def fits(self, state: dict[str, np.ndarray]) -> bool:
        """Another release may have run the same epoch on another working map."""
        return len(state["vectors"]) == self._plan(int(state["done"]) - 1).stage.grid.size

    def restore(self, state: dict[str, np.ndarray]) -> None:
        self.done = int(state["done"])
        self._leave_span(self.done - 1)
        vectors = state["vectors"]
        if self._span and vectors.shape[1] > len(self._span.axes):
            vectors = self._span.reduce(vectors)
        self.learner.place(self._plan(self.done - 1).stage, vectors)
        if self._trail is not None:
            self._trail = state["trail"].copy()

    def epoch(self) -> float:
        """Run the next epoch; return the mean distance from its rows to their winners."""
        settings, plan = self.settings, self._plan(self.done)
        self._leave_span(self.done)
        if plan.stage.full != self.learner.stage.full:
            self.learner.place(plan.stage, _grown(self.weights(), *plan.stage.full.shape))
        self.learner.move_to(plan.stage)
        self._bits.state = self._seeded  # cheaper than a generator of its own
        self._bits.advance((self.done + 1) * EPOCH_STRIDE)
        self._around, self._windows = self._neighbourhood(plan), self._search_windows(plan)

        algorithm = ALGORITHMS[settings.algorithm]
        if algorithm.block == "row" or (settings.algorithm == "hybrid" and self._few_win(plan)):
            blocks = self._online(plan)
        else:
            blocks = self._batch(plan, algorithm)
        rows, winners, costs = zip(*blocks, strict=True)
        if self._trail is not None:
            _follow(self._trail, plan.stage, np.concatenate(rows), np.concatenate(winners))
        self.done += 1
        # A streamed batch has one cost that stands for all its rows.
        means = (self.learner.metric.distances(each).sum(dtype=float) / len(each) for each in costs)
        lengths = list(map(len, rows))
        return float(sum(map(operator.mul, means, lengths)) / sum(lengths))

    def _leave_span(self, epoch: int) -> None:
        if self._span and not self._span.exact and epoch >= self._first_lasting:
            metric, stage = self.learner.metric, self.learner.stage
            vectors, self._span = self._span.expand(self.learner.vectors(stage)), None
            self.learner = Learner(self._data, metric, stage, vectors)

    def _plan(self, epoch: int) -> Plan:
        coarse = self._coarse and (epoch > 0 or not self._starts_full)
        return plan_epoch(self.settings, self.grid, self.count, epoch, self._first_lasting, coarse)

    def _neighbourhood(self, plan: Plan) -> Neighbourhood:
        # Where rows are few, a neuron hangs on the faint tails from the winners around it.
        apart = min(math.sqrt(self.grid.size / self.count), 2 * CUTOFF * plan.radius)
        spare = math.inf if self.settings.exact else apart
        return Neighbourhood(plan.stage, self._kernel, plan.radius, spare, self._bounds)

    def _search_windows(self, plan: Plan) -> Windows | None:
        """Where to search in this epoch, or None for everywhere."""
        if self._trail is None or not self.done or not (reach := SEARCHES[self.settings.search]):
            return None
        cells = reach(plan.radius, self.settings.search_constant, self._trail[2])
        return windows_around(self._trail, plan.stage, cells)

    def _step_order(self, batch: int) -> StepOrder:
        """Scattered over the map: steps that sweep it, or follow the data, drag it along."""
        columns = self.learner.stage.grid.columns
        return lambda at: ((at // columns * SCATTER[0] + at % columns * SCATTER[1]) % 1).argsort()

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
            return self.learner.search_windows(rows, self._windows, self._around.stencil)
        return self.learner.search(rows, self._recall(plan, self.count))

    def _recall(self, plan: Plan, total: int) -> float:
        """The share of true bestmatches to find, in an epoch of `total` rows."""
        exact = self.settings.exact or self.settings.search != "auto" or total <= FEW_ROWS
        return 1 if exact else plan.accuracy.recall

    def _few_win(self, plan: Plan) -> bool:
        winners, _ = self._search(np.arange(self.count), plan)
        possible = min(self.count, plan.stage.grid.size)
        return int(np.count_nonzero(np.bincount(winners))) < self.settings.threshold * possible

    def _batches(self, plan: Plan, algorithm: Algorithm) -> Iterable[Any]:
        if algorithm.update == "rows":
            return [self._order(self.count)]
        found = batches(self.settings, self.count, self._random, plan.share)
        return found if self._streams else (batch.rows for batch in found)

    def _batch(self, plan: Plan, algorithm: Algorithm) -> Iterator[Found]:
        around = self._around
        for batch, rows in enumerate(self._batches(plan, algorithm)):
            winners, costs = self._search(rows, plan)
            if algorithm.update == "rows":
                self.learner.pull_to_rows(rows, winners, around.stencil, plan.rate)
            elif algorithm.update == "means":
                order = self._step_order(batch)
                self.learner.pull_to_means(rows, winners, around.stencil, plan.rate, order)
            else:
                rate = 1 if algorithm.update == "average" else plan.rate
                self.learner.average(rows, winners, around, rate)
            yield rows, winners, costs

    def _online(self, plan: Plan) -> Iterator[Found]:
        grid, learner, step = plan.stage.grid, self.learner, (self._around.stencil, plan.rate)
        assert isinstance(learner, Learner)
        if self.settings.exact or self._windows:
            rows = self._order(self.count)
            windows = self._windows or Windows.around(grid, np.zeros(self.count), WHOLE_MAP)
            yield rows, *learner.search_windows(rows, windows, *step)
            return

        turn = _rows_per_turn(grid, *step)
        count = self.count
        if self.settings.permute and self._trail is None:
            count = int(min(count, max(plan.accuracy.epoch_turns * turn, SHORTEST_EPOCH)))
        rows, steps = self._order(count), Steps.on(grid, *step, plan.accuracy.recheck)

        def size_after(done: int) -> int:
            return max(int(plan.block_turns(done / turn) * turn), SHORTEST_BLOCK)

        yield from learner.learn_in_blocks(rows, size_after, self._recall(plan, count), steps)


def windows_around(trail: np.ndarray, stage: Stage, reach: Any, right: int = 0) -> Windows:
    """Squares around the rows' last bestmatches; `reach` is in the full map's cells."""
    grid, (width, height), (row, column, _) = stage.grid, stage.scale, trail
    centres = grid.index(np.rint(row / height).astype(int), np.rint(column / width).astype(int))
    cells = np.minimum(np.ceil(reach / min(width, height)), max(grid.shape))
    return Windows.around(grid, centres, np.nan_to_num(cells, nan=WHOLE_MAP), right)


def _follow(trail: np.ndarray, stage: Stage, rows: np.ndarray, winners: np.ndarray) -> None:
    places = np.array(np.divmod(winners, stage.grid.columns)).T * stage.scale[::-1]
    steps = np.abs(places - trail[:2, rows].T)
    if stage.grid.wraps:
        steps = np.minimum(steps, stage.full.shape - steps)
    trail[:2, rows], trail[2, rows] = places.T, steps.max(axis=1)


def _grown(weights: np.ndarray, rows: int, columns: int) -> np.ndarray:
    """The vectors, with a new column and row at even intervals: the mean of the two beside it."""
    for axis, size in (1, columns), (0, rows):
        if added := size - weights.shape[axis]:
            every = max(weights.shape[axis] // added, 1)
            group, place = np.divmod(np.arange(size), every + 1)
            after = group * every + place
            beside = (
                weights.take(at, axis, mode="wrap") for at in (after - (place == every), after)
            )
            weights = np.add(*beside) / 2
    return weights.reshape(rows * columns, -1)


def _rows_per_turn(grid: Grid, stencil: Stencil, rate: float) -> float:
    return grid.size / (max(rate, 1e-9) * np.abs(stencil.strengths[0]).sum())
