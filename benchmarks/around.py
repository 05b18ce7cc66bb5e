"""What surrounds training: start-up, compiling, and exact projection beside a matrix product.

python -m benchmarks.around
"""

import compileall
import os
import shutil
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np

import esom
from benchmarks.timing import print_row, process, timed
from benchmarks.workloads import WORKLOADS, noise

DEMO = """normalize data.lrn -o z.lrn --method robust
train z.lrn -o map
umatrix map.wts --bm map.bm --cls data.cls --tiled -o map.png
normalize new.lrn --like z.lrn -o new.z.lrn
project map.wts new.z.lrn -o new.bm
mask map.wts --bm map.bm --cls data.cls -o mask.cls
classify new.bm --mask mask.cls -o new.cls"""


def start_up(folder: str) -> None:
    """On a copy of the package with a home of its own, so that no cache is found."""
    root = Path(esom.__file__).parents[1]
    shutil.copytree(root / "esom", Path(folder, "esom"), ignore=shutil.ignore_patterns("esom-*"))
    shutil.copytree(root / "sample_data", folder, dirs_exist_ok=True)
    compileall.compile_dir(folder, quiet=1)
    seven = [f"esom {line} -q" for line in DEMO.splitlines()]
    places = dict.fromkeys(["NUMBA_CACHE_DIR", "HOME", "XDG_CACHE_HOME", "PYTHONPATH"], folder)

    def seconds(*lines: str, runs: int = 5) -> float:
        return sum(min(process(line, folder)[0] for _ in range(runs)) for line in lines)

    with mock.patch.dict(os.environ, places):
        times = {
            '`python -c "import numba"`': (unit := seconds('python -c "import numba"')),
            "`esom --help`": seconds("esom --help"),
            "The seven commands of `make demo`, the first time": seconds(*seven, runs=1),
            "The same, later": seconds(*seven),
            "`esom train`, of those": seconds(seven[1]),
            "That with a new distance": seconds(f"{seven[1]} --distance manhattan", runs=1),
            "`esom compile`, after those": seconds("esom compile -q", runs=1),
        }
    print_row("Process", "Seconds", "Against importing numba", header=True)
    for name, taken in times.items():
        print_row(name, f"{taken:.2f}", f"{taken / unit:.1f}")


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
