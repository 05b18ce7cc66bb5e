"""`esom render`"""

from pathlib import Path
from typing import Any

from esom.cli import drawing, options
from esom.cli.base import subcommand


@subcommand(
    "esom render map.wts --background component -o planes.png",
    "esom render map.wts --background hits --bm map.bm --cls data.cls -o hits.png",
    "esom render map.wts --mask mask.cls --island -o regions.png",
)
@drawing.source_argument
@options.output("OUT.png", "The picture.")
@drawing.background_options
@drawing.picture_options()
@drawing.lattice_option
def command(source: Path, output: Path, **chosen: Any) -> None:
    """Draw a map: component planes, hits, masks and more."""
    drawing.draw(source, output, **chosen)
