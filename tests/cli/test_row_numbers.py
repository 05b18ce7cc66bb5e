"""Tables without whole-number keys, which users sort and filter between steps."""

import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import esom

SIDE = np.arange(250) // 125  # the two clusters, one after the other
X = np.random.default_rng(0).normal(size=(250, 2)) + 30 * SIDE[:, None]
FRAME = pd.DataFrame({"sample": [f'S "{n}", ü' for n in range(250)], "x": X[:, 0], "y": X[:, 1]})
CHANGES = {
    "sorted": lambda frame: frame.sample(frac=1, random_state=0),
    "filtered": lambda frame: frame[frame.x % 2 < 1],
}


@pytest.fixture
def start(run):
    def start(frame, **options):
        frame.to_csv("data.csv", **{"index": False} | options)
        run("train", "data.csv", "--rows", 6, "--columns", 8, "--epochs", 3, "-o", "map")
        esom.write(esom.selection(esom.read("data.csv"), keys=range(126, 251)), "side.cls")

    return start


def converted(run, *files):
    return pd.read_csv(io.StringIO(run("convert", *files, "-o", "-").stdout))


def assert_joined(run, *files):
    """Each row has its own side and the bestmatch that it gets afresh."""
    joined = converted(run, *files, "map.bm", "side.cls")
    assert (joined["class"] == (joined.x > 15)).all()
    fresh = esom.project(esom.read("map.wts"), joined[["x", "y"]]).positions
    np.testing.assert_array_equal(joined[["row", "column"]], fresh)


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_text_ids_lead_every_command_to_the_right_rows(run, start, change):
    start(FRAME)
    (changed := change(FRAME)).to_csv("new.csv", index=False)
    assert_joined(run, "new.csv")
    for command in ["profile"], ["quality", "map.wts"]:
        report = json.loads(run(*command, "new.csv", "--cls", "side.cls", "--json").stdout)
        assert report.get("purity", report.get("explained_variance")) > 0.99
    run("select", "new.csv", "--cls", "side.cls", "--class", 1, "-o", "far.csv")
    assert pd.read_csv("far.csv")["sample"].tolist() == changed["sample"][changed.x > 15].tolist()
    run("project", "map.wts", "new.csv", "-o", "new.bm")
    run("select", "data.csv", "--keys", "new.bm", "-o", "some.csv")
    assert {*pd.read_csv("some.csv")["sample"]} == {*changed["sample"]}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_results_of_two_orders_meet_without_the_data(run, start, change):
    start(FRAME)
    change(FRAME).to_csv("new.csv", index=False)
    run("project", "map.wts", "new.csv", "-o", "new.bm")
    run("mask", "map.wts", "--bm", "new.bm", "--cls", "side.cls", "-o", "mask.cls")
    run("classify", "new.bm", "--mask", "mask.cls", "-o", "found.cls")
    run("cluster", "map.wts", "new.csv", "--clusters", 2, "-o", "two")
    joined = converted(run, "data.csv", "found.cls", "two.cls").dropna()
    assert (joined["class"] == (joined.x > 15)).all() and len(joined) == len(change(FRAME))
    assert np.count_nonzero(pd.crosstab(joined["class"], joined["two class"])) == 2


def test_names_follow_their_ids(run, start):
    start(FRAME)
    CHANGES["sorted"](FRAME.assign(note=FRAME["sample"] + "!")).to_csv("new.csv", index=False)
    run("convert", "new.csv", "-o", "new.names")
    joined = converted(run, "data.csv", "new.names")
    assert (joined.note == joined["sample"] + "!").all()


def test_tables_of_results_name_their_rows(run, start):
    start(FRAME)
    assert converted(run, "map.bm")["sample"].tolist() == FRAME["sample"].tolist()
    run("embed", "map.wts", "data.csv", "-o", "xy.csv")
    assert pd.read_csv("xy.csv")["sample"].tolist() == FRAME["sample"].tolist()


