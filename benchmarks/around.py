"""What surrounds training: start-up, compiling, and exact projection beside a matrix product.

python -m benchmarks.around
"""

import os
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np

import esom
from benchmarks.timing import print_row, process, timed
from benchmarks.workloads import WORKLOADS, mixture, noise


def start_up(folder: str) -> None:
    esom.write(mixture(212, 3), Path(folder, "small.lrn"))
    train = "esom train small.lrn -o map -q"
    commands = ['python -c "import numba"', "esom --help", "esom info small.lrn", train]
    with mock.patch.dict(os.environ, NUMBA_CACHE_DIR=folder):
        cold, _ = process(train, folder)
        times = {line: min(process(line, folder)[0] for _ in range(5)) for line in commands}
    print_row("Process", "Seconds", "Against importing numba", header=True)
    for line, seconds in (times | {f"{train}, the first time": cold}).items():
        print_row(f"`{line}`", f"{seconds:.2f}", f"{seconds / times[commands[0]]:.2f}")


def by_matrix_product(rows: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    halves, step = (vectors**2).sum(axis=1) / 2, 2**24 // len(vectors)
    scores = (rows[first : first + step] @ vectors.T for first in range(0, len(rows), step))
    return np.concatenate([np.subtract(halves, part, out=part).argmin(axis=1) for part in scores])


def compare_projection(name: str, data: np.ndarray, settings: dict[str, int]) -> None:
    model = esom.train(data, **settings)
    esom.project(model, data[:100])
    ours, _ = timed(lambda: esom.project(model, data))
    product, _ = timed(lambda: by_matrix_product(data, model.vectors))
    print_row(name, f"{ours:.3g}", f"{product:.3g}", f"{product / ours:.1f}x")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        start_up(scratch)
    print()
    print_row("Projection", "Seconds", "float32 matrix product", "Speed", header=True)
    for name in "SMTL":
        compare_projection(name, WORKLOADS[name].data(), WORKLOADS[name].settings)
    compare_projection(
        "Noise, 10,000 x 136 on 100 x 200", noise(10_000, 136), {"rows": 100, "columns": 200}
    )
