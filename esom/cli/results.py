"""Commands that print a report, and write it in each form that -o names."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

import esom
from esom.cli import options


def results_option(forms: str, required: bool = True) -> Callable[..., Any]:
    return click.option(
        "-o",
        "--output",
        "targets",
        type=options.FILE,
        multiple=True,
        required=required,
        metavar="OUT",
        help=f"{forms}, or the report as .json; repeat for several.",
    )


def write_results(
    paths: Sequence[Path],
    report: dict[str, Any],
    table: Callable[[], Any],
    chart: Callable[[], Any],
) -> None:
    for path in paths:
        if path.suffix.lower() == ".json":
            path.write_text(json.dumps(report, indent=2) + "\n")
        elif path.suffix.lower() == ".png":
            esom.write(chart(), path)
        else:
            write_table(table(), path)


def write_table(table: Any, path: Path) -> None:
    """As CSV unless the name says otherwise, since a .lrn holds no text."""
    esom.write(table, path, None if path.suffix else "csv")


def print_report(
    report: dict[str, Any], worded: Callable[..., str], as_json: bool, targets: Sequence[Path]
) -> None:
    """On standard error, if a table has taken standard output."""
    taken = not {"-", "/dev/stdout"}.isdisjoint(map(str, targets))
    click.echo(json.dumps(report, indent=2) if as_json else worded(report), err=taken)
