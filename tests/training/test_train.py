import itertools

import numpy as np
import pytest

import esom
from esom.training.choices import ALGORITHMS, COOLINGS, STARTS

SMALL = {"rows": 12, "columns": 18, "epochs": 6}


def blobs(count=300, width=4, seed=0):
    random = np.random.default_rng(seed)
    centres = random.normal(0, 4, (5, width))
    return centres[random.integers(5, size=count)] + random.normal(size=(count, width))


def error(model, data):
    return esom.project(model, data).distances.mean()


def test_the_defaults_are_the_java_tools():
    model = esom.train(blobs())
    assert model.weights.shape == (50, 82, 4)
    expected = {"algorithm": "online", "epochs": 20, "start_radius": 24, "end_radius": 1}
    expected |= {"start_rate": 0.5, "end_rate": 0.1, "topology": "toroid", "permute": True}
    assert expected.items() <= model.training.items()
    assert esom.train(blobs(), rows=31, columns=20).training["start_radius"] == 9


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_threads_change_no_bit(algorithm, monkeypatch):
    for limit in (
        "parallel.WORTH_A_THREAD",
        "kernels.team.WORTH_A_THREAD",
        "kernels.team.WORTH_A_MEETING",
    ):
        monkeypatch.setattr(f"esom.{limit}", 1000)
    data = blobs(1500, 19)
    options = {"rows": 30, "columns": 41, "epochs": 5, "algorithm": algorithm}
    first, *others = (esom.train(data, threads=n, **options).weights for n in (1, 2, 5))
    assert all(np.array_equal(first, other) for other in others)
    assert not np.array_equal(first, esom.train(data, seed=1, **options).weights)


@pytest.mark.parametrize(
    "options",
    [{}, {"algorithm": "kbatch"}, {"algorithm": "kohonen"}, {"search": "faster"}, {"exact": True}],
    ids=str,
)
def test_resuming_ends_with_the_same_bits(options):
    data, checkpoints, numbers = blobs(1200), [], []
    options = {"rows": 24, "columns": 30, "epochs": 7, **options}
    whole = esom.train(data, on_epoch=lambda e: checkpoints.append(e.checkpoint()), **options)
    for checkpoint in checkpoints:
        resumed = esom.train(
            data, resume=checkpoint, on_epoch=lambda e: numbers.append(e.number), **options
        )
        assert np.array_equal(resumed.weights, whole.weights)
    assert len(numbers) == 6 + 5 + 4 + 3 + 2 + 1


def test_a_checkpoint_of_other_data_is_passed_over():
    checkpoints = []
    esom.train(blobs(), on_epoch=lambda epoch: checkpoints.append(epoch.checkpoint()), **SMALL)
    for data, more in (blobs(seed=1), {}), (blobs(), {"seed": 1}):
        resumed = esom.train(data, resume=checkpoints[3], **SMALL, **more)
        assert np.array_equal(resumed.weights, esom.train(data, **SMALL, **more).weights)


def test_a_checkpoint_of_another_working_map_is_passed_over():
    data, saved = np.random.default_rng(0).normal(size=(200, 3)), []
    whole = esom.train(data, on_epoch=lambda epoch: saved.append(epoch.checkpoint()), **SMALL)
    resumed = esom.train(data, resume=saved[2] | {"vectors": saved[2]["vectors"][:4]}, **SMALL)
    assert np.array_equal(resumed.weights, whole.weights)


def test_a_continued_map_keeps_its_grid_scaler_and_untouched_parts():
    data = blobs() * [1, 10, 100, 1000]
    first = esom.train(
        data, rows=30, columns=40, lattice="hex", distance="manhattan", normalize="z"
    )
    assert np.array_equal(esom.train(data, from_map=first, epochs=0).weights, first.weights)
    second = esom.train(data[:1], from_map=first)
    assert (second.grid, second.distance, second.scaler) == (first.grid, "manhattan", first.scaler)
    assert error(second, data[:1]) < error(first, data[:1])
    assert (second.weights == first.weights).all(axis=2).mean() > 0.7
    for clash in {"rows": 31}, {"init": "pca"}, {"normalize": "z"}, {"distance": "max"}:
        with pytest.raises(esom.SettingsError, match="keeps its grid"):
            esom.train(data, from_map=first, **clash)


def test_starts_follow_their_distributions():
    data = blobs(2000)
    mean, sd = data.mean(axis=0), data.std(axis=0)
    start = {init: esom.train(data, init=init, epochs=0).vectors for init in STARTS}
    bounds = {
        "uniform-range": (data.min(0), data.max(0)),
        "uniform-2sd": (mean - 2 * sd, mean + 2 * sd),
    }
    for init, (low, high) in bounds.items():
        np.testing.assert_allclose(start[init].min(axis=0), low, atol=0.05)
        np.testing.assert_allclose(start[init].max(axis=0), high, atol=0.05)
    np.testing.assert_allclose(start["normal"].std(axis=0), sd, rtol=0.05)
    np.testing.assert_allclose(start["pca"].mean(axis=0), mean, atol=1e-4)
    assert np.linalg.matrix_rank(start["pca"] - mean, tol=1e-3) == 2
    assert {*map(tuple, start["sample"])} <= {*map(tuple, data.astype(np.float32))}


