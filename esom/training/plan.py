"""What each epoch does, and on which working map, settled before the first.

A map forgets: once the learning steps that a neuron has taken add up to 1, which we call a turn,
about a third of its old weights is left. An epoch that is followed by several turns only has to
hand on the map's order, so the fast path may run it roughly. The others leave lasting marks.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from esom.core.grid import Grid
from esom.kernels.learning import Stencil
from esom.training.choices import ALGORITHMS, KERNELS, Kernel
from esom.training.settings import Settings

SHORTEST_SIDE = 8  # fewer neurons cannot hold a map's order
CUTOFF = 3.5  # sigmas at which the fast path cuts an unbounded kernel off

TURNS_TO_FORGET = 4
NEURONS_PER_ROW = 4
CROWD = 16  # rows of a batch for each neuron
ROWS_PER_MEAN = 200  # that a rough epoch needs, of a neighbourhood or of one winner
SHORTEST_EPOCH = 2048  # rows; on fewer, outliers and the map's slow unfolding are cut short
GENTLE_FALL = 2.5
UNSHUFFLED_CROWDING = 8
# Between the spacings of rough epochs; a new working map costs more than a small epoch.
SPACING_RATIO = 1.3


@dataclass(frozen=True)
class Stage:
    """The working map of an epoch.

    While the radius is r, a map holds no detail much finer than r. So the fast path trains a coarse
    map that spans the full one, and refines it as the radius cools.
    """

    full: Grid
    grid: Grid

    @classmethod
    def with_spacing(cls, full: Grid, spacing: float) -> "Stage":
        """Neurons at most this many cells of the full map apart."""
        rows, columns = (
            min(side, max(math.ceil(side / max(spacing, 1)), SHORTEST_SIDE)) for side in full.shape
        )
        if full.hexagonal:
            rows = min(full.rows, rows + rows % 2)
        return cls(full, replace(full, rows=rows, columns=columns))

    @cached_property
    def scale(self) -> tuple[float, float]:
        """The width and height of a working cell in cells of the full map."""
        ends = 0 if self.full.wraps else 1  # planar maps share their corners
        height, width = (
            (many - ends) / (few - ends) if few > 1 else 1
            for many, few in zip(self.full.shape, self.grid.shape, strict=True)
        )
        return width, height

    def blend_from(
        self, other: "Stage", arange: Callable = np.arange
    ) -> tuple[np.ndarray, np.ndarray]:
        """For each neuron, the four of the other stage around it, and their shares.

        They are computed where `arange` puts its arrays.
        """
        x, y = self.grid.locate(arange(self.grid.rows)[:, None], arange(self.grid.columns))
        across, down = (own / others for own, others in zip(self.scale, other.scale, strict=True))
        sources, shares = other.grid.blend(x * across, y * down)
        return sources.reshape(-1, 4), shares.reshape(-1, 4)

    def stencil(
        self,
        kernel: Kernel,
        radius: float,
        spare: float,
        bounds: np.ndarray,
        around: Callable[[Grid, float, float], tuple[np.ndarray, ...]] = Grid.around,
    ) -> Stencil:
        """The kernel at this radius, in cells of the full map; `spare` cells delay its cutoff."""
        grid, (width, height) = self.grid, self.scale
        reach = radius if kernel.bounded else min(CUTOFF * radius + spare, 1e9)
        down, across, dx, dy = around(grid, reach / width, reach / height)
        distance = grid.length(dx * width, dy * height)
        if not kernel.bounded:
            scaled = distance / max(radius, 1e-9)
        elif grid.distance == "euclidean":
            scaled = distance**2 / (radius**2 + 1)
        else:
            scaled = distance / (radius + 1)
        strengths = np.where(distance <= reach + 1e-9, kernel.shape(scaled), 0)
        rows, columns = np.nonzero(strengths.any(axis=0))
        down, across = down[rows], across[columns]
        margin_down, margin_across = int(abs(down).max()), int(abs(across).max())
        cells = grid.padded(margin_down, margin_across)
        places = np.arange(cells.size).reshape(cells.shape)[margin_down:, margin_across:]
        return Stencil(
            cells.ravel(),
            places[: grid.rows, : grid.columns].flatten(),
            down * cells.shape[1] + across,
            strengths[[[0], [-1]], rows, columns],
            grid.columns,
            margin_down,
            bounds,
        )


class Accuracy(NamedTuple):
    fineness: float  # of the working map, as a multiple of the kernel's detail
    recall: float  # the share of rows whose true bestmatch the search must find
    block_turns: float  # online: how stale the map may be on which a block of rows is searched
    epoch_turns: float  # online: after how many turns an epoch skips its remaining rows
    recheck: bool  # online: whether each row then checks its winner's neighbours as they are


ROUGH = Accuracy(fineness=1, recall=0.9, block_turns=1, epoch_turns=20, recheck=False)
LASTING = Accuracy(fineness=2, recall=0.98, block_turns=0.25, epoch_turns=math.inf, recheck=True)


class Plan(NamedTuple):
    stage: Stage
    radius: float
    rate: float
    accuracy: Accuracy
    share: float  # of the rows, that the batch algorithms take


def plan_epoch(
    settings: Settings, grid: Grid, count: int, epoch: int, first_lasting: int, coarse: bool
) -> Plan:
    accuracy = LASTING if epoch >= first_lasting else ROUGH
    radius = settings.radius(epoch)
    if settings.grows:
        rows, columns = (settings.side(full, epoch) for full in grid.shape)
        grid = replace(grid, rows=rows, columns=columns)
    spacing = radius / KERNELS[settings.kernel].detail / accuracy.fineness
    if accuracy is ROUGH and spacing > 1:
        spacing = SPACING_RATIO ** round(math.log(spacing, SPACING_RATIO))
    update, block = ALGORITHMS[settings.algorithm].update, settings.block_size(count)
    # A growing map is small by itself, and a plain mean has an edge that a coarse map would blur.
    coarse &= not settings.grows and update != "toward average"
    sampled = coarse and accuracy is ROUGH and settings.permute and settings.search == "auto"
    if update == "means":
        # Each winner counts once, so rows must not share winners merely for lack of neurons, and
        # among very many rows a wrong winner would count far too much.
        roomy = math.sqrt(grid.size / (NEURONS_PER_ROW * block))
        spacing = max(min(spacing, roomy), sampled * spacing / LASTING.fineness)
        if roomy < max(spacing, 1):
            accuracy = accuracy._replace(recall=1 if block > CROWD * grid.size else LASTING.recall)
    if not settings.permute:  # neighbouring rows are often alike, and crowd on a part of the map
        accuracy = accuracy._replace(block_turns=accuracy.block_turns / UNSHUFFLED_CROWDING)
    # After a steep fall of the radius, the rows crowd on a few neurons of a map that is too smooth.
    if epoch and (fall := settings.radius(epoch - 1) / max(radius, 1)) > GENTLE_FALL:
        accuracy = accuracy._replace(block_turns=accuracy.block_turns * (GENTLE_FALL / fall) ** 2)
    stage = Stage.with_spacing(grid, spacing if coarse and epoch < settings.epochs - 1 else 1)
    share = 1.0
    if sampled and update == "means":  # as many rows for each neuron as the full map has
        share = stage.grid.size * max(1 / grid.size, 1 / NEURONS_PER_ROW / block)
        share = min(share, ROWS_PER_MEAN * stage.grid.size / block)
    elif sampled and update == "average":
        share = ROWS_PER_MEAN * grid.size / min(max(_area(settings, epoch), 1), grid.size) / count
    share = min(max(share, SHORTEST_EPOCH / count), 1)
    return Plan(stage, radius, settings.rate(epoch), accuracy, share)


def _area(settings: Settings, epoch: int) -> float:
    """A neighbourhood's strengths add up to about 2 r^2, or less under a sharp kernel."""
    return 2 * settings.radius(epoch) ** 2 * min(1, (4 / KERNELS[settings.kernel].detail) ** 3)


def first_lasting_epoch(settings: Settings, grid: Grid, count: int) -> int:
    """The first epoch of training on `count` rows that the later ones do not wipe out."""
    algorithm, turns = ALGORITHMS[settings.algorithm], 0.0
    if algorithm.update == "average":  # an epoch is one turn
        return settings.epochs - TURNS_TO_FORGET
    if algorithm.update == "toward average":
        turns_left = np.cumsum([*map(settings.rate, reversed(range(settings.epochs)))])
        return max(int(np.count_nonzero(turns_left >= TURNS_TO_FORGET)) - 1, 0)
    updates = float(count)
    if algorithm.update == "means":  # one update a block for each neuron that wins
        size = settings.block_size(count)
        updates = grid.size * -math.expm1(-size / grid.size) * count / size
    for epoch in reversed(range(settings.epochs)):
        turns += updates * settings.rate(epoch) * min(1, _area(settings, epoch) / grid.size)
        if turns >= TURNS_TO_FORGET:
            return epoch
    return 0
