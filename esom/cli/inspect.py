"""`esom inspect`"""

import math
import shlex
from pathlib import Path
from typing import Any

import click

import esom
from esom.cli import options, outputs
from esom.cli.base import subcommand
from esom.cli.data import Reading, data_argument, data_options
from esom.cli.reports import aligned, cell, print_report

FIGURES = ("min", "median", "max", "mean")
MOST_PAIRS = 20


@subcommand("esom inspect data.csv", "esom inspect data.csv --json -o data.png")
@data_argument()
@outputs.output("OUT.png", f"Draw histograms and correlations, as {outputs.CHART}.", required=False)
@click.option(
    "--correlation",
    default=0.9,
    show_default=True,
    help="List the pairs of columns that are at least this strongly correlated.",
)
@options.as_json
@options.threads
@data_options
def inspect(
    data: list[Path], output: Path | None, correlation: float, as_json: bool, reading: Reading
) -> None:
    """Show distributions, gaps, outliers and correlations, and suggest how to prepare the data."""
    with outputs.job("Inspecting", *([output] if output else []), kind="Chart") as staged:
        table = esom.read_table(data, **reading)
        report = esom.inspect(table, correlation=correlation)
        if staged:
            esom.write(esom.inspection_chart(table, report), staged[0])
    print_report(report, lambda report: worded(report, correlation), as_json)


def worded(report: dict[str, Any], correlation: float) -> str:
    parts = []
    if report["columns"]:
        titles = ("column", "missing", *FIGURES, "sd", "skew", "outliers", "distribution", "try")
        parts.append(aligned([titles, *map(column_row, report["columns"])]))
    for each in report["categories"]:
        levels = ", ".join(f"{level} ({count})" for level, count in each["commonest"].items())
        more = ", ..." * (each["distinct"] > len(each["commonest"]))
        text = f"{each['name']}: {each['distinct']} levels, {percent(each['missing'])} missing"
        parts.append(cell(f"{text}: {levels}{more}"))
    pairs = [
        (f"{pair['first']} and {pair['second']}", f"{pair['correlation']:.3f}")
        for pair in report["correlated"]
    ]
    more = f"\nand {len(pairs) - MOST_PAIRS} more (see --json)" * (len(pairs) > MOST_PAIRS)
    parts.append(
        aligned([("correlated pair", "r"), *pairs[:MOST_PAIRS]]) + more
        if pairs
        else f"No pair of columns has a correlation of {correlation:g} or stronger."
    )
    return "\n\n".join([*parts, cell(f"Suggested for esom train: {advice(report['suggested'])}")])


def column_row(column: dict[str, Any]) -> list[Any]:
    if not column["distinct"]:
        return [column["name"], "100%", *[None] * (len(FIGURES) + 3), "", column["suggested"]]
    # An offset, as in timestamps, takes digits of its own.
    offset = abs(column["mean"]) / column["sd"] if column["sd"] else 0
    digits = 4 + int(math.log10(offset)) if offset > 100 else 4
    return [
        column["name"],
        percent(column["missing"]),
        *(f"{column[figure]:.{digits}g}" for figure in FIGURES),
        column["sd"],
        f"{column['skew']:z.1f}",
        column["outliers"],
        sparkline(column["histogram"]),
        column["suggested"] or "",
    ]


def percent(share: float) -> str:
    return f"{100 * share:.3g}%"


def sparkline(histogram: list[int]) -> str:
    """Two bins a letter; only empty ones are blank."""
    counts = [sum(histogram[at : at + 2]) for at in range(0, len(histogram), 2)]
    return "".join(" ▁▂▃▄▅▆▇█"[math.ceil(8 * count / max(counts))] for count in counts)


def advice(suggested: dict[str, Any]) -> str:
    words = ["--normalize", suggested["normalize"]]
    for option in "log", "arcsinh", "ignore":
        names = suggested[option]
        for group in names if "," in "".join(names) else filter(None, [",".join(names)]):
            words += [f"--{option}", group]
    return shlex.join(words)
