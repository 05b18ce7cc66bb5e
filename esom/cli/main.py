"""The `esom` command."""

import importlib

import click

# Each is the function `command` in the module of its name.
COMMANDS = (
    "inspect",
    "select",
    "normalize",
    "train",
    "umatrix",
    "project",
    "cluster",
    "mask",
    "classify",
    "quality",
    "profile",
    "sweep",
    "label",
    "embed",
    "smooth",
    "states",
    "timeline",
    "info",
    "java-home",
    "convert",
    "render",
    "animate",
    "view",
    "kmers",
    "bins",
)


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return importlib.import_module(f"esom.cli.{cmd_name.replace('-', '_')}").command


@click.group(
    cls=Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="\b\nExample:\n  esom train data.lrn -o map\n"
    "  esom umatrix map.wts --bm map.bm -o map.png",
)
@click.version_option(package_name="esom")
def main() -> None:
    """Train, draw and analyse Emergent Self-Organizing Maps."""
