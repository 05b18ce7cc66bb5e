"""Arguments and options that several commands take, and the means to declare them once."""

from collections.abc import Callable, Collection, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import click

from esom.cli.base import Option
from esom.core.choices import DENSITY_PERCENTILE, DEVICES, TOPOLOGIES
from esom.errors import SettingsError
from esom.kernels.devices import check_device

Decorator = Callable[[Callable[..., Any]], Any]
# The keywords of `click.option`, by its flags and name with blanks between them.
Options = dict[str, dict[str, Any]]

# A missing file is bad input, not bad usage, so the readers report it and click does not.
FILE = click.Path(path_type=Path, readable=False)


def declare(table: Options, section: str = "Options") -> Decorator:
    """Give a command these options. One that is not set is None, unless it has a default."""

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for names, settings in reversed(table.items()):
            if not settings.get("required"):  # click would take a default for the missing value
                settings = {"default": () if settings.get("multiple") else None} | settings
            command = click.option(*names.split(), cls=Option, section=section, **settings)(command)
        return command

    return decorate


def value(kind: Any, metavar: str | None, description: str, **more: Any) -> dict[str, Any]:
    shown = {"show_default": True} if "default" in more else {}
    return {"type": kind, "metavar": metavar, "help": description} | shown | more


def flag(description: str) -> dict[str, Any]:
    return {"is_flag": True, "help": description}


def suggesting(words: Collection[str]) -> Callable[..., list[str]]:
    """Shell completion for an option that takes these words, and others too."""
    return lambda ctx, param, start: [word for word in words if word.startswith(start)]


def meanings(choices: Mapping[str, str]) -> str:
    return "; ".join(f"{name}: {meaning}" for name, meaning in choices.items()) + "."


def given(values: dict[str, Any]) -> dict[str, Any]:
    """Those that the user set, so that the API can tell them from its defaults."""
    source = click.get_current_context().get_parameter_source
    return {k: v for k, v in values.items() if source(k) != click.ParameterSource.DEFAULT}


def refuse(names: Collection[str], reason: str) -> None:
    """Refuse the first of these options that the user set, since it would do nothing."""
    idle = given(dict.fromkeys(names))
    for option in click.get_current_context().command.params:
        if option.name in idle:
            raise SettingsError(f"{option.opts[-1]} {reason}")


def _usable(ctx: click.Context, param: click.Parameter, device: str | None) -> str | None:
    """Refuse a device that is not there before any data is read."""
    try:
        check_device(device if device and not ctx.resilient_parsing else "cpu")
    except SettingsError as error:
        raise click.UsageError(str(error), ctx) from error
    return device


file = partial(value, FILE)
SHARED: Options = {
    "--data": file("DATA", "The table of data."),
    "--bm": file("ROWS.bm", "Each row's place on the map (its bestmatch)."),
    "--cls": file("ROWS.cls", "Each row's class."),
    "--names": file("ROWS.names", "Each row's name."),
    "--mask": file("MASK.cls", "A class for each neuron."),
    "--regions": file("OUTLINES.json", "Outlines on the map, as the explorer saves them."),
    "--map": file("MAP.wts", "A trained map."),
    "--like": file("TRAIN", "The training table, to compare DATA with."),
    "--topology": value(
        click.Choice(TOPOLOGIES),
        None,
        "Whether the map's edges are joined (toroid).  [default: from its file]",
    ),
    "--radius": value(float, "R", "Measure density as the rows within this distance."),
    "--percentile": value(
        float,
        "P",
        f"Set that radius to this percentile of all distances.  [default: {DENSITY_PERCENTILE}]",
    ),
    "--seed": value(click.IntRange(min=0), "N", "The same seed gives the same result.", default=0),
    # `Command` applies it to all that the command does.
    "--threads": value(
        click.IntRange(min=1), "N", "Threads to use; the result is the same.  [default: all cores]"
    ),
    "--device": value(
        click.Choice(DEVICES), None, "Use cuda for an NVIDIA GPU.", default="cpu", callback=_usable
    ),
}


def for_use(name: str, use: str, **more: Any) -> dict[str, Any]:
    """A shared option, with a word on what this command does with it."""
    return SHARED[name] | {"help": f"{SHARED[name]['help']} {use}"} | more


def shared(name: str, use: str = "", **more: Any) -> Decorator:
    return declare({name: for_use(name, use, **more) if use else SHARED[name] | more})


map_argument = click.argument("map_file", type=FILE, metavar="MAP.wts")
as_json = click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
cls_or_label = shared("--cls", " [default: DATA's label]")
topology, seed, threads, device = map(shared, ("--topology", "--seed", "--threads", "--device"))
