"""The .rgb format: a palette, with one line of red, green and blue for each colour."""

import re

from esom.errors import InputError, Origin
from esom.ingest import AnyPath
from esom.ingest.cells import shown
from esom.ingest.source import open_text


def read_palette(path: AnyPath, encoding: str | None = None) -> list[list[int]]:
    """The colours from the lowest height to the highest."""
    colours = []
    with open_text(path, encoding) as text:
        for line, origin in text.lines():
            if line[0] not in "#%":
                match = re.fullmatch(r"[\s,]+".join([r"(\d{1,3})"] * 3), line, re.ASCII)
                if not match or max(colour := list(map(int, match.groups()))) > 255:
                    cause = f"expected red, green and blue from 0 to 255, not {shown(line)}"
                    raise InputError(cause, origin)
                colours.append(colour)
    if len(colours) < 2:
        raise InputError("a palette needs at least two colours", Origin(text.name))
    return colours
