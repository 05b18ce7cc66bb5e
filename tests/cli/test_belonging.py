"""No result is joined to the wrong map, rows or scale."""

import io
import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

import esom

SAMPLES = Path(__file__).parents[2] / "sample_data"
DATA, NEW, CLASSES = (SAMPLES / name for name in ("data.lrn", "new.lrn", "data.cls"))
SMALL = "--rows=14", "--columns=20", "--epochs=8"
SQUARE = np.array([[0, 0], [5, 0], [5, 5], [0, 5]])


def right(path):
    return np.sum(esom.read(path).numbers == esom.read(SAMPLES / "new.cls").numbers)


def table(run, *files):
    return pd.read_csv(io.StringIO(run("convert", *files, "-o", "-").stdout))


@pytest.fixture
def two_runs(run):
    for seed, name in enumerate("ab"):
        run("train", DATA, "--normalize=z", *SMALL, "--seed", seed, "-o", name)
    run("mask", "a.wts", "--bm=a.bm", "--cls", CLASSES, "-o", "mask.cls")
    run("label", "a.wts", DATA, "--cls", CLASSES, "-o", "labels.json")
    run("project", "a.wts", NEW, "-o", "new.bm")
    model = esom.read("a.wts")
    drawn = esom.Regions(model.shape, (esom.Region(1, SQUARE),), checksum=model.checksum)
    esom.write(drawn, "regions.json")


def test_what_was_made_on_one_map_is_refused_on_another(run, two_runs):
    for line in (
        f"classify {NEW} --map X.wts --mask mask.cls -o out.cls",
        "classify X.bm --mask mask.cls -o out.cls",
        f"mask X.wts --bm a.bm --cls {CLASSES} -o out.cls",
        "mask X.wts --regions regions.json -o out.cls",
        f"select {DATA} --map X.wts --regions regions.json -o out.cls",
        f"quality X.wts {DATA} --cls {CLASSES} --mask mask.cls",
        f"cluster X.wts {DATA} --bm a.bm -o out",
        f"convert {DATA} a.bm --fill X.wts -o out.csv",
        f"label X.wts {NEW} --apply labels.json -o out.csv",
        "render X.wts --mask mask.cls -o out.png",
        "render X.umx --bm X.bm --mask mask.cls -o out.png",
        "render X.wts --bm new.bm -o out.png",
        "render X.wts --labels labels.json -o out.png",
        "view X.wts --mask mask.cls -o out.html",
        "view X.wts --regions regions.json -o out.html",
    ):
        assert "another map" in run(*line.replace("X.", "b.").split(), status=1).stderr, line
        run(*line.replace("X.", "a.").split())
    run("classify", NEW, "--map=a.wts", "--mask=mask.cls", "-o", "new.cls")
    assert right("new.cls") >= 195


def test_bestmatches_that_name_no_map_are_checked_by_their_content(run, two_runs):
    for name in "a", "b", "new":
        plain = replace(esom.read(f"{name}.bm"), checksum=None, numbering=None)
        esom.write(plain, f"{name}.bm")
    esom.write(replace(esom.read("a.wts"), fingerprint=None), "foreign.wts")
    for name in "a", "new":
        run("umatrix", "a.wts", f"--bm={name}.bm", "-o", "out.png")
    assert (
        "not written with" in run("umatrix", "a.wts", "--bm=b.bm", "-o", "o.png", status=1).stderr
    )
    run("cluster", "foreign.wts", DATA, "--bm=a.bm", "-o", "out")
    esom.write(replace(data := esom.read(DATA), values=data.values[::-1]), "reversed.lrn")
    for data, bm in (DATA, "b.bm"), ("reversed.lrn", "a.bm"):
        refusal = run("cluster", "foreign.wts", data, "--bm", bm, "-o", "out", status=1).stderr
        assert "do not lie there" in refusal
    shutil.copy("new.bm", "a.bm")
    run("umatrix", "a.wts", "--bm=a.bm", "-o", "out.png", status=1)


