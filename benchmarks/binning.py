"""Genome bins beside MetaBAT2 (Debian's metabat), with the CPU time and memory of each.

python -m benchmarks.binning FOLDER... [--seeds 0 1 2] [--cases usual rare] [--samples 1 3]

A FOLDER has a FASTA file for each genome, to be cut into assemblies. Or it is an assembly, with
contigs.fa, truth.tsv (contig and genome) and depth1.tsv, depth3.tsv and so on.
"""

import argparse
import itertools
import os
import subprocess
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from esom.formats.fasta import read_fasta
from sample_data import community
from sample_data.community import Contig

Random = np.random.Generator
# The median depth of a genome, and the most that the mean length of its contigs can be.
CASES = {"usual": (15, 25_000), "rare": (6, 25_000), "long": (40, 1_000_000)}
TOOLS = {
    "esom": "esom bins {fasta} --depth {depth} -o {out} -q",
    "esom-no-map": "esom bins {fasta} --depth {depth} -o {out} -q --no-map",
    "MetaBAT2": "metabat2 -i {fasta} -a {depth} -o {out}/bin -m 1500 --seed 1",
}


def assemble(
    random: Random, genomes: list[list[bytes]], case: str, samples: int
) -> tuple[list[Contig], np.ndarray]:
    """Contigs of 1 kb or more, and their depths. The rarer a genome, the shorter its contigs."""
    median, longest = CASES[case]
    contigs, depths = [], []
    for number, replicons in enumerate(genomes, 1):
        total = max(random.lognormal(np.log(median), 1), 3)
        levels, growth = total * random.dirichlet([1.5] * samples), random.uniform(0, 0.7, samples)
        mean = longest if case == "long" else min(40 * total**2, longest)
        for bases in replicons:
            ends = np.cumsum(random.exponential(mean, int(2 * len(bases) / mean) + 9) + 200)
            cuts = [0, *ends[ends < len(bases)].astype(int), len(bases)]
            for start, end in itertools.pairwise(cuts):
                if end - start >= 1000:
                    from_origin = abs((start + end) / len(bases) - 1) - 0.5
                    bias = random.normal(0, 0.08) + random.normal(0, 0.05, samples)
                    copies = 3 if end - start < 4000 and random.random() < 0.03 else 1
                    reads = levels * np.exp(growth * from_origin + bias) * (end - start) / 250
                    depths.append(random.poisson(copies * reads) * 250 / (end - start))
                    contigs.append(Contig(number, bases[start:end]))
    order = random.permutation(len(contigs))
    return [contigs[i] for i in order], np.array(depths)[order]


def scores(truth: Mapping[str, tuple[str, int]], bins: Mapping[str, object]) -> dict[str, float]:
    """By bases, given each contig's genome and length. A bin stands for its largest genome."""
    sizes, found = Counter(), defaultdict(Counter)
    for contig, (genome, length) in truth.items():
        sizes[genome] += length
        if bins.get(contig):
            found[bins[contig]][genome] += length
    largest = [(*each.most_common(1)[0], each.total()) for each in found.values()]
    purity = sum(own for _, own, _ in largest) / max(sum(size for *_, size in largest), 1)
    best = (max((each[genome] for each in found.values()), default=0) for genome in sizes)
    recall = sum(best) / sizes.total()

    def genomes(complete: float, pure: float) -> int:
        return len({g for g, own, size in largest if own > max(complete * sizes[g], pure * size)})

    return {
        "genomes": len(sizes),
        "bins": len(found),
        "near-complete": genomes(0.9, 0.95),
        "medium": genomes(0.5, 0.9),
        "purity": purity,
        "F1": 2 * purity * recall / max(purity + recall, 1e-9),
    }


def measure(tool: str, fasta: Path, depth: Path) -> dict[str, float]:
    lengths = {contig.name: len(contig.bases) for contig in read_fasta([fasta])}
    rows = map(str.split, fasta.with_name("truth.tsv").read_text().splitlines())
    truth = {row[0]: (row[1], lengths[row[0]]) for row in rows if row[0] in lengths}
    with tempfile.TemporaryDirectory() as out:
        words = [word.format(fasta=fasta, depth=depth, out=out) for word in TOOLS[tool].split()]
        _, status, usage = os.wait4(subprocess.Popen(words, stdout=subprocess.DEVNULL).pid, 0)
        assert status == 0, tool
        bins = {c.name: file for file in Path(out).glob("bin*.fa") for c in read_fasta([file])}
    cost = {"CPU s": usage.ru_utime + usage.ru_stime, "MB": usage.ru_maxrss / 1024}
    return scores(truth, bins) | cost


def assemblies(chosen: argparse.Namespace, case: str, samples: int) -> Iterator[tuple[Path, Path]]:
    for folder in chosen.folders:
        if (folder / "contigs.fa").exists():
            yield folder / "contigs.fa", folder / f"depth{samples}.tsv"
            continue
        genomes = [[c.bases for c in read_fasta([file])] for file in sorted(folder.iterdir())]
        for seed in chosen.seeds:
            with tempfile.TemporaryDirectory() as name:
                made = assemble(np.random.default_rng(seed), genomes, case, samples)
                community.write(Path(name), *made)
                yield Path(name, "contigs.fa"), Path(name, "depth.tsv")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--cases", choices=CASES, nargs="+", default=["usual"])
    parser.add_argument("--samples", type=int, nargs="+", default=[1, 3])
    parser.add_argument("--tools", choices=TOOLS, nargs="+", default=["esom", "MetaBAT2"])
    chosen = parser.parse_args()
    for case, samples in itertools.product(chosen.cases, chosen.samples):
        runs = defaultdict(list)
        for files in assemblies(chosen, case, samples):
            for tool in chosen.tools:
                runs[tool].append(measure(tool, *files))
        for tool, results in runs.items():
            means = (f"{key} {np.mean([r[key] for r in results]):.3g}" for key in results[0])
            print(f"{case}, samples {samples}, {tool}:", ", ".join(means), flush=True)


if __name__ == "__main__":
    main()
