"""The folder of `esom bins`, which always holds the files of one run."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

import esom
from esom.cli.bin_writer import OF_MAP, OF_WINDOWS, TABLES, BinWriter
from esom.errors import InputError, Origin
from esom.formats.atomic import check_distinct, folder, outputs
from esom.formats.bins import bin_files
from esom.genomics.windows import Windows
from esom.ingest import STANDARD_STREAM

REUSABLE = ("map.wts", "bins.cls", "bins.mask.cls")  # given as inputs, these stay as they are


@dataclass(frozen=True)
class BinFolder:
    path: Path
    fasta: Sequence[Path]

    def existing(self, name: str) -> Path | None:
        return self.path / name if (self.path / name).exists() else None

    def as_before(self, windows: Windows) -> Windows:
        """Check that these are the windows of the last run here, and take over its depths."""
        if not (names := self.existing("windows.names")):
            return windows
        if not np.array_equal(esom.read_names(names).names, windows.names.names):
            cause = "it lists other windows; give that run's FASTA files, window and least length"
            raise InputError(cause, Origin(str(names)))
        if windows.samples or not (lrn := self.existing("windows.lrn")):
            return windows
        earlier = replace(windows, table=esom.read_table(lrn))
        if earlier.table.names != (*windows.table.names, *earlier.samples):
            raise InputError("it holds other k-mers; give that run's k", Origin(str(lrn)))
        values = np.hstack([windows.table.values, earlier.depths])
        return replace(windows, table=esom.Table(windows.table.keys, values, earlier.table.names))

    @contextmanager
    def staging(
        self, depth: Path | None, map_file: Path | None, edits: Path | None
    ) -> Iterator[BinWriter]:
        """Check the outputs, and yield their writer."""
        self._check()
        given = {path.resolve() for path in (map_file, edits) if path}
        kept = [name for name in REUSABLE if (self.path / name).resolve() in given]
        mapped = map_file or not edits
        names = [n for n in (*TABLES, *OF_WINDOWS, *(OF_MAP if mapped else ())) if n not in kept]
        inputs = [*self.fasta, depth, map_file, edits]
        with (
            folder(self.path),
            outputs([self.path / name for name in names], inputs) as staged,
            ThreadPoolExecutor(1) as pool,
        ):
            yield BinWriter(self.fasta, self.path, dict(zip(names, staged, strict=True)), pool)
        for name in set(OF_MAP).difference(names, kept):
            (self.path / name).unlink(missing_ok=True)

    def _check(self) -> None:
        for path in self.fasta:
            if str(path) == STANDARD_STREAM or path.is_fifo():
                raise InputError("a pipe cannot be read twice; give a file", Origin(str(path)))
        earlier = bin_files(self.path)
        check_distinct(earlier, list(self.fasta))
        if earlier and not any(map(self.existing, (*TABLES, *OF_WINDOWS))):
            cause = "not from `esom bins`, and would be lost; choose another folder"
            raise InputError(cause, Origin(str(earlier[0])))
