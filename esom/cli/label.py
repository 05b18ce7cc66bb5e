"""`esom label`"""

from pathlib import Path

import click

import esom
from esom.cli import options, targets
from esom.cli.base import subcommand
from esom.cli.data import Reading, data_argument, data_options
from esom.cli.progress import doing
from esom.cli.results import write_table
from esom.core.errors import SettingsError
from esom.formats.atomic import outputs


@subcommand(
    "esom label map.wts data.csv --label species -o labels.json",
    "esom label map.wts more.lrn --names more.names --add labels.json -o all.json",
    "esom label map.wts new.csv --apply labels.json -o new.labels.csv",
)
@options.map_argument
@data_argument()
@targets.output("OUT", "The neurons' labels as .json; with --apply, a table, .cls or .names.")
@options.shared("--names", "They are the labels.  [default: DATA's label]")
@options.shared("--cls", "Or these are.")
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
@options.threads
@data_options
def command(
    map_file: Path,
    data: list[Path],
    output: Path,
    names: Path | None,
    cls: Path | None,
    add: Path | None,
    apply: Path | None,
    reading: Reading,
) -> None:
    """Label neurons by their rows, or new rows by their neurons."""
    if (names and cls) or (apply and (names or cls or add)):
        raise SettingsError("give one of --names, --cls and --apply; --apply takes no --add")
    inputs = [map_file, *data, names, cls, add, apply]
    with outputs([output], inputs) as (staged,), doing("Labelling"):
        model, table = esom.read_map(map_file), esom.read_table(data, **reading)
        if apply:
            write_table(esom.apply_labels(model, table, esom.read_labels(apply)), staged)
        else:
            labels = esom.read_names(names) if names else esom.read_classes(cls) if cls else None
            earlier = esom.read_labels(add) if add else None
            esom.write(esom.label(model, table, labels, add_to=earlier), staged)
