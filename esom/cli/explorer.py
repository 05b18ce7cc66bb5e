"""From files to the explorer's page, for `esom view` and `esomana`."""

import logging
import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import esom
from esom.cli import drawing, options, outputs
from esom.cli.data import Reading, map_data_options
from esom.cli.options import SHARED, file, for_use, value
from esom.core.choices import SNAPSHOT_NAME, VALUES_MB
from esom.errors import SettingsError

log = logging.getLogger(__name__)

OPTIONS = {
    "--data": for_use("--data", "For the table, P, U* and clusters."),
    "--bm": for_use("--bm", " [default: --data projected, or else the .bm beside the map]"),
    "--cls": drawing.OVERLAYS["--cls"],
    "--names": SHARED["--names"],
    "--mask": for_use("--mask", "The regions start from it."),
    "--regions": for_use("--regions", "The regions start from them."),
    "--new": file("DATA", "New rows, to be shown as diamonds."),
    "--umx": file("HEIGHTS.umx", "Heights from a file, in place of the map's U-matrix."),
    "--clusters/--no-clusters": {"help": "Offer the automatic clusters.  [default: with --data]"},
    "--palette": drawing.LOOK["--palette"],
    "--title": value(str, "TEXT", "A heading.  [default: the page's name]"),
    "--values-mb": value(
        float,
        "MB",
        "Megabytes for the table's values; beyond that they are rounded, then sampled. "
        "The component planes get what is left.",
        default=VALUES_MB,
    ),
    **{name: SHARED[name] for name in ("--radius", "--percentile", "--topology", "--threads")},
}


def page_options(command: Any) -> Any:
    return options.declare(OPTIONS)(drawing.lattice_option(map_data_options(command)))


def epoch_of(path: Path) -> float:
    """By a snapshot's name; any other map comes after all snapshots."""
    named = re.search(SNAPSHOT_NAME, path.name)
    return int(named[1]) if named else math.inf


def build(maps: Sequence[Path], output: Path, reading: Reading, **chosen: Any) -> None:
    from esom.ingest.source import suffix_of

    source = max(maps, key=epoch_of)
    snapshots = sorted((path for path in maps if path != source), key=epoch_of)
    if chosen["mask"] and chosen["regions"]:
        raise SettingsError("the regions start from a mask or from outlines, not from both")
    if suffix_of(source) == ".umx" and not (chosen["data"] or chosen["new"]):
        options.refuse(["values_mb"], "needs --data, or the component planes of a .wts")
    if not (chosen["data"] or chosen["bm"]) and (beside := _bm_beside(source)):
        log.info("The bestmatches are those of %s.", beside)
        chosen["bm"] = beside
    with outputs.job("Building", output, kind="Page") as (staged,):
        ground = drawing.read_ground(source, chosen)
        keywords = drawing.load(chosen, reading, ground)
        if "regions" in keywords:
            keywords["mask"] = esom.read_regions(keywords.pop("regions"))
        esom.write(esom.view(ground, snapshots=map(_snapshot, snapshots), **keywords), staged)


def _snapshot(path: Path) -> tuple[Any, Any]:
    beside = _bm_beside(path)
    return esom.read_map(path), esom.read_bestmatches(beside) if beside else None


def _bm_beside(source: Path) -> Path | None:
    beside = source.parent / f"{source.stem}.bm"
    return beside if beside.is_file() else None
