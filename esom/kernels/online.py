"""Online learning by blocks: search for all rows of a block at once, then take their steps.

The steps are taken by bands of map rows, first in every other band and then in the rest. Bands are
so high that two of a kind reach no common neuron, so threads can work on them side by side.
"""

from typing import NamedTuple

import numpy as np

from esom.core.grid import Grid
from esom.kernels.arrays import copy_row
from esom.kernels.jit import kernel, section
from esom.kernels.layout import Layout, fill
from esom.kernels.learning import Stencil, pull_around, search_square
from esom.kernels.metric import Metric, with_gaps
from esom.kernels.queues import SHORTEST_CHUNK, Scratch
from esom.kernels.scans import find_homes, search_chunk
from esom.kernels.team import MOST_PIECES, TAKEN, Member, as_team, claim, meet, share, stopped

MOST_BANDS = 64
WORTH_SORTING = 8  # groups
LONGEST_BLOCK = SHORTEST_CHUNK * MOST_PIECES // 2


class Steps(NamedTuple):
    """How the rows of an epoch move the map."""

    stencil: Stencil
    rate: float
    recheck: bool  # whether a row first checks its winner's neighbours as they are by then
    cells: np.ndarray  # Grid.padded, for that
    bands: np.ndarray  # the first neuron of each, and the end

    @classmethod
    def on(cls, grid: Grid, stencil: Stencil, rate: float, recheck: bool) -> "Steps":
        pairs = min(grid.rows // max(4 * (stencil.reach + recheck), 2), MOST_BANDS // 2)
        count = 2 * pairs if pairs > 1 else 1
        bands = np.array([band * grid.rows // count * grid.columns for band in range(count + 1)])
        cells = grid.padded(1, 1) if recheck else np.empty((0, 0), np.int32)
        return cls(stencil, float(rate), recheck, cells, bands)


class OnlineBatch(NamedTuple):
    """Rows to learn in blocks of a size, and what the team finds out about them."""

    probes: np.ndarray
    targets: np.ndarray
    rows: np.ndarray
    size: int
    homes: np.ndarray
    # In the order of the search, which within a block is that of the homes.
    searched: np.ndarray
    winners: np.ndarray
    costs: np.ndarray

    @classmethod
    def of(
        cls, probes: np.ndarray, targets: np.ndarray, rows: np.ndarray, size: int
    ) -> "OnlineBatch":
        homes, winners = np.zeros(len(rows), np.int32), np.empty((len(rows), 1), np.int32)
        found = np.empty_like(rows), winners, np.empty(winners.shape, probes.dtype)
        return cls(probes, targets, rows, min(size, len(rows), LONGEST_BLOCK), homes, *found)

    @property
    def blocks(self) -> int:
        return -(-len(self.rows) // self.size)


def learn(
    metric: Metric,
    weights: np.ndarray,
    layout: Layout,
    radius_factor: float,
    steps: Steps,
    batch: OnlineBatch,
    work: float,
) -> None:
    """The layout is up to date before and after."""

    def work_as(member: Member) -> None:
        vector = np.full(weights.shape[1], np.nan, weights.dtype)
        sorting = np.empty((3, max(batch.size, len(layout.groups))), np.intp)
        own = Scratch.of(layout), vector, sorting
        _learn(member, metric, weights, layout, radius_factor, steps, batch, *own)

    as_team(work_as, work, batch.blocks)


@kernel
def _learn(
    member: Member,
    metric: Metric,
    weights: np.ndarray,
    layout: Layout,
    radius_factor: float,
    steps: Steps,
    batch: OnlineBatch,
    scratch: Scratch,
    vector: np.ndarray,
    sorting: np.ndarray,
) -> None:
    probes, _, rows, size, homes, searched, winners, costs = batch
    in_order, places, starts = sorting[0], sorting[1], sorting[2, : len(layout.groups)]
    kinds, bands = min(len(steps.bands) - 1, 2), len(steps.bands) // 2
    for first in range(0, len(rows), size):
        count = min(size, len(rows) - first)
        chunks = -(-count // (len(scratch.nearest) * member.size)) * member.size
        # Sorted by home, a member's rows need the part of the map that its own cache holds.
        if len(layout.groups) > WORTH_SORTING:
            for turn in range(chunks):
                piece = claim(member, turn, chunks)
                if piece != TAKEN:
                    at = share(piece, chunks, first, count)
                    find_homes(metric, layout, scratch, probes, rows[at], homes[at])
            meet(member, chunks)
        if stopped(member):
            return
        _sort(rows[first : first + count], homes[first:], starts, places, in_order)

        for turn in range(chunks):
            piece = claim(member, turn, chunks)
            if piece != TAKEN:
                at = share(piece, chunks, first, count)
                for i in range(at.start, at.stop):
                    searched[i] = in_order[i - first]
                best = winners[at], costs[at]
                search_chunk(metric, layout, scratch, probes, searched[at], radius_factor, best)
        meet(member, chunks)

        for kind in range(kinds):
            odd = (kind + first // size) % kinds  # neither kind always has the last word
            for turn in range(bands):
                piece = claim(member, turn, bands)
                if piece != TAKEN:
                    band = 2 * piece + odd
                    _step(metric, weights, steps, batch, first, places[:count], band, vector)
            meet(member, bands)

        for turn in range(member.size):
            piece = claim(member, turn, member.size)
            if piece != TAKEN:
                at = share(piece, member.size, 0, len(layout.groups))
                fill(metric, layout, weights, at.start, at.stop)
        meet(member, member.size)


@section
def _sort(
    rows: np.ndarray, homes: np.ndarray, starts: np.ndarray, places: np.ndarray, out: np.ndarray
) -> None:
    """Write the rows out in the order of their homes, and note the place of each."""
    for home in range(len(starts)):
        starts[home] = 0
    for i in range(len(rows)):
        places[i] = starts[homes[i]]
        starts[homes[i]] += 1
    total = 0
    for home in range(len(starts)):
        starts[home], total = total, total + starts[home]
    for i in range(len(rows)):
        places[i] += starts[homes[i]]
        out[places[i]] = rows[i]


@section
def _step(
    metric: Metric,
    weights: np.ndarray,
    steps: Steps,
    batch: OnlineBatch,
    first: int,
    places: np.ndarray,
    band: int,
    vector: np.ndarray,
) -> None:
    """Take the steps of those rows whose winner lies in the band."""
    stencil, low, high = steps.stencil, steps.bands[band], steps.bands[band + 1]
    for i in range(len(places)):
        winner = np.intp(batch.winners[np.uintp(first + places[i]), 0])
        if np.uintp(winner - low) < np.uintp(high - low):
            if steps.recheck:
                copy_row(batch.probes, batch.rows[first + i], vector)
                winner, _ = search_square(
                    with_gaps(metric), weights, vector, steps.cells, stencil.columns, winner, 1, 0
                )
            copy_row(batch.targets, batch.rows[first + i], vector)
            pull_around(weights, stencil, vector, winner, steps.rate, (0, len(weights)))
