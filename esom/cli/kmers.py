"""`esom kmers`"""

from pathlib import Path
from typing import Any

import click

import esom
from esom.cli import options, targets
from esom.cli.base import subcommand
from esom.cli.progress import doing
from esom.formats.atomic import outputs
from esom.genomics.settings import MIN_LENGTH, WINDOW, K

COUNTING = {
    "-k --k": options.value(int, None, "Bases in a k-mer.", default=K),
    "--window": options.value(int, "BASES", "In a window.", default=WINDOW),
    "--min-length": options.value(int, "BASES", "Drop shorter contigs.", default=MIN_LENGTH),
    "--depth": options.file(
        "DEPTH.tsv", "Read depths in MetaBAT's layout; adds a column for each sample."
    ),
}
fasta_argument = click.argument("fasta", type=options.FILE, nargs=-1, required=True)


@subcommand(
    "esom kmers contigs.fa -o tetra",
    "esom kmers contigs.fa.gz reference.fna --depth depth.tsv --window 3000 -o tetra",
)
@fasta_argument
@targets.output("PREFIX", "Write PREFIX.lrn, PREFIX.names and PREFIX.cls.")
@options.declare(COUNTING)
@options.threads
def command(fasta: tuple[Path, ...], output: Path, **counting: Any) -> None:
    """Turn sequences into a table of k-mer frequencies.

    Each row is a window of a contig. The .names gives its contig, and the .cls its FASTA file.
    """
    paths = targets.prefixed(output, ".lrn", ".names", ".cls")
    with outputs(paths, inputs=[*fasta, counting["depth"]]) as staged, doing("Counting k-mers"):
        windows = esom.kmers(fasta, **counting)
        values = windows.table, windows.names, windows.classes
        for value, path in zip(values, staged, strict=True):
            esom.write(value, path)
