"""The one renderer: a background, an overlay and a legend, as one picture or as a sheet."""

import logging
import math
from dataclasses import fields, replace
from typing import Any

import numpy as np
from PIL import Image, ImageOps

import esom
from esom.analysis.island import island
from esom.core.bestmatches import Bestmatches
from esom.core.choices import check_choice
from esom.core.classes import Classes
from esom.core.errors import InputError, SettingsError
from esom.core.grid import Grid
from esom.core.heights import Heights
from esom.core.limits import MAX_PIXELS
from esom.core.map import Map
from esom.core.names import Names
from esom.pictures import legend, terrain
from esom.pictures.backgrounds import BACKGROUNDS, Background
from esom.pictures.marks import INK, WHITE
from esom.pictures.overlay import Overlay
from esom.pictures.style import Style
from esom.pictures.text import Type
from esom.pictures.view import View

log = logging.getLogger(__name__)

LARGEST_CELL = 160  # pixels, unless a zoom is asked for
SMALLEST_PANEL = 260
GROUND = (238, 238, 234)


def render(
    source: Map | Heights,
    background: str = "u",
    *,
    data: Any = None,
    bestmatches: Bestmatches | None = None,
    classes: Classes | None = None,
    names: Names | None = None,
    mask: Classes | None = None,
    grid: Grid | None = None,
    **options: Any,
) -> Image.Image:
    """Draw a map, or ready heights on their `grid`.

    The options are the fields of Style, and those that the background takes in BACKGROUNDS.
    Data is projected where bestmatches are needed and not given.
    """
    check_choice("background", background, BACKGROUNDS)
    entry = BACKGROUNDS[background]
    style = Style(**{f.name: options.pop(f.name) for f in fields(Style) if f.name in options})
    style = _completed(style, background, entry)
    if isinstance(source, Map):
        grid = source.grid
    else:
        grid = _grid_of(source, grid, style)
        if background != "u" or data is not None:
            raise SettingsError("ready heights take no data or background; give the map's .wts")

    on_rows = background == "hits" or style.path or classes is not None or names is not None
    unused = data is not None and "data" not in entry.takes
    if isinstance(source, Map) and bestmatches is None and data is not None and (on_rows or unused):
        bestmatches = esom.project(source, data)
    overlay = Overlay(grid.shape, style, background, bestmatches, classes, names, mask)
    planes = _planes(source, background, data, options)

    kinds = range(len(overlay.rows.numbers)) if style.per_class else [None]
    if len(planes) > 1 and style.per_class:
        raise SettingsError("a sheet shows the components or the classes; choose one component")
    count = len(planes) * len(kinds)
    view = _view(source, grid, style, count)
    size = max(view.size)
    type_ = Type(max(round(size / 68 if count == 1 else size / 30), 13), style.font)
    small = type_.resized(max(round(size / 105), 12))

    if style.per_class:
        ((title, values),) = planes.items()
        ground, scale = _ground(view, values, style)
        panels = [
            _over(ground.copy(), overlay.layer(view, small, kind), view, style) for kind in kinds
        ]
        picture = legend.sheet(list(zip(overlay.rows.names, panels, strict=True)), type_)
    elif count > 1:
        layer, titled = overlay.layer(view, small), []
        for title, values in planes.items():
            ground, scale = _ground(view, values, style)
            panel = _over(ground, layer, view, style)
            if style.legend and scale:
                bar = legend.colour_bar(scale, panel.width, type_)
                panel = legend.stack([panel, bar], type_.size // 3)
            titled.append((title, panel))
        picture, scale = legend.sheet(titled, type_), None
    else:
        ((title, values),) = planes.items()
        ground, scale = _ground(view, values, style)
        picture = _over(ground, overlay.layer(view, small), view, style)

    if background == "hits":
        title = f"A full cell holds {overlay.most_hits:,} row{'s' * (overlay.most_hits > 1)}"
    parts = [type_.resized(round(1.25 * type_.size)).line(style.title)] if style.title else []
    parts.append(picture)
    if style.legend:
        caption = title if scale or background == "hits" else None
        parts += legend.footer(overlay.entries(), caption, scale, picture.width, type_)
    type_.note_missing_letters()
    if len(parts) == 1 and count == 1 and not style.legend:
        return picture
    return ImageOps.expand(legend.stack(parts, round(0.8 * type_.size)), type_.size, WHITE)


def _completed(style: Style, background: str, entry: Background) -> Style:
    """The style with the background's own look where it leaves the choice."""
    smooth = entry.terrain if style.smooth is None else style.smooth
    relief = entry.terrain and smooth
    own = {
        "palette": entry.palette,
        "clip": 1 if entry.terrain else 0,
        "smooth": smooth,
        "contours": 14 if relief else 0,
        "shading": relief,
    }
    unset: dict[str, Any] = {key: own[key] for key in own if getattr(style, key) is None}
    if not entry.planes and (given := [key for key in own if key not in unset]):
        raise SettingsError(f"the {background} background has no heights for --{given[0]}")
    return replace(style, **unset)


def _grid_of(heights: Heights, grid: Grid | None, style: Style) -> Grid:
    if not np.isfinite(heights.values).all():
        raise InputError("a height is missing or infinite", heights.origin)
    if grid and grid.shape != heights.values.shape:
        raise SettingsError("the grid and the heights differ in shape")
    rows, columns = heights.values.shape
    return grid or Grid(rows, columns, "toroid" if style.tiled or style.island else "planar")


def _planes(
    source: Map | Heights, background: str, data: Any, options: dict[str, Any]
) -> dict[str, Any]:
    entry = BACKGROUNDS[background]
    given = {name: value for name, value in options.items() if value is not None}
    if stray := [name for name in given if name not in entry.takes]:
        raise SettingsError(f"the {background} background takes no {stray[0]}")
    if "data" in entry.takes:
        if data is None:
            raise SettingsError(f"the {background} background needs the data (--data)")
        given["data"] = data
    if isinstance(source, Heights):
        return {"Height": source}
    return entry.planes(source, **given) if entry.planes else {"": None}


def _view(source: Map | Heights, grid: Grid, style: Style, panels: int) -> View:
    if (style.tiled or style.island) and not grid.wraps:
        log.info("A planar map ends at its edges, so it is drawn once and whole.")
    if style.island and grid.wraps:
        heights = esom.umatrix(source) if isinstance(source, Map) else source
        view = View.of(grid, *island(grid, heights.values))
    else:
        times = 2 if style.tiled and grid.wraps else 1
        view = View.of(grid, *np.ogrid[: times * grid.rows, : times * grid.columns])
    cells = max(view.cells.shape)
    if panels == 1:
        zoom: float = min(math.ceil(style.side / cells), LARGEST_CELL)
    else:
        zoom = max(1.2 * style.side / legend.columns_for(panels), SMALLEST_PANEL) / cells
        zoom = min(round(zoom), LARGEST_CELL // 2) if zoom > 2 else zoom
    zoom = style.zoom or zoom
    if panels * view.cells.size * zoom * zoom > MAX_PIXELS:
        raise SettingsError(f"zoom {zoom:g} gives a picture of over {MAX_PIXELS:,} pixels")
    return replace(view, zoom=zoom)


def _ground(view: View, values: Any, style: Style) -> tuple[Image.Image, terrain.Scale | None]:
    if values is None:
        return Image.new("RGB", view.size, GROUND), None
    return terrain.paint(view, np.asarray(values, float), style)


def _over(ground: Image.Image, layer: Image.Image, view: View, style: Style) -> Image.Image:
    ground.paste(layer, mask=layer)
    return ImageOps.expand(ground, 1, INK) if style.legend and not view.ragged else ground
