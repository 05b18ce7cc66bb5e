"""What every matplotlib chart shares: one look, whatever the user's own settings are."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from matplotlib import style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

from esom.pictures.text import Font

DPI = 130
MARKERS = "os^Dv<>PXph*"
STYLE = {
    "font.size": 8,
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}


@contextmanager
def chart(width: float, height: float, layout: Any = "constrained") -> Iterator[Figure]:
    """A figure of this many inches, to be drawn and `to_image` inside the block."""
    with style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the picture shows a box for it
        yield Figure((width, height), dpi=DPI, layout=layout)


def to_image(figure: Figure) -> Image.Image:
    """Text in a script that the usual font lacks gets another, as on maps."""
    font = Font(DPI)
    for text in figure.findobj(Text):
        if (file := font.file_for(text.get_text())) != font.file:
            text.get_fontproperties().set_file(file)
    font.note_missing_letters()
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")


def draw_grid(
    axes: Any, cells: np.ndarray, form: str, palette: str, low: float, high: float, first: int = 0
) -> Any:
    """Cells in colour, counted from `first`, each with its number if there is room."""
    (bottom, right), edge = np.add(cells.shape, first - 0.5), first - 0.5
    axes.spines[:].set_visible(False)
    for (row, column), value in np.ndenumerate(cells) if form and cells.size <= 600 else ():
        if np.isfinite(value):
            look = {"size": 7, "color": "white" if abs(value) > 0.6 * high else "black"}
            axes.text(
                column + first, row + first, form.format(value), ha="center", va="center", **look
            )
    extent = edge, right, bottom, edge
    return axes.imshow(cells, palette, vmin=low, vmax=high, aspect="auto", extent=extent)


def shortened(name: str, most: int) -> str:
    name = " ".join(name.split())
    return name if len(name) <= most else f"{name[: most - 1]}…"
