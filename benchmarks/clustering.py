"""Default `train` and `cluster` beside scikit-learn's default HDBSCAN, as a Markdown table.

python -m benchmarks.clustering CORPUS [--seeds 5] [--first-seed 200] [--only FCPS]
"""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.cluster import HDBSCAN
from sklearn.metrics import adjusted_rand_score

import esom
from benchmarks.shapes import FAMILIES
from benchmarks.timing import print_row

FCPS = "Atom Chainlink EngyTime GolfBall Hepta Lsun Target Tetra TwoDiamonds WingNut"


def lrn(stem: Path, _: object) -> tuple:
    table = esom.read_table(stem.with_suffix(".lrn"))
    return table.values, esom.read_classes(stem.with_suffix(".cls")).of(table.keys)


def csv(*paths: Path, first: int = 0) -> tuple:
    rows = np.vstack([np.genfromtxt(path, delimiter=",", skip_header=1) for path in paths])
    return rows[:, first:-1], rows[:, -1]


def scaled(made: tuple) -> tuple:
    return (made[0] - made[0].mean(axis=0)) / made[0].std(axis=0), made[1]


def tetramers(genomes: list[Path]) -> tuple:
    windows = esom.kmers(genomes)
    return windows.table.values, windows.classes.numbers


def real_sets(corpus: Path) -> dict[str, dict[str, Callable]]:
    fcps = corpus / "markus-flicke__ESOM/FCPS/01FCPSdata"
    wine = corpus / "scikit-learn__scikit-learn/wine_data.csv"
    two = corpus / "tetramerFreqs__Binning/generated/Tetra_two_2500"
    genomes = sorted(corpus.glob("genomes/*.gz"))
    return {
        "FCPS": {name: partial(lrn, fcps / name) for name in FCPS.split()},
        "real": {
            "pendigits": lambda _: csv(corpus / "kgolofit__MOW-14Z/pendigits.csv", first=1),
            "optdigits": lambda _: csv(*sorted(corpus.glob("logicalapple*/optdigits.*"))),
            "wine, z-scores": lambda _: scaled(csv(wine)),
        },
        "tetramers": {
            "two genomes, z-scores": lambda r: scaled(lrn(two, r)),
            "four genomes, z-scores": lambda _: scaled(tetramers(genomes)),
        },
    }


def compare(make: Callable, seeds: range, binning: bool) -> tuple[int, list[int], np.ndarray]:
    """The true number of clusters, those found, and each seed's index for esom and HDBSCAN."""
    found, scores, last = [], [], None
    for seed in seeds:
        rows, truth = make(np.random.default_rng(seed))
        side = round((2.75 * len(rows)) ** 0.5)  # binning takes 5.5 neurons a row
        size = {"rows": side, "columns": 2 * side} if binning else {}
        ours = esom.cluster(esom.train(rows, seed=seed, **size), rows)
        if not np.array_equal(rows, last):
            last, theirs = rows, HDBSCAN(copy=True).fit_predict(rows)
        found.append(ours.report["clusters"])
        scores.append([adjusted_rand_score(truth, got) for got in (ours.classes.numbers, theirs)])
    return len(np.unique(truth)), found, np.array(scores)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--first-seed", type=int, default=200)
    parser.add_argument("--only", nargs="+", metavar="FAMILY")
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.seeds)
    print_row("Set", "Classes", "Found, by seed", "esom", "Worst seed", "HDBSCAN", header=True)
    for family, sets in (real_sets(arguments.corpus) | FAMILIES).items():
        if family not in (arguments.only or [family]):
            continue
        means = []
        for name, make in sets.items():
            count, found, scores = compare(make, seeds, family == "tetramers")
            means.append(scores.mean(axis=0))
            figures = (f"{each:.3f}" for each in (means[-1][0], scores[:, 0].min(), means[-1][1]))
            print_row(name, count, " ".join(map(str, found)), *figures)
        print("| **Mean: {}** | | | **{:.3f}** | | **{:.3f}** |".format(family, *np.mean(means, 0)))


if __name__ == "__main__":
    main()
