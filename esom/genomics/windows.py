"""From FASTA files to a table of k-mer frequencies, a row for each window of sequence."""

import itertools
import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from esom.core.classes import Classes, ClassStyle
from esom.core.columns import distinct_names
from esom.core.results import Names
from esom.core.table import Table
from esom.errors import InputError, Origin, SettingsError
from esom.formats.contig_tables import Depths, read_depths
from esom.formats.fasta import KEEP, Contig, read_fasta
from esom.genomics import MAX_K, MIN_LENGTH, WINDOW, K
from esom.ingest import Paths, path_list
from esom.ingest.source import name_of, unpacked_name
from esom.kernels.kmers import BASES, count_kmers
from esom.parallel import in_order
from esom.storage.limits import check_size

log = logging.getLogger(__name__)

DEPTH = "depth_"  # starts the name of each sample's column
COMPLEMENT = str.maketrans("ATCG", "TAGC")
BATCH = 4_000_000  # bases counted at a time


@dataclass(frozen=True, eq=False)
class Windows:
    """What `esom kmers` writes, and what binning needs beyond that."""

    table: Table  # k-mer frequencies, then depths
    names: Names  # of each window, and its contig's header
    classes: Classes  # the file that each window came from
    samples: list[str]  # the names of the depth columns
    halves: np.ndarray  # windows x 2 x k-mers: the counts in each half
    contigs: np.ndarray  # each window's place in the arrays below
    contig_names: np.ndarray  # in the files' order, also of those too short for a window
    contig_lengths: np.ndarray
    contig_bases: np.ndarray  # contigs x 2: the number of A and T, and of G and C
    contig_depths: np.ndarray  # contigs x samples

    def __len__(self) -> int:
        return len(self.table)

    def __repr__(self) -> str:
        return f"<Windows: {len(self):,} of {len(self.contig_names):,} contigs>"

    @property
    def depths(self) -> np.ndarray:
        return self.table.values[:, self.halves.shape[2] :]


class Counts(NamedTuple):
    """For each contig, but for `kmers`."""

    names: np.ndarray
    headers: np.ndarray
    files: np.ndarray
    lengths: np.ndarray
    bases: np.ndarray
    windows: np.ndarray  # how many it has
    kmers: np.ndarray  # windows x halves x columns

    def length_by_name(self) -> dict[str, int]:
        return dict(zip(self.names, self.lengths.tolist(), strict=True))

    def usable(self, min_length: int) -> np.ndarray:
        """Which windows are of contigs that long, and have a k-mer without ambiguous bases."""
        return np.repeat(self.lengths >= min_length, self.windows) & self.kmers.any(axis=(1, 2))


def kmers(
    fasta: Paths,
    *,
    k: int = K,
    window: int = WINDOW,
    min_length: int = MIN_LENGTH,
    depth: Paths | None = None,
) -> Windows:
    """Count the k-mers in FASTA files, each pooled with its reverse complement.

    Contigs of `min_length` bases or more are cut every `window` bases, and a shorter tail joins
    the last window. `depth` is a table of depths, or several; each sample adds a column.
    """
    found = count(fasta, k, window, min_length)
    return as_windows(found, fasta, k, min_length, sample_depths(depth, found))


def count(fasta: Paths, k: int, window: int, min_length: int) -> Counts:
    if not 1 <= k <= MAX_K:
        raise SettingsError(f"k is from 1 to {MAX_K}, not {k}")
    if not k <= window < 2**31 or min_length < k:
        raise SettingsError(f"the window is from {k} to 2^31 bases, and the minimum at least {k}")
    if not (paths := path_list(fasta)):
        raise SettingsError("give at least one FASTA file")
    parts, rows = [], 0
    work = partial(_count_batch, k=k, window=window, min_length=min_length)
    for part in in_order(work, batches(read_fasta(paths))):
        parts.append(part)
        rows += len(part.kmers)
        check_size(rows, part.kmers.shape[2], None)
    return Counts(*map(np.concatenate, zip(*parts, strict=True)))


