"""What is drawn over a background: bestmatches, hits, paths, borders and names."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from esom.core.classes import Colour
from esom.pictures.classes import NeuronCounts
from esom.pictures.text import INK, Font
from esom.pictures.viewport import Viewport

log = logging.getLogger(__name__)

FINE_PIXELS = 24_000_000  # of the enlarged layer that smooths the edges of shapes
MOST_INK = 0.7  # of a path, for the picture's area; with more it would hide the map and itself
HALO = 2
BAND = 100  # pixel rows of dots drawn at a time; enlarged, they still fit the cache


@contextmanager
def antialiased(
    image: Image.Image, top: int = 0, height: int = 0
) -> Iterator[tuple[ImageDraw.ImageDraw, int]]:
    """A pen for anti-aliased shapes, and the factor by which it wants coordinates enlarged.

    It draws on a band of the image, or on all. A translucent colour is premultiplied by its alpha.
    """
    factor = int(np.clip(np.sqrt(FINE_PIXELS / (image.width * image.height)), 1, 4))
    layer = Image.new("RGBa", (image.width * factor, (height or image.height) * factor))
    yield ImageDraw.Draw(layer), factor
    image.alpha_composite(layer.reduce(factor).convert("RGBA"), (0, top))


def dot_size(view: Viewport, rows: int) -> float:
    """A diameter that shows colour, yet leaves the terrain in view."""
    room = view.zoom * np.sqrt(1 + view.grid.size / rows)
    wanted = np.clip(0.75 * view.zoom, max(view.size) / 150, max(24, view.zoom / 4))
    return float(max(min(wanted, 0.36 * room + 0.7), 1))


def draw_dots(
    image: Image.Image, view: Viewport, counts: NeuronCounts, colours: list[Colour], size: float
) -> None:
    """A dot on each bestmatch; a pie where classes share one."""
    which, centres = view.places(counts.neurons)
    rim = min(size / 11, 1.5) if size >= 6 else 0
    # A light halo and a dark rim, so that one of them stands out on any ground. Specks have no room
    # for the rim, and their halos join to keep the ground from muddying their colour.
    halo, tint = size / 2 + (rim or min(size / 4, 1)), 200 if rim else 165
    for top in range(0, image.height, BAND):
        near = abs(centres[:, 1] - top - BAND / 2) < BAND / 2 + halo + 2
        with antialiased(image, top, BAND) as (pen, factor):
            boxes = partial(_boxes, centres[near], top, factor)
            for box in boxes(halo):
                pen.ellipse(box, (tint,) * 4)
            for box in boxes(size / 2) if rim else ():
                pen.ellipse(box, INK)
            for index, box in zip(which[near].tolist(), boxes(size / 2 - rim), strict=True):
                shares = counts.shares[index]
                pen.ellipse(box, colours[shares[0][0]])
                if len(shares) > 1 and size >= 4:
                    for kind, start, end in counts.slices(index):
                        pen.pieslice(box, 360 * start - 90, 360 * end - 90, colours[kind])


def _boxes(centres: np.ndarray, top: int, factor: int, radius: float) -> list[list[float]]:
    corner = np.rint((centres - radius) * factor) - (0, top * factor)
    return np.hstack([corner, corner + max(round(2 * radius * factor) - 1, 1)]).tolist()


def draw_hits(
    image: Image.Image, view: Viewport, counts: NeuronCounts, colours: list[Colour], most: int
) -> None:
    """Inner cells whose area, and each class's part of it, goes with the count."""
    which, centres = view.places(counts.neurons)
    corners = view.grid.corners * view.zoom
    turns = np.arange(len(corners)) / len(corners)
    wedges = {(0.0, 1.0): corners}
    with antialiased(image) as (pen, factor):
        for index, centre in zip(which.tolist(), centres, strict=True):
            scale = (counts.hits[index] / most) ** 0.5
            for kind, start, end in counts.slices(index):
                if (start, end) not in wedges:
                    along = [start, *turns[(turns > start) & (turns < end)], end]
                    rim = [np.interp(along, turns, axis, period=1) for axis in corners.T]
                    wedges[start, end] = np.vstack([np.column_stack(rim), [0, 0]])
                outline = (centre + wedges[start, end] * scale) * factor
                pen.polygon(outline.ravel().tolist(), colours[kind])


