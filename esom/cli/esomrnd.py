"""`esomrnd`: the Java tool's renderer."""

import os
from pathlib import Path
from typing import Any

import click

import esom
from esom.cli import drawing, java, options, outputs
from esom.cli.options import file, flag, value
from esom.errors import SettingsError
from esom.formats import atomic

DEAD = {"sdh": "esom render --background sdh", "none": "esom render --background hits"}
FILES = {
    "-w --wtsfile --wts wts": file("MAP.wts", "The map."),
    "-u --umxfile heights": value(outputs.TARGET, "FILE.umx", "Written with -w, read without."),
    "--umx": file("HEIGHTS.umx", "Ready heights to draw, also with -w."),
    "-p --pngfile --png png": value(outputs.TARGET, "FILE.png", "[default: the map's name]"),
    "-l --lrnfile --lrn lrn": file("DATA", "The rows, for pmx."),
    "-b --bmfile --bm bm": file("ROWS.bm", "The bestmatches, or a .lrn to project."),
    "-c --clsfile --cls cls": file("ROWS.cls", "Their classes."),
    "-n --names": file("ROWS.names", "Accepted; `esom umatrix --names` draws them."),
}
PICTURE = {
    "-B --back": java.word("umx pmx gap two comp opn", "[default: umx]", DEAD),
    "-F --fore": java.word("bm cls opn none", "[default: cls with -c, else bm]", ["frame"]),
    "-d --dimensions": value(str, "0,2", "The map's columns to use, counted from 0."),
    "-R --radius": value(str, "1..100", "For pmx, a percentile.  [default: the Pareto radius]"),
    "-z --zoom": value(click.IntRange(min=1), "N", "Pixels per neuron.", default=1),
    "-t --toroid tiled": flag("Repeat the map 2 x 2."),
    "-L --layout": java.word("tiled centered", "With -t.  [default: tiled]"),
    "-r --rgb palette": value(str, "NAME|FILE.rgb", "The colours.  [default: black to white]"),
    "-s --colorsteps steps": value(click.IntRange(min=1), "N", "Use only N colours."),
    "-C --clipping": value(float, "SHARE", "The height that gets the top colour.", default=1),
    "-H --height contours": flag("Black lines where the colour changes."),
    "-S --bestmatchsize marker_size": value(
        click.IntRange(0, 1000), "N", "Enlarge the markers.", default=1
    ),
}


@java.launcher("esomrnd -w map.wts -b map.bm -c data.cls -z 10 -p map.png")
@options.declare(FILES, "Files")
@options.declare(PICTURE, "The picture")
@options.declare(java.AS_IS)
def command(wts: Path | None, heights: Path | None, png: Path | None, **given: Any) -> None:
    """Draw a map or write its heights, as the Java tool does. `esom render` offers more."""
    from esom.pictures.java import JavaPicture
    from esom.pictures.viewport import check_heights

    ready, written = given.pop("umx") or (None if wts else heights), heights if wts else None
    back = given["back"] = given["back"] or "umx"
    if back in DEAD:
        raise SettingsError(f"-B {back} does not work in the Java tool; use `{DEAD[back]}`")
    if not (source := wts or ready) or (ready and back != "umx"):
        raise SettingsError("name a map with -w, or ready heights with -u and no -B")
    if written and back == "opn":
        raise SettingsError("-B opn has colours and no heights, so it cannot be written with -u")
    if not 0 < given["clipping"] < float("inf"):
        raise SettingsError(f"-C is a share above 0, not {given['clipping']}")
    if given["layout"] and not given["tiled"]:
        java.log.warning("-L has no effect without -t.")
    if png and png.suffix != ".png" and str(png) not in (atomic.STANDARD_STREAM, os.devnull):
        png = Path(f"{png}.png")
    png = png or (None if written else source.with_suffix(".png"))
    palette = _palette(given["palette"]) if png and given["palette"] else None
    inputs = [*outputs.inputs(), ready, palette if isinstance(palette, Path) else None]
    with atomic.outputs([*filter(None, [written, png])], inputs) as staged:
        model, ground = java.read_map(wts) if wts else None, ready and esom.read_heights(ready)
        found = _bestmatches(model, ground, given)
        if model and ground:
            check_heights(ground, model.grid)
        values = ground.values if ground else _ground(model, found, given)
        if written:
            esom.write(esom.Heights(values), staged[0], "umx")
        if png:
            look = {name: given[name] for name in given.keys() & JavaPicture.__annotations__}
            look["palette"] = esom.read_palette(palette) if isinstance(palette, Path) else palette
            picture = JavaPicture(centered=given["layout"] == "centered", **look)
            esom.write(picture.draw(values, *_markers(model, found, given)), staged[-1], "png")


