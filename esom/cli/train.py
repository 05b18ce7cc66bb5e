"""esom train"""

from collections.abc import Callable, Collection
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

import esom
from esom.cli import options
from esom.cli.base import subcommand
from esom.cli.data import (
    DATA_OPTIONS,
    data_options,
    files_argument,
    load_data,
    opened_data,
    scheduler_option,
)
from esom.cli.map_files import MapFiles, train_to_files
from esom.cli.preparation import normalize_option, preparation_options
from esom.core.choices import DISTANCES, GRID_DISTANCES, LATTICES, TOPOLOGIES
from esom.training.choices import ALGORITHMS, COOLINGS, KERNELS, PHASES, SEARCHES, SIZES, STARTS
from esom.training.settings import Settings
from esom.training.streaming import CLUSTER_LIMITS, can_stream, ways_out


def setting(name: str, kind: type | Collection[str], description: str, **more: Any) -> Callable:
    """An option that is None unless given, so that `Settings` alone holds the defaults."""
    default = getattr(Settings, name.replace("-", "_"), None)
    return click.option(
        f"--{name}",
        *more.pop("aliases", ()),
        type=kind if isinstance(kind, type) else click.Choice(kind),
        help=description if default is None else f"{description}  [default: {default}]",
        **more,
    )


def meanings(choices: dict[str, str]) -> str:
    return "; ".join(f"{name}: {meaning}" for name, meaning in choices.items())


@subcommand(
    "esom train data.lrn -o map",
    "esom train survey.csv --normalize z --rows 30 --columns 40 --topology planar -o map",
    "esom train tetra.lrn --algorithm kbatch --rows 230 --columns 460 --start-radius 50 -o map",
    "esom train parts/ --algorithm kohonen --scheduler local -o map",
)
@files_argument()
@options.output("PREFIX", "Write PREFIX.wts, PREFIX.bm and PREFIX.umx.")
@setting("rows", int, "Height of the map.")
@setting("columns", int, "Width of the map.")
@setting("size", SIZES, f"From the data, in place of those two. {meanings(SIZES)}.")
@setting("topology", TOPOLOGIES, "A toroid's opposite edges are joined.")
@setting("lattice", LATTICES, "Square or hexagonal cells.")
@setting("grid-distance", GRID_DISTANCES, "Between neurons on the map.")
@setting(
    "distance",
    str,
    "Between rows and neurons; lP is any Lp norm, as l3 or l1/2.",
    metavar=f"[{'|'.join(DISTANCES)}|lP]",
)
@setting("epochs", int, "Passes over the data.")
@setting("phases", PHASES, f"Set a rough and a fine phase from the data. {meanings(PHASES)}.")
@setting("algorithm", ALGORITHMS, "kohonen is the batch map of other SOM libraries.")
@setting("k", float, "kbatch: the share of the rows in each batch.", aliases=["-k"])
@setting("threshold", float, "hybrid: go online for an epoch if under this share of neurons win.")
@setting("init", STARTS, "The first weights.")
@setting("kernel", KERNELS, "gauss is the Java tool's; normal is a Gaussian with sigma = radius.")
@setting("start-radius", float, "Of the kernel.  [default: just under half the shorter side]")
@setting("end-radius", float, "In the last epoch.")
@setting("radius-cooling", COOLINGS, "How the radius falls.")
@setting("start-rate", float, "The learning rate.")
@setting("end-rate", float, "In the last epoch.")
@setting("rate-cooling", COOLINGS, "How the rate falls.")
@setting("search", SEARCHES, "For bestmatches; all but auto and standard are local.")
@setting("search-constant", int, "Cells that a local search adds to its range.")
@click.option(
    "--permute/--no-permute", default=True, help="Shuffle rows each epoch.  [default: on]"
)
@setting("seed", int, "The same seed gives the same files.")
@click.option("--exact", is_flag=True, help="Run the textbook algorithm, with no shortcuts.")
@click.option(
    "--from",
    "from_file",
    type=options.FILE,
    metavar="MAP.wts",
    help="Continue this map, on its own grid and scaling.",
)
@click.option("--center", is_flag=True, help="Roll a toroid's densest neuron to (0, 0).")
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
@normalize_option
@preparation_options
@data_options
def command(
    data: list[Path],
    output: Path,
    from_file: Path | None,
    snapshots: int | None,
    snapshot_umx: bool,
    scheduler: str | None,
    **settings: Any,
) -> None:
    """Train a map.

    The defaults are the Java tool's, with permuting on.
    """
    if snapshot_umx and not snapshots:
        raise click.UsageError("--snapshot-umx needs --snapshots")
    reading = {name: settings.pop(name) for name in DATA_OPTIONS}
    source = click.get_current_context().get_parameter_source
    settings = {k: v for k, v in settings.items() if source(k) != click.ParameterSource.DEFAULT}

    streams = "sample" in settings or can_stream(settings)
    if scheduler and (not streams or settings.get("device", "cpu") != "cpu"):
        raise click.UsageError(CLUSTER_LIMITS)
    stack = ExitStack()

    def load() -> tuple["esom.Table", dict[str, Any]]:
        start = esom.read_map(from_file, settings.get("topology")) if from_file else None
        if streams:
            opened = opened_data(data, scheduler, settings.get("threads"), **reading)
            return stack.enter_context(opened), settings | {"from_map": start}
        with ways_out():
            return load_data(data, **reading), settings | {"from_map": start}

    with stack:
        train_to_files(load, MapFiles.named(output), [*data, from_file], snapshots, snapshot_umx)
