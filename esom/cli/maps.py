"""`esom train`, `project`, `quality` and `compile`."""

import logging
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import click

import esom
from esom.cli import options, outputs, training
from esom.cli.base import subcommand
from esom.cli.data import (
    Reading,
    data_argument,
    map_data_options,
    scheduler_option,
    streamed,
)
from esom.cli.progress import doing, epoch_progress
from esom.cli.reports import aligned, listed, print_report
from esom.errors import SettingsError
from esom.training.settings import CLUSTER_LIMITS, can_stream, suggest_streaming


@subcommand(
    "esom train data.csv -o map",
    "esom train survey.csv --normalize z --rows 30 --columns 40 --topology planar -o map",
    "esom train tetra.lrn --algorithm kbatch --rows 230 --columns 460 --start-radius 50 -o map",
    "esom train parts/ --algorithm kohonen --scheduler local -o map",
)
@data_argument()
@outputs.output("PREFIX", "Write PREFIX.wts, PREFIX.bm and PREFIX.umx.")
@options.declare(training.FROM | training.CENTER)
@click.option(
    "--snapshots",
    type=click.IntRange(min=1),
    metavar="N",
    help="Write PREFIX.e0005.wts and .bm every N-th epoch. A killed run then resumes from "
    "the last of them when it is started again.",
)
@click.option("--snapshot-umx", is_flag=True, help="Write a .umx with each snapshot too.")
@click.option(
    "--sample",
    type=click.IntRange(min=1),
    metavar="N",
    help="Train on N random rows, then place all rows.",
)
@options.threads
@options.device
@scheduler_option
@options.declare(training.MAP, "The map")
@options.declare(training.LEARNING, "Learning")
@options.declare(training.NORMALIZE | training.PREPARING, training.PREPARING_SECTION)
@map_data_options
def train(
    data: list[Path],
    output: Path,
    from_file: Path | None,
    snapshots: int | None,
    snapshot_umx: bool,
    scheduler: str | None,
    reading: Reading,
    **settings: Any,
) -> None:
    """Train a map, on which similar rows lie close together.

    DATA is a table, such as a CSV, Excel, FCS or .lrn file, or a folder of them. Most tables need
    no options. The .wts is the map, the .bm has each row's place on it (its bestmatch), and the
    .umx has the heights of its landscape (the U-matrix).
    """
    if not snapshots:
        options.refuse(["snapshot_umx"], "needs --snapshots")
    settings = options.given(settings)
    streams = "sample" in settings or can_stream(settings)
    if scheduler and (not streams or settings.get("device", "cpu") != "cpu"):
        raise SettingsError(CLUSTER_LIMITS)

    if not from_file:
        options.refuse(["as_is"], "is for the map of --from")
    start = reading["like"] = (
        esom.read_map(from_file, settings.get("topology")) if from_file else None
    )

    def load() -> AbstractContextManager["esom.Table"]:
        if streams:
            return streamed(data, scheduler, reading)
        with suggest_streaming():
            return nullcontext(esom.read_table(data, **reading))

    with epoch_progress("Starting", "Writing the map") as show:
        esom.train_to_files(
            load,
            output,
            inputs=outputs.inputs(),
            from_map=start,
            snapshots=snapshots,
            snapshot_umx=snapshot_umx,
            on_epoch=show,
            **settings,
        )


@subcommand(
    "esom project map.wts new.lrn -o new.bm",
    "esom project map.wts parts/ --scheduler local -o all.bm",
)
@options.map_argument
@data_argument()
@outputs.output("OUT.bm", "The bestmatches to write.")
@options.threads
@options.device
@scheduler_option
@map_data_options
def project(
    map_file: Path,
    data: list[Path],
    output: Path,
    device: str,
    scheduler: str | None,
    reading: Reading,
) -> None:
    """Find each row's place on a map: its bestmatch, the neuron most like it.

    The search is exact. Rows are scaled as the map's training data was.
    """
    with outputs.job("Projecting", output, kind="Bestmatches") as (staged,):
        model = reading["like"] = esom.read_map(map_file)
        with streamed(data, scheduler, reading) as table:
            esom.write(esom.project(model, table, device=device), staged)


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
    "--neighbours",
    default=10,
    show_default=True,
    help="How many neighbours trustworthiness and continuity look at.",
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
@map_data_options
def quality(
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
            model := esom.read_map(map_file, topology),
            esom.read_table(data, stream=True, like=model, **reading),
            esom.read_classes(cls) if cls else None,
            mask=esom.read_mask(mask) if mask else None,
            **settings,
        )
    print_report(report, _worded_quality, as_json)


def _worded_quality(report: dict[str, Any]) -> str:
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


@subcommand("esom compile", "NUMBA_CACHE_DIR=/opt/cache esom compile --distance cosine")
@click.option(
    "--distance",
    multiple=True,
    metavar="NAME",
    help="Compile for this distance too; can be repeated.",
)
def compile(distance: tuple[str, ...]) -> None:
    """Compile ahead of time, so that no later command has to.

    The code goes into NUMBA_CACHE_DIR if that is set, else beside the installed package, else into
    your own cache. The folder is printed. It may be read-only afterwards, and serves processors of
    the same kind as this one.
    """
    with doing("Compiling"):
        logging.getLogger("esom").setLevel(
            logging.ERROR
        )  # the notes would be about the made-up data
        folder = esom.compile_kernels(distance)
    click.echo(folder)