def _palette(name: str) -> str | Path:
    """A table in the Java tool's folder comes before our palette of that name."""
    table = Path(os.environ.get("ESOM_HOME", os.devnull), "etc", "colors", f"{name}.rgb")
    return table if table.is_file() else drawing.Palette().convert(name, None, None)


def _bestmatches(model: Any, ground: Any, given: dict[str, Any]) -> Any:
    bm, lrn = given["bm"], given["lrn"]
    if bm and bm.suffix.lower() != ".lrn":
        return java.read_bestmatches(bm, model or esom.Grid(*ground.values.shape))
    if not (bm or given["cls"] or given["back"] == "two"):
        return None
    if not (model and (bm or lrn)):
        raise SettingsError("this needs bestmatches: give -b, or a map and rows to project on it")
    java.log.info("No .bm is given, so the rows of %s are projected and drawn.", bm or lrn)
    return esom.project(model, java.read_rows(bm or lrn, model))


def _columns(model: Any, given: dict[str, Any]) -> "esom.Map":
    if not model:
        raise SettingsError("ready heights have no columns; name the map with -w")
    words = (given["dimensions"] or "").replace(",", " ").split()
    if not all(word.isdecimal() and int(word) < model.dimensions for word in words):
        raise SettingsError(f"-d takes columns from 0 to {model.dimensions - 1}, as in 0,2")
    return esom.Map(
        model.grid, model.weights[..., [*map(int, words)] or slice(None)], model.distance
    )


def _ground(model: Any, found: Any, given: dict[str, Any]) -> Any:
    """A height or a colour for each cell."""
    from esom.analysis import java as heights
    from esom.pictures.java import neuron_colours

    if (back := given["back"]) == "pmx":
        if not given["lrn"]:
            raise SettingsError("-B pmx counts rows; name them with -l")
        if (radius := given["radius"]) and not (radius.isdecimal() and 0 < int(radius) <= 100):
            raise SettingsError("-R is from 1 to 100; `esom umatrix --radius` takes a distance")
        rows = model.placeable(java.read_rows(given["lrn"], model)).values
        return heights.pmatrix(model, rows, radius and int(radius)).reshape(model.shape)
    part = _columns(model, given)
    if back == "opn":
        return neuron_colours(part.vectors, darker=True).reshape(*model.shape, 3)
    makers = {
        "umx": lambda: esom.umatrix(part).values,
        "gap": lambda: heights.gap_heights(part),
        "two": lambda: heights.two_match_heights(part, found),
        "comp": lambda: part.vectors[:, 0] - part.vectors[:, 0].min(),
    }
    return makers[back]().reshape(model.shape)


def _markers(model: Any, found: Any, given: dict[str, Any]) -> tuple[Any, Any]:
    """The neurons to mark, and their colours."""
    import numpy as np

    from esom.core.align import align
    from esom.pictures.java import neuron_colours

    fore = given["fore"] or ("cls" if given["cls"] else "bm")
    if not found or fore in ("none", "frame") or given["back"] == "opn":
        return [], 255
    if fore == "opn":
        return found.neurons, neuron_colours(_columns(model, given).vectors, False)[found.neurons]
    if fore == "bm" or not given["cls"]:
        return found.neurons, 255
    classes = esom.read_classes(given["cls"])
    found = align(found, rows=classes) if found.keyless else found
    numbers, which = np.unique(align(classes, rows=found).of(found.keys), return_inverse=True)
    return found.neurons, np.array([*map(classes.colour, numbers.tolist())])[which]
