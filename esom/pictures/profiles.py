"""The test values of classes, as a grid of colours."""

from typing import Any

import numpy as np
from PIL import Image

from esom.pictures.charts import chart, draw_grid, shortened, to_image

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
        titles = [f"{shortened(each['name'], 24)} ({each['share']:.0%})" for each in shown]
        axes.set_xticks(range(len(shown)), titles, rotation=30, ha="right")
        axes.set_yticks(
            range(len(names)), [f"{shortened(n, 28)} ({explained[n] or 0:.0%})" for n in names]
        )
        figure.suptitle(title, size=9)
        return to_image(figure)
