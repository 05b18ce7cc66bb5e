"""Every kind of picture beside `esom train`, each as a whole process.

python -m benchmarks.pictures [WORKLOAD] [PICTURE...]
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import esom
from benchmarks.workloads import WORKLOADS

ROWS = "--bm map.bm --cls data.cls"
PICTURES = {
    "u": f"umatrix map.wts {ROWS}",
    "tiled": f"umatrix map.wts {ROWS} --tiled",
    "island": f"umatrix map.wts {ROWS} --island",
    "umx": f"umatrix map.umx {ROWS}",
    "p": "umatrix map.wts --kind p --data data.lrn",
    "ustar": "umatrix map.wts --kind ustar --data data.lrn",
    "plane": "render map.wts --component 1",
    "all-planes": "render map.wts --background component",
    "hits": f"render map.wts --background hits {ROWS}",
    "per-class": f"render map.wts --background hits {ROWS} --per-class",
    "sdh": "render map.wts --background sdh --data data.lrn",
    "two-match": "render map.wts --background two-match --data data.lrn",
    "gap": "render map.wts --background gap --data data.lrn",
    "mask": "render map.wts --mask mask.cls",
    "names": f"render map.wts {ROWS} --names data.names",
    "path": f"render map.wts {ROWS} --path",
}


def run(arguments: str) -> tuple[float, float]:
    """Seconds, and the peak of memory in MB."""
    start = time.perf_counter()
    process = subprocess.Popen([Path(sys.executable).with_name("esom"), *arguments.split(), "-q"])
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"esom {arguments} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def main(name: str = "L", *chosen: str) -> None:
    workload = WORKLOADS[name]
    data, keys = workload.data(), np.arange(1, workload.count + 1)
    esom.write(data, "data.lrn")
    esom.write(esom.Classes(keys, 1 + (data @ data[:20].T).argmax(axis=1)), "data.cls")
    esom.write(esom.Names(keys, {"name": np.array([f"contig_{k}" for k in keys])}), "data.names")
    settings = " ".join(f"--{k.replace('_', '-')} {v}" for k, v in workload.settings.items())
    run("train data.lrn -o map --rows 20 --columns 20 --epochs 2")  # these two compile
    run("umatrix map.wts --kind p --data data.lrn -o p.png")
    training, peak = run(f"train data.lrn -o map {settings}")
    run(f"mask map.wts {ROWS} -o mask.cls")
    print(f"{'train':<11}{training:5.1f} s        {peak:5.0f} MB")
    for picture in chosen or PICTURES:
        seconds, peak = run(f"{PICTURES[picture]} -o {picture}.png")
        print(f"{picture:<11}{seconds:5.1f} s {seconds / training:5.2f}x {peak:5.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main(*sys.argv[1:])
