"""`esom quality`"""

import json
from pathlib import Path
from typing import Any

import click

import esom
from esom.cli import options
from esom.cli.base import subcommand
from esom.cli.data import data_options, files_argument, stream_data
from esom.cli.reports import aligned

WIDEST_TABLE = 25  # classes; beyond it only the commonest confusions are listed


@subcommand(
    "esom quality map.wts data.lrn --json",
    "esom quality map.wts new.lrn --cls new.cls --mask mask.cls",
)
@options.map_argument
@files_argument()
@click.option(
    "--cls",
    type=options.FILE,
    help="The rows' classes, for purity and a confusion table.  [default: DATA's label]",
)
@click.option("--mask", type=options.FILE, help="Judge this class mask against the rows' classes.")
@click.option(
    "--neighbours", default=10, show_default=True, help="For trustworthiness and continuity."
)
@click.option(
    "--sample",
    default=5000,
    show_default=True,
    help="Above this many rows, those two are estimated from a sample.",
)
@options.seed("Of the sample.")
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
    **given: Any,
) -> None:
    """Measure how well a map represents data."""
    report = esom.quality(
        esom.read_map(map_file, given["topology"]),
        stream_data(data, **given),
        esom.read_classes(cls) if cls else None,
        mask=esom.read_mask(mask) if mask else None,
        **{name: given[name] for name in ("neighbours", "sample", "seed", "threads")},
    )
    click.echo(json.dumps(report, indent=2) if as_json else worded(report))


def worded(report: dict[str, Any]) -> str:
    figures = dict(report)
    sample, confusion = figures.pop("sample"), figures.pop("confusion", None)
    parts = [aligned((name.replace("_", " "), value) for name, value in figures.items())]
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
