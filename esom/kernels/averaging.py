"""The sums of each winner's rows, and their weighted averages over the map.

A Gaussian on a rectangular lattice is a strength across times a strength down. So its sums are
spread along the winner's row only, and then gathered down the columns: two lines for a square.
"""

from typing import Any, NamedTuple

import numpy as np

from esom.core.grid import OUTSIDE
from esom.kernels.arrays import aligned, load_row, whole_vectors
from esom.kernels.jit import Array, allocating_kernel, kernel, part, unsigned
from esom.kernels.lanes import (
    WIDTH,
    if_above,
    if_known,
    known_or,
    like,
    load,
    multiply_add,
    store,
    widened,
    with_lane,
    zeros_for,
)
from esom.kernels.learning import Stencil


class Line(NamedTuple):
    """The neighbourhood along one side of the map."""

    cells: Array  # Grid.line: the rows or columns that each one reaches start at its own place
    strengths: Array


@allocating_kernel
def number_groups(winners: Array, neurons: int) -> tuple[Array, Array]:
    """The distinct winners in the order they appear, and the place of each winner among them."""
    places, count = np.full(neurons, -1, np.int32), 0
    distinct, groups = np.empty(len(winners), np.int32), np.empty(len(winners), np.int32)
    for i in range(len(winners)):
        if places[winners[i]] < 0:
            places[winners[i]], distinct[count] = count, winners[i]
            count += 1
        groups[i] = places[winners[i]]
    return distinct[:count], groups


def count_columns(width: int, gaps: bool) -> slice:
    """Where sums of rows are followed by their number: one for all columns, or one for each."""
    start = whole_vectors(width) if gaps else width
    return slice(start, start + (width if gaps else 1))


def no_sums(groups: int, width: int, gaps: bool) -> Array:
    return aligned((groups, whole_vectors(count_columns(width, gaps).stop)), np.dtype(float))


@kernel
def add_up(values: Array, rows: Array, groups: Array, sums: Array, gaps: bool) -> None:
    """Add rows to the sums of their groups."""
    width, length = values.shape[1], sums.shape[1]
    for i in range(len(rows)):
        for k in range(0, width + (not gaps), WIDTH):
            x, at = widened(load_row(values, rows[i], k)), groups[i] * length + k
            if gaps:
                store(sums, at + length // 2, load(sums, at + length // 2) + if_known(x, 1))
            x = if_known(x, x) if gaps else with_lane(x, width - k, 1)
            store(sums, at, load(sums, at) + x)


@part
def _add(totals: Array, neuron: int, sums: Array, group: int, strength: float) -> None:
    width = totals.shape[1]
    for at in range(0, width, WIDTH):
        added = load(sums, group * width + at) * strength
        store(totals, neuron * width + at, load(totals, neuron * width + at) + added)


@kernel
def spread(
    totals: Array, stencil: Stencil, sums: Array, rows: Array, winners: Array, own: Any
) -> None:
    """Add each winner's sums to its neighbourhood's totals, weighted by strength."""
    cells, shifts = stencil.cells, stencil.shifts
    for i in range(len(winners)):
        place, parity = stencil.places[winners[i]], winners[i] // stencil.columns & 1
        for entry in range(len(shifts)):
            neuron = cells[unsigned(place + shifts[entry])]
            if own[0] <= neuron < own[1]:
                _add(totals, neuron, sums, rows[i], stencil.strengths[parity, entry])


@kernel
def spread_across(
    totals: Array, across: Line, sums: Array, rows: Array, winners: Array, own: Any
) -> None:
    """Like `spread`, along each winner's row of the map, if that row is in the range `own`."""
    cells, strengths = across
    columns = len(cells) - len(strengths) + 1
    for i in range(len(winners)):
        row, column = divmod(winners[i], columns)
        for entry in range(len(strengths) if own[0] <= row < own[1] else 0):
            reached = cells[unsigned(column + entry)]
            if reached != OUTSIDE:
                _add(totals, row * columns + reached, sums, rows[i], strengths[entry])


@allocating_kernel
def move_to_averages(weights: Array, totals: Array, down: Line, step: Any, own: Any) -> None:
    """Gather the totals down the columns, and move the neurons of the map's rows in `own`.

    A neuron stays where its total strength is no more than `faintest`.
    """
    (cells, strengths), (width, gaps, faintest, rate) = down, step
    columns, length = len(weights) // (len(cells) - len(strengths) + 1), totals.shape[1]
    gathered = np.empty((columns, length), totals.dtype)
    starts, shares = np.empty(len(strengths), np.intp), np.empty(len(strengths), totals.dtype)
    for row in range(own[0], own[1]):
        count = 0
        for entry in range(len(strengths)):
            starts[count], shares[count] = cells[row + entry] * gathered.size, strengths[entry]
            count += cells[row + entry] != OUTSIDE
        _gather(totals, starts, shares, count, gathered)
        for column in range(columns):
            for k in range(0, width, WIDTH):
                sums = load(gathered, column * length + k)
                if gaps:
                    reach = load(gathered, column * length + length // 2 + k)
                else:
                    reach = like(sums, gathered[column, width])
                at = (row * columns + column) * weights.shape[1] + k
                w = load(weights, at)
                mean = known_or(sums / if_above(reach, faintest), w)
                store(weights, at, mean if rate == 1 else w + (mean - w) * rate)


@part
def _gather(values: Array, starts: Array, shares: Array, count: int, out: Array) -> None:
    """The weighted sum of stretches as long as `out`. Four sums keep the processor busy."""
    last = out.size - WIDTH
    for a in range(0, out.size, 4 * WIDTH):
        b, c, d = min(a + WIDTH, last), min(a + 2 * WIDTH, last), min(a + 3 * WIDTH, last)
        p = q = r = s = zeros_for(out)
        for i in range(count):
            start, share = starts[i], like(p, shares[i])
            p = multiply_add(load(values, start + a), share, p)
            q = multiply_add(load(values, start + b), share, q)
            r = multiply_add(load(values, start + c), share, r)
            s = multiply_add(load(values, start + d), share, s)
        store(out, a, p)
        store(out, b, q)
        store(out, c, r)
        store(out, d, s)
