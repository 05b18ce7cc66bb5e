"""Where the Java tool trains differently from `esom train`: its defaults, and its quirks."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from esom.core.align import align
from esom.core.grid import Grid
from esom.core.numbering import ABSENT, find_keys
from esom.core.results import Bestmatches
from esom.core.statistics import Moments, first_two_axes, variances_along
from esom.core.table import Table
from esom.errors import InputError, SettingsError
from esom.kernels.arrays import whole_vectors
from esom.kernels.learning import Windows, hash_order
from esom.training.choices import ALGORITHMS, STARTS
from esom.training.learner import StepOrder
from esom.training.plan import Plan
from esom.training.run import Run, windows_around
from esom.training.settings import LOCAL_SEARCHES, Settings, rounded
from esom.training.stage import Neighbourhood
from esom.training.summary import Summary

# Of its hash table. The last four are ours, for maps larger than it can train.
TABLE_SIZES = np.array(
    [3, 11, 31, 67, 137, 277, 557, 1039, 1907, 3527, 6421, 12203, 23159, 43853, 82037, 155027,
     286973, 535481, 978821, 4194301, 16777213, 67108859, 268435399]
)  # fmt: skip
FIRST_TABLE = 277
SMALL_JOB = 2e9  # terms of distances; shortcuts would save less than the program takes to start
WIDEST_RADIUS = 46_340  # its square is the last that fits Java's int


@dataclass(frozen=True)
class JavaSettings(Settings):
    starts = (*STARTS, "zero")

    permute: bool = False
    java: bool = True
    full_epochs: int = 0  # before a local search takes over
    keep_bestmatches: bool = False  # never search

    @classmethod
    def _defaults(cls, given: dict[str, Any]) -> dict[str, Any]:
        shorter = min(given.get("rows", cls.rows), given.get("columns", cls.columns))
        return {"start_radius": shorter // 2, "full_epochs": given.get("epochs", cls.epochs)}

    def _check_sense(self) -> None:
        """Java runs what it is given; only what it crashes on is refused."""
        for what in "radius", "rate":
            start, end, cooling = f"start_{what}", f"end_{what}", getattr(self, f"{what}_cooling")
            for name in start, end:
                self._require(name, 0 <= getattr(self, name) <= WIDEST_RADIUS, "from 0 to 46340")
            if cooling in ("exponential", "inverse") and getattr(self, end):
                self._require(start, getattr(self, start) > 0, f"above 0 for {cooling} cooling")
        self._require("k", 0 < self.k < math.inf, "above 0")
        if self.search in LOCAL_SEARCHES and self.topology == "planar" and self.searches_locally:
            raise SettingsError(
                "Java's local searches crash on a planar map; `esom train --search` has them"
            )
        if self.grows and min(self.rows, self.columns) < 100 // self.growth_start:
            raise SettingsError(
                f"{self.growth_start}% of a side is less than a neuron; raise -perc, "
                "or use `esom train --algorithm gesom`"
            )

    @property
    def searches_locally(self) -> bool:
        local = self.search in LOCAL_SEARCHES and self.full_epochs < self.epochs
        return local or self.keep_bestmatches

    def block_size(self, count: int) -> int:
        if self.algorithm != "kbatch":
            return count
        if not (size := rounded(self.k * count)):
            raise SettingsError(f"-k {self.k} of {count} rows leaves no row for a batch")
        return min(size, count)

    def block_starts(self, count: int) -> list[int]:
        return [0, *range(self.block_size(count) + 1, count, self.block_size(count))]

    def _cool(self, cooling: str, start: float, end: float, epoch: int, epochs: int) -> float:
        if cooling == "lead" and epoch < epochs - 1:
            lead = epochs // 5
            return start + (end - start) * min(max(epoch - lead, 0) / (epochs - 2 * lead), 1)
        if cooling == "exponential" and epoch < epochs - 1:
            end = end or start / 10
        return super()._cool(cooling, start, end, epoch, epochs)


class JavaRun(Run):
    settings: JavaSettings

    def __init__(self, data: np.ndarray, grid: Grid, settings: Settings, *rest: Any) -> None:
        work = len(data) * grid.size * whole_vectors(data.shape[1]) * settings.epochs
        small = work < SMALL_JOB * (1 if ALGORITHMS[settings.algorithm].block == "row" else 4)
        super().__init__(data, grid, replace(settings, exact=settings.exact or small), *rest)

    def _first_trail(self) -> np.ndarray | None:
        """Snapshots hold the bestmatches of training, which the fast path has only roughly."""
        settings = self.settings
        return np.zeros((3, self.count)) if settings.exact or settings.searches_locally else None

    def place_rows(self, table: Table, bestmatches: Bestmatches) -> None:
        """Start from these bestmatches, and not with all rows on the first neuron."""
        bestmatches = align(bestmatches, self.learner.stage.full, table)
        if (missing := (places := find_keys(table.keys, bestmatches.keys)) == ABSENT).any():
            raise InputError(f"key {table.keys[missing][0]} has no bestmatch", bestmatches.origin)
        if self._trail is not None:
            self._trail[:2] = bestmatches.positions[places].T

    def _limits(self, data: Summary) -> list[np.ndarray]:
        return [np.full(data.width, -np.inf), np.full(data.width, np.inf)]

    def _start(self, data: Summary, grid: Grid) -> np.ndarray:
        """Its pca start spans two variances each way, the first down the rows."""
        if self.settings.init == "zero":
            return np.zeros((grid.size, data.width))
        if self.settings.init != "pca":
            return super()._start(data, grid)
        (mean, axes), stage = _components(data.rows), self._plan(0).stage
        axes *= np.linalg.norm(axes, axis=1, keepdims=True) * self.count / max(self.count - 1, 1)
        middle = np.array(stage.full.shape) // 2 - 0.5
        cells = np.column_stack(np.divmod(np.arange(grid.size), grid.columns)) * stage.scale[::-1]
        return mean + 2 * np.einsum("ij,jk->ik", (cells / middle - 1)[:, : len(axes)], axes)

    def _neighbourhood(self, plan: Plan) -> Neighbourhood:
        steps = ALGORITHMS[self.settings.algorithm].update in ("rows", "means")
        if not (steps and self.grid.wraps and self._kernel.bounded) or self.grid.hexagonal:
            return super()._neighbourhood(plan)
        return Neighbourhood(
            plan.stage, self._kernel, plan.radius, math.inf, self._bounds, _overlapping
        )

    def _search_windows(self, plan: Plan) -> Windows | None:
        settings, constant = self.settings, self.settings.search_constant
        if self._trail is None or not settings.searches_locally:
            return None
        if settings.keep_bestmatches:
            return windows_around(self._trail, plan.stage, 0)
        if self.done < settings.full_epochs:
            return None
        faster = plan.stage.full.columns // 2 if self.done == 1 else constant
        quick = {"quick": plan.radius, "quick2": 2 * plan.radius, "constant": 0}
        reach = quick[settings.search] + constant if settings.search in quick else faster
        return windows_around(self._trail, plan.stage, reach, plan.stage.grid.columns // 2)

    def _step_order(self, batch: int) -> StepOrder:
        if self.learner.stage.grid != self.learner.stage.full:
            return super()._step_order(batch)  # its table would list so few neurons in a sweep
        sizes = TABLE_SIZES if self.done or batch else TABLE_SIZES[TABLE_SIZES >= FIRST_TABLE]
        return lambda winners: hash_order(winners, sizes)


def _overlapping(grid: Grid, width: float, height: float) -> tuple[np.ndarray, ...]:
    """As `Grid.around`, but the two ways round the toroid meet, and to the right they overlap."""
    rows, columns = min(math.floor(height + 1e-9), grid.rows // 2), math.floor(width + 1e-9)
    down = np.arange(-rows, rows + 1)
    across = np.arange(-min(columns, grid.columns // 2), columns + 1)
    return down, across, np.minimum(abs(across), abs(grid.columns - across)), down[None, :, None]


def _components(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean and the first two principal axes, of all rows and not of a sample."""
    mean = Moments.of(rows).mean
    return mean, first_two_axes(rows, mean)


def shape_for(table: Table, neurons: int) -> tuple[int, int]:
    """About so many neurons, with sides that follow the two largest variances of the data."""
    first, second = variances_along(_components(table.values)[1])
    if not (rows := rounded(math.sqrt(neurons * second / (first or 1)))):
        raise InputError("the rows lie on a line, which gives no size; use -r and -c", table.origin)
    return rows, rounded(neurons / rows)
