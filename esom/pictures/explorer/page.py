"""`esom.view`: everything that the explorer shows, worked out beforehand."""

import hashlib
import logging
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

import esom
from esom.core.bestmatches import Bestmatches
from esom.core.choices import VALUES_MB
from esom.core.classes import Classes
from esom.core.errors import InputError, SettingsError
from esom.core.grid import OUTSIDE, Grid
from esom.core.heights import Heights
from esom.core.labels import as_classes, classes_of
from esom.core.map import Map
from esom.core.names import Names
from esom.core.page import Page
from esom.core.provenance import check_run
from esom.core.regions import Regions
from esom.core.table import Table, as_table
from esom.pictures.animation import epoch_title
from esom.pictures.explorer import layers, rows
from esom.pictures.explorer.document import assemble
from esom.pictures.explorer.packing import pack
from esom.pictures.explorer.schemes import colours, scheme
from esom.pictures.picture import check_heights

log = logging.getLogger(__name__)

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
    title: str | None = None,
    values_mb: float = VALUES_MB,
    radius: float | None = None,
    percentile: float | None = None,
    topology: str | None = None,
    lattice: str | None = None,
) -> Page:
    """The explorer of a map, or of ready heights on a grid of the given topology and lattice.

    Data is projected unless its bestmatches are given, and its label stands in for classes. The
    regions start as `mask`. `new` rows are projected as an overlay. A snapshot is a map, or a map
    with its bestmatches. With a map, `heights` stand in for its U-matrix.
    """
    table, added = (None if each is None else as_table(each) for each in (data, new))
    if not values_mb >= 0:
        raise SettingsError(f"the room for values is 0 MB or more, not {values_mb}")
    if (radius, percentile) != (None, None) and (table is None or not isinstance(source, Map)):
        raise SettingsError("a radius or percentile is for the P-matrix of a map and its data")
    notes: list[str] = []
    if isinstance(source, Map):
        if topology or lattice:
            raise SettingsError("a map states its own grid; --lattice is for a .umx")
        som, grid = source, source.grid
        if bestmatches is not None:
            check_run(source, bestmatches)
    else:
        som, heights = None, source
        grid = Grid(
            len(source.values), source.values.shape[1], topology or "toroid", lattice or "rect"
        )

    listed = _listed(table, bestmatches, classes, names, notes)
    if classes is None and listed.label:
        classes = classes_of(listed)
    classes = None if classes is None else as_classes(classes, listed.keys)
    labels = np.zeros(len(listed), int) if classes is None else classes.of(listed.keys)
    mask = mask.mask(grid) if isinstance(mask, Regions) else mask

    def neurons(on: Map | None, known: Bestmatches | None) -> np.ndarray:
        """Of the rows, then of the new rows."""
        parts = [_neurons(listed, on, known, grid, project=table is not None)]
        return np.concatenate(parts + ([] if added is None else [_neurons(added, on, None, grid)]))

    placed = neurons(som, bestmatches)
    if unplaced := int((placed == OUTSIDE).sum()):
        notes.append(f"{unplaced:,} rows have no bestmatch; they are in the table, not on the map.")
    facts: dict[str, Any] = colours() | {
        "title": title,
        "summary": _summary(grid, listed, added),
        "grid": _geometry(grid),
        "neurons": pack(placed),
        "labels": scheme(labels, classes),
        "mask": scheme(
            np.zeros(grid.size, int) if mask is None else mask.as_mask(grid.shape), mask
        ),
        "sets": [rows.row_set(listed, names, values_mb, notes)],
        "baseline": rows.baseline(listed),
        "settings": _settings(som, grid),
        "epochs": [],
        "layers": {},
        "planes": [],
        "clusters": None,
    }
    if added is not None:
        facts["sets"].append(rows.row_set(rows.aligned(added, listed), None, values_mb, notes))
    for count, snapshot in enumerate(snapshots, 1):
        earlier, known = (snapshot, None) if isinstance(snapshot, Map) else snapshot
        if earlier.grid.shape != grid.shape:
            cause = "a snapshot of {} x {} neurons, but the map has {} x {}"
            raise InputError(cause.format(*earlier.grid.shape, *grid.shape), earlier.origin)
        earlier = replace(earlier, grid=grid)  # an early map's weights do not tell its topology
        facts["epochs"].append(
            {
                "title": epoch_title(earlier) or f"Snapshot {count}",
                "layer": layers.terrain(esom.umatrix(earlier)),
                "neurons": pack(neurons(earlier, known)),
            }
        )
    if som:
        facts["layers"] = layers.landscapes(som, table, radius=radius, percentile=percentile)
        facts["planes"] = layers.planes(som, notes)
    if heights is not None:
        check_heights(heights, grid)
        facts["layers"]["u"] = layers.terrain(heights, "Height")
    for note in notes:
        log.info(note)
    return assemble(facts | {"notes": notes, "ids": _ids(facts)})


