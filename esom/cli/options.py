"""Arguments and options that several commands take, declared once."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from esom.core.choices import DEVICES, TOPOLOGIES
from esom.core.errors import SettingsError
from esom.kernels.devices import check_device

# A missing file is bad input, not bad usage, so the readers report it and click does not.
FILE = click.Path(path_type=Path, readable=False)


def output(metavar: str, description: str) -> Callable[..., Any]:
    return click.option(
        "-o", "--output", type=FILE, required=True, metavar=metavar, help=description
    )


def _usable(ctx: click.Context, param: click.Parameter, device: str | None) -> str | None:
    """Refuse a device that is not there before any data is read."""
    try:
        check_device(device or "cpu")
    except SettingsError as error:
        raise click.UsageError(str(error), ctx) from error
    return device


DEVICE: dict[str, Any] = {"type": click.Choice(DEVICES), "callback": _usable}
device = click.option(
    "--device", default="cpu", show_default=True, help="cuda is an NVIDIA GPU.", **DEVICE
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


def seed(description: str) -> Callable[..., Any]:
    return click.option(
        "--seed", type=click.IntRange(min=0), default=0, show_default=True, help=description
    )
