"""The DATA argument, and the options that say how to read it."""

import functools
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import click

import esom
from esom.cli.options import FILE, Decorator, declare, flag, refuse, suggesting, value
from esom.errors import InputError

Reading = dict[str, Any]  # keywords of `esom.read_table`

OPTIONS = {
    "key": value(str, "COLUMN", "The column with each row's id."),
    "label": value(str, "COLUMN", "The column of known classes. It is not trained on."),
    "use": value(
        str,
        "COLUMNS",
        "Use only these columns, by name, wildcard or number from 1: 'a,b', 'CD*' or 2-5.",
        multiple=True,
    ),
    "ignore": value(str, "COLUMNS", "Do not train on these columns.", multiple=True),
    "missing": value(
        str,
        "TEXT",
        "A word or number that marks a missing value. With none, even -999 is a real value.",
        multiple=True,
    ),
    "below_limit": value(
        float, "FACTOR", "Read <x, a value under a detection limit, as x times this; 0.5 is usual."
    ),
    "delimiter": value(
        str,
        "CHAR",
        "What separates the columns: a character, tab or space.",
        shell_complete=suggesting(["tab", "space"]),
    ),
    "decimal": value(str, ".|,", "The decimal mark."),
    "encoding": value(str, "NAME", "The text's encoding, if it is not Unicode or Windows-1252."),
    "header": {"help": "Whether the first row names the columns."},
    "header_rows": value(click.IntRange(min=1), "N", "How many rows hold names and units."),
    "skip": value(click.IntRange(min=0), "N", "Skip this many lines above the table."),
    "sheet": value(str, "NAME", "The workbook's sheet, by name or number from 1."),
    "compensate": {"help": "Apply the spillover matrix of FCS files.  [default: on]"},
}
TABLES_ONLY = OPTIONS.keys() - {"encoding"}  # which serves the other files too
SECTION = "Reading tables"


def data_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """The command gets those that are set as one argument, `reading`."""

    @functools.wraps(command)
    def gathered(**given: Any) -> Any:
        reading = {name: given.pop(name) for name in OPTIONS}
        if reading["sheet"] and not _any_workbook(v for k, v in given.items() if k != "output"):
            refuse(["sheet"], "is for a workbook, and no input is one")
        return command(reading={k: v for k, v in reading.items() if v not in (None, ())}, **given)

    flags = {name: f"--{name.replace('_', '-')}" for name in OPTIONS}
    flags["header"] += "/--no-header"
    flags["compensate"] += "/--no-compensate"
    return declare({flags[name]: each for name, each in OPTIONS.items()}, SECTION)(gathered)


def map_data_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """For rows that meet a map. `Command` applies --as-is."""
    as_is = flag("Accept rows that seem to be in other units than the map's training data.")
    return data_options(declare({"--as-is": as_is}, SECTION)(command))


def _any_workbook(arguments: Iterable[Any]) -> bool:
    """The options serve all of a command's tables, which may be of several formats."""
    from esom.formats.tables import may_be_workbook

    return any(
        may_be_workbook(each) if isinstance(each, Path) else _any_workbook(each)
        for each in arguments
        if isinstance(each, Path | list | tuple)
    )


def _files(ctx: click.Context, param: click.Parameter, paths: Sequence[Path]) -> list[Path]:
    """A folder's files are inputs too, which no output may replace."""
    if ctx.resilient_parsing:  # completing a word
        return []
    from esom.formats.partitions import files_of

    try:
        return files_of(paths)
    except InputError as error:
        raise click.ClickException(str(error)) from error


def data_argument(metavar: str = "DATA...") -> Decorator:
    """One table, in one file, several, or a folder of them."""
    return click.argument(
        "data", type=FILE, nargs=-1, required=True, metavar=metavar, callback=_files
    )


scheduler_option = click.option(
    "--scheduler",
    metavar="ADDRESS|local",
    help="Work on a Dask cluster, whose workers read the files. local starts --threads workers.",
    shell_complete=suggesting(["local"]),
)


def streamed(
    files: Sequence[Path], scheduler: str | None, reading: Reading
) -> AbstractContextManager["esom.Table"]:
    """A table to walk by blocks: a large one stays on disk, or with the scheduler's workers."""
    if scheduler is None:
        return nullcontext(esom.read_table(files, stream=True, **reading))
    return esom.scatter(files, scheduler, **reading)
