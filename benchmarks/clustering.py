"""Default `train` and `cluster` beside their peers, as Markdown tables.

python -m benchmarks.clustering DATA CORPUS [--peers PYTHON] [--only suite cells ... speed]

DATA holds suite/, cells/ and tables/. PYTHON has flowsom, genieclust and fast-plscan.
"""

import argparse
import pickle
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.cluster import contingency_matrix

import esom
from benchmarks.shapes import FAMILIES, STRUCTURELESS
from benchmarks.timing import print_row, timed

FCPS = "Atom Chainlink EngyTime GolfBall Hepta Lsun Target Tetra TwoDiamonds WingNut"
TOLD = "Genie", "Mixture", "FlowSOM"  # these peers need the number of clusters

Set = tuple[np.ndarray, list[np.ndarray]]  # rows, and reference partitions where 0 is not scored
Score = Callable[[np.ndarray, np.ndarray], float]


def read(path: Path) -> Set:
    labels = pd.read_csv(str(path).replace(".csv", ".labels.csv"), dtype=str)
    references = [(pd.factorize(own)[0] + 1) * (own != "0").to_numpy() for _, own in labels.items()]
    return pd.read_csv(path).to_numpy(float), references


def folder(path: Path) -> dict[str, Set]:
    files = (file for file in sorted(path.glob("*.csv.gz")) if ".labels" not in file.name)
    return {file.name.removesuffix(".csv.gz"): read(file) for file in files}


def f1(truth: np.ndarray, found: np.ndarray) -> np.ndarray:
    """Of each population, matched one to one to clusters (Weber and Robinson 2016)."""
    both = contingency_matrix(truth, found)
    scores, matched = 2 * both / (both.sum(0) + both.sum(1)[:, None]), np.zeros(len(both))
    populations, clusters = linear_sum_assignment(-scores)
    matched[populations] = scores[populations, clusters]
    return matched


def count(truth: np.ndarray) -> int:
    return len(set(truth) - {0})


