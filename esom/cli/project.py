"""esom project"""

from pathlib import Path
from typing import Any

import esom
from esom.cli import options
from esom.cli.base import subcommand
from esom.cli.data import data_options, files_argument, opened_data, scheduler_option
from esom.formats.atomic import outputs


@subcommand(
    "esom project map.wts new.lrn -o new.bm",
    "esom project map.wts parts/ --scheduler local -o all.bm",
)
@options.map_argument
@files_argument()
@options.output("OUT.bm", "The bestmatches to write.")
@options.threads
@options.device
@scheduler_option
@data_options
def command(
    map_file: Path, data: list[Path], output: Path, threads: int | None, device: str, **reading: Any
) -> None:
    """Find each row's bestmatch on a map.

    The search is exact. Rows are scaled as the map's training data was.
    """
    from esom.formats.files import check_suffix

    check_suffix(esom.Bestmatches, output)
    with outputs([output], inputs=[map_file, *data]) as (staged,):
        model = esom.read_map(map_file)
        with opened_data(data, threads=threads, **reading) as table:
            esom.write(esom.project(model, table, threads=threads, device=device), staged)
