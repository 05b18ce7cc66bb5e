"""The folder of `esom bins`. It holds the files of one run, and any that are not esom's."""

import gzip
import json
import os
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from esom.core.classes import NO_CLASS
from esom.errors import InputError, Origin, SettingsError
from esom.formats import atomic
from esom.formats.contig_tables import write_lines
from esom.formats.fasta import Contig, read_fasta
from esom.formats.files import write
from esom.genomics import PREFIX
from esom.genomics.binning import SUMMARY
from esom.genomics.windows import batches
from esom.ingest import STANDARD_STREAM, AnyPath, Paths, path_list
from esom.parallel import in_order

RECORD = ".esom-files.json"  # the checksum of each file that esom wrote here
TABLES = ("bins.tsv", "contigs.tsv", "contigs2bin.tsv", "summary.tsv")
OF_WINDOWS = ("windows.lrn", "windows.names", "windows.cls", "bins.cls")
OF_MAP = ("map.wts", "map.bm", "map.umx", "bins.mask.cls")
PICTURES = ("map.png", "map.html")


class Folder:
    """Replaces and removes only files that are as esom wrote them."""

    def __init__(
        self,
        path: AnyPath,
        fasta: Paths,
        prefix: str = PREFIX,
        gzip: bool = False,
        unbinned: bool = False,
    ) -> None:
        if not re.fullmatch(r"\w[\w.-]*", prefix):
            raise SettingsError(f"a prefix has letters, digits, '.', '_' and '-', not {prefix!r}")
        self.path, self.fasta = Path(path), [*map(Path, path_list(fasta))]
        self.prefix, self.suffix = prefix, ".fa.gz" if gzip else ".fa"
        self.unbinned = {NO_CLASS: "unbinned" + self.suffix} if unbinned else {}
        present = {file.name: file for file in self.path.glob("*") if file.is_file()}
        try:
            listed = dict(json.loads(present[RECORD].read_bytes()))
        except (KeyError, TypeError, ValueError):
            listed = dict.fromkeys(_unrecorded(present))
        sums = {name: _checksum(present[name]) for name in listed.keys() & present.keys()}
        self.ours = {name: found for name, found in sums.items() if listed[name] in (None, found)}
        self.foreign = present.keys() - self.ours.keys()

    def check(self, names: Iterable[str]) -> None:
        """Before the work: these files, and those of any bin, may be written."""
        for path in self.fasta:
            if str(path) == STANDARD_STREAM or path.is_fifo():
                raise InputError("a pipe cannot be read twice; give a file", Origin(str(path)))
        atomic.check_distinct([self.path / name for name in self.ours], self.fasta)
        if not os.access(self.path, os.W_OK):
            raise InputError("the folder cannot be written", Origin(str(self.path)))
        of_bin = re.compile(rf"{re.escape(self.prefix)}_-?\d+{re.escape(self.suffix)}").fullmatch
        if lost := self.foreign & {*names, *self.unbinned.values(), *filter(of_bin, self.foreign)}:
            cause = "not as `esom bins` wrote it, and would be lost; move it, or change -o"
            raise InputError(cause, Origin(str(self.path / min(lost))))

    def write(self, bins: Mapping[str, int], files: Mapping[str, Any], kept: Iterable[str]) -> None:
        """The bins and these values or lists of lines, in place of all our files but those kept."""
        numbers = sorted({*bins.values()} - {NO_CLASS})
        fastas = {n: f"{self.prefix}_{n}{self.suffix}" for n in numbers} | self.unbinned
        names = [*fastas.values(), *files, RECORD]

        def write_file(name: str) -> None:
            (write_lines if isinstance(files[name], list) else write)(files[name], staged[name])

        with atomic.outputs(self.path / name for name in names) as paths:
            staged = dict(zip(names, paths, strict=True))
            list(in_order(write_file, files))
            places = {number: staged[name] for number, name in fastas.items()}
            _copy_contigs(self.fasta, bins, places, self.suffix.endswith(".gz"))
            sums = {name: self.ours[name] for name in self.ours.keys() & kept}
            sums |= {name: _checksum(staged[name]) for name in names[:-1]}
            staged[RECORD].write_text(json.dumps(sums, indent=0, sort_keys=True) + "\n")
        for name in self.ours.keys() - sums.keys():
            (self.path / name).unlink(missing_ok=True)


def write_bins(fasta: Paths, bins: Mapping[str, int], folder: AnyPath, **options: Any) -> None:
    """Copy each contig to the folder's bin_N.fa, in place of the bins that esom wrote before.

    The options are `prefix`, `gzip` and `unbinned`, as in `esom bins`.
    """
    with atomic.folder(Path(folder)):
        place = Folder(folder, fasta, **options)
        place.check(())
        place.write(bins, {}, [name for name in place.ours if not name.endswith((".fa", ".fa.gz"))])


def _unrecorded(present: dict[str, Path]) -> list[str]:
    """Version 0.1 kept no record, but its summary shows that the folder is ours."""
    summary = present["summary.tsv"].read_bytes() if "summary.tsv" in present else b""
    if not summary.startswith("\t".join(SUMMARY).encode()):
        return []
    bins = [f"{PREFIX}_{int(number)}.fa" for number in re.findall(rb"\n(-?\d+)\t", summary)]
    return [*TABLES, *OF_WINDOWS, *bins, *(OF_MAP + PICTURES) * ("map.umx" in present)]


def _copy_contigs(
    fasta: Paths, bins: Mapping[str, int], paths: dict[int, Path], packed: bool
) -> None:
    def sort(contigs: list[Contig]) -> dict[int, bytes]:
        records = defaultdict(list)
        for contig in contigs:
            if (number := pending.pop(contig.name, NO_CLASS)) in paths:
                records[number].append(contig.record())
        return {number: pack(b"".join(each)) for number, each in records.items()}

    pending = dict(bins)
    pack = partial(gzip.compress, compresslevel=4, mtime=0) if packed else bytes
    for path in paths.values():
        path.touch()
    for parts in in_order(sort, batches(read_fasta(path_list(fasta)))):
        for number, part in parts.items():  # there may be more bins than files can be open
            with paths[number].open("ab") as file:
                file.write(part)
    if absent := [name for name, number in pending.items() if number != NO_CLASS]:
        raise InputError(f"contig {absent[0]!r} is not in the FASTA files")


def _checksum(path: Path) -> str:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return f"{checksum:08x}"
