"""`esom smooth`"""

from pathlib import Path
from typing import Any

import click

import esom
from esom.cli import options
from esom.cli.base import subcommand
from esom.cli.data import load_data
from esom.cli.results import write_table
from esom.cli.series import series_options
from esom.formats.atomic import outputs


@subcommand(
    "esom smooth series.csv -o smooth.csv",
    "esom smooth diary.csv --time day --subject person --window 0.3 -o smooth.csv",
)
@click.argument("data", type=options.FILE)
@options.output("OUT", "The same rows and columns, in the format of its suffix.")
@series_options
def command(
    data: Path, output: Path, window: float, time: str | None, subject: str | None, **reading: Any
) -> None:
    """Smooth each column of numbers over time by LOESS, and fill its gaps."""
    with outputs([output], [data]) as (staged,):
        table = load_data(data, **reading)
        write_table(esom.smooth(table, window, time=time, subject=subject), staged)
