"""`esom.view` and the page of bins: all that the explorer shows, worked out beforehand."""

import hashlib
import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image

import esom
from esom.core.align import align, classes_for
from esom.core.choices import VALUES_MB
from esom.core.classes import NO_CLASS, Classes, ClassStyle, classes_of
from esom.core.frames import as_table
from esom.core.grid import OUTSIDE, Grid
from esom.core.map import Heights, Map
from esom.core.regions import Regions
from esom.core.results import Bestmatches, Names, Page
from esom.core.table import Table
from esom.errors import SettingsError
from esom.pictures.explorer import layers, rows
from esom.pictures.explorer.packing import assemble, pack
from esom.pictures.picture import checked_bestmatches, epoch_title
from esom.pictures.viewport import check_heights, grid_of

if TYPE_CHECKING:
    from esom.genomics.binning import Binning
    from esom.genomics.windows import Windows

log = logging.getLogger(__name__)

PLANES_MB = 10  # and whatever room the values leave
ALL_MB = 1e6  # for values that must never give way

Snapshot = Map | tuple[Map, Bestmatches | None]


def view(
    source: Map | Heights,
    data: Any = None,
    *,
    bestmatches: Bestmatches | None = None,
    classes: Any = None,
    names: Names | None = None,
    mask: Classes | Regions | None = None,
    new: Any = None,
    snapshots: Iterable[Snapshot] = (),
    heights: Heights | None = None,
    clusters: bool = True,
    palette: str | Sequence[Sequence[int]] | None = None,
    title: str | None = None,
    values_mb: float = VALUES_MB,
    topology: str | None = None,
    lattice: str | None = None,
    radius: float | None = None,
    percentile: float | None = None,
) -> Page:
    """The explorer of a map, or of ready heights on a grid of the given topology and lattice.

    Data is projected unless its bestmatches are given, and its label stands in for classes. The
    regions start as `mask`. `new` rows are projected as an overlay. A snapshot is a map, or a map
    with its bestmatches. With a map, `heights` stand in for its U-matrix.
    """
    som, heights = (source, heights) if isinstance(source, Map) else (None, source)
    grid = grid_of(source, topology, lattice, "toroid")
    data, new = (None if each is None else as_table(each) for each in (data, new))
    if not values_mb >= 0:
        raise SettingsError(f"the room for values is 0 MB or more, not {values_mb}")
    if (radius, percentile) != (None, None) and not (som and data):
        raise SettingsError("a radius or percentile is for the P-matrix of a map and its data")
    if heights is not None:
        check_heights(heights, grid)
    if bestmatches is not None:
        bestmatches = checked_bestmatches(bestmatches, som or grid, data, classes, names)
    elif data is None and (classes is not None or names is not None):
        raise SettingsError("rows are shown at their bestmatches; give --data or --bm")
    align(mask, som or bestmatches)

    drawn = mask.mask(grid) if isinstance(mask, Regions) else mask
    notes: list[str] = []
    table, bestmatches = rows.listed_rows(data, bestmatches, notes)
    if classes is None and table.label:
        classes = classes_of(table)
        classes = classes.numbered_like(drawn) if drawn else classes  # for like colours
    classes = None if classes is None else classes_for(classes, table)
    facts: dict[str, Any] = _common_facts(som, grid, palette) | {
        "title": title,
        "summary": _summary(grid, rows=len(table), new=len(new or ())),
        "checksum": getattr(som or bestmatches or mask, "checksum", None),
        "labels": layers.row_classes(classes, table.keys),
        "mask": layers.neuron_classes(drawn, grid),
        "sets": [rows.row_set(table, names, values_mb, notes)],
        "baseline": rows.baseline(table),
    }
    if new:
        remarks: list[str] = []
        facts["sets"].append(rows.row_set(rows.titled_like(new, table), None, values_mb, remarks))
        notes += [f"New rows: {remark}" for remark in remarks]

    def places(ground: Map | Grid, known: Bestmatches | None) -> np.ndarray:
        added = [rows.neurons_of(new, ground)] if new else []
        return np.concatenate([rows.neurons_of(table, ground, known), *added])

    neurons = places(som or grid, bestmatches)
    if unplaced := np.count_nonzero(neurons == OUTSIDE):
        notes.append(f"Rows without a bestmatch, in the table but not on the map: {unplaced:,}.")
    facts["neurons"] = pack(neurons)
    for count, snapshot in enumerate(snapshots, 1):  # one is held at a time
        early, saved = (snapshot, None) if isinstance(snapshot, Map) else snapshot
        early = replace(align(early, som or grid), grid=grid)  # its weights tell no topology
        name, layer = epoch_title(early) or f"Snapshot {count}", layers.terrain(esom.umatrix(early))
        # Its bestmatches count only if the map's own did.
        at = pack(places(early, saved if bestmatches else None))
        facts["epochs"].append({"title": name, "layer": layer, "neurons": at})
    if som:
        used = sum(len(column["values"].text) for column in facts["sets"][0]["columns"]) / 1e6
        facts["layers"] = layers.landscapes(som, data, radius, percentile)
        facts["planes"] = layers.planes(som, PLANES_MB + max(values_mb - used, 0), notes)
    if heights is not None:
        facts["layers"]["u"] = layers.terrain(heights, "Height")
    placed = np.flatnonzero(neurons[: len(table)] != OUTSIDE)
    if clusters and som and data and len(placed) > 1:
        known = Bestmatches(
            data.keys[placed], neurons[placed], grid.shape, numbering=data.numbering
        )
        # Given bestmatches may be inexact, and these clusters are to be those of `esom cluster`.
        found = esom.cluster(som, data, bestmatches=None if bestmatches else known)
        facts["clusters"] = layers.neuron_classes(found.mask, grid)
    for note in notes:
        log.info(note)
    return assemble(facts | {"notes": notes, "ids": _ids(facts, neurons[: len(table)])})


