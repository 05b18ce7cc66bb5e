"""Classes and colours, as the page takes them."""

import base64
from typing import Any

import numpy as np

from esom.analysis.selection import STYLES
from esom.core.classes import NO_CLASS, Classes
from esom.pictures.explorer.packing import pack
from esom.pictures.overlay import Coding
from esom.pictures.palettes import PALETTES, UNCLASSED, Colour, class_colour, gradient

SPARE_COLOURS = 200  # for the classes that are made on the page


def scheme(numbers: np.ndarray, classes: Classes | None = None) -> dict[str, Any]:
    """A class for each row or neuron, with the names and colours that `esom render` gives them."""
    styles = []
    if classes is not None:
        # Class 0 keeps to no style unless it has one; a class without members keeps its own.
        listed = np.array([*np.unique(numbers), *classes.styles])
        _, *coded = Coding.of(listed, classes)
        styles = [
            _style(number, name, colour)
            for number, name, colour in zip(*coded, strict=True)
            if number != NO_CLASS or number in classes.styles
        ]
    return {"values": pack(numbers.ravel()), "styles": styles}


def colours() -> dict[str, Any]:
    return {
        "palettes": {
            name: base64.b64encode(gradient(name).tobytes()).decode() for name in PALETTES
        },
        "classColours": [_hex(class_colour(index)) for index in range(SPARE_COLOURS)],
        "unclassed": _hex(UNCLASSED),
        "selectionStyles": [_style(n, name, rgb or UNCLASSED) for n, (name, rgb) in STYLES.items()],
    }


def _style(number: int, name: str, colour: Colour) -> list[Any]:
    return [number, {"name": name, "colour": _hex(colour)}]


def _hex(colour: Colour) -> str:
    return f"#{bytes(colour).hex()}"
