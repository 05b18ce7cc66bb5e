"""`esom project`"""

from pathlib import Path

import esom
from esom.cli import options, targets
from esom.cli.base import subcommand
from esom.cli.data import Reading, data_argument, data_options, scheduler_option, streamed
from esom.cli.progress import doing
from esom.formats.atomic import outputs


@subcommand(
    "esom project map.wts new.lrn -o new.bm",
    "esom project map.wts parts/ --scheduler local -o all.bm",
)
@options.map_argument
@data_argument()
@targets.output("OUT.bm", "The bestmatches to write.")
@options.threads
@options.device
@scheduler_option
@data_options
def command(
    map_file: Path,
    data: list[Path],
    output: Path,
    device: str,
    scheduler: str | None,
    reading: Reading,
) -> None:
    """Find each row's bestmatch on a map.

    The search is exact. Rows are scaled as the map's training data was.
    """
    from esom.formats.files import check_suffix

    check_suffix(esom.Bestmatches, output)
    with outputs([output], inputs=[map_file, *data]) as (staged,), doing("Projecting"):
        model = esom.read_map(map_file)
        with streamed(data, scheduler, reading) as table:
            esom.write(esom.project(model, table, device=device), staged)
