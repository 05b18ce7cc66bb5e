"""The options that `normalize` and `train` share; they arrive as `Scaler.fit`'s keywords."""

from collections.abc import Callable
from typing import Any

import click

from esom.core.choices import SCALINGS

PREPARATION = ("log", "arcsinh", "cofactor", "weights")
METHODS = "; ".join(f"{name}: {meaning}" for name, meaning in SCALINGS.items())


def column_list(_ctx: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> list[str]:
    return [column for each in given for column in each.split(",")]


def weight_list(
    ctx: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> dict[str, float]:
    pairs = [each.rpartition("=") for each in column_list(ctx, option, given)]
    if not all(column for column, _, _ in pairs):
        raise click.BadParameter("expected COLUMN=FACTOR, as in age=2")
    return {column: click.FLOAT(factor, option, ctx) for column, _, factor in pairs}


normalize_option = click.option(
    "--normalize",
    type=click.Choice(SCALINGS),
    help=f"Scale the columns, and store the scaling in the map for new data. {METHODS}.",
)
OPTIONS = (
    click.option(
        "--log",
        multiple=True,
        metavar="COLUMNS",
        callback=column_list,
        help="Take the logarithm of these columns first: names or patterns, as in 'CD*,age'.",
    ),
    click.option(
        "--arcsinh",
        multiple=True,
        metavar="COLUMNS",
        callback=column_list,
        help="Take arcsinh(x / cofactor) of these columns first; it allows 0 and negative values.",
    ),
    click.option(
        "--cofactor",
        default=1.0,
        show_default=True,
        help="The cofactor of --arcsinh; 5 is usual in mass cytometry.",
    ),
    click.option(
        "--weight",
        "weights",
        multiple=True,
        metavar="COLUMN=FACTOR",
        callback=weight_list,
        help="Multiply a column by a factor after scaling.",
    ),
)


def preparation_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for option in reversed(OPTIONS):
        command = option(command)
    return command
