"""Memory and speed out of core and on Dask, as ratios from one run.

python -m benchmarks.scaling stream [ROWS ALGORITHM EPOCHS]    in memory against streamed
python -m benchmarks.scaling commands [ROWS SUFFIX]            each command's peak memory
python -m benchmarks.scaling dask [ROWS]                       one worker against two
"""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np

import esom
from benchmarks.timing import process, timed
from esom.storage.piles import ALWAYS, counted, stacked

WIDTH, PARTITIONS = 32, 8
KOHONEN = {"algorithm": "kohonen", "epochs": 10}


def mixture(count: int) -> Iterator[np.ndarray]:
    """Unit noise around 20 centres, in blocks."""
    random = np.random.default_rng(0)
    centres = random.normal(0, 3, (20, WIDTH)).astype(np.float32)
    for first in range(0, count, 100_000):
        size = min(100_000, count - first)
        yield centres[random.integers(20, size=size)] + random.standard_normal((size, WIDTH), "f")


def table_of(count: int) -> esom.Table:
    return esom.Table(counted(range(1, count + 1), ALWAYS), stacked(mixture(count), ALWAYS))


def measure(name: str, command: str, **environment: str) -> float:
    with mock.patch.dict(os.environ, environment):
        seconds, peak = process(f"esom {command} -q")
    print(f"{name:30} {seconds:6.1f} s {peak:6.0f} MB", flush=True)
    return seconds


def stream(count: int = 20_000_000, algorithm: str = "kohonen", epochs: int = 5) -> None:
    """The whole command: reading, training, projecting all rows, writing."""
    esom.write(table_of(count), "data.npy")
    train = f"train data.npy --algorithm {algorithm} --epochs {epochs} -o"
    held = measure("in memory", f"{train} held", ESOM_TABLE_MB="1000000")
    streamed = measure("streamed", f"{train} streamed")
    a, b = (esom.read_map(f"{name}.wts").weights for name in ("held", "streamed"))
    print(f"rate {held / streamed:.0%}; the weights differ by at most {np.abs(a - b).max():.2g}")


def commands(count: int = 20_000_000, suffix: str = ".parquet") -> None:
    esom.write(table_of(count), data := f"data{suffix}")
    esom.write(esom.Classes(np.arange(120), np.arange(120) % 5 + 1, shape=(10, 12)), "mask.cls")
    train = f"train {data} --rows 10 --columns 12 -o map"
    for name, command in {
        "train, 2 epochs, z": f"{train} --algorithm kohonen --epochs 2 --normalize z",
        "train --sample 100000": f"{train} --sample 100000",
        "project": f"project map.wts {data} -o out.bm",
        "classify": f"classify {data} --map map.wts --mask mask.cls -o out.cls",
        "quality": f"quality map.wts {data}",
        "normalize z": f"normalize {data} -o out.npy",
        "normalize robust": f"normalize {data} --method robust -o out.parquet",
    }.items():
        measure(name, command)


def dask(count: int = 3_000_000) -> None:
    Path("parts").mkdir()
    table = table_of(count)
    for number, rows in enumerate(np.array_split(np.arange(count), PARTITIONS)):
        esom.write(table.take(rows), f"parts/part-{number}.parquet")
    times = []
    for workers in 1, 2:
        with ExitStack() as stack:
            scattered = esom.scatter("parts", "local", workers)
            reading, parts = timed(partial(stack.enter_context, scattered), budget=0)
            training, model = timed(partial(esom.train, parts, **KOHONEN), budget=0)
            projecting, _ = timed(partial(esom.project, model, parts), budget=0)
        times.append(np.array([reading, training, projecting, reading + training + projecting]))
        line = "start and read {:.1f} s, train {:.1f} s, project {:.1f} s, all {:.1f} s"
        print(f"{workers} worker(s): {line.format(*times[-1])}", flush=True)
    print("speed-up: {:.2f}, {:.2f}, {:.2f}, {:.2f}".format(*times[0] / times[1]))


if __name__ == "__main__":
    job, *arguments = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        numbers = [int(each) if each.isdecimal() else each for each in arguments]
        {"stream": stream, "commands": commands, "dask": dask}[job](*numbers)
