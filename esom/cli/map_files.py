"""Training from file to files, for `esom train` and `esomtrn`."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import esom
from esom.cli.progress import epoch_progress
from esom.cli.targets import prefixed
from esom.formats.atomic import outputs

SUFFIXES = ".wts", ".bm", ".umx"


def train_to_files(
    load: Callable[[], AbstractContextManager["esom.Table"]],
    settings: dict[str, Any],
    files: Sequence[Path],
    inputs: Sequence[Path | None],
    from_file: Path | None,
    snapshots: int | None = None,
    snapshot_umx: bool = False,
) -> None:
    """`load` gives the data; it runs once the outputs are known to be writable."""
    inputs, device = [*inputs, from_file], settings.get("device", "cpu")
    checkpoint = files[0].with_suffix(".resume.npz")

    def on_epoch(epoch: "esom.Epoch") -> None:
        show(epoch)
        if snapshots and epoch.number % snapshots == 0:
            prefix = prefixed(files[0], ".wts", f".e{epoch.number:04}")[1]
            with outputs(prefixed(prefix, *SUFFIXES[: 2 + snapshot_umx]), inputs) as snapshot:
                write_map_files(epoch.map(), table, snapshot, device)
            write_checkpoint(epoch.checkpoint(), checkpoint)

    with outputs(files, inputs) as staged, epoch_progress("Starting", "Writing the map") as show:
        from esom.formats.checkpoint import read_checkpoint, write_checkpoint

        start = esom.read_map(from_file, settings.get("topology")) if from_file else None
        resume = read_checkpoint(checkpoint) if snapshots and checkpoint.exists() else None
        with load() as table:
            model = esom.train(table, from_map=start, on_epoch=on_epoch, resume=resume, **settings)
            write_map_files(model, table, staged, device)
    if snapshots:
        checkpoint.unlink(missing_ok=True)


def write_map_files(
    model: "esom.Map", table: "esom.Table", paths: Sequence[Path], device: str
) -> None:
    from esom.core.provenance import stamped

    wts, bm, *umx = paths
    esom.write(bestmatches := esom.project(model, table, device=device), bm, "bm")
    for path in umx:
        esom.write(esom.umatrix(model), path, "umx")
    esom.write(stamped(model, bestmatches), wts, "wts")
