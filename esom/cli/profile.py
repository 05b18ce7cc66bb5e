"""`esom profile`"""

from pathlib import Path
from typing import Any

import click

import esom
from esom.cli import options, outputs
from esom.cli.base import subcommand
from esom.cli.data import Reading, data_argument, map_data_options
from esom.cli.outputs import CHART, results_option, write_results, write_table
from esom.cli.reports import aligned, cell, print_report, share
from esom.core.choices import HEAT_MAPS

WIDEST = 12  # classes side by side
LONGEST = 40  # variables
FILE_COLUMN = "file of origin"


@subcommand(
    "esom profile data.lrn --cls clusters.cls --json",
    "esom profile cells.csv --cls clusters.cls --by sample -o profile.csv",
    "esom profile cells.csv --cls clusters.cls --map map.wts -o profile.pdf",
    "esom profile samples/ --cls clusters.cls --by-file --counts counts.csv",
)
@data_argument()
@options.cls_or_label
@click.option(
    "--by",
    metavar="COLUMN|FILE",
    help="Count the classes in each sample. Name a column, a .cls or a .names.",
    shell_complete=options.FILE.shell_complete,
)
@click.option(
    "--by-file", is_flag=True, help="Count them in each file of DATA; the default for FCS files."
)
@click.option(
    "--counts",
    type=outputs.TARGET,
    metavar="OUT.csv",
    help="Write each sample's count of each class.",
)
@click.option(
    "--shares",
    type=outputs.TARGET,
    metavar="OUT.csv",
    help="Write each sample's share of each class.",
)
@options.shared("--map", "The heat map takes its scale.  [default: each column from 0 to 1]")
@click.option(
    "--heat-map",
    type=click.Choice(HEAT_MAPS),
    default="medians",
    show_default=True,
    help=options.meanings(HEAT_MAPS),
)
@results_option(f"A table with a row for each class, a heat map as {CHART}", required=False)
@options.as_json
@options.threads
@map_data_options
def profile(
    data: list[Path],
    cls: Path | None,
    by: str | None,
    by_file: bool,
    counts: Path | None,
    shares: Path | None,
    map: Path | None,
    heat_map: str,
    output: tuple[Path, ...],
    as_json: bool,
    reading: Reading,
) -> None:
    """Show which columns mark each class: shares, medians, test values and explained variance."""
    if by_file:
        options.refuse(["by"], "and --by-file exclude each other")
        by = reading["file_column"] = FILE_COLUMN
    if not any(outputs.is_chart(path) for path in output):
        options.refuse(["heat_map"], "is for the picture; add -o OUT.png")
    if not map:
        options.refuse(["as_is"], "is for the map of --map")
    from esom.ingest.source import suffix_of

    samples = by if by and suffix_of(by) in (".cls", ".names") else None
    tables = {relative: path for relative, path in [(False, counts), (True, shares)] if path}
    with outputs.job("Profiling", *output, *tables.values(), kind=outputs.RESULTS) as staged:
        model = esom.read_map(map) if map else None
        report = esom.profile(
            esom.read_table(data, like=model, **reading),
            esom.read_classes(cls) if cls else None,
            by=esom.read(samples) if samples else by,
            map=model,
        )
        for relative, path in zip(tables, staged[len(output) :], strict=True):
            write_table(esom.sample_table(report, relative), path)
        write_results(
            staged[: len(output)],
            report,
            lambda: esom.profile_table(report),
            lambda: esom.profile_chart(report, heat_map),
        )
    print_report(report, worded, as_json, (*output, *tables.values()))


def worded(report: dict[str, Any]) -> str:
    classes, explained = report["classes"], report["explained_by_column"]
    numbers = [each["class"] for each in classes]
    sizes = aligned(
        [("class", "rows", "share"), *((_title(c), c["count"], share(c["share"])) for c in classes)]
    )
    marks = ["marked by", *(cell(" ".join(each["marks"][:6])) for each in classes)]
    parts = [
        f"The classes explain {share(report['explained_variance'])} of the variance.",
        "\n".join(map("  ".join, zip(sizes.splitlines(), marks, strict=True))),
    ]
    if len(classes) <= WIDEST:
        names = sorted(explained, key=lambda name: -(explained[name] or 0))[:LONGEST]
        rows = [[n, share(explained[n]), *(c["test_values"][n] for c in classes)] for n in names]
        parts.append(aligned([["test values", "explained", *numbers], *rows]))
    if len(classes) > WIDEST or len(explained) > LONGEST:
        parts.append("All test values are in --json and -o OUT.csv.")
    if "samples" in report:
        counts = [[name, *row] for name, row in report["samples"].items()]
        parts.append(aligned([["sample \\ class", *numbers], *counts]))
        parts += [
            f"Class {each['class']} comes almost wholly from {cell(', '.join(each['confined_to']))}"
            ": a real difference, or one of staining or batch."
            for each in classes
            if each["confined_to"]
        ]
    return "\n\n".join(parts)


def _title(entry: dict[str, Any]) -> str:
    return ": ".join(dict.fromkeys([str(entry["class"]), entry["name"]]))
