"""A copy of a map's weights, laid out for the search in `tiles`.

A panel holds 16 vectors column by column: the neurons of a tile, the centres of a group's tiles, or
the centres of 16 groups. A panel that is not full repeats its last vector.
"""

import functools
import math
from typing import Any, NamedTuple

import numpy as np

from esom.core.grid import OUTSIDE, Grid
from esom.kernels.arrays import aligned, load_row, whole_vectors
from esom.kernels.jit import Array, address_of, call, kernel, part
from esom.kernels.lanes import (
    WIDTH,
    any_power,
    greatest,
    keep_rolled,
    load,
    sqrt,
    store,
    transpose,
    zeros_for,
)
from esom.kernels.metric import Metric, measure

SIDE = 4


class Layout(NamedTuple):
    members: Array  # the neurons of each tile
    tiles: Array
    groups: Array
    tops: Array
    tile_radii: Array
    group_radii: Array
    # The metric is here as numbers, so that kernels on a layout are compiled once for all.
    measure: int  # the address of `metric.measure`
    order: float
    angular: bool
    centred: bool

    @classmethod
    def empty(cls, grid: Grid, width: int, dtype: np.dtype, metric: Metric) -> "Layout":
        members = _members(grid)
        tiles, groups = len(members), whole_vectors(len(members)) // WIDTH
        tops = whole_vectors(groups) // WIDTH
        panels = aligned((tiles + groups + tops, width, WIDTH), dtype)
        levels = panels[:tiles], panels[tiles:-tops], panels[-tops:]
        radii = np.zeros(groups * WIDTH, dtype), np.zeros(tops * WIDTH, dtype)
        address, order = _measure_for(metric, dtype), float(metric.order)
        return cls._make((members, *levels, *radii, address, order, metric.angular, metric.centred))


class Bench(NamedTuple):
    """One thread's room for `fill`."""

    centres: Array  # of a group's tiles, and last of the group
    squares: Array
    indices: Array

    @classmethod
    def of(cls, layout: Layout) -> "Bench":
        width, dtype = whole_vectors(layout.tiles.shape[1]), layout.tiles.dtype
        squares, indices = np.empty((2, WIDTH, WIDTH), dtype), np.empty((2, WIDTH), np.intc)
        return cls(np.empty((WIDTH + 1, width), dtype), squares, indices)


@functools.cache
def _measure_for(metric: Metric, dtype: np.dtype) -> int:
    panels, indices = np.empty((1, 1, 1), dtype), np.empty(1, np.intc)
    return address_of(measure, metric, panels[0], panels, indices, indices, panels[0], 0)


def _members(grid: Grid) -> Array:
    """The neurons of each tile in ascending order, and OUTSIDE where the map's edge cuts it.

    Tiles follow a path that winds through strips of the map, so any 16 in a row lie close together.
    """
    height = min(grid.rows, max(SIDE, WIDTH // grid.columns))
    height = 2 ** (height.bit_length() - 1)
    length = WIDTH // height
    down, across = -(-grid.rows // height), -(-grid.columns // length)
    cells = np.full((down * height, across * length), OUTSIDE, np.int32)
    cells[: grid.rows, : grid.columns] = np.arange(grid.size).reshape(grid.shape)
    tiles = cells.reshape(down, height, across, length).swapaxes(1, 2).reshape(-1, WIDTH)
    strips = max(2 * round(down / SIDE / 2), 1)  # even: half of the path is then half of the rows
    strip = np.arange(down)[:, None] * strips // down
    along = strip * 2 * across + (-1) ** strip * np.arange(across)
    return tiles[along.argsort(None, stable=True)]


@part
def raised(values: Any, power: float) -> Any:
    """Vectors to the power of a metric's order, or of its inverse."""
    if power == 2:
        return values * values
    return values if power == 1 else sqrt(values) if power == 0.5 else any_power(values, power)


@kernel
def fill(layout: Layout, bench: Bench, vectors: Array, first: int, end: int) -> int:
    """Lay out this range of groups."""
    members, tiles, groups, tops, tile_radii, group_radii = layout[:6]
    width, (centres, squares, indices) = tiles.shape[1], bench
    costs, square, rows, places = squares[0], squares[1], indices[0], indices[1]
    for group in range(first, end):
        count = min(WIDTH, len(tiles) - group * WIDTH)
        for j in range(WIDTH):
            rows[j], places[j] = j if j < count else OUTSIDE, group * WIDTH + j
        for j in range(count):
            _gather(vectors, members[places[j]], tiles[places[j]], centres[j], square)
        _gather(centres, rows, groups[group], centres[WIDTH], square)
        for place in range(group % WIDTH, WIDTH if group == len(groups) - 1 else group % WIDTH + 1):
            for k in range(width):
                keep_rolled()
                tops[group // WIDTH, k, place] = centres[WIDTH, k]
        for j in range(len(centres) * layout.angular):
            _make_probe(centres[j], width, layout.centred)
        call(layout.measure, (None, centres, tiles, rows, places, costs, count))
        for j in range(count):  # 1 - cos rounds a small angle to 0
            radius = greatest(raised(load(costs, j * WIDTH), 1 / layout.order))
            tile_radii[places[j]] = radius + 1e-7 * layout.angular
        rows[0], places[0] = WIDTH, group
        call(layout.measure, (None, centres, groups, rows, places, costs, np.intp(1)))
        spans = raised(load(costs, 0), 1 / layout.order)
        group_radii[group] = greatest(spans + load(tile_radii, group * WIDTH))
    return 0


@part
def _gather(vectors: Any, chosen: Any, panel: Any, mean: Array, square: Array) -> None:
    """Make a panel of 16 chosen vectors, and find their mean."""
    for first in range(0, len(panel), WIDTH):
        total, row = zeros_for(square), 0
        for place in range(WIDTH):
            keep_rolled()
            row = row if chosen[place] == OUTSIDE else chosen[place]
            values = load_row(vectors, row, first)
            store(square, place * WIDTH, values)
            total = total + values
        store(mean, first, total * (1 / WIDTH))
        transpose(square)
        for k in range(min(WIDTH, len(panel) - first)):
            store(panel, (first + k) * WIDTH, load(square, k * WIDTH))


@part
def _make_probe(vector: Array, width: int, centred: bool) -> None:
    """What `Distance.probes` does, in place, for a vector without gaps."""
    base, mean, squares = vector[0], 0.0, 0.0
    for k in range(width * centred):
        keep_rolled()
        vector[k] -= base  # a flat vector is exactly 0
        mean += vector[k] / width
    for k in range(width):
        keep_rolled()
        squares += (vector[k] - mean) * (vector[k] - mean)
    for k in range(width):
        keep_rolled()
        vector[k] = (vector[k] - mean) / math.sqrt(squares) if squares else 0
