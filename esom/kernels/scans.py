"""The kernels of the tile search, which `tiles` describes."""

from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from esom.core.grid import OUTSIDE
from esom.kernels import queues
from esom.kernels.jit import kernel, part, section
from esom.kernels.lanes import WIDTH, at_most, lane, least
from esom.kernels.layout import Layout, four
from esom.kernels.metric import Metric, order, panel_costs, unsigned
from esom.kernels.queues import FEW_GROUPS, GROUPS, TILES, Scratch, costs_in, pick

Best = tuple[np.ndarray, np.ndarray]  # for each row, its best neurons and their costs, sorted


@kernel
def find_homes(
    metric: Metric,
    layout: Layout,
    work: Scratch,
    probes: np.ndarray,
    rows: np.ndarray,
    homes: np.ndarray,
) -> None:
    """For each row, the group with the nearest centre."""
    for first in range(0, len(rows), len(work.nearest)):
        some = rows[first : first + len(work.nearest)]
        queues.all_costs(metric, probes, some, layout.tops, work.to_groups)
        for row in range(len(some)):
            homes[first + row] = queues.cheapest(work.to_groups, row)


@kernel
def search(
    metric: Metric,
    layout: Layout,
    work: Scratch,
    probes: np.ndarray,
    rows: np.ndarray,
    slack: float,
    neurons: np.ndarray,
    costs: np.ndarray,
    needed: np.ndarray,
) -> None:
    for first in range(0, len(rows), len(work.nearest)):
        some = rows[first : first + len(work.nearest)]
        search_chunk(metric, layout, work, probes, some, slack, (neurons[first:], costs[first:]))
        for row in range(len(some)):
            needed[first + row] = _slack_needed(metric, layout, work, row)


@part
def search_chunk(
    metric: Metric,
    layout: Layout,
    work: Scratch,
    probes: np.ndarray,
    rows: np.ndarray,
    slack: float,
    best: Best,
) -> None:
    neurons, costs = best
    for row in range(len(rows)):
        work.lowest[row], work.nearest[row] = np.inf, 0
        work.leaders[row], work.to_leaders[row] = OUTSIDE, 0
        for place in range(costs.shape[1]):
            costs[row, place], neurons[row, place] = np.inf, 0
    for level in range(GROUPS if len(layout.groups) > FEW_GROUPS else TILES, TILES + 1):
        if level == GROUPS:
            _visit_homes(metric, layout, work, probes, rows)
        else:
            queues.queue_groups(metric, layout, work, len(rows), slack)
            queues.visit_groups(metric, layout, work, probes, rows)
        _scan_nearest(metric, layout, work, probes, rows, level, best)

    visit = 0
    for group in range(len(layout.groups)):
        visitors, wanted = queues.list_visitors(metric, layout, work, group, visit, slack)
        while wanted:
            place, wanted = trailing_zeros(wanted), wanted & (wanted - 1)
            tile, length = group * WIDTH + place, queues.queue_tile(work, visitors, place)
            for start in range(0, length, 4):
                at = pick(work.tile_queue, four(start, length))
                found = costs_in(metric, probes, pick(rows, at), layout.tiles, tile)
                hopeful = _hopeful(found, at, costs) & queues.first_bits(min(4, length - start))
                while hopeful:
                    j = trailing_zeros(hopeful)
                    hopeful &= hopeful - 1
                    if _keep_best(found[j], layout.members, tile, best, at[j]):
                        cost = work.to_tiles[work.visits[at[j]], place]
                        work.leaders[at[j]], work.to_leaders[at[j]] = tile, cost
        visit += work.group_lengths[group]


@section
def _visit_homes(
    metric: Metric, layout: Layout, work: Scratch, probes: np.ndarray, rows: np.ndarray
) -> None:
    """Find each row's nearest tile in the group with the nearest centre."""
    queues.all_costs(metric, probes, rows, layout.tops, work.to_groups)
    homes = work.tile_queue  # free until the tiles are queued
    for row in range(len(rows)):
        homes[row] = queues.cheapest(work.to_groups, row)
    for start in range(0, len(rows), 4):
        at = four(start, len(rows))
        found = panel_costs(metric, probes, pick(rows, at), layout.groups, pick(homes, at))
        for row in range(start, at[3] + 1):
            work.nearest[row] = queues.cheapest_tile(homes[row], found[row - start])


