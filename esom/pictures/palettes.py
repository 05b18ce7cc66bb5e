"""Colours for heights. Free of numpy, because `--help` lists the palettes."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from esom.core.choices import check_choice

if TYPE_CHECKING:
    import numpy as np


STEPS = 1024

# Each is the name of a matplotlib colour map, or hex colours by their height from 0 to 1.
PALETTES: dict[str, str | dict[float, str]] = {
    "earthcolor": {
        0: "6fa8d8",
        0.015: "a9d2ea",
        0.028: "74b282",
        0.12: "9cc88b",
        0.25: "c9d898",
        0.38: "e8d69a",
        0.52: "c9a268",
        0.66: "9a6f47",
        0.78: "a98f7b",
        0.9: "e6ded6",
        1: "ffffff",
    },
    # Safe for colour-blind readers.
    "viridis": "viridis",
    "cividis": "cividis",
    "magma": "magma",
    "stone": {0: "ffffff", 0.4: "c4c2be", 1: "55524e"},
    "blues": "Blues",
    "blue-red": "RdBu_r",
    # The Java tool's, after MATLAB's.
    "gray": "gray",
    "invgray": "gray_r",
    **{name: name for name in ("jet", "hot", "cool", "bone", "copper", "pink")},
    **{name: name for name in ("spring", "summer", "autumn", "winter")},
    # The Java tool's own. Only their names are known, so these stand in for them.
    "pcolor": "hot_r",
    "pareto4": {0: "ffffff", 1 / 3: "ffe14d", 2 / 3: "e8502a", 1: "5c0a14"},
    "paretoumx": "terrain",
    "paretopmx": "YlOrRd",
    "bwparetoumx": {0: "ffffff", 0.2: "f0f0f0", 0.8: "202020", 1: "000000"},
    "bwparetopmx": {0: "000000", 0.2: "202020", 0.8: "f0f0f0", 1: "ffffff"},
    "wingzcolors": "turbo",
}


def gradient(palette: str | Sequence[Sequence[int]]) -> "np.ndarray":
    """The red, green and blue of STEPS heights, from a name or from colours low to high."""
    import numpy as np

    heights = np.linspace(0, 1, STEPS)
    if not isinstance(palette, str):
        colours = np.asarray(palette, np.uint8)
        return colours[np.arange(STEPS) * len(colours) // STEPS]
    check_choice("palette", palette, PALETTES)
    stops = PALETTES[palette]
    if isinstance(stops, str):
        from matplotlib import colormaps

        return colormaps[stops](heights, bytes=True)[:, :3]
    channels = zip(*map(bytes.fromhex, stops.values()), strict=True)
    mixed = [np.interp(heights, list(stops), channel) for channel in channels]
    return np.column_stack(mixed).round().astype(np.uint8)
