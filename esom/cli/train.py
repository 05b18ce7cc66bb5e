"""`esom train`"""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import click

import esom
from esom.cli import options, preparation, targets, training
from esom.cli.base import subcommand
from esom.cli.data import Reading, data_argument, data_options, scheduler_option, streamed
from esom.cli.map_files import SUFFIXES, train_to_files
from esom.core.errors import SettingsError
from esom.training.streaming import CLUSTER_LIMITS, can_stream, ways_out


@subcommand(
    "esom train data.lrn -o map",
    "esom train survey.csv --normalize z --rows 30 --columns 40 --topology planar -o map",
    "esom train tetra.lrn --algorithm kbatch --rows 230 --columns 460 --start-radius 50 -o map",
    "esom train parts/ --algorithm kohonen --scheduler local -o map",
)
@data_argument()
@targets.output("PREFIX", "Write PREFIX.wts, PREFIX.bm and PREFIX.umx.")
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
    "--sample", type=click.IntRange(min=1), metavar="N", help="Train on N random rows; project all."
)
@options.threads
@options.device
@scheduler_option
@options.declare(training.MAP, "The map")
@options.declare(training.LEARNING, "Learning")
@options.declare(preparation.NORMALIZE | preparation.OPTIONS, preparation.SECTION)
@data_options
def command(
    data: list[Path],
    output: Path,
    from_file: Path | None,
    snapshots: int | None,
    snapshot_umx: bool,
    scheduler: str | None,
    reading: Reading,
    **settings: Any,
) -> None:
    """Train a map.

    The defaults are the Java tool's, with permuting on.
    """
    if not snapshots:
        options.refuse(["snapshot_umx"], "needs --snapshots")
    settings = options.given(settings)
    streams = "sample" in settings or can_stream(settings)
    if scheduler and (not streams or settings.get("device", "cpu") != "cpu"):
        raise SettingsError(CLUSTER_LIMITS)

    def load() -> AbstractContextManager["esom.Table"]:
        if streams:
            return streamed(data, scheduler, reading)
        with ways_out():
            return nullcontext(esom.read_table(data, **reading))

    files = targets.prefixed(output, *SUFFIXES)
    train_to_files(load, settings, files, data, from_file, snapshots, snapshot_umx)
