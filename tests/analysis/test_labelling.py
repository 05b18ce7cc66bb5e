import json
from pathlib import Path

import numpy as np
import pytest

import esom

LINE = esom.Map(esom.Grid(1, 3, "planar"), np.array([[[0.0], [1], [2]]]), columns=("x",))
ROWS = [[0.1], [0], [-0.1], [2]]


def test_labels_are_counted_added_and_cleared():
    first = esom.label(LINE, ROWS, ["a", "b", "b", "007"])
    assert first.counts == {0: {"a": 1, "b": 2}, 2: {"007": 1}}
    assert sum(each.total() for each in first.counts.values()) == len(ROWS)
    assert esom.label(LINE, [[0]], ["a"], add_to=first).counts[0] == {"a": 2, "b": 2}
    assert esom.label(LINE, [[0]], ["a"]).counts == {0: {"a": 1}}
    assert first.counts[0]["a"] == 1


def test_new_rows_take_the_majority_and_empty_cells_give_none():
    found = esom.apply_labels(LINE, [[2], [1], [0]], esom.label(LINE, ROWS, list("abbc"))).extras
    assert found["label"].tolist() == ["c", "", "b"]
    assert found["labels"].tolist() == ["c", "", "b; a"]
    assert found["share"] == pytest.approx([1, np.nan, 2 / 3], nan_ok=True)


def test_through_files(run):
    esom.write(LINE, "map.wts")
    Path("data.csv").write_text("key,x,kind\n7,0,ä b\n9,2,c\n")
    Path("data.names").write_text("%2\n9\t007\n7\tseven\n")
    run("label", "map.wts", "data.csv", "--label", "kind", "-o", "one.json")
    run(
        "label", "map.wts", "data.csv", "--names", "data.names", "--add", "one.json", "-o", "2.json"
    )
    assert esom.read_labels("2.json").counts == {0: {"ä b": 1, "seven": 1}, 2: {"c": 1, "007": 1}}
    run("label", "map.wts", "data.csv", "--apply", "one.json", "-o", "new.cls")
    assert [style.name for style in esom.read("new.cls").styles.values()] == ["c", "ä b"]

    esom.write(esom.Map(LINE.grid, LINE.weights + 1), "other.wts")
    refused = run("render", "other.wts", "--labels", "one.json", "-o", "no.png", status=1)
    assert "another map" in refused.stderr
    stored = json.loads(Path("one.json").read_text())
    for damaged in "[]", "{", json.dumps(stored | {"columns": 1}):
        Path("bad.json").write_text(damaged)
        refused = run("label", "map.wts", "data.csv", "--apply", "bad.json", "-o", "-", status=1)
        assert "Error: bad.json" in refused.stderr
