"""`esom kmers`"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

import esom
from esom.cli import options
from esom.cli.base import subcommand
from esom.formats.atomic import outputs
from esom.genomics import settings

SUFFIXES = (".lrn", ".names", ".cls")


def number(*names: str, default: float, description: str) -> Callable[..., Any]:
    return click.option(*names, default=default, show_default=True, help=description)


def window_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option(
            "--depth",
            type=options.FILE,
            metavar="DEPTH.tsv",
            help="Read depths in MetaBAT's layout; adds a column for each sample.",
        ),
        number("--min-length", default=settings.MIN_LENGTH, description="Drop shorter contigs."),
        number("--window", default=settings.WINDOW, description="Bases in a window."),
        number("-k", "--k", default=settings.K, description="Bases in a k-mer."),
        click.argument("fasta", type=options.FILE, nargs=-1, required=True),
    ):
        command = option(command)
    return command


@subcommand(
    "esom kmers contigs.fa -o tetra",
    "esom kmers contigs.fa.gz reference.fna --depth depth.tsv --window 3000 -o tetra",
)
@options.output("PREFIX", "Write PREFIX.lrn, PREFIX.names and PREFIX.cls.")
@window_options
def command(fasta: tuple[Path, ...], output: Path, **counting: Any) -> None:
    """Turn sequences into a table of k-mer frequencies.

    Each row is a window of a contig. The .names gives its contig, and the .cls its FASTA file.
    """
    if output.name in ("", "..", "-"):
        raise click.UsageError(f"the output is the start of three file names, not {output}")
    paths = [output.with_name(output.name.removesuffix(".lrn") + suffix) for suffix in SUFFIXES]
    with outputs(paths, inputs=[*fasta, counting["depth"]]) as staged:
        windows = esom.kmers(fasta, **counting)
        for value, path in zip(
            (windows.table, windows.names, windows.classes), staged, strict=True
        ):
            esom.write(value, path)
