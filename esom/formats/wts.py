"""The .wts format: a map's weights, after comments that make it the whole model."""

import json
import logging
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from esom.core import java
from esom.core.distances import get_distance
from esom.core.grid import Grid, likely_topology
from esom.core.map import Map
from esom.core.scaler import Scaler
from esom.core.units import Ranges
from esom.errors import InputError
from esom.formats.comments import OURS, blaming, comment, settings
from esom.formats.header import Header, finite, write_header
from esom.formats.writing import write_rows
from esom.ingest import AnyPath
from esom.ingest.layout import Kind
from esom.ingest.source import open_text
from esom.storage.limits import check_size

log = logging.getLogger(__name__)

VERSION = 2
PRECISIONS = {"float32": np.float32, "float64": np.float64}
# Java's comment keys, with the setting that each holds.
CHOICES = {
    "a": ("algorithm", java.ALGORITHMS),
    "i": ("init", java.STARTS),
    "n": ("kernel", java.KERNELS),
}
SCHEDULES = {"rc": "radius", "lc": "rate"}


def write_map(model: Map, file: BinaryIO) -> None:
    grid, weights = model.grid, model.vectors
    ours = {
        "format": VERSION,
        "grid": {"topology": grid.topology, "lattice": grid.lattice, "distance": grid.distance},
        "distance": model.distance,
        "precision": weights.dtype.name,
        "columns": model.columns,
        "scaler": model.scaler and model.scaler.to_dict(),
        "training": {key: value for key, value in model.training.items() if key != "threads"},
        "reading": model.reading,
        "preparation": model.preparation and model.preparation.to_dict(),
        "ranges": model.ranges and model.ranges._asdict(),
        "fingerprint": model.fingerprint,
    }
    comments = [f"# {key} = {value}\n" for key, value in _java_comments(model).items()]
    comments += [comment(key, value) for key, value in ours.items() if value]
    file.write("".join(comments).encode())
    write_header(file, [f"{grid.rows} {grid.columns}"], [model.dimensions], [1] * model.dimensions)
    write_rows(file, list(weights.T))


def _java_comments(model: Map) -> dict[str, Any]:
    def spelled(choices: dict, name: Any) -> Any:
        return choices[name].comment if name in choices else name

    training = model.training
    found = {key: spelled(choices, training.get(name)) for key, (name, choices) in CHOICES.items()}
    found["e"] = training.get("epochs")
    found["g"] = spelled(java.GRIDS, (model.grid.topology, model.grid.distance))
    found["d"] = spelled(java.DISTANCES, model.distance)
    for key, what in SCHEDULES.items():
        start = training.get(f"start_{what}")  # which is also the end, without cooling
        parts = [training.get(f"{what}_cooling"), start, training.get(f"end_{what}", start)]
        if None not in parts:
            found[key] = f"{spelled(java.COOLINGS, parts[0])} ({parts[1]:g}->{parts[2]:g})"
    order = ("a", "e", "i", "g", "d", "n", "rc", "lc")
    return {key: found[key] for key in order if found.get(key) is not None}


def read_map(
    path: AnyPath,
    topology: str | None = None,
    encoding: str | None = None,
    assume: str | None = None,
) -> Map:
    """`topology` overrides the file's. If neither names one, it is `assume`, or else guessed."""
    with open_text(path, encoding) as text:
        header = Header.read(text, ".wts")
        _check_version(header)
        shape = header.shape()
        dimensions = header.numbers(1, 1, "the number of dimensions")[0]
        if not dimensions:
            raise InputError("a map needs at least one dimension", header.lines[1].origin)
        check_size(1, dimensions, header.lines[1].origin)
        stated = _foreign_facts(header, dimensions) | _our_facts(header, shape, dimensions)
        precision = stated.pop("precision", np.float64)
        layout = header.layout([Kind.NUMBER] * dimensions, dtype=precision)
        rows = header.rows(layout, shape[0] * shape[1])
    weights = finite(rows, "weight").reshape(*shape, dimensions)
    if "grid" not in stated:
        stated["grid"] = Grid(*shape, topology or assume or likely_topology(weights))
        if not (topology or assume):
            note = "%s names no topology; its weights look %s (--topology overrides if it matters)."
            log.info(note, text.name, stated["grid"].topology)
    elif topology:
        stated["grid"] = replace(stated["grid"], topology=topology)
    return Map(weights=weights, origin=rows.origin, **stated)


def written_by_esom(path: AnyPath) -> bool:
    with Path(path).open("rb") as file:
        return f"# {OURS}format".encode() in file.read(4096)


def _check_version(header: Header) -> None:
    if line := dict(settings(header.comments)).get(OURS + "format"):
        with blaming(line):
            if json.loads(line.text) > VERSION:
                raise ValueError(f"format {line.text} needs a newer esom; this one reads {VERSION}")


def _foreign_facts(header: Header, dimensions: int) -> dict[str, Any]:
    """The fields of a Map that Java's comments or R's header lines give."""
    rows, columns, *toroid = header.lines[0].integers()
    said = {key: line.text for key, line in settings(header.comments)}
    facts: dict[str, Any] = {}
    if grid := java.by_comment(java.GRIDS).get(said.get("g")):
        facts["grid"] = Grid(rows, columns, grid[0], distance=grid[1])
    elif toroid:
        facts["grid"] = Grid(rows, columns, "toroid" if toroid[0] else "planar")
    if (distance := java.distance(said.get("d", "euc"))) in java.DISTANCES:
        facts["distance"] = distance
    elif OURS + "distance" not in said:
        log.warning("%s: Java takes the unknown distance %r as euc.", header.text.name, distance)
    if len(header.lines) > 3 and len(names := header.lines[3].cells("\t")) == dimensions:
        facts["columns"] = tuple(names)
    training = facts["training"] = {
        name: java.by_comment(choices).get(said[key], said[key])
        for key, (name, choices) in CHOICES.items()
        if key in said
    }
    if re.fullmatch(r"\d{1,9}", said.get("e", "")):
        training["epochs"] = int(said["e"])
    for key, what in SCHEDULES.items():
        if match := re.fullmatch(r"(\S+) \((\d+\.?\d*)->(\d+\.?\d*)\)", said.get(key, "")):
            training[f"{what}_cooling"] = java.by_comment(java.COOLINGS).get(match[1], match[1])
            training[f"start_{what}"], training[f"end_{what}"] = float(match[2]), float(match[3])
    return facts


def _our_facts(header: Header, shape: tuple[int, int], dimensions: int) -> dict[str, Any]:
    def distance(name: str) -> str:
        get_distance(name)
        return name

    def one_each(value: Any, count: int) -> Any:
        if count != dimensions:
            raise ValueError(f"this describes {count} dimensions, but the map has {dimensions}")
        return value

    readers: dict[str, Callable[[Any], Any]] = {
        "grid": lambda stored: Grid(*shape, **stored),
        "distance": distance,
        "precision": PRECISIONS.__getitem__,
        "columns": lambda names: one_each(tuple(map(str, names)), len(names)),
        "scaler": lambda stored: one_each(Scaler.from_dict(stored), len(stored["weights"])),
        "training": dict,
        "reading": dict,
        "preparation": Scaler.from_dict,
        "ranges": lambda stored: Ranges(*np.array([stored[f] for f in Ranges._fields], float)),
        "fingerprint": tuple,
    }
    facts = {}
    for key, line in settings(header.comments):
        if key.startswith(OURS) and key != OURS + "format":
            with blaming(line):
                name = key.removeprefix(OURS)
                facts[name] = readers[name](json.loads(line.text))
    return facts
