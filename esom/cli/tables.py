"""`esom info`, `convert`, `normalize`, `select` and `shuffle`."""

from pathlib import Path
from typing import Any

import click

import esom
from esom.cli import options, outputs, training
from esom.cli.base import subcommand
from esom.cli.data import Reading, data_argument, data_options, map_data_options
from esom.cli.outputs import write_table
from esom.cli.progress import doing
from esom.cli.reports import print_report
from esom.core.choices import SCALINGS
from esom.errors import SettingsError


@subcommand("esom info data.csv", "esom info map.wts --json")
@click.argument("file", type=options.FILE)
@options.as_json
@options.topology
@options.threads
@data_options
def info(file: Path, as_json: bool, topology: str | None, reading: Reading) -> None:
    """Check a table or an ESOM file, and say what it holds."""
    with doing("Reading"):
        facts = esom.describe(file, **reading, **options.given({"topology": topology}))
    print_report(facts, _worded_info, as_json)


def _worded_info(facts: dict[str, Any]) -> str:
    return "\n".join(f"{name.replace('_', ' '):<14} {_fact(each)}" for name, each in facts.items())


def _fact(fact: Any) -> str:
    if isinstance(fact, dict):
        return ", ".join(f"{key} {value}" for key, value in fact.items())
    if isinstance(fact, list | tuple):
        separator = f"\n{'':<15}" if fact and isinstance(fact[0], dict) else ", "
        more = [f"and {len(fact) - 20} more"] * (len(fact) > 20)
        return separator.join([*map(_fact, fact[:20]), *more])
    return str(fact)


@subcommand(
    "esom convert survey.xlsx -o survey.lrn",
    "esom convert data.csv map.bm found.cls -o results.xlsx",
    "esom convert data.csv --fill map.wts -o complete.csv",
)
@click.argument("files", type=options.FILE, nargs=-1, required=True, metavar="IN...")
@outputs.output(
    "OUT", "A .lrn, .csv, .tsv, .xlsx, .parquet, .npy, .fcs, .cls or .names; - for stdout."
)
@click.option(
    "--to", metavar="FORMAT", help="OUT's format, in place of its suffix.  [default for -: csv]"
)
@click.option(
    "--fill",
    type=options.FILE,
    metavar="MAP.wts",
    help="Fill each gap in the data from its row's bestmatch on this map.",
)
@click.option("--file-column", metavar="NAME", help="Add a column with each row's file.")
@options.threads
@map_data_options
def convert(
    files: tuple[Path, ...],
    output: Path,
    to: str | None,
    fill: Path | None,
    file_column: str | None,
    reading: Reading,
) -> None:
    """Change a table's format, or join data and results into one table.

    IN is one table of data and any .names, .bm and .cls files, which are joined by key. Several
    files of data are put one below the other. A .wts or .umx alone gives a row for each neuron. A
    .lrn holds no text, so classes and names go into a .cls and a .names beside it. DATA and
    somoclu's .bm give a .bm with the keys restored.
    """
    if not fill:
        options.refuse(["as_is"], "is for the map of --fill")
    with doing("Converting"):
        esom.convert(files, output, to=to, fill=fill, file_column=file_column, **reading)


