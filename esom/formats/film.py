"""Animations: a list of pictures, each with its milliseconds in `info["duration"]`."""

from typing import Any, BinaryIO


def write_film(frames: list[Any], file: BinaryIO, format: str) -> None:
    from PIL import Image

    durations = [frame.info.get("duration", 400) for frame in frames]
    if format == "gif":
        # The default method would drop the colours of small classes. This one's time goes with
        # the distinct colours, so they are first rounded to six bits.
        frames = [frame.point(lambda level: (level >> 2) * 255 // 63) for frame in frames]
        frames = [frame.quantize(method=Image.Quantize.MAXCOVERAGE) for frame in frames]
    frames[0].save(
        file, format, save_all=True, append_images=frames[1:], duration=durations, loop=0
    )
