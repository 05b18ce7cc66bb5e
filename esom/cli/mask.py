"""`esom mask`"""

from pathlib import Path

import click

import esom
from esom.cli import options, targets
from esom.cli.base import subcommand
from esom.cli.progress import doing
from esom.core.choices import ZERO_MEANINGS
from esom.formats.atomic import outputs


@subcommand(
    "esom mask map.wts --bm map.bm --cls data.cls -o mask.cls",
    "esom mask map.wts --regions outlines.json -o mask.cls",
)
@options.map_argument
@targets.output("MASK.cls", "The class of each neuron.")
@options.shared("--bm")
@options.shared("--cls", "A table with a label will do.")
@click.option(
    "--zero",
    type=click.Choice(ZERO_MEANINGS),
    default="auto",
    show_default=True,
    help="What class 0 means in --cls; auto: unlabelled, if it has no place of its own on the map.",
)
@options.shared("--regions")
@options.topology
@options.threads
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
    with outputs([output], inputs=[map_file, bm, cls, regions]) as (staged,), doing("Masking"):
        mask = esom.mask(
            esom.read_map(map_file, topology),
            esom.read_bestmatches(bm) if bm else None,
            esom.read_classes(cls) if cls else None,
            regions=esom.read_regions(regions) if regions else None,
            zero=zero,
        )
        esom.write(mask, staged)
