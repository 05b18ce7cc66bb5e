"""Training by the Java tool's rules, against a naive loop and against its own fast path."""

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist, pdist

import esom
from esom.analysis import java as heights
from esom.core import java
from esom.kernels.learning import hash_order
from esom.training.java import TABLE_SIZES
from esom.training.settings import without_idle
from tests import naive, naive_java

RANDOM = np.random.default_rng(2)
ROWS = RANDOM.normal(size=(30, 3)) + RANDOM.integers(3, size=(30, 1)) * [3, 0, 1]
WORDS = {"a": java.ALGORITHMS, "n": java.KERNELS, "rc": java.COOLINGS, "lc": java.COOLINGS}
NAMES = {"a": "algorithm", "n": "kernel", "rc": "radius_cooling", "lc": "rate_cooling", "k": "k"}
NAMES |= {"e": "epochs", "rs": "start_radius", "re": "end_radius", "le": "end_rate"}
NAMES |= {"bms": "search", "bmc": "search_constant", "init_ep": "full_epochs"}
FLAGS = st.fixed_dictionaries(
    {flag: st.sampled_from([*java.by_flag(words)]) for flag, words in WORDS.items()}
    | {"g": st.sampled_from([*java.by_flag(java.GRIDS)]), "k": st.sampled_from([0.1, 0.25, 2])}
    | {"r": st.integers(2, 7), "c": st.integers(2, 9), "e": st.integers(1, 7)}
    | {"rs": st.integers(1, 20), "re": st.integers(0, 3), "le": st.sampled_from([0, 0.1, 0.7])}
    | {"bms": st.sampled_from(["standard", "quick", "quick2", "faster", "constant"])}
    | {"bmc": st.integers(0, 2), "init_ep": st.integers(0, 7)}
)


@settings(max_examples=100)
@given(FLAGS)
def test_any_flags_follow_the_rules(flags):
    if flags["a"] == "gesom" or "planar" in flags["g"]:
        flags["bms"] = "standard"
    # These make neurons equal, and rounding would then pick among them.
    assume(flags["n"] != "bubble")
    if flags["a"] == "batchmap":
        assume(flags["n"] != "mexhat")
        flags["e"] = 1
    options = {
        name: java.by_flag(WORDS[flag])[flags[flag]] if flag in WORDS else flags[flag]
        for flag, name in NAMES.items()
    }
    options["topology"], options["grid_distance"] = java.by_flag(java.GRIDS)[flags["g"]]
    options |= {"rows": flags["r"], "columns": flags["c"], "java": True}
    options = without_idle(options | {"growth_start": 50, "growth_epochs": flags["init_ep"]})
    start = esom.train(ROWS, **options | {"epochs": 0}).weights
    expected = naive_java.train(ROWS, start, flags)
    np.testing.assert_allclose(esom.train(ROWS, **options).weights, expected, atol=1e-8)


@given(st.lists(st.integers(0, 5000), min_size=1, max_size=900, unique=True), st.booleans())
def test_the_order_of_javas_hash_table(neurons, first):
    order = hash_order(np.int32(neurons), TABLE_SIZES[5 * first :])
    assert np.take(neurons, order).tolist() == naive_java.table_order(neurons, 277 if first else 3)


@pytest.mark.parametrize("algorithm", java.ALGORITHMS)
def test_the_fast_path_keeps_the_quality_on_rows_sorted_by_class(algorithm, monkeypatch):
    monkeypatch.setattr("esom.training.java.SMALL_JOB", 0)
    random = np.random.default_rng(0)
    rows = random.normal(size=(1200, 8)) + random.normal(0, 2, (6, 8)).repeat(200, axis=0)
    options = {"rows": 30, "columns": 44, "algorithm": algorithm, "java": True}

    def error(exact):
        maps = (esom.train(rows, seed=seed, exact=exact, **options) for seed in range(10))
        return np.mean([esom.project(each, rows).distances.mean() for each in maps])

    assert error(False) < 1.03 * error(True)


def test_batch_steps_in_a_scattered_order_beat_javas(fcps):
    rows = esom.read(fcps / "01FCPSdata/Chainlink.lrn")

    def error(**options):
        maps = (esom.train(rows, algorithm="batch", seed=seed, **options) for seed in range(5))
        return np.mean([esom.project(each, rows).distances.mean() for each in maps])

    assert max(error(), error(permute=False)) < error(java=True)


def test_centring_skips_missing_values_in_both_rows():
    rows = np.where(np.random.default_rng(0).random(ROWS.shape) < 0.15, np.nan, ROWS)
    expected = np.sqrt(np.nansum(np.square(rows[:, None] - rows), axis=2))
    np.testing.assert_allclose(heights._between(rows, "euclidean"), expected, atol=1e-6)


def test_one_column_takes_the_18th_percentile():
    rows = ROWS[:, :1]
    model = esom.train(rows, rows=5, columns=6, java=True, center=True)
    counts = (cdist(model.vectors, rows) ** 2 <= np.percentile(pdist(rows) ** 2, 18)).sum(axis=1)
    assert counts[0] == counts.max()


@given(st.sampled_from([*java.GRIDS]), st.lists(st.integers(0, 98), min_size=3, max_size=60))
def test_two_match_heights(grid, neurons):
    assume(len(set(neurons)) > 2)
    vectors = np.random.default_rng(0).normal(size=(99, 2))
    model = esom.Map(esom.Grid(9, 11, grid[0], distance=grid[1]), vectors)
    found = esom.Bestmatches(np.arange(len(neurons)), np.array(neurons), (9, 11))
    for neuron, height in [*enumerate(heights.two_match_heights(model, found))][::7]:
        apart = (naive.grid_distance(neuron, n, 9, 11, grid[0], "rect", grid[1]) for n in neurons)
        apart = [round(each ** (2 if grid[1] == "euclidean" else 1)) for each in apart]
        (q1, a), (q2, b) = sorted((q, i) for i, q in enumerate(apart) if q)[:2]
        d1, d2 = np.linalg.norm(vectors[[neurons[a], neurons[b]]] - vectors[neuron], axis=1)
        assert height == pytest.approx((q1 * d2 + q2 * d1) / (q1 + q2))