@pytest.mark.parametrize("shape", [(4, 9), (9, 4)])
def test_the_pca_start_lays_the_strongest_axis_along_the_longer_side(shape):
    corners = np.array(list(itertools.product((-10, 10), (-1, 1), (-0.01, 0.01))))
    weights = esom.train(corners, rows=shape[0], columns=shape[1], init="pca", epochs=0).weights
    np.testing.assert_allclose(np.ptp(weights, axis=(0, 1)), [40, 4, 0], atol=1e-5)
    assert np.ptp(weights[..., 0], axis=int(np.argmin(shape))).max() < 1e-5


@pytest.mark.parametrize("init", STARTS)
def test_more_neurons_than_rows(init):
    model = esom.train(blobs(5), rows=10, columns=12, init=init)
    assert np.isfinite(model.weights).all()
    assert (len(model.vectors), len(esom.project(model, blobs(5)))) == (120, 5)


@pytest.mark.parametrize("epochs", [1, 2, 3])
@pytest.mark.parametrize("cooling", COOLINGS)
def test_few_epochs_cooled_to_zero_stay_finite(cooling, epochs):
    options = {"radius_cooling": cooling, "rate_cooling": cooling}
    options |= {} if cooling == "none" else {"end_radius": 0, "end_rate": 0}
    assert np.isfinite(esom.train(blobs(), **SMALL | {"epochs": epochs}, **options).weights).all()


def test_negative_values_survive():
    data = np.repeat([[-5.0, -5.0], [5.0, 5.0]], 10, axis=0)
    assert esom.project(esom.train(data, rows=10, columns=12), data).distances.max() < 1


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_missing_values_and_empty_rows(algorithm):
    data = blobs()
    data[np.random.default_rng(0).random(data.shape) < 0.2] = np.nan
    data[7] = np.nan
    model = esom.train(data, algorithm=algorithm, **SMALL)
    assert np.isfinite(model.weights).all()
    assert 8 not in esom.project(model, data).keys
    assert error(model, blobs()) < 1.3 * error(
        esom.train(blobs(), algorithm=algorithm, **SMALL), blobs()
    )


@pytest.mark.parametrize(
    ("offset", "scale"),
    [(1.7e9, 1), ([0, 0, 5e6, 0], 1), (0, 1e100), (0, 1e-100), (0, 1e-25), (0, 1e20)],
)
def test_offsets_and_scales_lose_nothing(offset, scale):
    data = blobs() * scale + offset
    expected = error(esom.train(blobs(), **SMALL), blobs())
    assert error(esom.train(data, **SMALL), data) / scale == pytest.approx(expected, rel=0.03)


def test_a_constant_column_stays_constant():
    data = np.column_stack([blobs(), np.full(300, 1.7e9 + 1)])
    for init, algorithm in zip(
        STARTS, ["online", "batch", "kohonen", "kbatch", "kohonen"], strict=True
    ):
        model = esom.train(data, init=init, algorithm=algorithm, **SMALL)
        assert np.abs(model.weights[..., -1] - data[0, -1]).max() < 1e-3


def test_centring_rolls_the_densest_neuron_to_the_corner():
    model = esom.train(blobs(), center=True, **SMALL)
    density = esom.umatrix(model, "p", blobs()).values
    assert density[0, 0] == pytest.approx(density.max())


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"algorithm": "kohonen", "kernel": "mexican-hat"}, "negative rim"),
        ({"algorithm": "kohonen", "start_rate": 0.3}, "start rate has no effect"),
        ({"grid_distance": "max", "kernel": "mexican-hat"}, "no order"),
        ({"k": 0.2}, "it is for kbatch"),
        ({"search_constant": 3}, "no effect with search auto"),
        ({"lattice": "hex", "rows": 7}, "even number of rows"),
        ({"lattice": "hex", "grid_distance": "max"}, "three"),
        ({"topology": "planar", "center": True}, "only a toroid"),
        ({"distance": "l0"}, "P above 0"),
        ({"start_rate": 2}, "at most 1"),
        ({"start_radius": float("nan")}, "start radius"),
        ({"start_radius": 3, "end_radius": 4}, "end radius"),
        ({"radius_cooling": "none", "end_radius": 2}, "end radius has no effect"),
        ({"rate_cooling": "none", "end_rate": 0.2}, "end rate has no effect"),
        ({"rows": 0}, "neurons"),
        ({"rows": 2.5}, "whole number"),
        ({"radius": 3}, "unknown option"),
    ],
)
def test_senseless_options_are_refused_with_the_reason(options, reason):
    with pytest.raises(esom.SettingsError, match=reason):
        esom.train(blobs(), **options)


@pytest.mark.parametrize(
    ("data", "options", "reason"),
    [
        (blobs() * [1, np.nan, 1, 1], {}, "column 2 has no values"),
        (blobs() * 1e200, {}, "out of range"),
        (blobs(width=2), {"distance": "correlation"}, "needs 3 columns"),
        (blobs(3, 50_000), {"rows": 5000, "columns": 5000}, "GB"),
    ],
)
def test_unusable_data_is_refused(data, options, reason):
    with pytest.raises(esom.InputError, match=reason):
        esom.train(data, **options)
