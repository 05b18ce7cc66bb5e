"""`esom states`"""

from pathlib import Path
from typing import Any

import click

import esom
from esom.cli import options, targets
from esom.cli.base import subcommand
from esom.cli.data import Reading, data_argument, data_options
from esom.cli.progress import doing
from esom.cli.series import study_options
from esom.formats.atomic import outputs


@subcommand(
    "esom states series.csv -o states.cls",
    "esom states diary.csv --subject person --context stress --count 4 -o states.cls",
)
@data_argument()
@targets.output("OUT.cls", "The state of each row.")
@click.option("--count", type=int, help="Of states.  [default: the suggested one, from 2 to 8]")
@study_options
@options.threads
@data_options
def command(data: list[Path], output: Path, reading: Reading, **settings: Any) -> None:
    """Smooth and z-score a raw series, and cluster it with a tiny map.

    --window 0 leaves out the smoothing.
    """
    from esom.formats.files import check_suffix

    check_suffix(esom.Classes, output)
    with outputs([output], data) as (staged,), doing("Finding states"):
        esom.write(esom.states(esom.read_table(data, **reading), **settings), staged)
