"""Text, drawn as it is: no markup, and the same font on every machine wherever that font can."""

import logging
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from PIL import Image, ImageDraw
from PIL.ImageFont import FreeTypeFont

from esom.errors import InputError, Origin

log = logging.getLogger(__name__)

INK = (30, 30, 35)
WHITE = (255, 255, 255)
WIDEST = 10_000  # pixels
UNASSIGNED = "\U0010ffff"  # no font has it, so it draws the box that stands for a missing letter


class Font:
    """A font at one size, which is also the unit of a picture's spacing."""

    def __init__(self, size: int, file: Path | str | None = None) -> None:
        self.size, self.file = size, str(file or _dejavu())
        self.missing: set[str] = set()
        try:
            self.height = sum(_font(self.file, size).getmetrics())
        except OSError as error:
            raise InputError(f"not a readable font ({error})", Origin(self.file)) from error

    def resized(self, size: int) -> "Font":
        other = Font(size, self.file)
        other.missing = self.missing
        return other

    def fit(self, text: str, widest: float) -> str:
        """The text on one line, with an ellipsis in the middle if it is too wide."""
        text = whole = " ".join(text.split())
        keep = len(whole) // 2
        while keep > 1 and (width := self.width(text)) > widest:
            keep = max(min(keep - 1, int(keep * widest / width)), 1)
            text = f"{whole[:keep]}…{whole[-keep:]}"
        return text

    def width(self, text: str) -> int:
        return int(_font(self.file_for(text), self.size).getlength(text)) + 2

    def line(self, text: str, widest: float = WIDEST, halo: int = 0) -> Image.Image:
        """The text on a clear ground."""
        text = self.fit(text, widest)
        image = Image.new("RGBA", (self.width(text) + 2 * halo, self.height + 2 * halo))
        baseline = halo, halo + _font(self.file, self.size).getmetrics()[0]
        face = _font(self.file_for(text), self.size)
        ImageDraw.Draw(image).text(
            baseline, text, INK, face, "ls", stroke_width=halo, stroke_fill=WHITE
        )
        return image

    def note_missing_letters(self) -> None:
        if self.missing:
            letters = " ".join(sorted(self.missing)[:20])
            log.info("No installed font has %s; install one that has.", letters)

    def file_for(self, text: str) -> str:
        """Ours; for a script that it lacks, such as Chinese, the first installed font that fits."""
        file = self.file
        if not text.isascii() and (lacking := {c for c in text if not _has(file, c)}):
            fitting = (other for other in _installed() if all(_has(other, c) for c in text))
            if (file := next(fitting, file)) == self.file:
                self.missing |= lacking
        return file


_font = cache(FreeTypeFont)


@cache
def _has(file: str, letter: str) -> bool:
    with suppress(OSError):  # bitmap fonts refuse most sizes
        font = FreeTypeFont(file, 16)
        return letter.isspace() or bytes(font.getmask(letter)) != bytes(font.getmask(UNASSIGNED))
    return False


@cache
def _installed() -> list[str]:
    from matplotlib.font_manager import findSystemFonts

    files = (file for file in findSystemFonts() if "LastResort" not in file)  # it has only boxes
    return sorted(files, key=lambda file: ("Bold" in file, "Sans" not in file, file))


def _dejavu() -> Path:
    """DejaVu Sans comes with matplotlib, which is too slow to import for that alone."""
    spec = find_spec("matplotlib")
    assert spec and spec.origin
    return Path(spec.origin).parent / "mpl-data/fonts/ttf/DejaVuSans.ttf"
