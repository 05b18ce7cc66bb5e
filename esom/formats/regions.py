"""What is stored about a map as JSON: regions (docs/classes.md defines them) and labels."""

import json
import re
from collections import Counter
from typing import Any, BinaryIO

import numpy as np

from esom.core.choices import LATTICES, TOPOLOGIES
from esom.core.classes import ClassStyle
from esom.core.regions import Region, Regions
from esom.core.results import NeuronLabels
from esom.errors import Origin
from esom.ingest import AnyPath
from esom.ingest.source import read_json
from esom.storage.limits import MAX_ROWS

VERSION = 1
MODES = ("add", "subtract")
FARTHEST = 1e9  # for a corner; beyond it the spacing of floats would move an outline


def read_regions(path: AnyPath, encoding: str | None = None) -> Regions:
    return read_json(path, _regions, encoding)


def write_regions(regions: Regions, file: BinaryIO) -> None:
    """One class or region a line, so that an edit shows as a small difference."""
    rows, columns = regions.shape
    head = {"version": VERSION, "rows": rows, "columns": columns}
    grid = {"topology": regions.topology, "lattice": regions.lattice, "checksum": regions.checksum}
    classes = [
        {"class": int(number), "name": name} | ({"colour": f"#{bytes(rgb).hex()}"} if rgb else {})
        for number, (name, rgb) in regions.styles.items()
    ]
    strokes = [
        {"class": int(number), "mode": MODES[subtract], "polygon": np.asarray(corners).tolist()}
        for number, corners, subtract in regions.regions
    ]
    parts = [f'"{key}": {json.dumps(value)}' for key, value in (head | grid).items() if value]
    for key, entries in ("classes", classes), ("regions", strokes):
        parts.append(f'"{key}": [' + ",".join(f"\n  {json.dumps(each)}" for each in entries) + "]")
    file.write(("{" + ",\n ".join(parts) + "}\n").encode())


def _regions(document: Any, origin: Origin) -> Regions:
    head = _fields(
        document,
        "the file",
        {"rows": int, "columns": int, "regions": list},
        {"version": (VERSION,), "topology": TOPOLOGIES, "lattice": LATTICES, "classes": list}
        | {"checksum": str},
    )
    return Regions(
        (head["rows"], head["columns"]),
        tuple(_region(each, f"region {n}") for n, each in enumerate(head["regions"], 1)),
        dict(_style(each, f"class entry {n}") for n, each in enumerate(head.get("classes", []), 1)),
        head.get("topology"),
        head.get("lattice"),
        origin,
        head.get("checksum"),
    )


def _region(entry: Any, what: str) -> Region:
    fields = _fields(entry, what, {"class": int, "polygon": list}, {"mode": MODES})
    corners = fields["polygon"]
    if len(corners) < 3 or not all(map(_is_corner, corners)):
        raise ValueError(f"{what}: a polygon is 3 or more [x, y], each within {FARTHEST:g} of 0")
    return Region(fields["class"], np.array(corners, float), fields.get("mode") == "subtract")


def _is_corner(corner: Any) -> bool:
    pair = isinstance(corner, list) and len(corner) == 2
    return pair and all(type(at) in (int, float) and abs(at) <= FARTHEST for at in corner)


def _style(entry: Any, what: str) -> tuple[int, ClassStyle]:
    fields = _fields(entry, what, {"class": int}, {"name": str, "colour": str})
    name, colour = fields.get("name", str(fields["class"])), fields.get("colour")
    name.encode()  # JSON can spell half a character, which no file can hold
    if colour is None:
        return fields["class"], ClassStyle(name)
    if not re.fullmatch("#[0-9a-fA-F]{6}", colour):
        raise ValueError(f"{what}: a colour is written as #rrggbb, not {colour!r}")
    red, green, blue = bytes.fromhex(colour[1:])
    return fields["class"], ClassStyle(name, (red, green, blue))


def _fields(entry: Any, what: str, required: dict, optional: dict) -> dict[str, Any]:
    """A JSON object whose keys each have their type, or one of their listed values."""
    kinds = required | optional
    if not isinstance(entry, dict) or not entry.keys() >= required.keys():
        raise ValueError(f"{what} must be an object with {', '.join(map(repr, required))}")
    for key, value in entry.items():
        if key not in kinds:
            raise ValueError(f"{what} has the unknown key {key!r}; known are {', '.join(kinds)}")
        kind = kinds[key]
        if isinstance(kind, tuple) and value not in kind:
            raise ValueError(f"{what}: {key!r} must be {' or '.join(map(json.dumps, kind))}")
        if isinstance(kind, type) and (type(value) is not kind or _too_large(value)):
            word = {int: "a whole number", str: "text", list: "a list"}[kind]
            raise ValueError(f"{what}: {key!r} must be {word}")
    return entry


def _too_large(value: Any) -> bool:
    return isinstance(value, int) and abs(value) >= 2**63


def read_labels(path: AnyPath, encoding: str | None = None) -> NeuronLabels:
    return read_json(path, _labels, encoding)


def _labels(stored: Any, origin: Origin) -> NeuronLabels:
    try:
        rows, columns, counts = int(stored["rows"]), int(stored["columns"]), {}
        for entry in stored["neurons"]:
            row, column, labels = int(entry["row"]), int(entry["column"]), entry["labels"]
            if not (0 <= row < rows and 0 <= column < columns):
                raise ValueError(f"row {row}, column {column} is off the map")
            if not all(isinstance(n, int) and 0 < n <= MAX_ROWS for n in labels.values()):
                raise ValueError(f"a count at row {row}, column {column} is no number of rows")
            counts[row * columns + column] = Counter(labels)
        if not any(counts.values()):
            raise ValueError("it has none")
        return NeuronLabels(counts, (rows, columns), stored["checksum"], origin)
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
        cause = f"{error} is absent" if isinstance(error, KeyError) else error
        raise ValueError(f"not labels as `esom label` writes them: {cause}") from error


def write_labels(labels: NeuronLabels, file: BinaryIO) -> None:
    rows, columns = labels.shape
    neurons = [
        {"row": at // columns, "column": at % columns, "labels": dict(labels.ranked(at))}
        for at in sorted(labels.counts)
    ]
    stored = {"rows": rows, "columns": columns, "checksum": labels.checksum, "neurons": neurons}
    file.write(json.dumps(stored, indent=1, ensure_ascii=False).encode() + b"\n")
