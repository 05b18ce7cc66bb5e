"""`esom classify`"""

from pathlib import Path

import esom
from esom.cli import options, targets
from esom.cli.base import subcommand
from esom.cli.data import TABLES_ONLY, Reading, data_argument, data_options
from esom.cli.progress import doing
from esom.core.errors import SettingsError
from esom.formats.atomic import outputs


@subcommand(
    "esom classify new.bm --mask mask.cls -o new.cls",
    "esom classify new.csv --map map.wts --mask mask.cls -o new.cls",
)
@data_argument("IN.bm|DATA...")
@targets.output("OUT.cls", "The class of each row; 0 where the mask has none.")
@options.shared("--mask", required=True)
@options.shared("--map", "DATA is projected onto it.")
@options.threads
@data_options
def command(data: list[Path], output: Path, mask: Path, map: Path | None, reading: Reading) -> None:
    """Give each row the class that a mask has at its bestmatch."""
    from esom.formats.files import check_suffix

    check_suffix(esom.Classes, output)
    rows, *more = data
    placed = rows.name.lower().endswith((".bm", ".bm.gz")) or (not map and not rows.suffix)
    if not placed and not map:
        raise SettingsError("give a .bm, or data with the --map that the mask belongs to")
    if placed and more:
        raise SettingsError("give one .bm")
    if placed:
        options.refuse(TABLES_ONLY, "is for DATA, and does not apply to a .bm")
    with outputs([output], inputs=[*data, mask, map]) as (staged,), doing("Classifying"):
        classes = esom.classify(
            esom.read_bestmatches(rows, **reading)
            if placed
            else esom.read_table(data, stream=True, **reading),
            esom.read_mask(mask),
            esom.read_map(map) if map else None,
        )
        esom.write(classes, staged)
