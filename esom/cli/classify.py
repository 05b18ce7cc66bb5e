"""`esom classify`"""

from pathlib import Path
from typing import Any

import click

import esom
from esom.cli import options
from esom.cli.base import subcommand
from esom.cli.data import data_options, files_argument, given, stream_data
from esom.formats.atomic import outputs


@subcommand(
    "esom classify new.bm --mask mask.cls -o new.cls",
    "esom classify new.csv --map map.wts --mask mask.cls -o new.cls",
)
@files_argument("IN.bm|DATA...")
@options.output("OUT.cls", "The class of each row; 0 where the mask has none.")
@click.option("--mask", type=options.FILE, required=True, help="The class of each neuron.")
@click.option("--map", "map_file", type=options.FILE, help="The .wts to project DATA onto.")
@data_options
def command(
    data: list[Path], output: Path, mask: Path, map_file: Path | None, **reading: Any
) -> None:
    """Give each row the class that a mask has at its bestmatch."""
    from esom.formats.files import check_suffix

    check_suffix(esom.Classes, output)
    rows, *more = data
    placed = rows.name.lower().endswith((".bm", ".bm.gz")) or (not map_file and not rows.suffix)
    if not placed and not map_file:
        raise click.UsageError("give a .bm, or data with the --map that the mask belongs to")
    if placed and more:
        raise click.UsageError("give one .bm")
    if placed and given(reading).keys() - {"encoding"}:
        raise click.UsageError("the options for reading DATA do not apply to a .bm")
    with outputs([output], inputs=[*data, mask, map_file]) as (staged,):
        classes = esom.classify(
            esom.read_bestmatches(rows, **given(reading))
            if placed
            else stream_data(data, **reading),
            esom.read_mask(mask),
            esom.read_map(map_file) if map_file else None,
        )
        esom.write(classes, staged)
