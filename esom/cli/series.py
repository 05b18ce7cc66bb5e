"""The options that the commands for time series share."""

from collections.abc import Callable
from typing import Any

import click

from esom.cli import options
from esom.cli.data import data_options
from esom.core.choices import WINDOW


def series_options(command: Callable[..., Any]) -> Callable[..., Any]:
    window = click.option(
        "--window",
        default=WINDOW,
        show_default=True,
        help="Of the smoother: a share of a subject's rows or, above 1, a number of rows.",
    )
    time = click.option(
        "--time",
        metavar="COLUMN",
        help="Numbers or ISO dates.  [default: a column called t, time or date; else row order]",
    )
    subject = click.option(
        "--subject", metavar="COLUMN", help="Whose series a row is of; nothing crosses two."
    )
    return window(time(subject(data_options(command))))


def study_options(command: Callable[..., Any]) -> Callable[..., Any]:
    context = click.option(
        "--context",
        metavar="COLUMN",
        help="A variable to draw the states against, not to train on.",
    )
    apart = click.option(
        "--apart", is_flag=True, help="Scale and cluster each subject alone, then match the states."
    )
    return context(apart(options.seed("Of maps and shuffles.")(series_options(command))))