def _listed(
    table: Table | None,
    bestmatches: Bestmatches | None,
    classes: Any,
    names: Names | None,
    notes: list[str],
) -> Table:
    """The page's rows: the data's, or else those of the bestmatches, without values."""
    if bestmatches is None:
        if table is None and (classes is not None or names is not None):
            raise SettingsError("rows are shown at their bestmatches; give --data or --bm")
        return Table(np.empty(0, int), np.empty((0, 0))) if table is None else table
    if not len(bestmatches):
        raise InputError("there are no bestmatches", bestmatches.origin)
    if table is None:
        keyed = next(
            (each for each in (classes, names) if isinstance(each, Classes | Names)), bestmatches
        )
        return Table(bestmatches.keyed(keyed.keys).keys, np.empty((len(bestmatches), 0)))
    if not bestmatches.keyless and (strays := (~np.isin(bestmatches.keys, table.keys)).sum()):
        notes.append(f"{strays:,} bestmatches are of rows that the data lacks, and are left out.")
    return table


def _neurons(
    table: Table, som: Map | None, known: Bestmatches | None, grid: Grid, project: bool = True
) -> np.ndarray:
    if known is None and not project:
        return np.full(len(table), OUTSIDE)
    if known is None:
        if som is None:
            raise SettingsError("rows are projected on a map, not on heights; give the .wts")
        known = esom.project(som, table)
    known.check(grid.shape)
    return rows.neurons_of(table.keys, known)


def _geometry(grid: Grid) -> dict[str, Any]:
    same = ("rows", "columns", "topology", "lattice", "wraps", "hexagonal")
    plain = {name: getattr(grid, name) for name in same}
    return plain | {"rowHeight": grid.row_height, "corners": grid.corners.tolist()}


def _summary(grid: Grid, table: Table, added: Table | None) -> str:
    parts = [f"{grid.rows} \u00d7 {grid.columns} {'hexagonal ' * grid.hexagonal}{grid.topology}"]
    parts += [f"{len(each):,} {noun}" for each, noun in ((table, "rows"), (added, "new")) if each]
    return " \u00b7 ".join(parts)


def _settings(som: Map | None, grid: Grid) -> list[tuple[str, str]]:
    found: dict[str, Any] = {
        name: getattr(grid, name) for name in ("rows", "columns", "topology", "lattice")
    }
    if som:
        found |= {"dimensions": som.dimensions, "distance": som.distance}
        found |= {"normalize": som.scaler and som.scaler.method} | som.training
    return [(k.replace("_", " "), str(v)) for k, v in found.items() if v is not None]


def _ids(facts: dict[str, Any]) -> dict[str, str]:
    """For each kind of edit, a digest of what it starts from. The browser keeps edits under it."""
    own = facts["sets"][0]
    ground = facts["grid"], facts["layers"]["u"]["values"]
    starts = {
        "mask": (ground, facts["mask"]),
        "labels": (ground, own["keys"], facts["labels"]),
        "names": (ground, own["keys"], own["names"]),
        "selection": (ground, own["keys"], facts["neurons"]),
    }
    return {k: hashlib.sha256(repr(v).encode()).hexdigest()[:20] for k, v in starts.items()}
