"""Genome bins beside MetaBAT2 (Debian's metabat).

python -m benchmarks.binning GENOMES [--seeds 0 1] [--cases even short]

GENOMES is a folder with a FASTA file for each genome.
"""

import argparse
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

import esom
from esom.formats.fasta import read_fasta
from sample_data import community
from sample_data.community import Contig, cut

Random = np.random.Generator
Community = tuple[list[Contig], np.ndarray | None]


def uneven(random: Random, genomes: list[bytes], samples: int = 0) -> Community:
    """The rarer a genome, the less of it is assembled, and the shorter its contigs."""
    levels = random.lognormal(np.log(15), 1, (len(genomes), max(samples, 1)))
    shares = np.minimum(levels.mean(axis=1) / 20, 1)
    parts = [g[: max(int(len(g) * s), 300_000)] for g, s in zip(genomes, shares, strict=True)]
    contigs = cut(random, parts, 2000 + 10_000 * shares)
    return contigs, community.depths(random, contigs, levels) if samples else None


def twins(random: Random, genomes: list[bytes]) -> Community:
    """The longest genome's halves as two genomes, at depths of 10 and 30 in one sample."""
    *rest, longest = sorted(genomes, key=len)
    contigs = cut(random, [*rest, longest[: len(longest) // 2], longest[len(longest) // 2 :]])
    levels = np.array([[20]] * len(rest) + [[10], [30]])
    return contigs, community.depths(random, contigs, levels)


def simulated(random: Random) -> list[bytes]:
    return community.genomes(random, 32, 1_200_000)


CASES: dict[str, Callable[[Random, list[bytes]], list[Community]]] = {
    "even": lambda r, genomes: [(cut(r, genomes), None)],
    "short": lambda r, genomes: [(cut(r, genomes, 3000), None)],
    "long": lambda r, genomes: [(cut(r, genomes, 60_000), None)],
    "uneven": lambda r, genomes: [uneven(r, genomes)],
    "single": lambda r, genomes: [(cut(r, [genome]), None) for genome in genomes],
    "twins": lambda r, genomes: [twins(r, genomes)],
    "simulated": lambda r, _: [(cut(r, simulated(r)), None)],
    "simulated-uneven": lambda r, _: [uneven(r, simulated(r))],
    "simulated-depth": lambda r, _: [uneven(r, simulated(r), samples=2)],
}


def our_bins(folder: Path, depth: bool) -> dict[str, int]:
    windows = esom.kmers(folder / "contigs.fa", depth=folder / "depth.tsv" if depth else None)
    return esom.bins(windows).bins


def metabat_bins(folder: Path, depth: bool) -> dict[str, int]:
    command = ["metabat2", "-i", "contigs.fa", "-o", "metabat/bin", "--onlyLabel", "--seed", "1"]
    command += ["-a", "depth.tsv"] if depth else []
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    files = enumerate(sorted(folder.glob("metabat/bin*")), 1)
    return {line.split()[0]: n for n, file in files for line in file.read_text().splitlines()}


def scores(contigs: list[Contig], bins: dict[str, int]) -> tuple[int, np.ndarray]:
    """The number of bins; each genome's completeness and purity, in the bin with most of it."""
    found = [bins.get(f"contig_{n + 1}", 0) for n in range(len(contigs))]
    truth = [contig.genome - 1 for contig in contigs]
    bases = np.zeros((max(truth) + 1, max(found) + 2))
    np.add.at(bases, (truth, found), [len(contig.bases) for contig in contigs])
    best, held = bases[:, 1:].argmax(axis=1) + 1, bases[:, 1:].max(axis=1)
    totals = bases.sum(axis=1), np.maximum(bases.sum(axis=0)[best], 1)
    return max(found), (held / totals).T


def quality(genomes: Path, seeds: list[int], cases: list[str]) -> None:
    real = [b"".join(c.bases for c in read_fasta([file])) for file in sorted(genomes.iterdir())]
    print("case              tool     bins  genomes  at 95%  completeness  purity  mean F1")
    for case in cases:
        results: dict[str, list] = {"esom": [], "metabat": []}
        for seed in seeds:
            for contigs, depth in CASES[case](np.random.default_rng(seed), real):
                with tempfile.TemporaryDirectory() as name:
                    community.write(Path(name), contigs, depth)
                    for tool, run in ("esom", our_bins), ("metabat", metabat_bins):
                        results[tool].append(scores(contigs, run(Path(name), depth is not None)))
        for tool, runs in results.items():
            count, figures = sum(run[0] for run in runs), np.vstack([run[1] for run in runs])
            f1 = 2 * figures.prod(axis=1) / np.maximum(figures.sum(axis=1), 1e-9)
            good, (complete, pure) = np.sum(figures.min(axis=1) >= 0.95), figures.min(axis=0)
            print(
                f"{case:17} {tool:8} {count:4} {len(figures):8} {good:7} "
                f"{complete:13.3f} {pure:7.3f} {f1.mean():8.3f}",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("genomes", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--cases", choices=CASES, nargs="+", default=list(CASES))
    chosen = parser.parse_args()
    quality(chosen.genomes, chosen.seeds, chosen.cases)


if __name__ == "__main__":
    main()
