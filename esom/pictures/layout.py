"""A picture on its white page: the map or a sheet of them, colour bars and lists of classes."""

import math
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from esom.parallel import Task
from esom.pictures.marks import antialiased
from esom.pictures.overlay import Entry, Overlay
from esom.pictures.style import Style
from esom.pictures.terrain import ColourScale, Plane, Units, paint
from esom.pictures.text import INK, WHITE, WIDEST, Font
from esom.pictures.viewport import Viewport, columns_for

MANY_ENTRIES = 40
MOST_ENTRIES = 1000
Planes = dict[str, Plane | None]  # by title; None is a plain ground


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


def sheet(panels: Sequence[tuple[str, Image.Image]], font: Font) -> Image.Image:
    """Pictures of one size in reading order, each under its title."""
    widest = max(panels[0][1].width, 12 * font.size)
    if len({font.fit(title, widest) for title, _ in panels}) < len(panels):
        widest = WIDEST  # rather than cut two names alike
    parts = [stack([font.line(title, widest), panel], font.size // 4) for title, panel in panels]
    columns = columns_for(len(parts))
    return stack([stack(parts[at::columns], font.size) for at in range(columns)], font.size, True)


def footer(
    groups: Sequence[list[Entry]],
    caption: str | None,
    scale: ColourScale | None,
    width: int,
    font: Font,
) -> list[Image.Image]:
    """What goes under a map: the colour bar and the classes, side by side if they fit."""
    parts = []
    if caption is not None:
        key = [font.line(caption, max(width, 20 * font.size))]
        key += [colour_bar(scale, 17 * font.size, font)] if scale else []
        beside = sum(part.width for part in key) + font.size <= width
        parts.append(stack(key, font.size // 2, across=beside))
    if parts and len(groups) == 1 and len(groups[0]) <= MANY_ENTRIES:
        room = width - parts[0].width - 2 * font.size
        classes = class_list(groups[0], room, font)
        if classes.width <= room and classes.height < 3 * font.height:
            return [stack([classes, *parts], width - classes.width - parts[0].width, across=True)]
    return [*parts, *(class_list(entries, width, font) for entries in groups)]


def class_list(entries: Sequence[Entry], width: int, font: Font) -> Image.Image:
    """A swatch and a name for each class, in as many columns as fit."""
    if len(entries) > MANY_ENTRIES:
        font = font.resized(max(round(0.7 * font.size), 13))
    size, gap = font.size, font.size
    widest = 30 * size if len(entries) > MANY_ENTRIES else 65 * size
    lines = []
    for name, colour, dot in entries[:MOST_ENTRIES]:
        swatch = Image.new("RGBA", (size, font.height))
        with antialiased(swatch) as (pen, factor):
            centre = (size * factor / 2, font.height * factor / 2)
            shape = (centre, (0.42 if dot else 0.62) * size * factor)
            pen.regular_polygon(shape, 32 if dot else 4, fill=colour, outline=INK, width=factor)
        lines.append(stack([swatch, font.line(name, widest - 2 * size)], size // 3, across=True))
    if len(entries) > MOST_ENTRIES:
        lines.append(font.line(f"{len(entries) - MOST_ENTRIES:,} more"))
    fit = max((width + gap) // (max(line.width for line in lines) + gap), 1)
    depth = math.ceil(len(lines) / fit)
    columns = [stack(lines[at : at + depth], size // 5) for at in range(0, len(lines), depth)]
    return stack(columns, gap, across=True)


def colour_bar(scale: ColourScale, width: int, font: Font) -> Image.Image:
    """The palette from left to right, over round values."""
    colours, low, high, units = scale
    height, tick = font.size, font.size // 4
    shown = colours if low < high else colours[:1]
    bar = Image.new("RGB", (width, height + tick + font.height + 1), WHITE)
    bar.paste(Image.fromarray(shown[None]).resize((width, height), Image.Resampling.NEAREST))
    pen = ImageDraw.Draw(bar)
    pen.rectangle((0, 0, width - 1, height), outline=INK)
    for most in range(max(width // (3 * font.size), 2), 1, -1):
        marks = [
            (round((value - low) / (high - low or 1) * (width - 1)), font.line(text))
            for value, text in raw_ticks(low, high, most, units)
        ]
        lefts = [max(min(x - text.width // 2, width - text.width), 0) for x, text in marks]
        ends = [left + text.width for left, (_, text) in zip(lefts, marks, strict=True)]
        if all(end + 0.8 * font.size <= left for end, left in zip(ends, lefts[1:], strict=False)):
            break
    for left, (x, text) in zip(lefts, marks, strict=True):
        pen.line((x, height, x, height + tick), INK)
        bar.paste(text, (left, height + tick + 1), text)
    return bar


def raw_ticks(low: float, high: float, most: int, units: Units) -> list[tuple[float, str]]:
    """Places on the map's scale, with round values in the table's own units."""
    first, last = units.raw(low), units.raw(high)
    found = ticks(first, last, most)
    # Nearer to 0 than its cofactor, arcsinh is as good as linear.
    least = max(first, units.cofactor if units.transform == "arcsinh" else 0)
    if units.transform and (largest := max(-first, last)) > 5 * least > 0:
        powers = range(math.floor(math.log10(least)), math.ceil(math.log10(largest)) + 1)
        for factors, step in ((1, 2, 5), 1), ((1, 3), 1), *(((1,), n) for n in range(1, 99)):
            sizes = [float(f"{each}e{power}") for power in powers[::step] for each in factors]
            signed = (sign * size for size in sizes if size >= least for sign in (-1, 1))
            values = sorted(value for value in (0, *signed) if first <= value <= last)
            if len(values) <= most:
                break
        found = [(value, f"{value:g}") for value in values] if len(values) > 1 else found
    return [(units.applied(value), text) for value, text in found]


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


def compose(view: Viewport, planes: Planes, overlay: Overlay, style: Style) -> Image.Image:
    is_sheet = style.per_class or len(planes) > 1
    side = max(view.size)
    font = Font(max(round(side / (25 if is_sheet else 72)), 13), style.font)
    small = font.resized(min(max(round(side / 100), 12), 15))  # so that zoom makes room for names

    def framed(ground: Image.Image, layer: Image.Image) -> Image.Image:
        ground.paste(layer, mask=layer)
        return ImageOps.expand(ground, 1, INK) if style.legend and not view.ragged else ground

    caption: str | None = None
    scale: ColourScale | None = None
    if len(planes) > 1:
        layer, panels = overlay.layer(view, small), []
        for title, plane in planes.items():
            ground, own = paint(view, plane, style)
            parts = [framed(ground, layer)]
            if style.legend and own:
                parts.append(colour_bar(own, parts[0].width, font))
            panels.append((title, stack(parts, font.size // 3)))
        picture = sheet(panels, font)
    else:
        ((caption, plane),) = planes.items()
        if style.per_class:
            ground, scale = paint(view, plane, style)
            panels = [
                (name, framed(ground.copy(), overlay.layer(view, small, kind)))
                for kind, name in enumerate(overlay.rows.names)
            ]
            picture = sheet(panels, font)
        else:
            painting = Task(paint, view, plane, style)
            layer = overlay.layer(view, small, heading=font if style.legend else None)
            ground, scale = painting.result()
            picture = framed(ground, layer)

    parts = [picture]
    if style.title:
        parts.insert(0, font.resized(round(1.25 * font.size)).line(style.title))
    if style.legend:
        caption = caption or overlay.caption()
        parts += footer(overlay.entries(), caption, scale, picture.width, font)
    font.note_missing_letters()
    if not (style.legend or style.title or is_sheet):
        return picture
    return ImageOps.expand(stack(parts, round(0.8 * font.size)), font.size, WHITE)
