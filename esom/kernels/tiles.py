"""A search that skips most of the map.

The map is cut into tiles of 4 x 4 neurons, each with a centre and a radius. A row is compared
with the centres and with the neurons of the nearest tile, then only with the tiles that can hold
something better: those whose centre is within the best span so far plus `slack` radii. A slack
of 1 misses nothing, and less is faster. On a large map, the same test first rules out whole groups
of 16 tiles.
"""

import threading

import numpy as np

from esom.core.grid import OUTSIDE, Grid
from esom.kernels import scans
from esom.kernels.layout import Layout, fill
from esom.kernels.metric import Metric
from esom.kernels.queues import FEW_GROUPS, LONGEST_CHUNK, Scratch
from esom.parallel import in_parallel


class Tiles:
    """A copy of a map's weights, laid out for searching. `fill` it before use."""

    def __init__(self, grid: Grid, width: int, dtype: np.dtype, metric: Metric) -> None:
        self.metric = metric
        self.layout = Layout.empty(grid, width, dtype)

    def fill(self, vectors: np.ndarray) -> None:
        in_parallel(
            lambda at: fill(self.metric, self.layout, vectors, at.start, at.stop),
            len(self.layout.groups),
            self.fill_work,
        )

    def search(
        self, probes: np.ndarray, rows: np.ndarray, slack: float, count: int = 1
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each of `rows`: its `count` best neurons, their costs, and the slack it needed."""
        neurons = np.empty((len(rows), count), np.int32)
        costs, needed = np.empty(neurons.shape, probes.dtype), np.empty(len(rows))
        order = self._by_home(probes, rows)
        rows = rows[order]
        in_parallel(
            lambda at: scans.search(
                *self._tools(), probes, rows[at], slack, neurons[at], costs[at], needed[at]
            ),
            len(rows),
            len(rows) * (self.search_work(slack) + 100 * count**2),
        )
        for found in neurons, costs, needed:
            found[order] = found.copy()
        return neurons, costs, needed

    def count_within(self, probes: np.ndarray, cost: float) -> np.ndarray:
        """For each neuron, the number of probes at no more than this cost."""
        rows, members = np.arange(len(probes)), self.layout.members
        rows, slack = rows[self._by_home(probes, rows)], self.metric.exact_slack
        counts, lock = np.zeros(members.shape, np.int64), threading.Lock()

        def count_part(at: slice) -> None:
            found = scans.count(*self._tools(), probes, rows[at], slack, cost)
            with lock:
                counts[:] += found

        in_parallel(count_part, len(rows), len(rows) * self.search_work(slack))
        inside = members != OUTSIDE
        return counts[inside][np.argsort(members[inside])]

    @property
    def fill_work(self) -> float:
        return (8 + self.metric.effort) * self.layout.tiles.size

    def search_work(self, slack: float) -> float:
        """For one row; the share of the tiles that it will scan is a guess."""
        terms = self.layout.groups.size + self.layout.tiles.size * min(slack, 1) ** 2 / 8
        return terms * self.metric.effort + 2000

    def _by_home(self, probes: np.ndarray, rows: np.ndarray) -> np.ndarray | slice:
        """An order in which the rows of a chunk need the same tiles."""
        if len(self.layout.groups) <= FEW_GROUPS or len(rows) <= LONGEST_CHUNK:
            return slice(None)
        homes = np.empty(len(rows), np.int32)
        in_parallel(
            lambda at: scans.find_homes(*self._tools(), probes, rows[at], homes[at]),
            len(rows),
            len(rows) * self.layout.tops.size * self.metric.effort,
        )
        return homes.argsort()

    def _tools(self) -> tuple[Metric, Layout, Scratch]:
        return self.metric, self.layout, Scratch.of(self.layout)
