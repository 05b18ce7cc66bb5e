import json
from pathlib import Path

import numpy as np
import pytest

import esom
from esom.training import sweep

DATA = np.random.default_rng(0).normal(size=(80, 3)) * [100, 10, 1]
SMALL = {"rows": 4, "columns": 5, "epochs": 4, "topology": "planar"}
COMMAND = ("sweep", "data.lrn", "--rows", 4, "--columns", 5, "--epochs", 4)


def test_the_best_has_the_least_product_of_independent_trainings():
    found = esom.sweep(DATA, seed=[0, 1], **SMALL)
    assert len(found.runs) == 8
    for run in found.runs:
        model = esom.train(DATA, **SMALL, **{name: run[name] for name in found.varied})
        report = esom.quality(model, DATA)
        assert run["product"] == report["quantization_error"] * report["topographic_error"]
        assert (run is found.runs[0]) <= (model.weights == found.best.weights).all()
    assert found.runs[0]["product"] == min(run["product"] for run in found.runs)


def test_a_tie_goes_to_the_lesser_quantization_error():
    runs = esom.sweep(DATA, rows=2, columns=2, seed=range(3)).runs  # all four are neighbours
    assert {run["product"] for run in runs} == {0}
    assert runs[0]["quantization_error"] == min(run["quantization_error"] for run in runs)


def test_an_option_varies_only_where_it_acts():
    runs = esom.sweep(DATA, init="pca", start_rate=[0.2, 0.4], **SMALL).runs
    expected = {("kohonen", None), ("online", 0.2), ("online", 0.4)}
    assert {(run["algorithm"], run["start_rate"]) for run in runs} == expected
    with pytest.raises(esom.SettingsError, match="k has no effect"):
        esom.sweep(DATA, k=[0.1, 0.2], **SMALL)


def test_small_units_do_not_win():
    options = {"normalize": ["z", "range"], **SMALL}
    for run in esom.sweep(DATA, **options).runs:
        assert 0.2 < run["relative_error"] < 0.7
        assert run["product"] == run["relative_error"] * run["topographic_error"]


def test_a_resumed_sweep_trains_only_what_is_missing(run, monkeypatch):
    esom.write(DATA, "data.lrn")
    run(*COMMAND, "--seed", "0-1", "--threads", 1, "-o", "whole")
    run(*COMMAND, "-o", "parts")
    next(Path("parts/runs").glob("*.json")).write_text("{")
    trained = []
    monkeypatch.setattr(sweep, "train", lambda *a, **k: trained.append(k) or esom.train(*a, **k))
    run(*COMMAND, "--seed", "0,1", "-o", "parts")
    assert len(trained) == 5
    for name in "results.csv", "results.png", "best.wts", "best.bm", "best.umx":
        assert Path("parts", name).read_bytes() == Path("whole", name).read_bytes()
    esom.write(DATA + 1, "data.lrn")
    run(*COMMAND, "-o", "parts")
    assert len(trained) == 9


def test_switches_and_a_map_to_continue(run):
    esom.write(DATA, "data.lrn")
    listed = run(*COMMAND, "--permute", "--no-permute", "--json", "-o", "one")
    assert sorted(each["permute"] for each in json.loads(listed.stdout)) == [False] * 4 + [True] * 4
    listed = run(*COMMAND, "--from", "one/best.wts", "--json", "-o", "two")
    assert len(json.loads(listed.stdout)) == 2


@pytest.mark.parametrize("bad", ["--seed=3-1", "--kernel=gauss,flat", "--start-rate=0.5,7"])
def test_a_bad_list_trains_nothing(run, bad):
    esom.write(DATA, "data.lrn")
    run(*COMMAND, bad, "-o", "out", status=2)
    assert not list(Path().glob("out/*"))
