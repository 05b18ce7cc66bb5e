"""Streamed runs against the same runs in memory."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import esom
from esom.storage import limits, piles
from esom.storage.blocks import in_memory
from esom.training import streamed_learner
from esom.training.settings import Settings

SMALL = {"rows": 10, "columns": 12, "epochs": 4}
FLAGS = ["--rows", 10, "--columns", 12, "--epochs", 4]


def mapped(array, folder):
    np.save(folder / "rows.npy", array)
    return np.load(folder / "rows.npy", mmap_mode="r")


@pytest.mark.parametrize(
    "options",
    [
        {"algorithm": "kohonen", "init": "pca", "center": True},
        {"algorithm": "kohonen", "normalize": "robust", "exact": True, "init": "sample"},
        {"algorithm": "kbatch", "normalize": "z", "init": "uniform-range"},
        {"algorithm": "kbatch", "permute": False, "distance": "cosine"},
        {"algorithm": "batch", "normalize": "range"},
        {"algorithm": "online"},
        {"algorithm": "online", "sample": 400},
    ],
    ids=str,
)
def test_training_agrees_with_memory(frame, tmp_path, request, options):
    rows = frame[list("abcd")].to_numpy()
    errors = [], []

    def train(data, seen):
        note = lambda epoch: seen.append(epoch.quantization_error)  # noqa: E731
        return esom.train(data, on_epoch=note, **SMALL, **options)

    held = train(rows, errors[0])
    request.getfixturevalue("tiny_blocks")
    streamed = train(mapped(rows, tmp_path), errors[1])
    np.testing.assert_allclose(streamed.weights, held.weights, rtol=1e-4, atol=1e-4)
    np.testing.assert_allclose(*errors, rtol=1e-4)


@pytest.mark.parametrize("kernel", ["normal", "gauss"])
def test_streamed_sums_are_spread_in_the_order_of_held_ones(tmp_path, kernel):
    """In float32 another order would round otherwise, and training makes much of that."""
    rows = np.random.default_rng(0).normal(size=(3000, 15)).astype(np.float32)
    options = {"algorithm": "kohonen", "kernel": kernel, "rows": 20, "columns": 30}
    held, streamed = (esom.train(each, **options) for each in (rows, mapped(rows, tmp_path)))
    np.testing.assert_array_equal(streamed.weights, held.weights)


def test_rows_shuffled_in_runs_agree_too(frame, tmp_path, tiny_blocks, monkeypatch):
    monkeypatch.setattr(streamed_learner, "MOST_SINGLE_ROWS", 100)
    monkeypatch.setattr(streamed_learner, "RUNS", 230)
    rows = frame[list("abcd")].to_numpy()
    a, b = (esom.train(x, algorithm="kbatch", **SMALL) for x in (rows, mapped(rows, tmp_path)))
    np.testing.assert_allclose(a.weights, b.weights, rtol=1e-4, atol=1e-4)


@given(st.integers(1, 3000), st.floats(0.01, 1), st.booleans(), st.integers(1, 700))
def test_batches_hold_each_row_once_however_they_are_cut(count, k, permute, step):
    settings = Settings.of(algorithm="kbatch", k=k, permute=permute)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(streamed_learner, "MOST_SINGLE_ROWS", 500)
        patch.setattr(streamed_learner, "RUNS", 100)
        found = list(streamed_learner.batches(settings, count, np.random.default_rng(0)))
    assert sorted(np.concatenate([batch.rows for batch in found])) == list(range(count))
    batch = found[-1]
    parts = [batch.within(first, first + step) + first for first in range(0, count, step)]
    assert sorted(np.concatenate(parts)) == sorted(batch.rows)
    assert len(batch) == len(batch.rows)


@pytest.mark.parametrize("suffix", [".lrn", ".csv", ".parquet", ".npy", ".csv.gz"])
def test_every_command_gives_the_same_files(run, frame, request, suffix):
    esom.write(esom.as_table(frame), data := f"data{suffix}")
    esom.write(esom.Classes(np.arange(120), np.arange(120) % 4, shape=(10, 12)), "mask.cls")
    run("train", data, *FLAGS, "--normalize", "z", "-o", "map")

    def results():
        run("train", data, *FLAGS, "--algorithm", "kohonen", "--normalize", "z", "-o", "new")
        run("project", "map.wts", data, "-o", "out.bm")
        run("classify", data, "--map", "map.wts", "--mask", "mask.cls", "-o", "out.cls")
        run("normalize", data, "--method", "robust", "-o", f"out{suffix}")
        report = json.loads(run("quality", "map.wts", data, "--json", "--sample", 200).stdout)
        exact = [Path(name).read_bytes() for name in ("out.bm", "out.cls", "new.bm")]
        scaled = pd.DataFrame(esom.read(f"out{suffix}").fields()).to_csv()
        return [*exact, scaled, report.pop("confusion", None), report.pop("sample")], report

    held = results()
    request.getfixturevalue("tiny_blocks")
    assert not in_memory(esom.read(data, stream=True).values)
    streamed = results()
    assert streamed[0] == held[0]
    assert streamed[1] == pytest.approx(held[1])


@pytest.mark.parametrize("method", ["z", "range"])
def test_the_statistics_of_blocks_add_up(tiny_blocks, method):
    rows = np.sort(np.random.default_rng(0).normal(size=(3000, 4)), axis=0) * [1, 1, 1, 0]
    rows[:, 1] += 1.7e12
    rows[:1500, 2] = np.nan
    scaler = esom.Scaler.fit(rows, method)
    low, high = np.nanmin(rows, 0), np.nanmax(rows, 0)
    centres, spreads = (
        (np.nanmean(rows, 0), np.nanstd(rows - low, 0)) if method == "z" else (low, high - low)
    )
    np.testing.assert_allclose(scaler.centres, centres, rtol=1e-12, atol=1e-12)
    np.testing.assert_allclose(scaler.spreads, [*spreads[:3], 1], rtol=1e-3)


@pytest.mark.parametrize("kind", ["<f4", ">f8", "i2", "fortran"])
def test_any_npy_streams(tmp_path, tiny_blocks, kind):
    rows = np.arange(6000.0).reshape(-1, 3)
    np.save(tmp_path / "a.npy", np.asfortranarray(rows) if kind == "fortran" else rows.astype(kind))
    for missing in (), (4000,):
        table = esom.read(tmp_path / "a.npy", stream=True, missing=missing)
        assert not in_memory(table.values)
        np.testing.assert_array_equal(table.values, np.where(np.isin(rows, missing), np.nan, rows))


@pytest.mark.parametrize("limit", [piles.ALWAYS, 20, piles.NEVER])
def test_a_pile_widens_its_type(limit):
    parts = [np.array([1, 2]), np.array([3, 4]), np.array([np.nan, 0.5]), np.array(["a"], object)]
    np.testing.assert_array_equal(piles.stacked(parts[:3], limit), [1, 2, 3, 4, np.nan, 0.5])
    assert piles.stacked([*parts, parts[0]], limit).tolist() == [*"1234", "", "0.5", *"a12"]


def test_a_fault_late_in_a_streamed_file_names_its_line(run, tiny_blocks):
    lines = ["key,a", *(f"{key},0.5" for key in range(2000)), "7,0.5"]
    Path("a.csv").write_text("\n".join(lines))
    result = run("normalize", "a.csv", "-o", "b.csv", status=1)
    assert "a.csv, line 2002: key 7 is repeated from line 9" in result.stderr


def test_a_scratch_folder_that_fails_is_named(run, frame, tiny_blocks, monkeypatch):
    frame.to_csv("a.csv")
    monkeypatch.setattr("tempfile.tempdir", str(Path("absent").absolute()))
    assert "TMPDIR" in run("normalize", "a.csv", "-o", "b.csv", status=1).stderr
    assert not Path("b.csv").exists()


@pytest.mark.parametrize("stream", [False, True])
def test_a_folder_is_one_table(frame, folder, request, stream):
    request.getfixturevalue("tiny_blocks")
    table = esom.read(folder, stream=stream)
    assert in_memory(table.values) != stream
    assert (table.key, table.label, list(table.categories)) == ("id", "class", ["site"])
    pd.testing.assert_frame_equal(pd.DataFrame(table.fields()), frame, check_dtype=False)


def test_files_without_keys_are_numbered_through(frame, tmp_path):
    for name, part in ("a", frame[:900]), ("b", frame[900:]):
        part.drop(columns="id").to_csv(tmp_path / f"{name}.csv")  # with pandas' index
    assert esom.read(tmp_path).keys.tolist() == list(range(1, 3001))


def test_files_that_disagree_are_refused(run, frame):
    frame[:900].to_csv("a.csv", index=False)
    frame[899:].to_csv("b.csv", index=False)
    frame[900:].drop(columns="c").to_csv("c.csv", index=False)
    refusal = lambda *files: run("normalize", *files, "-o", "z.lrn", status=1).stderr  # noqa: E731
    assert "b.csv: key 6303 is repeated from a.csv" in refusal("a.csv", "b.csv")
    assert "c.csv" in refusal("a.csv", "c.csv")
    run("normalize", "a.csv", "b.csv", "--ignore", "id", "-o", "z.lrn")
    assert "both .csv and .lrn" in refusal(".")
    Path("z.lrn").unlink()
    for command in "normalize", "convert":
        assert "is an input" in run(command, ".", "-o", "a.csv", status=2).stderr


def test_a_sample_is_trained_on_and_all_rows_are_projected(run, folder):
    run("train", folder, *FLAGS, "--sample", 300, "--weight", "site=1", "-o", "map")
    assert len(esom.read("map.bm")) == 3000
    assert esom.read("map.wts").training["sample"] == 300
    rows = np.arange(1000.0)[:, None]
    start = esom.train(rows, sample=5, init="sample", epochs=0, rows=10, columns=10)
    assert len(np.unique(start.weights)) == 5


def test_online_training_on_too_many_rows_names_the_ways_out(run, tmp_path, monkeypatch):
    rows = mapped(np.random.default_rng(0).normal(size=(150_000, 4)), tmp_path)
    monkeypatch.setattr(limits, "memory", lambda: 8e6)
    refusal = run("train", "rows.npy", *FLAGS, "-o", "map", status=1).stderr
    assert "--algorithm kohonen, kbatch" in refusal and "--sample N" in refusal
    with pytest.raises(esom.InputError, match="--sample N"):
        esom.train(rows, **SMALL)
    run("train", "rows.npy", *FLAGS, "--algorithm", "kbatch", "-o", "map")
    run("train", "rows.npy", *FLAGS, "--sample", 1000, "-o", "map")


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory as Linux counts it")
def test_memory_does_not_grow_with_the_rows(tmp_path):
    code = """if True:
        import re, sys, esom
        table = esom.read(sys.argv[1], stream=True)
        model = esom.train(table, algorithm="kbatch", rows=3, columns=3, epochs=1, normalize="z")
        esom.write(esom.project(model, table), sys.argv[1] + ".bm")
        print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
    """
    block, peaks = np.random.default_rng(0).random((300_000, 32), np.float32), []
    for copies in 1, 1, 6:  # the first may have to compile
        np.save(path := tmp_path / "rows.npy", np.tile(block, (copies, 1)))
        environment = os.environ | {"ESOM_TABLE_MB": "10"}
        peaks.append(
            int(subprocess.check_output([sys.executable, "-c", code, path], env=environment))
        )
    path.unlink()
    assert (peaks[2] - peaks[1]) * 1024 < 2 * block.nbytes
