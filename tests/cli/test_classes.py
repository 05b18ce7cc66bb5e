import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import make_blobs

import esom

STYLES = {1: esom.ClassStyle("first one", (1, 2, 3))}


@pytest.fixture
def trained(run):
    data, labels = make_blobs(200, centers=9 * np.eye(3), random_state=0)
    for name, rows in ("data", np.arange(150)), ("new", np.arange(150, 200)):
        keys = 900 - 2 * rows
        esom.write(esom.Table(keys, data[rows]), f"{name}.lrn")
        esom.write(esom.Classes(keys[::-1], labels[rows][::-1] + 1, STYLES), f"{name}.cls")
    run("train", "data.lrn", "-o", "map", "--rows", 10, "--columns", 12, "--normalize", "z")
    run("mask", "map.wts", "--bm", "map.bm", "--cls", "data.cls", "-o", "mask.cls")


def refusal(run, *arguments):
    message = run(*arguments, status=1).stderr
    assert message.count("\n") == 1
    assert not list(Path().glob("out.*"))
    return message


def test_new_rows_get_their_classes_either_way(run, trained):
    run("project", "map.wts", "new.lrn", "-o", "new.bm")
    run("classify", "new.bm", "--mask", "mask.cls", "-o", "a.cls")
    run("classify", "new.lrn", "--map", "map.wts", "--mask", "mask.cls", "-o", "b.cls")
    assert Path("a.cls").read_bytes() == Path("b.cls").read_bytes()
    found = esom.read("a.cls")
    assert (found.numbers == esom.read("new.cls").of(found.keys)).all()
    assert found.styles == STYLES


def test_quality_as_json_and_text(run, trained):
    arguments = "quality", "map.wts", "new.lrn", "--cls", "new.cls", "--mask", "mask.cls"
    report = json.loads(run(*arguments, "--json").stdout)
    assert (report["count"], report["purity"], report["accuracy"]) == (50, 1, 1)
    assert np.trace(report["confusion"]["counts"]) == 50
    text = run(*arguments).stdout
    assert f"{report['quantization_error']:.4g}" in text
    assert "first one" in text


def test_data_of_the_wrong_width(run, trained):
    esom.write(np.ones((4, 2)), "two.lrn")
    for arguments in (
        ("project", "map.wts", "two.lrn", "-o", "out.bm"),
        ("classify", "two.lrn", "--map", "map.wts", "--mask", "mask.cls", "-o", "out.cls"),
        ("normalize", "two.lrn", "--like", "data.lrn", "-o", "out.lrn"),
        ("quality", "map.wts", "two.lrn"),
    ):
        expected = "two.lrn, line 2: 2 columns of numbers, but the training data had 3"
        assert expected in refusal(run, *arguments)


@pytest.mark.parametrize(
    ("count", "shape", "expected"),
    [
        (120, (12, 10), "a mask for 12 x 10 neurons, but the map has 10 x 12"),
        (30, None, "a mask for 30 neurons, but the map has 10 x 12 = 120"),
    ],
)
def test_a_mask_for_another_map(run, trained, count, shape, expected):
    esom.write(esom.Classes(np.arange(count), np.ones(count, int), shape=shape), "other.cls")
    message = refusal(run, "classify", "map.bm", "--mask", "other.cls", "-o", "out.cls")
    assert f"other.cls, line 1: {expected}" in message


def test_files_in_the_wrong_place(run, trained):
    mask = "mask", "map.wts", "-o", "out.cls"
    assert "a class mask" in refusal(run, *mask, "--bm", "map.bm", "--cls", "mask.cls")
    assert "none of its keys" in refusal(run, *mask, "--bm", "map.bm", "--cls", "new.cls")
    Path("r.json").write_text('{"rows": 10,\n"columns" 12}')
    assert "r.json, line 2: not JSON" in refusal(run, *mask, "--regions", "r.json")
    run(*mask, "--bm", "map.bm", status=2)
    run("classify", "new.lrn", "--mask", "mask.cls", "-o", "out.cls", status=2)


def test_regions_become_a_mask(run, trained):
    Path("r.json").write_text(
        '{"rows": 10, "columns": 12, "classes": [{"class": 2, "name": "A", "colour": "#ff0001"}],'
        '"regions": [{"class": 2, "polygon": [[11, 9], [13, 9], [13, 11], [11, 11]]}]}'
    )
    run("mask", "map.wts", "--regions", "r.json", "-o", "drawn.cls")
    mask = esom.read("drawn.cls")
    assert np.argwhere(mask.as_mask((10, 12)) == 2).tolist() == [[0, 0], [0, 11], [9, 0], [9, 11]]
    assert mask.styles == {2: ("A", (255, 0, 1))}
