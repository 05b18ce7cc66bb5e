"""The options that prepare columns and train a map. Unset, each is None."""

import re
from collections.abc import Collection
from typing import Any

import click

from esom.cli.options import SHARED, Options, file, flag, meanings, suggesting, value
from esom.core.choices import GRID_DISTANCES, LATTICES, SCALINGS, TOPOLOGIES
from esom.core.distances import DISTANCES
from esom.training.choices import ALGORITHMS, COOLINGS, KERNELS, PHASES, SEARCHES, SIZES, STARTS
from esom.training.settings import Settings


def _setting(flags: str, kind: type | Collection[str], description: str, **more: Any) -> Options:
    default = getattr(Settings, keyword(flags), None)
    shown = description if default is None else f"{description}  [default: {default}]"
    return {
        flags: value(kind if isinstance(kind, type) else click.Choice(kind), None, shown) | more
    }


def keyword(flags: str) -> str:
    """Of `esom.train`."""
    return flags.split("/")[0].split()[-1].lstrip("-").replace("-", "_")


MAP = {
    **_setting("--rows", int, "The map's height, in neurons."),
    **_setting("--columns", int, "The map's width, in neurons."),
    **_setting("--size", SIZES, f"Choose the size from the data. {meanings(SIZES)}"),
    **_setting("--topology", TOPOLOGIES, "A toroid's opposite edges are joined."),
    **_setting("--lattice", LATTICES, "Square or hexagonal cells."),
    **_setting("--grid-distance", GRID_DISTANCES, "How distance is measured on the grid."),
    **_setting(
        "--distance",
        str,
        "How rows are compared; lP is any Lp norm, as l3 or l1/2.",
        metavar=f"[{'|'.join(DISTANCES)}|lP]",
        shell_complete=suggesting(DISTANCES),
    ),
}
LEARNING = {
    **_setting("--epochs", int, "Passes over the data."),
    **_setting("--phases", PHASES, f"Train in a rough and a fine phase. {meanings(PHASES)}"),
    **_setting("--algorithm", ALGORITHMS, "How to learn; kohonen is other libraries' batch map."),
    **_setting("-k --k", float, "kbatch: the share of the rows in each batch."),
    **_setting(
        "--threshold", float, "hybrid: go online for an epoch if under this share of neurons win."
    ),
    **_setting("--growth-start", int, "gesom: each side at first, in percent."),
    **_setting("--growth-epochs", int, "gesom: epochs until the full size.  [default: all]"),
    **_setting("--init", STARTS, "How the neurons get their first values."),
    **_setting(
        "--kernel",
        KERNELS,
        "How a row's pull fades with distance. gauss is Java's; normal has sigma = radius.",
    ),
    **_setting(
        "--start-radius",
        float,
        "How far a row's pull reaches at first.  [default: just under half the shorter side]",
    ),
    **_setting("--end-radius", float, "The radius in the last epoch."),
    **_setting("--radius-cooling", COOLINGS, "How the radius falls."),
    **_setting("--start-rate", float, "How strongly a row pulls at first (the learning rate)."),
    **_setting("--end-rate", float, "The rate in the last epoch."),
    **_setting("--rate-cooling", COOLINGS, "How the rate falls."),
    **_setting(
        "--search",
        SEARCHES,
        "How bestmatches are searched; all but auto and standard look only nearby.",
    ),
    **_setting("--search-constant", int, "Cells that a local search adds to its range."),
    "--permute/--no-permute": {"help": "Shuffle the rows each epoch.  [default: on]"},
    "--seed": SHARED["--seed"],
    "--exact": flag("Run the textbook algorithm, with no shortcuts."),
}
FROM = {"--from from_file": file("MAP.wts", "Continue this map, on its own grid and scaling.")}
CENTER = {"--center": flag("Shift a toroid so that its densest neuron is at (0, 0).")}


PREPARING_SECTION = "Preparing columns"


def weight_list(
    ctx: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> dict[str, float]:
    """From 'a=2', 'a=2,b=3' or 'a,b=2'."""
    weights = {}
    for each in given:
        if not re.fullmatch(r"[^=]+=[^=,]+(,[^=]+=[^=,]+)*", each):
            raise click.BadParameter(f"expected COLUMNS=FACTOR, as in age=2, not {each!r}")
        for columns, factor in re.findall(r"([^=]+)=([^=,]+),?", each):
            weights[columns] = click.FLOAT(factor, option, ctx)
    return weights


NORMALIZE = {
    "--normalize": value(
        click.Choice([*SCALINGS, "none"]),
        None,
        f"Scale the columns, and store the scaling in the map for new data. {meanings(SCALINGS)}"
        "  [default: z if the columns' spreads differ widely, else none]",
    )
}
PREPARING = {
    "--log": value(
        str,
        "COLUMNS",
        "Take the logarithm of these columns first; name them as for --use.",
        multiple=True,
    ),
    "--arcsinh": value(
        str,
        "COLUMNS",
        "Take arcsinh(x / cofactor) of these columns first; it allows 0 and negative values. "
        "FCS markers get it by default; none turns that off.",
        multiple=True,
    ),
    "--cofactor": value(
        float,
        None,
        "The cofactor: one for all, or one for each --arcsinh. 5 is usual in mass cytometry.  "
        "[default: 1; for FCS files, by the instrument and each marker's noise]",
        multiple=True,
    ),
    "--weight weights": value(
        str,
        "COLUMNS=FACTOR",
        "Multiply columns by a factor after scaling. A category with a weight is trained on.",
        multiple=True,
        callback=weight_list,
    ),
}
