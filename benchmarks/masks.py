"""Held-out accuracy of class masks beside 1-nearest-neighbour, on default maps.

python -m benchmarks.masks CORPUS
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.datasets import load_wine
from sklearn.neighbors import KNeighborsClassifier

import esom
from benchmarks.timing import print_row

SEEDS = 5
TRAINED = 0.7
LABELLED = (1, 0.1)  # shares of the training rows


def sets(corpus: Path) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    for path in sorted(corpus.glob("markus-flicke__ESOM/FCPS/01FCPSdata/*.lrn")):
        table = esom.read(path)
        labels = esom.read(path.with_suffix(".cls")).of(table.keys)
        if np.ptp(labels):
            yield path.stem, table.values, labels
    wine, labels = load_wine(return_X_y=True)
    yield "wine", esom.normalize(wine).values, labels
    pens = esom.read(corpus / "kgolofit__MOW-14Z/pendigits.csv", label=18)
    yield "pendigits", esom.normalize(pens).values, pens.extras[pens.label]


def accuracies(data: np.ndarray, labels: np.ndarray, seed: int) -> Iterator[float]:
    order = np.random.default_rng(seed).permutation(len(data))
    old, new = np.split(order, [int(TRAINED * len(data))])
    model = esom.train(data[old], seed=seed)
    for share in LABELLED:
        known = old[: int(share * len(old))]
        mask = esom.mask(model, data[known], labels[known])
        yield np.mean(esom.classify(data[new], mask, model).numbers == labels[new])
        yield KNeighborsClassifier(1).fit(data[known], labels[known]).score(data[new], labels[new])


def main(corpus: str) -> None:
    print_row(
        "Data", "Mask", "1-NN", "Mask, a tenth labelled", "1-NN, a tenth labelled", header=True
    )
    results = {
        name: np.mean([list(accuracies(data, labels, seed)) for seed in range(SEEDS)], axis=0)
        for name, data, labels in sets(Path(corpus))
    }
    for name, figures in (results | {"mean": np.mean(list(results.values()), axis=0)}).items():
        print_row(name, *(f"{100 * figure:.1f}" for figure in figures))


if __name__ == "__main__":
    main(*sys.argv[1:])
