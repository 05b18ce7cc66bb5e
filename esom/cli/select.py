"""`esom select`"""

from pathlib import Path
from typing import Any

import click

import esom
from esom.cli import options, targets
from esom.cli.base import subcommand
from esom.cli.data import Reading, data_argument, data_options
from esom.cli.progress import doing
from esom.formats.atomic import outputs


@subcommand(
    "esom select data.lrn --cls data.cls --class 2,3 -o two.lrn",
    "esom select data.csv --map map.wts --outliers 8 --drop -o clean.csv",
    "esom select data.lrn --map map.wts --regions outlines.json -o chosen.cls",
)
@data_argument()
@targets.output("OUT", "A table of the kept rows, or a .cls with 1 for them and 0 for the others.")
@click.option(
    "--keys",
    type=options.FILE,
    metavar="FILE",
    help="A list of keys, or a .lrn, .cls, .bm or .names with them.",
)
@click.option(
    "--class",
    "in_class",
    multiple=True,
    metavar="CLASSES",
    help="Numbers or names from --cls, from --regions, or else from DATA's label.",
)
@options.shared("--cls")
@options.shared("--regions")
@click.option(
    "--outliers",
    type=float,
    metavar="SCORE",
    help="Rows whose distance from the map has at least this robust z-score; try 8.",
)
@options.shared("--like", "For --outliers.")
@options.shared("--map", "For --regions or --outliers.")
@click.option("--drop", is_flag=True, help="Drop the chosen rows, and keep the others.")
@options.topology
@options.threads
@data_options
def command(data: list[Path], output: Path, reading: Reading, **chosen: Any) -> None:
    """Keep or drop the rows that meet all the given criteria."""
    files = [chosen[name] for name in ("keys", "cls", "regions", "like", "map")]
    keys, cls, regions, like, map_file = files
    if not map_file:
        options.refuse(["topology"], "is for the map of --map")
    choose = esom.selection if output.name.lower().endswith((".cls", ".cls.gz")) else esom.select
    with outputs([output], inputs=[*data, *files]) as (staged,), doing("Selecting"):
        result = choose(
            table := esom.read_table(data, train=False, **reading),
            keys=esom.read_keys(keys, table) if keys else None,
            classes=esom.read_classes(cls) if cls else None,
            regions=esom.read_regions(regions) if regions else None,
            like=esom.read_table(like, **reading) if like else None,
            map=esom.read_map(map_file, chosen["topology"]) if map_file else None,
            **{name: chosen[name] for name in ("in_class", "outliers", "drop")},
        )
        # A pipe gets CSV, as from `convert`, unless that would lose a .lrn's column types.
        piped = str(output) == "-" and ".lrn" not in data[0].name.lower()
        esom.write(result, staged, "csv" if piped else None)
