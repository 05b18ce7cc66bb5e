"""The commands as whole processes, beside `esom train` on the same data.

python -m benchmarks.commands [WORKLOAD...]
"""

import json
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import numpy as np

import esom
from benchmarks.timing import print_row, process
from benchmarks.workloads import WORKLOADS, Workload

MAP, ROWS, DATA = "map.wts", "--bm map.bm --cls data.cls", "--data data.lrn"
COMMANDS = {
    "normalize": "normalize data.lrn -o out.lrn --method robust",
    "inspect, with a picture": "inspect data.lrn -o out.png",
    "select outliers": f"select data.lrn --map {MAP} --outliers 8 -o out.cls",
    "project": f"project {MAP} data.lrn -o out.bm",
    "quality": f"quality {MAP} data.lrn --cls data.cls",
    "cluster": f"cluster {MAP} data.lrn -o found",
    "mask from regions": f"mask {MAP} --regions regions.json -o mask.cls",
    "mask from rows": f"mask {MAP} {ROWS} -o mask.cls",
    "classify": "classify map.bm --mask mask.cls -o out.cls",
    "U-matrix, tiled": f"umatrix {MAP} {ROWS} --tiled -o out.png",
    "U-matrix, island": f"umatrix {MAP} {ROWS} --island -o out.png",
    "U\\*-matrix": f"umatrix {MAP} --kind ustar {DATA} -o out.png",
    "all component planes": f"render {MAP} --background component -o out.png",
    "hits per class": f"render {MAP} --background hits {ROWS} --per-class -o out.png",
    "smoothed histogram": f"render {MAP} --background sdh {DATA} -o out.png",
    "two-match": f"render {MAP} --background two-match {DATA} -o out.png",
    "gap": f"render {MAP} --background gap {DATA} -o out.png",
    "names and path": f"render {MAP} {ROWS} --names data.names --path -o out.png",
}


def write_inputs(work: Workload) -> None:
    data, keys = work.data(), np.arange(1, work.count + 1)
    esom.write(data, "data.lrn")
    esom.write(esom.Classes(keys, 1 + (data @ data[:20].T).argmax(axis=1)), "data.cls")
    esom.write(esom.Names(keys, {"name": np.array([f"contig_{k}" for k in keys])}), "data.names")
    angles = np.linspace(0, 2 * np.pi, 500)
    circle = (np.column_stack([np.cos(angles), np.sin(angles)]) * work.rows / 3).tolist()
    regions = [{"class": number, "polygon": circle} for number in range(1, 21)]
    shape = {"rows": work.rows, "columns": work.columns}
    Path("regions.json").write_text(json.dumps(shape | {"regions": regions}))


def measure(work: Workload) -> dict[str, str]:
    lines = {"train": f"train data.lrn -o map {work.flags}"} | COMMANDS
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        write_inputs(work)
        runs = {name: process(f"esom {line} -q") for name, line in lines.items()}
    return {name: f"{seconds:.1f} s, {peak:.0f} MB" for name, (seconds, peak) in runs.items()}


if __name__ == "__main__":
    measure(WORKLOADS["S"])  # compiles
    names = sys.argv[1:] or ["S", "T", "L"]
    results = [measure(WORKLOADS[name]) for name in names]
    print_row("Command", *names, header=True)
    for command in results[0]:
        print_row(command, *(result[command] for result in results))
