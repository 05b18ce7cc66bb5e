"""A picture is of a map, of ready heights, or of a map with such heights."""

import numpy as np

from esom.core.grid import Grid
from esom.core.map import Heights, Map
from esom.errors import InputError, SettingsError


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
