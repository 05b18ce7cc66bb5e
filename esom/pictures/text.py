"""Text, drawn as it is: no markup, and one font on every machine."""

import logging
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from esom.core.errors import InputError, Origin
from esom.pictures.marks import INK, WHITE

log = logging.getLogger(__name__)

WIDEST = 10_000  # pixels
UNASSIGNED = "\U0010ffff"  # no font has it, so it draws the box that stands for a missing letter


class Type:
    """A font at one size, which is also the unit of a picture's spacing."""

    def __init__(self, size: int, file: Path | str | None = None) -> None:
        self.size, self.file = size, file
        self.letters: set[str] = set()
        try:
            self.font = ImageFont.FreeTypeFont(file or _dejavu(), size)
        except OSError as error:
            raise InputError(f"not a readable font ({error})", Origin(str(file))) from error
        self.height = sum(self.font.getmetrics())

    def resized(self, size: int) -> "Type":
        other = Type(size, self.file)
        other.letters = self.letters
        return other

    def fit(self, text: str, widest: float) -> str:
        """The text on one line, with an ellipsis in the middle if it is too wide."""
        text = whole = " ".join(text.split())
        keep = len(whole) // 2
        while keep > 1 and (width := self.font.getlength(text)) > widest:
            keep = max(min(keep - 1, int(keep * widest / width)), 1)
            text = f"{whole[:keep]}…{whole[-keep:]}"
        return text

    def line(self, text: str, widest: float = WIDEST, halo: int = 0) -> Image.Image:
        """The text on a clear ground."""
        text = self.fit(text, widest)
        self.letters.update(text)
        image = Image.new("RGBA", self.measure(text, halo), (*(WHITE if halo else INK), 0))
        ImageDraw.Draw(image).text(
            (halo, halo), text, INK, self.font, stroke_width=halo, stroke_fill=WHITE
        )
        return image

    def measure(self, text: str, halo: int = 0) -> tuple[int, int]:
        return int(self.font.getlength(text)) + 2 + 2 * halo, self.height + 2 * halo

    def note_missing_letters(self) -> None:
        box = bytes(self.font.getmask(UNASSIGNED))
        lacking = [
            c for c in sorted(self.letters) if c > "~" and bytes(self.font.getmask(c)) == box
        ]
        if lacking:
            log.info(
                "The font lacks %s; give one that has them with --font.", "".join(lacking[:20])
            )


@cache
def _dejavu() -> Path:
    """DejaVu Sans comes with matplotlib, which is too slow to import for that alone."""
    spec = find_spec("matplotlib")
    assert spec and spec.origin
    return Path(spec.origin).parent / "mpl-data/fonts/ttf/DejaVuSans.ttf"
