"""The profiles of classes as a heat map."""

from typing import Any

import numpy as np
from PIL import Image
from scipy.cluster import hierarchy

from esom.core.choices import HEAT_MAPS, check_choice
from esom.pictures.charts import chart, draw_grid, shortened, to_image

MOST = 40  # classes, and columns


def profile_chart(report: dict[str, Any], heat_map: str = "medians") -> Image.Image:
    """Like classes lie together. Of many, it has the largest, and the best explained columns."""
    check_choice("heat map", heat_map, HEAT_MAPS)
    part = "scaled_medians" if heat_map == "medians" else "test_values"
    explained, classes = report["explained_by_column"], report["classes"]
    best = sorted(classes[0][part], key=lambda name: -(explained.get(name) or 0))[:MOST]
    names = [name for name in classes[0][part] if name in best]
    shown = sorted(classes, key=lambda each: -each["count"])[:MOST]
    cells = np.array([[each[part][name] for name in names] for each in shown], float)
    if len(shown) > 2:
        tree = hierarchy.linkage(np.nan_to_num(cells), "average", optimal_ordering=True)
        order = hierarchy.leaves_list(tree)
        shown, cells = [shown[at] for at in order], cells[order]
    title = f"The classes explain {report['explained_variance']:.0%} of the variance"
    if cells.size < len(classes) * len(classes[0][part]):
        title += f"\n{len(shown)} of {len(classes)} classes, "
        title += f"{len(names)} of {len(classes[0][part])} columns"
    scale = report["scale"] if heat_map == "medians" else "test value"
    low, high = np.nanmin(cells, initial=0), np.nanmax(cells, initial=0)
    centred = -low > high / 10  # as z-scores and test values are
    ends = (-max(-low, high), max(-low, high)) if centred else (low, high or 1)
    form = "{:z.0f}" if max(-low, high) >= 100 else "{:z.1f}"
    columns, rows = _labels(names), _labels([each["name"] for each in shown])
    left, below = 0.07 * max(map(len, rows)), 0.05 * max(map(len, columns))
    with chart(3.4 + left + 0.36 * len(names), 1.5 + below + 0.26 * max(len(shown), 4)) as figure:
        axes, sizes = figure.subplots(1, 2, sharey=True, width_ratios=[0.36 * len(names), 1.5])
        mesh = draw_grid(axes, cells, form, "RdBu_r" if centred else "viridis", *ends)
        axes.set_xticks(range(len(names)), columns, rotation=45, ha="right", rotation_mode="anchor")
        axes.set_yticks(range(len(shown)), rows)
        counts = [each["count"] for each in shown]
        labels = [f"{each['count']:,} ({each['share']:.0%})" for each in shown]
        sizes.bar_label(
            sizes.barh(range(len(shown)), counts, color="0.7"), labels, padding=2, size=7
        )
        sizes.set(xlim=(0, 2.2 * max(counts)), title="Rows")
        sizes.set_axis_off()
        figure.colorbar(mesh, ax=axes, location="top", label=scale, aspect=6 + len(names))
        figure.suptitle(title, size=9)
        return to_image(figure)


def _labels(names: list[str]) -> list[str]:
    """Short, unless that makes two of them alike."""
    cut = [shortened(name, 28) for name in names]
    return cut if len(set(cut)) == len(set(names)) else [shortened(name, 150) for name in names]