def test_pictures_do_not_depend_on_the_order(run, start):
    start(FRAME)
    labelled = CHANGES["sorted"](FRAME.assign(label=SIDE))
    model, bm = esom.read("map.wts"), esom.read("map.bm")
    expected = esom.render(model, bestmatches=bm, classes=SIDE).tobytes()
    labelled.to_csv("new.csv", index=False)
    for given in {"data": esom.read("new.csv")}, {"classes": esom.read_classes("new.csv")}:
        assert esom.render(model, bestmatches=bm, **given).tobytes() == expected


def test_other_or_repeated_ids_are_refused(run, start):
    start(FRAME)
    FRAME.assign(sample="T" + FRAME["sample"], x=-FRAME.x, y=0.5).to_csv("new.csv", index=False)
    assert "other ids" in run("convert", "new.csv", "map.bm", "-o", "-", status=1).stderr
    FRAME.iloc[[0, 1, 1]].to_csv("new.csv", index=False)
    assert "is repeated" in run("convert", "new.csv", "map.bm", "-o", "-", status=1).stderr


@pytest.mark.parametrize(
    ("change", "cause"), [("sorted", "another order"), ("filtered", "not 250")]
)
def test_without_ids_a_change_of_rows_is_refused(run, start, change, cause):
    start(FRAME[["x", "y"]])
    CHANGES[change](FRAME[["y", "x"]]).assign(more=1).to_excel("new.xlsx", index=False)
    for command in (
        "convert new.xlsx map.bm -o -",
        "profile new.xlsx --cls side.cls",
        "select new.xlsx --keys map.bm -o -",
    ):
        assert cause in run(*command.split(), status=1).stderr


def test_a_change_of_columns_or_files_is_no_change_of_rows(run, start):
    start(FRAME[["x", "y"]])
    FRAME.assign(y=FRAME.y * 1.000001)[["y", "sample", "x"]].to_excel("new.xlsx", index=False)
    assert_joined(run, "new.xlsx")
    FRAME[:100][["x", "y"]].to_csv("a.csv", index=False)
    FRAME[100:][["x", "y"]].to_csv("b.csv", index=False)
    run("project", "map.wts", "a.csv", "b.csv", "-o", "both.bm")
    assert Path("both.bm").read_bytes() == Path("map.bm").read_bytes()
    assert "another order" in run("convert", "b.csv", "a.csv", "map.bm", "-o", "-", status=1).stderr


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_pandas_index_in_a_text_file(run, start, change):
    start(FRAME[["x", "y"]], index=True)
    change(FRAME[["x", "y"]]).to_csv("new.csv")
    assert_joined(run, "new.csv")
    run("project", "map.wts", "new.csv", "-o", "new.bm")
    joined = converted(run, "data.csv", "map.bm", "new.bm").dropna()
    assert (joined.row == joined["new row"]).all() and (joined.column == joined["new column"]).all()
    start(FRAME[["x", "y"]])
    assert "from 0 or from 1" in run("convert", "new.csv", "map.bm", "-o", "-", status=1).stderr


def test_only_rows_without_keys_bring_comments(run, start):
    start(FRAME)
    run("convert", "data.csv", "-o", "keyed.lrn")
    run("project", "map.wts", "keyed.lrn", "-o", "keyed.bm")
    run("cluster", "map.wts", "keyed.lrn", "-o", "keyed")
    assert [path.name for path in Path().glob("keyed.*") if "#" in path.read_text()] == ["keyed.bm"]
    assert_joined(run, "keyed.lrn")


def test_a_damaged_list_of_ids_is_refused(run, start):
    start(FRAME)
    _, first, _, *rest = Path("map.bm").read_text().splitlines(keepends=True)
    Path("map.bm").write_text("".join([first, *rest]))
    assert "map.bm, line 1: the keys or ids" in run("info", "map.bm", status=1).stderr
