"""`esom smooth`"""

from pathlib import Path
from typing import Any

import esom
from esom.cli import options, targets
from esom.cli.base import subcommand
from esom.cli.data import Reading, data_argument, data_options
from esom.cli.progress import doing
from esom.cli.results import write_table
from esom.cli.series import series_options
from esom.formats.atomic import outputs


@subcommand(
    "esom smooth series.csv -o smooth.csv",
    "esom smooth diary.csv --time day --subject person --window 0.3 -o smooth.csv",
)
@data_argument()
@targets.output("OUT", "The same rows and columns, in the format of its suffix.")
@series_options
@options.threads
@data_options
def command(data: list[Path], output: Path, reading: Reading, **settings: Any) -> None:
    """Smooth each column of numbers over time by LOESS, and fill its gaps."""
    with outputs([output], data) as (staged,), doing("Smoothing"):
        write_table(esom.smooth(esom.read_table(data, **reading), **settings), staged)
