"""`esom kmers` and `bins`."""

import logging
from pathlib import Path
from typing import Any

import click

import esom
from esom.cli import options, outputs, training
from esom.cli.base import subcommand
from esom.cli.progress import epoch_progress
from esom.cli.reports import aligned, print_report
from esom.errors import SettingsError
from esom.formats import atomic
from esom.genomics.settings import MIN_BIN_SIZE, MIN_LENGTH, MIN_SHARE, WINDOW, K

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


log = logging.getLogger(__name__)


@subcommand(
    "esom bins contigs.fa --depth depth.tsv -o bins",
    "esom bins contigs.fa --regions map.regions.json -o bins",
)
@fasta_argument
@outputs.output(
    "DIR", "Write bins.tsv, bin_1.fa and so on, a summary and the map here.", type=options.FILE
)
@options.declare(COUNTING)
@options.shared("--cls", "Those of the windows, or a mask, in place of the automatic ones.")
@options.shared("--regions")
@options.shared("--map", "Then none is trained.  [default with --cls or --regions: DIR/map.wts]")
@options.topology
@click.option(
    "--min-share",
    default=MIN_SHARE,
    show_default=True,
    help="Of a contig's windows, to join a bin.",
)
@click.option(
    "--min-bin-size",
    type=int,
    metavar="BASES",
    help="Leave the contigs of smaller bins unbinned.  "
    f"[default: {MIN_BIN_SIZE:,}, or a tenth of the assembly if less; 0 for edited classes]",
)
@options.declare({"--epochs": training.LEARNING["--epochs"]})
@options.seed
@options.threads
@options.device
@options.as_json
def bins(
    fasta: tuple[Path, ...],
    output: Path,
    cls: Path | None,
    regions: Path | None,
    map: Path | None,
    topology: str | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Sort the contigs of an assembly into genome bins.

    Counts k-mers, trains a map, finds the genomes on it, and lets each contig's windows vote.
    To correct the bins, edit the regions in DIR/map.html and run again with --regions or --cls.
    """
    from esom.cli.bin_folder import BinFolder

    if cls and regions:
        raise SettingsError("give --cls or --regions, not both")
    counting = {name: settings.pop(name) for name in (training.keyword(each) for each in COUNTING)}
    edits = cls or regions
    folder = BinFolder(output, fasta)
    map = map or (folder.existing("map.wts") if edits else None)
    if not map:
        options.refuse(["topology"], "is for the map of --map")
    if (edits or map) and options.given(settings).keys() & {"epochs", "seed"}:
        log.warning("No map is trained, so --epochs and --seed are not used.")
    with (
        folder.staging(counting["depth"], map, edits) as writer,
        epoch_progress("Reading the contigs", "Binning") as show,
    ):
        classes = (esom.read_classes if cls else esom.read_regions)(edits) if edits else None
        model = esom.read_map(map, topology) if map else None
        windows = esom.kmers(fasta, **counting)
        if edits or map == folder.path / "map.wts":
            windows = folder.as_before(windows)
        writer.write_windows(windows)
        found = esom.bins(
            windows, map=model, classes=classes, on_epoch=show, on_map=writer.write_map, **settings
        )
        writer.write_bins(windows, found)
    print_report({"bins": found.summary}, _worded_bins, as_json)


def _worded_bins(report: dict[str, Any]) -> str:
    lines = report["bins"]
    return aligned([[*lines[0]], *([*line.values()] for line in lines)]) if lines else ""
