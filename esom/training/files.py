"""The files of a run: the map with its bestmatches and heights, snapshots, and a checkpoint."""

import os
import re
import zipfile
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from esom.analysis.heights import umatrix
from esom.analysis.projection import project
from esom.core.align import fingerprint
from esom.core.map import Map
from esom.errors import InputError, Origin, SettingsError
from esom.formats.atomic import outputs, prefixed
from esom.formats.files import write
from esom.formats.wts import written_by_esom
from esom.ingest import AnyPath
from esom.training.train import Epoch, train

SUFFIXES = ".wts", ".bm", ".umx"


def train_to_files(
    data: Any,
    prefix: AnyPath,
    *,
    snapshots: int | None = None,
    snapshot_umx: bool = False,
    inputs: Sequence[AnyPath] = (),
    on_epoch: Callable[[Epoch], object] | None = None,
    **options: Any,
) -> Map:
    """`train`, and write the .wts, .bm and .umx whose names start with `prefix`.

    A snapshot and a checkpoint are written every `snapshots` epochs. No file replaces one of the
    `inputs`. To have that checked before reading, give as `data` a function that opens the table.
    """
    files = prefixed(Path(prefix), *SUFFIXES)
    if snapshots and str(files[0]) == os.devnull:
        raise SettingsError("snapshots are named after the map, so it needs a name")
    checkpoint, device = files[0].with_suffix(".resume.npz"), options.get("device", "cpu")

    def after(epoch: Epoch) -> None:
        if on_epoch:
            on_epoch(epoch)
        if snapshots and epoch.number % snapshots == 0:
            numbered = prefixed(files[0], ".wts", f".e{epoch.number:04}")[1]
            paths = prefixed(numbered, *SUFFIXES[: 2 + snapshot_umx])
            with outputs(paths, inputs) as snapshot:
                write_map_files(epoch.map(), table, snapshot, device)
            write_checkpoint(epoch.checkpoint(), checkpoint)

    with outputs(files, inputs) as staged:
        resume = read_checkpoint(checkpoint) if snapshots and checkpoint.exists() else None
        with data() if callable(data) else nullcontext(data) as table:
            model = train(table, on_epoch=after, resume=resume, **options)
            write_map_files(model, table, staged, device)
    if snapshots:
        checkpoint.unlink(missing_ok=True)
        epochs = range(snapshots, model.training["epochs"] + 1, snapshots)
        _remove_other_snapshots(files[0], epochs, snapshot_umx, inputs)
    return model


def _remove_other_snapshots(wts: Path, epochs: range, umx: bool, inputs: Sequence[AnyPath]) -> None:
    """Those of an earlier run of ours under this name, which would pass for part of this one."""
    keep = {Path(path).resolve() for path in inputs}
    for path in wts.parent.iterdir():
        named = re.fullmatch(rf"{re.escape(wts.stem)}\.e(\d{{4,}})\.wts", path.name)
        if named and path.resolve() not in keep and written_by_esom(path):
            for suffix in SUFFIXES[2 + umx if int(named[1]) in epochs else 0 :]:
                path.with_suffix(suffix).unlink(missing_ok=True)


def write_map_files(model: Map, data: Any, paths: Sequence[Path], device: str) -> None:
    wts, bm, *umx = paths
    write(bestmatches := project(model, data, device=device), bm, "bm")
    for path in umx:
        write(umatrix(model), path, "umx")
    write(replace(model, fingerprint=fingerprint(bestmatches)), wts, "wts")


def write_checkpoint(state: dict[str, np.ndarray], path: AnyPath) -> None:
    with outputs([path]) as (staged,), staged.open("wb") as file:
        np.savez(file, allow_pickle=False, **state)


def read_checkpoint(path: AnyPath) -> dict[str, np.ndarray]:
    try:
        with np.load(path) as arrays:
            return dict(arrays)
    except (ValueError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(
            "a damaged checkpoint; delete it to start afresh", Origin(str(path))
        ) from error
