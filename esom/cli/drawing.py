"""The options that the commands for pictures share, and the reading of the files they name."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

import esom
from esom.cli import options
from esom.cli.data import DATA_OPTIONS, data_options, given, load_data
from esom.core.choices import DENSITY_PERCENTILE, LATTICES
from esom.core.errors import SettingsError
from esom.pictures.backgrounds import BACKGROUNDS
from esom.pictures.palettes import PALETTES


class Palette(click.ParamType):
    """A name stays text; a file becomes a Path."""

    name = "palette"

    def convert(self, value: Any, param: Any, ctx: Any) -> str | Path:
        if value in PALETTES:
            return value
        if not (path := Path(value)).suffix and not path.exists():
            self.fail(f"{value!r} is no .rgb file, nor one of {', '.join(PALETTES)}")
        return path


def _file(metavar: str, description: str) -> dict[str, Any]:
    return {"type": options.FILE, "metavar": metavar, "help": description}


def _flag(description: str) -> dict[str, Any]:
    return {"is_flag": True, "help": description}


def _value(kind: Any, metavar: str, description: str) -> dict[str, Any]:
    return {"type": kind, "metavar": metavar, "help": description}


# Without files, each is the keyword of `esom.render` of the same name. Unset, it is None.
OPTIONS = {
    "--data": _file("DATA", "The rows, for a background that needs them or in place of --bm."),
    "--radius": _value(float, "R", "For p and ustar: count the rows within this distance."),
    "--percentile": _value(
        float,
        "P",
        f"Or within this percentile of the rows' distances.  [default: {DENSITY_PERCENTILE}]",
    ),
    "--device": options.DEVICE | {"default": None, "help": "For p and ustar: where to count."},
    "--bm": _file("FILE.bm", "Draw these bestmatches."),
    "--cls": _file("FILE.cls", "Colour them by these classes."),
    "--names": _file("FILE.names", "Write the rows' names beside them."),
    "--labels": _file("LABELS.json", "Write the labels that `esom label` gave the neurons."),
    "--majority": _flag("Write each neuron's commonest class on it."),
    "--path": _flag("Join the bestmatches in row order."),
    "--per-class": _flag("Draw a sheet with a panel for each class."),
    "--mask": _file("MASK.cls", "Tint and outline the regions of this class mask."),
    "--tiled": _flag("Repeat a toroid 2 x 2, so that no cluster is cut by an edge."),
    "--island": _flag("Cut a toroid along its ridges, so that each neuron shows once."),
    "--zoom": _value(float, "PIXELS", "Per neuron.  [default: by the map's size]"),
    "--palette": {
        "type": Palette(),
        "metavar": "NAME|FILE.rgb",
        "help": f"An .rgb file, or {', '.join(PALETTES)}.",
    },
    "--clip": _value(float, "PERCENT", "Neurons beyond each end of the palette.  [terrain: 1]"),
    "--contours": _value(int, "N", "Contour lines; 0 for none.  [terrain: 14]"),
    "--shading/--no-shading": {"help": "Light the hills from the upper left.  [terrain: on]"},
    "--smooth/--no-smooth": {"help": "A smooth surface, or flat cells.  [terrain: smooth]"},
    "--dot-size": _value(float, "PIXELS", "Of a bestmatch; 0 for none.  [default: by the room]"),
    "--legend/--no-legend": {"help": "Frame, colour bar and classes, or the bare map."},
    "--title": _value(str, "TEXT", "A heading."),
    "--font": _file("FILE.ttf", "In place of DejaVu Sans."),
}
source_argument = click.argument("source", type=options.FILE, metavar="MAP.wts|HEIGHTS.umx")
lattice_option = click.option(
    "--lattice", type=click.Choice(LATTICES), help="Of a .umx, which does not state it."
)
BACKGROUND_OPTIONS = {
    "--background": {
        "type": click.Choice(BACKGROUNDS),
        "metavar": "NAME",
        "help": "; ".join(f"{name}: {each.meaning}" for name, each in BACKGROUNDS.items())
        + ".  [default: u]",
    },
    "--component": _value(str, "COLUMN", "Planes to draw, by name, wildcard or number from 1.")
    | {"multiple": True, "default": ()},
    "--votes": _value(int, "N", "For sdh: the neurons that share a row.  [default: by density]"),
}


def declare(table: dict[str, dict[str, Any]], command: Callable[..., Any]) -> Callable[..., Any]:
    for flag, settings in reversed(table.items()):
        command = click.option(flag, **{"default": None} | settings)(command)
    return command


def background_options(command: Callable[..., Any]) -> Callable[..., Any]:
    return declare(BACKGROUND_OPTIONS, command)


def picture_options(*without: str) -> Callable[..., Any]:
    table = {flag: settings for flag, settings in OPTIONS.items() if flag not in without}
    return lambda command: declare(table, options.topology(data_options(command)))


def files_in(chosen: dict[str, Any]) -> list[Path]:
    return [value for value in chosen.values() if isinstance(value, Path)]


def load(chosen: dict[str, Any]) -> dict[str, Any]:
    """The options that were set, with their files read, as keywords of `esom.render`."""
    found = {k: v for k, v in chosen.items() if v not in (None, ()) and k not in DATA_OPTIONS}
    if "data" in found:
        found["data"] = load_data(found["data"], **given(chosen))
    elif unused := [name for name in given(chosen) if name != "encoding"]:
        raise SettingsError(f"--{unused[0]} says how to read --data, which is not given")
    for option, keyword, reader in (
        ("bm", "bestmatches", "read_bestmatches"),
        ("cls", "classes", "read_classes"),
        ("names", "names", "read_names"),
        ("labels", "labels", "read_labels"),
        ("mask", "mask", "read_mask"),
        ("palette", "palette", "read_palette"),
    ):
        if isinstance(found.get(option), Path):
            found[keyword] = getattr(esom, reader)(found.pop(option), chosen.get("encoding"))
    return found


def draw(
    source: Path,
    output: Path,
    topology: str | None = None,
    lattice: str | None = None,
    **chosen: Any,
) -> None:
    """From a .wts or a .umx to a picture file."""
    from esom.formats.atomic import outputs
    from esom.formats.source import suffix_of

    with outputs([output], [source, *files_in(chosen)]) as (staged,):
        keywords = load(chosen)
        if suffix_of(source) == ".umx":
            heights = esom.read_heights(source)
            picture = esom.render(heights, topology=topology, lattice=lattice, **keywords)
        else:
            picture = esom.render(esom.read_map(source, topology), lattice=lattice, **keywords)
        esom.write(picture, staged)
