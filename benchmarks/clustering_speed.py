"""Seconds that `cluster` and the P- and U*-matrix take beside `train`, each as a whole process.

python benchmarks/clustering_speed.py L T
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from workloads import WORKLOADS

import esom

ESOM = Path(sys.executable).with_name("esom")


def main() -> None:
    for name in sys.argv[1:]:
        workload = WORKLOADS[name]
        settings = [f"--{key.replace('_', '-')}={n}" for key, n in workload.settings.items()]
        jobs = {
            "train": f"train data.lrn -o map {' '.join(settings)}",
            "cluster": "cluster map.wts data.lrn -o found",
            "p": "umatrix map.wts --kind p --data data.lrn -o p.umx",
            "ustar": "umatrix map.wts --kind ustar --data data.lrn -o ustar.umx",
        }
        with tempfile.TemporaryDirectory() as folder:
            esom.write(esom.as_table(workload.data()), Path(folder, "data.lrn"))
            seconds = {}
            for job, line in [*jobs.items()] * 2:  # the first round may compile
                start = time.perf_counter()
                subprocess.run([ESOM, *line.split()], cwd=folder, check=True, capture_output=True)
                seconds[job] = time.perf_counter() - start
            found = esom.read_classes(Path(folder, "found.cls")).numbers.max()
        for job, took in seconds.items():
            print(f"{name} {job:<8} {took:5.2f} s  {took / seconds['train']:4.2f} x train")
        print(f"{name} has 20 clusters; found {found}")


if __name__ == "__main__":
    main()
