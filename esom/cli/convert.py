"""`esom convert`"""

from pathlib import Path
from typing import Any

import click

import esom
from esom.cli import options, targets
from esom.cli.base import subcommand
from esom.cli.data import Reading, data_options
from esom.cli.progress import doing
from esom.formats.atomic import outputs


@subcommand(
    "esom convert survey.xlsx -o survey.lrn",
    "esom convert data.csv map.bm found.cls -o results.xlsx",
    "esom convert data.csv --fill map.wts -o complete.csv",
)
@click.argument("files", type=options.FILE, nargs=-1, required=True, metavar="IN...")
@targets.output("OUT", "A .lrn, .csv, .tsv, .xlsx, .parquet, .npy, .cls or .names; - for stdout.")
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
@data_options
def command(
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
    from esom.core.rekeying import keyed_like
    from esom.formats.files import READERS
    from esom.formats.lrn import companions
    from esom.formats.source import suffix_of

    suffix = f".{to.lower()}" if to else suffix_of(output) or ".csv"
    tables = [file for file in files if suffix_of(file) not in READERS]
    if not tables:
        options.refuse(["file_column"], "needs a table of data")
    with outputs([output], [*files, fill]) as (staged,), doing("Converting"):
        # Beside a table, the options are the table's; without one they must fit each file.
        values = [esom.read(f, **{} if tables else reading) for f in files if f not in tables]
        if tables:
            data = esom.read_table(tables, train=False, file_column=file_column, **reading)
            values.insert(0, data)
        result: Any
        placed = [value for value in values if isinstance(value, esom.Bestmatches)]
        if suffix == ".bm" and (len(values), len(placed)) == (2, 1) and not fill:
            result = keyed_like(placed[0], next(v for v in values if v is not placed[0]))
        elif not tables and [*map(suffix_of, files)] == [suffix] and not fill:
            result = values[0]
        else:
            result = esom.join(*values, fill=esom.read_map(fill) if fill else None)
        beside: dict[Path, Any] = {}
        if suffix == ".lrn" == suffix_of(output):
            result, beside = companions(result, output)
        with outputs(beside) as paths:
            esom.write(result, staged, suffix[1:])
            for value, path in zip(beside.values(), paths, strict=True):
                esom.write(value, path)
