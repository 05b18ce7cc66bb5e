"""`esom umatrix`, `render`, `animate` and `view`."""

import logging
from pathlib import Path
from typing import Any

import click

import esom
from esom.cli import drawing, explorer, options, outputs
from esom.cli.base import subcommand
from esom.cli.data import Reading
from esom.core.choices import HEIGHTS
from esom.errors import SettingsError
from esom.pictures.style import DENSITY

log = logging.getLogger(__name__)


@subcommand(
    "esom umatrix map.wts --bm map.bm --cls data.cls --tiled -o map.png",
    "esom umatrix map.wts --kind p --data data.lrn -o density.umx",
)
@drawing.source_argument
@outputs.output("OUT.umx|OUT.png", "The heights, or their picture.")
@click.option(
    "--kind",
    type=click.Choice(HEIGHTS),
    default="u",
    show_default=True,
    help=options.meanings(HEIGHTS),
)
@drawing.lattice_option
@drawing.picture_options()
def umatrix(source: Path, output: Path, kind: str, reading: Reading, **chosen: Any) -> None:
    """Draw the map as a landscape: valleys are clusters, and ridges their borders.

    That is the U-matrix. The P- and U*-matrix also show where the data is dense.
    """
    from esom.ingest.source import suffix_of

    if suffix_of(output) == ".png":
        return drawing.draw(source, output, reading, background=kind, **chosen)
    if suffix_of(output) not in (".umx", ""):
        raise SettingsError(f"the output is a .umx or a .png, not a {suffix_of(output)}")
    options.refuse(chosen.keys() - {*DENSITY, "topology"}, "needs a .png output")
    if kind == "u" and chosen["data"]:  # no refusal: scripts pass it with every --kind
        log.info("U-heights come from the map alone; --data is for --kind p and ustar.")
    with outputs.job("Computing", output, kind="Heights") as (staged,):
        model = esom.read_map(source, chosen.pop("topology"))
        esom.write(esom.umatrix(model, kind, **drawing.load(chosen, reading, model)), staged)


@subcommand(
    "esom render map.wts --background component -o planes.png",
    "esom render map.wts --background hits --bm map.bm --cls data.cls -o hits.png",
    "esom render map.wts --mask mask.cls --island -o regions.png",
)
@drawing.source_argument
@outputs.output("OUT.png", "The picture.")
@options.declare(drawing.BACKGROUND)
@drawing.lattice_option
@drawing.picture_options()
def render(source: Path, output: Path, **chosen: Any) -> None:
    """Draw single columns (component planes), row counts (hits) or regions on the map."""
    drawing.draw(source, output, **chosen)


@subcommand("esom animate map.e*.wts --cls data.cls --tiled -o training.gif")
@click.argument("snapshots", type=options.FILE, nargs=-1, required=True, metavar="SNAPSHOT.wts...")
@outputs.output("OUT.gif", "The animation: a .gif, .webp or .png.")
@click.option(
    "--seconds",
    type=click.FloatRange(0.02, 60),
    default=0.4,
    show_default=True,
    help="The time that each frame is shown.",
)
@options.declare(drawing.BACKGROUND)
@drawing.picture_options("--bm", "--labels", "--island")
def animate(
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

    with outputs.job("Drawing the frames", output, kind="Film") as (staged,):
        like = esom.read_map(snapshots[0], topology) if chosen["data"] else None
        keywords = drawing.load(chosen, reading, like)
        beside = [path.with_suffix(".bm") for path in snapshots]
        if "data" not in keywords and any(path.exists() for path in beside):
            keywords["bestmatches"] = map(esom.read_bestmatches, beside)
        maps = (esom.read_map(path, topology) for path in snapshots)
        esom.write(esom.animate(maps, seconds=seconds, **keywords), staged)


@subcommand(
    "esom view map.wts --data data.lrn --cls data.cls --names data.names -o map.html",
    "esom view map.wts map.e*.wts --data data.csv --new later.csv -o training.html",
)
@click.argument(
    "maps", type=options.FILE, nargs=-1, required=True, metavar="MAP.wts [SNAPSHOT.wts...]"
)
@outputs.output("OUT.html", "The page.")
@explorer.page_options
def view(maps: tuple[Path, ...], output: Path, **chosen: Any) -> None:
    """Make a page for exploring a map and drawing its classes.

    The page is one file, and opens in a browser without a network. A .umx can stand in for the
    map.
    """
    explorer.build(maps, output, **chosen)
