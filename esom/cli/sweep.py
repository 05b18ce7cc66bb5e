"""`esom sweep`"""

import json
import logging
import re
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any

import click

import esom
from esom.cli import options, train
from esom.cli.base import subcommand
from esom.cli.data import DATA_OPTIONS, data_options, load_data
from esom.cli.map_files import MapFiles, write_map_files
from esom.cli.preparation import preparation_options
from esom.cli.reports import aligned
from esom.formats.atomic import outputs
from esom.training.settings import Settings

LISTED = {field.name for field in fields(Settings)} | {"size", "phases", "normalize"}
USUAL = {"init": "normal,pca", "algorithm": "kohonen,online"}
LONGEST_RANGE = 100_000
SHOWN = 10


class ListOf(click.ParamType):
    """Values between commas; whole numbers also as a range, such as 0-4."""

    def __init__(self, kind: click.ParamType) -> None:
        self.kind, self.name = kind, f"{kind.name},..."

    def get_metavar(self, param: Any, ctx: Any) -> str:
        return f"{self.kind.get_metavar(param, ctx) or self.kind.name.upper()},..."

    def convert(self, value: str, param: Any, ctx: Any) -> list[Any]:
        cells: list[Any] = []
        for cell in map(str.strip, value.split(",")):
            ends = re.fullmatch(r"(\d+)-(\d+)", cell)
            if ends and not 0 <= int(ends[2]) - int(ends[1]) < LONGEST_RANGE:
                self.fail(f"{cell} is no rising range of up to {LONGEST_RANGE:,} numbers")
            cells += range(int(ends[1]), int(ends[2]) + 1) if ends else [cell]
        return [self.kind(cell, param, ctx) for cell in cells]


def training_lists(command: Callable[..., Any]) -> Callable[..., Any]:
    """The options of `esom train`, each taking a list; a switch is given both ways."""
    for option in reversed(train.command.params):
        if not isinstance(option, click.Option) or (name := str(option.name)) not in LISTED:
            continue
        flags, text = option.opts, option.help or ""
        if name in USUAL:
            text = f"{text.partition('  [default')[0]}  [default: {USUAL[name]}]"
        more: dict[str, Any] = {"type": ListOf(option.type), "metavar": option.metavar}
        if option.is_flag:
            flags, more = [f"--{name}/--no-{name}"], {"default": ()}
        command = click.option(*flags, multiple=True, help=text, **more)(command)
    return command


@subcommand(
    "esom sweep survey.csv --size classic --lattice hex --normalize z --seed 0-4 -o sweep",
    "esom sweep data.lrn --algorithm online --epochs 20,50 --kernel gauss,cone -o sweep",
)
@click.argument("data", type=options.FILE)
@options.output("DIR", "For results.csv, results.png, best.wts, .bm and .umx, and runs/.")
@training_lists
@click.option(
    "--from", "from_file", type=options.FILE, metavar="MAP.wts", help="Continue this map."
)
@options.threads
@options.device
@options.as_json
@preparation_options
@data_options
def command(data: Path, output: Path, from_file: Path | None, as_json: bool, **given: Any) -> None:
    """Train every combination of lists of options, and keep the best map.

    The best has the least product of quantization and topographic error. Run again, the sweep
    trains only what DIR lacks.
    """
    for name in LISTED:
        lists = [each if isinstance(each, list) else [each] for each in given[name]]
        given[name] = [value for each in lists for value in each]
    said: set[str] = set()
    for handler in logging.getLogger("esom").handlers:  # every run has the same notes on the data
        handler.addFilter(lambda note: _is_new(note.getMessage(), said))
    table = load_data(data, **{name: given.pop(name) for name in DATA_OPTIONS})
    device, source = given["device"], click.get_current_context().get_parameter_source
    given = {k: v for k, v in given.items() if source(k) != click.ParameterSource.DEFAULT}
    start = esom.read_map(from_file) if from_file else None
    output.mkdir(parents=True, exist_ok=True)
    files = [output / "results.csv", output / "results.png", *MapFiles.named(output / "best")]
    with outputs(filter(None, files), [data, from_file]) as (results, plot, *best):
        found = esom.sweep(table, folder=output / "runs", from_map=start, **given)
        esom.write(found.table, results)
        esom.write(esom.sweep_chart(found), plot)
        write_map_files(found.best, table, best, device)
    titles = [name.replace("_", " ") for name in found.runs[0]]
    rows = [[rank, *run.values()] for rank, run in enumerate(found.runs[:SHOWN], 1)]
    click.echo(json.dumps(found.runs, indent=2) if as_json else aligned([["rank", *titles], *rows]))


def _is_new(note: str, said: set[str]) -> bool:
    new = note not in said
    said.add(note)
    return new
