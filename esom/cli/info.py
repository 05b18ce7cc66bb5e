"""`esom info`"""

from pathlib import Path
from typing import Any

import click

import esom
from esom.cli import options
from esom.cli.base import subcommand
from esom.cli.data import Reading, data_options
from esom.cli.progress import doing
from esom.cli.reports import print_report


@subcommand("esom info data.csv", "esom info map.wts --json")
@click.argument("file", type=options.FILE)
@options.as_json
@options.topology
@options.threads
@data_options
def command(file: Path, as_json: bool, topology: str | None, reading: Reading) -> None:
    """Check a table or an ESOM file, and say what it holds."""
    with doing("Reading"):
        facts = esom.describe(file, **reading, **options.given({"topology": topology}))
    print_report(facts, worded, as_json)


def worded(facts: dict[str, Any]) -> str:
    return "\n".join(f"{name.replace('_', ' '):<14} {_fact(each)}" for name, each in facts.items())


def _fact(fact: Any) -> str:
    if isinstance(fact, dict):
        return ", ".join(f"{key} {value}" for key, value in fact.items())
    if isinstance(fact, list | tuple):
        separator = f"\n{'':<15}" if fact and isinstance(fact[0], dict) else ", "
        more = [f"and {len(fact) - 20} more"] * (len(fact) > 20)
        return separator.join([*map(_fact, fact[:20]), *more])
    return str(fact)
