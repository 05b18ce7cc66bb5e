"""`esom umatrix`"""

import logging
from pathlib import Path
from typing import Any

import click

import esom
from esom.cli import drawing, options, targets
from esom.cli.base import subcommand
from esom.cli.data import Reading
from esom.cli.progress import doing
from esom.core.choices import HEIGHTS
from esom.core.errors import SettingsError
from esom.formats.atomic import outputs
from esom.pictures.backgrounds import DENSITY

log = logging.getLogger(__name__)


@subcommand(
    "esom umatrix map.wts --bm map.bm --cls data.cls --tiled -o map.png",
    "esom umatrix map.wts --kind p --data data.lrn -o density.umx",
)
@drawing.source_argument
@targets.output("OUT.umx|OUT.png", "The heights, or their picture.")
@click.option(
    "--kind",
    type=click.Choice(HEIGHTS),
    default="u",
    show_default=True,
    help=options.meanings(HEIGHTS),
)
@drawing.lattice_option
@drawing.picture_options()
def command(source: Path, output: Path, kind: str, reading: Reading, **chosen: Any) -> None:
    """Compute or draw a U-, P- or U*-matrix."""
    from esom.formats.source import suffix_of

    if suffix_of(output) == ".png":
        return drawing.draw(source, output, reading, background=kind, **chosen)
    if suffix_of(output) not in (".umx", ""):
        raise SettingsError(f"the output is a .umx or a .png, not a {suffix_of(output)}")
    options.refuse(chosen.keys() - {*DENSITY, "topology"}, "needs a .png output")
    if kind == "u" and chosen["data"]:  # no refusal: scripts pass it with every --kind
        log.info("U-heights come from the map alone; --data is for --kind p and ustar.")
    with outputs([output], [source, *drawing.files_in(chosen)]) as (staged,), doing("Computing"):
        model = esom.read_map(source, chosen.pop("topology"))
        esom.write(esom.umatrix(model, kind, **drawing.load(chosen, reading)), staged)
