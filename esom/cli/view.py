"""`esom view`"""

import logging
import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

import esom
from esom.cli import drawing, options
from esom.cli.base import subcommand
from esom.cli.data import DATA_OPTIONS, data_options, load_data
from esom.core.choices import VALUES_MB
from esom.core.errors import SettingsError
from esom.formats.atomic import outputs

log = logging.getLogger(__name__)

OPTIONS = {
    "--data": drawing.OPTIONS["--data"] | {"help": "The rows, for the table, P, U* and clusters."},
    "--bm": drawing.OPTIONS["--bm"]
    | {"help": "Their bestmatches.  [default: --data projected, or else the .bm beside the map]"},
    "--cls": drawing.OPTIONS["--cls"],
    "--names": drawing.OPTIONS["--names"] | {"help": "The rows' names."},
    "--mask": drawing.OPTIONS["--mask"] | {"help": "Start with the regions of this class mask."},
    "--regions": {"type": options.FILE, "metavar": "R.json", "help": "Or with these outlines."},
    "--new": drawing.OPTIONS["--data"] | {"help": "Further rows, to project as an overlay."},
    "--umx": {"type": options.FILE, "help": "Ready heights, in place of the map's U-matrix."},
    "--clusters/--no-clusters": {"help": "Offer the automatic clusters.  [default: with --data]"},
    "--palette": drawing.OPTIONS["--palette"],
    "--title": drawing.OPTIONS["--title"] | {"help": "A heading.  [default: the page's name]"},
    "--values-mb": {
        "type": float,
        "metavar": "MB",
        "help": "The room for a table's values; beyond it they are rounded, then sampled.  "
        f"[default: {VALUES_MB}]",
    },
    **{flag: drawing.OPTIONS[flag] for flag in ("--radius", "--percentile")},
}


def page_options(command: Any) -> Any:
    return drawing.declare(OPTIONS, options.topology(drawing.lattice_option(data_options(command))))


@subcommand(
    "esom view map.wts --data data.lrn --cls data.cls --names data.names -o map.html",
    "esom view map.wts map.e*.wts --data data.csv --new later.csv -o training.html",
)
@click.argument(
    "maps", type=options.FILE, nargs=-1, required=True, metavar="MAP.wts [SNAPSHOT.wts...]"
)
@options.output("OUT.html", "The page.")
@page_options
def command(maps: tuple[Path, ...], output: Path, **chosen: Any) -> None:
    """Make a page for exploring a map and drawing its classes.

    The page is one file, and opens in a browser without a network. A .umx can stand in for the
    map.
    """
    build(maps, output, **chosen)


def epoch_of(path: Path) -> float:
    """By a snapshot's name; any other map comes after all snapshots."""
    named = re.search(r"\.e(\d+)\.wts(\.gz)?$", path.name)
    return int(named[1]) if named else math.inf


def build(maps: Sequence[Path], output: Path, **chosen: Any) -> None:
    from esom.formats.source import suffix_of

    source = max(maps, key=epoch_of)
    snapshots = sorted((path for path in maps if path != source), key=epoch_of)
    if chosen["mask"] and chosen["regions"]:
        raise SettingsError("the regions start from a mask or from outlines, not from both")
    if not (chosen["data"] or chosen["bm"]) and (beside := _bm_beside(source)):
        log.info("The bestmatches are those of %s.", beside)
        chosen["bm"] = beside
    with outputs([output], [*maps, *drawing.files_in(chosen)]) as (staged,):
        new, regions, umx = (chosen.pop(name) for name in ("new", "regions", "umx"))
        overlay = load_data(new, **chosen) if new else None
        if new and not chosen["data"]:  # then the options for reading tables are for --new alone
            chosen = {k: v for k, v in chosen.items() if k not in DATA_OPTIONS or k == "encoding"}
        ground = (
            esom.read_heights(source)
            if suffix_of(source) == ".umx"
            else esom.read_map(source, chosen.pop("topology"))
        )
        keywords = drawing.load(chosen)
        if regions:
            keywords["mask"] = esom.read_regions(regions)
        earlier = map(_snapshot, snapshots)
        heights = esom.read_heights(umx) if umx else None
        page = esom.view(ground, new=overlay, snapshots=earlier, heights=heights, **keywords)
        esom.write(page, staged)


def _snapshot(path: Path) -> tuple[Any, Any]:
    beside = _bm_beside(path)
    return esom.read_map(path), esom.read_bestmatches(beside) if beside else None


def _bm_beside(source: Path) -> Path | None:
    beside = source.parent / f"{source.stem}.bm"
    return beside if beside.is_file() else None
