"""Write a made-up metagenome: contigs.fa, depth.tsv, and truth.tsv with each contig's genome.

Genomes come in families of relatives. Each is a chain of genes on either strand, drawn from a
Markov model of codons that drifts along the genome, with a few islands of foreign sequence.
"""

import argparse
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.signal import lfilter
from scipy.special import softmax

GENE = 900  # bases
ISLAND = 12  # genes
ISLAND_SHARE = 0.03
STRONG = np.array([-1, 1, 1, -1])  # of A, C, G and T
CODON = np.array([0.8, 0.4, 1.8])  # the third base follows a genome's GC content most


class Contig(NamedTuple):
    genome: int
    bases: bytes


def signature(random: np.random.Generator, scale: float = 1) -> np.ndarray:
    """The log odds of a base, by its place in the codon and the three bases before it."""
    odds = random.normal(0, 0.3) * CODON[:, None, None] * STRONG + np.zeros((3, 64, 4))
    for context, spread in (4, 0.2), (16, 0.2), (64, 0.12):
        odds += scale * np.tile(random.normal(0, spread, (3, context, 4)), (1, 64 // context, 1))
    return odds


def genome(random: np.random.Generator, odds: np.ndarray, size: int) -> bytes:
    genes = -(-size // GENE)
    # Neighbouring genes are alike in GC content and codon use.
    drift = lfilter([0.7], [1, -0.7], random.normal(size=(4, genes)))
    models = odds + 0.25 * np.tensordot(drift.T, [signature(random) for _ in drift], 1)
    for start in random.integers(genes, size=round(ISLAND_SHARE * genes / ISLAND)):
        models[start : start + ISLAND] = 0.5 * odds + 0.7 * signature(random)
    limits = softmax(models, axis=-1).cumsum(axis=-1)[..., :3].astype(np.float32)
    bases = np.empty((GENE, genes), np.uint8)
    context, each = random.integers(64, size=genes), np.arange(genes)
    for place in range(GENE):
        draws = random.random((genes, 1), np.float32)
        bases[place] = (draws > limits[each, place % 3, context]).sum(axis=1)
        context = context * 4 % 64 + bases[place]
    bases = np.where(random.random(genes) < 0.5, bases, 3 - bases[::-1])
    return np.frombuffer(b"ACGT", np.uint8)[bases.T.ravel()[:size]].tobytes()


def genomes(random: np.random.Generator, count: int, size: int, twins: int = 0) -> list[bytes]:
    """Of about that size. The last `twins` have the very models of the first."""
    shared, models = signature(random) - signature(random), []
    shared = 0.5 * (shared - shared.mean(axis=(0, 1)))  # all life has some habits in common
    for _ in range(count - twins):
        if models and random.random() < 0.3:
            models.append(models[random.integers(len(models))] + 0.6 * signature(random))
        else:
            models.append(shared + signature(random))
    sizes = size * random.uniform(0.5, 1.5, count)
    return [
        genome(random, *pair)
        for pair in zip(models + models[:twins], sizes.astype(int), strict=True)
    ]


def cut(
    random: np.random.Generator, sequences: list[bytes], median: float = 8000, least: int = 2500
) -> list[Contig]:
    """Shuffled contigs of log-normal lengths; `median` is one number, or one for each genome."""
    contigs = []
    medians = np.broadcast_to(median, len(sequences))
    for number, bases in enumerate(sequences):
        start = 0
        while len(bases) - start >= least:
            length = max(least, int(random.lognormal(np.log(medians[number]), 0.8)))
            contigs.append(Contig(number + 1, bases[start : start + length]))
            start += length
    return [contigs[i] for i in random.permutation(len(contigs))]


def depths(random: np.random.Generator, contigs: list[Contig], levels: np.ndarray) -> np.ndarray:
    """Reads of 150 bases at each genome's level in each sample, with bias and a few repeats."""
    reads = np.array([[len(contig.bases) / 150] for contig in contigs])
    means = levels[[contig.genome - 1 for contig in contigs]]
    means = means * random.lognormal(0, 0.1, means.shape)
    means *= np.where(random.random(reads.shape) < 0.01, 2, 1)
    return random.poisson(means * reads) / reads


def write(folder: Path, contigs: list[Contig], depth: np.ndarray | None = None) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    names = [f"contig_{n + 1}" for n in range(len(contigs))]
    truth = [["contig", "genome"]]
    with (folder / "contigs.fa").open("wb") as file:
        for name, (number, bases) in zip(names, contigs, strict=True):
            lines = [bases[start : start + 60] for start in range(0, len(bases), 60)]
            file.write(b"\n".join([f">{name} length={len(bases)}".encode(), *lines, b""]))
            truth.append([name, str(number)])
    tables = {"truth.tsv": truth}
    if depth is not None:
        samples = [f"s{n + 1}.bam{end}" for n in range(depth.shape[1]) for end in ("", "-var")]
        tables["depth.tsv"] = [["contigName", "contigLen", "totalAvgDepth", *samples]]
        for name, contig, row in zip(names, contigs, depth, strict=True):
            variances = row + (0.2 * row) ** 2
            numbers = [row.sum(), *np.column_stack([row, variances]).ravel()]
            tables["depth.tsv"].append([name, str(len(contig.bases)), *map("{:g}".format, numbers)])
    for name, rows in tables.items():
        (folder / name).write_text("".join("\t".join(row) + "\n" for row in rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--genomes", type=int, default=6)
    parser.add_argument("--size", type=int, default=1_200_000, help="mean bases in a genome")
    parser.add_argument("--twins", type=int, default=0, help="genomes that only depth tells apart")
    parser.add_argument("--samples", type=int, default=2)
    parser.add_argument("--seed", type=int, default=0)
    chosen = parser.parse_args()
    random = np.random.default_rng(chosen.seed)
    contigs = cut(random, genomes(random, chosen.genomes, chosen.size, chosen.twins))
    levels = random.lognormal(np.log(15), 1, (chosen.genomes, chosen.samples))
    write(chosen.folder, contigs, depths(random, contigs, levels))


if __name__ == "__main__":
    main()
