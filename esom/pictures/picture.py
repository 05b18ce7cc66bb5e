"""`esom.render` and `esom.animate`: from what is given to the planes and rows of a picture."""

import re
from collections.abc import Iterable
from dataclasses import fields, replace
from itertools import repeat
from typing import Any

from PIL import Image, ImageOps

import esom
from esom.core.align import align, classes_for, ids_of, same_rows
from esom.core.choices import SNAPSHOT_NAME, check_choice
from esom.core.classes import Classes, classes_of
from esom.core.frames import as_table
from esom.core.grid import Grid
from esom.core.map import Heights, Map
from esom.core.results import Bestmatches, Names, NeuronLabels
from esom.core.table import Table
from esom.errors import InputError, SettingsError
from esom.pictures.layout import Planes, compose
from esom.pictures.overlay import Overlay
from esom.pictures.style import BACKGROUNDS, Style
from esom.pictures.terrain import Plane, on_map_scale
from esom.pictures.text import WHITE
from esom.pictures.viewport import check_heights, choose_viewport, grid_of

SIDE = 800
PAUSE = 1500  # milliseconds on the finished map, before the film starts again


def render(
    source: Map | Heights,
    background: str | None = None,
    *,
    data: Any = None,
    bestmatches: Bestmatches | None = None,
    classes: Any = None,
    names: Names | None = None,
    labels: NeuronLabels | None = None,
    mask: Classes | None = None,
    heights: Heights | None = None,
    topology: str | None = None,
    lattice: str | None = None,
    **options: Any,
) -> Image.Image:
    """Draw a map, or ready heights on a grid of the given topology and lattice.

    The options are the fields of Style, and those that the background takes in BACKGROUNDS.
    With a map, `heights` stand in for its U-matrix. Data is projected where rows are to be drawn
    and no bestmatches are given; its label column stands in for classes.
    """
    background = background or ("component" if options.get("component") else "u")
    check_choice("background", background, BACKGROUNDS)
    entry = BACKGROUNDS[background]
    style = Style(**{f.name: options.pop(f.name) for f in fields(Style) if f.name in options})
    style = style.completed(entry, tinted=mask is not None)
    grid = grid_of(source, topology, lattice, "toroid" if style.tiled or style.island else "planar")
    if isinstance(source, Heights):
        if data is not None or (entry.planes and background != "u"):
            raise SettingsError("ready heights take no data, kind or background; give the .wts")
        heights = source
    if heights is not None:
        check_heights(heights, grid)

    if labels is not None:
        if not isinstance(source, Map) or any((bestmatches, classes, names, style.path)):
            raise SettingsError("--labels takes a .wts, and no --bm, --cls, --names or --path")
        align(labels, source)
        bestmatches, names = labels.as_rows()
        style = replace(style, dot_size=style.dot_size or 0)

    table = None if data is None else as_table(data)
    # Given bestmatches may be of other rows than the data, and keyed classes then go with them.
    direct = bestmatches is not None and isinstance(classes, Classes)
    if direct and ids_of(classes) and not ids_of(bestmatches):  # type: ignore[arg-type]
        direct = False  # the data may have the ids that lead from the one to the other
    if classes is not None and table is not None and not direct:
        classes = classes_for(classes, table)
    if bestmatches is not None:
        ground = source if isinstance(source, Map) else grid
        bestmatches = checked_bestmatches(bestmatches, ground, table, classes, names)
    elif isinstance(source, Map) and table is not None:
        on_rows = style.path or style.majority or style.per_class or "data" not in entry.takes
        if on_rows or classes is not None or names is not None:
            bestmatches = esom.project(source, table)
    if bestmatches is not None:
        if classes is None and not labels and table and table.label:
            classes = classes_of(table) if same_rows(bestmatches, table) else None
        classes = None if classes is None else classes_for(classes, bestmatches)
        names = None if names is None else align(names, rows=bestmatches)
    align(mask, source if isinstance(source, Map) else bestmatches)
    if classes is not None and mask is not None:
        classes = classes.numbered_like(mask)  # a class has the colour of its region
    overlay = Overlay(grid.shape, style, background, bestmatches, classes, names, mask)

    planes = _planes(source, heights, background, table, options)
    if len(planes) > 1 and style.per_class:
        raise SettingsError("a sheet shows the components or the classes; name one --component")
    if style.island and heights is None and isinstance(source, Map):
        heights = esom.umatrix(source)
    panels = len(overlay.rows.numbers) if style.per_class else len(planes)
    regions = None if mask is None else mask.as_mask(grid.shape)
    return compose(choose_viewport(grid, style, panels, heights, regions), planes, overlay, style)


