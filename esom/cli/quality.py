"""`esom quality`"""

from pathlib import Path
from typing import Any

import click

import esom
from esom.cli import options
from esom.cli.base import subcommand
from esom.cli.data import Reading, data_argument, data_options
from esom.cli.progress import doing
from esom.cli.reports import aligned, listed, print_report

WIDEST_TABLE = 25  # classes; beyond it only the commonest confusions are listed


@subcommand(
    "esom quality map.wts data.lrn --json",
    "esom quality map.wts new.lrn --cls new.cls --mask mask.cls",
)
@options.map_argument
@data_argument()
@options.shared("--cls", "For purity and a confusion table.  [default: DATA's label]")
@options.shared(
    "--mask", "It is judged against the rows' classes, matched by name or else by overlap."
)
@click.option(
    "--neighbours", default=10, show_default=True, help="For trustworthiness and continuity."
)
@click.option(
    "--sample",
    default=5000,
    show_default=True,
    help="Above this many rows, those two are estimated from a sample.",
)
@options.seed
@options.as_json
@options.topology
@options.threads
@data_options
def command(
    map_file: Path,
    data: list[Path],
    cls: Path | None,
    mask: Path | None,
    as_json: bool,
    topology: str | None,
    reading: Reading,
    **settings: Any,
) -> None:
    """Measure how well a map represents data."""
    with doing("Measuring"):
        report = esom.quality(
            esom.read_map(map_file, topology),
            esom.read_table(data, stream=True, **reading),
            esom.read_classes(cls) if cls else None,
            mask=esom.read_mask(mask) if mask else None,
            **settings,
        )
    print_report(report, worded, as_json)


def worded(report: dict[str, Any]) -> str:
    figures = dict(report)
    sample, confusion = figures.pop("sample"), figures.pop("confusion", None)
    parts = [listed(figures)]
    if sample:
        text = (
            "Trustworthiness and continuity: {scored:,} rows ranked among {among:,}, seed {seed}."
        )
        parts.append(text.format(**sample))
    if confusion:
        names, counts = confusion["names"], confusion["counts"]
        source = "mask" if "accuracy" in report else "majority"
        rows = [[f"class \\ {source}", *names]]
        rows += [[name, *row] for name, row in zip(names, counts, strict=True)]
        if len(names) > WIDEST_TABLE:
            mixed = [
                (names[a], names[b], count)
                for a, row in enumerate(counts)
                for b, count in enumerate(row)
                if count and a != b
            ]
            mixed.sort(key=lambda confused: -confused[2])
            rows = [["class (most confused)", source, "rows"], *map(list, mixed[:WIDEST_TABLE])]
        parts.append(aligned(rows))
    return "\n\n".join(parts)
