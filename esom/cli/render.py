"""`esom render`"""

from pathlib import Path
from typing import Any

from esom.cli import drawing, options, targets
from esom.cli.base import subcommand


@subcommand(
    "esom render map.wts --background component -o planes.png",
    "esom render map.wts --background hits --bm map.bm --cls data.cls -o hits.png",
    "esom render map.wts --mask mask.cls --island -o regions.png",
)
@drawing.source_argument
@targets.output("OUT.png", "The picture.")
@options.declare(drawing.BACKGROUND)
@drawing.lattice_option
@drawing.picture_options()
def command(source: Path, output: Path, **chosen: Any) -> None:
    """Draw a map: component planes, hits, masks and more."""
    drawing.draw(source, output, **chosen)
