"""Training beside the peers, in one run: make bench, or ARGS="like threads" for a part.

Times are of the training call alone, warm, on all cores, unless a table says file to file.
"""

import argparse
import re
import statistics
import subprocess
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

import esom
from benchmarks.timing import print_row, process, timed
from benchmarks.workloads import WORKLOADS, Workload, like_fastersom, noise, other_kinds
from esom.core.distances import DISTANCES
from esom.training.choices import ALGORITHMS

Times = dict[str, dict[str, float]]  # for each data set and trainer

PEERS = "fastersom", "python-som", "somoclu"
POWERS = "l3", "l4", "l1/2", "l1/4", "l1/3"
SCGID = (
    "esomtrn --permute --out map.wts -b map.bm --lrn data.lrn --algorithm kbatch --rows 407 "
    "--columns 407 -bmc 6 --start-radius 50 --epochs 20 -k 0.15 --bmsearch standard --dist euc"
)


def peer(python: str, name: str, work: Workload, data: np.ndarray) -> tuple[float, list[esom.Map]]:
    """Its time, and a map for each seed."""
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "data.npy"), Path(folder, "weights.npy")
        np.save(source, data)
        line = [python, "-m", "benchmarks.peer", name, source, target, *work.settings.values()]
        seconds = float(subprocess.check_output(list(map(str, line))))
        grid = esom.Grid(work.rows, work.columns, "planar" if name == "fastersom" else "toroid")
        return seconds, [esom.Map(grid, each.reshape(*grid.shape, -1)) for each in np.load(target)]


def ours(data: np.ndarray, **options: Any) -> tuple[float, list[esom.Map]]:
    esom.train(data[:2000], **options | {"rows": 20, "columns": 20})  # compiles
    return timed(lambda: [esom.train(data, **options)])


def errors(maps: list[esom.Map], data: np.ndarray) -> list[str]:
    with esom.as_is():  # a peer's map does not know its rows' ranges
        reports = [esom.quality(each, data, sample=40) for each in maps]
    qe, te = np.mean([[r["quantization_error"], r["topographic_error"]] for r in reports], axis=0)
    return [f"{qe:.4g}", f"{te:.3f}"]


def beside_peers(python: str, jobs: dict[str, tuple[Workload, np.ndarray]]) -> Times:
    print_row("Data", "Trainer", "Seconds", "Against fastersom", "QE", "TE", header=True)
    times = {}
    for name, (work, data) in jobs.items():
        peers = PEERS[:1] if name == "L" else PEERS  # the others take half an hour or more on it
        results = {each: peer(python, each, work, data) for each in reversed(peers)}
        results["esom, default"] = ours(data, **work.settings)
        with like_fastersom(work) as options:
            results["esom, as fastersom"] = ours(data, **options)
        if name in ("T", "L"):
            results["esom, kbatch"] = ours(data, **work.settings, algorithm="kbatch")
        for trainer, (seconds, maps) in results.items():
            ratio = results["fastersom"][0] / seconds
            print_row(name, trainer, f"{seconds:.3g}", f"{ratio:.3g}x", *errors(maps, data))
        times[name] = {trainer: seconds for trainer, (seconds, _) in results.items()}
    return times


def like_for_like(python: str, corpus: Path | None) -> None:
    """Errors are of the first 20,000 rows. The last three columns are of the default algorithm."""
    titles = "fastersom, s", "esom, s", "Speed", "Seeds", "QE", "fastersom's", "TE", "fastersom's"
    print_row("Data", *titles, "Default, s", "Its QE, TE", "kbatch against it", header=True)
    names = "S", "M", "T", "wide", "omics", "small-map", "tiny", "survey", "places", "embeddings"
    jobs = {name: (WORKLOADS[name], WORKLOADS[name].data()) for name in names}
    jobs["wide noise"] = Workload(3000, 500, 30, 40, 20, 14), noise(3000, 500)
    for name, (work, data) in (jobs | other_kinds(corpus)).items():
        theirs, their_maps = peer(python, "fastersom", work, data)
        with like_fastersom(work) as options:
            seconds, maps = ours(data, **options)
            maps += [esom.train(data, seed=seed, **options) for seed in range(1, len(their_maps))]
        default, default_map = ours(data, **work.settings)
        kbatch, _ = ours(data, **work.settings, algorithm="kbatch")
        (qe, te), (its_qe, its_te), usual = (
            errors(each, data[:20_000]) for each in (maps, their_maps, default_map)
        )
        times = f"{theirs:.3g}", f"{seconds:.3g}", f"{theirs / seconds:.3g}x"
        others = f"{default:.3g}", ", ".join(usual), f"{kbatch / default:.1f}x"
        print_row(name, *times, len(maps), qe, its_qe, te, its_te, *others)


