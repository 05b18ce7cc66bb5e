"""A search that skips most of the map.

The map is cut into tiles of 4 x 4 neurons, each with a centre and a radius. A row is compared
with the centres and with the neurons of the nearest tile, then only with the tiles that can hold
something better: those whose centre is within the best span so far plus `factor` radii. A span is
the root of a cost that obeys the triangle inequality. A factor of 1 misses nothing, and less is
faster. On a large map, the same test first rules out whole groups of 16 tiles.
"""

import functools
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from esom.core.grid import OUTSIDE, Grid
from esom.kernels.arrays import aligned, load_row, whole_vectors, will_read_row
from esom.kernels.jit import Array, call, kernel, part, unsigned
from esom.kernels.lanes import (
    WIDTH,
    at_most,
    keep_rolled,
    least,
    like,
    load,
    minimum,
    store,
    with_lane,
    zeros_for,
)
from esom.kernels.layout import Bench, Layout, fill, raised
from esom.kernels.metric import Metric, all_costs, measure
from esom.parallel import in_blocks, in_parallel

SHORTEST_CHUNK, LONGEST_CHUNK = 128, 320  # rows
VISITS = 1 << 18  # to groups, that a chunk may come to
FEW_GROUPS = 32  # to rule some of them out costs more than it saves
HOMES_AT_ONCE = 512
AHEAD = 32  # rows, that are asked for before they are needed
GROUPS, TILES = 0, 1


class Pairs(NamedTuple):
    """Rows of a chunk, each with one of the panels, and the costs from it to those 16 vectors."""

    panels: Array
    rows: Array
    places: Array
    costs: Array

    @classmethod
    def of(cls, panels: Array, most: int) -> "Pairs":
        indices = np.empty((2, most + 1), np.intc)
        return cls(panels, indices[0], indices[1], aligned((most, WIDTH), panels.dtype, np.empty))