@pytest.mark.parametrize("suffix", ["lrn", "parquet"])
def test_a_scaling_is_repeated_without_its_options(run, suffix):
    run("normalize", DATA, "--method=range", "--log=mass", "-o", z := f"z.{suffix}")
    run("train", z, *SMALL, "-o", "m")
    run("mask", "m.wts", "--bm=m.bm", "--cls", CLASSES, "-o", "mask.cls")
    run("normalize", NEW, "--like", DATA, "--method=range", "--log=mass", "-o", "long.csv")
    run("normalize", NEW, "--like", z, "-o", "table.lrn")
    run("normalize", NEW, "--like", "m.wts", "-o", "map.lrn")
    assert table(run, "table.lrn").equals(table(run, "map.lrn"))
    np.testing.assert_array_equal(esom.read("map.lrn"), esom.read("long.csv"))
    for rows in NEW, "long.csv", "table.lrn":
        run("classify", rows, "--map=m.wts", "--mask=mask.cls", "-o", "new.cls")
        assert right("new.cls") >= 195
    run("normalize", NEW, "--like", DATA, "-o", "other.lrn")
    assert "scaled otherwise" in run("project", "m.wts", "other.lrn", "-o", "o.bm", status=1).stderr
    run("project", "m.wts", "other.lrn", "--as-is", "-o", "o.bm")


def test_one_column_in_centimetres(run, two_runs):
    new = esom.read(NEW)
    esom.write(replace(new, values=new.values / [10, 1, 1, 1, 1, 1]), "cm.lrn")
    refusal = run("project", "a.wts", "cm.lrn", "-o", "cm.bm", status=1).stderr
    assert "column 'length' would fit a.wts if multiplied by 10" in refusal


def test_cells_are_not_transformed_twice(run):
    cells, arcsinh = SAMPLES / "cells/before.csv", ["--arcsinh=CD*", "--cofactor=5"]
    run("train", cells, *arcsinh, *SMALL, "-o", "m")
    for name in "t.csv", "t.lrn":
        run("normalize", cells, "--method=none", *arcsinh, "-o", name)
    assert "scaled already" in run("project", "m.wts", "t.csv", "-o", "t.bm", status=1).stderr
    run("project", "m.wts", "t.lrn", "-o", "t.bm")
    np.testing.assert_array_equal(esom.read("t.bm"), esom.read("m.bm"))


def test_results_do_not_join_another_keyless_table_of_that_length(run):
    run("train", SAMPLES / "cells/before.csv", *SMALL, "-o", "m")
    refusal = run("convert", SAMPLES / "cells/after.csv", "m.bm", "-o", "-", status=1).stderr
    assert "other numbers" in refusal


def test_a_lrn_is_not_written_beside_the_classes_of_another(run):
    lipids = pd.read_csv(SAMPLES / "lipids.csv")
    lipids.to_csv("d.csv", index=False)
    for _ in range(2):
        run("convert", "d.csv", "-o", "d.lrn")
    lipids.sort_values("L1").to_csv("d.csv", index=False)
    assert "would not fit" in run("convert", "d.csv", "-o", "d.lrn", status=1).stderr
    assert table(run, "d.lrn", "d.names").iloc[:, -1].tolist() == lipids.subject.tolist()
    assert "row numbers" in run("convert", "d.csv", "d.cls", "-o", "-", status=1).stderr


def test_a_file_about_some_rows_names_no_others(run):
    Path("keys.txt").write_text("S003\nS170\n")
    lipids = SAMPLES / "lipids.csv"
    run("train", lipids, *SMALL, "-o", "m")
    run("select", lipids, "--keys=keys.txt", "-o", "two.lrn")
    run("project", "m.wts", "two.lrn", "-o", "two.bm")
    for name in "two.lrn", "two.bm":
        assert Path(name).read_text().count('"S') == 2
        assert table(run, name).subject.tolist() == ["S003", "S170"]


def test_a_shorter_rerun_leaves_only_its_own_snapshots(run):
    train = "train", DATA, "--rows=6", "--columns=8", "--snapshots=4", "-o", "m"
    run(*train, "--snapshot-umx")
    shutil.copy("m.e0020.wts", "old")
    Path("m.e0099.wts").write_text("mine")
    run(*train, "--epochs=8", "--seed=5")
    left = ["m.e0004.bm", "m.e0004.wts", "m.e0008.bm", "m.e0008.wts", "m.e0099.wts"]
    assert sorted(map(str, Path().glob("m.e*"))) == left
    run("animate", *left[1:4:2], "-o", "f.gif")
    assert Image.open("f.gif").n_frames == 2
    shutil.copy("old", "m.e0020.wts")
    Path("m.e0004.bm").unlink()
    for line in "animate m.e0004.wts m.e0020.wts -o f.gif", "view m.wts m.e0020.wts -o f.html":
        assert "another run" in run(*line.split(), status=1).stderr


