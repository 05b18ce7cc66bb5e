"""What the GPU does not serve is refused, and nothing falls back to the CPU."""

import sys
from types import SimpleNamespace

import numpy as np
import pytest

import esom

ROWS = np.random.default_rng(0).random((30, 3))
MAP = esom.Map(esom.Grid(5, 6), ROWS.reshape(5, 6, 3))
CALLS = [
    lambda: esom.train(ROWS, algorithm="kohonen", device="cuda"),
    lambda: esom.project(MAP, ROWS, device="cuda"),
    lambda: esom.umatrix(MAP, "p", ROWS, device="cuda"),
]


def no_driver():
    raise RuntimeError("cudaErrorNoDevice")


def old_card():
    return SimpleNamespace(compute_capability="75")


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize(
    ("card", "message"),
    [(None, r"pip install '\.\[gpu\]'"), (no_driver, "NVIDIA GPU"), (old_card, r"not 7\.5")],
)
def test_what_is_missing_is_named(call, card, message, monkeypatch):
    cupy = card and SimpleNamespace(cuda=SimpleNamespace(Device=card))
    monkeypatch.setitem(sys.modules, "cupy", cupy)
    with pytest.raises(esom.SettingsError, match=message):
        call()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "online training .* kohonen"),
        ({"algorithm": "hybrid"}, "after every row"),
        ({"algorithm": "batch", "search": "quick"}, "quick search is local"),
        ({"algorithm": "batch", "distance": "manhattan"}, "euclidean, cosine and correlation"),
        ({"device": "tpu"}, "unknown device"),
    ],
)
def test_training_that_is_not_served(options, message):
    with pytest.raises(esom.SettingsError, match=message):
        esom.train(ROWS, **{"device": "cuda"} | options)


def test_analyses_that_are_not_served():
    with pytest.raises(esom.SettingsError, match="the max distance"):
        esom.project(esom.Map(MAP.grid, MAP.weights, "max"), ROWS, device="cuda")
    with pytest.raises(esom.SettingsError, match="p and ustar"):
        esom.umatrix(MAP, device="cuda")


@pytest.mark.parametrize("command", ["train a.lrn", "project a.wts a.lrn", "umatrix a.wts"])
def test_commands_refuse_before_reading(command, run, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "cupy", None)
    assert "'.[gpu]'" in run(*command.split(), "-o", "out", "--device", "cuda", status=2).stderr
    assert not list(tmp_path.iterdir())
