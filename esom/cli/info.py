"""`esom info`"""

import json
from pathlib import Path
from typing import Any

import click

import esom
from esom.cli import options
from esom.cli.base import subcommand
from esom.cli.data import data_options, given


@subcommand("esom info data.csv", "esom info map.wts --json")
@click.argument("file", type=options.FILE)
@options.as_json
@options.topology
@data_options
def command(file: Path, as_json: bool, topology: str | None, **reading: Any) -> None:
    """Check a table or an ESOM file, and say what it holds."""
    facts = esom.describe(file, **given(reading), **({"topology": topology} if topology else {}))
    if as_json:
        click.echo(json.dumps(facts, indent=2))
        return
    for name, fact in facts.items():
        click.echo(f"{name.replace('_', ' '):<14} {_worded(fact)}")


def _worded(fact: Any) -> str:
    if isinstance(fact, dict):
        return ", ".join(f"{key} {value}" for key, value in fact.items())
    if isinstance(fact, list | tuple):
        separator = f"\n{'':<15}" if fact and isinstance(fact[0], dict) else ", "
        more = [f"and {len(fact) - 20} more"] * (len(fact) > 20)
        return separator.join([*map(_worded, fact[:20]), *more])
    return str(fact)
