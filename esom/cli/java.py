"""What the launchers of the Java tool share, those that are dead in it, and `esom java-home`."""

import logging
import shlex
import sys
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click

import esom
from esom.cli.base import Command, subcommand
from esom.cli.options import FILE, flag, value
from esom.errors import InputError, Origin
from esom.formats import atomic

log = logging.getLogger(__name__)

MARK = "# Written by `esom java-home`."
LAUNCHERS = {name: f"{name}:command" for name in ("esomtrn", "esomrnd", "esomana", "esomprj")}
LAUNCHERS |= {name: f"java:{name}" for name in ("esomclust", "esomsld")}
AS_IS = {"--as-is": flag("Take the rows to be in the map's units, however they look.")}


class Launcher(Command):
    """Java's flags are whole words after one dash or two, so -bmx is a mistake and not `-b mx`."""

    allow_extra_args = True

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        click.version_option(None, "-v", "--version", package_name="esom")(self)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        options = self.get_params(ctx)
        flags = [f for each in options for f in (*each.opts, *each.secondary_opts) if f[0] == "-"]
        spelled = {dashes + f.lstrip("-"): f for f in flags for dashes in ("-", "--")}
        repeatable = {f for each in options if each.multiple for f in each.opts}
        words: list[str] = []
        for word in args:
            name, sign, rest = word.partition("=")
            if spelled.get(name) in set(words) - repeatable and not ctx.resilient_parsing:
                ctx.fail(f"{name} is given twice")
            if name in spelled:
                words += [spelled[name], rest] if sign else [spelled[name]]
            elif word[:1] == "-" and word[1:3].isalpha() and not ctx.resilient_parsing:
                raise click.NoSuchOption(word, ctx=ctx)
            else:
                words.append(word)
        if stray := super().parse_args(ctx, words):
            click.echo(f"Ignored, as no flag takes it: {shlex.join(stray)}", err=True)
        return stray


launcher = partial(subcommand, cls=Launcher)


def word(meanings: Any, description: str, more: Iterable[str] = ()) -> dict[str, Any]:
    """An option that takes Java's word for a choice, or one of ours, and gives its meaning."""
    meanings = {w: w for w in meanings.split()} if isinstance(meanings, str) else meanings
    every = {name: name for name in more} | meanings
    kind, metavar = click.Choice(every, case_sensitive=False), "|".join(meanings)
    return value(kind, metavar, description, callback=lambda _, __, given: every.get(given))


def read_map(path: Path) -> "esom.Map":
    """To Java, a map that names no grid is a toroid."""
    return esom.read_map(path, assume="toroid")


def read_rows(path: Path, model: Any = None, stream: bool = False) -> "esom.Table":
    """To Java, Inf is a missing value, and -999 a number like any other."""
    missing = "none", "Inf", "-Inf"
    header = False if path.suffix.lower() == ".lrn" else None  # so it may lack its % lines
    return esom.read_table(path, like=model, stream=stream, header=header, missing=missing)


def read_bestmatches(path: Path, ground: Any) -> "esom.Bestmatches":
    """A plain .bm may well hold projected rows, unless it has both the map's name and its keys."""
    from esom.core.align import align, fingerprint

    found = esom.read_bestmatches(path)
    if isinstance(ground, esom.Map) and ground.fingerprint and ground.origin:
        namesake = Path(ground.origin.file).with_suffix("") == path.with_suffix("")
        if not (namesake and fingerprint(found)[0] == ground.fingerprint[0]):
            ground = replace(ground, fingerprint=None)
    return align(found, ground)


def write_plain(result: Any, path: Path, format: str) -> None:
    """Without our comments, which the scripts around the Java tool do not expect."""
    esom.write(replace(result, checksum=None, numbering=None), path, format)


def _dead(name: str, ours: str) -> click.Command:
    def refuse() -> None:
        raise click.ClickException(f"{name} does nothing in the Java tool either; use `{ours}`")

    settings = {"ignore_unknown_options": True, "allow_extra_args": True}
    return click.Command(name, settings, refuse, help=f"Dead in the Java tool; use `{ours}`.")


esomclust, esomsld = _dead("esomclust", "esom cluster"), _dead("esomsld", "esom animate")


@subcommand("esom java-home ~/esom-home    # then give SCGid this folder as its ESOM path")
@click.argument("folder", type=FILE)
def java_home(folder: Path) -> None:
    """Lay out a folder that stands in for the Java tool's.

    It holds bin/esomtrn and the other launchers, and a bin/esomstart that nothing depends on,
    because SCGid rewrites it before every run.
    """
    scripts = {folder / "bin" / name: _launch(name) for name in LAUNCHERS}
    # SCGid looks for bin/ beside the esomtrn that it finds on PATH, so one stands there too.
    scripts[folder / "esomtrn"] = _launch("esomtrn")
    for path in scripts:
        if path.exists() and MARK.encode() not in path.read_bytes():
            raise InputError("another program's file; choose a new folder", Origin(str(path)))
    scripts[folder / "bin/esomstart"] = "# Nothing runs this file; SCGid may rewrite it."
    with atomic.folder(folder), atomic.folder(folder / "bin"), atomic.outputs(scripts) as staged:
        for path, line in zip(staged, scripts.values(), strict=True):
            path.write_text(f"#!/bin/sh\n{MARK}\n{line}\n", "utf-8")
            path.chmod(0o755)


def _launch(name: str) -> str:
    module, command = LAUNCHERS[name].split(":")
    code = f"from esom.cli.{module} import {command}; {command}(prog_name={name!r})"
    return f'exec {shlex.join([sys.executable, "-P", "-c", code])} "$@"'
