"""What every command shares: notes on stderr, --quiet, an example, refusals in one line."""

import logging
from collections.abc import Callable
from functools import partial
from typing import Any

import click

from esom.core.errors import InputError, SettingsError


class Notes(logging.Handler):
    """Each note once, though a command may prepare the same rows for several steps."""

    def __init__(self) -> None:
        super().__init__()
        self.told: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (note := record.getMessage()) not in self.told:
            self.told.add(note)
            click.echo(note, err=True)


class Command(click.Command):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.params.append(
            click.Option(["-q", "--quiet"], is_flag=True, help="Print no notes or progress.")
        )

    def invoke(self, ctx: click.Context) -> Any:
        log = logging.getLogger("esom")
        log.handlers = [Notes()]
        log.setLevel(logging.ERROR if ctx.params.pop("quiet") else logging.INFO)
        try:
            return super().invoke(ctx)
        except SettingsError as error:
            raise click.UsageError(str(error), ctx) from error
        except InputError as error:
            raise click.ClickException(str(error)) from error
        except BrokenPipeError:
            raise  # click ends quietly
        except OSError as error:
            where = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{where}{error.strerror or error}") from error
        except MemoryError as error:
            raise click.ClickException(f"out of memory: {error}") from error


class Launcher(Command):
    """Java's flags are whole words after one dash, so -bmx is a mistake and not `-b mx`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.help_option_names = ["-h", "--help"]
        flags = {flag for option in self.get_params(ctx) for flag in option.opts}
        for word in args:
            if word[:1] == "-" and word[1:3].isalpha() and word.partition("=")[0] not in flags:
                raise click.NoSuchOption(word, ctx=ctx)
        return super().parse_args(ctx, args)


def subcommand(
    *examples: str, cls: type[Command] = Command
) -> Callable[[Callable[..., None]], Command]:
    """Make a function a command whose help ends with these command lines."""
    return click.command(cls=cls, epilog="\n  ".join(["\b\nExample:", *examples]))


launcher = partial(subcommand, cls=Launcher)
