"""`esomtrn`: the Java tool's trainer, translated onto ours."""

import logging
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

import esom
from esom.cli import options, training
from esom.cli.base import launcher
from esom.cli.options import FILE
from esom.cli.outputs import TARGET, inputs
from esom.cli.progress import epoch_progress
from esom.core import java
from esom.formats.atomic import prefixed
from esom.training.choices import ALGORITHMS, COOLINGS, KERNELS, SEARCHES, STARTS
from esom.training.settings import idle

log = logging.getLogger(__name__)

JAVA_START_RADIUS = 24  # on a map of any size


def choice(*flags: str, java_names: dict, ours: Any = (), help: str) -> Callable[..., Any]:
    """An option that takes Java's word for a choice or ours, and gives ours."""
    words = {word: name for name, spelling in java_names.items() for word in spelling.flags}
    words |= {name: name for name in ours}
    return click.option(
        *flags, type=click.Choice(words), callback=lambda _, __, word: words.get(word), help=help
    )


@launcher(
    "esomtrn -l data.lrn -r 100 -c 100",
    "esomtrn --permute --lrn t.lrn --out t.wts -b t.bm --algorithm kbatch -k 0.15 --epochs 20",
)
@click.option("-l", "--lrn", type=FILE, required=True, help="The data.")
@click.option(
    "-o", "--out", type=TARGET, help="The .wts to write.  [default: named after the data]"
)
@click.option("-b", "--bm", type=TARGET, help="The .bm to write.  [default: named after the .wts]")
@click.option("--cls", type=FILE, help="Accepted; classes take no part in training.")
@click.option("-w", "--wts", type=FILE, help="A map to start from.")
@click.option("-r", "--rows", type=int, help="Height of the map.")
@click.option("-c", "--columns", type=int, help="Width of the map.")
@click.option("-e", "--epochs", type=int, help="Passes over the data.")
@choice("-a", "--algorithm", java_names=java.ALGORITHMS, ours=ALGORITHMS, help="The algorithm.")
@click.option("-k", type=float, help="kbatch: the share of the rows in each batch.")
@choice("-g", "--grid", java_names=java.GRIDS, help="Topology and grid distance.")
@click.option("-d", "--dist", "distance", help="euc, man, max, cos, cor, or lP as in l3.")
@choice("-i", "--init", java_names=java.STARTS, ours=STARTS, help="The first weights.")
@choice("-n", "--neighborhood", "kernel", java_names=java.KERNELS, ours=KERNELS, help="The kernel.")
@click.option("-rs", "--start-radius", type=float, help=f"[default: {JAVA_START_RADIUS}]")
@click.option("-re", "--end-radius", type=float, help="In the last epoch.")
@choice(
    "-rc",
    "--cool-radius",
    "radius_cooling",
    java_names=java.COOLINGS,
    ours=COOLINGS,
    help="How the radius falls.",
)
@click.option("--start-learn", "start_rate", type=float, help="The learning rate.")
@click.option("--end-learn", "end_rate", type=float, help="In the last epoch.")
@choice(
    "-lc",
    "--cool-learn",
    "rate_cooling",
    java_names=java.COOLINGS,
    ours=COOLINGS,
    help="How the rate falls.",
)
@choice("-bms", "--bmsearch", "search", java_names={}, ours=SEARCHES, help="The bestmatch search.")
@click.option("-bmc", "--bmconstant", "search_constant", type=int, help="Of a local search.")
@click.option("-p", "--permute", is_flag=True, help="Shuffle the rows each epoch.")
@options.declare(training.CENTER | {"--exact": training.LEARNING["--exact"]})
@options.seed
@options.threads
def command(
    lrn: Path,
    out: Path | None,
    bm: Path | None,
    cls: Path | None,
    wts: Path | None,
    grid: tuple[str, str] | None,
    **given: Any,
) -> None:
    """Train a map, with the flags and defaults of the Java tool. `esom train` offers more."""
    settings = {name: value for name, value in given.items() if value is not None}
    if grid:
        settings["topology"], settings["grid_distance"] = grid
    if distance := settings.get("distance"):
        settings["distance"] = java.by_spelling(java.DISTANCES).get(distance, distance)
    # Pipelines pass flags that their other choices leave without effect, and Java lets them.
    for name, reason in idle(settings).items():
        log.info("The %s.", reason)
        del settings[name]
    settings.setdefault("start_radius", max(JAVA_START_RADIUS, settings.get("end_radius", 0)))
    if not wts:
        settings["normalize"] = "none"
    if cls:
        log.info("Classes take no part in training; `esom umatrix --cls %s` draws them.", cls)
    out = out or lrn.with_suffix(".wts")
    _, usual_bm, umx = prefixed(out, ".wts", ".bm", ".umx")
    with epoch_progress("Starting", "Writing the map") as show:
        esom.train_to_files(
            lambda: nullcontext(esom.read_table(lrn)),
            [out, bm or usual_bm, umx],
            inputs=inputs(),
            from_map=esom.read_map(wts, settings.get("topology")) if wts else None,
            on_epoch=show,
            **settings,
        )
