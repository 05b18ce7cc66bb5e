"""Training beside fastersom, in one run: make bench, or with ARGS="S M --corpus FOLDER" a part.

Times are of the training call alone, warm, on all cores, unless a table says file to file.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

import esom
from benchmarks.timing import print_row, process, timed
from benchmarks.workloads import WORKLOADS, Workload, like_fastersom, other_kinds
from esom.core.choices import DISTANCES
from esom.training.choices import ALGORITHMS

POWERS = "l3", "l4", "l1/2", "l1/4", "l1/3"
SCGID = (
    "esomtrn --permute --out map.wts -b map.bm --lrn data.lrn --algorithm kbatch --rows 407 "
    "--columns 407 -bmc 6 --start-radius 50 --epochs 20 -k 0.15 --bmsearch standard --dist euc"
)


def peer(python: str, name: str, work: Workload, data: np.ndarray) -> tuple[float, esom.Map]:
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "data.npy"), Path(folder, "weights.npy")
        np.save(source, data)
        line = [python, "-m", "benchmarks.peer", name, source, target, *work.settings.values()]
        seconds = float(subprocess.check_output(list(map(str, line))))
        grid = esom.Grid(work.rows, work.columns, "planar" if name == "fastersom" else "toroid")
        return seconds, esom.Map(grid, np.load(target).reshape(*grid.shape, -1))


def ours(data: np.ndarray, **options: Any) -> tuple[float, esom.Map]:
    esom.train(data[:2000], **options | {"rows": 20, "columns": 20})  # compiles
    return timed(lambda: esom.train(data, **options))


def errors(model: esom.Map, data: np.ndarray) -> list[str]:
    report = esom.quality(model, data)
    return [f"{report['quantization_error']:.4g}", f"{report['topographic_error']:.3f}"]


def beside_peers(python: str, jobs: dict[str, tuple[Workload, np.ndarray]]) -> None:
    print_row("Data", "Trainer", "Seconds", "Against fastersom", "QE", "TE", header=True)
    for name, (work, data) in jobs.items():
        results = {"fastersom": peer(python, "fastersom", work, data)}
        if name in ("S", "M"):  # it takes half an hour on L
            results["python-som"] = peer(python, "python-som", work, data)
        with like_fastersom(work) as options:
            results["esom, as fastersom"] = ours(data, **options)
        results["esom, default"] = ours(data, **work.settings)
        if name in ("T", "L"):
            results["esom, default, one thread"] = ours(data, **work.settings, threads=1)
            results["esom, kbatch"] = ours(data, **work.settings, algorithm="kbatch")
        for trainer, (seconds, model) in results.items():
            ratio = results["fastersom"][0] / seconds
            print_row(name, trainer, f"{seconds:.3g}", f"{ratio:.1f}x", *errors(model, data))


def choices() -> None:
    work = WORKLOADS["M"]
    data = work.data()
    gaps = np.where(np.random.default_rng(0).random(data.shape) < 0.1, np.nan, data)
    default, _ = ours(data, **work.settings)
    print_row("On M", "Against the default", "With 10% missing", header=True)
    for option, names in ("algorithm", ALGORITHMS), ("distance", [*DISTANCES, *POWERS]):
        for name in names:
            times = (ours(table, **work.settings, **{option: name})[0] for table in (data, gaps))
            print_row(name, *(f"{seconds / default:.1f}x" for seconds in times))


def file_to_file(python: str) -> None:
    print_row("File to file", "Seconds", "MB", header=True)
    work = WORKLOADS["L"]
    for name, command in ("L", f"esom train data.lrn -o map {work.flags}"), ("SCGid", SCGID):
        with tempfile.TemporaryDirectory() as folder:
            esom.write(WORKLOADS[name].data(), Path(folder, "data.lrn"))
            process(f"{command} --rows 20 --columns 20 -q", folder)  # compiles
            seconds, peak = process(f"{command} -q", folder)
        print_row(name, f"{seconds:.3g}", f"{peak:.0f}")
    work = WORKLOADS["SCGid"]
    seconds, _ = peer(python, "fastersom", work._replace(epochs=2), work.data())
    print_row(
        "fastersom's training for SCGid, scaled from 2 epochs",
        f"{seconds * work.epochs / 2:.3g}",
        "",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parts = ["S", "M", "T", "L", "kinds", "choices", "files"]
    parser.add_argument("parts", nargs="*", default=parts, help=" ".join(parts))
    parser.add_argument("--peers", required=True, help="the Python that has the peers")
    parser.add_argument("--corpus", type=Path, help="adds pendigits and real tetramers")
    given = parser.parse_args()
    jobs = {name: (work, work.data()) for name, work in WORKLOADS.items() if name in given.parts}
    if "kinds" in given.parts:
        jobs |= other_kinds(given.corpus)
    if jobs:
        beside_peers(given.peers, jobs)
    if "choices" in given.parts:
        print()
        choices()
    if "files" in given.parts:
        print()
        file_to_file(given.peers)


if __name__ == "__main__":
    main()
