"""What each epoch does, settled before the first.

A map forgets: once the learning steps that a neuron has taken add up to 1, which we call a turn,
about a third of its old weights is left. An epoch that is followed by several turns only has to
hand on the map's order, so the fast path may run it roughly. The others leave lasting marks.
"""

import math
from typing import NamedTuple

from esom.core.grid import Grid
from esom.training.choices import ALGORITHMS, KERNELS
from esom.training.settings import Settings
from esom.training.stage import Stage

TURNS_TO_FORGET = 4
NEURONS_PER_ROW = 4
GENTLE_FALL = 2.5
RUNG = 1.3  # between the spacings of rough epochs; a new working map costs more than a small epoch


class Care(NamedTuple):
    fineness: float  # of the working map, as a multiple of the kernel's detail
    found: float  # the share of rows whose true bestmatch the search must find
    block_turns: float  # online: how stale the map may be on which a block of rows is searched
    epoch_turns: float  # online: after how many turns an epoch skips its remaining rows
    look_again: bool  # online: whether each row then checks its winner's neighbours as they are


ROUGH = Care(fineness=1, found=0.9, block_turns=1, epoch_turns=20, look_again=False)
LASTING = Care(fineness=2, found=0.98, block_turns=0.25, epoch_turns=math.inf, look_again=True)


class Plan(NamedTuple):
    stage: Stage
    radius: float
    rate: float
    care: Care


def plan_epoch(
    settings: Settings, grid: Grid, count: int, epoch: int, first_lasting: int, coarse: bool
) -> Plan:
    care = LASTING if epoch >= first_lasting else ROUGH
    radius = settings.radius(epoch)
    spacing = radius / KERNELS[settings.kernel].detail / care.fineness
    if care is ROUGH and spacing > 1:
        spacing = RUNG ** round(math.log(spacing, RUNG))
    if ALGORITHMS[settings.algorithm].update == "means":
        # Each winner counts once, so rows must not share winners merely for lack of neurons.
        room = grid.size / (NEURONS_PER_ROW * settings.block_size(count))
        spacing = min(spacing, math.sqrt(room))
        care = care._replace(found=1) if room < 1 else care
    # After a steep fall of the radius, the rows crowd on a few neurons of a map that is too smooth.
    if epoch and (fall := settings.radius(epoch - 1) / max(radius, 1)) > GENTLE_FALL:
        care = care._replace(block_turns=care.block_turns * (GENTLE_FALL / fall) ** 2)
    stage = Stage.with_spacing(grid, spacing if coarse and epoch < settings.epochs - 1 else 1)
    return Plan(stage, radius, settings.rate(epoch), care)


def first_lasting_epoch(settings: Settings, grid: Grid, count: int) -> int:
    """The first epoch of training on `count` rows that the later ones do not wipe out."""
    algorithm, turns = ALGORITHMS[settings.algorithm], 0.0
    if algorithm.update == "average":  # an epoch is one turn
        return settings.epochs - TURNS_TO_FORGET
    updates = float(count)
    if algorithm.update == "means":  # one update a block for each neuron that wins
        size = settings.block_size(count)
        updates = grid.size * -math.expm1(-size / grid.size) * count / size
    for epoch in reversed(range(settings.epochs)):
        # A neighbourhood's strengths add up to about 2 r^2, or less under a sharp kernel.
        area = 2 * settings.radius(epoch) ** 2 * min(1, (4 / KERNELS[settings.kernel].detail) ** 3)
        turns += updates * settings.rate(epoch) * min(1, area / grid.size)
        if turns >= TURNS_TO_FORGET:
            return epoch
    return 0
