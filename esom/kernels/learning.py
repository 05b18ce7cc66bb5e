"""Moving neurons toward rows. Weights are padded to whole vectors; the padding means nothing."""

from typing import Any, NamedTuple

import numpy as np

from esom.core.grid import OUTSIDE, Grid
from esom.kernels.arrays import copy_row
from esom.kernels.jit import Array, allocating_kernel, kernel, part, unsigned
from esom.kernels.lanes import WIDTH, if_known, load, maximum, minimum, store
from esom.kernels.metric import Metric, pair_cost

WHOLE_MAP = -1


class Stencil(NamedTuple):
    """The neighbourhood of every neuron, as offsets into a table that has done the wrapping."""

    cells: Array  # Grid.padded, flat
    places: Array  # where each neuron is in `cells`
    shifts: Array  # from a neuron's place to those of its neighbourhood
    strengths: Array  # for each shift, as seen from an even and from an odd row
    columns: int
    reach: int  # in rows of the map
    # The data's lowest and highest values, padded. A negative strength pushes no further than
    # that, or a neuron that wins no row would be pushed on without end.
    bounds: Array


class Windows(NamedTuple):
    """For each row, the part of the map to search."""

    cells: Array  # Grid.padded
    centres: Array
    reaches: Array  # in cells each way, or WHOLE_MAP
    columns: int
    right: int  # cells to the right that are searched whatever the reach, as the Java tool does

    @classmethod
    def around(cls, grid: Grid, centres: Array, reaches: Array | int, right: int = 0) -> "Windows":
        """Squares of cells, none of which reaches further than half the map."""
        furthest = max(int(np.max(reaches)), 0)
        across = min(max(furthest, right), grid.columns // 2)
        cells = grid.padded(min(furthest, grid.rows // 2), across)
        reaches = np.full(len(centres), reaches).astype(np.int32)
        return cls(cells, centres.astype(np.int32), reaches, grid.columns, right)


@part
def pull_around(
    weights: Array, stencil: Stencil, target: Array, winner: int, rate: float, own: Any
) -> None:
    step = weights, stencil, target, winner, rate, own
    if len(target) == WIDTH:  # told so, the compiler drops the loop over columns
        _pull_columns(step, WIDTH)
    else:
        _pull_columns(step, len(target))


@part
def _pull_columns(given: Any, width: int) -> None:
    weights, stencil, target, winner, rate, own = given
    place, shifts, bounds = stencil.places[winner], stencil.shifts, stencil.bounds
    strengths, first = stencil.strengths[winner // stencil.columns & 1], load(target, 0)
    for entry in range(len(shifts)):
        neuron = stencil.cells[unsigned(place + shifts[entry])]
        if unsigned(neuron - own[0]) < unsigned(own[1] - own[0]):  # both ends in one test
            step = rate * strengths[entry]
            for at in range(0, width, WIDTH):
                x, w = load(target, at) if at else first, load(weights, neuron * width + at)
                w = w + if_known(x, x - w) * step
                if step < 0:
                    w = minimum(maximum(w, load(bounds, at)), load(bounds, width + at))
                store(weights, neuron * width + at, w)


@allocating_kernel
def pull(
    weights: Array, stencil: Stencil, targets: Any, rows: Any, winners: Any, rate: float, own: Any
) -> None:
    """One row after another, move its winner's neighbourhood toward it.

    Only the neurons in the range `own` are touched, so that threads can share the map.
    """
    target = np.zeros(weights.shape[1], weights.dtype)
    for i in range(len(rows)):
        copy_row(targets, rows[i], target)
        pull_around(weights, stencil, target, winners[i], rate, own)


@part
def search_square(metric: Metric, weights: Array, probe: Array, square: Any) -> Any:
    """The best neuron and its cost, within `reach` cells of the centre or the padding."""
    cells, columns, centre, reach, right = square
    best, lowest = 0, np.inf
    margin_down = (cells.shape[0] - len(weights) // columns) // 2
    margin_across = (cells.shape[1] - columns) // 2
    down, across = min(reach, margin_down), min(reach, margin_across)
    centre_row, centre_column = divmod(centre, columns)
    for r in range(margin_down - down, margin_down + down + 1):
        for c in range(margin_across - across, margin_across + max(across, right) + 1):
            neuron = cells[centre_row + r, centre_column + c]
            if neuron != OUTSIDE:
                cost = pair_cost(metric, probe, weights, neuron)
                if (cost, neuron) < (lowest, best):
                    best, lowest = neuron, cost
    return best, lowest


@allocating_kernel
def search_and_pull(
    metric: Metric,
    weights: Array,
    windows: Windows,
    stencil: Stencil,
    rate: float,
    data: tuple[Array, Array],
    rows: Array,
    found: tuple[Array, Array],
) -> None:
    """The textbook online step, for one row after another. At the rate 0 it only searches."""
    (probes, targets), (winners, costs) = data, found
    cells, centres, reaches, columns, right = windows
    probe = np.full(weights.shape[1], np.nan, weights.dtype)
    for i, row in enumerate(rows):
        copy_row(probes, row, probe)
        best, lowest = 0, np.inf
        if reaches[row] == WHOLE_MAP:
            for neuron in range(len(weights)):
                cost = pair_cost(metric, probe, weights, neuron)
                if cost < lowest:
                    best, lowest = neuron, cost
        else:
            square = cells, columns, centres[row], reaches[row], right
            best, lowest = search_square(metric, weights, probe, square)
        winners[i], costs[i] = best, lowest
        if rate:
            copy_row(targets, row, probe)
            pull_around(weights, stencil, probe, best, rate, (0, len(weights)))


@allocating_kernel
def hash_order(neurons: Array, sizes: Array) -> Array:
    """The order in which the Java tool's hash table lists these, as it grows through the sizes."""
    order, count = np.empty(len(neurons), np.intp), 0
    for size in sizes:
        # A new table takes the old one's entries, and then more until it is over half full.
        slots, old, count = np.full(size, -1), count, min(size // 2 + 1, len(neurons))
        for i in range(count):
            entry = order[i] if i < old else i
            slot, stride = neurons[entry] % size, max(neurons[entry] % (size - 2), 1)
            while slots[slot] >= 0:
                slot = (slot - stride) % size
            slots[slot] = entry
        listed = 0
        for slot in range(size - 1, -1, -1):
            if slots[slot] >= 0:
                order[listed] = slots[slot]
                listed += 1
        if count == len(neurons):
            break
    return order


@kernel
def mix(vectors: Array, sources: Array, shares: Array, out: Array, own: Any) -> None:
    """out[i] is the sum of vectors[sources[:, i]] times shares[:, i], which add up to 1."""
    width = out.shape[1]
    for i in range(own[0], own[1]):
        for at in range(0, width, WIDTH):
            mixed = base = load(vectors, sources[0, i] * width + at)
            for j in range(1, len(sources)):  # by differences, so a constant stays constant
                mixed = mixed + (load(vectors, sources[j, i] * width + at) - base) * shares[j, i]
            store(out, i * width + at, mixed)
