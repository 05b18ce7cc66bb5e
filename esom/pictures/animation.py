"""Training as a film."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import repeat
from typing import Any

from PIL import Image

from esom.core.align import align
from esom.core.choices import SNAPSHOT_NAME
from esom.core.map import Map
from esom.core.results import Bestmatches
from esom.errors import SettingsError
from esom.pictures.marks import WHITE
from esom.pictures.picture import render

SIDE = 800
PAUSE = 1500  # milliseconds on the finished map, before the film starts again


def animate(
    maps: Iterable[Map],
    background: str = "u",
    *,
    bestmatches: Iterable[Bestmatches | None] | None = None,
    seconds: float = 0.4,
    title: str | None = None,
    **options: Any,
) -> list[Image.Image]:
    """A frame for each snapshot, with the options of `render`. Two maps are held at a time."""
    if options.get("island"):
        raise SettingsError("an island changes its outline from frame to frame; use --tiled")
    if mask := options.get("mask"):  # of the finished map, and drawn on each step toward it
        options["mask"] = replace(mask, checksum=None)
    frames: list[Image.Image] = []
    first = None
    for som, rows in zip(maps, bestmatches or repeat(None), strict=bestmatches is not None):
        first = first or som
        align(som, first)
        heading = ": ".join(filter(None, [title, epoch_title(som) or f"Frame {len(frames) + 1}"]))
        given: dict[str, Any] = {"side": SIDE, "title": heading} | options
        frames.append(render(som, background, bestmatches=rows, **given))
    if not frames:
        raise SettingsError("an animation needs at least one map")
    size = max(frame.width for frame in frames), max(frame.height for frame in frames)
    frames = [_on_page(frame, size) for frame in frames]
    for frame in frames:
        frame.info["duration"] = round(1000 * seconds)
    frames[-1].info["duration"] += PAUSE
    return frames


def epoch_title(som: Map) -> str | None:
    named = som.origin and re.search(SNAPSHOT_NAME, som.origin.file)
    epoch = int(named[1]) if named else som.training.get("epochs")
    return None if epoch is None else f"Epoch {epoch}"


def _on_page(frame: Image.Image, size: tuple[int, int]) -> Image.Image:
    """A legend may grow as training goes on, but a film has one size."""
    if frame.size == size:
        return frame
    page = Image.new("RGB", size, WHITE)
    page.paste(frame)
    return page
