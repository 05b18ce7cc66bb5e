"""The DATA argument, and the options that say how to read it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import esom
from esom.cli.options import FILE
from esom.core.errors import InputError

if TYPE_CHECKING:
    from esom import Table

# By the keyword of `esom.read_table` that each sets.
DATA_OPTIONS: dict[str, dict[str, Any]] = {
    "key": {"metavar": "COLUMN", "help": "The column that identifies the rows."},
    "label": {"metavar": "COLUMN", "help": "The column of classes, kept out of training."},
    "use": {
        "metavar": "COLUMNS",
        "multiple": True,
        "help": "Use only these, by name, wildcard or number from 1, as in 'a,b', 'CD*' or 2-5.",
    },
    "ignore": {"metavar": "COLUMNS", "multiple": True, "help": "Keep these out of training."},
    "missing": {
        "metavar": "TEXT",
        "multiple": True,
        "help": "A further spelling of a missing value, such as -999.",
    },
    "below_limit": {
        "metavar": "FACTOR",
        "type": float,
        "help": "Read <x, a value under a detection limit, as x times this; 0.5 is usual.",
    },
    "delimiter": {"metavar": "CHAR", "help": "Between fields: a character, tab or space."},
    "decimal": {"metavar": ".|,", "help": "The decimal mark."},
    "encoding": {"metavar": "NAME", "help": "Of text that is not Unicode or Windows-1252."},
    "header": {"help": "Whether the first row names the columns."},
    "skip": {"metavar": "N", "type": click.IntRange(min=0), "help": "Lines above the table."},
    "sheet": {"metavar": "NAME", "help": "The workbook's sheet, by name or number from 1."},
}


def _files(ctx: click.Context, param: click.Parameter, paths: Sequence[Path]) -> list[Path]:
    """A folder's files are inputs too, which no output may replace."""
    from esom.formats.partitions import files_of

    try:
        return files_of(paths)
    except InputError as error:
        raise click.ClickException(str(error)) from error


def files_argument(metavar: str = "DATA...") -> Callable[..., Any]:
    """One table, in one file, several, or a folder of them."""
    return click.argument(
        "data", type=FILE, nargs=-1, required=True, metavar=metavar, callback=_files
    )


scheduler_option = click.option(
    "--scheduler",
    metavar="ADDRESS|local",
    help="Work on a Dask cluster, whose workers read the files. local starts --threads workers.",
)


def data_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for name, settings in reversed(DATA_OPTIONS.items()):
        flag = "--header/--no-header" if name == "header" else f"--{name.replace('_', '-')}"
        unset = () if settings.get("multiple") else None
        command = click.option(flag, default=unset, **settings)(command)
    return command


def given(options: dict[str, Any]) -> dict[str, Any]:
    """Those of a command's options that are about reading DATA, and that the user set."""
    return {name: options[name] for name in DATA_OPTIONS if options.get(name) not in (None, ())}


def load_data(path: Path | Sequence[Path], **options: Any) -> "Table":
    return esom.read_table(path, **given(options))


def stream_data(files: Path | Sequence[Path], **options: Any) -> "Table":
    """For the commands that walk a table by blocks: a large one stays on disk."""
    return esom.read_table(files, stream=True, **given(options))


@contextmanager
def opened_data(
    files: Sequence[Path], scheduler: str | None, threads: int | None, **options: Any
) -> Iterator["Table"]:
    if scheduler is None:
        yield stream_data(files, **options)
    else:
        with esom.scatter(files, scheduler, threads, **given(options)) as table:
            yield table
