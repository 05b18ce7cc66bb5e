"""The fast path against --exact, averaged over seeds.

python -m benchmarks.equal_quality [--corpus FOLDER] [--algorithm NAME] [DATA...]
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np

import esom
from benchmarks.timing import print_row
from benchmarks.workloads import WORKLOADS, other_kinds

FIGURES = "quantization_error", "topographic_error", "trustworthiness"


def figures(data: np.ndarray, seeds: int, **options: Any) -> np.ndarray:
    reports = [esom.quality(esom.train(data, seed=seed, **options), data) for seed in range(seeds)]
    return np.mean([[report[name] for name in FIGURES] for report in reports], axis=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--corpus", type=Path)
    parser.add_argument("--algorithm", default="online")
    given = parser.parse_args()
    jobs = {name: (WORKLOADS[name], WORKLOADS[name].data()) for name in "SMT"}
    jobs |= other_kinds(given.corpus)
    print_row("Data", "Seeds", "QE", "TE", "Trustworthiness", header=True)
    for name in given.names or jobs:
        work, data = jobs[name]
        # Maps of few columns differ most between seeds, and cost least.
        seeds = 100 if work.width <= 3 else 8 if work.width <= 10 else 3 if work.count < 1e5 else 1
        options = work.settings | {"algorithm": given.algorithm}
        fast, exact = (figures(data, seeds, exact=exact, **options) for exact in (False, True))
        gaps = fast - exact
        print_row(name, seeds, f"{gaps[0] / exact[0]:+.1%}", f"{gaps[1]:+.3f}", f"{gaps[2]:+.4f}")


if __name__ == "__main__":
    main()
