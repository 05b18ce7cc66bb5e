"""Names written on a map, none over another."""

import logging
from collections.abc import Sequence
from functools import cache

import numpy as np
from PIL import Image

from esom.pictures.coding import Tally
from esom.pictures.text import Type
from esom.pictures.view import View

log = logging.getLogger(__name__)

HALO = 2


def draw_labels(
    layer: Image.Image, view: View, tally: Tally, texts: Sequence[str], type_: Type, dot: float
) -> None:
    """Label the fullest neurons first, under their dots, as long as there is room."""
    roomy = view.zoom > 4 * type_.size  # then a label keeps to its cell
    widest = 0.95 * view.zoom if roomy else 16 * type_.size
    most = max(int((view.zoom / 2 - dot / 2) / type_.size * (1 if dot else 2)), 1)
    fitted = cache(lambda text: type_.fit(text, widest))
    drawn = cache(lambda text: type_.line(text, halo=HALO))
    taken = np.zeros(view.size[::-1], bool)
    which, centres = view.places(tally.neurons)
    order = np.argsort(-tally.hits[which], kind="stable")
    labelled = set()
    for index, (x, y) in zip(which[order].tolist(), centres[order].tolist(), strict=True):
        lines = [texts[kind] for kind, _ in tally.shares[index][:most]]
        more = len(tally.shares[index]) - len(lines)
        lines[-1] += f" +{more}" if more else ""
        height = len(lines) * type_.size + 2 * HALO
        top = _within(y + dot / 2 if dot else y - height / 2, height, layer.height)
        if taken[top : top + height, max(int(x) - type_.size, 0) : int(x) + type_.size].any():
            continue  # known without the cost of measuring the text
        lines = [fitted(line) for line in lines]
        width = max(map(type_.width, lines)) + 2 * HALO
        left = _within(x - width / 2, width, layer.width)
        if (box := taken[top : top + height, left : left + width]).any():
            continue
        air = 0 if roomy else type_.size // 2
        taken[
            max(top - air, 0) : top + height + air, max(left - air, 0) : left + box.shape[1] + air
        ] = True
        labelled.add(index)
        for number, line in enumerate(map(drawn, lines)):
            place = left + (width - line.width) // 2, top + number * type_.size - HALO
            layer.alpha_composite(line, place)
    if len(labelled) < len(tally.neurons):
        log.info(
            "There is room to label %d of %d neurons; a larger --zoom fits more.",
            *(len(labelled), len(tally.neurons)),
        )


def _within(start: float, length: int, limit: int) -> int:
    return max(min(round(start), limit - length), 0)
