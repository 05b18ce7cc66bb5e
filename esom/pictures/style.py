"""How a picture looks. Free of numpy, because `--help` shows it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from esom.errors import SettingsError
from esom.pictures.backgrounds import Background

MOST_CONTOURS = 1000
TERRAIN_CLIP = 1


@dataclass(frozen=True)
class Style:
    """None leaves a choice to the background, or to the size of the map."""

    tiled: bool = False  # a toroid 2 x 2 times
    island: bool = False  # a toroid cut along its ridges
    zoom: float | None = None  # pixels from one neuron to the next
    side: int = 1500  # without a zoom: the least length of the longer side, in pixels
    palette: str | Sequence[Sequence[int]] | None = None  # a name, or colours from low to high
    clip: float | None = None  # percent of the neurons beyond each end of the palette
    smooth: bool | None = None  # a surface, or flat cells
    contours: int | None = None
    shading: bool | None = None
    dot_size: float | None = None  # in pixels; 0 hides the bestmatches
    path: bool = False  # join the bestmatches in row order
    majority: bool = False  # write each neuron's commonest class on it
    per_class: bool = False  # one panel for each class
    legend: bool = True
    title: str | None = None
    font: Path | str | None = None

    def __post_init__(self) -> None:
        if self.tiled and self.island:
            raise SettingsError("a picture is tiled or an island, not both")
        if self.zoom is not None and not 0 < self.zoom < math.inf:
            raise SettingsError(f"the zoom is a number above 0, not {self.zoom}")
        for name, most in (("clip", 49), ("contours", MOST_CONTOURS), ("dot_size", 1000)):
            if not 0 <= (value := getattr(self, name) or 0) <= most:
                raise SettingsError(f"{name.replace('_', ' ')} is from 0 to {most}, not {value}")

    def completed(self, background: Background, tinted: bool) -> "Style":
        """With the background's own look wherever the choice is left to it."""
        smooth = background.terrain if self.smooth is None else self.smooth
        relief = background.terrain and smooth
        own: dict[str, Any] = {
            # A mask's tints keep their hue only over grey.
            "palette": "stone" if tinted and background.terrain else background.palette,
            "clip": TERRAIN_CLIP if background.terrain else 0,
            "smooth": smooth,
            "contours": 14 if relief else 0,
            "shading": relief,
        }
        given = [name for name in own if getattr(self, name) is not None]
        if given and not (background.planes and background.palette):
            raise SettingsError(f"this background has no heights for --{given[0]} to act on")
        return replace(self, **{name: own[name] for name in own if name not in given})
