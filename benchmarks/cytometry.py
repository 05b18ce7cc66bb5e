"""From FCS files to a table of counts, beside the time that FlowSOM takes to fit the same events.

python benchmarks/cytometry.py [--flowsom PYTHON] [--events N]

PYTHON is that of an environment with `flowsom`. The events are made up: 12 populations on 12
markers, in 10 files. With ../shared, the map of a real file is also scored against its gates.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

import flowio
import numpy as np
from scipy.optimize import linear_sum_assignment
from timing import print_row, process

import esom

SHARED = Path(__file__).parents[2] / "shared/data"
FILES, MARKERS, POPULATIONS = 10, 12, 12
STEPS = (
    "esom train cells -o map -q",
    "esom cluster map.wts cells --bm map.bm -o found -q",
    "esom profile cells --cls found.cls --counts counts.csv -q",
)
# Only the fit is timed, after one that compiles, and it is told the number of populations.
FLOWSOM = f"""import sys, time, numpy as np
from flowsom.models import FlowSOMEstimator
events = np.load("prepared.npy")
FlowSOMEstimator(n_clusters={POPULATIONS}, seed=0).fit(events[:1000])
start = time.perf_counter()
model = FlowSOMEstimator(n_clusters={POPULATIONS}, seed=0).fit(events)
print(time.perf_counter() - start)
np.save("flowsom.npy", model.predict(events))"""


def make(folder: Path, events: int) -> np.ndarray:
    """Write the files, and return each event's population."""
    random = np.random.default_rng(0)
    brightness = random.choice([0, 0, 2000, 20000], (POPULATIONS, MARKERS))
    spill = np.eye(MARKERS) + 0.1 * np.eye(MARKERS, k=1)
    detectors = [f"FL{j + 1}-A" for j in range(MARKERS)]
    stains = [f"CD{j + 1}" for j in range(MARKERS)]
    keywords = {"spillover": ",".join(map(str, [MARKERS, *detectors, *spill.ravel()]))}
    shares = 0.7 ** np.arange(POPULATIONS)
    kinds = 1 + random.choice(POPULATIONS, events, p=shares / shares.sum())
    folder.mkdir()
    for number, some in enumerate(np.array_split(kinds, FILES), 1):
        light = brightness[some - 1] * random.lognormal(0, 0.4, (len(some), MARKERS)) @ spill
        light = random.normal(light, np.sqrt(50**2 + 5 * light))
        scatter = random.normal(80_000, 15_000, (len(some), 2))
        values = np.column_stack([np.arange(len(some)), scatter, light]).ravel().tolist()
        with (folder / f"sample{number}.fcs").open("wb") as file:
            names = ["Time", "FSC-A", "SSC-A", *detectors]
            flowio.create_fcs(file, values, names, ["", "", "", *stains], keywords)
    return kinds


def mean_f1(gates: np.ndarray, found: np.ndarray) -> float:
    """Of the gated cells, with populations matched one to one to clusters; 0 is neither."""
    pairs = np.zeros((gates.max() + 1, found.max() + 1))
    np.add.at(pairs, (gates, found), 1)
    scores = (2 * pairs[1:] / np.maximum(pairs[1:].sum(1)[:, None] + pairs[1:].sum(0), 1))[:, 1:]
    return scores[linear_sum_assignment(-scores)].sum() / len(scores)


def real_file() -> None:
    cells = esom.read_table(SHARED / "fcs/68983.fcs")
    path = SHARED / "clustering/cells/flowsom68983.labels.csv.gz"
    gates = np.unique(np.loadtxt(path, str, delimiter=",", skiprows=1), return_inverse=True)[1]
    found = (esom.cluster(esom.train(cells, seed=seed), cells).classes for seed in range(5))
    print("68983.fcs, mean F1 by seed:", *(f"{mean_f1(gates, c.numbers):.3f}" for c in found))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--flowsom", metavar="PYTHON")
    parser.add_argument("--events", type=int, default=1_000_000)
    arguments = parser.parse_args()
    if SHARED.is_dir():
        real_file()  # which also compiles the kernels
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        kinds = make(folder / "cells", arguments.events)
        print_row("Step", "Seconds", "Peak MB", "Mean F1", header=True)
        costs = np.array([process(step, folder) for step in STEPS])
        for step, (seconds, peak) in zip(STEPS, costs, strict=True):
            print_row(step.split()[1], f"{seconds:.1f}", f"{peak:.0f}", "")
        score = mean_f1(kinds, esom.read(folder / "found.cls").numbers)
        print_row("all", f"{costs[:, 0].sum():.1f}", f"{costs[:, 1].max():.0f}", f"{score:.3f}")
        if arguments.flowsom:
            prepared = esom.normalize(esom.read_table(folder / "cells"), "none")
            np.save(folder / "prepared.npy", prepared.values)
            printed = subprocess.check_output([arguments.flowsom, "-c", FLOWSOM], cwd=folder)
            score = mean_f1(kinds, 1 + np.load(folder / "flowsom.npy").astype(int))
            print_row("FlowSOM's fit", f"{float(printed.split()[-1]):.1f}", "", f"{score:.3f}")


if __name__ == "__main__":
    main()
