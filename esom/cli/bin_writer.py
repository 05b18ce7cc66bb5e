"""The files of `esom bins`.

Finding bins and copying contigs each keep one core busy, so another thread writes meanwhile.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future
from contextvars import copy_context
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import esom
from esom.formats.bins import bin_name, staged_bins, write_lines
from esom.genomics.binning import Binning
from esom.genomics.votes import SUMMARY
from esom.genomics.windows import Windows
from esom.parallel import thread_count

TABLES = ("bins.tsv", "contigs.tsv", "contigs2bin.tsv", "summary.tsv")
OF_WINDOWS = ("windows.lrn", "windows.names", "windows.cls", "bins.cls")
OF_MAP = ("map.wts", "map.bm", "map.umx", "bins.mask.cls", "map.png", "map.html")


@dataclass(frozen=True)
class BinWriter:
    fasta: Sequence[Path]
    folder: Path
    staged: dict[str, Path]  # by name; a file that is not among them stays as it is
    pool: Executor
    pending: list[Future] = field(default_factory=list)

    def write_windows(self, windows: Windows) -> None:
        values = windows.table, windows.names, windows.classes
        self._later(self._write, dict(zip(OF_WINDOWS, values, strict=False)))

    def write_map(self, model: esom.Map, placed: esom.Bestmatches) -> None:
        self._later(self._write, {"map.wts": model, "map.bm": placed})

    def write_bins(self, windows: Windows, found: Binning) -> None:
        """Comes last, and waits for all the rest."""
        self._later(self._draw, windows, found)
        self._write({"bins.cls": found.classes, "bins.mask.cls": found.mask})
        columns = [column.tolist() for column in found.contigs.values()]
        tables: tuple[list, ...] = (
            [("contig", "bin"), *found.bins.items()],
            [found.contigs, *zip(*columns, strict=True)],
            [(contig, bin_name(number)) for contig, number in found.bins.items() if number],
            [(*SUMMARY, *windows.samples), *(line.values() for line in found.summary)],
        )
        for name, rows in zip(TABLES, tables, strict=True):
            write_lines(rows, self.staged[name])
        with staged_bins(self.fasta, found.bins, self.folder):
            for task in self.pending:
                task.result()

    def _later(self, task: Callable[..., None], *arguments: Any) -> None:
        if thread_count() == 1:
            task(*arguments)
        else:  # the context holds --threads
            self.pending.append(self.pool.submit(copy_context().run, task, *arguments))

    def _write(self, values: dict[str, Any]) -> None:
        for name in values.keys() & self.staged.keys():
            esom.write(values[name], self.staged[name])

    def _draw(self, windows: Windows, found: Binning) -> None:
        if not found.map:
            return
        heights = esom.umatrix(found.map)
        shared: dict[str, Any] = {"bestmatches": found.bestmatches, "heights": heights}
        picture = esom.render(found.map, classes=found.classes, **shared)
        page = esom.view(
            found.map,
            windows.table,
            # With several files, the dots show where each came from, and the regions the bins.
            classes=windows.classes if len(windows.classes.styles) > 1 else found.classes,
            names=windows.names,
            mask=found.mask,
            clusters=False,
            **shared,
        )
        self._write({"map.umx": heights, "map.png": picture, "map.html": page})
