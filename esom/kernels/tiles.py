"""A search that skips most of the map.

The map is cut into tiles of 4 x 4 neurons, each with a centre and a radius. A row is compared
with all centres and with the neurons of the nearest tile, then only with the tiles that can hold
something better: those whose centre is within the best span so far plus `slack` radii. A slack
of 1 misses nothing, and less is faster.
"""

import threading

import numpy as np

from esom.core.grid import OUTSIDE, Grid
from esom.kernels import scans
from esom.kernels.arrays import aligned, whole_vectors
from esom.kernels.lanes import (
    WIDTH,
)
from esom.kernels.metric import Metric
from esom.kernels.threads import in_parallel

SIDE = 4


class Tiles:
    """A copy of a map's weights, laid out for searching. `fill` it before use."""

    def __init__(self, grid: Grid, width: int, dtype: np.dtype, metric: Metric) -> None:
        self.metric = metric
        self.members = _members(grid)
        count = len(self.members)
        self.panels = aligned((count, width, WIDTH), dtype)  # a tile's weights, column by column
        self.centres = aligned((whole_vectors(count) // WIDTH, width, WIDTH), dtype)
        self.radii = np.zeros(whole_vectors(count), dtype)

    def fill(self, vectors: np.ndarray) -> None:
        metric, members, panels, radii = self.metric, self.members, self.panels, self.radii
        centres = np.empty((len(members), panels.shape[1]), panels.dtype)

        def fill_part(at: slice) -> None:
            scans.gather(vectors, members[at], panels[at], centres[at])
            scans.measure(metric, metric.probes(centres[at]), panels[at], radii[at])

        in_parallel(fill_part, len(members), (8 + metric.effort) * panels.size)
        scans.interleave(centres, self.centres)

    def search(
        self, probes: np.ndarray, rows: np.ndarray, slack: float, count: int = 1
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each of `rows`: its `count` best neurons, their costs, and the slack it needed."""
        neurons = np.empty((len(rows), count), np.int32)
        costs = np.empty(neurons.shape, probes.dtype)
        needed = np.empty(len(rows))
        tiles = self.metric, self.members, self.panels, self.centres, self.radii
        in_parallel(
            lambda at: scans.search(
                *tiles, probes, rows[at], slack, neurons[at], costs[at], needed[at]
            ),
            len(rows),
            len(rows) * self._work(slack),
        )
        return neurons, costs, needed

    def count_within(self, probes: np.ndarray, cost: float) -> np.ndarray:
        """For each neuron, the number of probes at no more than this cost."""
        tiles = self.metric, self.panels, self.centres, self.radii
        rows, slack = np.arange(len(probes)), self.metric.exact_slack
        counts = np.zeros(self.members.shape, np.int64)

        def count_part(at: slice) -> None:
            found = scans.count(*tiles, probes, rows[at], slack, cost)
            with lock:
                counts[:] += found

        lock = threading.Lock()
        in_parallel(count_part, len(rows), len(rows) * self._work(slack))
        inside = self.members != OUTSIDE
        return counts[inside][np.argsort(self.members[inside])]

    def _work(self, slack: float) -> float:
        """For one row; the share of the tiles that it will scan is a guess."""
        terms = self.centres.size + self.panels.size * min(slack, 1) ** 2 / 4
        return terms * self.metric.effort + 2000


def _members(grid: Grid) -> np.ndarray:
    """The neurons of each tile in ascending order, then OUTSIDE where the map's edge cuts it."""
    height = min(grid.rows, max(SIDE, WIDTH // grid.columns))
    height = 2 ** (height.bit_length() - 1)
    length = WIDTH // height
    down, across = -(-grid.rows // height), -(-grid.columns // length)
    cells = np.full((down * height, across * length), OUTSIDE, np.int32)
    cells[: grid.rows, : grid.columns] = np.arange(grid.size).reshape(grid.shape)
    return cells.reshape(down, height, across, length).swapaxes(1, 2).reshape(-1, WIDTH).copy()
