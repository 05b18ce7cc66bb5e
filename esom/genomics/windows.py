"""From FASTA files to a table of k-mer frequencies, a row for each window of sequence."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

import numpy as np

from esom.core.classes import Classes, ClassStyle
from esom.core.columns import distinct_names
from esom.core.results import Names
from esom.core.table import Table
from esom.errors import InputError, Origin, SettingsError
from esom.formats.depth import Depths, read_depths
from esom.formats.fasta import fasta_paths, read_fasta
from esom.genomics.counting import Counts, count, kmer_columns
from esom.genomics.settings import MAX_K, MIN_LENGTH, WINDOW, K
from esom.ingest import AnyPath
from esom.ingest.source import name_of

log = logging.getLogger(__name__)

DEPTH = "depth_"  # starts the name of each sample's column


@dataclass(frozen=True, eq=False)
class Windows:
    """What `esom kmers` writes, and what binning needs beyond that."""

    table: Table  # k-mer frequencies, then depths
    names: Names  # of each window and of its contig
    classes: Classes  # the file that each window came from
    halves: np.ndarray  # windows x 2 x k-mers: the counts in each half
    sizes: np.ndarray  # the k-mers counted in each window
    bases: np.ndarray  # windows x 2: the number of A and T, and of G and C
    contigs: np.ndarray  # each window's place in the two below
    contig_names: np.ndarray  # in the files' order, also of those too short for a window
    contig_lengths: np.ndarray

    def __len__(self) -> int:
        return len(self.table)

    @property
    def samples(self) -> list[str]:
        """The names of the depth columns."""
        return [name for name in self.table.names if name.startswith(DEPTH)]

    @property
    def depths(self) -> np.ndarray:
        return self.table.values[:, self.halves.shape[2] :]


def kmers(
    fasta: AnyPath | Sequence[AnyPath],
    *,
    k: int = K,
    window: int = WINDOW,
    min_length: int = MIN_LENGTH,
    depth: AnyPath | None = None,
) -> Windows:
    """Count the k-mers in FASTA files, each pooled with its reverse complement.

    Contigs of `min_length` bases or more are cut every `window` bases, and a shorter tail joins
    the last window. `depth` is a table in MetaBAT's layout, and adds a column for each sample.
    """
    if not 1 <= k <= MAX_K:
        raise SettingsError(f"k is from 1 to {MAX_K}, not {k}")
    if not k <= window < 2**31 or min_length < k:
        raise SettingsError(f"the window is from {k} to 2^31 bases, and the minimum at least {k}")
    paths = fasta_paths(fasta)
    depths = None if depth is None else read_depths(depth)
    found = count(read_fasta(paths), k, window, min_length)
    sizes = found.kmers.sum(axis=(1, 2), dtype=np.int64)
    kept = np.flatnonzero(sizes)
    if not len(kept):
        cause = f"no contig has {min_length:,} bases or more, with {k}-mers of A, C, G and T"
        raise InputError(cause, Origin(", ".join(map(name_of, paths))))
    contigs = np.repeat(np.arange(len(found.names)), found.windows)[kept]
    halves = found.kmers[kept] if len(kept) < len(sizes) else found.kmers
    values, columns = (halves[:, 0] + halves[:, 1]) / sizes[kept, None], kmer_columns(k)[0]
    if depths:
        values = np.hstack([values, _join(depths, found)[contigs]])
        columns += tuple(DEPTH + sample for sample in depths.samples)
    _note(found, len(kept), min_length)

    keys, parents = np.arange(len(kept)) + 1, found.names[contigs]
    numbers = kept + 1 - (np.cumsum(found.windows) - found.windows)[contigs]
    titles = np.array(list(map("{}_{}".format, parents, numbers.tolist())), object)
    stems = distinct_names([PurePath(name_of(path).removesuffix(".gz")).stem for path in paths])
    return Windows(
        Table(keys, values, columns),
        Names(keys, {"name": titles, "description": parents}),
        Classes(keys, found.files[contigs] + 1, dict(enumerate(map(ClassStyle, stems), 1))),
        halves,
        sizes[kept],
        found.bases[kept],
        contigs,
        found.names,
        found.lengths,
    )


def _note(found: Counts, kept: int, min_length: int) -> None:
    short = found.windows == 0
    log.info(f"{kept:,} windows from {np.sum(~short):,} contigs.")
    if short.any():
        share = found.lengths[short].sum() / found.lengths.sum()
        log.info(f"Contigs under {min_length:,} bases: {short.sum():,}, {share:.1%} of the bases.")
    if blank := len(found.kmers) - kept:
        log.info(f"Windows left out for having only ambiguous k-mers: {blank:,}.")


def _join(depths: Depths, found: Counts) -> np.ndarray:
    """Each contig's depths; missing for one that the table lacks, as it does a reference genome."""
    places = {name: row for row, name in enumerate(depths.contigs)}
    rows = np.array([places.get(name, -1) for name in found.names])
    listed, long = rows >= 0, found.windows > 0
    if not listed[long].any():
        cause = f"it lists none of the contigs, such as {found.names[long][0]!r}"
        raise InputError(cause, depths.source.origin)
    if depths.lengths is not None:
        # MetaBAT writes six digits. Assemblers reuse names, so this catches another run's table.
        differs = listed & ~np.isclose(depths.lengths[rows], found.lengths, rtol=1e-5)
        for i in np.flatnonzero(differs)[:1]:
            raise depths.source.fault(
                rows[i],
                f"contig {found.names[i]!r} has {depths.lengths[rows[i]]:,.0f} bases here and "
                f"{found.lengths[i]:,} in the FASTA; is the table from another assembly?",
            )
    if absent := np.sum(long & ~listed):
        log.warning(f"Contigs that the depth table lacks, so their depth is missing: {absent:,}.")
    return np.where(listed[:, None], depths.values[rows], np.nan)
