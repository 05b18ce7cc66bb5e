"""Commands that write their result in each form that -o names."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import esom
from esom.cli import targets
from esom.cli.options import Decorator


def results_option(forms: str, required: bool = True) -> Decorator:
    description = f"{forms}, or the report as .json; repeat for several."
    return targets.output("OUT", description, multiple=True, required=required)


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
