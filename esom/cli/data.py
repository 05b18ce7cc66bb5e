"""The DATA argument, and the options that say how to read it."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import esom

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
    "delimiter": {"metavar": "CHAR", "help": "Between fields: a character, tab or space."},
    "decimal": {"metavar": ".|,", "help": "The decimal mark."},
    "encoding": {"metavar": "NAME", "help": "Of text that is not Unicode or Windows-1252."},
    "header": {"help": "Whether the first row names the columns."},
    "skip": {"metavar": "N", "type": click.IntRange(min=0), "help": "Lines above the table."},
    "sheet": {"metavar": "NAME", "help": "The workbook's sheet, by name or number from 1."},
}


def data_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for name, settings in reversed(DATA_OPTIONS.items()):
        flag = "--header/--no-header" if name == "header" else f"--{name}"
        unset = () if settings.get("multiple") else None
        command = click.option(flag, default=unset, **settings)(command)
    return command


def given(options: dict[str, Any]) -> dict[str, Any]:
    """Those of a command's options that are about reading DATA, and that the user set."""
    return {name: options[name] for name in DATA_OPTIONS if options.get(name) not in (None, ())}


def load_data(path: Path, **options: Any) -> "Table":
    return esom.read_table(path, **given(options))
