"""`esomrnd`: the Java tool's renderer, translated onto ours."""

import logging
from pathlib import Path
from typing import Any

import click

import esom
from esom.cli import drawing, outputs
from esom.cli.base import launcher
from esom.cli.options import FILE
from esom.errors import SettingsError

log = logging.getLogger(__name__)


@launcher("esomrnd -w map.wts -b map.bm --cls data.cls -z 10 -p map.png")
@click.option("-w", "--wts", type=FILE, help="The map.")
@click.option("--umx", type=FILE, help="Ready heights, drawn in place of the map's U-matrix.")
@click.option("-l", "--lrn", type=FILE, help="The data; projected if there is no -b.")
@click.option("-b", "--bm", type=FILE, help="The bestmatches, or a .lrn to project.")
@click.option("--cls", type=FILE, help="The classes that colour the bestmatches.")
@click.option("--rgb", "palette", type=drawing.Palette(), help="The gradient.")
@click.option("-z", "--zoom", type=float, help="Pixels per neuron.")
@click.option(
    "-p", "--png", type=outputs.TARGET, help="The picture.  [default: the map's name with .png]"
)
def command(
    wts: Path | None,
    umx: Path | None,
    lrn: Path | None,
    bm: Path | None,
    png: Path | None,
    **chosen: Any,
) -> None:
    """Draw a U-matrix, with the flags of the Java tool. `esom render` offers more."""
    from esom.ingest.source import suffix_of

    if not (source := wts or umx):
        raise SettingsError("name a map with -w, or heights with --umx")
    if bm and suffix_of(bm) == ".lrn":
        log.info("-b names data, not bestmatches, so the rows of %s are projected and drawn.", bm)
        lrn, bm = bm, None
    if lrn and not bm and not wts:
        raise SettingsError("data is projected on a map; name it with -w")
    with outputs.job("Drawing", png or source.with_suffix(".png"), kind="Picture") as (staged,):
        keywords = drawing.load(chosen | {"bm": bm, "data": lrn if wts else None}, {})
        picture = esom.render(
            esom.read_map(wts) if wts else esom.read_heights(source),
            heights=esom.read_heights(umx) if wts and umx else None,
            legend=False,
            **keywords,
        )
        esom.write(picture, staged)
