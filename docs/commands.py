"""Print the command reference, from every command's --help: make reference."""

import importlib
import re
import sys
from collections import Counter

import click

from esom.cli.main import COMMANDS, load

LAUNCHERS = "esomtrn", "esomrnd", "esomana", "esomprj"
GROUP = re.compile(r"(?m)^(?!Options)(\w[\w ]*):\n(?:  .*\n)+\n")  # of options, under a heading
HEAD = """# Commands

Made from `--help` by `make reference`. Groups of options that several commands have in full are
listed once, [at the end](#shared-options).

## Shell completion

Commands, options, choices and file names complete with Tab after one line in the shell's start-up
file. For `esomtrn` the variable is `_ESOMTRN_COMPLETE`, and so on.

| File | Line |
|---|---|
| `~/.bashrc` (bash 4.4 or later) | `eval "$(_ESOM_COMPLETE=bash_source esom)"` |
| `~/.zshrc`, after `compinit` | `eval "$(_ESOM_COMPLETE=zsh_source esom)"` |
| `~/.config/fish/config.fish` | `_ESOM_COMPLETE=fish_source esom \\| source` |
"""


def section(title: str, text: str) -> str:
    return f"## {title}\n\n```text\n{text.rstrip()}\n```\n"


def reference() -> str:
    commands = {f"esom {name}": load(name) for name in COMMANDS}
    commands |= {name: importlib.import_module(f"esom.cli.{name}").command for name in LAUNCHERS}
    helps = {
        name: command.get_help(
            click.Context(command, None, name, terminal_width=100, **command.context_settings)
        )
        for name, command in commands.items()
    }
    counts = Counter(group[0] for text in helps.values() for group in GROUP.finditer(text))
    shared = [group for group, count in counts.items() if count > 1]

    def shortened(group: re.Match) -> str:
        return f"{group[1]}: see the shared options.\n\n" if group[0] in shared else group[0]

    page = [section(name, GROUP.sub(shortened, text)) for name, text in helps.items()]
    return "\n".join([HEAD, *page, section("Shared options", "".join(shared))])


if __name__ == "__main__":
    sys.stdout.write(reference())
