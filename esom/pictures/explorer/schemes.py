"""Classes and colours, as the page takes them."""

import base64
from collections.abc import Sequence
from typing import Any

import numpy as np

from esom.analysis.selection import STYLES
from esom.core.classes import COUNTED, NO_CLASS, UNCLASSED, Classes, Colour
from esom.core.grid import Grid
from esom.pictures.classes import STOCK, ClassCodes
from esom.pictures.explorer.packing import pack
from esom.pictures.palettes import PALETTES, gradient


def of_rows(classes: Classes | None, keys: np.ndarray) -> dict[str, Any]:
    return _scheme(classes.of(keys) if classes else np.full(len(keys), NO_CLASS), classes, set())


def of_neurons(mask: Classes | None, grid: Grid) -> dict[str, Any]:
    """Among rows 0 may be a class like any other; in a mask it is one only if it has a name."""
    numbers = mask.as_mask(grid.shape) if mask else np.full(grid.size, NO_CLASS)
    return _scheme(numbers.ravel(), mask, {NO_CLASS})


def _scheme(numbers: np.ndarray, classes: Classes | None, unnamed: set[int]) -> dict[str, Any]:
    """As `esom render` names and colours them. A class without members is kept too."""
    styles = []
    if classes and (listed := [*{*np.unique(numbers)} - unnamed, *classes.styles]):
        styles = list(map(_style, *ClassCodes.of(np.array(listed), classes)[1:]))
    return {"values": pack(numbers), "styles": styles}


def colours(palette: str | Sequence[Sequence[int]] | None) -> dict[str, Any]:
    gradients = {name: gradient(name) for name in PALETTES}
    chosen = palette if palette is None or isinstance(palette, str) else "as given"
    if chosen and palette is not None:
        gradients[chosen] = gradient(palette)
    return {
        "palette": chosen or "",
        "palettes": {k: base64.b64encode(v.tobytes()).decode() for k, v in gradients.items()},
        "classColours": list(map(_hex, STOCK)),
        "countedNames": COUNTED.pattern,
        "unclassed": _hex(UNCLASSED),
        "selectionStyles": [_style(n, name, rgb or UNCLASSED) for n, (name, rgb) in STYLES.items()],
    }


def _style(number: int, name: str, colour: Colour) -> list[Any]:
    return [number, {"name": name, "colour": _hex(colour)}]


def _hex(colour: Colour) -> str:
    return f"#{bytes(colour).hex()}"
