"""Counting k-mers."""

import numpy as np

from esom.kernels.jit import kernel

BASES = "ATCG"  # coded as 0 to 3, in the order of the Perl scripts' columns
AMBIGUOUS = 4


@kernel
def count_kmers(
    bases: np.ndarray, bounds: np.ndarray, columns: np.ndarray, k: int, counts: np.ndarray
) -> np.ndarray:
    """Add the k-mers from bounds[i] to bounds[i + 1] to counts[i]; return each window's GC share.

    A k-mer, read as a number in base 4, finds its place in `columns`.
    """
    shares = np.empty(len(counts))
    mask = np.uint64(len(columns) - 1)
    for i in range(len(counts)):
        row = counts[i]
        kmer = np.uint64(0)
        clean = known = strong = 0
        for base in bases[bounds[i] : bounds[i + 1]]:
            if base == AMBIGUOUS:
                clean = 0
                continue
            kmer = (kmer << np.uint64(2) | np.uint64(base)) & mask
            clean += 1
            known += 1
            strong += base >= 2
            if clean >= k:
                row[columns[kmer]] += 1
        shares[i] = strong / known
    return shares
