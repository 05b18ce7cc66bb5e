"""What every matplotlib chart shares: one look, whatever the user's own settings are."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, BinaryIO

import numpy as np
from matplotlib import style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

from esom.pictures.text import Font

DPI = 130
UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
MARKERS = "os^Dv<>PXph*"
STYLE = {
    "font.size": 8,
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    # In vector files the text stays text, and no id is left to chance.
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "svg.hashsalt": "esom",
}


@contextmanager
def _look() -> Iterator[None]:
    with style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the picture shows a box for it
        yield


@contextmanager
def chart(width: float, height: float, layout: Any = "constrained") -> Iterator[Figure]:
    """A figure of this many inches, to be drawn and passed `to_image` inside the block."""
    with _look():
        yield Figure((width, height), dpi=DPI, layout=layout)


def to_image(figure: Figure) -> Image.Image:
    """The picture, which `esom.write` can also draw anew as SVG or PDF."""
    font = Font(DPI)
    for text in figure.findobj(Text):  # a script that the usual font lacks gets another
        if (file := font.file_for(text.get_text())) != font.file:
            text.get_fontproperties().set_file(file)
    font.note_missing_letters()
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
    figure.set_layout_engine("none")  # or each file would be laid out a little differently
    vars(image)["save_vectors"] = partial(_save_vectors, figure)
    return image


def _save_vectors(figure: Figure, file: BinaryIO, format: str) -> None:
    with _look():
        figure.savefig(file, format=format, dpi=300, metadata=UNDATED[format])


def draw_grid(
    axes: Any, cells: np.ndarray, form: str, palette: str, low: float, high: float, first: int = 0
) -> Any:
    """Cells in colour, counted from `first`, each with its number if there is room."""
    y, x = (np.arange(count + 1) + first - 0.5 for count in cells.shape)
    mesh = axes.pcolormesh(x, y, cells, cmap=palette, vmin=low, vmax=high)
    mesh.set_rasterized(cells.size > 5000)
    axes.invert_yaxis()
    axes.spines[:].set_visible(False)
    is_dark = mesh.to_rgba(cells)[..., :3] @ (0.3, 0.59, 0.11) < 0.5
    for (row, column), value in np.ndenumerate(cells) if form and cells.size <= 600 else ():
        if np.isfinite(value):
            look = {"size": 7, "color": "white" if is_dark[row, column] else "black"}
            axes.text(
                column + first, row + first, form.format(value), ha="center", va="center", **look
            )
    return mesh


def shortened(name: str, most: int) -> str:
    """Names tend to differ at their ends, so the middle goes."""
    name = " ".join(name.split())
    tail = (most - 1) // 2
    return name if len(name) <= most else f"{name[: most - 1 - tail]}…{name[len(name) - tail :]}"
