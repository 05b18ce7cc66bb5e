"""Tables as plain text."""

from collections.abc import Iterable, Sequence
from typing import Any


def cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.4g}"
    text = "-" if value is None else str(value)
    return "".join(letter if letter.isprintable() else " " for letter in text)


def aligned(rows: Iterable[Sequence[Any]]) -> str:
    """The first column to the left, and the others to the right."""
    cells = [[cell(value) for value in row] for row in rows]
    first, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
    lines = ("  ".join([name.ljust(first), *map(str.rjust, rest, widths)]) for name, *rest in cells)
    return "\n".join(line.rstrip() for line in lines)


def share(part: float | None) -> str | None:
    return None if part is None else f"{part:.1%}"
