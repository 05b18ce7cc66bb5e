"""`esom states`"""

from pathlib import Path
from typing import Any

import click

import esom
from esom.cli import options
from esom.cli.base import subcommand
from esom.cli.data import DATA_OPTIONS, load_data
from esom.cli.series import study_options
from esom.formats.atomic import outputs


@subcommand(
    "esom states series.csv -o states.cls",
    "esom states diary.csv --subject person --context stress --count 4 -o states.cls",
)
@click.argument("data", type=options.FILE)
@options.output("OUT.cls", "The state of each row.")
@click.option("--count", type=int, help="Of states.  [default: the suggested one, from 2 to 8]")
@study_options
def command(data: Path, output: Path, **given: Any) -> None:
    """Smooth and z-score a raw series, and cluster it with a tiny map.

    --window 0 leaves out the smoothing.
    """
    with outputs([output], [data]) as (staged,):
        table = load_data(data, **{name: given.pop(name) for name in DATA_OPTIONS})
        esom.write(esom.states(table, **given), staged)
