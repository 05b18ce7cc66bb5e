"""Values as colours, with hill shading and contour lines."""

import math
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from esom.core.columns import distinct_names
from esom.core.map import Heights
from esom.core.statistics import quantiles
from esom.pictures.palettes import STEPS, gradient
from esom.pictures.style import Style
from esom.pictures.viewport import Viewport

BAND = 64  # pixel rows lit at a time, which keeps the work in the cache
PLAIN = (222, 224, 227)
CONTOUR_INK = (45, 32, 20)


class Units(NamedTuple):
    """How a column was transformed for training. Colours follow that, and labels stay raw."""

    transform: str | None = None
    cofactor: float = 1

    def applied(self, raw: Any) -> Any:
        if self.transform == "arcsinh":
            return np.arcsinh(np.divide(raw, self.cofactor))
        return np.log(raw) if self.transform else raw

    def raw(self, value: float) -> float:
        if self.transform == "arcsinh":
            return self.cofactor * math.sinh(value)
        return math.exp(value) if self.transform else value


class Plane(NamedTuple):
    values: np.ndarray  # rows x columns, on the map's scale
    units: Units = Units()


def on_map_scale(som: Any, components: dict[str, Heights]) -> dict[str, Plane]:
    """Component planes as the map saw their columns."""
    titles, scaler = distinct_names(som.names), som.scaler
    units = dict.fromkeys(titles, Units())
    if scaler:
        units |= {titles[place]: Units("log") for place in scaler.log}
        for place, cofactor in zip(scaler.arcsinh, cycle(np.ravel(scaler.cofactor).tolist())):
            units[titles[place]] = Units("arcsinh", cofactor)
    return {t: Plane(units[t].applied(each.values), units[t]) for t, each in components.items()}


class ColourScale(NamedTuple):
    colours: np.ndarray
    low: float
    high: float
    units: Units


def paint(
    view: Viewport, plane: Plane | None, style: Style
) -> tuple[Image.Image, ColourScale | None]:
    """Draw one value a neuron, and tell which colour stands for which value."""
    if plane is None:
        return Image.new("RGB", view.size, PLAIN), None
    if plane.values.ndim == 3:  # red, green and blue
        return Image.fromarray(plane.values.reshape(-1, 3)[view.neurons]), None
    values = np.asarray(plane.values, float)
    assert style.palette is not None and style.clip is not None
    low, high = span(values, style.clip)
    scale = ColourScale(gradient(style.palette), low, high, plane.units)
    # Far beyond the palette's end a value's size no longer matters, and must not leak to others.
    levels = ((values.ravel() - low) / (high - low or 1)).clip(-0.5, 1.5)
    if not (style.smooth or style.contours or style.shading):
        return _coloured(levels[view.neurons], scale), scale
    surface = view.smooth(levels)
    image = _coloured(surface if style.smooth else levels[view.neurons], scale)
    _add_relief(image, surface, view, style)
    return image, scale


def span(values: np.ndarray, clip: float) -> tuple[float, float]:
    """The values at the palette's ends, with `clip` percent beyond each if that leaves a range."""
    low, high = quantiles(np.sort(values, None), [clip / 100, 1 - clip / 100]) if clip else (0, 0)
    return (float(low), float(high)) if low < high else (float(values.min()), float(values.max()))


def _coloured(levels: np.ndarray, scale: ColourScale) -> Image.Image:
    steps = (levels * STEPS).clip(0, STEPS - 1).astype(np.uint16)
    return Image.fromarray(scale.colours.take(steps, axis=0))


def _add_relief(image: Image.Image, surface: np.ndarray, view: Viewport, style: Style) -> None:
    relief = view.zoom * max(4, np.sqrt(view.grid.size) / 50)
    for top in range(0, image.height, BAND):
        level = surface[top : top + BAND]
        around = np.pad(surface[max(top - 1, 0) : top + BAND + 1], 1, mode="edge")
        around = around[bool(top) :][: len(level) + 2]
        east = (around[1:-1, 2:] - around[1:-1, :-2]) / 2
        south = (around[2:, 1:-1] - around[:-2, 1:-1]) / 2
        slope = np.sqrt(east * east + south * south)
        if style.shading:  # lit from the upper left, as on maps
            light = (east + south) / (1 / np.float32(relief) + slope)
            _wash(image, top, (255, 255, 240), 0.3 * light)
            _wash(image, top, (25, 25, 45), -0.42 * light)
        if style.contours:
            _wash(image, top, CONTOUR_INK, 0.5 * _lines(level, slope, style.contours))


def _lines(level: np.ndarray, slope: np.ndarray, count: int) -> np.ndarray:
    """How much of each pixel a contour covers, from its distance to the nearest one."""
    spacing = 1 / (slope * (count + 1) + 1e-5)  # pixels from line to line
    place = level * (count + 1)
    away = np.abs(place - np.rint(place).clip(1, count)) * spacing
    uncrowded = ((spacing - 1.5) / 5).clip(0, 1)  # lines that would merge into a smear fade out
    level_ground = spacing > 1e4  # lies on a contour, or off it, all over
    return (1 - away).clip(0, 1) * uncrowded * ~level_ground


def _wash(image: Image.Image, top: int, colour: tuple[int, int, int], cover: np.ndarray) -> None:
    mask = Image.fromarray((np.maximum(cover, 0) * 255).astype(np.uint8))
    image.paste(colour, (0, top), mask)
