"""The weights under training, and the steps that algorithms are made of."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, Protocol

import numpy as np

from esom.core.grid import ACROSS, DOWN
from esom.kernels import averaging, learning, online
from esom.kernels.arrays import aligned, contiguous, padded
from esom.kernels.learning import Stencil, Windows
from esom.kernels.metric import Metric, get_metric
from esom.kernels.online import Steps
from esom.kernels.tiles import Tiles
from esom.parallel import LONGEST_CALL, in_parallel, limit_threads, short_slices
from esom.training.stage import Neighbourhood, Stage

AUDITED_ROWS = 128
ROWS_PER_AUDIT = 8192
# From the winners, listed as they first won, to the indices that put them in the order of steps.
StepOrder = Callable[[np.ndarray], np.ndarray]


def audited_rows(count: int) -> np.ndarray:
    return np.random.default_rng(0).integers(count, size=AUDITED_ROWS)


class BatchLearner(Protocol):
    """What the batch algorithms need; `Learner` says what each step means.

    Each update is given the rows and winners of the search just before it. Winners and costs may
    be arrays of any kind that numpy's functions accept.
    """

    metric: Metric
    stage: Stage

    def __init__(self, data: Any, metric: Metric, stage: Stage, vectors: np.ndarray) -> None: ...
    def place(self, stage: Stage, vectors: np.ndarray) -> None: ...
    def vectors(self, stage: Stage) -> np.ndarray: ...
    def move_to(self, stage: Stage) -> None: ...
    def search(self, rows: np.ndarray, recall: float) -> tuple[Any, Any]: ...
    def pull_to_rows(self, rows: Any, winners: Any, stencil: Stencil, rate: float) -> None: ...
    def pull_to_means(
        self, rows: Any, winners: Any, stencil: Stencil, rate: float, order: StepOrder
    ) -> None: ...
    def average(self, rows: Any, winners: Any, around: Neighbourhood, rate: float) -> None: ...


class Learner:
    """Holds the data and the working map in memory. `rows` are always indices into the data."""

    def __init__(self, data: np.ndarray, metric: Metric, stage: Stage, vectors: np.ndarray) -> None:
        self.data, self.probes, self.metric = data, contiguous(metric.probes(data)), metric
        self.width = data.shape[1]
        self._counts = averaging.count_columns(self.width, metric.gaps)
        self._audited, self._until_audit = audited_rows(len(data)), 0
        self.place(stage, vectors)

    def place(self, stage: Stage, vectors: np.ndarray) -> None:
        self.stage, self.weights = stage, padded(vectors, self.data.dtype)
        self._tiles: Tiles | None = None
        self._tiles_are_current = False

    def vectors(self, stage: Stage) -> np.ndarray:
        """The weights as they are on any stage, as neurons x columns."""
        return self._resampled(stage)[:, : self.width].copy()

    def move_to(self, stage: Stage) -> None:
        """Begin an epoch on this stage."""
        self._until_audit = 0
        if stage != self.stage:
            self._tiles, self._tiles_are_current = None, False
            self.stage, self.weights = stage, self._resampled(stage)

    def _resampled(self, stage: Stage) -> np.ndarray:
        if stage == self.stage:
            return self.weights
        sources, shares = stage.blend_from(self.stage)
        weights = aligned((stage.grid.size, self.weights.shape[1]), self.weights.dtype)
        in_parallel(
            lambda at: learning.mix(self.weights, sources, shares, weights, (at.start, at.stop)),
            len(weights),
            16 * weights.size,
        )
        return weights

    def search(self, rows: np.ndarray, recall: float) -> tuple[np.ndarray, np.ndarray]:
        """Winners and their costs, by a search that is right for about this share of the rows."""
        tiles = self._prepare_search(len(rows), recall)
        winners, costs = tiles.search(self.probes, rows, self._radius_factor)
        return winners[:, 0], costs[:, 0]

    def _prepare_search(self, count: int, recall: float) -> Tiles:
        """Bring the tiles and the radius factor up to date, for a search of `count` rows."""
        if self._tiles is None:
            self._tiles = Tiles(self.stage.grid, self.width, self.data.dtype, self.metric)
        if not self._tiles_are_current:
            self._tiles.fill(self.weights)
            self._tiles_are_current = True
        if recall == 1:
            self._radius_factor = self.metric.exact_factor
        elif self._until_audit <= 0:  # measure the factor that the map needs as it is now
            needed = self._tiles.factors_needed(self.probes, self._audited)
            self._radius_factor = min(
                float(np.sort(needed)[int(recall * AUDITED_ROWS)]), self.metric.exact_factor
            )
            self._until_audit = ROWS_PER_AUDIT
        self._until_audit -= count
        return self._tiles

    def learn_in_blocks(
        self, rows: np.ndarray, size_after: Callable[[int], int], recall: float, steps: Steps
    ) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """Online learning, in which a block of rows is searched on the map as it was before."""
        step_work, done = self._update_work(1, steps.stencil), 0
        while done < len(rows):
            size = min(size_after(done), math.ceil(LONGEST_CALL / step_work))
            # The map settles as the epoch goes on, so audits may grow rarer.
            some = rows[done : done + math.ceil(max(done, ROWS_PER_AUDIT) / size) * size]
            tiles = self._prepare_search(len(some), recall)
            data = self.probes, self.data
            yield online.learn(tiles, self.weights, self._radius_factor, steps, data, some, size)
            done += len(some)

    def search_windows(
        self, rows: np.ndarray, windows: Windows, stencil: Stencil, rate: float = 0
    ) -> tuple[np.ndarray, np.ndarray]:
        """With a rate this is online learning: each search sees the step of the row before."""
        winners, costs = np.empty(len(rows), np.int32), np.empty(len(rows))
        fixed = get_metric(self.metric.distance, True), self.weights, windows, stencil, float(rate)
        data, work = (self.probes, self.data), self._window_work(rows, windows)
        with limit_threads(1 if rate else None):
            in_parallel(
                lambda at: learning.search_and_pull(
                    *fixed, data, rows[at], (winners[at], costs[at])
                ),
                len(rows),
                work + self._update_work(len(rows), stencil) * bool(rate),
            )
        self._tiles_are_current = False
        return winners, costs

    def pull_to_rows(
        self, rows: np.ndarray, winners: np.ndarray, stencil: Stencil, rate: float
    ) -> None:
        self._update(learning.pull, self.weights, self.data, rows, winners, stencil, rate)

    def pull_to_means(
        self, rows: np.ndarray, winners: np.ndarray, stencil: Stencil, rate: float, order: StepOrder
    ) -> None:
        """One step for each winner, toward the mean of its rows."""
        winners, sums = self._add_up(rows, winners)
        means = np.empty((len(sums), self.width), self.data.dtype)
        with np.errstate(invalid="ignore"):
            np.divide(sums[:, : self.width], sums[:, self._counts], out=means)
        steps = order(winners)
        self._update(learning.pull, self.weights, means, steps, winners[steps], stencil, rate)

    def average(
        self, rows: np.ndarray, winners: np.ndarray, around: Neighbourhood, rate: float
    ) -> None:
        """Move each neuron toward the mean of the rows that reach it, weighted by strength."""
        winners, sums = self._add_up(rows, winners)
        # As streamed rows come, so that both round alike; and neighbours then share the cache.
        order, height = np.argsort(winners), self.stage.grid.rows
        totals = aligned((len(self.weights), sums.shape[1]), self.data.dtype)
        steps = sums.astype(totals.dtype), order, winners[order]
        if around.separates:
            across, down = around.line(ACROSS, around.reach), around.line(DOWN, around.reach)
            spread = partial(averaging.spread_across, totals, across, *steps)
            work = 2 * sums.size * len(across.strengths)
            in_parallel(lambda at: spread((at.start, at.stop)), height, work)
        else:
            self._update(averaging.spread, totals, *steps, around.stencil)
            down = around.line(DOWN, 0)
        step = self.width, self.metric.gaps, around.faintest, float(rate)
        move = partial(averaging.move_to_averages, self.weights, totals, down, step)
        work = totals.size * (4 + len(down.strengths))
        in_parallel(lambda at: move((at.start, at.stop)), height, work)
        self._tiles_are_current = False

    def _add_up(self, rows: np.ndarray, winners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The distinct winners in the order they first won, and their rows' sums and counts."""
        distinct, groups = averaging.number_groups(winners, len(self.weights))
        sums = averaging.no_sums(len(distinct), self.width, self.metric.gaps)
        averaging.add_up(self.data, rows, groups, sums, self.metric.gaps)
        return distinct, sums

    def _update(self, kernel: Any, out: np.ndarray, values: np.ndarray, *steps: Any) -> None:
        """Each thread has its own neurons, and takes the steps that can reach them, in order."""
        rows, winners, stencil, *rate = steps
        margin, work = (stencil.reach + 1) * stencil.columns, self._update_work(len(rows), stencil)

        def take(at: slice, own: slice) -> None:
            near = (winners[at] - own.start + margin) % len(out) < own.stop - own.start + 2 * margin
            some = rows[at][near], winners[at][near]
            kernel(out, stencil, values, *some, *rate, (own.start, own.stop))

        for at in short_slices(len(rows), work):
            in_parallel(partial(take, at), len(out), work * (at.stop - at.start) / len(rows))
        self._tiles_are_current = False

    def _update_work(self, count: int, stencil: Stencil) -> int:
        return 2 * count * len(stencil.shifts) * self.weights.shape[1]

    def _window_work(self, rows: np.ndarray, windows: Windows) -> float:
        reach = windows.reaches[rows].astype(float)
        cells = np.where(reach == learning.WHOLE_MAP, np.inf, (2 * reach + 1) ** 2)
        terms = np.minimum(cells, len(self.weights)).sum() * self.weights.shape[1]
        return terms * (3 + self.metric.effort)
