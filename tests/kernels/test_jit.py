"""The cache of compiled code, and the kernels under bounds checks."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from numba.core.compiler import CompileResult

from esom.kernels import jit


def double(number):
    return 2 * number


def compiles():
    """Whether a new process would have to."""
    doubling = jit.kernel(double)
    assert doubling(21) == 42
    return bool(doubling.stats.cache_misses)


@pytest.fixture
def folders(tmp_path, monkeypatch):
    folders = [tmp_path / "first", tmp_path / "second"]
    monkeypatch.setattr(jit, "cache_folders", lambda: folders)
    assert compiles()
    assert not compiles()
    return folders


@pytest.mark.parametrize(
    "damage",
    [lambda b: b"", lambda b: b[:-100], lambda b: b[:999] + bytes([b[999] ^ 1]) + b[1000:]],
)
def test_a_damaged_file_is_replaced(folders, damage):
    (file,) = folders[0].iterdir()
    file.write_bytes(damage(file.read_bytes()))
    assert compiles()
    assert not compiles()


def test_a_read_only_cache_is_used(folders, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError  # as root may write anywhere

    folders[0].rename(folders[1])
    for name in "mkdir", "write_bytes", "unlink":
        monkeypatch.setattr(Path, name, refuse)
    assert not compiles()


def test_the_first_writable_folder_is_filled_from_the_others(folders):
    folders[0].rename(folders[1])
    assert not compiles()
    assert len(list(folders[0].iterdir())) == 1


@pytest.mark.parametrize("private", ["_rebuild", "_reduce"])
def test_a_changed_numba_only_costs_a_compilation(folders, monkeypatch, private):
    monkeypatch.delattr(CompileResult, private)
    if private == "_reduce":
        folders.pop(0)
    assert compiles()
    assert compiles()


CHECKED = """
import numpy as np, pytest, esom
from esom.kernels.learning import mix

random = np.random.default_rng(0)
batch = [{"algorithm": "kohonen", "kernel": kernel} for kernel in ("gauss", "normal")]
shapes = (1, 1, 1, 1), (3, 19, 2500, 17), (91, 93, 700, 3), (9, 9, 20, 90)
for rows, columns, count, width in shapes:
    data = random.normal(size=(count, width)).astype(np.float32)
    for options in {}, {"algorithm": "kbatch", "topology": "planar"}, *batch:
        model = esom.train(data, rows=rows, columns=columns, epochs=3, **options)
    esom.quality(model, data)
    esom.umatrix(model, "p", data)
    esom.smoothed_histogram(model, data)
with pytest.raises(IndexError):  # so the checks are on, also for whole vectors
    weights = np.zeros((1, 16), np.float32)
    mix(weights, np.ones((4, 1), int), np.ones((4, 1)), weights, (0, 1))
"""


def test_kernels_stay_within_their_arrays():
    checking = os.environ | {"NUMBA_BOUNDSCHECK": "1"}
    subprocess.run([sys.executable, "-c", CHECKED], env=checking, check=True)


AFTERWARDS = """
import numpy as np, esom
from benchmarks.commands import Workload, jobs, write_inputs
from esom.cli.main import main
from esom.kernels import jit
from esom.training.choices import ALGORITHMS

def refuse(cache, signature, _):
    raise AssertionError(f"{cache.name} was left out for {signature}")

main(["compile"], standalone_mode=False)
jit._Cache.load_overload = refuse
write_inputs(work := Workload(300, 3, 10, 12, 2, 4))
for line, _ in jobs(work).values():
    if not line.startswith(("timeline", "inspect", "view", "animate")):  # slow, and nothing new
        main([*line.split(), "-q"], standalone_mode=False)
for data in work.data(), np.where(work.data() > 2, np.nan, work.data().astype(float)):
    for algorithm in ALGORITHMS:
        for options in {}, {"exact": True}, {"java": True}:
            if not options.get("java") or algorithm != "kohonen":
                esom.train(data, algorithm=algorithm, rows=20, columns=20, epochs=2, **options)
np.save("mapped.npy", work.data())
main("train mapped.npy --algorithm kbatch --rows 92 --columns 92 --epochs 2 -qo m".split())
"""


def test_after_esom_compile_no_command_compiles(tmp_path):
    path = {"PYTHONPATH": str(Path(__file__).parents[2])}
    subprocess.run(
        [sys.executable, "-c", AFTERWARDS], cwd=tmp_path, env=os.environ | path, check=True
    )
