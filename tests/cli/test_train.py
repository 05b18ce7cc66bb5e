import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import esom

SAMPLES = Path(__file__).parents[2] / "sample_data"
ESOM = Path(sys.executable).with_name("esom")


def names(folder="."):
    return sorted(path.name for path in Path(folder).iterdir())


@pytest.fixture
def data(run):
    esom.write(esom.normalize(esom.read(SAMPLES / "new.lrn")), "F.lrn")
    esom.write(esom.read(SAMPLES / "new.cls"), "F.cls")


def test_the_main_job_classifies_new_rows(run):
    data, cls = SAMPLES / "data.lrn", SAMPLES / "data.cls"
    run("normalize", data, "-o", "z.lrn", "--method", "robust")
    assert "Epoch 20/20: quantization error" in run("train", "z.lrn", "-o", "map").stderr
    run("normalize", SAMPLES / "new.lrn", "--like", data, "--method", "robust", "-o", "new.z.lrn")
    run("project", "map.wts", "new.z.lrn", "-o", "new.bm")
    run("mask", "map.wts", "--bm", "map.bm", "--cls", cls, "-o", "mask.cls")
    run("classify", "new.bm", "--mask", "mask.cls", "-o", "new.cls")
    found, truth = esom.read("new.cls"), esom.read(SAMPLES / "new.cls")
    assert found.keys.tolist() == truth.keys.tolist()
    assert np.mean(found.numbers == truth.numbers) > 0.97


def test_a_stored_scaler_does_what_normalize_does(run):
    data, new = SAMPLES / "data.lrn", SAMPLES / "new.lrn"
    run("normalize", data, "-o", "z.lrn", "--method", "robust")
    run("normalize", new, "--like", data, "--method", "robust", "-o", "new.z.lrn")
    run("train", "z.lrn", "-o", "a")
    assert run("train", data, "--normalize", "robust", "-o", "b", "-q").output == ""
    run("project", "a.wts", "new.z.lrn", "-o", "new.a.bm")
    run("project", "b.wts", new, "-o", "new.b.bm")
    assert Path("new.a.bm").read_bytes() == Path("new.b.bm").read_bytes()


@pytest.mark.parametrize("distance", ["euclidean", "cosine"])
def test_the_bestmatches_are_those_of_the_saved_map(run, data, distance):
    run("train", "F.lrn", "-o", "map", "--epochs", 2, "--distance", distance)
    run("project", "map.wts", "F.lrn", "-o", "again.bm")
    assert Path("again.bm").read_bytes() == Path("map.bm").read_bytes()
    assert esom.read("map.wts").distance == distance


def test_the_command_and_the_api_give_one_map(run, data):
    run("train", "F.lrn", "-o", "map.wts", "--algorithm", "kbatch", "-k", 0.3, "--start-radius", 9)
    expected = esom.train(esom.read("F.lrn"), algorithm="kbatch", k=0.3, start_radius=9)
    assert np.array_equal(esom.read("map.wts").weights, expected.weights)


def test_continuing_keeps_the_grid_and_never_replaces_its_input(run, data):
    run("train", "F.lrn", "-o", "first", "--rows", 10, "--columns", 14, "--lattice", "hex")
    run("train", "F.lrn", "-o", "second", "--from", "first.wts")
    assert esom.read("second.wts").grid == esom.read("first.wts").grid
    assert (
        "is an input"
        in run("train", "F.lrn", "-o", "first", "--from", "first.wts", status=2).stderr
    )


@pytest.mark.parametrize(
    ("last", "cause"),
    [
        ("", "rows"),
        ("3\t5\n", "line 7: expected 3 fields"),
        ("3\t5\tsix\n", "line 7: column 'b'"),
        ("2\t5\t6\n", "line 7: key 2"),
    ],
)
def test_bad_data_gets_one_line_and_no_output(run, last, cause):
    Path("bad.lrn").write_text("%3\n%3\n%9\t1\t1\n%Key\ta\tb\n1\t1\t2\n2\t3\t4\n" + last)
    (line,) = run("train", "bad.lrn", "-o", "map", status=1).stderr.splitlines()
    assert "bad.lrn, line" in line
    assert cause in line
    assert names() == ["bad.lrn"]


def test_missing_values_are_counted_and_leave_no_gap_in_the_map(run):
    Path("gap.lrn").write_text("%3\n%3\n%9\t1\t1\n%Key\ta\tb\n3\t1\t2\n7\tNaN\t4\n900\t5\t7\n")
    assert "1 of 6 values are missing" in run("train", "gap.lrn", "-o", "map").stderr
    assert np.isfinite(esom.read("map.wts").weights).all()
    assert esom.read("map.bm").keys.tolist() == [3, 7, 900]


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_run_resumes_to_the_same_bytes(run, data, how):
    arguments = ["train", "F.lrn", "--epochs", "300", "--snapshots", "50", "--snapshot-umx", "-o"]
    run(*arguments, "whole")
    with subprocess.Popen([ESOM, *arguments, "cut", "--quiet"]) as process:
        while process.poll() is None and not Path("cut.resume.npz").exists():
            time.sleep(0.002)
        process.send_signal(how)
    assert not Path("cut.wts").exists()
    assert "Resuming after epoch" in run(*arguments, "cut").stderr
    whole = [name for name in names() if name.startswith("whole")]
    assert len(whole) == 3 * 7
    assert [name for name in names() if "cut" in name or name[0] == "."] == [
        name.replace("whole", "cut") for name in whole
    ]
    for name in whole:
        assert Path(name).read_bytes() == Path(name.replace("whole", "cut")).read_bytes()