class Scratch(NamedTuple):
    """One thread's notes on a chunk of rows."""

    chunk: Array
    to_groups: Pairs  # with the tops, which hold the centres of groups
    to_tiles: Pairs
    to_neurons: Pairs
    nearest: Array  # for each row, the group and the tile with the nearest centre
    spans: Array  # within which it looks for groups and for tiles; then a cost to beat
    lists: Array

    @classmethod
    def of(cls, layout: Layout) -> "Scratch":
        tiles, groups, tops = layout[1:4]
        count = min(max(VISITS // len(groups), SHORTEST_CHUNK), LONGEST_CHUNK)
        return cls(
            np.empty((count, whole_vectors(tiles.shape[1])), tiles.dtype),
            Pairs.of(tops, count * len(tops)),
            Pairs.of(groups, count * len(groups)),
            Pairs.of(tiles, count * WIDTH),
            np.empty((2, count), np.intc),
            np.empty((3, count + WIDTH), tiles.dtype),
            np.empty((2, count * max(WIDTH, len(groups))), np.intc),
        )


class Found(NamedTuple):
    """For each row its best neurons and their costs, sorted; or else counts for each neuron."""

    neurons: Array
    costs: Array
    counts: Array  # of the rows within the limit, by tile; empty if the best are wanted
    limit: float


class Tiles:
    """A copy of a map's weights, laid out for searching. `fill` it before use."""

    def __init__(self, grid: Grid, width: int, dtype: np.dtype, metric: Metric) -> None:
        self.metric = metric
        self.layout = Layout.empty(grid, width, np.dtype(dtype), metric)
        self._idle: list[Scratch] = []

    @functools.cached_property
    def _places(self) -> Array:
        """Of each neuron among the members."""
        members = self.layout.members.ravel()
        places = np.empty(members.max() + 2, np.intp)  # the last takes what is OUTSIDE
        places[members] = np.arange(len(members))
        return places[:-1]

    @contextmanager
    def scratch(self) -> Iterator[Scratch]:
        """For one thread. It is used again, as making one takes as long as a small search."""
        try:
            work = self._idle.pop()
        except IndexError:
            work = Scratch.of(self.layout)
        yield work
        self._idle.append(work)

    def fill(self, vectors: Array) -> None:
        in_parallel(
            lambda at: fill(self.layout, Bench.of(self.layout), vectors, at.start, at.stop),
            len(self.layout.groups),
            self.fill_work,
        )

    def search(
        self, probes: Array, rows: Array, factor: float, count: int = 1
    ) -> tuple[Array, Array]:
        """For each of `rows`, its `count` best neurons and their costs."""
        found, order = self.found(len(rows), count), self.by_home(probes, rows)
        search_part = functools.partial(self._search, probes, rows[order], factor, found)
        in_parallel(search_part, len(rows), len(rows) * (self.search_work(factor) + 100 * count**2))
        if isinstance(order, np.ndarray):
            found.neurons[order], found.costs[order] = found.neurons.copy(), found.costs.copy()
        return found.neurons, found.costs

    def factors_needed(self, probes: Array, rows: Array) -> Array:
        """For one chunk of rows: with less, a search would miss the tile or group of their best."""
        needed = np.zeros(len(rows))

        def audit(at: slice) -> None:
            with self.scratch() as work:
                self._audit(work, probes, rows[at], needed[at])

        in_parallel(audit, len(rows), len(rows) * self.search_work(1))
        return needed

    def _audit(self, work: Scratch, probes: Array, rows: Array, needed: Array) -> None:
        layout, count = self.layout, len(rows)
        found, each = self.found(count), np.arange(count, dtype=np.intc)
        search(layout, work, probes, rows, self.metric.exact_factor, found, (0, count))
        places, costs = self._places[found.neurons[:, 0]] // WIDTH, work.to_neurons.costs
        levels = [(layout.tops, layout.group_radii), (layout.groups, layout.tile_radii)]
        for level in (TILES, GROUPS)[: 1 + (len(layout.groups) > FEW_GROUPS)]:
            (panels, radii), own, places = levels[level], places, (places // WIDTH).astype(np.intc)
            measure(self.metric, work.chunk, panels, each, places, costs, count)
            beyond = costs[each, own % WIDTH] ** (1 / layout.order) - work.spans[level, :count]
            missed = (beyond > 0) & (own != work.nearest[level, :count]) & (radii[own] > 0)
            needed[missed] = np.maximum(needed[missed], beyond[missed] / radii[own[missed]])

    def count_within(self, probes: Array, cost: float) -> Array:
        """For each neuron, the number of probes at no more than this cost."""
        rows, factor = np.arange(len(probes)), self.metric.exact_factor
        rows = rows[self.by_home(probes, rows)]
        counts, lock = np.zeros(self.layout.members.shape, np.int64), threading.Lock()

        def count_part(at: slice) -> None:
            found = self.found(0)._replace(counts=np.zeros_like(counts), limit=cost)
            self._search(probes, rows, factor, found, at)
            with lock:
                counts[:] += found.counts

        in_parallel(count_part, len(rows), len(rows) * self.search_work(factor))
        return counts.ravel()[self._places]

    def _search(self, probes: Array, rows: Array, factor: float, found: Found, at: slice) -> None:
        with self.scratch() as work:
            search(self.layout, work, probes, rows, float(factor), found, (at.start, at.stop))

    def found(self, rows: int, count: int = 1) -> Found:
        neurons, costs = (np.empty((rows, count), t) for t in (np.int32, self.layout.tiles.dtype))
        return Found(neurons, costs, np.empty((0, WIDTH), np.int64), np.inf)

    def by_home(self, probes: Array, rows: Array, block: int = 0) -> Array | slice:
        """An order, within blocks if given, in which the rows of a chunk need the same tiles."""
        groups, tops = len(self.layout.groups), self.layout.tops
        if groups <= FEW_GROUPS or len(rows) <= LONGEST_CHUNK:
            return slice(None)
        keys = np.arange(len(rows)) // (block or len(rows)) * groups

        def add_homes(at: slice) -> None:
            keys[at] += all_costs(self.metric, probes, rows[at], tops).argmin(axis=1)

        in_blocks(add_homes, len(rows), HOMES_AT_ONCE, tops.size * self.metric.effort)
        return keys.argsort()

    @property
    def fill_work(self) -> float:
        return (4 + self.metric.effort) * self.layout.tiles.size

    def search_work(self, factor: float) -> float:
        """For one row; the share of the tiles that it will scan is a guess."""
        terms = self.layout.groups.size + self.layout.tiles.size * min(factor, 1) ** 2 / 8
        return terms * self.metric.effort + 2000


@kernel
def search(
    layout: Layout, work: Scratch, probes: Array, rows: Array, factor: float, found: Found, at: Any
) -> int:
    """For the rows from at[0] to at[1], a chunk at a time."""
    members, tiles, groups, tops, tile_radii, group_radii, address, order, _, _ = layout
    chunk, to_groups, to_tiles, to_neurons, nearest, spans, lists = work
    homes, seeds, limits = nearest[GROUPS], nearest[TILES], spans[2]
    # The first span comes from the nearest tile, and from the next if many neurons are wanted.
    seeded = 0 if len(found.counts) else min(1 + 2 * found.costs.shape[1] // WIDTH, len(tiles))
    for first in range(at[0], at[1], len(chunk)):
        count, visits = min(len(chunk), at[1] - first), 0
        for row in range(count):
            will_read_row(probes, rows[min(first + row + AHEAD, at[1] - 1)])
            for k in range(0, chunk.shape[1], WIDTH):
                store(chunk, row * chunk.shape[1] + k, load_row(probes, rows[first + row], k))
        for level in range(GROUPS if len(groups) > FEW_GROUPS else TILES, TILES + 1):
            if level == GROUPS:  # the span for groups comes from a tile of the nearest, the home
                pairs = _measure(address, chunk, to_groups, _pair_all(to_groups, count))
                _find_nearest(to_groups, pairs, count, work, GROUPS, 0.0)  # always visited
                visits = _pair_each(to_tiles, count, homes, 0)
            elif len(groups) > FEW_GROUPS:
                visits, test = 0, (group_radii, factor, spans[GROUPS], order)
                for top in range(0, len(tops) * count, count):
                    visits = _descend(to_groups, top, top + count, test, to_tiles, visits, lists)
            else:
                visits = _pair_all(to_tiles, count)
            _measure(address, chunk, to_tiles, visits)
            _find_nearest(to_tiles, visits, count, work, TILES, np.nan if seeded == 1 else 0.0)
            _forget(found, first, count)
            for row in range(count):
                keep_rolled()
                limits[row] = found.limit
            for step in range(seeded):
                pairs = _pair_each(to_neurons, count, seeds, step)
                _measure(address, chunk, to_neurons, pairs)
                _keep(to_neurons, pairs, members, limits, found, first, lists[0])
            for row in range(0, count, WIDTH):
                store(spans[level], row, raised(load(limits, row), 1 / order) * (1 + 1e-5))
        if seeded > 1:  # those tiles come again
            _forget(found, first, count)
        begin, test = 0, (tile_radii, factor, spans[TILES], order)
        for end in range(1, visits + 1):
            if end == visits or to_tiles.places[end] != to_tiles.places[begin]:
                pairs, begin = _descend(to_tiles, begin, end, test, to_neurons, 0, lists), end
                _measure(address, chunk, to_neurons, pairs)
                _keep(to_neurons, pairs, members, limits, found, first, lists[0])
    return 0


@part
def _pair_all(pairs: Pairs, count: int) -> int:
    for panel in range(len(pairs.panels)):
        for row in range(count):
            at = unsigned(panel * count + row)
            pairs.rows[at], pairs.places[at] = row, panel
    return len(pairs.panels) * count


@part
def _pair_each(pairs: Pairs, count: int, places: Array, step: int) -> int:
    """Each row with the panel so many steps after its own."""
    for row in range(count):
        keep_rolled()
        place = places[row] + step
        pairs.rows[row] = row
        pairs.places[row] = place if place < len(pairs.panels) else place - len(pairs.panels)
    return count


@part
def _measure(address: int, chunk: Array, pairs: Pairs, length: int) -> int:
    return call(address, (None, chunk, pairs.panels, pairs.rows, pairs.places, pairs.costs, length))


@part
def _first_lane(costs: Any, cost: float) -> int:
    return trailing_zeros(at_most(costs, cost)) % WIDTH  # 0 if all are NaN


@part
def _within(pairs: Pairs, length: int, limits: Array, hit: Array) -> int:
    """List the pairs that have a cost within their row's limit, and count them."""
    hits = 0
    for i in range(length):
        hit[unsigned(hits)] = i
        # Here and below, a sum stands for a branch that would be a toss-up.
        hits += at_most(load(pairs.costs, i * WIDTH), limits[unsigned(pairs.rows[i])]) != 0
    return hits


@part
def _find_nearest(
    pairs: Pairs, length: int, count: int, work: Scratch, level: int, mark: float
) -> None:
    """Each row's nearest centre. Its cost becomes `mark`: 0 passes every test, and NaN none."""
    lows, lowest, hit, out = (
        work.to_neurons.costs,
        work.spans[2],
        work.lists[0],
        work.nearest[level],
    )
    for row in range(count):
        keep_rolled()
        store(lows, row * WIDTH, like(zeros_for(lows), np.inf))
    for i in range(length):
        at = np.intp(pairs.rows[i]) * WIDTH
        store(lows, at, minimum(load(pairs.costs, i * WIDTH), load(lows, at)))
    for row in range(count):
        keep_rolled()
        lowest[row], out[row] = least(load(lows, row * WIDTH)), 0
    for number in range(_within(pairs, length, lowest, hit) - 1, -1, -1):  # the first stays
        out[unsigned(pairs.rows[unsigned(hit[number])])] = hit[number]
    for row in range(count):
        keep_rolled()
        i = out[row]
        place = _first_lane(load(pairs.costs, i * WIDTH), lowest[row])
        out[row], pairs.costs[i, place] = pairs.places[i] * WIDTH + place, mark


@part
def _descend(
    above: Pairs, begin: int, end: int, test: Any, below: Pairs, length: int, lists: Array
) -> int:
    """From a run of pairs with one panel, add pairs with the panels whose centres pass the test."""
    (radii, factor, spans, order), first = test, above.places[begin] * WIDTH
    margins, visitors, wanted = load(radii, first) * factor, 0, 0
    for i in range(begin, end):
        row = unsigned(above.rows[unsigned(i)])
        mask = at_most(load(above.costs, i * WIDTH), raised(margins + spans[row], order))
        lists[0, unsigned(visitors)], lists[1, unsigned(visitors)] = row, mask
        visitors, wanted = visitors + (mask != 0), wanted | mask
    wanted &= (1 << min(WIDTH, len(below.panels) - first)) - 1
    while wanted:
        place, wanted = trailing_zeros(wanted), wanted & (wanted - 1)
        for i in range(visitors):
            at, length = unsigned(length), length + (lists[1, i] >> place & 1)
            below.rows[at], below.places[at] = lists[0, i], first + place
    return length


@part
def _forget(found: Found, first: int, count: int) -> None:
    for row in range(first, min(first + count, len(found.costs))):
        for rank in range(found.costs.shape[1]):
            keep_rolled()
            found.costs[row, rank], found.neurons[row, rank] = np.inf, 0


@part
def _keep(
    pairs: Pairs, length: int, members: Array, limits: Array, found: Found, first: int, hit: Array
) -> None:
    """Count or keep the neurons that are within each row's limit."""
    neurons, best, counts, _ = found
    ranks = best.shape[1]
    for number in range(_within(pairs, length, limits, hit)):  # most tiles have nothing
        i = unsigned(hit[number])
        row, tile = unsigned(pairs.rows[i]), unsigned(pairs.places[i])
        costs, at = load(pairs.costs, np.intp(i) * WIDTH), unsigned(first) + row
        if len(counts):
            for place in range(WIDTH):
                keep_rolled()
                counts[tile, place] += pairs.costs[i, place] <= limits[row]
            continue
        for _ in range(WIDTH if ranks > 1 else 1):
            cost = least(costs)
            if ranks > 1 and cost > limits[row]:
                break
            place = _first_lane(costs, cost)
            neuron, costs = members[tile, unsigned(place)], with_lane(costs, place, np.inf)
            for rank in range(ranks if neuron != OUTSIDE else 0):  # ties go to the lower neuron
                held, its_cost = neurons[at, rank], best[at, rank]
                ahead = (cost < its_cost) | ((cost == its_cost) & (neuron < held))
                change = (neuron - held) * ahead
                neurons[at, rank], neuron = held + change, np.int32(neuron - change)
                best[at, rank], cost = min(cost, its_cost), max(cost, its_cost)
            limits[row] = min(limits[row], best[at, unsigned(ranks - 1)])
