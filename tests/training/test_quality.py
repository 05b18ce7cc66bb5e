"""The fast path against the textbook algorithm, and both against Java's maps."""

import numpy as np
import pytest
from allpairspy import AllPairs
from scipy.spatial.distance import pdist

import esom
from benchmarks.equal_quality import figures
from benchmarks.java_maps import JAVA, errors_with_java_settings
from benchmarks.workloads import WORKLOADS, Workload, like_fastersom, mixture, noise, swiss_roll
from esom.training.choices import ALGORITHMS, COOLINGS, KERNELS, SEARCHES, STARTS
from esom.training.summary import Span, Summary
from tests.training.test_definitions import DISTANCES, GRIDS


@pytest.mark.long
@pytest.mark.parametrize("algorithm", ["online", "kbatch", "kohonen"])
@pytest.mark.parametrize("make", [mixture, noise, swiss_roll])
def test_the_default_is_as_good_as_exact(make, algorithm):
    data, options = make(1500, 12), {"rows": 36, "columns": 50, "algorithm": algorithm}
    seeds = 60 if algorithm == "kohonen" else 6  # its error varies by 2% between seeds
    fast, exact = (figures(data, seeds, exact=exact, **options) for exact in (False, True))
    assert fast[0] <= 1.01 * exact[0]
    assert fast[1] <= exact[1] + 0.02
    assert fast[2] >= exact[2] - 0.005


def test_the_benchmarks_copy_of_fastersom_has_its_quality():
    work = WORKLOADS["M"]
    with like_fastersom(work) as options:
        report = esom.quality(esom.train(work.data(), **options), work.data())
    assert report["quantization_error"] <= 1.02 * 1.654  # of fastersom 0.6


@pytest.mark.parametrize("name", JAVA)
def test_java_maps_give_javas_heights_and_bestmatches(fcps, name):
    (path,) = fcps.glob(f"04ESOM/{name}_*.wts")
    model, data = esom.read(path), esom.read(fcps / f"01FCPSdata/{name}.lrn")
    heights, bestmatches = (esom.read(path.with_suffix(suffix)) for suffix in (".umx", ".bm"))
    assert np.abs(esom.umatrix(model).values - heights.values).max() <= 0.001
    assert np.mean(esom.project(model, data).neurons == bestmatches.neurons) >= 0.99


@pytest.mark.parametrize("name", JAVA)
def test_training_is_as_good_as_javas(fcps, name):
    quantization, topographic = errors_with_java_settings(fcps, name, seeds=5)
    assert quantization <= 1.05 * JAVA[name].quantization_error
    assert topographic <= JAVA[name].topographic_error + 0.03


CHOICES = {
    "distance": DISTANCES,
    "grid": range(len(GRIDS)),
    "search": list(SEARCHES),
    "algorithm": list(ALGORITHMS),
    "kernel": list(KERNELS),
    "init": list(STARTS),
    "radius_cooling": list(COOLINGS),
    "rate_cooling": list(COOLINGS),
    "permute": [True, False],
}


def makes_sense(choices):
    chosen = dict(zip(CHOICES, choices, strict=False))
    if chosen.get("algorithm") == "gesom" and (
        SEARCHES[chosen["search"]] or "lattice" in GRIDS[chosen["grid"]]
    ):
        return False
    return chosen.get("kernel") != "mexican-hat" or (
        chosen["algorithm"] != "kohonen" and "grid_distance" not in GRIDS[chosen["grid"]]
    )


PAIRS = AllPairs([list(names) for names in CHOICES.values()], filter_func=makes_sense)


@pytest.mark.parametrize("choices", list(PAIRS), ids=str)
def test_every_pair_of_choices_gives_an_ordered_map(fcps, choices):
    options = dict(zip(CHOICES, choices, strict=True))
    options |= GRIDS[options.pop("grid")]
    if options["algorithm"] == "kohonen":
        del options["rate_cooling"]
    if options["algorithm"] == "batchlearning":
        del options["kernel"]
    data = esom.read(fcps / "01FCPSdata/Hepta.lrn")
    model = esom.train(data, rows=24, columns=36, start_radius=7, **options)
    vectors, (first, second) = model.vectors, model.grid.edges()
    assert np.abs(vectors).max() < 3 * np.abs(data.values).max()
    shuffled = np.random.default_rng(0).permutation(second)
    near, any_pair = (
        np.linalg.norm(vectors[first] - vectors[b], axis=1).mean() for b in (second, shuffled)
    )
    assert near < 0.5 * any_pair


