"""`esom timeline`"""

from pathlib import Path
from typing import Any

import click

import esom
from esom.cli import options
from esom.cli.base import subcommand
from esom.cli.data import DATA_OPTIONS, load_data
from esom.cli.reports import aligned, share
from esom.cli.results import print_report, results_option, write_results
from esom.cli.series import study_options
from esom.core.choices import BLOCK, MOST_STATES, SHUFFLES
from esom.formats.atomic import outputs


@subcommand(
    "esom timeline series.csv --cls states.cls --context stress -o timeline.png",
    "esom timeline diary.csv --cls states.cls --subject person --shuffles 0 -o rows.csv --json",
)
@click.argument("data", type=options.FILE)
@click.option("--cls", type=options.FILE, help="The rows' classes.  [default: DATA's label]")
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
def command(
    data: Path, cls: Path | None, targets: tuple[Path, ...], as_json: bool, **given: Any
) -> None:
    """Follow classes over time, and test whether the series has phases at all.

    DATA is the raw series. The comparison and the control redo the work of `esom states`, so give
    them its options.
    """
    with outputs(targets, [data, cls]) as staged:
        table = load_data(data, **{name: given.pop(name) for name in DATA_OPTIONS})
        found = esom.timeline(table, esom.read_classes(cls) if cls else None, **given)
        write_results(staged, found.report, lambda: found.table, lambda: esom.timeline_chart(found))
    print_report(found.report, worded, as_json, targets)


def worded(report: dict[str, Any]) -> str:
    numbers = report["classes"]
    titles = [
        "class",
        "share",
        "visits",
        "mean rows",
        f"mean {report['time_unit']}",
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
