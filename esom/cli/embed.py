"""`esom embed`"""

from pathlib import Path
from typing import Any

import click

import esom
from esom.cli import options
from esom.cli.base import subcommand
from esom.cli.data import DATA_OPTIONS, data_options, load_data
from esom.cli.reports import aligned
from esom.cli.results import print_report, results_option, write_results
from esom.core.choices import EMBEDDING_STARTS, EMBEDDINGS, LANDMARKS
from esom.formats.atomic import outputs


@subcommand(
    "esom embed map.wts data.lrn -o points.csv",
    "esom embed map.wts data.lrn --method mds --blocks 5 --cls data.cls -o points.png",
)
@options.map_argument
@click.argument("data", type=options.FILE)
@results_option("A table with key, x and y for each row, a .png plot")
@click.option("--method", type=click.Choice(EMBEDDINGS), default="sammon", show_default=True)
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
    help="Above 1, run the map's training again in so many blocks, with a layout after each.",
)
@click.option(
    "--landmarks",
    default=LANDMARKS,
    show_default=True,
    help="Of more winners, so many are laid out, and the others placed among them.",
)
@click.option("--cls", type=options.FILE, help="Colour the plot by these.  [default: DATA's label]")
@click.option("--names", type=options.FILE, help="Label the plot with these.")
@options.seed("Of the start and the landmarks.")
@options.as_json
@options.topology
@data_options
def command(
    map_file: Path,
    data: Path,
    targets: tuple[Path, ...],
    cls: Path | None,
    names: Path | None,
    as_json: bool,
    topology: str | None,
    **given: Any,
) -> None:
    """Lay out the winner neurons in a plane that keeps their distances."""
    from esom.core.labels import classes_for, classes_of

    if (cls or names) and not any(path.suffix.lower() == ".png" for path in targets):
        raise click.UsageError("--cls and --names are for the plot; add -o OUT.png")
    with outputs(targets, [map_file, data, cls, names]) as staged:
        table = load_data(data, **{name: given.pop(name) for name in DATA_OPTIONS})
        classes: esom.Classes | None
        if cls:
            classes = classes_for(esom.read_classes(cls), table)
        else:
            classes = classes_of(table) if table.label else None
        texts = esom.read_names(names) if names else None
        found = esom.embed(esom.read_map(map_file, topology), table, **given)
        write_results(
            staged,
            found.report,
            lambda: found.table,
            lambda: esom.embedding_chart(found, classes, texts),
        )
    print_report(found.report, worded, as_json, targets)


def worded(report: dict[str, Any]) -> str:
    return aligned((k.replace("_", " "), v) for k, v in report.items() if v is not None)
