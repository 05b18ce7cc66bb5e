"""What -o names: a file, the start of several names, or a folder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import click

from esom.cli.options import Decorator
from esom.core.errors import InputError, Origin, SettingsError
from esom.formats.atomic import STANDARD_STREAM


class Target(click.Path):
    """A name that is no folder's. `Path` would drop the slash of dir/, and so name a file dir."""

    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        if os.path.basename(value) in ("", ".", ".."):  # noqa: PTH119
            self.fail(f"{value!r} is a folder; add a name, as in {Path(value, 'result')}")
        return super().convert(value, param, ctx)


TARGET = Target(path_type=Path, readable=False)


def output(metavar: str, description: str, **more: Any) -> Decorator:
    settings: dict[str, Any] = {"type": TARGET, "required": True} | more
    return click.option("-o", "--output", metavar=metavar, help=description, **settings)


def prefixed(prefix: Path, *endings: str) -> list[Path]:
    """PREFIX with each ending. A PREFIX that has the first one already does not get it twice."""
    if str(prefix) == STANDARD_STREAM:
        raise SettingsError("the output is several files, so it cannot be -")
    stem = prefix.stem if prefix.suffix.lower() == endings[0] else prefix.name
    return [prefix.with_name(stem + ending) for ending in endings]


@contextmanager
def folder(path: Path) -> Iterator[None]:
    """Make the folder if need be, and take it back if a failure leaves it empty."""
    if str(path) == STANDARD_STREAM:
        raise SettingsError("the output is a folder, so it cannot be -")
    if (existed := path.exists()) and not path.is_dir():
        raise InputError("a file, where the output is a folder", Origin(str(path)))
    path.mkdir(parents=True, exist_ok=True)
    try:
        yield
    except BaseException:
        if not existed:
            with suppress(OSError):
                path.rmdir()
        raise
