"""The errors of a sweep's runs."""

from collections import defaultdict
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image

from esom.core.classes import class_colour
from esom.pictures.charts import MARKERS, chart, pictured, short

if TYPE_CHECKING:
    from esom.training.sweep import Sweep

MOST_GROUPS = 24


def sweep_chart(sweep: "Sweep") -> Image.Image:
    """A mark for each run, and a colour for each setting, whichever its seed."""
    best = sweep.runs[0]
    groups: dict[str, list] = defaultdict(list)
    error = "relative_error" if "relative_error" in best else "quantization_error"
    for run in sweep.runs:
        setting = sweep.described(run, without="seed") or "all runs"
        named = setting in groups or len(groups) < MOST_GROUPS
        groups[setting if named else "others"].append((run[error], run["topographic_error"]))
    with chart(8, 4.2) as figure:
        axes: Any = figure.add_subplot()
        for place, (setting, points) in enumerate(groups.items()):
            colour, marker = np.divide(class_colour(place), 255), MARKERS[place % len(MARKERS)]
            look = {"color": colour, "marker": marker, "edgecolor": "0.2", "linewidth": 0.4}
            axes.scatter(*np.transpose(points), label=short(setting, 60), clip_on=False, **look)
        axes.scatter(
            best[error], best["topographic_error"], 220, "none", edgecolor="k", clip_on=False
        )
        low, high = axes.get_xlim()
        axes.set(xlim=(low, high), ylim=(0, axes.get_ylim()[1]), ylabel="topographic error")
        if best["product"]:
            x = np.linspace(max(low, high / 1000), high)
            axes.plot(x, best["product"] / x, ":", color="0.4", label="the least product")
        axes.set_xlabel(error.replace("_", " "))
        axes.set_title(
            short(f"Best of {len(sweep.runs)} (ringed): {sweep.described(best)}", 90), loc="left"
        )
        figure.legend(loc="outside right center")
        return pictured(figure)
