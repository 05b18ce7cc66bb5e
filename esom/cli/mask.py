"""`esom mask`"""

from pathlib import Path

import click

import esom
from esom.cli import options
from esom.cli.base import subcommand
from esom.core.choices import ZERO_MEANINGS
from esom.formats.atomic import outputs


@subcommand(
    "esom mask map.wts --bm map.bm --cls data.cls -o mask.cls",
    "esom mask map.wts --regions outlines.json -o mask.cls",
)
@options.map_argument
@options.output("MASK.cls", "The class of each neuron.")
@click.option("--bm", type=options.FILE, help="The bestmatches of labelled rows.")
@click.option("--cls", type=options.FILE, help="Their classes: a .cls, or a table with a label.")
@click.option(
    "--zero",
    type=click.Choice(ZERO_MEANINGS),
    default="auto",
    show_default=True,
    help="What class 0 means in --cls; auto: unlabelled, if it has no place of its own on the map.",
)
@options.regions
@options.topology
def command(
    map_file: Path,
    output: Path,
    bm: Path | None,
    cls: Path | None,
    zero: str,
    regions: Path | None,
    topology: str | None,
) -> None:
    """Give each neuron a class, from labelled rows or from saved outlines."""
    with outputs([output], inputs=[map_file, bm, cls, regions]) as (staged,):
        mask = esom.mask(
            esom.read_map(map_file, topology),
            esom.read_bestmatches(bm) if bm else None,
            esom.read_classes(cls) if cls else None,
            regions=esom.read_regions(regions) if regions else None,
            zero=zero,
        )
        esom.write(mask, staged)
