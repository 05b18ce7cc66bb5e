"""`esom profile`"""

from pathlib import Path
from typing import Any

import click

import esom
from esom.cli import options, outputs
from esom.cli.base import subcommand
from esom.cli.data import Reading, data_argument, data_options
from esom.cli.outputs import results_option, write_results
from esom.cli.reports import aligned, cell, print_report, share

WIDEST = 12  # classes side by side
LONGEST = 40  # variables
FILE_COLUMN = "file of origin"


@subcommand(
    "esom profile data.lrn --cls clusters.cls --json",
    "esom profile cells.csv --cls clusters.cls --by sample -o profile.csv -o profile.png",
    "esom profile samples/ --cls clusters.cls --by-file",
)
@data_argument()
@options.cls_or_label
@click.option(
    "--by",
    metavar="COLUMN|FILE",
    help="Count the classes in each sample, which a column, a .cls or a .names gives.",
    shell_complete=options.FILE.shell_complete,
)
@click.option("--by-file", is_flag=True, help="Or in each of DATA's files.")
@results_option("A table with a row for each class, a .png of the test values", required=False)
@options.as_json
@options.threads
@data_options
def profile(
    data: list[Path],
    cls: Path | None,
    by: str | None,
    by_file: bool,
    output: tuple[Path, ...],
    as_json: bool,
    reading: Reading,
) -> None:
    """Tell what marks each class: shares, test values and explained variance."""
    if by_file:
        options.refuse(["by"], "and --by-file exclude each other")
        by = reading["file_column"] = FILE_COLUMN
    samples = by if by and by.lower().removesuffix(".gz").endswith((".cls", ".names")) else None
    with outputs.job("Profiling", *output, kind=outputs.RESULTS) as staged:
        report = esom.profile(
            esom.read_table(data, **reading),
            esom.read_classes(cls) if cls else None,
            by=esom.read(samples) if samples else by,
        )
        write_results(
            staged, report, lambda: esom.profile_table(report), lambda: esom.profile_chart(report)
        )
    print_report(report, worded, as_json, output)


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
    return "\n\n".join(parts)


def _title(entry: dict[str, Any]) -> str:
    return ": ".join(dict.fromkeys([str(entry["class"]), entry["name"]]))
