"""Reading any file into its value, and writing any value to its file."""

import gzip
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from inspect import signature
from typing import Any, BinaryIO

from esom.core.bestmatches import Bestmatches
from esom.core.classes import Classes
from esom.core.errors import SettingsError
from esom.core.heights import Heights
from esom.core.labels import classes_of, names_of
from esom.core.map import Map
from esom.core.names import Names
from esom.core.neuron_labels import NeuronLabels
from esom.core.page import Page
from esom.core.regions import Regions
from esom.core.table import Table, as_table
from esom.formats import bm, cls, names, npy, parquet, regions, umx, workbook, wts
from esom.formats.atomic import AnyPath, outputs
from esom.formats.delimited import write_delimited
from esom.formats.film import write_film
from esom.formats.lrn import write_lrn
from esom.formats.neuron_labels import write_labels
from esom.formats.source import suffix_of
from esom.formats.tables import read_table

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
    ".cls": lambda table, file: cls.write_classes(classes_of(table), file),
    ".names": lambda table, file: names.write_names(names_of(table), file),
}
# The first of each is for a name that has no suffix.
WRITERS: dict[type, dict[str, Writer]] = {
    Table: TABLE_WRITERS,
    Map: {".wts": wts.write_map},
    Bestmatches: {".bm": bm.write_bestmatches},
    Heights: {".umx": umx.write_heights},
    Classes: {".cls": cls.write_classes, ".cmx": cls.write_classes},
    Names: {".names": names.write_names},
    NeuronLabels: {".json": write_labels},
    Regions: {".json": regions.write_regions},
    Page: {".html": lambda page, file: file.write(page.html.encode())},
}
PICTURE_WRITERS: dict[str, Writer] = {
    ".png": lambda image, file: image.save(file, "PNG", compress_level=3)
}
FILM_WRITERS: dict[str, Writer] = {
    suffix: partial(write_film, format=suffix[1:]) for suffix in (".gif", ".webp", ".png")
}
# What such a name promises, a value that cannot be written so must not pretend to be.
KNOWN_SUFFIXES = {*READERS, *TABLE_WRITERS, ".png", ".jpg", ".jpeg", ".pdf", ".svg", ".gif"}
KNOWN_SUFFIXES |= {".webp", ".tif", ".tiff", ".eps", ".mp4"}
KNOWN_SUFFIXES |= {".xls", ".ods", ".json", ".html", ".zip", ".bz2", ".xz", ".npz"}


def read(path: AnyPath, **options: Any) -> Any:
    """The Map, Bestmatches, Heights, Classes or Names that the suffix names; else a Table."""
    suffix = suffix_of(path)
    reader = READERS.get(suffix, read_table)
    allowed = signature(reader).parameters if suffix in READERS else options
    if unfit := [name for name in options if name not in allowed]:
        raise SettingsError(f"the option {unfit[0]!r} does not apply to a {suffix} file")
    return reader(path, **options)


def write(value: Any, path: AnyPath, format: str | None = None) -> None:
    """Write a value, a picture, an array or a data frame, whole or not at all.

    The format is the suffix's unless it is given, as in "csv". A further .gz compresses.
    """
    if hasattr(value, "getpixel"):
        writers = PICTURE_WRITERS
    elif isinstance(value, list) and value and hasattr(value[0], "getpixel"):
        writers = FILM_WRITERS
    else:
        value = value if type(value) in WRITERS else as_table(value)
        writers = WRITERS[type(value)]
    writer = _writer(writers, path, format)
    with outputs([path]) as (staged,):
        try:
            with ExitStack() as stack:
                file: Any = stack.enter_context(staged.open("wb"))
                if staged.suffix.lower() == ".gz":
                    file = stack.enter_context(gzip.GzipFile("", "wb", 3, file, mtime=0))
                writer(value, file)
        except OSError as error:
            error.filename = str(staged)  # a full disk names no file
            raise


def check_suffix(kind: type, path: AnyPath) -> None:
    """Refuse, before the work, a name that `write` would refuse for such a value."""
    _writer(WRITERS[kind], path, None)


def _writer(writers: dict[str, Writer], path: AnyPath, format: str | None) -> Writer:
    suffix = f".{format}" if format else suffix_of(path)
    if suffix not in writers and (format or suffix in KNOWN_SUFFIXES):
        raise SettingsError(f"this result is written as {', '.join(writers)}, not as {suffix}")
    return writers.get(suffix, next(iter(writers.values())))
