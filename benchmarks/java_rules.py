"""The fast path of esomtrn against --exact, at Java's defaults, over ten seeds.

python -m benchmarks.java_rules [FILE.lrn...]
"""

import sys
from pathlib import Path

import numpy as np

import esom
from benchmarks.timing import print_row
from benchmarks.workloads import mixture, swiss_roll
from esom.core import java

ROWS = 7000  # smaller jobs take no shortcuts


def errors(data: np.ndarray, **options: object) -> np.ndarray:
    maps = (esom.train(data, java=True, seed=seed, **options) for seed in range(10))
    return np.array([esom.project(model, data).distances.mean() for model in maps])


def change(data: np.ndarray, algorithm: str) -> str:
    """Of the mean quantization error, with its standard error."""
    fast, exact = (errors(data, algorithm=algorithm, exact=exact) for exact in (False, True))
    unsure = np.std(fast - exact, ddof=1) / len(fast) ** 0.5
    return f"{fast.mean() / exact.mean() - 1:+.1%} ± {unsure / exact.mean():.1%}"


if __name__ == "__main__":
    tables = {Path(file).stem: esom.read_table(file).values for file in sys.argv[1:]}
    tables = tables or {"Mixture": mixture(ROWS, 16), "Swiss roll": swiss_roll(ROWS, 3)}
    print_row("Algorithm", *tables, header=True)
    for algorithm, spelling in java.ALGORITHMS.items():
        print_row(spelling.flag, *(change(data, algorithm) for data in tables.values()))
