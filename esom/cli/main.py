"""The `esom` command. It lists its commands without importing them."""

import importlib

import click

from esom.cli.base import Program

SECTIONS = {
    "Tables": {
        "info": "Check a table or an ESOM file, and say what it holds.",
        "inspect": "Show distributions, gaps, outliers and correlations.",
        "convert": "Change a table's format, or join data and results.",
        "normalize": "Scale a table's columns.",
        "select": "Keep or drop rows by key, class, region or outlier score.",
        "shuffle": "Shuffle each column, for a control without structure.",
    },
    "Maps": {
        "train": "Train a map, on which similar rows lie close together.",
        "project": "Find each row's place on a map (its bestmatch).",
        "quality": "Measure how well a map represents data.",
        "sweep": "Train with many settings, and keep the best map.",
    },
    "Pictures": {
        "umatrix": "Draw the map as a landscape, whose valleys are clusters.",
        "render": "Draw single columns, row counts or regions on the map.",
        "animate": "Make a film of training from its snapshots.",
        "view": "Make a page for exploring a map and drawing its classes.",
        "embed": "Plot how far apart the clusters are.",
    },
    "Classes": {
        "cluster": "Find the clusters on a map, and how many there are.",
        "mask": "Give each neuron a class, from labelled rows or outlines.",
        "classify": "Give each row the class of the region where it lands on the map.",
        "label": "Label neurons by their rows, or new rows by their neurons.",
        "profile": "Show which columns mark each class, and count it in each sample.",
    },
    "Time series": {
        "smooth": "Smooth each column over time, and fill its gaps.",
        "states": "Find the states that a time series passes through.",
        "timeline": "Follow classes over time, and test for phases.",
    },
    "Metagenomes": {
        "kmers": "Turn sequences into a table of k-mer frequencies.",
        "bins": "Sort the contigs of an assembly into genome bins.",
    },
    "Installing": {
        "compile": "Compile ahead of time, for a container image or a shared install.",
        "java-home": "Lay out a folder that stands in for the Java tool's.",
    },
}
COMMANDS = {name: summary for part in SECTIONS.values() for name, summary in part.items()}


# Any other command has a module of its own name.
MODULES = {
    "tables": ("info", "convert", "normalize", "select", "shuffle"),
    "maps": ("train", "project", "quality", "compile"),
    "pictures": ("umatrix", "render", "animate", "view"),
    "classes": ("mask", "classify", "label"),
    "series": ("smooth", "states", "timeline"),
    "genomes": ("kmers", "bins"),
    "java": ("java_home",),
}


def load(name: str) -> click.Command:
    name = name.replace("-", "_")
    module = next((module for module, names in MODULES.items() if name in names), name)
    return getattr(importlib.import_module(f"esom.cli.{module}"), name)


class Commands(Program, click.Group):
    """Holds a stand-in for each command, which is all that completion and suggestions need."""

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, _, rest = super().resolve_command(ctx, args)
        return name, load(name) if name else None, rest

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for title, summaries in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), text) for name, text in summaries.items()])


@click.group(
    cls=Commands,
    commands=[click.Command(name, short_help=summary) for name, summary in COMMANDS.items()],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="\b\nExample:\n  esom train data.csv -o map\n  esom cluster map.wts data.csv -o found\n"
    "  esom umatrix map.wts --bm map.bm --cls found.cls -o map.png",
)
@click.version_option(package_name="esom")
def main() -> None:
    """Find and see the groups in a table, with Emergent Self-Organizing Maps."""
