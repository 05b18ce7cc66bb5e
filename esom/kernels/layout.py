"""A copy of a map's weights, laid out for the search that `tiles` describes.

A panel holds 16 vectors column by column: the neurons of a tile, the centres of a group's tiles, or
the centres of 16 groups. A panel that is not full repeats its last vector.
"""

from typing import Any, NamedTuple

import numpy as np

from esom.core.grid import OUTSIDE, Grid
from esom.kernels.arrays import aligned, whole_vectors
from esom.kernels.jit import kernel, part, section
from esom.kernels.lanes import WIDTH, greatest, keep_rolled, load, power, total
from esom.kernels.metric import Metric, least_span, make_probe, order, panel_costs

SIDE = 4


class Layout(NamedTuple):
    members: np.ndarray  # the neurons of each tile
    tiles: np.ndarray
    groups: np.ndarray
    tile_radii: np.ndarray
    tops: np.ndarray
    group_radii: np.ndarray

    @classmethod
    def empty(cls, grid: Grid, width: int, dtype: np.dtype) -> "Layout":
        members = _members(grid)
        tiles, groups = len(members), whole_vectors(len(members)) // WIDTH
        tops = whole_vectors(groups) // WIDTH
        panels = aligned((tiles + groups + tops, width, WIDTH), dtype)
        radii = np.zeros((groups + tops) * WIDTH, dtype)
        return cls(
            members,
            panels[:tiles],
            panels[tiles:-tops],
            radii[: groups * WIDTH],
            panels[-tops:],
            radii[groups * WIDTH :],
        )


def _members(grid: Grid) -> np.ndarray:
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
def four(start: int, end: int) -> tuple[int, int, int, int]:
    """Four indices from `start` on, repeating the last one before `end`."""
    return start, min(start + 1, end - 1), min(start + 2, end - 1), min(start + 3, end - 1)


@kernel
def fill(metric: Metric, layout: Layout, vectors: np.ndarray, first: int, end: int) -> None:
    """Lay out this range of groups."""
    members, tiles, groups, tile_radii, tops, group_radii = layout
    centres, root = np.empty((4, tiles.shape[1]), tiles.dtype), 1 / order(metric)
    for group in range(first, end):
        for start in range(group * WIDTH, min((group + 1) * WIDTH, len(tiles)), 4):
            at = four(start, len(tiles))
            for tile in range(start, at[3] + 1):
                _gather(vectors, members, tile, tiles)
                _centre(metric, tiles, tile, groups, centres[tile - start])
            costs = panel_costs(metric, centres, four(0, len(tiles) - start), tiles, at)
            for j in range(4):
                tile_radii[at[j]] = greatest(costs[j]) ** root + least_span(metric)
        _centre(metric, groups, group, tops, centres[0])
        costs = panel_costs(metric, centres, (0, 0, 0, 0), groups, (group, group, group, group))
        group_radii[group] = greatest(power(costs[0], root) + load(tile_radii, group * WIDTH))


@section
def _gather(vectors: np.ndarray, members: np.ndarray, tile: int, tiles: np.ndarray) -> None:
    neuron = np.uint32(0)
    for place in range(WIDTH):
        if members[tile, place] != OUTSIDE:
            neuron = np.uint32(members[tile, place])
        for k in range(tiles.shape[1]):
            keep_rolled()
            tiles[np.uintp(tile), k, place] = vectors[neuron, k]


@part
def _centre(metric: Metric, panels: Any, panel: int, above: Any, probe: np.ndarray) -> None:
    """Put a panel's mean in its place in the panels above, and make a probe of it."""
    width, parent, place = len(probe), np.uintp(panel // WIDTH), np.uintp(panel % WIDTH)
    for k in range(width):
        probe[k] = above[parent, k, place] = (
            total(load(panels, (panel * width + k) * WIDTH)) / WIDTH
        )
    for spare in range(panel % WIDTH + 1, WIDTH if panel == len(panels) - 1 else 0):
        for k in range(width):
            above[parent, k, spare] = probe[k]
    make_probe(metric, probe)
