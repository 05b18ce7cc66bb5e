"""`esom animate`"""

from pathlib import Path
from typing import Any

import click

import esom
from esom.cli import drawing, options
from esom.cli.base import subcommand


@subcommand("esom animate map.e*.wts --cls data.cls --tiled -o training.gif")
@click.argument("snapshots", type=options.FILE, nargs=-1, required=True, metavar="SNAPSHOT.wts...")
@options.output("OUT.gif", "The animation: a .gif, .webp or .png.")
@click.option(
    "--seconds",
    type=click.FloatRange(0.02, 60),
    default=0.4,
    show_default=True,
    help="For each frame.",
)
@drawing.background_options
@drawing.picture_options("--bm", "--labels", "--island")
def command(
    snapshots: tuple[Path, ...], output: Path, seconds: float, topology: str | None, **chosen: Any
) -> None:
    """Make a film of training from its snapshots.

    The frames follow the order of the files. Each shows the .bm beside its .wts, or --data
    projected on it.
    """
    from esom.formats.atomic import outputs

    with outputs([output], [*snapshots, *drawing.files_in(chosen)]) as (staged,):
        keywords = drawing.load(chosen)
        beside = [path.with_suffix(".bm") for path in snapshots]
        if "data" not in keywords and any(path.exists() for path in beside):
            keywords["bestmatches"] = map(esom.read_bestmatches, beside)
        maps = (esom.read_map(path, topology) for path in snapshots)
        esom.write(esom.animate(maps, seconds=seconds, **keywords), staged)
