"""`esom label`"""

from pathlib import Path
from typing import Any

import click

import esom
from esom.cli import options
from esom.cli.base import subcommand
from esom.cli.data import data_options, load_data
from esom.cli.results import write_table
from esom.formats.atomic import outputs


@subcommand(
    "esom label map.wts data.csv --label species -o labels.json",
    "esom label map.wts more.lrn --names more.names --add labels.json -o all.json",
    "esom label map.wts new.csv --apply labels.json -o new.labels.csv",
)
@options.map_argument
@click.argument("data", type=options.FILE)
@options.output("OUT", "The neurons' labels as .json; with --apply, a table, .cls or .names.")
@click.option("--names", type=options.FILE, help="The rows' labels, in place of DATA's label.")
@click.option("--cls", type=options.FILE, help="Or their classes.")
@click.option(
    "--add",
    type=options.FILE,
    metavar="LABELS.json",
    help="Add to these earlier labels; without it they are cleared.",
)
@click.option(
    "--apply",
    type=options.FILE,
    metavar="LABELS.json",
    help="The other way: give the rows the labels of their bestmatches.",
)
@data_options
def command(
    map_file: Path,
    data: Path,
    output: Path,
    names: Path | None,
    cls: Path | None,
    add: Path | None,
    apply: Path | None,
    **reading: Any,
) -> None:
    """Label neurons by their rows, or new rows by their neurons."""
    if (names and cls) or (apply and (names or cls or add)):
        raise click.UsageError("give one of --names, --cls and --apply; --apply takes no --add")
    with outputs([output], [map_file, data, names, cls, add, apply]) as (staged,):
        model, table = esom.read_map(map_file), load_data(data, **reading)
        if apply:
            write_table(esom.apply_labels(model, table, esom.read_labels(apply)), staged)
        else:
            labels = esom.read_names(names) if names else esom.read_classes(cls) if cls else None
            earlier = esom.read_labels(add) if add else None
            esom.write(esom.label(model, table, labels, add_to=earlier), staged)
