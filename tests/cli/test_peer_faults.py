"""Faults that users have reported in other SOM tools, each through the command line."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import esom
from esom.core.choices import SCALINGS
from esom.training.choices import COOLINGS, STARTS

SMALL = ("--rows", 10, "--columns", 12, "-o", "map")
ROWS = np.random.default_rng(0).normal(size=(30, 3))
BIN = Path(sys.executable).parent


def lrn(rows, keys=None, name="data.lrn"):
    width = len(rows[0])
    lines = [[f"%{len(rows)}"], [f"%{width + 1}"], ["%9", *[1] * width]]
    lines.append(["%Key", *(f"C{j + 1}" for j in range(width))])
    lines += [[key, *row] for key, row in zip(keys or range(1, len(rows) + 1), rows, strict=True)]
    Path(name).write_text("".join("\t".join(map(str, line)) + "\n" for line in lines))
    return name


def wts(weights):
    rows, columns, width = np.shape(weights)
    header = f"%{rows} {columns}\n%{width}\n%{' '.join('1' * width)}"
    np.savetxt("map.wts", np.reshape(weights, (-1, width)), "%g", "\t", header=header, comments="")
    return "map.wts"


def numbers(name):
    return np.loadtxt(name, comments=["%", "#"], ndmin=2)


def test_keys_are_kept(run):
    run("train", lrn(ROWS[:3], keys=[3, 7, 900]), *SMALL)
    assert numbers("map.bm")[:, 0].tolist() == [3, 7, 900]


def test_bestmatches_are_not_an_epoch_old(run):
    run("train", lrn(ROWS), "--epochs", 2, *SMALL)
    run("project", "map.wts", "data.lrn", "-o", "again.bm")
    assert Path("again.bm").read_bytes() == Path("map.bm").read_bytes()


def test_the_seed_is_enough_on_any_number_of_threads(run):
    rows = np.random.default_rng(1).normal(size=(3000, 3))
    for threads in "14":  # in a process of its own, so that four threads exist on any machine
        command = [BIN / "esom", "train", lrn(rows), "--epochs=3", "--threads", threads]
        environment = os.environ | {"NUMBA_NUM_THREADS": "4"}
        subprocess.run([*command, "-o", threads], check=True, env=environment)
    for suffix in "wts", "bm", "umx":
        assert Path(f"1.{suffix}").read_bytes() == Path(f"4.{suffix}").read_bytes()


@pytest.mark.parametrize("cooling", COOLINGS)
def test_one_epoch_gives_finite_weights(run, cooling):
    coolings = "--radius-cooling", cooling, "--rate-cooling", cooling
    run("train", lrn(ROWS), "--epochs", 1, *coolings, *SMALL)
    assert np.isfinite(numbers("map.wts")).all()


def test_negative_values_are_learned(run):
    rows = [[-5, -5]] * 10 + [[5, 5]] * 10
    run("train", lrn(rows), *SMALL)
    _, row, column = numbers("map.bm").astype(int).T
    assert np.linalg.norm(numbers("map.wts")[row * 12 + column] - rows, axis=1).max() < 1


def test_a_missing_value_is_skipped_in_the_search(run):
    run("project", wts([[[0, 0], [9, 5]]]), lrn([["NaN", 4]]), "-o", "out.bm")
    assert numbers("out.bm").tolist() == [[1, 0, 1]]


@pytest.mark.parametrize("name", ["data.lrn", "data.tsv"])
def test_a_blank_cell_shifts_nothing(run, name):
    lrn([[1, 2, "", 4]])
    Path("data.tsv").write_text("1\t2\t\t4\n")
    run("convert", name, "-o", "out.npy")
    np.testing.assert_array_equal(np.load("out.npy"), [[1, 2, np.nan, 4]])


def test_borders_are_not_lower(run):
    run("umatrix", wts(np.eye(9).reshape(3, 3, 9)), "--topology", "planar", "-o", "out.umx")
    assert np.ptp(numbers("out.umx")) == 0


def test_the_pca_start_takes_the_strongest_axes(run):
    corners = [[x, y, z] for x in (-10, 10) for y in (-1, 1) for z in (-0.01, 0.01)]
    run("train", lrn(corners), "--init", "pca", "--epochs", 0, *SMALL)
    assert (np.ptp(numbers("map.wts"), axis=0) > 1e-6).tolist() == [True, True, False]


def test_rows_and_columns_are_not_swapped(run):
    run("project", wts(np.arange(6).reshape(2, 3, 1)), lrn([[2], [5]]), "-o", "out.bm")
    assert numbers("out.bm")[:, 1:].tolist() == [[0, 2], [1, 2]]


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
def test_projection_holds_no_table_of_rows_by_neurons(run):
    random = np.random.default_rng(0)
    files = wts(random.random((100, 100, 2))), lrn(random.random((50_000, 2)))
    run("project", *files, "-o", "out.bm")  # compiling is not what is measured
    script = (
        "from esom.cli.main import main; main(standalone_mode=False);"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    command = [sys.executable, "-c", script, "project", *files, "-o", "out.bm"]
    assert int(subprocess.check_output(command)) < 500_000  # kB


def test_a_radius_under_one_moves_only_the_bestmatch(run):
    start = wts(np.arange(12).reshape(3, 4, 1))
    options = "--kernel", "bubble", "--start-radius", 0.5, "--end-radius", 0.5, "--epochs", 1
    run("train", lrn([[5.25]]), "--from", start, *options, "-o", "next")
    assert np.flatnonzero(numbers("next.wts") != numbers(start)).tolist() == [5]


@pytest.mark.parametrize("method", SCALINGS)
def test_a_constant_column_scales_to_a_constant(run, method):
    run("normalize", lrn([[5], [5], [5]]), "--method", method, "-o", "z.lrn")
    assert numbers("z.lrn")[:, 1].tolist() == [0, 0, 0]


def test_the_quantization_error_is_the_mean_distance(run):
    report = run("quality", wts(np.zeros((2, 2, 2))), lrn([[3, 4], [6, 8]]), "--json").stdout
    assert json.loads(report)["quantization_error"] == 7.5


def test_new_rows_take_the_old_scaling(run):
    like = lrn([[0], [10]], name="old.lrn")
    run("normalize", lrn([[5], [20]]), "--like", like, "--method", "range", "-o", "z.lrn")
    assert numbers("z.lrn")[:, 1].tolist() == [0.5, 2]


def test_a_missing_value_is_counted_and_spoils_no_weight(run):
    notes = run("train", lrn([[1, 2], ["NaN", 3], [4, 5]]), "-o", "map").stderr
    assert "1 of 6 values are missing" in notes
    assert np.isfinite(numbers("map.wts")).all()


def test_the_wrong_width_is_refused_with_both_counts(run):
    refusal = run("project", wts(np.zeros((2, 2, 3))), lrn([[1, 2]]), "-o", "out.bm", status=1)
    assert "2 columns of numbers, but the training data had 3" in refusal.stderr
    assert not Path("out.bm").exists()


@pytest.mark.parametrize("start", STARTS)
def test_more_neurons_than_rows(run, start):
    run("train", lrn(ROWS[:5]), "--init", start, *SMALL)
    assert (len(numbers("map.wts")), len(numbers("map.bm"))) == (120, 5)


@pytest.mark.parametrize("topology", ["toroid", "planar"])
def test_the_u_matrix_wraps_on_a_toroid(run, topology):
    run("umatrix", wts(np.eye(20)[0].reshape(4, 5, 1)), "--topology", topology, "-o", "out.umx")
    assert (numbers("out.umx")[[3, 0], [0, 4]] > 0).tolist() == [topology == "toroid"] * 2


def test_the_launcher_needs_only_the_path(run):
    command = f"esomtrn --lrn {lrn(ROWS)} --out w.wts -b b.bm --rows 10 --columns 12"
    subprocess.run(command.split(), check=True, env={"PATH": str(BIN)})
    assert esom.read("w.wts").grid.shape == esom.read("b.bm").shape == (10, 12)
