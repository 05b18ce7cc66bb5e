"""`esom embed`"""

from pathlib import Path
from typing import Any

import click

import esom
from esom.cli import options, outputs
from esom.cli.base import subcommand
from esom.cli.data import Reading, data_argument, map_data_options
from esom.cli.outputs import results_option, write_results
from esom.cli.reports import listed, print_report
from esom.core.choices import EMBEDDING_STARTS, EMBEDDINGS, LANDMARKS


@subcommand(
    "esom embed map.wts data.lrn -o points.csv",
    "esom embed map.wts data.lrn --method mds --blocks 5 --cls data.cls -o points.png",
)
@options.map_argument
@data_argument()
@results_option(f"A table with key, x and y for each row, a plot as {outputs.CHART}")
@click.option(
    "--method",
    type=click.Choice(EMBEDDINGS),
    default="sammon",
    show_default=True,
    help="sammon keeps small distances best; mds weighs all alike.",
)
@click.option(
    "--init",
    type=click.Choice(EMBEDDING_STARTS),
    default="pca",
    show_default=True,
    help="The first layout; variance takes the two columns that vary most.",
)
@click.option(
    "--blocks",
    default=1,
    show_default=True,
    help="Train again in this many stages, and refine the layout after each.",
)
@click.option(
    "--landmarks",
    default=LANDMARKS,
    show_default=True,
    help="Lay out at most this many neurons, and place the others among them.",
)
@options.shared("--cls", "It colours the dot.  [default: DATA's label]")
@options.shared("--names", "Written on the plot.")
@options.seed
@options.as_json
@options.topology
@options.threads
@map_data_options
def embed(
    map_file: Path,
    data: list[Path],
    output: tuple[Path, ...],
    cls: Path | None,
    names: Path | None,
    as_json: bool,
    topology: str | None,
    reading: Reading,
    **settings: Any,
) -> None:
    """Plot how far apart the clusters are, by laying out the neurons that hold rows."""
    from esom.core.align import classes_for
    from esom.core.classes import classes_of

    if not any(outputs.is_chart(path) for path in output):
        options.refuse(["cls", "names"], "is for the plot; add -o OUT.png")
    with outputs.job("Laying out", *output, kind=outputs.RESULTS) as staged:
        model = esom.read_map(map_file, topology)
        table = esom.read_table(data, like=model, **reading)
        classes: esom.Classes | None
        if cls:
            classes = classes_for(esom.read_classes(cls), table)
        else:
            classes = classes_of(table) if table.label else None
        texts = esom.read_names(names) if names else None
        found = esom.embed(model, table, **settings)
        write_results(
            staged,
            found.report,
            lambda: found.table,
            lambda: esom.embedding_chart(found, classes, texts),
        )
    print_report(found.report, listed, as_json, output)
