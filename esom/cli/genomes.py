"""`esom kmers` and `bins`."""

from pathlib import Path
from typing import Any

import click

import esom
from esom.cli import options, outputs, training
from esom.cli.base import subcommand
from esom.cli.progress import epoch_progress
from esom.cli.reports import aligned, print_report
from esom.formats import atomic
from esom.genomics import (
    MIN_BIN_SIZE,
    MIN_BINNED_LENGTH,
    MIN_LENGTH,
    MIN_SHARE,
    PREFIX,
    WINDOW,
    ZERO_MEANINGS,
    K,
)

COUNTING = {
    "-k --k": options.value(int, None, "Bases in a k-mer.", default=K),
    "--window": options.value(
        int, "BASES", "The length of a contig's pieces (windows).", default=WINDOW
    ),
    "--min-length": options.value(int, "BASES", "Drop shorter contigs.", default=MIN_LENGTH),
    "--depth": options.file(
        "DEPTH.tsv",
        "Read depths by contig, as from MetaBAT, CoverM, samtools coverage or BBMap; "
        "repeat for several tables.",
        multiple=True,
    ),
}
BINNING = COUNTING | {
    "--min-length": options.value(
        int,
        "BASES",
        f"Leave shorter contigs unbinned.  [default: {MIN_BINNED_LENGTH}, or {MIN_LENGTH} for "
        "classes made from `esom kmers`]",
    ),
    "--min-bin-size": options.value(
        int,
        "BASES",
        "Leave the contigs of smaller bins unbinned.  "
        f"[default: {MIN_BIN_SIZE:,}, or a tenth of the assembly if less; 0 for your own bins]",
    ),
    "--min-share": options.value(
        float, None, "A contig joins a bin that has this share of its windows.", default=MIN_SHARE
    ),
}
CORRECTING = {
    "--bins": options.file("TABLE.tsv", "Take each contig's bin from this table, by its name."),
    "--zero": options.value(
        click.Choice(ZERO_MEANINGS), None, "What 0 means in that table, where it is unclear."
    ),
    "--cls": options.file(
        "CLASSES.cls", "Take the bins from the windows' classes, or from a mask."
    ),
    "--regions": options.file("OUTLINES.json", "Take the bins from outlines on the map."),
    "--map": options.for_use("--map", "Use it, and train none.  [when correcting: DIR/map.wts]"),
    "--topology": options.SHARED["--topology"],
}
FILES = {
    "--no-map": options.flag("Write only the bins and tables, which is much faster."),
    "--gzip": options.flag("Compress the bins: bin_1.fa.gz."),
    "--prefix": options.value(str, "NAME", "Name the bins NAME_1 and so on.", default=PREFIX),
    "--unbinned": options.flag("Write the other contigs to unbinned.fa."),
    "--cami": options.value(str, "SAMPLE", "Write bins.cami, in CAMI's format, for this sample."),
}
fasta_argument = click.argument("fasta", type=options.FILE, nargs=-1, required=True)


@subcommand(
    "esom kmers contigs.fa -o tetra",
    "esom kmers contigs.fa.gz reference.fna --depth depth.tsv --window 3000 -o tetra",
)
@fasta_argument
@outputs.output("PREFIX", "Write PREFIX.lrn, PREFIX.names and PREFIX.cls.")
@options.declare(COUNTING)
@options.threads
def kmers(fasta: tuple[Path, ...], output: Path, **counting: Any) -> None:
    """Turn sequences into a table of k-mer frequencies.

    Each row is a window of a contig. The .names gives its contig, and the .cls its FASTA file.
    """
    paths = atomic.prefixed(output, ".lrn", ".names", ".cls")
    with outputs.job("Counting k-mers", *paths) as staged:
        windows = esom.kmers(fasta, **counting)
        values = windows.table, windows.names, windows.classes
        for value, path in zip(values, staged, strict=True):
            esom.write(value, path)


@subcommand(
    "esom bins contigs.fa --depth depth.tsv -o bins",
    "esom bins contigs.fa --bins map.bins.tsv -o bins",
    "esom bins contigs.fa --depth a.tsv --depth b.tsv --no-map --gzip --prefix gut -o bins",
)
@fasta_argument
@outputs.output(
    "DIR", "Write bins.tsv, bin_1.fa and so on, a summary and the map here.", type=options.FILE
)
@options.declare(BINNING)
@options.declare(CORRECTING, "Your own bins")
@options.declare(FILES, "Files")
@options.declare({"--epochs": training.LEARNING["--epochs"]})
@options.seed
@options.threads
@options.device
@options.as_json
def bins(
    fasta: tuple[Path, ...], output: Path, no_map: bool, as_json: bool, **settings: Any
) -> None:
    """Sort the contigs of an assembly into genome bins.

    Finds the genomes by their k-mers and depths, and shows them on a map. To correct the bins, move
    contigs in DIR/map.html or in a copy of DIR/bins.tsv, and run again with --bins.
    """
    settings = options.given(settings)
    if "bins" in settings:
        options.refuse(["min_share"], "is for the windows' votes, and --bins takes none")
    else:
        options.refuse(["zero"], "is for the table of --bins")
    with epoch_progress("Reading the contigs", "Binning") as show:
        settings |= {"with_map": not no_map, "draw": esom.draw_bins, "on_epoch": show}
        found = esom.bins_to_folder(fasta, output, **settings)
    print_report({"bins": found.summary}, _worded_bins, as_json)


def _worded_bins(report: dict[str, Any]) -> str:
    lines = report["bins"]
    return aligned([[*lines[0]], *([*line.values()] for line in lines)]) if lines else ""
