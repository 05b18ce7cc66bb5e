"""esom project"""

from pathlib import Path
from typing import Any

import click

import esom
from esom.cli import options
from esom.cli.base import subcommand
from esom.cli.data import data_options, load_data
from esom.formats.atomic import outputs


@subcommand("esom project map.wts new.lrn -o new.bm")
@options.map_argument
@click.argument("data", type=options.FILE)
@options.output("OUT.bm", "The bestmatches to write.")
@options.threads
@options.device
@data_options
def command(
    map_file: Path, data: Path, output: Path, threads: int | None, device: str, **reading: Any
) -> None:
    """Find each row's bestmatch on a map.

    The search is exact. Rows are scaled as the map's training data was.
    """
    with outputs([output], inputs=[map_file, data]) as (staged,):
        model = esom.read_map(map_file)
        table = load_data(data, **reading)
        esom.write(esom.project(model, table, threads=threads, device=device), staged)
