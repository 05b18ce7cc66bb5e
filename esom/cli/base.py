"""What every command shares: notes on stderr, --quiet, an example, refusals in one line."""

import atexit
import gc
import io
import logging
import os
import sys
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

import click

import esom
from esom.cli.progress import Notes
from esom.errors import InputError, SettingsError
from esom.parallel import limit_threads


class Option(click.Option):
    """An option that the help lists under a heading."""

    def __init__(self, *args: Any, section: str, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.section = section


class Program(click.Command):
    """What a shell starts, with its standard streams in whatever state."""

    def main(self, *args: Any, **kwargs: Any) -> Any:
        atexit.register(gc.freeze)  # or Python would spend 0.1 s on collecting numba and scipy
        gc.set_threshold(1_000_000)  # and a tenth of a small job on searching them for garbage
        # Our own threads share out the products, while those of OpenBLAS would spin beside them.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        # A closed output is opened for reading, so that writing to it is an ordinary error.
        for name, mode in ("stdin", "r"), ("stdout", "r"), ("stderr", "w"):
            if getattr(sys, name) is None:
                setattr(sys, name, open(os.devnull, mode))  # noqa: PTH123, SIM115
        if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe gets UTF-8, as files do
            sys.stdout.reconfigure(
                encoding=None if sys.stdout.isatty() else "utf-8", errors="replace"
            )
        return super().main(*args, **kwargs)


class Command(Program):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.context_settings["help_option_names"] = ["-h", "--help"]
        self.params.append(
            click.Option(["-q", "--quiet"], is_flag=True, help="Print no notes or progress.")
        )

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Options": []}
        for option in self.get_params(ctx):
            if isinstance(option, click.Option) and (entry := option.get_help_record(ctx)):
                sections.setdefault(getattr(option, "section", "Options"), []).append(entry)
        for title, entries in sections.items():
            with formatter.section(title):
                formatter.write_dl(entries)

    def invoke(self, ctx: click.Context) -> Any:
        log = logging.getLogger("esom")
        log.handlers = [Notes()]
        log.setLevel(logging.ERROR if ctx.params.pop("quiet") else logging.INFO)
        try:
            trust = esom.as_is() if ctx.params.pop("as_is", False) else nullcontext()
            with limit_threads(ctx.params.pop("threads", None)), trust:
                return super().invoke(ctx)
        except SettingsError as error:
            raise click.UsageError(str(error), ctx) from error
        except InputError as error:
            raise click.ClickException(str(error)) from error
        except BrokenPipeError:
            raise  # click ends quietly
        except io.UnsupportedOperation as error:
            raise click.ClickException(f"standard output is closed: {error}") from error
        except OSError as error:
            where = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{where}{error.strerror or error}") from error
        except MemoryError as error:
            raise click.ClickException(f"out of memory: {error}") from error


def subcommand(
    *examples: str, cls: type[Command] = Command
) -> Callable[[Callable[..., None]], Command]:
    """Make a function a command whose help ends with these command lines."""
    return click.command(cls=cls, epilog="\n  ".join(["\b\nExample:", *examples]))
