"""Which cells a picture shows, how large, and where their pixels are."""

import logging
import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from esom.core.classes import NO_CLASS
from esom.core.grid import OUTSIDE, Grid
from esom.core.map import Heights, Map
from esom.errors import InputError, SettingsError
from esom.pictures.style import Style
from esom.storage.limits import MAX_PIXELS

log = logging.getLogger(__name__)

REACH = 2  # cells that the interpolation reads on either side of a point
LARGEST_CELL = 160  # pixels, unless a zoom is asked for
SMALLEST_PANEL = 260


@dataclass(frozen=True, eq=False)
class Viewport:
    grid: Grid
    cells: np.ndarray  # the neuron in each cell of a window on the plane; OUTSIDE where blank
    start: tuple[int, int]  # the row and column of the window's first cell
    zoom: float = 1  # pixels from one neuron to the next

    @classmethod
    def of(cls, grid: Grid, row: np.ndarray, column: np.ndarray) -> "Viewport":
        """A view of these cells, which on a toroid may lie beyond the map's edges."""
        top, left = int(row.min()), int(column.min())
        cells = np.full((row.max() - top + 1, column.max() - left + 1), OUTSIDE, np.int32)
        cells[row - top, column - left] = grid.index(row, column)
        return cls(grid, cells, (top, left))

    @cached_property
    def ragged(self) -> bool:
        """Whether the cells leave part of the picture blank."""
        return self.grid.hexagonal or bool((self.cells == OUTSIDE).any())

    @cached_property
    def size(self) -> tuple[int, int]:
        """The width and height in pixels."""
        width, height = self._extent * self.zoom
        return max(round(width), 1), max(round(height), 1)

    def places(self, neurons: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each cell that shows one of these distinct neurons: which of them, and its pixel."""
        which = np.full(self.grid.size + 1, -1, np.int32)  # the last entry answers for OUTSIDE
        which[neurons] = np.arange(len(neurons))
        found = which[self.cells]
        row, column = np.nonzero(found >= 0)
        return found[row, column], np.column_stack(self._centres(row, column)) * self.zoom

    @cached_property
    def neurons(self) -> np.ndarray:
        """The neuron under each pixel, or OUTSIDE."""
        cells = np.pad(self.cells, REACH, constant_values=OUTSIDE)
        x, y = self._pixels
        column = np.floor(x + 0.5).astype(np.intp)
        under = np.take_along_axis(cells, column, axis=1)
        if not self.grid.hexagonal:
            return under[np.floor(y + 0.5).astype(np.intp)]
        aside = np.square(x - column, dtype=np.float32)
        row = y.astype(np.intp)
        lead = ((1 - 2 * (y - row)) * self.grid.row_height**2).astype(np.float32)
        return np.where(aside[row] - aside[row + 1] < lead[:, None], under[row], under[row + 1])

    def smooth(self, values: np.ndarray) -> np.ndarray:
        """One value a neuron as a smooth surface, one value a pixel."""
        near = values.reshape(self.grid.shape).astype(np.float32)
        for axis, (start, count) in enumerate(zip(self.start, self.cells.shape, strict=True)):
            cells = np.arange(start - REACH, start + count + REACH)
            near = near.take(cells, axis, mode="wrap" if self.grid.wraps else "clip")
        x, y = self._pixels
        return _spline(_spline(near.T, x.T).T, y[:, None])

    @property
    def _extent(self) -> np.ndarray:
        x, y = self._centres(np.arange(len(self.cells)), np.array(self.cells.shape[1] - 1))
        return np.array([x.max(), y.max()]) + self._margin

    @property
    def _margin(self) -> np.ndarray:
        return self.grid.corners.max(axis=0).round(12)

    def _centres(self, row: np.ndarray, column: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The x and y of the window's cells from its corner."""
        top = self.start[0]
        x, y = self.grid.locate(row + top, column)
        return x + self._margin[0], y - top * self.grid.row_height + self._margin[1]

    @cached_property
    def _pixels(self) -> tuple[np.ndarray, np.ndarray]:
        """In the window widened by REACH: where the pixels lie along each row, and among rows."""
        rows = np.arange(-REACH, len(self.cells) + REACH)
        left, top = self._centres(rows, np.full(len(rows), -REACH))
        x, y = ((np.arange(count) + 0.5) / self.zoom for count in self.size)
        # A picture has at least one pixel, whose middle may lie beyond a very small map.
        x, y = np.minimum(x, self._extent[0]), np.minimum(y, self._extent[1])
        return x - left[:, None], (y - top[0]) / self.grid.row_height


def _spline(values: np.ndarray, at: np.ndarray) -> np.ndarray:
    """The cubic B-spline of each column of `values`. It never overshoots, as interpolants do."""
    below = at.astype(np.intp)
    t = (at - below).astype(np.float32)
    u = 1 - t
    shares = (u**3 / 6, 2 / 3 - t * t * (1 - t / 2), 2 / 3 - u * u * (1 - u / 2), t**3 / 6)
    rows = (below + step for step in range(-1, 3))
    if at.shape[1] == 1:  # whole rows are much quicker to fetch
        taps = (values.take(row[:, 0], axis=0, mode="clip") for row in rows)
    else:
        taps = (np.take_along_axis(values, row.clip(0, len(values) - 1), 0) for row in rows)
    return np.asarray(sum(tap * share for tap, share in zip(taps, shares, strict=True)))


def choose_viewport(
    grid: Grid, style: Style, panels: int, ridges: Heights | None, regions: np.ndarray | None = None
) -> Viewport:
    if (style.tiled or style.island) and not grid.wraps:
        log.info("A planar map ends at its edges, so it is drawn once and whole.")
    if style.island and grid.wraps and ridges:
        view = Viewport.of(grid, *island(grid, ridges.values, regions))
    else:
        times = 2 if style.tiled and grid.wraps else 1
        view = Viewport.of(grid, *np.ogrid[: times * grid.rows, : times * grid.columns])
    zoom = style.zoom or _zoom(max(view.cells.shape), style.side, panels)
    if panels * view.cells.size * zoom * zoom > MAX_PIXELS:
        raise SettingsError(f"at zoom {zoom:g} the picture has over {MAX_PIXELS:,} pixels")
    return replace(view, zoom=zoom)


def columns_for(panels: int) -> int:
    return math.ceil(math.sqrt(panels))


def _zoom(cells: int, side: int, panels: int) -> float:
    """Whole where it can be, so that all cells are alike. Only a sheet shrinks a large map."""
    if panels == 1:
        return min(math.ceil(side / cells), LARGEST_CELL)
    zoom = max(1.2 * side / columns_for(panels), SMALLEST_PANEL) / cells
    return min(round(zoom), LARGEST_CELL // 2) if zoom > 2 else zoom


def grid_of(source: Map | Heights, topology: str | None, lattice: str | None, usual: str) -> Grid:
    """Heights state no grid, so theirs has the `usual` topology unless one is given."""
    if isinstance(source, Heights):
        rows, columns = source.values.shape
        return Grid(rows, columns, topology or usual, lattice or "rect")
    if topology or lattice:
        raise SettingsError("a map states its own grid; --lattice is for a .umx")
    return source.grid


def check_heights(heights: Heights, grid: Grid) -> None:
    if heights.values.shape != grid.shape:
        cause = "{} x {} heights, but the map has {} x {} neurons"
        raise InputError(cause.format(*heights.values.shape, *grid.shape), heights.origin)
    if not np.isfinite(heights.values).all():
        raise InputError("a height is missing or infinite", heights.origin)


def island(
    grid: Grid, heights: np.ndarray, regions: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """A row and a column for each neuron that lay the toroid out in one piece, valleys whole.

    The neurons are unrolled along the spanning tree that keeps to the lowest ground, so the two
    cuts that any flat layout needs fall on the highest. With the `regions` of a mask, the tree
    spans each region first, and the cuts follow their borders.
    """
    from scipy.sparse import coo_array, csgraph

    first, second = grid.edges()
    touching = np.hypot(*grid.offsets(first, second)) < 1.1  # at a side, not only at a corner
    first, second = first[touching], second[touching]
    level = heights.ravel() - heights.min()
    cost = 1 + (level[first] + level[second]) / (level.max() or 1)
    if regions is not None:
        own, other = regions.ravel()[first], regions.ravel()[second]
        cost += 3 * ((own != other) | (own == NO_CLASS))
    # Narrow toroids list a pair twice, and a sparse array would add the two.
    _, once = np.unique(first * grid.size + second, return_index=True)
    ends = first[once].astype(np.int32), second[once].astype(np.int32)  # as older scipy needs
    graph = coo_array((cost[once], ends), shape=(grid.size, grid.size))
    tree = csgraph.minimum_spanning_tree(graph)
    _, parent = csgraph.breadth_first_order(tree, 0, directed=False)
    parent[0] = 0
    place = np.column_stack(grid.offsets(parent, np.arange(grid.size)))
    while parent.any():  # each round doubles the stretch of the way to the root that is summed
        place, parent = place + place[parent], parent[parent]
    turns = np.rint((place - grid.points) / grid.period).astype(int)
    row, column = np.divmod(np.arange(grid.size), grid.columns)
    return row + turns[:, 1] * grid.rows, column + turns[:, 0] * grid.columns
