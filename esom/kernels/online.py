"""Online learning by blocks: search for all rows of a block at once, then take their steps.

The steps are taken by bands of map rows, first in every other band and then in the rest. Bands are
so high that two of a kind reach no common neuron, so threads can work on them side by side.
"""

from typing import Any, NamedTuple

import numpy as np

from esom.core.grid import Grid
from esom.kernels.arrays import copy_row, will_read_row
from esom.kernels.jit import Array, address_of, call, kernel, part, unsigned
from esom.kernels.layout import Bench, fill
from esom.kernels.learning import Stencil, pull_around, search_square
from esom.kernels.metric import Metric, get_metric
from esom.kernels.team import MOST_PIECES, NONE, Member, as_team, claim, meet, share, stopped
from esom.kernels.tiles import Found, Scratch, Tiles, search

MOST_BANDS = 64
LONGEST_BLOCK = 32 * MOST_PIECES
SEARCH, FIRST_BANDS, OTHER_BANDS, FILL = range(4)  # what is done for each block
_addresses: dict[Any, tuple[int, int, int]] = {}  # of the kernels that `_learn` calls


class Steps(NamedTuple):
    """How the rows of an epoch move the map."""

    stencil: Stencil
    rate: float
    recheck: bool  # whether a row first checks its winner's neighbours as they are by then
    cells: Array  # Grid.padded, for that
    bands: Array  # the first neuron of each, and the end

    @classmethod
    def on(cls, grid: Grid, stencil: Stencil, rate: float, recheck: bool) -> "Steps":
        pairs = min(grid.rows // max(4 * (stencil.reach + recheck), 2), MOST_BANDS // 2)
        count = 2 * pairs if pairs > 1 else 1
        bands = np.array([band * grid.rows // count * grid.columns for band in range(count + 1)])
        cells = grid.padded(1, 1) if recheck else np.empty((0, 0), np.int32)
        return cls(stencil, float(rate), recheck, cells, bands)


class OnlineBatch(NamedTuple):
    """Rows to learn in blocks of a size, and what the team finds out about them."""

    probes: Array
    targets: Array
    size: int
    rows: Array  # in the order of the search
    turns: Array  # the places in `rows`, in the order of the steps
    found: Found


def learn(
    tiles: Tiles, weights: Array, factor: float, steps: Steps, data: Any, rows: Array, size: int
) -> tuple[Array, Array, Array]:
    """Learn rows of `data`, which is probes and targets; return them with their winners and costs.

    The tiles are up to date before and after.
    """
    layout, size = tiles.layout, min(size, len(rows), LONGEST_BLOCK)
    blocks, found, turns = -(-len(rows) // size), tiles.found(len(rows)), np.arange(len(rows))
    order = tiles.by_home(data[0], rows, size)
    turns[order] = turns.copy()
    batch = OnlineBatch(data[0], data[1], size, rows[order], turns, found)
    metric = get_metric(tiles.metric.distance, True)
    if (kind := (metric, weights.dtype)) not in _addresses:
        _addresses[kind] = (
            address_of(search, layout, Scratch.of(layout), data[0], batch.rows, 0.0, found, (0, 0)),
            address_of(fill, layout, Bench.of(layout), weights, 0, 0),
            address_of(_recheck, metric, weights, weights[0], steps.cells, 0, 0),
        )

    def work_as(member: Member) -> None:
        vector, queue = np.full_like(weights[0], np.nan), np.empty(size, np.intp)
        with tiles.scratch() as scratch:
            own = scratch, Bench.of(layout), vector, queue
            _learn(member, _addresses[kind], (weights, layout, float(factor)), steps, batch, own)

    row_work = tiles.search_work(factor) + 2 * len(steps.stencil.shifts) * weights.shape[1]
    as_team(work_as, len(rows) * row_work + blocks * tiles.fill_work, blocks)
    return batch.rows, found.neurons[:, 0], found.costs[:, 0]


@kernel
def _recheck(metric: Metric, weights: Any, probe: Array, cells: Array, width: int, at: int) -> int:
    return search_square(metric, weights, probe, (cells, width, at, 1, 0))[0]


@kernel
def _learn(
    member: Member, addresses: Any, map: Any, steps: Steps, batch: OnlineBatch, own: Any
) -> None:
    (to_search, to_fill, recheck), (weights, layout, factor) = addresses, map
    (probes, _, size, rows, turns, found), (scratch, bench, vector, queue) = batch, own
    kinds, bands = min(len(steps.bands) - 1, 2), len(steps.bands) // 2
    for first in range(0, len(rows), size):
        count = min(size, len(rows) - first)
        chunks = -(-count // (len(scratch.chunk) * member.size)) * member.size
        for step, pieces in enumerate((chunks, bands, bands * (kinds - 1), member.size)):
            piece = claim(member, pieces)
            while piece != NONE:
                if step == SEARCH:
                    at = share(piece, pieces, first, count)
                    call(to_search, (layout, scratch, probes, rows, factor, found, at))
                elif step == FILL:
                    start, stop = share(piece, pieces, 0, len(layout.groups))
                    call(to_fill, (layout, bench, weights, start, stop))
                else:  # neither kind of band always has the last word
                    band = 2 * piece + (step - FIRST_BANDS + first // size) % kinds
                    block = turns[first : first + count]
                    _step(weights, steps, recheck, batch, block, band, (vector, queue))
                piece = claim(member, pieces)
            meet(member, pieces)
        if stopped(member):
            return


@part
def _step(
    weights: Array, steps: Steps, recheck: int, batch: OnlineBatch, turns: Any, band: int, own: Any
) -> None:
    """Take the steps of those rows whose winner lies in the band."""
    stencil, winners, (vector, queue) = steps.stencil, batch.found.neurons, own
    low, high, length = steps.bands[band], steps.bands[band + 1], 0
    for at in turns:  # no branch, which would be a toss-up
        queue[unsigned(length)] = at
        length += unsigned(winners[unsigned(at), 0] - low) < unsigned(high - low)
    for i in range(length):
        will_read_row(batch.targets, batch.rows[queue[i]])
    for i in range(length):
        row, winner = batch.rows[queue[i]], np.intp(winners[queue[i], 0])
        if steps.recheck:
            copy_row(batch.probes, row, vector)
            winner = call(recheck, (None, weights, vector, steps.cells, stencil.columns, winner))
        copy_row(batch.targets, row, vector)
        pull_around(weights, stencil, vector, winner, steps.rate, (0, len(weights)))
