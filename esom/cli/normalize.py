"""`esom normalize`"""

from pathlib import Path
from typing import Any

import click

import esom
from esom.cli import options, preparation, targets
from esom.cli.base import subcommand
from esom.cli.data import Reading, data_argument, data_options
from esom.cli.progress import doing
from esom.core.choices import SCALINGS
from esom.core.errors import SettingsError
from esom.formats.atomic import outputs


@subcommand(
    "esom normalize data.lrn -o z.lrn --method robust",
    "esom normalize new.lrn --like data.lrn --method robust -o new.z.lrn",
)
@data_argument()
@targets.output("OUT.lrn", "The scaled table, in the format of its suffix.")
@click.option(
    "--method",
    type=click.Choice([*SCALINGS, "none"]),
    default="z",
    show_default=True,
    help=options.meanings(SCALINGS | {"none": "only transform, weigh and encode"}),
)
@options.shared("--like")
@options.declare(preparation.OPTIONS, preparation.SECTION)
@options.threads
@data_options
def command(
    data: list[Path],
    output: Path,
    method: str,
    like: Path | None,
    reading: Reading,
    **preparing: Any,
) -> None:
    """Scale the columns of a table, and turn its categories into columns of 0 and 1."""
    with outputs([output], inputs=[*data, like]) as (staged,), doing("Scaling"):
        model = esom.read_table(like, stream=True, **reading) if like else None
        try:
            table = esom.read_table(data, stream=True, **reading)
        except SettingsError:
            if like is None:
                raise
            # New rows need not have the label or the ignored columns that TRAIN has.
            reading |= {"label": None, "ignore": ()}
            table = esom.read_table(data, stream=True, **reading)
        scaling = None if method == "none" else method
        esom.write(esom.normalize(table, scaling, like=model, **preparing), staged)