@subcommand(
    "esom normalize data.lrn -o z.lrn --method robust",
    "esom normalize new.lrn --like z.lrn -o new.z.lrn",
)
@data_argument()
@outputs.output("OUT.lrn", "The scaled table, in the format of its suffix.")
@click.option(
    "--method",
    type=click.Choice([*SCALINGS, "none"]),
    default="z",
    show_default=True,
    help=options.meanings(SCALINGS | {"none": "only transform, weigh and encode"}),
)
@click.option(
    "--like",
    type=options.FILE,
    metavar="TABLE|MAP.wts",
    help="Scale in the same way as this map, this output of normalize, or this raw table.",
)
@options.declare(training.PREPARING, training.PREPARING_SECTION)
@options.threads
@data_options
def normalize(
    data: list[Path],
    output: Path,
    method: str,
    like: Path | None,
    reading: Reading,
    **preparing: Any,
) -> None:
    """Scale the columns of a table, and turn the categories that you name into 0 and 1."""
    from esom.formats.header import format_of

    with outputs.job("Scaling", output, kind="Table") as (staged,):
        model: Any = None
        if like:
            mapped = format_of(like) == ".wts"
            model = esom.read_map(like) if mapped else esom.read_table(like, stream=True, **reading)
        try:
            table = esom.read_table(data, stream=True, like=model, **reading)
        except SettingsError:
            if like is None:
                raise
            # New rows need not have the label or the ignored columns that TRAIN has.
            reading |= {"label": None, "ignore": ()}
            table = esom.read_table(data, stream=True, like=model, **reading)
        given = options.given({"method": None if method == "none" else method, **preparing})
        esom.write(esom.normalize(table, like=model, **given), staged)


@subcommand(
    "esom select data.lrn --cls data.cls --class 2,3 -o two.lrn",
    "esom select data.csv --map map.wts --outliers 8 --drop -o clean.csv",
    "esom select data.lrn --map map.wts --regions outlines.json -o chosen.cls",
)
@data_argument()
@outputs.output("OUT", "A table of the kept rows, or a .cls with 1 for them and 0 for the others.")
@click.option(
    "--keys",
    type=options.FILE,
    metavar="FILE",
    help="A list of keys, or a .lrn, .cls, .bm or .names with them.",
)
@click.option(
    "--class",
    "in_class",
    multiple=True,
    metavar="CLASSES",
    help="Numbers or names from --cls, from --regions, or else from DATA's label.",
)
@options.shared("--cls")
@options.shared("--regions")
@click.option(
    "--outliers",
    type=float,
    metavar="SCORE",
    help="Rows whose distance from the map has at least this robust z-score; try 8.",
)
@options.shared("--like", "For --outliers.")
@options.shared("--map", "For --regions or --outliers.")
@click.option("--drop", is_flag=True, help="Drop the chosen rows, and keep the others.")
@options.topology
@options.threads
@map_data_options
def select(data: list[Path], output: Path, reading: Reading, **chosen: Any) -> None:
    """Keep or drop the rows that meet all the given criteria."""
    keys, cls, regions, like, map_file = map(chosen.get, ("keys", "cls", "regions", "like", "map"))
    if not map_file:
        options.refuse(["topology", "as_is"], "is for the map of --map")
    from esom.ingest.source import suffix_of

    choose = esom.selection if suffix_of(output) == ".cls" else esom.select
    with outputs.job("Selecting", output, kind="Table Classes") as (staged,):
        model = esom.read_map(map_file, chosen["topology"]) if map_file else None
        result = choose(
            table := esom.read_table(data, train=False, like=model, **reading),
            keys=esom.read_keys(keys, table) if keys else None,
            classes=esom.read_classes(cls) if cls else None,
            regions=esom.read_regions(regions) if regions else None,
            like=esom.read_table(like, like=model, **reading) if like else None,
            map=model,
            **{name: chosen[name] for name in ("in_class", "outliers", "drop")},
        )
        # A pipe gets CSV, as from `convert`, unless that would lose a .lrn's column types.
        piped = str(output) == "-" and ".lrn" not in data[0].name.lower()
        esom.write(result, staged, "csv" if piped else None)


@subcommand("esom shuffle data.csv -o control.csv")
@data_argument()
@outputs.output("OUT", "The shuffled table, in the format of its suffix.")
@options.seed
@options.threads
@data_options
def shuffle(data: list[Path], output: Path, seed: int, reading: Reading) -> None:
    """Shuffle each column by itself, for a control without structure.

    Every column keeps its values and loses its ties to the others. Keys, the label and ignored
    columns stay in place. What an analysis still finds in the result, it finds in noise.
    """
    with outputs.job("Shuffling", output, kind="Table") as (staged,):
        write_table(esom.shuffle(esom.read_table(data, **reading), seed), staged)
