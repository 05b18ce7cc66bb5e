"""Arguments and options that several commands take, declared once."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from esom.core.choices import TOPOLOGIES

# A missing file is bad input, not bad usage, so the readers report it and click does not.
FILE = click.Path(path_type=Path, readable=False)


def output(metavar: str, description: str) -> Callable[..., Any]:
    return click.option(
        "-o", "--output", type=FILE, required=True, metavar=metavar, help=description
    )


map_argument = click.argument("map_file", type=FILE, metavar="MAP.wts")
topology = click.option(
    "--topology",
    type=click.Choice(TOPOLOGIES),
    help="The map's topology, in place of what its file states or its weights suggest.",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
threads = click.option(
    "--threads",
    type=click.IntRange(min=1),
    help="Threads to use; the result is the same.  [default: all cores]",
)
regions = click.option(
    "--regions", type=FILE, metavar="R.json", help="Outlines on the map, saved as JSON polygons."
)
