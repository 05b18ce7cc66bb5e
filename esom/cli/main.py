"""The `esom` command."""

import importlib

import click

# Each is the function `command` in the module of its name.
SECTIONS = {
    "Tables": ("info", "inspect", "convert", "normalize", "select"),
    "Maps": ("train", "project", "quality", "sweep"),
    "Pictures": ("umatrix", "render", "animate", "view", "embed"),
    "Classes": ("cluster", "mask", "classify", "label", "profile"),
    "Time series": ("smooth", "states", "timeline"),
    "Metagenomes": ("kmers", "bins", "java-home"),
}
COMMANDS = [name for names in SECTIONS.values() for name in names]


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return importlib.import_module(f"esom.cli.{cmd_name.replace('-', '_')}").command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for title, names in SECTIONS.items():
            commands = {name: self.get_command(ctx, name) for name in names}
            with formatter.section(title):
                formatter.write_dl(
                    [(n.ljust(width), c.get_short_help_str(200)) for n, c in commands.items() if c]
                )


@click.group(
    cls=Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="\b\nExample:\n  esom train data.lrn -o map\n"
    "  esom umatrix map.wts --bm map.bm -o map.png",
)
@click.version_option(package_name="esom")
def main() -> None:
    """Train, draw and analyse Emergent Self-Organizing Maps."""
