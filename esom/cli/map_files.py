"""Training from file to files, for `esom train` and `esomtrn`."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

import esom
from esom.cli.progress import epoch_progress
from esom.formats.atomic import outputs

if TYPE_CHECKING:
    from esom import Epoch, Map, Table


class MapFiles(NamedTuple):
    wts: Path
    bm: Path
    umx: Path | None

    @classmethod
    def named(cls, prefix: Path, part: str = "") -> "MapFiles":
        """PREFIX.wts and its companions; a PREFIX that ends in .wts already is not extended."""
        if prefix.name in ("", "..", "-"):
            raise click.UsageError(f"the output is the start of three file names, not {prefix}")
        stem = prefix.stem if prefix.suffix.lower() == ".wts" else prefix.name
        return cls(*(prefix.with_name(f"{stem}{part}.{suffix}") for suffix in cls._fields))


def train_to_files(
    load: Callable[[], tuple["Table", dict[str, Any]]],
    files: MapFiles,
    inputs: Sequence[Path | None],
    snapshots: int | None = None,
    snapshot_umx: bool = False,
) -> None:
    """`load` gives the data and the settings; it runs once the outputs are known to be writable."""
    with outputs(filter(None, files), inputs) as staged:
        from esom.formats.checkpoint import read_checkpoint, write_checkpoint
        from esom.kernels.threads import limit_threads

        table, settings = load()
        device = settings.get("device", "cpu")
        checkpoint = files.wts.with_suffix(".resume.npz")

        def on_epoch(epoch: "Epoch") -> None:
            show(epoch)
            if snapshots and epoch.number % snapshots == 0:
                wts, bm, umx = MapFiles.named(files.wts, f".e{epoch.number:04}")
                paths = [wts, bm, umx] if snapshot_umx else [wts, bm]
                with outputs(filter(None, paths), inputs) as snapshot:
                    write_map_files(epoch.map(), table, snapshot, device)
                write_checkpoint(epoch.checkpoint(), checkpoint)

        resume = read_checkpoint(checkpoint) if snapshots and checkpoint.exists() else None
        with limit_threads(settings.pop("threads", None)):
            with epoch_progress() as show:
                model = esom.train(table, on_epoch=on_epoch, resume=resume, **settings)
            write_map_files(model, table, staged, device)
    if snapshots:
        checkpoint.unlink(missing_ok=True)


def write_map_files(model: "Map", table: "Table", paths: Sequence[Path], device: str) -> None:
    from esom.core.provenance import stamped

    wts, bm, *umx = paths
    esom.write(bestmatches := esom.project(model, table, device=device), bm, "bm")
    for path in umx:
        esom.write(esom.umatrix(model), path, "umx")
    esom.write(stamped(model, bestmatches), wts, "wts")
