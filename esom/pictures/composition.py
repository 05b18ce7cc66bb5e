"""A background, an overlay and a legend, as one picture or as a sheet."""

from PIL import Image, ImageOps

from esom.core.map import Heights
from esom.pictures import legend
from esom.pictures.marks import INK, WHITE
from esom.pictures.overlay import Overlay
from esom.pictures.style import Style
from esom.pictures.terrain import Scale, paint
from esom.pictures.text import Type
from esom.pictures.view import View

Planes = dict[str, Heights | None]  # by title; None is a plain ground


def compose(view: View, planes: Planes, overlay: Overlay, style: Style) -> Image.Image:
    is_sheet = style.per_class or len(planes) > 1
    side = max(view.size)
    type_ = Type(max(round(side / (25 if is_sheet else 72)), 13), style.font)
    small = type_.resized(min(max(round(side / 100), 12), 15))  # so that zoom makes room for names

    def framed(ground: Image.Image, layer: Image.Image) -> Image.Image:
        ground.paste(layer, mask=layer)
        return ImageOps.expand(ground, 1, INK) if style.legend and not view.ragged else ground

    caption: str | None = None
    scale: Scale | None = None
    if len(planes) > 1:
        layer, panels = overlay.layer(view, small), []
        for title, heights in planes.items():
            ground, own = paint(view, heights, style)
            parts = [framed(ground, layer)]
            if style.legend and own:
                parts.append(legend.colour_bar(own, parts[0].width, type_))
            panels.append((title, legend.stack(parts, type_.size // 3)))
        picture = legend.sheet(panels, type_)
    else:
        ((caption, heights),) = planes.items()
        ground, scale = paint(view, heights, style)
        if style.per_class:
            panels = [
                (name, framed(ground.copy(), overlay.layer(view, small, kind)))
                for kind, name in enumerate(overlay.rows.names)
            ]
            picture = legend.sheet(panels, type_)
        else:
            picture = framed(ground, overlay.layer(view, small))

    parts = [picture]
    if style.title:
        parts.insert(0, type_.resized(round(1.25 * type_.size)).line(style.title))
    if style.legend:
        caption = caption or overlay.caption()
        parts += legend.footer(overlay.entries(), caption, scale, picture.width, type_)
    type_.note_missing_letters()
    if not (style.legend or style.title or is_sheet):
        return picture
    return ImageOps.expand(legend.stack(parts, round(0.8 * type_.size)), type_.size, WHITE)
