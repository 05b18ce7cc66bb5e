"""What a command imports, which on a small input is most of its time."""

import subprocess
import sys
from contextlib import chdir

import pytest

import esom
from benchmarks.commands import SIZES, jobs, write_inputs
from benchmarks.workloads import Workload
from esom.cli.main import COMMANDS

SCRIPT = """import sys
from esom.cli.main import main
for line in sys.argv[1:]:
    main(line.split(), standalone_mode=False)
print(*sys.modules)"""
ROWS = "--bm map.bm --cls data.cls"
PLAIN = [
    "info data.lrn",
    "info map.wts",
    "inspect data.lrn",
    "convert data.lrn map.bm data.cls -o out.csv",
    "convert map.wts -o out.csv",
    "normalize data.lrn -o out.lrn",
    "shuffle data.lrn -o out.lrn",
    "select data.lrn --cls series.cls --class 1 -o out.lrn",
    f"umatrix map.umx {ROWS} --names data.names --path -o out.png",
    f"umatrix map.wts {ROWS} -o out.png",
    f"render map.wts --background hits {ROWS} -o out.png",
    "render map.wts --background mask --mask mask.cls -o out.png",
    "mask map.wts --regions regions.json -o out.cls",
    "classify map.bm --mask mask.cls -o out.cls",
    "profile data.lrn --cls data.cls",
    "smooth series.lrn -o out.lrn",
    "java-home home",
]
DRAWN = [
    "inspect data.lrn -o out.png",
    "render map.wts --background component -o out.png",
    "animate map.wts map.wts --background hits -o out.gif",
    f"view map.umx {ROWS} -o out.html",
    "timeline series.lrn --cls series.cls --compare 0 --shuffles 0 -o out.png",
]
ORDERED = "profile data.lrn --cls data.cls -o out.png"  # scipy puts like classes together


@pytest.fixture(scope="module")
def imported_by(tmp_path_factory):
    with chdir(folder := tmp_path_factory.mktemp("inputs")):
        write_inputs(Workload(100, 3, 10, 12, 2, 4))
        esom.write(esom.umatrix(esom.read("map.wts")), "map.umx")

    def imported_by(*lines):
        command = [sys.executable, "-c", SCRIPT, *lines]
        return set(subprocess.check_output(command, cwd=folder, text=True).splitlines()[-1].split())

    return imported_by


def test_help_imports_neither_numpy_nor_numba(imported_by):
    lines = [f"{name} --help" for name in ["", *COMMANDS]]
    assert not {"numpy", "numba"} & imported_by(*lines)


def test_commands_without_kernels_import_no_numba(imported_by):
    assert not {"numba", "matplotlib", "scipy"} & imported_by(*PLAIN)
    assert not {"numba", "scipy"} & imported_by(*DRAWN)
    assert "numba" not in imported_by(ORDERED)


def test_the_benchmark_times_every_command():
    timed = {line.split()[0] for line, _ in jobs(SIZES["small"]).values()}
    assert timed == COMMANDS.keys() - {"java-home", "compile"}
