"""`esom mask`, `classify` and `label`."""

from pathlib import Path

import click

import esom
from esom.cli import options, outputs
from esom.cli.base import subcommand
from esom.cli.data import TABLES_ONLY, Reading, data_argument, map_data_options
from esom.cli.outputs import write_table
from esom.core.choices import ZERO_MEANINGS
from esom.errors import SettingsError


@subcommand(
    "esom mask map.wts --bm map.bm --cls data.cls -o mask.cls",
    "esom mask map.wts --regions outlines.json -o mask.cls",
)
@options.map_argument
@outputs.output("MASK.cls", "The class of each neuron.")
@options.shared("--bm")
@options.shared("--cls", "A table with a label will do.")
@click.option(
    "--zero",
    type=click.Choice(ZERO_MEANINGS),
    default="auto",
    show_default=True,
    help="What class 0 means in --cls; auto: unlabelled, if it has no place of its own on the map.",
)
@options.shared("--regions")
@options.topology
@options.threads
def mask(
    map_file: Path,
    output: Path,
    bm: Path | None,
    cls: Path | None,
    zero: str,
    regions: Path | None,
    topology: str | None,
) -> None:
    """Give each neuron a class, from labelled rows or from saved outlines."""
    with outputs.job("Masking", output, kind="Classes") as (staged,):
        mask = esom.mask(
            esom.read_map(map_file, topology),
            esom.read_bestmatches(bm) if bm else None,
            esom.read_classes(cls) if cls else None,
            regions=esom.read_regions(regions) if regions else None,
            zero=zero,
        )
        esom.write(mask, staged)


@subcommand(
    "esom classify new.bm --mask mask.cls -o new.cls",
    "esom classify new.csv --map map.wts --mask mask.cls -o new.cls",
)
@data_argument("IN.bm|DATA...")
@outputs.output("OUT.cls", "The class of each row; 0 where the mask has none.")
@options.shared("--mask", required=True)
@options.shared("--map", "DATA is projected onto it.")
@options.threads
@map_data_options
def classify(
    data: list[Path], output: Path, mask: Path, map: Path | None, reading: Reading
) -> None:
    """Give each row the class of the region where it lands on the map."""
    from esom.formats.header import format_of

    rows, *more = data
    placed = format_of(rows) == ".bm" or not (map or format_of(rows))
    if not placed and not map:
        raise SettingsError("give a .bm, or data with the --map that the mask belongs to")
    if placed and more:
        raise SettingsError("give one .bm")
    if placed:
        options.refuse({*TABLES_ONLY, "as_is"}, "is for DATA, and does not apply to a .bm")
    with outputs.job("Classifying", output, kind="Classes") as (staged,):
        model = esom.read_map(map) if map else None
        classes = esom.classify(
            esom.read_bestmatches(rows, **reading)
            if placed
            else esom.read_table(data, stream=True, like=model, **reading),
            esom.read_mask(mask),
            model,
        )
        esom.write(classes, staged)


@subcommand(
    "esom label map.wts data.csv --label species -o labels.json",
    "esom label map.wts more.lrn --names more.names --add labels.json -o all.json",
    "esom label map.wts new.csv --apply labels.json -o new.labels.csv",
)
@options.map_argument
@data_argument()
@outputs.output("OUT", "The neurons' labels as .json; with --apply, a table, .cls or .names.")
@options.shared("--names", "Use it as the label.  [default: DATA's label]")
@options.shared("--cls", "Use it as the label.")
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
    help="Give each row of DATA the labels that this file has at its bestmatch.",
)
@options.threads
@map_data_options
def label(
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
    with outputs.job("Labelling", output, kind="Table" if apply else "NeuronLabels") as (staged,):
        model = esom.read_map(map_file)
        table = esom.read_table(data, like=model, **reading)
        if apply:
            write_table(esom.apply_labels(model, table, esom.read_labels(apply)), staged)
        else:
            labels = esom.read_names(names) if names else esom.read_classes(cls) if cls else None
            earlier = esom.read_labels(add) if add else None
            esom.write(esom.label(model, table, labels, add_to=earlier), staged)
