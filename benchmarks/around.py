"""What surrounds training: start-up, compiling, and exact projection beside a matrix product.

python -m benchmarks.around
"""

import compileall
import os
import shutil
import tempfile
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np

import esom
from benchmarks.timing import print_row, process, timed
from benchmarks.workloads import WORKLOADS, noise

UNIT = 'python -c "import numba"'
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

    def in_turn() -> list[float]:
        """The unit is timed beside each command, as the machine's speed drifts."""
        units, times = zip(*map(beside_unit, seven), strict=True)
        return [sum(units) / len(units), sum(times)]

    def from_nothing() -> list[float]:
        for cache in Path(folder).glob("esom-*"):
            shutil.rmtree(cache)
        return in_turn()

    def beside_unit(line: str) -> list[float]:
        return [seconds(UNIT), seconds(line)]

    def seconds(line: str) -> float:
        return process(line, folder)[0]

    jobs = {
        "`esom --help`": (partial(beside_unit, "esom --help"), 7),
        "The seven commands of `make demo`, the first time": (from_nothing, 5),
        "The same, later": (in_turn, 7),
        "`esom train`, of those": (partial(beside_unit, seven[1]), 7),
        "That with a new distance": (partial(beside_unit, f"{seven[1]} --distance manhattan"), 1),
        "`esom compile`, after those": (partial(beside_unit, "esom compile -q"), 1),
    }
    print_row("Process", "Seconds", "Against importing numba", header=True)
    with mock.patch.dict(os.environ, places):
        for name, (job, runs) in jobs.items():
            units, times = np.transpose([job() for _ in range(runs)])
            print_row(name, f"{np.median(times):.2f}", f"{np.median(times / units):.1f}")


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
