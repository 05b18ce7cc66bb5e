"""The options that prepare columns; they arrive as `Scaler.fit`'s keywords."""

import re

import click

from esom.cli.options import meanings, value
from esom.core.choices import SCALINGS

SECTION = "Preparing columns"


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
        click.Choice(SCALINGS),
        None,
        f"Scale the columns, and store the scaling in the map for new data. {meanings(SCALINGS)}",
    )
}
OPTIONS = {
    "--log": value(
        str,
        "COLUMNS",
        "Take the logarithm of these columns first; name them as for --use.",
        multiple=True,
    ),
    "--arcsinh": value(
        str,
        "COLUMNS",
        "Take arcsinh(x / cofactor) of these columns first; it allows 0 and negative values.",
        multiple=True,
    ),
    "--cofactor": value(float, None, "Of --arcsinh; 5 is usual in mass cytometry.", default=1.0),
    "--weight weights": value(
        str,
        "COLUMNS=FACTOR",
        "Multiply columns by a factor after scaling.",
        multiple=True,
        callback=weight_list,
    ),
}
