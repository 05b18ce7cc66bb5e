"""`esom normalize`"""

from pathlib import Path
from typing import Any

import click

import esom
from esom.cli import options
from esom.cli.base import subcommand
from esom.cli.data import data_options, files_argument, stream_data
from esom.cli.preparation import METHODS, preparation_options
from esom.core.choices import SCALER_OPTIONS, SCALINGS
from esom.core.errors import SettingsError
from esom.formats.atomic import outputs


@subcommand(
    "esom normalize data.lrn -o z.lrn --method robust",
    "esom normalize new.lrn --like data.lrn --method robust -o new.z.lrn",
)
@files_argument()
@options.output("OUT.lrn", "The scaled table, in the format of its suffix.")
@click.option(
    "--method",
    type=click.Choice([*SCALINGS, "none"]),
    default="z",
    show_default=True,
    help=f"{METHODS}; none: only transform, weigh and encode.",
)
@click.option(
    "--like", type=options.FILE, metavar="TRAIN", help="Use this table's columns and statistics."
)
@preparation_options
@data_options
def command(data: list[Path], output: Path, method: str, like: Path | None, **given: Any) -> None:
    """Scale the columns of a table, and turn its categories into columns of 0 and 1."""
    preparation = {name: given[name] for name in SCALER_OPTIONS}
    with outputs([output], inputs=[*data, like]) as (staged,):
        model = stream_data(like, **given) if like else None
        try:
            table = stream_data(data, **given)
        except SettingsError:
            if like is None:
                raise
            # New rows need not have the label or the ignored columns that TRAIN has.
            table = stream_data(data, **given | {"label": None, "ignore": ()})
        scaling = None if method == "none" else method
        esom.write(esom.normalize(table, scaling, like=model, **preparation), staged)
