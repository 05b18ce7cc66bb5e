"""Reports on standard output, as JSON or in plain text."""

import json
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import click

from esom.formats.atomic import descriptor


def print_report(
    report: Any, worded: Callable[[Any], str], as_json: bool, outputs: Sequence[Path] = ()
) -> None:
    """On standard error, if one of the outputs has taken standard output."""
    taken = 1 in map(descriptor, outputs)
    if text := json.dumps(report, indent=2) if as_json else worded(report):
        click.echo(text, err=taken)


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


def listed(figures: dict[str, Any]) -> str:
    """A line for each figure that is defined."""
    return aligned((k.replace("_", " "), v) for k, v in figures.items() if v is not None)


def share(part: float | None) -> str | None:
    return None if part is None else f"{part:.1%}"
