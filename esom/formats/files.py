"""Reading any file into its value, and writing any value to its file."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import is_dataclass
from functools import partial
from inspect import signature
from typing import Any, BinaryIO

import numpy as np
from xopen import xopen

from esom.core.classes import Classes, classes_of
from esom.core.frames import as_table
from esom.core.map import Heights, Map
from esom.core.regions import Regions
from esom.core.results import Bestmatches, Names, names_of
from esom.core.table import Table
from esom.errors import SettingsError
from esom.formats import bm, cls, fcs, names, npy, parquet, regions, umx, workbook, wts
from esom.formats.atomic import outputs
from esom.formats.header import format_of
from esom.formats.lrn import write_lrn
from esom.formats.regions import write_labels
from esom.formats.tables import read_any_table, read_table
from esom.formats.writing import write_delimited
from esom.ingest import AnyPath
from esom.ingest.source import suffix_of, unpacked_name


def write_png(image: Any, file: BinaryIO) -> None:
    image.save(file, "PNG", compress_level=3)


def write_film(frames: list[Any], file: BinaryIO, format: str) -> None:
    from PIL import Image

    durations = [frame.info.get("duration", 400) for frame in frames]
    if format == "gif":
        # The default method would drop the colours of small classes. This one's time goes with
        # the distinct colours, so they are first rounded to six bits.
        frames = [frame.point(lambda level: (level >> 2) * 255 // 63) for frame in frames]
        frames = [frame.quantize(method=Image.Quantize.MAXCOVERAGE) for frame in frames]
    frames[0].save(
        file, format, save_all=True, append_images=frames[1:], duration=durations, loop=0
    )


READERS: dict[str, Callable[..., Any]] = {
    ".wts": wts.read_map,
    ".bm": bm.read_bestmatches,
    ".umx": umx.read_heights,
    ".cls": cls.read_classes,
    ".cmx": cls.read_mask,
    ".names": names.read_names,
    ".json": regions.read_regions,
}
Writer = Callable[[Any, BinaryIO], object]
TABLE_WRITERS: dict[str, Writer] = {
    ".lrn": write_lrn,
    ".csv": partial(write_delimited, delimiter=","),
    ".tsv": partial(write_delimited, delimiter="\t"),
    ".txt": partial(write_delimited, delimiter="\t"),
    ".xlsx": workbook.write_xlsx,
    ".parquet": parquet.write_parquet,
    ".npy": npy.write_npy,
    ".fcs": fcs.write_fcs,
    ".cls": lambda table, file: cls.write_classes(classes_of(table), file),
    ".names": lambda table, file: names.write_names(names_of(table), file),
}
# The first of each is for a name that has no suffix.
WRITERS: dict[str, dict[str, Writer]] = {
    "Table": TABLE_WRITERS,
    "Map": {".wts": wts.write_map},
    "Bestmatches": {".bm": bm.write_bestmatches},
    "Heights": {".umx": umx.write_heights},
    "Classes": {".cls": cls.write_classes, ".cmx": cls.write_classes},
    "Names": {".names": names.write_names},
    "NeuronLabels": {".json": write_labels},
    "Regions": {".json": regions.write_regions},
    "Page": {".html": lambda page, file: file.write(page.html.encode())},
    "Picture": {".png": write_png},
    "Chart": {
        ".png": write_png,
        ".svg": lambda chart, file: chart.save_vectors(file, "svg"),
        ".pdf": lambda chart, file: chart.save_vectors(file, "pdf"),
    },
    "Film": {end: partial(write_film, format=end[1:]) for end in (".gif", ".webp", ".png")},
    "Report": {".json": lambda text, file: file.write(text.encode())},
}
# What such a name promises, a value that cannot be written so must not pretend to be.
KNOWN_SUFFIXES = {*READERS, *TABLE_WRITERS, ".png", ".jpg", ".jpeg", ".pdf", ".svg", ".gif"}
KNOWN_SUFFIXES |= {".webp", ".tif", ".tiff", ".eps", ".mp4"}
KNOWN_SUFFIXES |= {".xls", ".ods", ".json", ".html", ".zip", ".npz"}


def read(path: AnyPath, **options: Any) -> Any:
    """The Map, Bestmatches, Heights, Classes or Names that the suffix names; else a Table."""
    suffix = format_of(path)
    reader = READERS.get(suffix, read_table)
    allowed = signature(reader).parameters if suffix in READERS else options
    if unfit := [name for name in options if name not in allowed]:
        raise SettingsError(f"the option {unfit[0]!r} does not apply to a {suffix} file")
    return reader(path, **options)


def write(value: Any, path: AnyPath, format: str | None = None) -> None:
    """Write a value, a picture, an array or a data frame, whole or not at all.

    The format is the suffix's unless it is given, as in "csv". A further .gz, .bz2, .xz or
    .zst compresses.
    """
    kind = type(value).__name__ if is_dataclass(value) else ""
    if hasattr(value, "getpixel"):
        kind = "Chart" if hasattr(value, "save_vectors") else "Picture"
    elif isinstance(value, list) and value and hasattr(value[0], "getpixel"):
        kind = "Film"
    elif kind not in WRITERS:
        kind, value = "Table", as_table(value)
    writer = _writer(WRITERS[kind], path, format)
    with outputs([path]) as (staged,):
        try:
            with ExitStack() as stack:
                file: Any = stack.enter_context(staged.open("wb"))
                if unpacked_name(staged) != str(staged):
                    packing = staged.suffix.lower()[1:]
                    file = stack.enter_context(xopen(file, "wb", 3, threads=0, format=packing))
                writer(value, file)
        except OSError as error:
            error.filename = str(staged)  # a full disk names no file
            raise


def check_suffix(kinds: Iterable[str], path: AnyPath, format: str | None = None) -> None:
    """Refuse, before the work, a name that `write` would refuse for all these kinds."""
    writers = {end: writer for kind in kinds for end, writer in WRITERS[kind].items()}
    _writer(writers, path, format and format.lower())


def _writer(writers: dict[str, Writer], path: AnyPath, format: str | None) -> Writer:
    suffix = f".{format}" if format else suffix_of(path)
    if suffix not in writers and (format or suffix in KNOWN_SUFFIXES):
        raise SettingsError(f"this result is written as {', '.join(writers)}, not as {suffix}")
    return writers.get(suffix, next(iter(writers.values())))


def describe(path: AnyPath, **options: Any) -> dict[str, Any]:
    """What a file holds, as plain values."""
    if (suffix := format_of(path)) in READERS:
        kind, value = suffix[1:], read(path, **options)
    elif "topology" in options:
        raise SettingsError("only a .wts has a topology to override")
    else:
        kind, value = read_any_table(path, **options)
    facts: dict[str, Any] = {"format": kind}
    shape = None
    match value:
        case Table():
            facts |= {
                "count": len(value),
                "dimensions": value.values.shape[1],
                "missing": int(np.isnan(value.values).sum()),
                "names": value.columns,
                "categories": list(value.categories) or None,
                "label": value.label,
                "ignored": [name for name in value.extras if name != value.label] or None,
            }
        case Map():
            shape = value.grid.shape
            facts |= {
                "dimensions": value.dimensions,
                "topology": value.grid.topology,
                "lattice": value.grid.lattice,
                "grid_distance": value.grid.distance,
                "distance": value.distance,
                "names": value.columns,
                "normalize": value.scaler and value.scaler.method,
                "training": value.training or None,
            }
        case Heights():
            shape = value.values.shape
            facts |= {"minimum": float(value.values.min()), "maximum": float(value.values.max())}
        case Bestmatches():
            shape = value.shape
            facts |= {"count": len(value), "neurons_hit": len(np.unique(value.neurons))}
        case Classes():
            shape = value.shape
            numbers, counts = np.unique(value.numbers, return_counts=True)
            facts["count"] = len(value)
            facts["classes"] = [
                {"number": number, "name": value.name(number), "count": count}
                for number, count in zip(numbers.tolist(), counts.tolist(), strict=True)
            ]
        case Regions():
            shape = value.shape
            facts |= {"format": "regions", "regions": len(value.regions)}
        case Names():
            facts |= {"count": len(value), "fields": list(value.fields)}
    size = dict(zip(("rows", "columns"), shape or (), strict=False))
    facts = {"format": kind} | size | facts
    return {key: fact for key, fact in facts.items() if fact is not None}
