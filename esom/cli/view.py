"""`esom view`"""

from pathlib import Path
from typing import Any

import click

from esom.cli import explorer, options, targets
from esom.cli.base import subcommand


@subcommand(
    "esom view map.wts --data data.lrn --cls data.cls --names data.names -o map.html",
    "esom view map.wts map.e*.wts --data data.csv --new later.csv -o training.html",
)
@click.argument(
    "maps", type=options.FILE, nargs=-1, required=True, metavar="MAP.wts [SNAPSHOT.wts...]"
)
@targets.output("OUT.html", "The page.")
@explorer.page_options
def command(maps: tuple[Path, ...], output: Path, **chosen: Any) -> None:
    """Make a page for exploring a map and drawing its classes.

    The page is one file, and opens in a browser without a network. A .umx can stand in for the
    map.
    """
    explorer.build(maps, output, **chosen)
