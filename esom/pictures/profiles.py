"""The test values of classes, as a grid of colours."""

from typing import Any

import numpy as np
from PIL import Image

from esom.pictures.charts import chart, pictured, short

MOST = 40  # classes, and variables


def profile_chart(report: dict[str, Any]) -> Image.Image:
    """Of many, the largest classes and the best explained variables."""
    explained, classes = report["explained_by_column"], report["classes"]
    names = sorted(explained, key=lambda name: -(explained[name] or 0))[:MOST]
    shown = sorted(sorted(classes, key=lambda c: -c["count"])[:MOST], key=lambda c: c["class"])
    tests = np.array([[each["test_values"][name] for each in shown] for name in names], float)
    title = f"Test values; the classes explain {report['explained_variance']:.0%} of the variance"
    if tests.size < len(explained) * len(classes):
        title += (
            f"\n{len(shown)} of {len(classes)} classes, {len(names)} of {len(explained)} columns"
        )
    with chart(max(3 + 0.45 * len(shown), 5.5), 2 + 0.22 * len(names)) as figure:
        axes = figure.add_subplot()
        limit = np.nanmax(abs(tests), initial=2)
        draw_grid(axes, tests, "{:z.1f}", "RdBu_r", -limit, limit)
        titles = [f"{short(each['name'], 24)} ({each['share']:.0%})" for each in shown]
        axes.set_xticks(range(len(shown)), titles, rotation=30, ha="right")
        axes.set_yticks(
            range(len(names)), [f"{short(n, 28)} ({explained[n] or 0:.0%})" for n in names]
        )
        figure.suptitle(title, size=9)
        return pictured(figure)


def draw_grid(
    axes: Any, cells: np.ndarray, form: str, palette: str, low: float, high: float
) -> None:
    """Cells in colour, each with its number if there is room."""
    axes.imshow(cells, palette, vmin=low, vmax=high, aspect="auto")
    axes.spines[:].set_visible(False)
    for (row, column), value in np.ndenumerate(cells) if cells.size <= 600 else ():
        if np.isfinite(value):
            ink = "white" if abs(value) > 0.6 * high else "black"
            axes.text(column, row, form.format(value), ha="center", va="center", size=7, color=ink)
