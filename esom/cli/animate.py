"""`esom animate`"""

from pathlib import Path
from typing import Any

import click

import esom
from esom.cli import drawing, options, targets
from esom.cli.base import subcommand
from esom.cli.data import Reading
from esom.cli.progress import doing
from esom.formats.atomic import outputs


@subcommand("esom animate map.e*.wts --cls data.cls --tiled -o training.gif")
@click.argument("snapshots", type=options.FILE, nargs=-1, required=True, metavar="SNAPSHOT.wts...")
@targets.output("OUT.gif", "The animation: a .gif, .webp or .png.")
@click.option(
    "--seconds",
    type=click.FloatRange(0.02, 60),
    default=0.4,
    show_default=True,
    help="For each frame.",
)
@options.declare(drawing.BACKGROUND)
@drawing.picture_options("--bm", "--labels", "--island")
def command(
    snapshots: tuple[Path, ...],
    output: Path,
    seconds: float,
    topology: str | None,
    reading: Reading,
    **chosen: Any,
) -> None:
    """Make a film of training from its snapshots.

    The frames follow the order of the files. Each shows the .bm beside its .wts, or --data
    projected on it.
    """

    with (
        outputs([output], [*snapshots, *drawing.files_in(chosen)]) as (staged,),
        doing("Drawing the frames"),
    ):
        keywords = drawing.load(chosen, reading)
        beside = [path.with_suffix(".bm") for path in snapshots]
        if "data" not in keywords and any(path.exists() for path in beside):
            keywords["bestmatches"] = map(esom.read_bestmatches, beside)
        maps = (esom.read_map(path, topology) for path in snapshots)
        esom.write(esom.animate(maps, seconds=seconds, **keywords), staged)
