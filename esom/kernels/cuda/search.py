"""Exact questions about rows and a map's neurons, on the GPU.

Half precision only rules pairs out. One pass guesses each row's bestmatch; a second measures, in
float64, every neuron that rounding cannot tell to be further away than the guess.
"""

from typing import NamedTuple

import cupy as cp
import numpy as np

from esom.core.grid import Grid
from esom.kernels.arrays import has_gaps, precision
from esom.kernels.cuda.card import chunks, get_program, pieces, upload
from esom.kernels.metric import Metric, get_metric

THREADS = 128
BLOCK_ROWS = 256  # of a block of threads
TILE = 64  # neurons in the widest tile
BLOCKS = 2048  # keep a large card busy to the end
SHORTEST_SEGMENT = 1024  # neurons that are worth loading a block's rows for
SEGMENT_BYTES = 1 << 24  # stay in the cache while all rows pass
AUDITED_ROWS = 512
TIE = 1e-4  # a guess whose cost is higher by this share at most counts as found
WORTH_AN_AUDIT = 5e10  # multiply-adds; with fewer, the second pass costs less


def nearest(
    rows: np.ndarray, vectors: np.ndarray, grid: Grid, distance: str, count: int = 1
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's nearest neuron and its distance, as a column; ties go to the lower index."""
    assert count == 1, "only the CPU finds runners-up"
    search = _lay_out(rows, vectors, distance)
    neurons, costs = np.empty((len(rows), 1), np.intp), np.empty((len(rows), 1))
    for at in chunks(*rows.shape):
        neurons[at, 0], costs[at, 0] = map(cp.asnumpy, search.nearest(upload(rows[at])))
    return neurons, search.metric.distances(costs)


def count_within(
    rows: np.ndarray, vectors: np.ndarray, grid: Grid, distance: str, radius: float
) -> np.ndarray:
    """For each neuron, the number of rows no further away than the radius."""
    search = _lay_out(rows, vectors, distance)
    counts, cost = cp.zeros(grid.size, np.int32), search.metric.cost(float(radius))
    for at in chunks(*rows.shape):
        search.count_within(upload(rows[at]), cost, counts)
    return counts.get().astype(np.int64)


def _lay_out(rows: np.ndarray, vectors: np.ndarray, distance: str) -> "Search":
    metric = get_metric(distance, has_gaps(rows))
    if not metric.angular and np.float64 in (rows.dtype, vectors.dtype):
        precision(metric, vectors, rows)  # refuses values whose squares are out of range
    return Search(upload(vectors), metric, rows.dtype)


class Encoded(NamedTuple):
    vectors: cp.ndarray
    panels: cp.ndarray
    norms: cp.ndarray
    slips: cp.ndarray


class Search:
    """A map's weights, laid out for rows of the given type. All arrays are on the card."""

    def __init__(self, weights: cp.ndarray, metric: Metric, dtype: np.dtype) -> None:
        self.metric = metric
        self.size, self.width = weights.shape
        weights, steps = self._probes(weights), pieces(self.width, 16)
        self._depth = steps * (1 + metric.gaps + (metric.gaps and metric.centred))
        self._launch = get_program(
            "costs.cu",
            "scan.cu",
            Row=weights.dtype if metric.angular else dtype,
            Weight=weights.dtype,
            ANGULAR=metric.angular,
            CENTRED=metric.centred,
            GAPS=metric.gaps,
            STEPS=steps,
        ).launch
        self._centre = weights[:: pieces(self.size, 256)].mean(axis=0)
        offsets = weights - self._centre
        self._extent = cp.abs(offsets, out=offsets).max()
        self._map = self._encode("encode_weights", weights)

    def nearest(self, rows: cp.ndarray, found: float = 1) -> tuple[cp.ndarray, cp.ndarray]:
        """Neurons and their costs, right for all rows or for about the share `found` of them."""
        encoded = self._encode("encode_rows", self._probes(rows))
        neurons, costs = self._best("guess", encoded)
        self._launch(
            "measure",
            (pieces(4 * len(rows), THREADS),),
            (THREADS,),
            *(encoded.vectors, self._map.vectors, neurons, costs, *rows.shape),
        )
        if found < 1 and rows.size * self.size > WORTH_AN_AUDIT:
            some = slice(None, None, pieces(len(rows), AUDITED_ROWS))
            audited = self._encode("encode_rows", encoded.vectors[some].copy())
            guessed = costs[some].copy()
            lowest = self._best("settle", audited, guessed)[1]
            if np.mean(guessed.get() <= lowest.get() * (1 + TIE)) >= found:
                return neurons, costs
        return self._best("settle", encoded, costs)

    def count_within(self, rows: cp.ndarray, cost: float, counts: cp.ndarray) -> None:
        """Add to each neuron's count the rows at no more than this cost."""
        encoded = self._encode("encode_rows", self._probes(rows))
        self._scan("count", encoded, cp.full(len(rows), cost), None, counts)

    def _probes(self, vectors: cp.ndarray) -> cp.ndarray:
        return self.metric.probes(vectors.astype(np.float64)) if self.metric.angular else vectors

    def _encode(self, kernel: str, vectors: cp.ndarray) -> Encoded:
        blocks = pieces(len(vectors), TILE) + 1  # one is spare, for fetching ahead
        panels = cp.empty((blocks * TILE, 16 * self._depth), np.float16)
        norms, slips = (cp.empty(len(panels), np.float32) for _ in range(2))
        arguments = vectors, self._centre, self._extent, panels, norms, slips, *vectors.shape
        self._launch(kernel, (blocks,), (THREADS,), *arguments)
        return Encoded(vectors, panels, norms, slips)

    def _segment(self, count: int) -> int:
        """How many neurons one block takes, when there are this many rows."""
        length = max(self.size * pieces(count, BLOCK_ROWS) // BLOCKS, SHORTEST_SEGMENT)
        segments = pieces(self.size, min(length, SEGMENT_BYTES // self._map.panels.strides[0]))
        return pieces(self.size, segments * TILE) * TILE

    def _best(
        self, kernel: str, rows: Encoded, bounds: cp.ndarray | None = None
    ) -> tuple[cp.ndarray, cp.ndarray]:
        count = len(rows.vectors)
        segments = pieces(self.size, self._segment(count))
        each = cp.empty((segments, count)), cp.empty((segments, count), np.int32)
        self._scan(kernel, rows, bounds, *each)
        costs, neurons = cp.empty(count), cp.empty(count, np.int32)
        arguments = *each, costs, neurons, segments, count
        self._launch("merge", (pieces(count, THREADS),), (THREADS,), *arguments)
        return neurons, costs

    def _scan(
        self,
        kernel: str,
        rows: Encoded,
        bounds: cp.ndarray | None,
        costs: cp.ndarray | None,
        neurons: cp.ndarray,
    ) -> None:
        """Launch a kernel of scan.cu, whose one argument is the struct Scan."""
        count, segment = len(rows.vectors), self._segment(len(rows.vectors))
        arrays = *rows, bounds, *self._map, self._extent, costs, neurons
        fields = [0 if array is None else array.data.ptr for array in arrays]
        fields += [count, self.size, self.width, segment]
        scan = np.array(fields, np.uint64).view([("fields", np.uint64, len(fields))])
        blocks = pieces(count, BLOCK_ROWS), pieces(self.size, segment)
        self._launch(kernel, blocks, (THREADS,), scan)
