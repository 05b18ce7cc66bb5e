"""`esom cluster`"""

from pathlib import Path
from typing import Any

import click

import esom
from esom.cli import options, outputs
from esom.cli.base import subcommand
from esom.cli.data import Reading, data_argument, map_data_options
from esom.cli.reports import print_report
from esom.core.choices import CLUSTERINGS
from esom.formats import atomic

LISTED_BORDERS = 20


@subcommand(
    "esom cluster map.wts data.csv -o found",
    "esom cluster map.wts data.csv -o found --clusters 5 --min-size 20 --json",
)
@options.map_argument
@data_argument()
@outputs.output("PREFIX", "Write the rows' classes to PREFIX.cls and the mask to PREFIX.mask.cls.")
@click.option(
    "--clusters",
    type=click.IntRange(min=1),
    metavar="K",
    help="Ask for K clusters.  [default: the clearest number]",
)
@click.option(
    "--min-size",
    type=click.IntRange(min=1),
    default=1,
    metavar="ROWS",
    help="Treat smaller clusters as outliers (class 0).",
)
@click.option(
    "--min-strength",
    type=float,
    metavar="S",
    help="Split at every border this strong. Chance reaches about 1, a clear border about 2.",
)
@click.option(
    "--method",
    type=click.Choice(tuple(CLUSTERINGS)),
    default="borders",
    show_default=True,
    help=options.meanings(CLUSTERINGS),
)
@options.shared("--bm", "Giving it saves time.")
@options.shared("--radius", "Only ustarc uses it.")
@options.shared("--percentile")
@options.as_json
@options.topology
@options.threads
@map_data_options
def cluster(
    map_file: Path,
    data: list[Path],
    output: Path,
    bm: Path | None,
    as_json: bool,
    topology: str | None,
    reading: Reading,
    **settings: Any,
) -> None:
    """Find the clusters on a map, and how many there are.

    Clusters are numbered from 1 by falling size, and outliers get class 0. Data without cluster
    structure is one class. `esom classify` applies the mask to new data.
    """
    paths = atomic.prefixed(output, ".cls", ".mask.cls")
    with outputs.job("Clustering", *paths) as (classes, mask):
        model = esom.read_map(map_file, topology=topology)
        known = esom.read_bestmatches(bm) if bm else None
        found = esom.cluster(
            model, esom.read_table(data, like=model, **reading), bestmatches=known, **settings
        )
        esom.write(found.classes, classes)
        esom.write(found.mask, mask)
    print_report(found.report, worded, as_json)


def worded(report: dict[str, Any]) -> str:
    lines = [] if report["structure"] else ["No cluster structure was found."]
    lines.append("class     rows")
    lines += [f"{number:>5} {size:>8}" for number, size in enumerate(report["sizes"], 1)]
    if report["outliers"]:
        lines.append(f"{0:>5} {report['outliers']:>8}  outliers")
    if others := [level for level in report["levels"] if level["clusters"] != report["clusters"]]:
        listed = ", ".join("{clusters} ({score:.2f})".format(**level) for level in others)
        lines.append(f"\nOther good values of --clusters (the best scores 1): {listed}")
    if borders := report["borders"]:
        lines.append("\n   border  strength   ridge  evidence")
    for border in borders[:LISTED_BORDERS]:
        pair = "{} | {}".format(*border["between"])
        lines.append("{:>9} {strength:>9.1f} {ridge:>7.1f}  {evidence}".format(pair, **border))
    if len(borders) > LISTED_BORDERS:
        lines.append(f"and {len(borders) - LISTED_BORDERS} stronger borders, which --json lists")
    return "\n".join(lines)