@section
def _scan_nearest(
    metric: Metric,
    layout: Layout,
    work: Scratch,
    probes: np.ndarray,
    rows: np.ndarray,
    level: int,
    best: Best,
) -> None:
    """Set the spans from each row's nearest tile, and from the next if many neurons are wanted."""
    costs, count = best[1], len(layout.tiles)
    for start in range(0, len(rows), 4):
        at = four(start, len(rows))
        tiles = pick(work.nearest, at)
        for _ in range(1 + 2 * costs.shape[1] // WIDTH):
            found = panel_costs(metric, probes, pick(rows, at), layout.tiles, tiles)
            for row in range(start, at[3] + 1):
                tile = tiles[row - start]
                leads = _keep_best(found[row - start], layout.members, tile, best, row)
                if leads and level == TILES:
                    work.leaders[row] = tile
                work.spans[level, row] = costs[row, -1] ** (1 / order(metric))
            a, b, c, d = tiles
            tiles = _next(a, count), _next(b, count), _next(c, count), _next(d, count)


@part
def _next(tile: int, count: int) -> int:
    return tile + 1 if tile + 1 < count else 0


@part
def _hopeful(found: Any, rows: Any, costs: np.ndarray) -> int:
    """A bit for each of four rows that a tile has something for. Most tiles have nothing."""
    (a, b, c, d), last = unsigned(rows), np.uintp(costs.shape[1] - 1)
    return (
        (at_most(found[0], costs[a, last]) != 0)
        | (at_most(found[1], costs[b, last]) != 0) << 1
        | (at_most(found[2], costs[c, last]) != 0) << 2
        | (at_most(found[3], costs[d, last]) != 0) << 3
    )


@part
def _keep_best(found: Any, members: np.ndarray, tile: int, best: Best, row: int) -> bool:
    """Merge a tile's costs into the row's sorted best; ties go to the lower neuron."""
    (neurons, costs), leads = best, False
    last = costs.shape[1] - 1
    bar = least(found) if last == 0 else costs[row, last]
    lanes = at_most(found, min(bar, costs[row, last]))
    while lanes:
        index = trailing_zeros(lanes)
        lanes &= lanes - 1
        neuron, cost, place = members[tile, index], lane(found, index), 0
        known = neuron == OUTSIDE
        for other in range(last + 1):
            known |= (neurons[row, other] == neuron) & (costs[row, other] < np.inf)
            place += (costs[row, other] < cost) | (
                (costs[row, other] == cost) & (neurons[row, other] < neuron)
            )
        if known or place > last:
            continue
        for moved in range(last, place, -1):
            costs[row, moved], neurons[row, moved] = costs[row, moved - 1], neurons[row, moved - 1]
        costs[row, place], neurons[row, place] = cost, neuron
        leads |= place == 0
    return leads


@section
def _slack_needed(metric: Metric, layout: Layout, work: Scratch, row: int) -> float:
    """With less, the search would have passed over the tile or the group of the row's best."""
    tile, root, needed = work.leaders[row], 1 / order(metric), 0.0
    if tile == OUTSIDE:
        return needed
    beyond = work.to_leaders[row] ** root - work.spans[TILES, row]
    if beyond > 0:
        needed = beyond / layout.tile_radii[tile]
    if len(layout.groups) > FEW_GROUPS:
        beyond = work.to_groups[row, tile // WIDTH] ** root - work.spans[GROUPS, row]
        if beyond > 0:
            needed = max(needed, beyond / layout.group_radii[tile // WIDTH])
    return needed


@kernel
def count(
    metric: Metric,
    layout: Layout,
    work: Scratch,
    probes: np.ndarray,
    all_rows: np.ndarray,
    slack: float,
    cost: float,
) -> np.ndarray:
    """For each neuron of each tile, the rows at no more than this cost."""
    counts = np.zeros(layout.members.shape, np.int64)
    for first in range(0, len(all_rows), len(work.nearest)):
        rows, visit = all_rows[first : first + len(work.nearest)], 0
        queues.all_costs(metric, probes, rows, layout.tops, work.to_groups)
        for row in range(len(rows)):
            work.spans[GROUPS, row] = work.spans[TILES, row] = cost ** (1 / order(metric))
            work.nearest[row], work.lowest[row] = OUTSIDE, -1  # no tile is scanned beforehand
        queues.queue_groups(metric, layout, work, len(rows), slack)
        queues.visit_groups(metric, layout, work, probes, rows)
        for group in range(len(layout.groups)):
            visitors, wanted = queues.list_visitors(metric, layout, work, group, visit, slack)
            while wanted:
                place, wanted = trailing_zeros(wanted), wanted & (wanted - 1)
                tile, length = group * WIDTH + place, queues.queue_tile(work, visitors, place)
                for start in range(0, length, 4):
                    at = pick(work.tile_queue, four(start, length))
                    found = costs_in(metric, probes, pick(rows, at), layout.tiles, tile)
                    for j in range(min(4, length - start)):
                        lanes = at_most(found[j], cost)
                        for index in range(WIDTH):
                            counts[tile, index] += lanes >> index & 1
            visit += work.group_lengths[group]
    return counts
