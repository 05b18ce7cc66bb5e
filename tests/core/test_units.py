"""Rows in other units than the map's are scaled or refused, and unusual rows pass."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_iris

import esom
from esom.core.units import Ranges

IRIS, SPECIES = load_iris(return_X_y=True)
TABLES = {"iris": IRIS, "cancer": load_breast_cancer().data, "shares": IRIS / 1000}
SMALL = {"rows": 8, "columns": 10, "epochs": 3}
METHODS = ["z", "robust", "range"]


def places(model, rows):
    return esom.project(model, rows).neurons.tolist()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("raw", TABLES.values(), ids=TABLES)
def test_a_map_of_a_scaled_table_takes_raw_and_scaled_rows(raw, method):
    scaled = esom.normalize(raw, method)
    model = esom.train(scaled, **SMALL)
    right = np.square(scaled.values[:, None] - model.vectors).sum(axis=2).argmin(axis=1).tolist()
    for rows in raw, scaled, scaled.values, *(esom.normalize(raw, like=m) for m in (model, scaled)):
        assert places(model, rows) == right
    with pytest.raises(esom.InputError, match="scaled otherwise"):
        places(model, esom.normalize(raw[:50], method))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("raw", TABLES.values(), ids=TABLES)
def test_without_a_record_a_mix_up_is_refused_both_ways(raw, method):
    scaled = esom.normalize(raw, method)
    plain, scaling = esom.train(scaled.values, **SMALL), esom.train(raw, normalize=method, **SMALL)
    for model, rows in (plain, raw), (replace(plain, ranges=None), raw), (scaling, scaled.values):
        with pytest.raises(esom.InputError, match="--as-is"):
            places(model, rows)
    assert places(scaling, scaled) == places(scaling, raw) == places(plain, scaled)


@pytest.mark.parametrize("factor", [10, 0.1, 1000])
@pytest.mark.parametrize("rows", [IRIS, IRIS[100:]], ids=["all", "one class"])
@pytest.mark.parametrize("column", range(4))
def test_one_column_in_another_unit_is_named(column, rows, factor):
    model, rows = esom.train(IRIS, normalize="z", **SMALL), rows.copy()
    rows[:, column] *= factor
    with pytest.raises(esom.InputError, match=f"column 'C{column + 1}'"):
        places(model, rows)
    with esom.as_is():
        assert len(places(model, rows)) == len(rows)


def test_the_size_of_rows_is_free_where_only_angles_count():
    model = esom.train(IRIS, distance="cosine", **SMALL)
    assert places(model, 128 * IRIS) == places(model, IRIS)


@pytest.mark.parametrize("method", [None, "z", "range"])
def test_unusual_rows_pass(method):
    model = esom.train(IRIS, normalize=method, **SMALL)
    gappy = np.where(np.arange(600).reshape(150, 4) % 3, np.nan, IRIS)
    shifted = IRIS + 1000 * (SPECIES == 2)[:, None]
    for rows in shifted, gappy, 1000 * IRIS[:1], 1000 * IRIS[:4], IRIS[:50], IRIS[[7] * 30]:
        assert len(places(model, rows)) == len(rows)
    assert len(places(esom.train(IRIS[50:], normalize=method, **SMALL), IRIS[:50])) == 50
    assert (esom.outlier_scores(model, 100 * IRIS, like=IRIS) > 8).all()


@pytest.mark.parametrize("scale", [1, 1000])
def test_a_barely_trained_map_fits_its_rows(scale):
    rows = scale * esom.normalize(IRIS).values
    assert len(places(esom.Map(esom.Grid(2, 2), rows[:4].reshape(2, 2, 4) / 1e5), rows)) == 150


def test_a_preparation_is_repeated_as_it_is_and_only_once():
    scaled = esom.normalize(IRIS, "range")
    with pytest.raises(esom.SettingsError, match="its own preparation"):
        esom.normalize(IRIS, "z", like=scaled)
    with pytest.raises(esom.InputError, match="already"):
        esom.normalize(scaled, like=scaled)
    with pytest.raises(esom.InputError, match="records no scaling"):
        esom.normalize(IRIS, like=esom.train(scaled.values, **SMALL))


def test_gaps_are_filled_in_the_units_of_the_table():
    scaled, gappy = esom.normalize(IRIS), IRIS.copy()
    gappy[::7, 2] = np.nan
    model = esom.train(scaled, **SMALL)
    raw, z = (esom.join(t, fill=model).values for t in (gappy, esom.normalize(gappy, like=model)))
    np.testing.assert_allclose(raw, z * IRIS.std(axis=0) + IRIS.mean(axis=0))
    assert abs(raw - IRIS)[::7, 2].mean() < 0.6


@pytest.mark.parametrize("count", [1, 63, 64, 150])
def test_ranges_are_exact(count):
    rows = np.where(IRIS[:count] == 3, np.nan, IRIS[:count])
    found = Ranges.of(rows)
    np.testing.assert_array_equal(found[:2], [np.nanmin(rows, axis=0), np.nanmax(rows, axis=0)])


@pytest.mark.parametrize(
    "parts",
    [
        {"weights": np.zeros((2, 2, 3))},
        {"weights": np.zeros((3, 2, 3))},
        {"weights": np.zeros((2, 3, 0))},
        {"weights": np.full((2, 3, 1), np.nan)},
        {"columns": ("a", "b")},
        {"scaler": esom.Scaler.fit(IRIS)},
        {"distance": "mahalanobis"},
    ],
)
def test_a_map_checks_itself(parts):
    with pytest.raises((esom.InputError, esom.SettingsError)):
        esom.Map(esom.Grid(2, 3), **{"weights": np.zeros((2, 3, 1))} | parts)


@pytest.mark.parametrize("neurons", [[0, 6], [-1, 0], [0]])
def test_bestmatches_check_themselves(neurons):
    with pytest.raises(esom.InputError, match="from 0 to 5"):
        esom.Bestmatches(np.array([1, 2]), np.array(neurons), (2, 3))


@pytest.mark.parametrize("seed", range(4))
def test_among_many_sparse_or_skewed_columns_none_is_suspected_by_chance(seed):
    random = np.random.default_rng(seed)
    sparse = random.poisson(30, (1500, 400)) * (
        random.random((1500, 400)) < random.random(400) ** 5
    )
    for rows in sparse[:, sparse[:1000].any(axis=0)], random.lognormal(0, 2, (1500, 400)):
        model = esom.train(rows[:1000], normalize=[None, "z"][seed % 2], **SMALL)
        for some in rows[:500], rows[1000:], rows[1000:1025], rows[1000:1006]:
            assert len(places(model, some)) == len(some)
