"""Counting k-mers, and comparing groups of contigs by them."""

import numpy as np

from esom.kernels.jit import allocating_kernel

BASES = "ATCG"  # coded as 0 to 3, in the order of the Perl scripts' columns
AMBIGUOUS = 4
CODES = np.full(256, AMBIGUOUS, np.uint8)
CODES[list((BASES + BASES.lower()).encode())] = [0, 1, 2, 3] * 2


@allocating_kernel
def count_kmers(
    letters: np.ndarray,
    lengths: np.ndarray,
    windows: np.ndarray,
    size: int,
    columns: np.ndarray,
    k: int,
    counts: np.ndarray,
) -> np.ndarray:
    """Count the k-mers in so many windows of each contig; return its weak and strong bases.

    Those that end in the first half of window i go to counts[i, 0] and the rest to counts[i, 1].
    A k-mer, read as a number in base 4, finds its place in `columns`.
    """
    bases = np.zeros((len(lengths), 2), np.int64)
    mask = np.uint64(len(columns) - 1)
    start = i = 0
    for contig in range(len(lengths)):
        end, known, strong = start + lengths[contig], 0, 0
        for letter in letters[start:end]:
            known += int(CODES[letter] != AMBIGUOUS)
            strong += int(CODES[letter] >> 1 == 1)
        bases[contig, 0], bases[contig, 1] = known - strong, strong
        for window in range(windows[contig]):
            stop = end if window + 1 == windows[contig] else start + size
            cuts = start, (start + stop) // 2, stop
            kmer, clean = np.uint64(0), 0
            for half in range(2):
                row = counts[i, half]
                for letter in letters[cuts[half] : cuts[half + 1]]:
                    base = CODES[letter]
                    clean = 0 if base == AMBIGUOUS else clean + 1
                    kmer = (kmer << np.uint64(2) | np.uint64(base & 3)) & mask
                    if clean >= k:
                        row[columns[kmer]] += 1
            start, i = stop, i + 1
        start = end
    return bases


@allocating_kernel
def face(
    values: np.ndarray,
    weights: np.ndarray,
    trust: float,
    precisions: np.ndarray,
    loadings: np.ndarray,
    doubts: np.ndarray,
    rows: np.ndarray,
    centre: np.ndarray,
    other: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, float]:
    """Where these contigs lie on the line from another group's centre (-1/2) to their own (1/2).

    Also the precision of each place, and the line's mean squared length in depth. Each contig is
    left out of its own centre, which it would else draw towards itself.
    """
    width, total, in_depth = values.shape[1] - precisions.shape[1], 0.0, 0.0
    places, lengths = np.empty(len(rows)), np.empty(len(rows))
    for i in rows:
        total += weights[i]
    for n, i in enumerate(rows):
        pull = weights[i] / max(total - weights[i], weights[i])
        along = length = depth_along = depth_length = level = line_level = 0.0
        for j in range(values.shape[1]):
            offset = values[i, j] - centre[j]
            line = centre[j] - other[j] - pull * offset
            if j < width:
                along += line * offset
                length += line * line
            else:
                depth_along += precisions[i, j - width] * line * offset
                depth_length += precisions[i, j - width] * line * line
                level += loadings[i, j - width] * offset
                line_level += loadings[i, j - width] * line
        depth_length -= line_level * line_level * doubts[i]
        along = trust * weights[i] * along + depth_along - line_level * level * doubts[i]
        lengths[n] = max(trust * weights[i] * length + depth_length, 1e-9)
        places[n] = along * (1 + pull) / lengths[n] + 0.5
        in_depth += depth_length * weights[i] / total
    return places, lengths, in_depth