GROUP = np.arange(90) % 3
POINTS = np.random.default_rng(1).normal(size=(90, 3)) + 12 * np.eye(3)[GROUP] + 40
ROWS = pd.DataFrame(POINTS * [1, 30, 0.1], columns=[*"xyz"]).round(4)
IDS = {"none": {}, "text": {"well": [f"W{n}" for n in range(90)]}, "keys": {"id": range(7, 637, 7)}}
CHANGES = {
    "nothing": lambda rows: rows,
    "sorted": lambda rows: rows.sort_values("y"),
    "filtered": lambda rows: rows[rows.x < 47],
    "moved": lambda rows: rows.iloc[:, ::-1],
    "renamed": lambda rows: rows.rename(columns={"well": "sample", "x": "east"}),
    "rescaled": lambda rows: rows.assign(y=rows.y / 10),
}


@settings(max_examples=80, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    ids=st.sampled_from([*IDS]),
    copy=st.sampled_from(["", "z.lrn", "z.csv", "z.parquet"]),
    changes=st.lists(st.sampled_from([*CHANGES]), max_size=2, unique=True),
    retrained=st.booleans(),
)
def test_each_result_of_a_chain_is_right_or_refused(run, ids, copy, changes, retrained):
    """And it is refused only where the files cannot tell what is right."""
    rows = ROWS.assign(**IDS[ids])
    rows.to_csv("data.csv", index=False)
    esom.write(esom.selection(esom.read("data.csv"), keys=[]), "truth.cls")
    esom.write(replace(esom.read("truth.cls"), numbers=GROUP + 1, styles={}), "truth.cls")
    if copy:
        run("normalize", "data.csv", "-o", copy)
    train = "train", copy or "data.csv", "--rows=6", "--columns=8", "--epochs=6", "-o", "m"
    train += () if copy else ("--normalize=z",)
    run(*train)
    run("mask", "m.wts", "--bm=m.bm", "--cls=truth.cls", "-o", "mask.cls")
    run("classify", "m.bm", "--mask=mask.cls", "-o", "first.cls")
    if retrained:
        run(*train, "--seed=1")
    for change in sorted(changes, key="renamed".__eq__):
        rows = CHANGES[change](rows)
    rows.to_csv("later.csv", index=False)
    truth = (GROUP[rows.index] + 1).tolist()

    def outcome(line, possible):
        Path("out.cls").unlink(missing_ok=True)
        if run(*line.split(), status=0 if possible else (0, 1)).exit_code == 0:
            assert table(run, "later.csv", "out.cls")["class"].tolist() == truth, line

    moved = ids == "none" and {"sorted", "filtered"} & {*changes}
    unfit = retrained or copy == "z.csv" or {"renamed", "rescaled"} & {*changes}
    outcome("classify later.csv --map m.wts --mask mask.cls -o out.cls", not unfit)
    run("classify", "m.bm", "--mask=mask.cls", "-o", "out.cls", status=int(retrained))
    joined = run("convert", "later.csv", "first.cls", "-o", "-", status=(0, 1) if moved else 0)
    if joined.exit_code == 0:
        assert pd.read_csv(io.StringIO(joined.stdout))["class"].tolist() == truth


def test_a_map_keeps_the_ranges_of_its_table(two_runs):
    stored = Path("a.wts").read_text().partition("# esom.ranges")[2].splitlines()[0]
    ranges, model = json.loads(stored.partition("=")[2]), esom.read("a.wts")
    values = esom.read(DATA).values
    raw = model.scaler.invert(np.array([ranges["low"], ranges["high"]]))
    np.testing.assert_allclose(raw, [values.min(axis=0), values.max(axis=0)])


def test_a_map_of_a_scaled_table_reads_raw_rows_as_that_was_read(run):
    ROWS.assign(x=ROWS.x.mask(GROUP == 1, 0)).to_csv("raw.csv", index=False)
    run("normalize", "raw.csv", "--missing=0", "--method=range", "-o", "z.lrn")
    run("train", "z.lrn", *SMALL, "-o", "m")
    run("normalize", "raw.csv", "--like=m.wts", "-o", "again.lrn")
    assert np.isnan(esom.read("again.lrn", like=esom.read("m.wts")).values).sum() == 30
    for rows in "raw.csv", "again.lrn":
        run("project", "m.wts", rows, "-o", "out.bm")
        np.testing.assert_array_equal(esom.read("out.bm"), esom.read("m.bm"))