@dataclass
class Benchmark:
    data: Path
    corpus: Path
    peers: str | None
    seeds: range

    def ask(self, peer: str, jobs: list[tuple]) -> list[tuple[float, np.ndarray]]:
        with tempfile.TemporaryDirectory() as place:
            source, target = Path(place, "in"), Path(place, "out")
            source.write_bytes(pickle.dumps(jobs))
            line = [self.peers, "-m", "benchmarks.cluster_peers", peer, source, target]
            subprocess.run(line, check=True)
            return pickle.loads(target.read_bytes())

    def compare(self, sets: dict[str, Set], score: Score, peers: tuple[str, ...] = ()) -> None:
        """Each cell is the mean over seeds, against the reference that fits best."""
        peers = peers if self.peers else ()

        def runs(peer: str) -> Iterator[tuple]:
            for rows, references in sets.values():
                for seed in self.seeds if peer in TOLD[1:] else [0]:
                    yield from ((rows, count(truth), seed) for truth in references)

        def best(references: list[np.ndarray], found: Iterator[np.ndarray]) -> float:
            return max(score(t[t > 0], f[t > 0]) for t, f in zip(references, found, strict=False))

        theirs = {peer: (got for _, got in self.ask(peer, [*runs(peer)])) for peer in peers}
        titles = (peer + ", told" * (peer in TOLD) for peer in peers)
        print_row("Set", "Classes", "Found", "esom", "esom, told", *titles, header=True)
        table = []
        for name, (rows, references) in sets.items():
            ours, counts = [], []
            for seed in self.seeds:
                som = esom.train(rows, seed=seed)
                known = esom.project(som, rows)
                free, *told = (
                    esom.cluster(som, rows, bestmatches=known, clusters=wanted).classes.numbers
                    for wanted in (None, *map(count, references))
                )
                ours.append([best(references, iter(each)) for each in ([free] * len(told), told)])
                counts.append(free.max())
            table.append([*np.mean(ours, axis=0)])
            for peer, found in theirs.items():
                repeats = self.seeds if peer in TOLD[1:] else [0]
                table[-1].append(np.mean([best(references, found) for _ in repeats]))
            figures = (f"{each:.2f}" for each in table[-1])
            print_row(name, count(references[0]), " ".join(map(str, counts)), *figures)
        print_row("**Mean**", "", "", *(f"**{each:.3f}**" for each in np.mean(table, axis=0)))
        print()

    def suite(self) -> None:
        peers = "HDBSCAN", "PLSCAN", "Genie", "Mixture"
        self.compare(folder(self.data / "suite"), adjusted_rand_score, peers)

    def cells(self) -> None:
        self.compare(folder(self.data / "cells"), lambda *both: f1(*both).mean(), ("FlowSOM",))

    def blood(self) -> tuple[np.ndarray, np.ndarray]:
        """The samples of the multicentre study, and their gates."""
        gates = sorted(self.data.glob("cells/multicentre/*.labels.csv.gz"))
        rows = np.vstack([pd.read_csv(str(file).replace(".labels", "")) for file in gates])
        return np.arcsinh(rows / 5), np.vstack([pd.read_csv(file, dtype=str) for file in gates])[
            :, 0
        ]

    def rare(self) -> None:
        """The F1 of one population, thinned to 0.2% of the cells."""
        (rows, gates), sets = self.blood(), {}
        for name in sorted(set(gates) - {"0"}):
            kept = gates != name
            kept[
                np.random.default_rng(0).choice(np.flatnonzero(~kept), kept.sum() // 499, False)
            ] = True
            truth = np.where(gates == name, 1, pd.factorize(gates)[0] + 2) * (gates != "0")
            sets[name] = rows[kept], [truth[kept]]
        self.compare(sets, lambda *both: f1(*both)[0], ("FlowSOM",))

    def others(self) -> None:
        fcps, real = {}, {"pollen": read(self.data / "tables/pollen.csv.gz")}
        for name in FCPS.split():
            stem = self.corpus / "markus-flicke__ESOM/FCPS/01FCPSdata" / name
            table = esom.read_table(stem.with_suffix(".lrn"))
            fcps[name] = (
                table.values,
                [esom.read_classes(stem.with_suffix(".cls")).of(table.keys) + 1],
            )
        for name, first in ("kgolofit*/pendigits.csv", 1), ("logicalapple*/optdigits.*", 0):
            files = sorted(self.corpus.glob(name))
            rows = np.vstack([np.genfromtxt(file, delimiter=",", skip_header=1) for file in files])
            real[files[0].stem] = rows[:, first:-1], [rows[:, -1] + 1]
        random = np.random.default_rng(self.seeds[0])
        made = {name: make(random) for sets in FAMILIES.values() for name, make in sets.items()}
        for sets in fcps, real, {name: (rows, [truth + 1]) for name, (rows, truth) in made.items()}:
            self.compare(sets, adjusted_rand_score, ("PLSCAN",))

    def none(self) -> None:
        """Sets of 100 to 20,000 rows and 2 to 50 columns that have no clusters."""
        print_row("Structureless", "One cluster, of 20", header=True)
        random = np.random.default_rng(self.seeds[0])
        for name, make in STRUCTURELESS.items():
            sizes = (100 * 200 ** random.random(20)).astype(int)
            sets = (make(random, size, random.choice([2, 3, 5, 10, 20, 50])) for size in sizes)
            print_row(
                name, sum(not esom.cluster(esom.train(x), x).report["structure"] for x in sets)
            )
        print()

    def speed(self) -> None:
        """The large set is the multicentre cells, drawn again with a little noise."""
        random, (blood, _) = np.random.default_rng(0), self.blood()
        large = random.choice(blood, 700_000) + random.normal(0, 0.05, (700_000, blood.shape[1]))
        print_row("Cells", "`train`", "`cluster`", "FlowSOM", "Times as fast", header=True)
        for rows in read(self.data / "cells/hipc_W2_1.csv.gz")[0], large:
            esom.cluster(esom.train(rows), rows)
            training, som = timed(lambda rows=rows: esom.train(rows))
            clustering, _ = timed(lambda rows=rows, som=som: esom.cluster(som, rows))
            results = self.ask("FlowSOM", [(rows, 10, 0)] * 3) if self.peers else [(np.nan, None)]
            theirs = statistics.median(seconds for seconds, _ in results)
            figures = (f"{seconds:.2f} s" for seconds in (training, clustering, theirs))
            print_row(
                "{:,} x {}".format(*rows.shape), *figures, f"{theirs / (training + clustering):.1f}"
            )


def main() -> None:
    parts = "suite", "cells", "rare", "others", "none", "speed"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--peers", metavar="PYTHON")
    parser.add_argument("--first-seed", type=int, default=200)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    given = parser.parse_args()
    seeds = range(given.first_seed, given.first_seed + 3)
    for part in given.only:
        getattr(Benchmark(given.data, given.corpus, given.peers, seeds), part)()


if __name__ == "__main__":
    main()
