"""Print the command reference, from every command's --help: make reference."""

import importlib
import sys

import click

from esom.cli.main import COMMANDS, main

LAUNCHERS = "esomtrn", "esomrnd", "esomana"


def reference() -> str:
    commands = {f"esom {name}": main.get_command(click.Context(main), name) for name in COMMANDS}
    commands |= {name: importlib.import_module(f"esom.cli.{name}").command for name in LAUNCHERS}
    page = ["# Commands\n\nMade from `--help` by `make reference`.\n"]
    for name, command in commands.items():
        usage = command.get_help(click.Context(command, info_name=name, terminal_width=100))
        page.append(f"## {name}\n\n```text\n{usage}\n```\n")
    return "\n".join(page)


if __name__ == "__main__":
    sys.stdout.write(reference())
