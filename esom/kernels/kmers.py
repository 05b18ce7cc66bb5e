"""Counting k-mers."""

import numpy as np

from esom.kernels.jit import kernel

BASES = "ATCG"  # coded as 0 to 3, in the order of the Perl scripts' columns
AMBIGUOUS = 4
CODES = np.full(256, AMBIGUOUS, np.uint8)
CODES[list((BASES + BASES.lower()).encode())] = [0, 1, 2, 3] * 2


@kernel
def count_kmers(
    letters: np.ndarray, bounds: np.ndarray, columns: np.ndarray, k: int, counts: np.ndarray
) -> np.ndarray:
    """Count the k-mers from bounds[i] to bounds[i + 1]; return the weak and strong bases.

    Those that end in its first half go to counts[i, 0] and the rest to counts[i, 1]. A k-mer, read
    as a number in base 4, finds its place in `columns`.
    """
    bases = np.empty((len(counts), 2), np.int64)
    mask = np.uint64(len(columns) - 1)
    for i in range(len(counts)):
        cuts = bounds[i], (bounds[i] + bounds[i + 1]) // 2, bounds[i + 1]
        kmer = np.uint64(0)
        clean = known = strong = 0
        for half in range(2):
            row = counts[i, half]
            for letter in letters[cuts[half] : cuts[half + 1]]:
                base = CODES[letter]
                if base == AMBIGUOUS:
                    clean = 0
                    continue
                kmer = (kmer << np.uint64(2) | np.uint64(base)) & mask
                clean += 1
                known += 1
                strong += int(base >= 2)
                if clean >= k:
                    row[columns[kmer]] += 1
        bases[i, 0], bases[i, 1] = known - strong, strong
    return bases