def checked_bestmatches(
    bestmatches: Bestmatches, ground: Map | Grid, table: Table | None, *about: Any
) -> Bestmatches:
    """Held against the map, and against the data unless they are of other rows.

    somoclu's take the keys of the data, or else of the classes or names in `about`.
    """
    if not len(bestmatches):
        raise InputError("there are no bestmatches", bestmatches.origin)
    align(bestmatches, ground, table if table and same_rows(bestmatches, table) else None)
    keyed = [each for each in (table, *about) if isinstance(each, Table | Classes | Names)]
    return align(bestmatches, rows=keyed[0]) if keyed and bestmatches.keyless else bestmatches


def _planes(
    source: Map | Heights,
    heights: Heights | None,
    background: str,
    data: Table | None,
    options: dict[str, Any],
) -> Planes:
    entry = BACKGROUNDS[background]
    given = {name: value for name, value in options.items() if value is not None}
    if stray := [name for name in given if name not in entry.takes]:
        raise SettingsError(f"the {background} background takes no --{stray[0]}")
    if "data" in entry.takes:
        if data is None:
            raise SettingsError(f"the {background} background needs the rows; give --data")
        given["data"] = data
    if heights is not None and background == "u":
        return {"Height": Plane(heights.values)}
    if not entry.planes:
        return {"": None}
    found = entry.planes(source, **given)
    if background == "component":
        return {**on_map_scale(source, found)}
    return {title: Plane(each.values) for title, each in found.items()}


def animate(
    maps: Iterable[Map],
    background: str = "u",
    *,
    bestmatches: Iterable[Bestmatches | None] | None = None,
    seconds: float = 0.4,
    title: str | None = None,
    **options: Any,
) -> list[Image.Image]:
    """A frame for each snapshot, with the options of `render`. Two maps are held at a time."""
    if options.get("island"):
        raise SettingsError("an island changes its outline from frame to frame; use --tiled")
    if mask := options.get("mask"):  # of the finished map, and drawn on each step toward it
        options["mask"] = replace(mask, checksum=None)
    frames: list[Image.Image] = []
    first = None
    for som, rows in zip(maps, bestmatches or repeat(None), strict=bestmatches is not None):
        first = first or som
        align(som, first)
        heading = ": ".join(filter(None, [title, epoch_title(som) or f"Frame {len(frames) + 1}"]))
        given: dict[str, Any] = {"side": SIDE, "title": heading} | options
        frames.append(render(som, background, bestmatches=rows, **given))
    if not frames:
        raise SettingsError("an animation needs at least one map")
    width, height = max(frame.width for frame in frames), max(frame.height for frame in frames)
    for place, frame in enumerate(frames):  # a legend may grow, but a film has one size
        margins = 0, 0, width - frame.width, height - frame.height
        frames[place] = ImageOps.expand(frame, margins, WHITE)
        frames[place].info["duration"] = round(1000 * seconds)
    frames[-1].info["duration"] += PAUSE
    return frames


def epoch_title(som: Map) -> str | None:
    named = som.origin and re.search(SNAPSHOT_NAME, som.origin.file)
    epoch = int(named[1]) if named else som.training.get("epochs")
    return None if epoch is None else f"Epoch {epoch}"
