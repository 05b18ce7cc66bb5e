"""What a map can be coloured by, and how it looks. Free of numpy, because `--help` shows it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import esom
from esom.core.choices import HEIGHTS
from esom.errors import SettingsError


class Background(NamedTuple):
    meaning: str
    planes: Callable[..., dict[str, Any]] | None  # from the map: rows x columns values by title
    takes: tuple[str, ...] = ()  # the keywords of `planes`; data, where listed, is required
    palette: str = "earthcolor"  # empty if the planes hold colours already
    terrain: bool = True  # smooth, shaded and with contours, unless asked otherwise


MOST_CONTOURS = 1000
TERRAIN_CLIP = 1
DENSITY = ("data", "radius", "percentile", "device")

BACKGROUNDS = {
    "u": Background(HEIGHTS["u"], lambda som: {"U-height": esom.umatrix(som)}),
    "p": Background(
        HEIGHTS["p"],
        lambda som, **given: {"P-height (rows nearby)": esom.umatrix(som, "p", **given)},
        DENSITY,
        "magma",
    ),
    "ustar": Background(
        HEIGHTS["ustar"],
        lambda som, **given: {"U*-height": esom.umatrix(som, "ustar", **given)},
        DENSITY,
    ),
    "component": Background(
        "component planes in original units",
        lambda som, component=(): esom.component_planes(som, component),
        ("component",),
        "viridis",
        terrain=False,
    ),
    "sdh": Background(
        "smoothed data histogram",
        lambda som, **given: {"Smoothed hits": esom.smoothed_histogram(som, **given)},
        ("data", "votes"),
        "magma",
    ),
    "two-match": Background(
        "lines from each row's best to its second-best neuron",
        lambda som, data: {"Summed length of two-match lines": esom.two_match(som, data)},
        ("data",),
        "blues",
        terrain=False,
    ),
    "gap": Background(
        "the distance from each neuron to the nearest row",
        lambda som, data: {"Distance to the nearest row": esom.gaps(som, data)},
        ("data",),
    ),
    "sammon": Background(
        "like neurons in like colours, by Sammon's mapping",
        lambda som: {"Like colours mark like neurons": esom.Heights(esom.sammon_colours(som))},
        palette="",
        terrain=False,
    ),
    "hits": Background("cells whose area goes with their number of rows", None),
    "mask": Background("the regions of a class mask alone", None),
}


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