def draw(times: Times, path: Path) -> None:
    figure = Figure((8, 3.8), layout="constrained")
    axes = figure.subplots()
    for trainer, marker in zip(
        [*PEERS, "esom, as fastersom", "esom, default"], "sv^Do", strict=True
    ):
        names = [name for name in times if trainer in times[name]]
        axes.plot([times[name][trainer] for name in names], names, marker, label=trainer)
    axes.set(xscale="log", xlabel="Seconds to train; further left is faster")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.invert_yaxis()
    axes.grid(color="0.9")
    figure.legend(loc="outside upper center", ncols=5, frameon=False)
    figure.savefig(path, dpi=100, metadata={"Software": None})


def threads() -> None:
    """Runs take turns, so that a busy spell of the machine slows both counts alike."""
    print_row("Threads", "One, s", "Two, s", "Speed-up", header=True)
    for name, rounds in ("M", 21), ("T", 21), ("L", 3):
        work, data = WORKLOADS[name], WORKLOADS[name].data()
        ours(data, **work.settings)
        runs = [partial(esom.train, data, **work.settings, threads=count) for count in (1, 2)]
        times = [[timed(run, budget=1e-9)[0] for run in runs] for _ in range(rounds)]
        one, two = map(statistics.median, zip(*times, strict=True))
        print_row(name, f"{one:.3g}", f"{two:.3g}", f"{one / two:.2f}x")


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


def file_to_file() -> None:
    print_row("File to file", "Seconds", "MB", header=True)
    work = WORKLOADS["L"]
    for name, command in ("L", f"esom train data.lrn -o map {work.flags}"), ("SCGid", SCGID):
        with tempfile.TemporaryDirectory() as folder:
            esom.write(WORKLOADS[name].data(), Path(folder, "data.lrn"))
            process(
                re.sub(r"(--rows|--columns) \d+", r"\1 20", f"{command} -q"), folder
            )  # compiles
            seconds, peak = process(f"{command} -q", folder)
        print_row(name, f"{seconds:.3g}", f"{peak:.0f}")


def steps_on_l() -> None:
    """What `esom train` does on L, call by call."""
    work = WORKLOADS["L"]
    with tempfile.TemporaryDirectory() as folder:
        esom.write(work.data(), Path(folder, "data.lrn"))
        esom.project(esom.train(work.data()[:2000]), work.data())  # compiles
        reading, table = timed(lambda: esom.read(Path(folder, "data.lrn")))
        training, model = timed(lambda: esom.train(table, **work.settings), budget=5)
        projecting, bestmatches = timed(lambda: esom.project(model, table))

        def write() -> None:
            for suffix, value in {
                "wts": model,
                "bm": bestmatches,
                "umx": esom.umatrix(model),
            }.items():
                esom.write(value, Path(folder, f"map.{suffix}"))

        others = reading, projecting, timed(write, budget=5)[0]
    print_row(
        "On L: train, s", "Read", "Project", "Write", "Those three against training", header=True
    )
    print_row(*(f"{s:.2f}" for s in (training, *others)), f"{sum(others) / training:.2f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parts = ["like", "S", "M", "T", "L", "kinds", "threads", "choices", "files"]
    parser.add_argument("parts", nargs="*", default=parts, help=" ".join(parts))
    parser.add_argument("--peers", required=True, help="the Python that has the peers")
    parser.add_argument("--corpus", type=Path, help="adds pendigits and real tetramers")
    parser.add_argument("--chart", type=Path, help="draws the first table into this file")
    given = parser.parse_args()
    jobs = {name: (work, work.data()) for name, work in WORKLOADS.items() if name in given.parts}
    if "kinds" in given.parts:
        jobs |= other_kinds(given.corpus)
    if jobs:
        times = beside_peers(given.peers, jobs)
        if given.chart:
            draw(times, given.chart)
    tables = (
        ("like", partial(like_for_like, given.peers, given.corpus)),
        ("threads", threads),
        ("choices", choices),
        ("files", file_to_file),
        ("files", steps_on_l),
    )
    for part, table in tables:
        if part in given.parts:
            print()
            table()


if __name__ == "__main__":
    main()
