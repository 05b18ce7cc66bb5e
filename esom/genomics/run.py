"""All of `esom bins`: from the files of an assembly, and of an earlier run, to a folder."""

import csv
import re
from collections.abc import Callable, Sized
from pathlib import Path
from typing import Any

import numpy as np

from esom.analysis.heights import umatrix
from esom.core.classes import NO_CLASS, Classes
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
from esom.genomics.binning import SUMMARY, Binning
from esom.genomics.binning import bins as find_bins
from esom.genomics.folder import OF_MAP, OF_WINDOWS, PICTURES, TABLES, Folder
from esom.genomics.windows import DEPTH, Windows, as_windows, count, sample_depths
from esom.ingest import AnyPath, Paths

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
    if map and not (with_map or cls or regions):
        raise SettingsError("give --map or --no-map, not both")
    inputs = [Path(path).resolve() for path in (*given, map_file) if path]
    kept = {name for name in REUSABLE if (place.path / name).resolve() in inputs}
    names = {*TABLES, *OF_WINDOWS * with_map, *[CAMI] * bool(cami)}
    if with_map and (map_file or not (cls or regions)):
        names |= {*OF_MAP, *PICTURES * bool(draw)}
    with atomic.folder(place.path):
        place.check(names := names - kept)
        classes = read_classes(cls) if cls else read_regions(regions) if regions else None
        model = read_map(map_file, topology) if map_file else None
        run = Path(map_file).parent if map_file and Path(map_file).name == own.name else None
        counting = take("k", "window", "min_length", "depth")
        windows, earlier = _windows(fasta, classes, run, map_file == own, **counting)
        if bins:
            options["bins"] = read_bins(bins, windows.contig_names, **take("zero"))
        options["earlier"] = earlier
        found = find_bins(windows, classes=classes, map=model, with_map=with_map, **options)
        files = _tables(windows, found, place.prefix, cami)
        stamped = edits.stamped(found.classes, windows)
        values = windows.table, windows.names, windows.classes, stamped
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
    run: Path | None,
    in_place: bool,
    k: int = K,
    window: int = WINDOW,
    min_length: int | None = None,
    depth: Paths | None = None,
) -> tuple[Windows, Classes | None]:
    """The windows, as in the run that made the map, and their classes in that run."""
    found = count(fasta, k, window, MIN_BINNED_LENGTH if min_length is None else min_length)
    names = depths = earlier = None
    lengths = {name: [str(length)] for name, length in found.length_by_name().items()}
    if run and all((run / name).exists() for name in (*OF_WINDOWS, "contigs.tsv")):
        with (run / "contigs.tsv").open(encoding="utf-8") as file:
            titles, *rows = csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        if {row[0]: row[2:3] for row in rows if row} == lengths:
            names = read_names(run / "windows.names").names
            depths = None if depth else _earlier_depths(run, titles, rows, names, found.names)
        elif in_place:
            cause = "it lists other contigs; give that run's FASTA files, or another folder"
            raise InputError(cause, Origin(file.name))
    if min_length is None:  # that of `bins` or of `kmers`, whichever gives as many windows
        least = {int(found.usable(n).sum()): n for n in (MIN_BINNED_LENGTH, MIN_LENGTH)}
        fitting = (least.get(len(each)) for each in (classes, names) if isinstance(each, Sized))
        usual = MIN_BINNED_LENGTH if classes is None else MIN_LENGTH
        min_length = next(filter(None, fitting), usual)
    windows = as_windows(found, fasta, k, min_length, depths or sample_depths(depth, found))
    if run and classes is not None and np.array_equal(np.asarray(names), windows.names.names):
        earlier = read_classes(run / "bins.cls")
    return windows, earlier


def _earlier_depths(
    run: Path, titles: list[str], rows: list[list[str]], windows: np.ndarray, contigs: np.ndarray
) -> Depths:
    samples = [title for title in titles if title.startswith(DEPTH)]
    known = {row[0]: [float(c or "nan") for c in row[len(row) - len(samples) :]] for row in rows}
    if not samples:  # version 0.1 kept them only for the windows
        table = read_table(run / "windows.lrn")
        samples = [name for name in table.names if name.startswith(DEPTH)]
        parents = (name.rpartition("_")[0] for name in windows)
        known = dict(zip(parents, table.values[:, len(table.names) - len(samples) :], strict=True))
    values = np.array([known.get(name, [np.nan] * len(samples)) for name in contigs])
    return Depths([name.removeprefix(DEPTH) for name in samples], values)


def _tables(windows: Windows, found: Binning, prefix: str, cami: str | None) -> dict[str, Any]:
    binned = [(contig, f"{prefix}_{number}") for contig, number in found.bins.items() if number]
    lengths = found.contigs["length"][found.contigs["bin"] != NO_CLASS].tolist()
    columns = (column.tolist() for column in found.contigs.values())
    head = [["@Version:0.9.1"], [f"@SampleID:{cami}"], [], ["@@SEQUENCEID", "BINID", "_LENGTH"]]
    return {
        "bins.tsv": [("contig", "bin"), *found.bins.items()],
        "contigs.tsv": [found.contigs, *zip(*columns, strict=True)],
        "contigs2bin.tsv": binned,
        "summary.tsv": [(*SUMMARY, *windows.samples), *(line.values() for line in found.summary)],
        CAMI: [*head, *((*pair, length) for pair, length in zip(binned, lengths, strict=True))],
    }
