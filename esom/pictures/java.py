"""The Java tool's picture: bare, a whole number of pixels a neuron, with square markers."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from esom.pictures.palettes import gradient
from esom.storage.limits import check_memory


@dataclass(frozen=True)
class JavaPicture:
    zoom: int = 1
    tiled: bool = False  # 2 x 2 times
    centered: bool = False  # and rolled by half the map
    palette: Any = None  # a name, or colours from low to high; None is black to white
    steps: int | None = None  # of its colours that are used
    clipping: float = 1  # the share of the heights' range at which the top colour is reached
    contours: bool = False
    marker_size: int = 1

    def draw(self, ground: np.ndarray, neurons: np.ndarray, colours: np.ndarray) -> Image.Image:
        """From a height or a colour for each cell, and a marker's colour for some neurons."""
        markers = np.full((*ground.shape[:2], 3), -1)
        markers.reshape(-1, 3)[neurons] = colours
        zoom, ground, markers = self.zoom, self._laid_out(ground), self._laid_out(markers)
        check_memory(24 * zoom**2 * markers[..., 0].size, f"a picture at zoom {zoom}")
        flat = ground.ndim == 3
        pixels = ground.repeat(zoom, 0).repeat(zoom, 1) if flat else self._coloured(ground)
        image = Image.fromarray(pixels.astype(np.uint8))
        pen, side = ImageDraw.Draw(image), (zoom - 2 if zoom > 2 else zoom) * self.marker_size
        for row, column in np.argwhere(markers[..., 0] >= 0).tolist() if side else ():
            x, y = (cell * zoom + (zoom - side) // 2 for cell in (column, row))
            pen.rectangle((x, y, x + side - 1, y + side - 1), (*markers[row, column].tolist(),))
        return image

    def _laid_out(self, cells: np.ndarray) -> np.ndarray:
        for axis, side in enumerate(cells.shape[:2]) if self.tiled else ():
            cells = cells.take(np.arange(2 * side) - self.centered * (side // 2), axis, mode="wrap")
        return cells

    def _coloured(self, heights: np.ndarray) -> np.ndarray:
        colours = np.asarray(self.palette or [[grey] * 3 for grey in range(256)])
        if isinstance(self.palette, str):
            colours = gradient(self.palette)[::4]
        steps = min(self.steps or len(colours), len(colours))
        colours = colours[(np.linspace(0, len(colours) - 1, steps) + 0.5).astype(int)]
        levels = (heights - heights.min()) / (np.ptp(heights) or 1) / self.clipping
        edge: Any = "wrap" if self.tiled else "clip"
        for _ in range(2):  # down the rows, then along them
            at = np.arange(len(levels) * self.zoom) - self.zoom // 2
            below, share = np.divmod(at / self.zoom, 1)
            low, high = (levels.take(below.astype(int) + step, 0, mode=edge) for step in (0, 1))
            levels = (low + (high - low) * share[:, None]).T
        index = (levels.clip(0, 1) * (steps - 1) + 0.5).astype(int)
        pixels = colours.astype(np.uint8)[index]
        if self.contours:
            pixels[:-1][index[1:] != index[:-1]] = pixels[:, :-1][index[:, 1:] != index[:, :-1]] = 0
        return pixels


def neuron_colours(vectors: np.ndarray, darker: bool) -> np.ndarray:
    """The columns, each from 0 to 1, go to red, green and blue in turn."""
    spans = np.ptp(vectors, axis=0)
    scaled = (vectors - vectors.min(axis=0)) / np.where(spans > 0, spans, 1)
    channels = (scaled[:, first::3] for first in range(3))
    means = [each.sum(axis=1) / max(each.shape[1] + darker, 1) for each in channels]
    return (255 * np.column_stack(means) + 0.5).astype(np.uint8)
