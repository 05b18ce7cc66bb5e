"""`esom umatrix`"""

from pathlib import Path
from typing import Any

import click

import esom
from esom.cli import drawing, options
from esom.cli.base import subcommand
from esom.core.choices import HEIGHTS
from esom.core.errors import SettingsError
from esom.pictures.backgrounds import DENSITY


@subcommand(
    "esom umatrix map.wts --bm map.bm --cls data.cls --tiled -o map.png",
    "esom umatrix map.wts --kind p --data data.lrn -o density.umx",
)
@drawing.source_argument
@options.output("OUT.umx|OUT.png", "The heights, or their picture.")
@click.option(
    "--kind",
    type=click.Choice(HEIGHTS),
    default="u",
    show_default=True,
    help="; ".join(f"{kind}: {meaning}" for kind, meaning in HEIGHTS.items()) + ".",
)
@drawing.picture_options()
@drawing.lattice_option
def command(source: Path, output: Path, kind: str, topology: str | None, **chosen: Any) -> None:
    """Compute or draw a U-, P- or U*-matrix."""
    from esom.formats.atomic import outputs
    from esom.formats.source import suffix_of

    if suffix_of(output) == ".png":
        return drawing.draw(source, output, topology, background=kind, **chosen)
    if suffix_of(output) not in (".umx", ""):
        raise SettingsError(f"the output is a .umx or a .png, not a {suffix_of(output)}")
    with outputs([output], [source, *drawing.files_in(chosen)]) as (staged,):
        keywords = drawing.load(chosen)
        if stray := [name for name in keywords if name not in DENSITY]:
            raise SettingsError(f"a .umx holds heights alone; {stray[0]!r} needs a .png output")
        esom.write(esom.umatrix(esom.read_map(source, topology), kind, **keywords), staged)
