"""`esomana`: the explorer in place of the Java tool's window."""

import os
import sys
import webbrowser
from pathlib import Path
from typing import Any

import click

import esom
from esom.cli import explorer, java, options, outputs
from esom.cli.data import Reading
from esom.errors import SettingsError

# The option of `esom view` that a file stands for. Any other file is the data.
ROLES = {
    ".bm": "bm",
    ".cls": "cls",
    ".cmx": "mask",
    ".names": "names",
    ".json": "regions",
    ".umx": "umx",
    ".rgb": "palette",
}
FLAGS = {
    "-w --wts": "The map.",
    "-l --lrn java_data": "As --data.",
    **{
        f"-{name[0]} java_{name}": f"As --{name}." for name in ("bm", "cls", "mask", "names", "umx")
    },
    "-i --imx": "Accepted; the page cuts its own island.",
}


@java.launcher(
    "esomana data.lrn data.cls data.names map.wts map.bm", "esomana -l data.lrn -w map.wts"
)
@click.argument("files", type=options.FILE, nargs=-1)
@options.declare({flags: options.file("FILE", use) for flags, use in FLAGS.items()}, "Java's flags")
@outputs.output(
    "OUT.html", "The page.  [default: MAP.esomana.html in the current folder]", required=False
)
@explorer.page_options
def command(files: tuple[Path, ...], output: Path | None, reading: Reading, **chosen: Any) -> None:
    """Build the explorer from ESOM files in any order, and open it.

    Each file is known by its suffix; an option gives a file another role. Without a display, the
    page's path is printed.
    """
    from esom.ingest.source import suffix_of

    wts, _ = chosen.pop("wts"), chosen.pop("imx")
    for name in [name for name in chosen if name.startswith("java_")]:
        _assign(chosen, name.removeprefix("java_"), chosen.pop(name))
    maps = [file for file in files if suffix_of(file) == ".wts"] + ([wts] if wts else [])
    if not maps and chosen["umx"]:
        maps, chosen["umx"] = [chosen["umx"]], None
    maps = maps or [file for file in files if suffix_of(file) == ".umx"][:1]
    if not maps:
        raise SettingsError("one of the files must be a map (.wts) or its heights (.umx)")
    if len(finished := [file for file in maps if explorer.epoch_of(file) == float("inf")]) > 1:
        raise SettingsError(f"{finished[0]} and {finished[1]} are two maps; give one")
    source = max(maps, key=explorer.epoch_of)
    for file in (file for file in files if file not in maps):
        role = ROLES.get(suffix_of(file), "data")
        if role == "cls" and _is_mask(file, source, reading.get("encoding")):
            role = "mask"
        _assign(chosen, role, file)
    output = output or Path(f"{source.stem}.esomana.html")
    explorer.build(maps, output, reading, **chosen)
    if not (_has_display() and output.is_file() and webbrowser.open(output.resolve().as_uri())):
        click.echo(output.resolve())


def _assign(chosen: dict[str, Any], role: str, file: Path | None) -> None:
    if file and chosen[role]:
        raise SettingsError(f"{chosen[role]} and {file} would both be --{role}; see --help")
    chosen[role] = chosen[role] or file


def _is_mask(file: Path, source: Path, encoding: str | None) -> bool:
    """Ours states its map. Another program's numbers all the map's neurons from 0."""
    classes = esom.read_mask(file, encoding)
    if classes.shape or classes.keys[:1].tolist() != [0]:
        return bool(classes.shape)
    facts = esom.describe(source)
    return len(classes) == facts["rows"] * facts["columns"]


def _has_display() -> bool:
    """Without one, `webbrowser` would start a text browser, which cannot show the page."""
    if sys.platform in ("win32", "darwin"):
        return "SSH_CONNECTION" not in os.environ
    return any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY"))
