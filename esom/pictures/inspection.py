"""The histograms and correlations of a table."""

import math
from typing import Any

import numpy as np
from PIL import Image

from esom.analysis.inspection import correlations
from esom.core.frames import as_table
from esom.pictures.charts import chart, draw_grid, shortened, to_image

MOST_PANELS = 48
MOST_NAMES = 64  # along the correlations; more are numbered
WIDTH, HEIGHT = 2.3, 1.5  # of a panel, in inches
PLAIN, FLAGGED = "#0072b2", "#d55e00"


def inspection_chart(data: Any, report: dict[str, Any]) -> Image.Image:
    """A picture of what `esom.inspect` reported about this data."""
    table = as_table(data)
    panels = [*report["columns"], *report["categories"]]
    title = f"{report['count']:,} rows, {len(panels):,} columns"
    if len(panels) > MOST_PANELS:
        title += f"; histograms of {MOST_PANELS}, those that need attention first"
        panels = sorted(panels, key=lambda each: not each.get("suggested"))[:MOST_PANELS]
    across = min(math.ceil(math.sqrt(len(panels) * HEIGHT / WIDTH)), 6)
    down = math.ceil(len(panels) / across)
    height = max(down * HEIGHT, 4 if len(table.names) > 1 else 0) + 0.5
    left, side = across * WIDTH + 0.2, (height + 0.3) * (len(table.names) > 1)
    with chart(left + side, height, layout=None) as figure:
        figure.text(0.25 / (left + side), 1 - 0.25 / height, title, size=10, weight="bold")

        def axes(x: float, top: float, width: float, tall: float) -> Any:
            """Placed by inches, as a layout engine takes seconds for so many."""
            box = np.array([[x, height - top - tall], [width, tall]]) / (left + side, height)
            return figure.add_axes(tuple(box.ravel()))

        tall = (height - 0.5) / down
        for place, panel in enumerate(panels):
            row, column = divmod(place, across)
            at = axes(0.25 + column * WIDTH, 0.8 + row * tall, WIDTH - 0.35, tall - 0.7)
            _draw_distribution(at, panel)
        if side:
            square = height - 1.8
            bar = axes(left + 1.4 + square, 0.6, 0.12, square)
            matrix = axes(left + 1.3, 0.6, square, square)
            _draw_correlations(matrix, bar, table.values, table.names)
        return to_image(figure)


def _draw_distribution(axes: Any, column: dict[str, Any]) -> None:
    notes = [f"{100 * column['missing']:.3g}% missing"] if column["missing"] else []
    if advice := column.get("suggested"):
        notes.append(f"try --{advice}")
    if "commonest" in column:
        counts = column["commonest"]
        notes.append(f"{column['distinct']} levels")
        axes.bar(range(len(counts)), list(counts.values()), color=PLAIN)
        letters = max(26 // max(len(counts), 1), 2)
        axes.set_xticks(range(len(counts)), [shortened(level, letters) for level in counts], size=7)
    elif column["distinct"] > 1:
        counts = column["histogram"]
        edges = np.linspace(column["min"], column["max"], len(counts) + 1)
        # No bin that holds a row is too low to see.
        heights = np.where(counts, np.maximum(counts, max(counts) / 40), 0)
        axes.stairs(heights, edges, fill=True, color=FLAGGED if advice else PLAIN)
        axes.set_ylim(0, 1.08 * max(counts))
        axes.locator_params("x", nbins=3)
        axes.ticklabel_format(axis="x", scilimits=(-4, 5))
        notes.insert(0, f"skew {column['skew']:z.1f}")
    else:
        axes.set_xticks([0.5], [f"always {column['min']:g}" if "min" in column else "no values"])
    axes.set_yticks([])
    axes.spines["left"].set_visible(False)
    axes.set_title(shortened(column["name"], 26), loc="left", size=9, pad=14, y=1)
    axes.text(0, 1.03, ", ".join(notes), transform=axes.transAxes, size=7, color="0.35")


def _draw_correlations(axes: Any, bar: Any, values: np.ndarray, names: tuple[str, ...]) -> None:
    matrix = correlations(values)
    size = len(matrix)
    image = draw_grid(axes, matrix, "{:z.2f}" * (size <= 14), "RdBu_r", -1, 1, first=1)
    axes.set(facecolor="0.8", title="Correlation" + f" of the first {size}" * (size < len(names)))
    axes.figure.colorbar(image, bar, ticks=[-1, -0.5, 0, 0.5, 1])
    if size <= MOST_NAMES:
        titles = [shortened(name, 18) for name in names]
        axes.set_xticks(range(1, size + 1), titles, rotation=90, size=7)
        axes.set_yticks(range(1, size + 1), titles, size=7)