def sample_depths(paths: Paths | None, found: Counts) -> Depths:
    """Of all these tables, side by side."""
    tables = [read_depths(path, found.length_by_name()) for path in path_list(paths)]
    samples = distinct_names(sample for table in tables for sample in table.samples)
    values = np.hstack([np.empty((len(found.names), 0)), *(table.values for table in tables)])
    if samples:
        log.info(f"Samples with depths: {', '.join(samples)}.")
    if absent := np.sum(np.isnan(values).any(axis=1) & (found.windows > 0)):
        log.warning(f"Contigs that a depth table lacks, so their depth is missing: {absent:,}.")
    return Depths(samples, values)


def as_windows(found: Counts, fasta: Paths, k: int, min_length: int, depths: Depths) -> Windows:
    files = list(map(name_of, path_list(fasta)))
    if not len(kept := np.flatnonzero(found.usable(min_length))):
        cause = f"no contig has {min_length:,} bases or more, with {k}-mers of A, C, G and T"
        raise InputError(cause, Origin(", ".join(files)))
    contigs = np.repeat(np.arange(len(found.names)), found.windows)[kept]
    halves = found.kmers[kept] if len(kept) < len(found.kmers) else found.kmers
    counts, samples = halves[:, 0] + halves[:, 1], [DEPTH + name for name in depths.samples]
    values = np.hstack([counts, depths.values[contigs]])
    values[:, : counts.shape[1]] /= counts.sum(axis=1, keepdims=True)

    short = found.lengths < min_length
    log.info(f"{len(kept):,} windows from {np.sum(~short):,} contigs.")
    if short.any():
        share = found.lengths[short].sum() / found.lengths.sum()
        log.info(f"Contigs under {min_length:,} bases: {short.sum():,}, {share:.1%} of the bases.")
    if blank := found.windows[~short].sum() - len(kept):
        log.info(f"Windows left out for having only ambiguous k-mers: {blank:,}.")

    keys = np.arange(len(kept)) + 1
    numbers = kept + 1 - (np.cumsum(found.windows) - found.windows)[contigs]
    titles = np.array(list(map("{}_{}".format, found.names[contigs], numbers.tolist())), object)
    stems = distinct_names([PurePath(unpacked_name(file)).stem for file in files])
    return Windows(
        Table(keys, values, (*kmer_columns(k)[0], *samples)),
        # getClassFasta.pl finds a contig by its whole header.
        Names(keys, {"name": titles, "description": found.headers[contigs]}),
        Classes(keys, found.files[contigs] + 1, dict(enumerate(map(ClassStyle, stems), 1))),
        samples,
        halves,
        contigs,
        found.names,
        found.lengths,
        found.bases,
        depths.values,
    )


@cache
def kmer_columns(k: int) -> tuple[tuple[str, ...], np.ndarray]:
    """The columns' names, and the column of each of the 4^k k-mers."""
    columns: dict[str, int] = {}
    places = []
    for kmer in map("".join, itertools.product(BASES, repeat=k)):
        reverse = kmer.translate(COMPLEMENT)[::-1]
        places.append(columns.setdefault(reverse if reverse in columns else kmer, len(columns)))
    return tuple(columns), np.array(places, np.uint32)


def batches(contigs: Iterable[Contig]) -> Iterator[list[Contig]]:
    batch: list[Contig] = []
    size = 0
    for contig in contigs:
        if size >= BATCH:
            yield batch
            batch, size = [], 0
        batch.append(contig)
        size += len(contig.bases)
    yield batch


def _count_batch(contigs: list[Contig], k: int, window: int, min_length: int) -> Counts:
    names, headers, sequences, files = zip(*contigs, strict=True)
    lengths = np.array([len(bases) for bases in sequences])
    windows = np.where(lengths >= min_length, np.maximum(lengths // window, 1), 0)
    columns, places = kmer_columns(k)
    check_size(windows.sum(), len(columns), None)
    kmers = np.zeros((windows.sum(), 2, len(columns)), np.uint32)
    letters = np.frombuffer(b"".join(sequences), np.uint8)
    bases = count_kmers(letters, lengths, windows, window, places, k, kmers)
    texts = [header.encode(errors=KEEP).decode(errors="replace") for header in headers]
    named = np.array(names, object), np.array(texts, object)
    return Counts(*named, np.array(files), lengths, bases, windows, kmers)
