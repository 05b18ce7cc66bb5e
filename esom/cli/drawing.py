"""The options that the commands for pictures share, and the reading of the files they name."""

from pathlib import Path
from typing import Any

import click
from click.shell_completion import CompletionItem

import esom
from esom.cli import options, outputs
from esom.cli.data import TABLES_ONLY, Reading, map_data_options
from esom.cli.options import SHARED, declare, file, flag, for_use, value
from esom.core.choices import LATTICES
from esom.pictures.palettes import PALETTES
from esom.pictures.style import BACKGROUNDS


class Palette(click.ParamType):
    """A name stays text; a file becomes a Path."""

    name = "palette"

    def convert(self, value: Any, param: Any, ctx: Any) -> str | Path:
        if value in PALETTES:
            return value
        if not (path := Path(value)).suffix and not path.exists():
            self.fail(f"{value!r} is no .rgb file, nor one of {', '.join(PALETTES)}")
        return path

    def shell_complete(self, ctx: Any, param: Any, incomplete: str) -> list[CompletionItem]:
        names = click.Choice(PALETTES).shell_complete(ctx, param, incomplete)
        return names or options.FILE.shell_complete(ctx, param, incomplete)


# Without files, each is the keyword of `esom.render` of the same name.
BACKGROUND = {
    "--background": value(
        click.Choice(BACKGROUNDS),
        "NAME",
        options.meanings({name: each.meaning for name, each in BACKGROUNDS.items()})
        + "  [default: u]",
    ),
    "--component": value(
        str, "COLUMN", "The columns to draw, by name, wildcard or number from 1.", multiple=True
    ),
    "--votes": value(int, "N", "For sdh: the neurons that share a row.  [default: by density]"),
}
GROUND = {
    "--data": for_use("--data", "Needed for density, and can replace --bm."),
    **{name: SHARED[name] for name in ("--radius", "--percentile", "--topology", "--threads")},
    "--device": for_use("--device", "It serves the P-matrix.", default=None),
}
OVERLAYS = {
    "--bm": for_use("--bm", "Drawn as a dot."),
    "--cls": for_use("--cls", "It colours the dot."),
    "--names": for_use("--names", "Written beside the dot."),
    "--labels": file("LABELS.json", "Write the labels that `esom label` gave the neurons."),
    "--mask": for_use("--mask", "Its regions are tinted and outlined."),
    "--majority": flag("Write each neuron's commonest class on it."),
    "--path": flag("Join the bestmatches in row order."),
    "--per-class": flag("Draw a sheet with a panel for each class."),
}
LOOK = {
    "--tiled": flag("Repeat a toroid 2 x 2, so that no cluster is cut by an edge."),
    "--island": flag("Cut a toroid along its ridges, so that each neuron shows once."),
    "--zoom": value(float, "PIXELS", "Pixels per neuron.  [default: by the map's size]"),
    "--palette": value(Palette(), "NAME|FILE.rgb", f"An .rgb file, or {', '.join(PALETTES)}."),
    "--clip": value(
        float, "PERCENT", "The share of neurons that get each end colour.  [terrain: 1]"
    ),
    "--contours": value(int, "N", "Contour lines; 0 for none.  [terrain: 14]"),
    "--shading/--no-shading": {"help": "Light the hills from the upper left.  [terrain: on]"},
    "--smooth/--no-smooth": {"help": "A smooth surface, or flat cells.  [terrain: smooth]"},
    "--dot-size": value(float, "PIXELS", "The size of a dot; 0 hides them.  [default: to fit]"),
    "--legend/--no-legend": {"help": "Draw the frame, colour bar and legend.  [default: on]"},
    "--title": value(str, "TEXT", "A heading."),
    "--font": file("FILE.ttf", "The font of all text.  [default: DejaVu Sans]"),
}
source_argument = click.argument("source", type=options.FILE, metavar="MAP.wts|HEIGHTS.umx")
lattice_option = click.option(
    "--lattice", type=click.Choice(LATTICES), help="The cell shape of a .umx, which does not say."
)


def picture_options(*without: str) -> options.Decorator:
    overlays, look = (
        declare({name: each for name, each in table.items() if name not in without}, section)
        for table, section in ((OVERLAYS, "On the map"), (LOOK, "The look"))
    )
    return lambda command: declare(GROUND)(overlays(look(map_data_options(command))))


def load(chosen: dict[str, Any], reading: Reading, map: Any = None) -> dict[str, Any]:
    """The options that were set, with their files read, as keywords of `esom.render`."""
    found = {name: each for name, each in chosen.items() if each not in (None, ())}
    tables = found.keys() & {"data", "new"}
    if not tables:
        options.refuse({*TABLES_ONLY, "as_is"}, "says how to read --data, which is not given")
    map = map if isinstance(map, esom.Map) else None
    found |= {name: esom.read_table(found[name], like=map, **reading) for name in sorted(tables)}
    for option, keyword, reader in (
        ("bm", "bestmatches", "read_bestmatches"),
        ("cls", "classes", "read_classes"),
        ("names", "names", "read_names"),
        ("labels", "labels", "read_labels"),
        ("mask", "mask", "read_mask"),
        ("umx", "heights", "read_heights"),
        ("palette", "palette", "read_palette"),
    ):
        if isinstance(found.get(option), Path):
            found[keyword] = getattr(esom, reader)(found.pop(option), reading.get("encoding"))
    return found


def read_ground(source: Path, keywords: dict[str, Any]) -> "esom.Map | esom.Heights":
    """A map takes the topology out of the keywords; ready heights leave it to them."""
    from esom.formats.header import format_of

    if format_of(source) == ".umx":
        return esom.read_heights(source)
    return esom.read_map(source, keywords.pop("topology", None))


def draw(source: Path, output: Path, reading: Reading, **chosen: Any) -> None:
    """From a .wts or a .umx to a picture file."""
    with outputs.job("Drawing", output, kind="Picture") as (staged,):
        ground = read_ground(source, chosen)
        esom.write(esom.render(ground, **load(chosen, reading, ground)), staged)
