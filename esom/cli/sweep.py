"""`esom sweep`"""

import itertools
import re
from pathlib import Path
from typing import Any

import click
from click.shell_completion import CompletionItem

import esom
from esom.cli import options, outputs, training
from esom.cli.base import subcommand
from esom.cli.data import Reading, data_argument, map_data_options
from esom.cli.reports import aligned, print_report
from esom.core.choices import CHART_FORMATS, USUAL_SWEEP
from esom.formats import atomic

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

    def shell_complete(self, ctx: Any, param: Any, incomplete: str) -> list[CompletionItem]:
        done, comma, last = incomplete.rpartition(",")
        found = self.kind.shell_complete(ctx, param, last)
        return [CompletionItem(done + comma + each.value) for each in found]


def lists(table: options.Options) -> options.Options:
    """These options, each taking a list. A switch is given both ways."""
    listed: options.Options = {}
    for flags, option in table.items():
        name, text = training.keyword(flags), option["help"]
        if "type" not in option:
            listed[f"--{name}/--no-{name}"] = {"multiple": True, "help": text}
            continue
        if usual := USUAL_SWEEP.get(name, [option["default"]] if "default" in option else None):
            text = f"{text.partition('  [default')[0]}  [default: {','.join(map(str, usual))}]"
        listed[flags] = options.value(
            ListOf(click.types.convert_type(option["type"])),
            option["metavar"] and f"{option['metavar']},...",
            text,
            multiple=True,
            callback=lambda ctx, param, given: [*itertools.chain(*given)],
            shell_complete=option.get("shell_complete"),
        )
    return listed


@subcommand(
    "esom sweep survey.csv --size classic --lattice hex --normalize z --seed 0-4 -o sweep",
    "esom sweep data.lrn --algorithm online --epochs 20,50 --kernel gauss,cone -o sweep",
)
@data_argument()
@outputs.output(
    "DIR", "For results.csv, results.png, best.wts, .bm and .umx, and runs/.", type=options.FILE
)
@click.option(
    "--chart",
    type=click.Choice(CHART_FORMATS),
    default="png",
    show_default=True,
    help="The format of the picture of the results.",
)
@options.declare(training.FROM)
@options.threads
@options.device
@options.as_json
@options.declare(lists(training.MAP), "The maps")
@options.declare(lists(training.LEARNING), "Their learning")
@options.declare(lists(training.NORMALIZE) | training.PREPARING, training.PREPARING_SECTION)
@map_data_options
def sweep(
    data: list[Path],
    output: Path,
    chart: str,
    from_file: Path | None,
    as_json: bool,
    reading: Reading,
    **settings: Any,
) -> None:
    """Train every combination of lists of options, and keep the best map.

    The best has the least product of quantization and topographic error. Run again, the sweep
    trains only what DIR lacks.
    """
    from esom.training.files import SUFFIXES, write_map_files

    if not from_file:
        options.refuse(["as_is"], "is for the map of --from")
    names = ["results.csv", f"results.{chart}", *(f"best{suffix}" for suffix in SUFFIXES)]
    with (
        atomic.folder(output),
        outputs.job("Sweeping", *(output / name for name in names)) as (results, plot, *best),
    ):
        start = esom.read_map(from_file) if from_file else None
        table = esom.read_table(data, like=start, **reading)
        found = esom.sweep(table, folder=output / "runs", from_map=start, **options.given(settings))
        esom.write(found.table, results)
        esom.write(esom.sweep_chart(found), plot)
        write_map_files(found.best, table, best, settings["device"])
    print_report(found.runs, worded, as_json)


def worded(runs: list[dict[str, Any]]) -> str:
    titles = ["rank", *(name.replace("_", " ") for name in runs[0])]
    return aligned([titles, *([rank, *run.values()] for rank, run in enumerate(runs[:SHOWN], 1))])
