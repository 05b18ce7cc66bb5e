import json
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import esom

SMALL = ("--rows", 8, "--columns", 10)


@pytest.fixture
def frame(run):
    random = np.random.default_rng(0)
    kind = np.arange(120) % 2
    frame = pd.DataFrame(
        {
            "id": 1000 - 3 * np.arange(120),
            "name": [f"sample {n}" for n in range(120)],
            "when": 1.7e12 + 50 * kind + random.normal(size=120).round(2),
            "hue": np.array(["red", "blue"])[kind],
            "mass": random.lognormal(3 * kind, 1).round(4),
            "class": np.array(["cat", "dog"])[kind],
        }
    )
    frame.to_csv("data.csv", index=False)
    return frame


def ids(path):
    return pd.read_csv(path)["id"].tolist()


def test_like_reuses_the_training_statistics(run):
    esom.write([[0], [10]], "old.lrn")
    esom.write([[5], [20]], "new.lrn")
    run("normalize", "new.lrn", "--like", "old.lrn", "--method", "range", "-o", "out.lrn")
    assert esom.read("out.lrn").values.tolist() == [[0.5], [2]]


def test_a_stored_scaler_equals_normalizing_first(run, frame):
    steps = "--log", "mass", "--weight", "hue=0.5,mass=2", "--label", "class"
    new = frame[["mass", "id", "hue", "when"]][:30].assign(extra=1.5)
    new.to_csv("new.csv", index=False)
    run("train", "data.csv", "-o", "raw", "--normalize", "robust", *steps, *SMALL)
    run("project", "raw.wts", "new.csv", "-o", "a.bm")
    run("normalize", "data.csv", "-o", "z.lrn", "--method", "robust", *steps)
    run("normalize", "new.csv", "--like", "data.csv", "-o", "n.lrn", "--method", "robust", *steps)
    run("train", "z.lrn", "-o", "z", *SMALL)
    run("project", "z.wts", "n.lrn", "-o", "b.bm")
    assert Path("a.bm").read_bytes() == Path("b.bm").read_bytes()
    assert (esom.read("a.bm").neurons == esom.read("raw.bm").neurons[:30]).all()


def test_normalize_keeps_the_other_columns(run, frame):
    run("normalize", "data.csv", "-o", "z.csv")
    kept = ["id", "name", "class"]
    pd.testing.assert_frame_equal(pd.read_csv("z.csv")[kept], frame[kept])


@pytest.mark.parametrize("weight", ["mass", "mass=x", "mass=-1", "nothing=2", "=2"])
def test_bad_weights_are_bad_usage(run, frame, weight):
    run("normalize", "data.csv", "--weight", weight, "-o", "z.csv", status=2)
    assert not Path("z.csv").exists()


def test_inspect_suggests_options_that_train_takes(run, frame):
    text = run("inspect", "data.csv", "-o", "data.png").stdout
    report = json.loads(run("inspect", "data.csv", "--json").stdout)
    assert [column["name"] for column in report["columns"]] == ["when", "mass"]
    assert f"{frame['when'].max():.0f}" in text
    assert Image.open("data.png").width > 500
    suggested = shlex.split(text.splitlines()[-1].partition(":")[2])
    assert suggested == ["--normalize", "z", "--log", "mass"]
    run("train", "data.csv", "-o", "map", *suggested, *SMALL)


@pytest.mark.parametrize(
    "text", ["997\n1000\n5\n", "id\n# some\n1000, 997", "sample 1\nsample 0\n"]
)
def test_select_by_keys_keeps_every_column(run, frame, text):
    Path("keys.txt").write_text(text)
    run("select", "data.csv", "--keys", "keys.txt", "-o", "out.csv")
    pd.testing.assert_frame_equal(pd.read_csv("out.csv"), frame[:2])
    run("select", "data.csv", "--keys", "keys.txt", "--drop", "-o", "rest.csv")
    assert ids("rest.csv") == frame["id"][2:].tolist()


@pytest.mark.parametrize(
    ("text", "message"), [("1000\n99x\n997\n", "keys.txt, line 2"), ("4\n", "none of the listed")]
)
def test_select_refuses_a_bad_list(run, frame, text, message):
    Path("keys.txt").write_text(text)
    assert (
        message in run("select", "data.csv", "--keys", "keys.txt", "-o", "o.csv", status=1).stderr
    )


def test_select_by_class(run, frame):
    run("select", "data.csv", "--class", "dog", "-o", "dogs.cls")
    chosen = esom.read("dogs.cls")
    assert (chosen.of(frame["id"].to_numpy()) == (frame["class"] == "dog")).all()
    esom.write(esom.Classes(chosen.keys[::-1], np.arange(120) // 2), "pairs.cls")
    run("select", "data.csv", "--cls", "pairs.cls", "--class", "0,59", "-o", "ends.csv")
    assert ids("ends.csv") == frame["id"][[0, 1, 118, 119]].tolist()


def test_select_by_regions(run, frame):
    run("train", "data.csv", "-o", "map", "--normalize", "z", *SMALL)
    polygon = [[-2.5, -0.5], [2.5, -0.5], [2.5, 7.5], [-2.5, 7.5]]
    regions = {"rows": 8, "columns": 10, "regions": [{"class": 3, "polygon": polygon}]}
    Path("r.json").write_text(json.dumps(regions))
    run("select", "data.csv", "--map", "map.wts", "--regions", "r.json", "-o", "in.csv")
    inside = np.isin(esom.read("map.bm").positions[:, 1], [8, 9, 0, 1, 2])
    assert ids("in.csv") == frame["id"][inside].tolist()


def test_select_finds_outliers_that_got_neurons_of_their_own(run):
    data = np.random.default_rng(0).uniform(size=(150, 3))
    data[[3, 50, 51]] = [[5, 0, 0], [0, -4, 0], [0, -4, 0]]
    esom.write(data, "data.lrn")
    esom.write(data[49:52], "new.lrn")
    run("train", "data.lrn", "-o", "map")
    far = "--map", "map.wts", "--outliers", 8
    run("select", "data.lrn", *far, "-o", "out.lrn")
    assert esom.read("out.lrn").keys.tolist() == [4, 51, 52]
    run("select", "new.lrn", *far, "--like", "data.lrn", "-o", "new.cls")
    assert esom.read("new.cls").numbers.tolist() == [0, 1, 1]


@pytest.mark.parametrize("options", [[], ["--outliers", 3], ["--class", "elk"], ["--drop"]])
def test_select_needs_a_whole_criterion(run, frame, options):
    run("select", "data.csv", *options, "-o", "out.csv", status=2)
