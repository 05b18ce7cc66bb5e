"""`esom timeline`"""

from pathlib import Path
from typing import Any

import click

import esom
from esom.cli import options
from esom.cli.base import subcommand
from esom.cli.data import Reading, data_argument, data_options
from esom.cli.progress import doing
from esom.cli.reports import aligned, print_report, share
from esom.cli.results import results_option, write_results
from esom.cli.series import study_options
from esom.core.choices import BLOCK, MOST_STATES, SHUFFLES
from esom.formats.atomic import outputs


@subcommand(
    "esom timeline series.csv --cls states.cls --context stress -o timeline.png",
    "esom timeline diary.csv --cls states.cls --subject person --shuffles 0 -o rows.csv --json",
)
@data_argument()
@options.cls_or_label
@results_option("A .png, a table of the rows' times and classes")
@click.option(
    "--compare",
    default=MOST_STATES,
    show_default=True,
    help="Compare 2 to so many states; 0: none.",
)
@click.option("--shuffles", default=SHUFFLES, show_default=True, help="Of the control; 0: none.")
@click.option(
    "--block", default=BLOCK, show_default=True, help="Rows that a shuffle keeps together."
)
@options.as_json
@study_options
@options.threads
@data_options
def command(
    data: list[Path],
    cls: Path | None,
    output: tuple[Path, ...],
    as_json: bool,
    reading: Reading,
    **settings: Any,
) -> None:
    """Follow classes over time, and test whether the series has phases at all.

    DATA is the raw series. The comparison and the control redo the work of `esom states`, so give
    them its options.
    """
    if not settings["shuffles"]:
        options.refuse(["block"], "is for the control, which --shuffles 0 leaves out")
    with outputs(output, [*data, cls]) as staged, doing("Following the classes"):
        table = esom.read_table(data, **reading)
        found = esom.timeline(table, esom.read_classes(cls) if cls else None, **settings)
        write_results(staged, found.report, lambda: found.table, lambda: esom.timeline_chart(found))
    print_report(found.report, worded, as_json, output)


def worded(report: dict[str, Any]) -> str:
    numbers = report["classes"]
    titles = [
        "class",
        "share",
        "visits",
        "mean rows",
        f"mean time ({report['time_unit']})",
        "expected rows",
    ]
    stays = zip(
        report["names"], map(share, report["shares"]), *report["dwell"].values(), strict=True
    )
    moves = zip(numbers, report["transitions"]["probabilities"], strict=True)
    parts = [
        aligned([titles, *stays]),
        aligned([["from \\ to", *numbers], *([number, *map(share, row)] for number, row in moves)]),
    ]
    if subjects := report.get("subjects"):
        order = report["subject_tree"]["order"]
        rows = ([name, *map(share, subjects[name]["shares"])] for name in order)
        parts.append(aligned([["subject \\ class", *numbers], *rows]))
    if comparison := report.get("comparison"):
        shares = ("explained_variance", "explained_raw", "least_share")
        titles = ["states", "explained", "of raw", "least share", "least |TV|", "mean run"]
        counts = [
            [
                row["states"],
                *(share(row[key]) for key in shares),
                row["least_test_value"],
                row["mean_run"],
            ]
            for row in comparison["counts"]
        ]
        parts.append(f"{aligned([titles, *counts])}\nSuggested: {comparison['suggested']} states.")
    if control := report.get("control"):
        text = "Control, {states} states and {shuffles} shuffles. Verdict: {verdict}: {reason}."
        parts.append(text.format(**control))
    return "\n\n".join(parts)
