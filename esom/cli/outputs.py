"""What -o names, and the one way in which commands check, stage and write it."""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import click

import esom
from esom.cli.options import Decorator
from esom.cli.progress import doing
from esom.core.choices import CHART_FORMATS
from esom.formats import atomic


class Target(click.Path):
    """A name that is no folder's. `Path` would drop the slash of dir/, and so name a file dir."""

    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        if os.path.basename(value) in ("", ".", ".."):  # noqa: PTH119
            self.fail(f"{value!r} is a folder; add a name, as in {Path(value, 'result')}")
        return super().convert(value, param, ctx)


RESULTS = "Table Chart Report"  # the kinds that `write_results` writes
CHART = ".png, .svg or .pdf"
TARGET = Target(path_type=Path, readable=False)


def output(metavar: str, description: str, **more: Any) -> Decorator:
    settings: dict[str, Any] = {"type": TARGET, "required": True} | more
    return click.option("-o", "--output", metavar=metavar, help=description, **settings)


@contextmanager
def job(step: str, *paths: Path, kind: str = "") -> Iterator[list[Path]]:
    """Do a command's work, and yield where to write each output until all has succeeded.

    First they are checked: each must be writable, no input, and named for one of the kinds.
    """
    from esom.formats.files import check_suffix

    for path in paths if kind else ():
        check_suffix(kind.split(), path)
    with atomic.outputs(paths, inputs()) as staged, doing(step):
        yield staged


def inputs() -> list[Path]:
    """Every file that the command line names, but not as an output."""
    context = click.get_current_context()
    given = [
        context.params.get(each.name or "")
        for each in context.command.params
        if each.name != "output" and not isinstance(each.type, Target)
    ]
    found = chain.from_iterable(v if isinstance(v, list | tuple) else [v] for v in given)
    return [each for each in found if isinstance(each, Path)]


def results_option(forms: str, required: bool = True) -> Decorator:
    description = f"{forms}, or the report as .json; repeat for several."
    return output("OUT", description, multiple=True, required=required)


def is_chart(path: Path) -> bool:
    return path.suffix.lower()[1:] in CHART_FORMATS


def write_results(
    paths: Sequence[Path],
    report: dict[str, Any],
    table: Callable[[], Any],
    chart: Callable[[], Any],
) -> None:
    for path in paths:
        if path.suffix.lower() == ".json":
            path.write_text(json.dumps(report, indent=2) + "\n")
        elif is_chart(path):
            esom.write(chart(), path)
        else:
            write_table(table(), path)


def write_table(table: Any, path: Path) -> None:
    """As CSV unless the name says otherwise, since a .lrn holds no text."""
    esom.write(table, path, None if path.suffix else "csv")
