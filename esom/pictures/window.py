"""Choosing what part of the plane a picture shows, and how large."""

import logging
import math
from dataclasses import replace

import numpy as np

from esom.analysis.island import island
from esom.core.grid import Grid
from esom.core.map import Heights
from esom.errors import SettingsError
from esom.pictures.legend import columns_for
from esom.pictures.style import Style
from esom.pictures.view import View
from esom.storage.limits import MAX_PIXELS

log = logging.getLogger(__name__)

LARGEST_CELL = 160  # pixels, unless a zoom is asked for
SMALLEST_PANEL = 260


def choose_view(grid: Grid, style: Style, panels: int, ridges: Heights | None) -> View:
    if (style.tiled or style.island) and not grid.wraps:
        log.info("A planar map ends at its edges, so it is drawn once and whole.")
    if style.island and grid.wraps and ridges:
        view = View.of(grid, *island(grid, ridges.values))
    else:
        times = 2 if style.tiled and grid.wraps else 1
        view = View.of(grid, *np.ogrid[: times * grid.rows, : times * grid.columns])
    zoom = style.zoom or _zoom(max(view.cells.shape), style.side, panels)
    if panels * view.cells.size * zoom * zoom > MAX_PIXELS:
        raise SettingsError(f"at zoom {zoom:g} the picture has over {MAX_PIXELS:,} pixels")
    return replace(view, zoom=zoom)


def _zoom(cells: int, side: int, panels: int) -> float:
    """Whole where it can be, so that all cells are alike. Only a sheet shrinks a large map."""
    if panels == 1:
        return min(math.ceil(side / cells), LARGEST_CELL)
    zoom = max(1.2 * side / columns_for(panels), SMALLEST_PANEL) / cells
    return min(round(zoom), LARGEST_CELL // 2) if zoom > 2 else zoom