@pytest.mark.parametrize("algorithm", ["kbatch", "kohonen"])
def test_sampling_rough_epochs_keeps_the_quality(algorithm):
    """Enough rows to be sampled. A standard search takes all of them."""
    data = mixture(12_000, 8)
    options = {"rows": 20, "columns": 30, "start_radius": 12, "algorithm": algorithm}

    def errors(search):
        maps = (esom.train(data, seed=seed, search=search, **options) for seed in range(8))
        reports = (esom.quality(each, data[:3000], sample=40) for each in maps)
        return np.mean([[r["quantization_error"], r["topographic_error"]] for r in reports], axis=0)

    sampled, whole = errors("auto"), errors("standard")
    assert sampled[0] != whole[0]
    assert sampled[0] == pytest.approx(whole[0], rel=0.01)
    assert sampled[1] == pytest.approx(whole[1], abs=0.02)


def test_a_span_keeps_distances_and_mixtures_of_rows():
    data = (mixture(60, 400) * np.geomspace(1, 1e-4, 400)).astype(np.float32)
    data[7], data[:, 9] = data[3], 0.1
    span = Span.of(Summary(data, np.random.default_rng(0)), esom.Grid(20, 20))
    np.testing.assert_allclose(pdist(span.rows), pdist(data), rtol=1e-5, atol=1e-4)
    shares = np.random.default_rng(0).dirichlet(np.ones(60), 700).astype(np.float32)
    found = span.expand(shares @ span.rows)
    assert (found[:, 9] == data[0, 9]).all()
    assert (abs(found - shares @ data) <= 1e-3 * data.std(axis=0) + 1e-7).all()


@pytest.mark.parametrize("count", [60, 400])  # an exact span, and the leading components
def test_wide_rows_train_as_well_in_a_span(monkeypatch, count):
    data, options = mixture(count, 300), {"rows": 16, "columns": 20, "start_radius": 8}
    reduced = figures(data, 6, **options)
    monkeypatch.setattr(Span, "of", lambda *_: None)
    plain = figures(data, 6, **options)
    assert reduced[0] != plain[0]
    assert reduced[0] == pytest.approx(plain[0], rel=0.01)
    assert reduced[1] == pytest.approx(plain[1], abs=0.02)


def test_wide_noise_has_no_leading_components():
    assert Span.of(Summary(noise(400, 300), np.random.default_rng(0)), esom.Grid(20, 20)) is None


@pytest.mark.parametrize("count", [60, 400])
def test_training_in_a_span_resumes_from_any_epoch_on_any_threads(count):
    data, saved = mixture(count, 300), []
    options = {"rows": 30, "columns": 30, "epochs": 7, "algorithm": "kohonen"}
    whole = esom.train(data, on_epoch=lambda e: saved.append(e.checkpoint()), threads=1, **options)
    assert saved[0]["vectors"].shape[1] < 300
    for checkpoint in None, *saved:
        resumed = esom.train(data, resume=checkpoint, threads=3, **options)
        np.testing.assert_array_equal(resumed.weights, whole.weights)


def test_an_unbounded_kernel_reaches_across_the_gaps_between_few_rows():
    work = Workload(70, 60, 24, 40, 20, 12)
    with like_fastersom(work) as options:
        fast, exact = (figures(work.data(), 4, exact=each, **options) for each in (False, True))
    assert fast[1] <= exact[1] + 0.02


@pytest.mark.long
@pytest.mark.parametrize("count", [25, 60])
def test_kohonen_on_few_rows_keeps_their_neighbours(count):
    """Many neurons a row call for float64, and for a first epoch on the full map."""
    work = Workload(count, 6, 30, 40, 20, 14)
    with like_fastersom(work) as options:
        fast, exact = (figures(work.data(), 60, exact=each, **options) for each in (False, True))
    assert fast[1] <= exact[1] + 0.02
    assert fast[2] >= exact[2] - 0.005


@pytest.mark.long
@pytest.mark.parametrize("make", [mixture, noise])
def test_blocks_that_grow_after_a_steep_fall_keep_the_quality(make):
    data, options = make(20_000, 14), {"rows": 20, "columns": 30, "epochs": 2}
    fast, exact = (figures(data, 4, exact=exact, **options) for exact in (False, True))
    assert fast[0] <= 1.01 * exact[0]
    assert fast[1] <= exact[1] + 0.02
