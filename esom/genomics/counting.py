"""Cutting contigs into windows, and counting the k-mers in each."""

import itertools
from collections.abc import Iterable, Iterator
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from esom.formats.fasta import Contig
from esom.kernels.kmers import BASES, count_kmers
from esom.parallel import in_order
from esom.storage.limits import check_size

COMPLEMENT = str.maketrans("ATCG", "TAGC")
BATCH = 4_000_000  # bases counted at a time


class Counts(NamedTuple):
    # For each contig:
    names: np.ndarray
    files: np.ndarray
    lengths: np.ndarray
    windows: np.ndarray  # how many it has
    # For each window:
    kmers: np.ndarray  # windows x halves x columns
    bases: np.ndarray  # A and T, then G and C


def count(contigs: Iterable[Contig], k: int, window: int, min_length: int) -> Counts:
    parts, rows = [], 0
    work = partial(_count_batch, k=k, window=window, min_length=min_length)
    for part in in_order(work, _batches(contigs)):
        parts.append(part)
        rows += len(part.kmers)
        check_size(rows, part.kmers.shape[2], None)
    return Counts(*map(np.concatenate, zip(*parts, strict=True)))


@cache
def kmer_columns(k: int) -> tuple[tuple[str, ...], np.ndarray]:
    """The columns' names, and the column of each of the 4^k k-mers."""
    columns: dict[str, int] = {}
    places = []
    for kmer in map("".join, itertools.product(BASES, repeat=k)):
        reverse = kmer.translate(COMPLEMENT)[::-1]
        places.append(columns.setdefault(reverse if reverse in columns else kmer, len(columns)))
    return tuple(columns), np.array(places, np.uint32)


def _batches(contigs: Iterable[Contig]) -> Iterator[list[Contig]]:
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
    names, _, sequences, files = zip(*contigs, strict=True)
    lengths = np.array([len(bases) for bases in sequences])
    windows = np.where(lengths >= min_length, np.maximum(lengths // window, 1), 0)
    columns, places = kmer_columns(k)
    check_size(windows.sum(), len(columns), None)
    long = windows > 0
    sizes = np.full(windows.sum(), window)
    sizes[np.cumsum(windows[long]) - 1] += (lengths - windows * window)[long]
    letters = np.frombuffer(b"".join(itertools.compress(sequences, long)), np.uint8)
    kmers = np.zeros((len(sizes), 2, len(columns)), np.uint32)
    bases = count_kmers(letters, np.append(0, np.cumsum(sizes)), places, k, kmers)
    return Counts(np.array(names, object), np.array(files), lengths, windows, kmers, bases)
