"""`esom bins`"""

import json
import logging
from pathlib import Path
from typing import Any

import click

import esom
from esom.cli import options
from esom.cli.base import subcommand
from esom.cli.kmers import number, window_options
from esom.cli.progress import epoch_progress
from esom.cli.reports import aligned
from esom.cli.train import setting
from esom.genomics.settings import MIN_BIN_SIZE, MIN_SHARE

log = logging.getLogger(__name__)

COUNTING = ("k", "window", "min_length", "depth")


@subcommand(
    "esom bins contigs.fa --depth depth.tsv -o bins",
    "esom bins contigs.fa --regions map.regions.json -o bins",
)
@options.output("DIR", "Write bins.tsv, bin_1.fa and so on, a summary and the map here.")
@window_options
@click.option(
    "--cls",
    type=options.FILE,
    help="Edited classes of the windows, or a mask, in place of the automatic ones.",
)
@options.regions
@click.option(
    "--map",
    "map_file",
    type=options.FILE,
    metavar="MAP.wts",
    help="Use this map, and train none.  [default with --cls or --regions: DIR/map.wts]",
)
@number("--min-share", default=MIN_SHARE, description="Of a contig's windows, to join a bin.")
@click.option(
    "--min-bin-size",
    type=int,
    metavar="BASES",
    help="Leave the contigs of smaller bins unbinned.  "
    f"[default: {MIN_BIN_SIZE:,}, or a tenth of the assembly if less; 0 for edited classes]",
)
@setting("epochs", int, "Passes over the data.")
@setting("seed", int, "The same seed gives the same files.")
@options.threads
@options.device
@options.as_json
def command(
    fasta: tuple[Path, ...],
    output: Path,
    cls: Path | None,
    regions: Path | None,
    map_file: Path | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Sort the contigs of an assembly into genome bins.

    Counts k-mers, trains a map, finds the genomes on it, and lets each contig's windows vote.
    To correct the bins, edit the regions in DIR/map.html and run again with --regions or --cls.
    """
    from esom.cli.bin_folder import BinFolder
    from esom.kernels.threads import limit_threads

    if cls and regions:
        raise click.UsageError("give --cls or --regions, not both")
    counting = {name: settings.pop(name) for name in COUNTING}
    edits = cls or regions
    folder = BinFolder(output, fasta)
    map_file = map_file or (folder.existing("map.wts") if edits else None)
    if (edits or map_file) and (settings["epochs"], settings["seed"]) != (None, None):
        log.warning("No map is trained, so --epochs and --seed are not used.")
    with (
        folder.staging(counting["depth"], map_file, edits) as write,
        limit_threads(settings.pop("threads")),
    ):
        classes = (esom.read_classes if cls else esom.read_regions)(edits) if edits else None
        model = esom.read_map(map_file) if map_file else None
        windows = esom.kmers(fasta, **counting)
        if edits or map_file == folder.path / "map.wts":
            windows = folder.as_before(windows)
        with epoch_progress() as show:
            found = esom.bins(windows, map=model, classes=classes, on_epoch=show, **settings)
        write(windows, found)
    if as_json:
        click.echo(json.dumps({"bins": found.summary}, indent=2))
    elif found.summary:
        click.echo(aligned([[*found.summary[0]], *([*line.values()] for line in found.summary)]))
