"""All of `esom bins`: from the files of an assembly, and of an earlier run, to a folder."""

import csv
import re
from collections.abc import Callable, Sized
from pathlib import Path
from typing import Any

import numpy as np

from esom.analysis.heights import umatrix
from esom.core.classes import NO_CLASS
from esom.core.map import Heights
from esom.errors import InputError, Origin, SettingsError
from esom.formats import atomic
from esom.formats.cls import read_classes
from esom.formats.contig_tables import Depths, read_bins
from esom.formats.names import read_names
from esom.formats.regions import read_regions
from esom.formats.tables import read_table
from esom.formats.wts import read_map
from esom.genomics import MIN_BINNED_LENGTH, MIN_LENGTH, PREFIX, WINDOW, K, edits
from esom.genomics.binning import Binning
from esom.genomics.binning import bins as find_bins
from esom.genomics.folder import OF_MAP, OF_WINDOWS, PICTURES, TABLES, Folder
from esom.genomics.votes import SUMMARY
from esom.genomics.windows import (
    DEPTH,
    Counts,
    Paths,
    Windows,
    as_windows,
    count,
    sample_depths,
)
from esom.ingest import AnyPath

CAMI = "bins.cami"
# Given as inputs, these stay as they are.
REUSABLE = ("map.wts", "bins.cls", "bins.mask.cls", "bins.tsv", "contigs2bin.tsv", CAMI)
Draw = Callable[[Windows, Binning, Heights], tuple[Any, Any]]


def bins_to_folder(
    fasta: Paths,
    folder: AnyPath,
    *,
    bins: AnyPath | None = None,
    cls: AnyPath | None = None,
    regions: AnyPath | None = None,
    map: AnyPath | None = None,
    with_map: bool = True,
    cami: str | None = None,
    draw: Draw | None = None,
    **options: Any,
) -> Binning:
    """`kmers`, `bins` and their files. The keywords are the options of `esom bins`.

    `draw` makes map.png and map.html.
    """

    def take(*names: str) -> dict[str, Any]:
        return {name: options.pop(name) for name in names if name in options}

    if len(given := [path for path in (bins, cls, regions) if path]) > 1:
        raise SettingsError("give --bins, --cls or --regions, not both")
    if cami is not None and not re.fullmatch(r"[\w.-]+", cami):
        raise SettingsError(f"a sample's name has letters, digits, '.', '_' and '-', not {cami!r}")
    place = Folder(folder, fasta, options.get("prefix", PREFIX), **take("gzip", "unbinned"))
    own = place.path / "map.wts"
    map_file = map or (own if (cls or regions or (bins and with_map)) and own.exists() else None)
    if (topology := options.pop("topology", None)) and not map_file:
        raise SettingsError("--topology is for the map of --map")
    inputs = [Path(path).resolve() for path in (*given, map_file) if path]
    kept = {name for name in REUSABLE if (place.path / name).resolve() in inputs}
    names = {*TABLES, *OF_WINDOWS * with_map, *[CAMI] * bool(cami)}
    if with_map and (map_file or not (cls or regions)):
        names |= {*OF_MAP, *PICTURES * bool(draw)}
    with atomic.folder(place.path):
        place.check(names := names - kept)
        classes = read_classes(cls) if cls else read_regions(regions) if regions else None
        model = read_map(map_file, topology) if map_file else None
        # The map's folder knows the windows and depths that it was trained on.
        run = Path(map_file).parent if map_file and Path(map_file).name == own.name else None
        earlier = run if run and (run / "windows.names").exists() else None
        windows = _windows(fasta, classes, earlier, **take("k", "window", "min_length", "depth"))
        if bins:
            options["bins"] = read_bins(bins, windows.contig_names, **take("zero"))
        elif classes is not None and earlier and edits.of_neurons(classes, windows, model):
            options["earlier"] = edits.of_windows(read_classes(earlier / "bins.cls"), windows)
        found = find_bins(windows, classes=classes, map=model, with_map=with_map, **options)
        files = _tables(windows, found, place.prefix, cami)
        values = (
            windows.table,
            windows.names,
            windows.classes,
            edits.stamped(found.classes, windows),
        )
        files |= zip(OF_WINDOWS, values, strict=True)
        if found.map and with_map:
            heights = umatrix(found.map)
            files |= zip(OF_MAP, (found.map, found.bestmatches, heights, found.mask), strict=True)
            files |= zip(PICTURES, draw(windows, found, heights) if draw else (), strict=False)
        place.write(found.bins, {name: files[name] for name in files if name in names}, kept)
    return found


def _windows(
    fasta: Paths,
    classes: Any,
    earlier: Path | None,
    k: int = K,
    window: int = WINDOW,
    min_length: int | None = None,
    depth: Paths | None = None,
) -> Windows:
    """Unless told, with the least length that the classes or the earlier run are of."""
    found = count(fasta, k, window, MIN_BINNED_LENGTH if min_length is None else min_length)
    names = read_names(earlier / "windows.names").names if earlier else None
    if min_length is None:
        lengths = {int(found.usable(n).sum()): n for n in (MIN_BINNED_LENGTH, MIN_LENGTH)}
        fitting = (lengths.get(len(e)) for e in (classes, names) if isinstance(e, Sized))
        min_length = next(
            filter(None, fitting), MIN_BINNED_LENGTH if classes is None else MIN_LENGTH
        )
    depths = _earlier_depths(earlier, found) if earlier and not depth else None
    return as_windows(found, fasta, k, min_length, depths or sample_depths(depth, found))


def _earlier_depths(folder: Path, found: Counts) -> Depths:
    with (folder / "contigs.tsv").open(encoding="utf-8") as file:
        titles, *rows = csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
    if {row[0]: row[2] for row in rows} != {
        n: str(size) for n, size in found.length_by_name().items()
    }:
        cause = "it lists other contigs; give that run's FASTA files, or another folder"
        raise InputError(cause, Origin(file.name))
    start = titles.index("rival_bin") + 1
    known = {row[0]: [float(cell or "nan") for cell in row[start:]] for row in rows}
    if not (titles := titles[start:]):  # version 0.1 had them only for the windows
        table = read_table(folder / "windows.lrn")
        titles = [name for name in table.names if name.startswith(DEPTH)]
        names = [name.rpartition("_")[0] for name in read_names(folder / "windows.names").names]
        known = dict(zip(names, table.values[:, len(table.names) - len(titles) :], strict=True))
    values = np.array([known.get(name, [np.nan] * len(titles)) for name in found.names])
    return Depths([title.removeprefix(DEPTH) for title in titles], values)


def _tables(windows: Windows, found: Binning, prefix: str, cami: str | None) -> dict[str, Any]:
    binned = [(contig, f"{prefix}_{number}") for contig, number in found.bins.items() if number]
    lengths = found.contigs["length"][found.contigs["bin"] != NO_CLASS].tolist()
    head = [["@Version:0.9.1"], [f"@SampleID:{cami}"], [], ["@@SEQUENCEID", "BINID", "_LENGTH"]]
    return {
        "bins.tsv": [("contig", "bin"), *found.bins.items()],
        "contigs.tsv": [
            found.contigs,
            *zip(*(c.tolist() for c in found.contigs.values()), strict=True),
        ],
        "contigs2bin.tsv": binned,
        "summary.tsv": [(*SUMMARY, *windows.samples), *(line.values() for line in found.summary)],
        CAMI: [*head, *((*pair, length) for pair, length in zip(binned, lengths, strict=True))],
    }
