"""What each epoch does, and on which working map, settled before the first.

A map forgets: once the learning steps that a neuron has taken add up to 1, which we call a turn,
about a third of its old weights is left. An epoch that is followed by several turns only has to
hand on the map's order, so the fast path may run it roughly. The others leave lasting marks.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from esom.core.grid import Grid
from esom.training.choices import ALGORITHMS, KERNELS
from esom.training.settings import Settings
from esom.training.stage import Stage

TURNS_TO_FORGET = 4
NEURONS_PER_ROW = 4
LONE = 20  # neurons a row
CROWD = 16  # rows of a batch for each neuron
ROWS_PER_MEAN = 200  # that a rough epoch needs, of a neighbourhood or of one winner
SHORTEST_EPOCH = 2048  # rows; on fewer, outliers and the map's slow unfolding are cut short
FEW_ROWS = 1024  # an exact search for so few costs less than measuring how to shorten it
GENTLE_FALL = 2.5
UNSHUFFLED_CROWDING = 8
# Between the spacings of rough epochs; a new working map costs more than a small epoch.
SPACING_RATIO = 1.3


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
    fall: float  # of the radius since the epoch before, as a ratio

    def block_turns(self, turns_done: float) -> float:
        """After a steep fall, rows crowd on a few neurons until the smooth map has spread out."""
        caution = (GENTLE_FALL / max(self.fall, GENTLE_FALL)) ** 2
        return self.accuracy.block_turns * min(caution * (1 + turns_done), 1)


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
    fall = settings.radius(epoch - 1) / max(radius, 1) if epoch else 1
    stage = Stage.with_spacing(grid, spacing if coarse and epoch < settings.epochs - 1 else 1)
    share = 1.0
    if sampled and update == "means":  # as many rows for each neuron as the full map has
        share = stage.grid.size * max(1 / grid.size, 1 / NEURONS_PER_ROW / block)
        share = min(share, ROWS_PER_MEAN * stage.grid.size / block)
    elif sampled and update == "average":
        share = ROWS_PER_MEAN * grid.size / min(max(_area(settings, epoch), 1), grid.size) / count
    share = min(max(share, SHORTEST_EPOCH / count), 1)
    return Plan(stage, radius, settings.rate(epoch), accuracy, share, fall)


def starts_full(settings: Settings, grid: Grid, shape: tuple[int, ...]) -> bool:
    """Whether the first epoch needs the full map, because that holds each row several times.

    Then each row wins its own copy, which orders `kohonen` better than a coarse map's few samples.
    It shows from 3 neurons a row in many columns, and from more neurons in few.
    """
    count, width = shape
    sampled = settings.algorithm == "kohonen" and settings.init == "sample"
    return sampled and count <= FEW_ROWS and grid.size / count >= max(3, 40 / width)


def needs_float64(settings: Settings, grid: Grid, count: int) -> bool:
    """Around a lone row, `kohonen` leaves neurons that differ only in their last digits."""
    return settings.exact or (settings.algorithm == "kohonen" and grid.size > LONE * count)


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