def draw_bins(windows: "Windows", found: "Binning", heights: Heights) -> tuple[Image.Image, Page]:
    """The map.png and map.html of `esom bins`. The page lists contigs, and draws windows."""
    som, placed, contigs = found.map, found.bestmatches, found.contigs
    if som is None or placed is None:
        raise SettingsError("these bins were found without a map, so there is none to draw")
    keys, titles = np.arange(len(contigs["bin"])), ("length", "gc", *windows.samples)
    table = Table(keys, np.column_stack([contigs[title] for title in titles]), titles)
    names, files = {"name": windows.contig_names}, np.full(len(keys), NO_CLASS)
    headers = windows.contig_names.astype(object)
    headers[windows.contigs] = windows.names.fields["description"]
    files[windows.contigs] = windows.classes.numbers
    names |= {"header": headers} if (headers != windows.contig_names).any() else {}
    sources = Classes(keys, files, windows.classes.styles | {0: ClassStyle("not on the map")})
    bins = {n: ClassStyle(found.classes.name(n)) for n in np.unique(contigs["bin"]).tolist()}
    bins |= found.classes.styles | {NO_CLASS: ClassStyle("unbinned")}
    notes: list[str] = []
    facts: dict[str, Any] = _common_facts(som, som.grid, None) | {
        "summary": _summary(som.grid, contigs=len(keys), windows=len(windows)),
        "bins": layers.row_classes(Classes(keys, contigs["bin"], bins), keys),
        "labels": layers.row_classes(sources if len(windows.classes.styles) > 1 else None, keys),
        "sets": [rows.row_set(table, Names(keys, names), ALL_MB, notes)],
        "baseline": rows.baseline(table),
        "knownBases": pack(windows.contig_bases.sum(axis=1)),
        "owners": pack(windows.contigs),
        "neurons": pack(placed.neurons),
        "layers": layers.landscapes(som, windows.table, None, None),
        "planes": layers.planes(som, PLANES_MB, notes),
        "notes": notes,
    }
    # Corrections belong to the contigs, whichever map shows them.
    own = _digest((facts["sets"][0]["names"][0], facts["knownBases"]))
    facts["ids"] = {"bins": own, "selection": _digest((own, som.checksum))}
    picture = esom.render(som, bestmatches=placed, classes=found.classes, heights=heights)
    return picture, assemble(facts)


def _common_facts(som: Map | None, grid: Grid, palette: Any) -> dict[str, Any]:
    """What each page starts from."""
    same = ("rows", "columns", "topology", "lattice", "wraps", "hexagonal")
    geometry = {name: getattr(grid, name) for name in same}
    settings = {name: geometry[name] for name in same[:4]}
    if som:
        settings |= {"dimensions": som.dimensions, "distance": som.distance}
        settings |= {"normalize": som.scaler and som.scaler.method} | som.training
    return layers.colours(palette) | {
        "grid": geometry | {"rowHeight": grid.row_height, "corners": grid.corners.tolist()},
        "settings": [(k.replace("_", " "), str(v)) for k, v in settings.items() if v is not None],
        "mask": layers.neuron_classes(None, grid),
        "layers": {},
        "planes": [],
        "epochs": [],
    }


def _summary(grid: Grid, **counts: int) -> str:
    shape = f"{grid.rows} \u00d7 {grid.columns} {'hexagonal ' * grid.hexagonal}{grid.topology}"
    return " \u00b7 ".join([shape, *(f"{n:,} {noun}" for noun, n in counts.items() if n)])


def _ids(facts: dict[str, Any], places: np.ndarray) -> dict[str, str]:
    """For each kind of edit, a digest of the map and rows that it needs: its key in storage."""
    ground = facts["grid"], facts["checksum"] or facts["layers"]["u"]["values"]
    own = ground, facts["sets"][0]["keys"], pack(places)
    needs = {"mask": ground, "labels": own, "names": own, "selection": (own, facts["neurons"])}
    return {part: _digest(each) for part, each in needs.items()}


def _digest(value: Any) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:20]
