"""The kernels of the tile search, which `tiles` describes."""

from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from esom.core.grid import OUTSIDE
from esom.kernels.jit import kernel, part
from esom.kernels.lanes import (
    WIDTH,
    at_most,
    greatest,
    lane,
    least,
    load,
    minimum,
    power,
    store,
    total,
)
from esom.kernels.metric import Metric, order, panel_costs

CHUNK = 256  # rows that share one pass over the tiles


@kernel
def interleave(vectors: np.ndarray, panels: np.ndarray) -> None:
    """Lay vectors out in panels of 16, repeating the last to fill up."""
    for index in range(len(panels) * WIDTH):
        source = min(index, len(vectors) - 1)
        for k in range(panels.shape[1]):
            panels[index // WIDTH, k, index % WIDTH] = vectors[source, k]


@kernel
def gather(
    vectors: np.ndarray, members: np.ndarray, panels: np.ndarray, centres: np.ndarray
) -> None:
    width = panels.shape[1]
    for tile in range(len(members)):
        neuron = np.uint32(0)
        for place in range(WIDTH):
            if members[tile, place] != OUTSIDE:  # an empty lane repeats the one before
                neuron = np.uint32(members[tile, place])
            for k in range(width):
                panels[tile, k, place] = vectors[neuron, k]
        for k in range(width):
            centres[tile, k] = total(load(panels, (tile * width + k) * WIDTH)) / WIDTH


@kernel
def measure(metric: Metric, centres: np.ndarray, panels: np.ndarray, radii: np.ndarray) -> None:
    for start in range(0, len(panels), 4):
        tiles = _four(start, len(panels))
        costs = panel_costs(metric, centres, tiles, panels, tiles)
        for j in range(4):
            radii[tiles[j]] = greatest(costs[j]) ** (1 / order(metric))


@part
def _four(start: int, end: int) -> tuple[int, int, int, int]:
    """Four indices from `start` on, repeating the last one before `end`."""
    return start, min(start + 1, end - 1), min(start + 2, end - 1), min(start + 3, end - 1)


@part
def _pick(values: np.ndarray, at: Any) -> Any:
    """Four indices from an array; as unsigned they need no check for counting from the end."""
    return (
        np.uintp(values[at[0]]),
        np.uintp(values[at[1]]),
        np.uintp(values[at[2]]),
        np.uintp(values[at[3]]),
    )


@part
def all_costs(
    metric: Metric, probes: np.ndarray, rows: np.ndarray, panels: np.ndarray, out: np.ndarray
) -> None:
    """From each of `rows` to every vector in the panels."""
    for panel in range(len(panels)):  # outermost, so that each is fetched from memory once
        for start in range(0, len(rows), 4):
            at = _four(start, len(rows))
            four = _pick(rows, at)
            a, b, c, d = panel_costs(metric, probes, four, panels, (panel, panel, panel, panel))
            store(out, at[0] * out.shape[1] + panel * WIDTH, a)
            store(out, at[1] * out.shape[1] + panel * WIDTH, b)
            store(out, at[2] * out.shape[1] + panel * WIDTH, c)
            store(out, at[3] * out.shape[1] + panel * WIDTH, d)


@part
def _cheapest(costs: np.ndarray, row: int) -> int:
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
def _enqueue(
    metric: Metric,
    to_centres: np.ndarray,
    radii: np.ndarray,
    row: int,
    span: float,
    slack: float,
    done: int,
    queues: np.ndarray,
    lengths: np.ndarray,
) -> None:
    """Add a row to the queue of each tile, `done` aside, that may hold a neuron within `span`."""
    for at in range(0, len(radii), WIDTH):
        limits = power(load(radii, at) * slack + span * (1 + 1e-5), order(metric))
        lanes = at_most(load(to_centres, row * len(radii) + at), limits)
        while lanes:
            tile = at + trailing_zeros(lanes)
            lanes &= lanes - 1
            queues[tile, lengths[tile]] = row
            lengths[tile] += tile != done


@part
def _keep_best(
    found: Any, members: np.ndarray, tile: int, neurons: np.ndarray, costs: np.ndarray, row: int
) -> bool:
    """Merge a tile's costs into the row's sorted best; ties go to the lower neuron."""
    last = costs.shape[1] - 1
    bar = least(found) if last == 0 else costs[row, last]
    lanes = at_most(found, min(bar, costs[row, last]))
    leads = False
    while lanes:
        index = trailing_zeros(lanes)
        lanes &= lanes - 1
        neuron, cost, place = members[tile, index], lane(found, index), last + 1
        if neuron == OUTSIDE:
            continue
        while place and (cost, neuron) < (costs[row, place - 1], neurons[row, place - 1]):
            place -= 1
        for moved in range(last, place, -1):
            costs[row, moved], neurons[row, moved] = costs[row, moved - 1], neurons[row, moved - 1]
        if place <= last:
            costs[row, place], neurons[row, place] = cost, neuron
        leads |= place == 0
    return leads


@part
def _scan(
    metric: Metric,
    probes: np.ndarray,
    rows: np.ndarray,
    panels: np.ndarray,
    tile: int,
    queues: np.ndarray,
    start: int,
    end: int,
) -> Any:
    """The costs of a tile for the next four rows in its queue."""
    queued = _pick(queues[tile], _four(start, end))
    return panel_costs(metric, probes, _pick(rows, queued), panels, (tile, tile, tile, tile))


@kernel
def search(
    metric: Metric,
    members: np.ndarray,
    panels: np.ndarray,
    centres: np.ndarray,
    radii: np.ndarray,
    probes: np.ndarray,
    rows: np.ndarray,
    slack: float,
    neurons: np.ndarray,
    costs: np.ndarray,
    needed: np.ndarray,
) -> None:
    chunk, root = min(CHUNK, len(rows)), 1 / order(metric)
    to_centres = np.empty((chunk, len(radii)), radii.dtype)
    queues = np.empty((len(radii), chunk + 1), np.int16)
    lengths = np.empty(len(radii), np.int32)
    nearest, spans = np.empty(chunk, np.intp), np.empty(chunk)
    for first in range(0, len(rows), CHUNK):
        some = rows[first : first + CHUNK]
        all_costs(metric, probes, some, centres, to_centres)
        for row in range(len(some)):
            nearest[row], needed[first + row] = _cheapest(to_centres, row), 0
            for place in range(costs.shape[1]):
                costs[first + row, place], neurons[first + row, place] = np.inf, 0
        for tile in range(len(radii)):
            lengths[tile] = 0

        for start in range(0, len(some), 4):
            at = _four(start, len(some))
            tiles = nearest[at[0]], nearest[at[1]], nearest[at[2]], nearest[at[3]]
            found = panel_costs(metric, probes, _pick(some, at), panels, tiles)
            for row in range(start, at[3] + 1):
                _keep_best(found[row - start], members, nearest[row], neurons, costs, first + row)
                spans[row] = costs[first + row, -1] ** root
                _enqueue(
                    metric, to_centres, radii, row, spans[row], slack, nearest[row], queues, lengths
                )

        for tile in range(len(panels)):
            for start in range(0, lengths[tile], 4):
                found = _scan(metric, probes, some, panels, tile, queues, start, lengths[tile])
                for j in range(min(4, lengths[tile] - start)):
                    row = queues[tile, start + j]
                    if _keep_best(found[j], members, tile, neurons, costs, first + row):
                        beyond = to_centres[row, tile] ** root - spans[row]
                        needed[first + row] = beyond / radii[tile] if beyond > 0 else 0


@kernel
def count(
    metric: Metric,
    panels: np.ndarray,
    centres: np.ndarray,
    radii: np.ndarray,
    probes: np.ndarray,
    rows: np.ndarray,
    slack: float,
    cost: float,
) -> np.ndarray:
    counts = np.zeros((len(panels), WIDTH), np.int64)
    to_centres = np.empty((CHUNK, len(radii)), radii.dtype)
    queues = np.empty((len(radii), CHUNK + 1), np.int16)
    span = cost ** (1 / order(metric))
    for first in range(0, len(rows), CHUNK):
        some = rows[first : first + CHUNK]
        all_costs(metric, probes, some, centres, to_centres)
        lengths = np.zeros(len(radii), np.int32)
        for row in range(len(some)):
            _enqueue(metric, to_centres, radii, row, span, slack, OUTSIDE, queues, lengths)
        for tile in range(len(panels)):
            for start in range(0, lengths[tile], 4):
                found = _scan(metric, probes, some, panels, tile, queues, start, lengths[tile])
                for j in range(min(4, lengths[tile] - start)):
                    lanes = at_most(found[j], cost)
                    for index in range(WIDTH):
                        counts[tile, index] += lanes >> index & 1
    return counts
