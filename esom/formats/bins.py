"""The FASTA files and tables that binning writes."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from esom.core.classes import NO_CLASS
from esom.errors import InputError
from esom.formats.atomic import check_distinct, outputs
from esom.formats.fasta import fasta_paths, read_fasta, write_contig
from esom.formats.header import untabbed
from esom.ingest import AnyPath


def bin_name(number: int) -> str:
    return f"bin_{number}"


def bin_files(folder: AnyPath) -> list[Path]:
    found = Path(folder).glob("bin_*.fa")
    return sorted(path for path in found if re.fullmatch(r"bin_-?\d+", path.stem))


def write_bins(
    fasta: AnyPath | Sequence[AnyPath], bins: Mapping[str, int], folder: AnyPath
) -> None:
    """Copy each contig to the folder's bin_N.fa, by its name, and remove all other such files."""
    with staged_bins(fasta, bins, folder):
        pass


@contextmanager
def staged_bins(
    fasta: AnyPath | Sequence[AnyPath], bins: Mapping[str, int], folder: AnyPath
) -> Iterator[None]:
    """As `write_bins`, but the folder changes only when the block has succeeded."""
    pending = {name: number for name, number in bins.items() if number != NO_CLASS}
    files = {n: Path(folder, f"{bin_name(n)}.fa") for n in sorted(set(pending.values()))}
    paths = fasta_paths(fasta)
    stale = sorted(set(bin_files(folder)) - set(files.values()))
    check_distinct(stale, list(map(Path, paths)))
    with outputs(files.values(), paths) as staged:
        places = dict(zip(files, staged, strict=True))
        for contig in read_fasta(paths):
            if contig.name in pending:
                # There may be more bins than files that can be open at once.
                with places[pending.pop(contig.name)].open("ab") as file:
                    write_contig(contig, file)
        if pending:
            raise InputError(f"contig {next(iter(pending))!r} is not in the FASTA files")
        yield
    for path in stale:
        path.unlink()


def write_lines(rows: Iterable[Iterable[Any]], path: Path) -> None:
    """Between tabs and never in quotes, as the tools that read contig names expect."""
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for row in rows:
            cells = ("" if cell is None or cell != cell else untabbed(cell) for cell in row)
            file.write("\t".join(cells) + "\n")
