"""The folder of `esom bins`, which always holds the files of one run."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import esom
from esom.cli.targets import folder
from esom.core.errors import InputError, Origin
from esom.core.provenance import stamped
from esom.formats.atomic import STANDARD_STREAM, check_distinct, outputs
from esom.formats.bins import bin_files, bin_name, write_lines
from esom.genomics.binning import Binning
from esom.genomics.votes import SUMMARY
from esom.genomics.windows import Windows

TABLES = ("bins.tsv", "contigs.tsv", "contigs2bin.tsv", "summary.tsv")
OF_WINDOWS = ("windows.lrn", "windows.names", "windows.cls", "bins.cls")
OF_MAP = ("map.wts", "map.bm", "map.umx", "bins.mask.cls", "map.png", "map.html")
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
    ) -> Iterator[Callable[[Windows, Binning], None]]:
        """Check the outputs, and yield the function that writes them."""
        self._check()
        given = {path.resolve() for path in (map_file, edits) if path}
        kept = [name for name in REUSABLE if (self.path / name).resolve() in given]
        mapped = map_file or not edits
        names = [n for n in (*TABLES, *OF_WINDOWS, *(OF_MAP if mapped else ())) if n not in kept]
        inputs = [*self.fasta, depth, map_file, edits]
        with folder(self.path), outputs([self.path / name for name in names], inputs) as staged:
            yield partial(self._write, dict(zip(names, staged, strict=True)))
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

    def _write(self, staged: dict[str, Path], windows: Windows, found: Binning) -> None:
        values = windows.table, windows.names, windows.classes, found.classes
        files: dict[str, object] = dict(zip(OF_WINDOWS, values, strict=True))
        if found.map and found.bestmatches:
            files |= zip(OF_MAP, _of_map(windows, found, found.map, found.bestmatches), strict=True)
        for name in files.keys() & staged.keys():
            esom.write(files[name], staged[name])
        columns = [column.tolist() for column in found.contigs.values()]
        tables: tuple[list, ...] = (
            [("contig", "bin"), *found.bins.items()],
            [found.contigs, *zip(*columns, strict=True)],
            [(contig, bin_name(number)) for contig, number in found.bins.items() if number],
            [(*SUMMARY, *windows.samples), *(line.values() for line in found.summary)],
        )
        for name, rows in zip(TABLES, tables, strict=True):
            write_lines(rows, staged[name])
        esom.write_bins(self.fasta, found.bins, self.path)


def _of_map(windows: Windows, found: Binning, model: esom.Map, placed: esom.Bestmatches) -> tuple:
    heights = esom.umatrix(model)
    shared: dict[str, Any] = {"bestmatches": placed, "heights": heights}
    picture = esom.render(model, classes=found.classes, **shared)
    page = esom.view(
        model,
        windows.table,
        # With several files, the dots show where each came from, and the regions the bins.
        classes=windows.classes if len(windows.classes.styles) > 1 else found.classes,
        names=windows.names,
        mask=found.mask,
        clusters=False,
        **shared,
    )
    return stamped(model, placed), placed, heights, found.mask, picture, page
