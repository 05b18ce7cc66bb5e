"""Which rows of a chunk wait for which panel. A panel is fetched once, for all its rows."""

from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from esom.kernels.jit import part, section
from esom.kernels.lanes import WIDTH, at_most, least, load, minimum, power, store
from esom.kernels.layout import Layout, four
from esom.kernels.metric import Metric, order, panel_costs, unsigned

SHORTEST_CHUNK, LONGEST_CHUNK = 64, 320  # rows
VISITS = 1 << 18  # that a chunk may come to, at 64 bytes each
FEW_GROUPS = 32  # to rule some of them out costs more than it saves
GROUPS, TILES = 0, 1


class Scratch(NamedTuple):
    """One thread's notes on a chunk. A visit is the entry of a row in a group's queue."""

    to_groups: np.ndarray  # for each row, the costs of the groups' centres
    to_tiles: np.ndarray  # for each visit, the costs of the tiles' centres
    group_queues: np.ndarray  # of rows
    group_lengths: np.ndarray
    visitors: np.ndarray  # of one group, the rows that need some of its tiles
    wishes: np.ndarray  # for each of these, a bit for each tile
    visits: np.ndarray  # each row's visit to that group
    tile_queue: np.ndarray  # of rows
    nearest: np.ndarray  # for each row, the tile with the nearest centre so far
    lowest: np.ndarray  # that centre's cost
    spans: np.ndarray  # within which each row looks: first for groups, then for tiles
    leaders: np.ndarray  # for each row, the tile of its best neuron, if that was not its first
    to_leaders: np.ndarray  # the cost of that tile's centre, if it had to be within a span

    @classmethod
    def of(cls, layout: Layout) -> "Scratch":
        groups, dtype = len(layout.group_radii), layout.tiles.dtype
        chunk = min(max(VISITS // groups, SHORTEST_CHUNK), LONGEST_CHUNK)
        visitors, wishes, visits, tile_queue, nearest, leaders = np.empty((6, chunk), np.intp)
        lowest, to_leaders = np.empty((2, chunk), dtype)
        return cls(
            np.empty((chunk, groups), dtype),
            np.empty((chunk * groups, WIDTH), dtype),
            np.empty((groups, chunk), np.uint16),
            np.empty(groups, np.intp),
            visitors,
            wishes,
            visits,
            tile_queue,
            nearest,
            lowest,
            np.empty((2, chunk)),
            leaders,
            to_leaders,
        )


@part
def pick(values: np.ndarray, at: Any) -> Any:
    """Four indices from an array."""
    a, b, c, d = unsigned(at)
    return np.intp(values[a]), np.intp(values[b]), np.intp(values[c]), np.intp(values[d])


@part
def costs_in(metric: Metric, probes: np.ndarray, rows: Any, panels: np.ndarray, panel: int) -> Any:
    return panel_costs(metric, probes, rows, panels, (panel, panel, panel, panel))


@part
def all_costs(
    metric: Metric, probes: np.ndarray, rows: np.ndarray, panels: np.ndarray, out: np.ndarray
) -> None:
    """From each of `rows` to every vector in the panels."""
    for panel in range(len(panels)):
        for start in range(0, len(rows), 4):
            at = four(start, len(rows))
            a, b, c, d = costs_in(metric, probes, pick(rows, at), panels, panel)
            store(out, at[0] * out.shape[1] + panel * WIDTH, a)
            store(out, at[1] * out.shape[1] + panel * WIDTH, b)
            store(out, at[2] * out.shape[1] + panel * WIDTH, c)
            store(out, at[3] * out.shape[1] + panel * WIDTH, d)


@part
def cheapest(costs: np.ndarray, row: int) -> int:
    start = row * costs.shape[1]
    lowest = load(costs, start)
    for at in range(WIDTH, costs.shape[1], WIDTH):
        lowest = minimum(lowest, load(costs, start + at))
    cost = least(lowest)
    for at in range(0, costs.shape[1], WIDTH):
        lanes = at_most(load(costs, start + at), cost)
        if lanes:
            return at + trailing_zeros(lanes)
    return 0


@part
def first_bits(count: int) -> int:
    return (1 << count) - 1


@part
def _within(metric: Metric, costs: Any, radii: Any, span: float, slack: float) -> int:
    """A bit for each of 16 centres that may have a neuron within the span."""
    return at_most(costs, power(radii * slack + span * (1 + 1e-5), order(metric)))


@section
def queue_groups(metric: Metric, layout: Layout, work: Scratch, count: int, slack: float) -> None:
    size = len(layout.group_radii)
    if len(layout.groups) <= FEW_GROUPS:
        for group in range(len(layout.groups)):
            work.group_lengths[group] = count
            for row in range(count):
                work.group_queues[group, row] = row
        return
    for group in range(size):
        work.group_lengths[group] = 0
    for row in range(count):
        for first in range(0, size, WIDTH):
            costs, radii = load(work.to_groups, row * size + first), load(layout.group_radii, first)
            lanes = _within(metric, costs, radii, work.spans[GROUPS, row], slack)
            while lanes:
                group = first + trailing_zeros(lanes)
                lanes &= lanes - 1
                work.group_queues[group, work.group_lengths[group]] = row
                work.group_lengths[group] += 1


@part
def cheapest_tile(group: int, costs: Any) -> int:
    return group * WIDTH + trailing_zeros(at_most(costs, least(costs))) % WIDTH  # 0 if all are NaN


@part
def note_nearest(work: Scratch, row: int, group: int, costs: Any) -> None:
    if at_most(costs, work.lowest[row]):
        work.lowest[row], work.nearest[row] = least(costs), cheapest_tile(group, costs)


@section
def visit_groups(
    metric: Metric, layout: Layout, work: Scratch, probes: np.ndarray, rows: np.ndarray
) -> None:
    """Compare each queued row with the centres of the group's tiles."""
    visit = 0
    for group in range(len(layout.groups)):
        queue, length = work.group_queues[group], work.group_lengths[group]
        for start in range(0, length, 4):
            at = four(start, length)
            a, b, c, d = costs_in(metric, probes, pick(rows, pick(queue, at)), layout.groups, group)
            store(work.to_tiles, (visit + at[0]) * WIDTH, a)
            store(work.to_tiles, (visit + at[1]) * WIDTH, b)
            store(work.to_tiles, (visit + at[2]) * WIDTH, c)
            store(work.to_tiles, (visit + at[3]) * WIDTH, d)
        for entry in range(length):
            note_nearest(
                work, np.intp(queue[entry]), group, load(work.to_tiles, (visit + entry) * WIDTH)
            )
        visit += length


@section
def list_visitors(
    metric: Metric, layout: Layout, work: Scratch, group: int, visit: int, slack: float
) -> tuple[int, int]:
    """For a group whose visits start at this one: how many rows need tiles, and which tiles.

    A row's nearest tile is left out. The lists grow without a branch, which would be a toss-up.
    """
    radii, count, wanted = load(layout.tile_radii, group * WIDTH), 0, 0
    for entry in range(work.group_lengths[group]):
        row, costs = work.group_queues[group, entry], load(work.to_tiles, (visit + entry) * WIDTH)
        done = (work.nearest[row] // WIDTH == group) << (work.nearest[row] % WIDTH)
        lanes = _within(metric, costs, radii, work.spans[TILES, row], slack) & ~done
        work.visitors[np.uintp(count)], work.wishes[np.uintp(count)] = row, lanes
        work.visits[row] = visit + entry
        count, wanted = count + (lanes != 0), wanted | lanes
    return count, wanted & first_bits(min(WIDTH, len(layout.tiles) - group * WIDTH))


@section
def queue_tile(work: Scratch, visitors: int, place: int) -> int:
    """Queue the visitors that need the group's tile in this place, and return their number."""
    length = 0
    for i in range(visitors):
        work.tile_queue[np.uintp(length)] = work.visitors[i]
        length += work.wishes[i] >> place & 1
    return length
