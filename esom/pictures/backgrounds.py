"""What a map can be coloured by. Free of numpy, because `--help` lists it."""

from collections.abc import Callable
from typing import Any, NamedTuple

import esom
from esom.core.choices import HEIGHTS


class Background(NamedTuple):
    meaning: str
    planes: Callable[..., dict[str, Any]] | None  # from the map: rows x columns values by title
    takes: tuple[str, ...] = ()  # the keywords of `planes`; data, where listed, is required
    palette: str = "earthcolor"  # empty if the planes hold colours already
    terrain: bool = True  # smooth, shaded and with contours, unless asked otherwise


DENSITY = ("data", "radius", "percentile", "device")

BACKGROUNDS = {
    "u": Background(
        HEIGHTS["u"],
        lambda som: {"U-height": esom.umatrix(som)},
    ),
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
