"""Tables whose rows are told apart by text, which no ESOM file can hold."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import esom

FRAME = pd.DataFrame(
    {
        "sample": [f"S{n}" for n in range(20)],
        "Cu\n(ppm)": np.arange(20) // 10 * 9 + 0.5,
        "class": ["low\ngrade"] * 10 + ["ore"] * 10,
    }
)


@pytest.fixture(autouse=True)
def files(run):
    FRAME.to_csv("data.csv", index=False)
    FRAME[["sample", "class"]].sample(15, random_state=0).to_csv("labels.csv", index=False)
    run("train", "data.csv", "--rows", 4, "--columns", 6, "-o", "map")


def test_a_table_of_classes_is_joined_by_its_ids(run):
    report = json.loads(
        run("quality", "map.wts", "data.csv", "--cls", "labels.csv", "--json").stdout
    )
    assert report["purity"] == 1
    run("select", "data.csv", "--cls", "labels.csv", "--class", "ore", "-o", "ore.csv")
    labels = pd.read_csv("labels.csv")
    assert {*pd.read_csv("ore.csv")["sample"]} == {*labels["sample"][labels["class"] == "ore"]}


def test_profiles_and_labels_join_by_ids_too(run):
    report = json.loads(run("profile", "data.csv", "--cls", "labels.csv", "--json").stdout)
    assert report["explained_variance"] == pytest.approx(1)
    labels = esom.label(
        esom.read("map.wts"), esom.read("data.csv"), esom.read_classes("labels.csv")
    )
    assert [len(counts) for counts in labels.counts.values()] == [1, 1]


def test_a_selection_keeps_its_keys(run):
    piped = run("select", "data.csv", "--class", "ore", "-o", "-").stdout
    joined = run("convert", "-", "map.bm", "-o", "-", stdin=piped).stdout
    assert joined.splitlines()[2].startswith("11,S10,")


def test_names_with_line_ends_still_match_after_an_esom_file(run):
    run("convert", "data.csv", "-o", "flat.lrn")
    run("project", "map.wts", "flat.lrn", "-o", "flat.bm")
    np.testing.assert_array_equal(esom.read("map.bm"), esom.read("flat.bm"))
    run("mask", "map.wts", "--bm", "flat.bm", "--cls", "flat.cls", "-o", "mask.cls")
    assert esom.quality(esom.read("map.wts"), FRAME, mask=esom.read("mask.cls"))["accuracy"] == 1


def test_plain_labels_colour_a_picture():
    model = esom.read("map.wts")
    plain = esom.render(model, data=FRAME.iloc[:, 1], classes=FRAME["class"], zoom=8)
    assert plain.tobytes() == esom.render(model, data=FRAME, zoom=8).tobytes()


def test_a_note_is_given_once(run):
    FRAME.assign(more=0.5).to_csv("wide.csv", index=False)
    notes = run("view", "map.wts", "--data", "wide.csv", "-o", "map.html").stderr
    assert notes.count("so not used") == 1


def test_a_table_in_two_files_goes_through_every_step(run):
    FRAME[:7].to_csv("a.csv", index=False)
    FRAME[7:].to_csv("b.csv", index=False)
    for command, *options in (
        ["inspect", "--json"],
        ["select", "--class", "ore", "-o", "-"],
        ["convert", "map.bm", "-o", "-"],
        ["cluster map.wts", "--json", "-o", "found"],
    ):
        whole = run(*command.split(), "data.csv", *options).stdout
        assert run(*command.split(), "a.csv", "b.csv", *options).stdout == whole


def test_a_wrong_suffix_is_found_before_the_data_is_read(run):
    refusal = run("project", "map.wts", "absent.csv", "-o", "out.csv", status=2).stderr
    assert "written as .bm" in refusal


def test_lists_of_keys_that_would_mislead(run):
    Path("somoclu.bm").write_text("%4 6\n%3\n0 0 0\n1 0 1\n2 0 2\n")
    assert (
        "somoclu" in run("select", "data.csv", "--keys", "somoclu.bm", "-o", "-", status=1).stderr
    )
    run("select", "data.csv", "--class", "ore", "-o", "chosen.cls")
    assert "class 0 too" in run("select", "data.csv", "--keys", "chosen.cls", "-o", "-").stderr


def test_keys_with_grouped_digits_are_not_split(tmp_path):
    (path := tmp_path / "keys.txt").write_text("1,200\n3, 4\n")
    assert esom.read_keys(path).tolist() == [1, 200, 3, 4]
    path.write_text("7\n1,200\n")
    with pytest.raises(esom.InputError, match="line 2: '1,200' may be one key or several"):
        esom.read_keys(path)


def test_tables_with_other_columns_are_not_stacked(run):
    refusal = run("convert", "labels.csv", "data.csv", "-o", "-", status=1).stderr
    assert "columns differ" in refusal


@pytest.mark.parametrize("text", ["well,rock\nA,x\nB,y\nC,x\n", "id,rock\n1,1\n2,2\n3,1\n"])
def test_classes_beside_ids_need_no_telling_title(text):
    Path("rocks.csv").write_text(text)
    assert esom.read_classes("rocks.csv").numbers.tolist() == [1, 2, 1]
