"""The one epoch loop."""

import math

import numpy as np

from esom.core.grid import Grid
from esom.kernels.arrays import has_gaps, precision
from esom.kernels.learning import WHOLE_MAP, Stencil, Windows
from esom.kernels.metric import get_metric
from esom.training.choices import ALGORITHMS, KERNELS, SEARCHES, STARTS
from esom.training.learner import Learner
from esom.training.settings import Settings
from esom.training.stage import Stage
from esom.training.summary import Summary

STALENESS = 1.0
MEMORY = 20
AUDIT_ROWS = 128
AUDIT_SHARE = 0.95
SHORTEST_BLOCK = 16


class Run:
    def __init__(
        self, data: np.ndarray, grid: Grid, settings: Settings, start: np.ndarray | None
    ) -> None:
        self.settings, self.full = settings, Stage(grid, grid)
        self.coarse = not settings.exact and start is None
        metric = get_metric(settings.distance, has_gaps(data))
        dtype = precision(metric, data)
        data = np.require(data, np.float64 if settings.exact else dtype, "CW")
        stage = self._stage(0)
        if start is None:
            random = np.random.default_rng(settings.seed)
            start = STARTS[settings.init](Summary(data, random), stage.grid, random)
        self.learner = Learner(data, metric, stage, start)

    def _stage(self, epoch: int) -> Stage:
        settings = self.settings
        if not self.coarse or epoch >= settings.epochs - 1:
            return self.full
        return Stage.with_spacing(
            self.full.grid, settings.radius(epoch) / KERNELS[settings.kernel].detail
        )

    def epoch(self, epoch: int) -> float:
        settings, learner = self.settings, self.learner
        stage, rate = self._stage(epoch), settings.rate(epoch)
        learner.move_to(stage)
        stencil = stage.stencil(KERNELS[settings.kernel], settings.radius(epoch), settings.exact)
        random = np.random.default_rng([settings.seed, 1 + epoch])
        count = len(learner.data)
        algorithm = ALGORITHMS[settings.algorithm]
        per_turn = stage.grid.size / (max(rate, 1e-9) * np.abs(stencil.strengths[0]).sum())
        take = count
        if self.coarse and epoch < settings.epochs - 1 and algorithm.block == "row":
            take = min(count, math.ceil(MEMORY * per_turn))
        rows = random.choice(count, take, replace=False) if settings.permute else np.arange(count)
        if settings.exact and algorithm.block == "row":
            w = Windows(
                stage.grid.padded(0, 0),
                np.zeros(count, np.int32),
                np.full(count, WHOLE_MAP, np.int32),
                stage.grid.columns,
            )
            return learner.search_and_pull(rows, w, stencil, rate)[1].mean()
        size = {
            "row": max(SHORTEST_BLOCK, int(STALENESS * per_turn)),
            "part": math.ceil(settings.k * count),
            "all": count,
        }[algorithm.block]
        due, total = 0, 0
        slack = learner.metric.exact_slack
        for first in range(0, len(rows), size):
            block = rows[first : first + size]
            if first >= due and not settings.exact:
                needed = learner.search(
                    random.integers(count, size=AUDIT_ROWS), learner.metric.exact_slack
                )[2]
                slack = float(np.sort(needed)[int(AUDIT_SHARE * AUDIT_ROWS)])
                due = first + 64 * AUDIT_ROWS
            winners, costs, _ = learner.search(block, slack)
            if algorithm.update == "rows":
                learner.pull_to_rows(block, winners, stencil, rate)
            elif algorithm.update == "means":
                learner.pull_to_means(block, winners, stencil, rate)
            else:
                learner.average(block, winners, stencil)
        self.info = stage.grid.shape, len(rows), size, round(slack, 2)
        return total
