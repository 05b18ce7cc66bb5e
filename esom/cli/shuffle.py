"""`esom shuffle`"""

from pathlib import Path

import esom
from esom.cli import options, targets
from esom.cli.base import subcommand
from esom.cli.data import Reading, data_argument, data_options
from esom.cli.progress import doing
from esom.cli.results import write_table
from esom.formats.atomic import outputs


@subcommand("esom shuffle data.csv -o control.csv")
@data_argument()
@targets.output("OUT", "The shuffled table, in the format of its suffix.")
@options.seed
@options.threads
@data_options
def command(data: list[Path], output: Path, seed: int, reading: Reading) -> None:
    """Permute each column by itself, for a control without structure.

    Every column keeps its values and loses its ties to the others. Keys, the label and ignored
    columns stay in place. What an analysis still finds in the result, it finds in noise.
    """
    with outputs([output], data) as (staged,), doing("Shuffling"):
        write_table(esom.shuffle(esom.read_table(data, **reading), seed), staged)
