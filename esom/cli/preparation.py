"""The options that `normalize` and `train` share; they arrive as `Scaler.fit`'s keywords."""

import re
from collections.abc import Callable
from typing import Any

import click

from esom.core.choices import SCALINGS

METHODS = "; ".join(f"{name}: {meaning}" for name, meaning in SCALINGS.items())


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
        help="Take the logarithm of these columns first; name them as for --use.",
    ),
    click.option(
        "--arcsinh",
        multiple=True,
        metavar="COLUMNS",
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
        metavar="COLUMNS=FACTOR",
        callback=weight_list,
        help="Multiply columns by a factor after scaling.",
    ),
)


def preparation_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for option in reversed(OPTIONS):
        command = option(command)
    return command
