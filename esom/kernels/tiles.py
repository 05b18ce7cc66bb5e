"""A search that skips most of the map.

The map is cut into tiles of 4 x 4 neurons, each with a centre and a radius. A row is compared
with the centres and with the neurons of the nearest tile, then only with the tiles that can hold
something better: those whose centre is within the best span so far plus `factor` radii. A span is
the root of a cost that obeys the triangle inequality. A factor of 1 misses nothing, and less is
faster. On a large map, the same test first rules out whole groups of 16 tiles.
"""

import threading
from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from esom.core.grid import OUTSIDE, Grid
from esom.kernels.arrays import aligned, whole_vectors
from esom.kernels.jit import call, kernel, part
from esom.kernels.lanes import WIDTH, at_most, least, load, store, with_lane
from esom.kernels.layout import Layout, copy_vector, fill, raised
from esom.kernels.metric import Metric, all_costs, measure
from esom.parallel import in_parallel

SHORTEST_CHUNK, LONGEST_CHUNK = 128, 320  # rows
VISITS = 1 << 18  # to groups, that a chunk may come to
FEW_GROUPS = 32  # to rule some of them out costs more than it saves
HOMES_AT_ONCE = 2048
GROUPS, TILES = 0, 1


class Pairs(NamedTuple):
    """Rows of a chunk, each with a panel, and the costs from it to the panel's 16 vectors."""

    rows: np.ndarray
    places: np.ndarray
    costs: np.ndarray


