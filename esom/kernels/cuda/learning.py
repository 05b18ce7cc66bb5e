"""Sums and updates on the GPU.

What the CPU scatters from each winner is sorted by the neuron it reaches, which then gathers it in
a fixed order. So there are no atomic sums, and the same input gives the same bytes.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import cupy as cp
import numpy as np

from esom.kernels.cuda.card import get_program, pieces, slices
from esom.kernels.learning import Stencil

SORTED_PAIRS = 1 << 24  # of a winner and a neuron in its neighbourhood, at a time
LARGEST_BLOCK = 1024


class Arrivals(NamedTuple):
    """Neuron n is reached by the values at sources[starts[n] : starts[n + 1]]."""

    starts: cp.ndarray
    sources: cp.ndarray
    strengths: cp.ndarray

    @classmethod
    def at_winners(cls, winners: cp.ndarray, size: int) -> "Arrivals":
        starts, order = _sort(winners, size)
        return cls(starts, order, cp.ones(len(order)))

    @classmethod
    def around(
        cls, winners: cp.ndarray, sources: cp.ndarray, stencil: Stencil
    ) -> Iterator["Arrivals"]:
        """Each source in the neighbourhood of its winner, some winners at a time."""
        cells, places, shifts, strengths = map(cp.asarray, stencil[:4])
        for at in slices(len(winners), SORTED_PAIRS // len(shifts)):
            reached = cells.take(places.take(winners[at])[:, None] + shifts)
            starts, order = _sort(reached.ravel(), len(places))
            own = strengths.take(winners[at] // stencil.columns & 1, axis=0)
            yield cls(starts, sources[at].take(order // len(shifts)), own.take(order))


def _sort(neurons: cp.ndarray, size: int) -> tuple[cp.ndarray, cp.ndarray]:
    order = cp.argsort(neurons, kind="stable")  # OUTSIDE comes before the first start
    return cp.searchsorted(neurons.take(order), cp.arange(size + 1, dtype=neurons.dtype)), order


def add_up(values: cp.ndarray, arrivals: Arrivals, totals: cp.ndarray) -> None:
    """Totals that are wider than the values go on with the counts of the known ones."""
    # One neuron may win most of the rows; several threads then split each neuron's.
    longest = int(cp.diff(arrivals.starts).max()) if len(values) > 4 * len(totals) else 0
    _launch("add_up", values, arrivals, totals, values.shape[1], sharing=longest // 64)


def pull(
    values: cp.ndarray, arrivals: Arrivals, weights: cp.ndarray, rate: float, bounds: np.ndarray
) -> None:
    _launch("pull", values, arrivals, weights, float(rate), *map(cp.asarray, bounds))


def mix(vectors: cp.ndarray, sources: cp.ndarray, shares: cp.ndarray) -> cp.ndarray:
    mixed = cp.empty((len(sources), vectors.shape[1]), vectors.dtype)
    _launch("mix", vectors, (sources, shares), mixed)
    return mixed


def _launch(
    kernel: str, values: cp.ndarray, tables: tuple, out: cp.ndarray, *more: Any, sharing: int = 1
) -> None:
    size, columns = out.shape
    across = min(pieces(columns, 32) * 32, 256) if sharing < 32 else 32
    block = across, min(max(sharing, 1), LARGEST_BLOCK // across)
    get_program("learning.cu", Value=values.dtype, Weight=out.dtype).launch(
        kernel, (size, pieces(columns, across)), block, values, *tables, out, *more, columns
    )


# Where a count is 0, the mean keeps what it held.
divide = cp.ElementwiseKernel(
    "float64 total, float64 count", "T mean", "if (count > 0) mean = total / count", "esom_divide"
)
