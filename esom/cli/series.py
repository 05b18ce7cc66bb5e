"""`esom smooth`, `states` and `timeline`."""

from pathlib import Path
from typing import Any

import click

import esom
from esom.cli import options, outputs
from esom.cli.base import subcommand
from esom.cli.data import Reading, data_argument, data_options
from esom.cli.options import SHARED, declare, value
from esom.cli.outputs import results_option, write_results, write_table
from esom.cli.reports import aligned, print_report, share
from esom.core.choices import BLOCK, MOST_STATES, SHUFFLES, WINDOW

SERIES = {
    "--window": value(
        float,
        None,
        "How widely to smooth: a share of a subject's rows or, above 1, a number of rows.",
        default=WINDOW,
    ),
    "--time": value(
        str,
        "COLUMNS",
        "Each row's time: a number, a date and time, or year, month, day and hour.  [default: the "
        "dates, or a column called t or time; else row order]",
    ),
    "--time-format": value(str, "FORMAT", "How to read ambiguous dates, as in '%d/%m/%Y %H:%M'."),
    "--subject": value(str, "COLUMN", "The column that tells one subject's series from another's."),
}
STUDY = {
    "--context": value(str, "COLUMN", "A variable to draw the states against, not to train on."),
    "--apart": {
        "is_flag": True,
        "default": False,
        "help": "Scale and cluster each subject alone, then match the states.",
    },
    "--seed": SHARED["--seed"],
}
series_options = declare(SERIES)
study_options = declare(SERIES | STUDY)


@subcommand(
    "esom smooth series.csv -o smooth.csv",
    "esom smooth diary.csv --time day --subject person --window 0.3 -o smooth.csv",
)
@data_argument()
@outputs.output("OUT", "The same rows and columns, in the format of its suffix.")
@series_options
@options.threads
@data_options
def smooth(data: list[Path], output: Path, reading: Reading, **settings: Any) -> None:
    """Smooth each column of numbers over time by LOESS, and fill its gaps."""
    with outputs.job("Smoothing", output, kind="Table") as (staged,):
        write_table(esom.smooth(esom.read_table(data, **reading), **settings), staged)


@subcommand(
    "esom states series.csv -o states.cls",
    "esom states diary.csv --subject person --context stress --count 4 -o states.cls",
)
@data_argument()
@outputs.output("OUT.cls", "The state of each row.")
@click.option("--count", type=int, help="The number of states.  [default: chosen from 2 to 8]")
@study_options
@options.threads
@data_options
def states(data: list[Path], output: Path, reading: Reading, **settings: Any) -> None:
    """Find the states that a time series passes through.

    The raw series is smoothed, scaled and clustered with a tiny map. --window 0 leaves out the
    smoothing.
    """
    with outputs.job("Finding states", output, kind="Classes") as (staged,):
        esom.write(esom.states(esom.read_table(data, **reading), **settings), staged)


@subcommand(
    "esom timeline series.csv --cls states.cls --context stress -o timeline.png",
    "esom timeline diary.csv --cls states.cls --subject person --shuffles 0 -o rows.csv --json",
)
@data_argument()
@options.cls_or_label
@results_option(f"A chart as {outputs.CHART}, a table of the rows' times and classes")
@click.option(
    "--compare",
    default=MOST_STATES,
    show_default=True,
    help="Compare from 2 up to this many states; 0 skips that.",
)
@click.option(
    "--shuffles",
    default=SHUFFLES,
    show_default=True,
    help="Shuffled series in the control; 0 skips it.",
)
@click.option(
    "--block", default=BLOCK, show_default=True, help="Rows that a shuffle keeps together."
)
@options.as_json
@study_options
@options.threads
@data_options
def timeline(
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
    with outputs.job("Following the classes", *output, kind=outputs.RESULTS) as staged:
        table = esom.read_table(data, **reading)
        found = esom.timeline(table, esom.read_classes(cls) if cls else None, **settings)
        write_results(staged, found.report, lambda: found.table, lambda: esom.timeline_chart(found))
    print_report(found.report, _worded_timeline, as_json, output)


def _worded_timeline(report: dict[str, Any]) -> str:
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