class Scratch(NamedTuple):
    """One thread's notes on a chunk of rows."""

    probes: np.ndarray
    to_groups: Pairs  # with the tops, which hold the centres of groups
    to_tiles: Pairs
    to_neurons: Pairs
    nearest: np.ndarray  # for each row, the group and the tile with the nearest centre
    spans: np.ndarray  # within which each row looks for groups and for tiles
    lowest: np.ndarray  # for each row, a cost to beat
    lists: np.ndarray

    @classmethod
    def of(cls, layout: Layout) -> "Scratch":
        groups, width, dtype = len(layout.groups), layout.tiles.shape[1], layout.tiles.dtype
        chunk = min(max(VISITS // groups, SHORTEST_CHUNK), LONGEST_CHUNK)
        sizes = np.array([len(layout.tops), groups, WIDTH]) * chunk
        return cls(
            np.empty((chunk, whole_vectors(width)), dtype),
            *(
                Pairs(
                    np.empty(n + 1, np.intc),
                    np.empty(n + 1, np.intc),
                    aligned((n, WIDTH), dtype, np.empty),
                )
                for n in sizes.tolist()
            ),
            np.empty((2, chunk), np.intc),
            np.empty((2, chunk + WIDTH), dtype),
            np.empty(chunk + WIDTH, dtype),
            np.empty((2, WIDTH * chunk), np.intc),
        )


class Found(NamedTuple):
    """For each row its best neurons and their costs, sorted; or else counts for each neuron."""

    neurons: np.ndarray
    costs: np.ndarray
    counts: np.ndarray  # of the rows within the limit, by tile; empty if the best are wanted
    limit: float


class Tiles:
    """A copy of a map's weights, laid out for searching. `fill` it before use."""

    def __init__(self, grid: Grid, width: int, dtype: np.dtype, metric: Metric) -> None:
        self.metric = metric
        self.layout = Layout.empty(grid, width, np.dtype(dtype), metric)
        members = self.layout.members.ravel()
        self._places = np.empty(grid.size + 1, np.intp)  # of each neuron among the members
        self._places[members] = np.arange(len(members))

    def fill(self, vectors: np.ndarray) -> None:
        in_parallel(
            lambda at: fill(self.layout, vectors, at.start, at.stop),
            len(self.layout.groups),
            self.fill_work,
        )

    def search(
        self, probes: np.ndarray, rows: np.ndarray, factor: float, count: int = 1
    ) -> tuple[np.ndarray, np.ndarray]:
        """For each of `rows`, its `count` best neurons and their costs."""
        found, order = self.found(len(rows), count), self._by_home(probes, rows)
        rows = rows[order]

        def search_part(at: slice) -> None:
            search(
                self.layout, Scratch.of(self.layout), probes, rows, factor, found, at.start, at.stop
            )

        in_parallel(search_part, len(rows), len(rows) * (self.search_work(factor) + 100 * count**2))
        if isinstance(order, np.ndarray):
            found.neurons[order], found.costs[order] = found.neurons.copy(), found.costs.copy()
        return found.neurons, found.costs

    def factors_needed(self, probes: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """For a few rows: with less, a search would pass over the tile or group of their best."""
        layout, count = self.layout, len(rows)
        work, found, needed = Scratch.of(layout), self.found(count), np.zeros(count)
        assert count <= SHORTEST_CHUNK
        search(layout, work, probes, rows, self.metric.exact_factor, found, 0, count)
        child, each = self._places[found.neurons[:, 0]] // WIDTH, np.arange(count, dtype=np.intc)
        levels = (
            (TILES, layout.groups, layout.tile_radii),
            (GROUPS, layout.tops, layout.group_radii),
        )
        for level, panels, radii in levels[: 1 + (len(layout.groups) > FEW_GROUPS)]:
            places, costs = (child // WIDTH).astype(np.intc), work.to_neurons.costs
            measure(self.metric, work.probes, panels, each, places, costs, count)
            beyond = costs[each, child % WIDTH] ** (1 / layout.order) - work.spans[level, :count]
            missed = (beyond > 0) & (child != work.nearest[level, :count]) & (radii[child] > 0)
            needed[missed] = np.maximum(needed[missed], beyond[missed] / radii[child[missed]])
            child = places
        return needed

    def count_within(self, probes: np.ndarray, cost: float) -> np.ndarray:
        """For each neuron, the number of probes at no more than this cost."""
        rows, factor = np.arange(len(probes)), self.metric.exact_factor
        rows = rows[self._by_home(probes, rows)]
        counts, lock = np.zeros(self.layout.members.shape, np.int64), threading.Lock()

        def count_part(at: slice) -> None:
            found = self.found(0)._replace(counts=np.zeros_like(counts), limit=cost)
            search(
                self.layout, Scratch.of(self.layout), probes, rows, factor, found, at.start, at.stop
            )
            with lock:
                counts[:] += found.counts

        in_parallel(count_part, len(rows), len(rows) * self.search_work(factor))
        return counts.ravel()[self._places[:-1]]

    def found(self, rows: int, count: int = 1) -> Found:
        best = (np.empty((rows, count), kind) for kind in (np.int32, self.layout.tiles.dtype))
        return Found(*best, np.empty((0, WIDTH), np.int64), np.inf)

    def homes(self, probes: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """For each row, the group with the nearest centre."""
        homes, tops = np.empty(len(rows), np.int32), self.layout.tops

        def find(at: slice) -> None:
            for first in range(at.start, at.stop, HOMES_AT_ONCE):
                some = slice(first, min(first + HOMES_AT_ONCE, at.stop))
                homes[some] = all_costs(self.metric, probes, rows[some], tops).argmin(axis=1)

        in_parallel(find, len(rows), len(rows) * tops.size * self.metric.effort)
        return homes

    @property
    def fill_work(self) -> float:
        return (4 + self.metric.effort) * self.layout.tiles.size

    def search_work(self, factor: float) -> float:
        """For one row; the share of the tiles that it will scan is a guess."""
        terms = self.layout.groups.size + self.layout.tiles.size * min(factor, 1) ** 2 / 8
        return terms * self.metric.effort + 2000

    def _by_home(self, probes: np.ndarray, rows: np.ndarray) -> np.ndarray | slice:
        """An order in which the rows of a chunk need the same tiles."""
        if len(self.layout.groups) <= FEW_GROUPS or len(rows) <= LONGEST_CHUNK:
            return slice(None)
        return self.homes(probes, rows).argsort()


@kernel
def search(
    layout: Layout,
    work: Scratch,
    probes: np.ndarray,
    rows: np.ndarray,
    factor: float,
    found: Found,
    start: int,
    stop: int,
) -> int:
    """For rows[start:stop], a chunk at a time."""
    chunk, to_groups, to_tiles, to_neurons, nearest, spans, lowest, lists = work
    homes, seeds, groups = nearest[GROUPS], nearest[TILES], len(layout.groups)
    # The first span comes from the nearest tile, and from the next if many neurons are wanted.
    seeded = (
        0 if len(found.counts) else min(1 + 2 * found.costs.shape[1] // WIDTH, len(layout.tiles))
    )
    for first in range(start, stop, len(chunk)):
        count, visits = _take(probes, rows, first, stop, chunk), 0
        for level in range(GROUPS if groups > FEW_GROUPS else TILES, TILES + 1):
            if level == GROUPS:
                pairs = _pair_all(to_groups, count, len(layout.tops))
                _measure(layout.measure, chunk, layout.tops, to_groups, pairs)
                _find_nearest(to_groups, pairs, count, lowest, homes)
                visits = _pair_each(to_tiles, count, homes, 0, groups)
            elif groups > FEW_GROUPS:
                visits = 0
                for at in range(0, len(layout.tops) * count, count):
                    test = layout.group_radii, factor, spans[GROUPS], layout.order, homes, True
                    visits = _descend(
                        to_groups, at, at + count, test, groups, to_tiles, visits, lists
                    )
            else:
                visits = _pair_all(to_tiles, count, groups)
            _measure(layout.measure, chunk, layout.groups, to_tiles, visits)
            _find_nearest(to_tiles, visits, count, lowest, seeds)
            for row in range(count):
                lowest[row] = found.limit
            _forget(found, first, count)
            for step in range(seeded):
                pairs = _pair_each(to_neurons, count, seeds, step, len(layout.tiles))
                _scan(
                    layout.measure,
                    chunk,
                    layout.tiles,
                    layout.members,
                    to_neurons,
                    pairs,
                    lowest,
                    found,
                    first,
                    lists,
                )
            for at in range(0, count, WIDTH):
                store(spans[level], at, raised(load(lowest, at), 1 / layout.order) * (1 + 1e-5))
        if seeded != 1:  # no tile counts as done
            _forget(found, first, count)
            for row in range(count):
                seeds[row] = OUTSIDE
        begin = 0
        for end in range(1, visits + 1):
            if end == visits or to_tiles.places[end] != to_tiles.places[begin]:
                test = layout.tile_radii, factor, spans[TILES], layout.order, seeds, False
                pairs = _descend(
                    to_tiles, begin, end, test, len(layout.tiles), to_neurons, 0, lists
                )
                _scan(
                    layout.measure,
                    chunk,
                    layout.tiles,
                    layout.members,
                    to_neurons,
                    pairs,
                    lowest,
                    found,
                    first,
                    lists,
                )
                begin = end
    return 0


@part
def _take(probes: np.ndarray, rows: np.ndarray, first: int, stop: int, chunk: np.ndarray) -> int:
    count = min(len(chunk), stop - first)
    for row in range(count):
        for k in range(0, chunk.shape[1], WIDTH):
            copy_vector(probes, rows[first + row], k, chunk, row * chunk.shape[1] + k)
    return count


@part
def _pair_all(pairs: Pairs, count: int, panels: int) -> int:
    for panel in range(panels):
        for row in range(count):
            at = np.uintp(panel * count + row)
            pairs.rows[at], pairs.places[at] = row, panel
    return panels * count


@part
def _pair_each(pairs: Pairs, count: int, places: np.ndarray, step: int, panels: int) -> int:
    """Each row with the panel so many steps after its own."""
    for row in range(count):
        place = places[row] + step
        pairs.rows[row], pairs.places[row] = row, place if place < panels else place - panels
    return count


@part
def _measure(address: int, chunk: np.ndarray, panels: np.ndarray, pairs: Pairs, count: int) -> None:
    call(address, (None, chunk, panels, pairs.rows, pairs.places, pairs.costs, count))


@part
def _first_lane(costs: Any, cost: float) -> int:
    return trailing_zeros(at_most(costs, cost)) % WIDTH  # 0 if all are NaN


@part
def _find_nearest(pairs: Pairs, length: int, count: int, lowest: Any, nearest: Any) -> None:
    """For each row, the nearest vector in the panels that it is paired with."""
    for row in range(count):
        lowest[row], nearest[row] = np.inf, 0
    for i in range(length):
        row, cost = np.uintp(pairs.rows[i]), least(load(pairs.costs, i * WIDTH))
        # Here and below, a sum in place of a branch that would be a toss-up.
        nearest[row] += (i - nearest[row]) * (cost < lowest[row])
        lowest[row] = min(cost, lowest[row])
    for row in range(count):
        i = np.uintp(nearest[row])
        costs = load(pairs.costs, np.intp(i) * WIDTH)
        nearest[row] = pairs.places[i] * WIDTH + _first_lane(costs, lowest[row])


@part
def _descend(
    above: Pairs,
    begin: int,
    end: int,
    test: Any,
    panels: int,
    below: Pairs,
    length: int,
    lists: Any,
) -> int:
    """From a run of pairs with one panel, add pairs with the panels whose centres pass the test."""
    radii, factor, spans, order, nearest, with_nearest = test
    first = above.places[begin] * WIDTH
    margins, visitors, wanted = load(radii, first) * factor, 0, 0
    for i in range(np.uintp(begin), np.uintp(end)):
        row = np.uintp(above.rows[i])
        mask = at_most(load(above.costs, np.intp(i) * WIDTH), raised(margins + spans[row], order))
        own = (np.uintp(nearest[row] - first) < np.uintp(WIDTH)) << (nearest[row] & WIDTH - 1)
        mask = mask | own if with_nearest else mask & ~own
        lists[0, np.uintp(visitors)], lists[1, np.uintp(visitors)] = row, mask
        visitors, wanted = visitors + (mask != 0), wanted | mask
    wanted &= (1 << min(WIDTH, panels - first)) - 1
    while wanted:
        place, wanted = trailing_zeros(wanted), wanted & (wanted - 1)
        for i in range(visitors):
            below.rows[np.uintp(length)], below.places[np.uintp(length)] = (
                lists[0, i],
                first + place,
            )
            length += lists[1, i] >> place & 1
    return length


@part
def _forget(found: Found, first: int, count: int) -> None:
    for row in range(first, min(first + count, len(found.costs))):
        for rank in range(found.costs.shape[1]):
            found.costs[row, rank], found.neurons[row, rank] = np.inf, 0


@part
def _scan(
    address: int,
    chunk: Any,
    tiles: Any,
    members: Any,
    pairs: Pairs,
    length: int,
    limits: Any,
    found: Found,
    first: int,
    lists: Any,
) -> None:
    """Compare rows with tiles, and count or keep the neurons within each row's limit."""
    _measure(address, chunk, tiles, pairs, length)
    neurons, best, counts, _ = found
    hits, ranks = 0, best.shape[1]
    for i in range(length):  # most tiles have nothing
        lists[0, np.uintp(hits)] = i
        hits += at_most(load(pairs.costs, i * WIDTH), limits[np.uintp(pairs.rows[i])]) != 0
    for hit in range(hits):
        i = np.uintp(lists[0, hit])
        row, tile = np.uintp(pairs.rows[i]), np.uintp(pairs.places[i])
        costs, at = load(pairs.costs, np.intp(i) * WIDTH), np.uintp(first) + row
        if len(counts):
            for place in range(WIDTH):
                counts[tile, place] += pairs.costs[i, place] <= limits[row]
            continue
        for _ in range(WIDTH if ranks > 1 else 1):
            cost = least(costs)
            if ranks > 1 and cost > limits[row]:
                break
            place = _first_lane(costs, cost)
            neuron, costs = members[tile, np.uintp(place)], with_lane(costs, place, np.inf)
            for rank in range(ranks if neuron != OUTSIDE else 0):  # ties go to the lower neuron
                held, its_cost = neurons[at, rank], best[at, rank]
                ahead = (cost < its_cost) | ((cost == its_cost) & (neuron < held))
                change = (neuron - held) * ahead
                neurons[at, rank], neuron = held + change, np.int32(neuron - change)
                best[at, rank], cost = min(cost, its_cost), max(cost, its_cost)
            limits[row] = min(limits[row], best[at, np.uintp(ranks - 1)])
