"""The commands around training, each as a whole process, beside `esom train` on the same data.

python benchmarks/preparing.py [WORKLOAD]
"""

import json
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import numpy as np
from pictures import run
from scipy.spatial.distance import cdist
from workloads import WORKLOADS

import esom

COMMANDS = (
    "normalize data.lrn -o out.lrn --method robust",
    "inspect data.lrn -o out.png",
    "select data.lrn --cls data.cls --class 1 -o out.lrn",
    "select data.lrn --map map.wts --outliers 8 -o out.cls",
    "mask map.wts --regions regions.json -o mask.cls",
    "mask map.wts --bm map.bm --cls data.cls -o mask.cls",
    "classify map.bm --mask mask.cls -o out.cls",
    "quality map.wts data.lrn --cls data.cls",
)


def main(name: str = "M") -> None:
    workload = WORKLOADS[name]
    data, keys = workload.data(), np.arange(1, workload.count + 1)
    esom.write(data, "data.lrn")
    esom.write(esom.Classes(keys, 1 + cdist(data, data[:20]).argmin(axis=1)), "data.cls")
    angles = np.linspace(0, 2 * np.pi, 500)
    circle = (np.column_stack([np.cos(angles), np.sin(angles)]) * workload.rows / 3).tolist()
    shape = {"rows": workload.rows, "columns": workload.columns}
    regions = [{"class": number, "polygon": circle} for number in range(1, 21)]
    Path("regions.json").write_text(json.dumps(shape | {"regions": regions}))
    settings = " ".join(f"--{k.replace('_', '-')} {v}" for k, v in workload.settings.items())
    run("train data.lrn -o map --rows 20 --columns 20 --epochs 2")  # compiles
    run(COMMANDS[-1])
    lines = [f"train data.lrn -o map {settings}", *COMMANDS]
    results = [run(line) for line in lines]
    for line, (seconds, peak) in zip(lines, results, strict=True):
        print(f"{seconds:5.1f} s {seconds / results[0][0]:5.2f} x {peak:5.0f} MB  {line}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        main(*sys.argv[1:])
