"""The furniture around a map: colour bars, class lists, and their layout on a white page."""

import math
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from esom.core.classes import Colour
from esom.pictures.marks import INK, WHITE, fine_layer
from esom.pictures.terrain import Scale
from esom.pictures.text import Type

Entry = tuple[str, Colour, bool]  # a class, and whether it is drawn as dots or as a region

MANY_ENTRIES = 40
MOST_ENTRIES = 1000


def stack(parts: Sequence[Image.Image], gap: int, across: bool = False) -> Image.Image:
    """Pictures one under another, flush left, or side by side, flush with the top."""
    axis = 0 if across else 1
    starts = np.cumsum([0, *(part.size[axis] + gap for part in parts)]).tolist()
    size = [max(part.size[1 - axis] for part in parts)] * 2
    size[axis] = starts[-1] - gap
    page = Image.new("RGB", (size[0], size[1]), WHITE)
    for part, start in zip(parts, starts, strict=False):
        page.paste(part, (start, 0) if across else (0, start), part if "A" in part.mode else None)
    return page


def columns_for(panels: int) -> int:
    return math.ceil(math.sqrt(panels))


def sheet(panels: Sequence[tuple[str, Image.Image]], type_: Type) -> Image.Image:
    """Pictures of one size in reading order, each under its title."""
    widest = max(panels[0][1].width, 12 * type_.size)
    parts = [stack([type_.line(title, widest), panel], type_.size // 4) for title, panel in panels]
    columns = columns_for(len(parts))
    return stack([stack(parts[at::columns], type_.size) for at in range(columns)], type_.size, True)


def footer(
    groups: Sequence[list[Entry]], caption: str | None, scale: Scale | None, width: int, type_: Type
) -> list[Image.Image]:
    """What goes under a map: the colour bar and the classes, side by side if they fit."""
    parts = []
    if caption is not None:
        key = [type_.line(caption, max(width, 20 * type_.size))]
        key += [colour_bar(scale, 17 * type_.size, type_)] if scale else []
        beside = sum(part.width for part in key) + type_.size <= width
        parts.append(stack(key, type_.size // 2, across=beside))
    if parts and len(groups) == 1 and len(groups[0]) <= MANY_ENTRIES:
        room = width - parts[0].width - 2 * type_.size
        classes = class_list(groups[0], room, type_)
        if classes.width <= room and classes.height < 3 * type_.height:
            return [stack([classes, *parts], width - classes.width - parts[0].width, across=True)]
    return [*parts, *(class_list(entries, width, type_) for entries in groups)]


def class_list(entries: Sequence[Entry], width: int, type_: Type) -> Image.Image:
    """A swatch and a name for each class, in as many columns as fit."""
    if len(entries) > MANY_ENTRIES:
        type_ = type_.resized(max(round(0.7 * type_.size), 13))
    size, gap = type_.size, type_.size
    widest = 30 * size if len(entries) > MANY_ENTRIES else 65 * size
    lines = []
    for name, colour, dot in entries[:MOST_ENTRIES]:
        swatch = Image.new("RGBA", (size, type_.height))
        with fine_layer(swatch) as (pen, factor):
            centre = (size * factor / 2, type_.height * factor / 2)
            shape = (centre, (0.42 if dot else 0.62) * size * factor)
            pen.regular_polygon(shape, 32 if dot else 4, fill=colour, outline=INK, width=factor)
        lines.append(stack([swatch, type_.line(name, widest - 2 * size)], size // 3, across=True))
    if len(entries) > MOST_ENTRIES:
        lines.append(type_.line(f"{len(entries) - MOST_ENTRIES:,} more"))
    fit = max((width + gap) // (max(line.width for line in lines) + gap), 1)
    depth = math.ceil(len(lines) / fit)
    columns = [stack(lines[at : at + depth], size // 5) for at in range(0, len(lines), depth)]
    return stack(columns, gap, across=True)


def colour_bar(scale: Scale, width: int, type_: Type) -> Image.Image:
    """The palette from left to right, over round values."""
    colours, low, high = scale
    height, tick = type_.size, type_.size // 4
    shown = colours if low < high else colours[:1]
    bar = Image.new("RGB", (width, height + tick + type_.height + 1), WHITE)
    bar.paste(Image.fromarray(shown[None]).resize((width, height), Image.Resampling.NEAREST))
    pen = ImageDraw.Draw(bar)
    pen.rectangle((0, 0, width - 1, height), outline=INK)
    for most in range(max(width // (3 * type_.size), 2), 1, -1):
        marks = [
            (round((value - low) / (high - low or 1) * (width - 1)), type_.line(text))
            for value, text in ticks(low, high, most)
        ]
        lefts = [max(min(x - text.width // 2, width - text.width), 0) for x, text in marks]
        ends = [left + text.width for left, (_, text) in zip(lefts, marks, strict=True)]
        if all(end + 0.8 * type_.size <= left for end, left in zip(ends, lefts[1:], strict=False)):
            break
    for left, (x, text) in zip(lefts, marks, strict=True):
        pen.line((x, height, x, height + tick), INK)
        bar.paste(text, (left, height + tick + 1), text)
    return bar


def ticks(low: float, high: float, most: int) -> list[tuple[float, str]]:
    """Two to `most` values in a range, round ones if it has them, in enough digits to differ."""
    if low == high:
        return [(low, f"{low:g}")]
    power = math.floor(math.log10((high - low) / most))
    for step in (factor * 10.0**power for factor in (1, 2, 5, 10, 20)):
        values = [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]
        if len(values) <= most:
            break
    if len(values) < 2:
        values, power = [low, high], power - 1
    digits = math.floor(math.log10(max(abs(low), abs(high)))) - power + 1
    return [(value, f"{float(f'{value:.{digits}g}'):.{max(digits, 6)}g}") for value in values]
