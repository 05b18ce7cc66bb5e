"""Reading a large table beside the libraries' bare readers, and writing a large map.

    python -m benchmarks.reading [ROWS] [FOLDER]

Each figure is the best of a few fresh processes, without their imports. Polars joins in if it is
installed. A FOLDER keeps the generated files for the next run.
"""

import importlib.util
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import esom

COLUMNS, REPEATS = 32, 2
MEASURE = """
import sys, time
{}
path, skip, mark = sys.argv[1], int(sys.argv[2]), sys.argv[3]
start = time.perf_counter()
{}
peak = [line for line in open("/proc/self/status") if line.startswith("VmHWM")][0].split()[1]
print(time.perf_counter() - start, int(peak) * 1024)
"""
READERS = {
    "esom": ("import esom, esom.formats.files, pyarrow.csv, pyarrow.compute", "esom.read(path)"),
    "pyarrow": (
        "from pyarrow import csv",
        "csv.read_csv(path, csv.ReadOptions(skip_rows=skip), csv.ParseOptions(delimiter=mark))",
    ),
    "polars": ("import polars", "polars.read_csv(path, skip_rows=skip, separator=mark)"),
    "polars to an array": (
        "import polars, numpy",
        "polars.read_csv(path, skip_rows=skip, separator=mark)[:, 1:].to_numpy(order='c')",
    ),
}
MAP = """
import esom, esom.formats.files, pyarrow.csv, numpy
weights = numpy.random.default_rng(0).standard_normal((230, 460, 136), numpy.float32)
model = esom.Map(esom.Grid(230, 460), weights)
"""


def measure(setup: str, work: str, path: Path) -> tuple[float, float]:
    layout = ["3", "\t"] if path.suffix == ".lrn" else ["0", ","]
    command = [sys.executable, "-c", MEASURE.format(setup, work), str(path), *layout]
    runs = [subprocess.check_output(command).split() for _ in range(REPEATS)]
    return min((float(seconds), float(peak)) for seconds, peak in runs)


def compare(path: Path, rows: int) -> float:
    found = {
        name: measure(*reader, path)
        for name, reader in READERS.items()
        if importlib.util.find_spec(name.split()[0])
    }
    seconds, peak = found.pop("esom")
    peers = ", ".join(f"{seconds / time:.2f}x {name}" for name, (time, _) in found.items())
    print(
        f"{path.name}: {seconds:.2f} s, {peers}; "
        f"peak {peak / 1e6:.0f} MB, {peak / (rows * COLUMNS * 8):.2f}x the array"
    )
    return seconds


def main(rows: int, folder: Path) -> None:
    for suffix in ".lrn", ".csv":
        times = []
        for count in rows // 10, rows:
            if not (path := folder / f"{count}x{COLUMNS}{suffix}").exists():
                values = np.random.default_rng(0).standard_normal((count, COLUMNS), np.float32)
                esom.write(values, path)
            times.append(compare(path, count))
        print(f"  ten times the rows take {times[1] / times[0]:.1f}x the time")
    path = folder / "230x460x136.wts"
    for what, job in {
        "write": (MAP, "esom.write(model, path)"),
        "read": READERS["esom"],
    }.items():
        seconds, peak = measure(*job, path)
        print(f"{what} {path.name}: {seconds:.2f} s, peak {peak / 1e6:.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        _, count, place = [*sys.argv, *["1000000", scratch][len(sys.argv) - 1 :]]
        main(int(count), Path(place))