def draw_path(image: Image.Image, view: Viewport, neurons: np.ndarray) -> None:
    """Join consecutive neurons the short way, which on a toroid may leave and enter again."""
    grid = view.grid
    steps = np.sort(np.column_stack([neurons[:-1], neurons[1:]])[np.diff(neurons) != 0])
    pairs, earliest, _, counts = np.unique_all(steps[:, 0].astype(int) * grid.size + steps[:, 1])
    first, second = np.divmod(pairs[np.lexsort((earliest, -counts))], grid.size)
    offsets = np.column_stack(grid.offsets(first, second))
    with antialiased(image) as (pen, factor):
        zoom = view.zoom * factor
        ink = np.hypot(*offsets.T).cumsum() / (MOST_INK * grid.size * zoom)  # at a width of 1
        wanted = round(factor * np.clip(view.zoom / 10, 0.3, 2.5))
        width = max(int(wanted / max(wanted * ink.max(initial=0), 1)), 1)
        if (count := ink.searchsorted(1) + 1) < len(pairs):
            log.info("The path has room for the %d commonest of its %d steps.", count, len(pairs))
        leaving = defaultdict(list)
        for ends, sign in (first, 1), (second, -1):
            for end, offset in zip(ends[:count], sign * zoom * offsets[:count], strict=True):
                leaving[end].append(offset.tolist())
        lines = list(leaving.values())
        which, centres = view.places(np.array([*leaving], int))
        for index, (x, y) in zip(which.tolist(), (centres * factor).tolist(), strict=True):
            for dx, dy in lines[index]:
                pen.line((x, y, x + dx, y + dy), (20, 20, 25, 190), width)


def draw_borders(image: Image.Image, regions: np.ndarray, colour: Colour) -> None:
    """A line wherever one pixel's region differs from the next one's; `regions` may overhang."""
    border = np.zeros(regions.shape, bool)
    for labels, found in ((regions, border), (regions.T, border.T)):
        differs = labels[1:] != labels[:-1]
        found[1:] |= differs
        found[:-1] |= differs
    lines = Image.new("RGBA", regions.shape[::-1], colour)
    lines.putalpha(Image.fromarray(border * np.uint8(230)).filter(ImageFilter.SMOOTH))
    image.alpha_composite(lines, source=((lines.width - image.width) // 2,) * 2)


def draw_labels(
    layer: Image.Image,
    view: Viewport,
    counts: NeuronCounts,
    texts: Sequence[str],
    font: Font,
    dot: float | None,
    taken: np.ndarray,
) -> None:
    """Label the fullest neurons first, as long as there are pixels that are not yet `taken`.

    A label lies under a dot of this size. With None it is a region's.
    """
    roomy = dot is not None and view.zoom > 4 * font.size  # then a label keeps to its cell
    widest, dot = 0.95 * view.zoom if roomy else 16 * font.size, dot or 0
    most = max(int((view.zoom / 2 - dot / 2) / font.size * (1 if dot else 2)), 1)
    fitted = cache(lambda text: font.fit(text, widest))
    drawn = cache(lambda text: font.line(text, halo=HALO))
    which, centres = view.places(counts.neurons)
    order = np.argsort(-counts.hits[which], kind="stable")
    labelled = set()
    for index, (x, y) in zip(which[order].tolist(), centres[order].tolist(), strict=True):
        lines = [texts[kind] for kind, _ in counts.shares[index][:most]]
        more = len(counts.shares[index]) - len(lines)
        lines[-1] += f" +{more}" if more else ""
        height = len(lines) * font.size + 2 * HALO
        top = _within(y + dot / 2 if dot else y - height / 2, height, layer.height)
        if taken[top : top + height, max(int(x) - font.size, 0) : int(x) + font.size].any():
            continue  # known without the cost of measuring the text
        lines = [fitted(line) for line in lines]
        width = max(map(font.width, lines)) + 2 * HALO
        left = _within(x - width / 2, width, layer.width)
        if (box := taken[top : top + height, left : left + width]).any():
            continue
        air = 0 if roomy else font.size // 2
        right = left + box.shape[1]
        taken[max(top - air, 0) : top + height + air, max(left - air, 0) : right + air] = True
        labelled.add(index)
        for number, line in enumerate(map(drawn, lines)):
            place = left + (width - line.width) // 2, top + number * font.size - HALO
            layer.alpha_composite(line, place)
    if len(labelled) < len(counts.neurons):
        log.info(
            "There is room to label %d of %d neurons; a larger --zoom fits more.",
            *(len(labelled), len(counts.neurons)),
        )


def _within(start: float, length: int, limit: int) -> int:
    return max(min(round(start), limit - length), 0)
