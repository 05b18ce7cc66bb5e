"""Rows in other units than the map's."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_iris

import esom

IRIS, SPECIES = load_iris(return_X_y=True)
TABLES = {"iris": IRIS, "cancer": load_breast_cancer().data, "shares": IRIS / 1000}
SMALL = {"rows": 8, "columns": 10, "epochs": 3}


@pytest.fixture
def warnings(caplog):
    def warnings(model, rows):
        caplog.clear()
        with caplog.at_level("WARNING", "esom"):
            esom.project(model, rows)
        return caplog.text

    return warnings


@pytest.mark.parametrize("method", ["z", "robust"])
@pytest.mark.parametrize("raw", TABLES.values(), ids=TABLES)
def test_a_mix_up_is_noticed_both_ways(warnings, raw, method):
    scaled = esom.normalize(raw, method)
    plain, scaling = esom.train(scaled, **SMALL), esom.train(raw, normalize=method, **SMALL)
    assert "--like TRAIN" in warnings(plain, raw)
    assert "give the raw rows" in warnings(scaling, scaled)
    assert not warnings(plain, scaled) + warnings(scaling, raw)


def test_other_units_are_noticed_unless_only_angles_count(warnings):
    model = esom.train(IRIS, **SMALL)
    assert "far outside" in warnings(model, 100 * IRIS)
    assert not warnings(replace(model, distance="cosine"), 100 * IRIS)


@pytest.mark.parametrize("method", [None, "z", "range"])
def test_unusual_rows_pass_in_silence(warnings, method):
    model = esom.train(IRIS, normalize=method, **SMALL)
    gappy = np.where(np.arange(600).reshape(150, 4) % 3, np.nan, IRIS)
    shifted = IRIS + 1000 * (SPECIES == 2)[:, None]
    for rows in shifted, gappy, 1000 * IRIS[:1], 1000 * IRIS[:10], IRIS[:50]:
        assert not warnings(model, rows)
    assert not warnings(esom.train(IRIS[50:], normalize=method, **SMALL), IRIS[:50])


@pytest.mark.parametrize("scale", [1, 1000])
def test_a_barely_trained_map_fits_its_rows(warnings, scale):
    rows = scale * esom.normalize(IRIS).values
    assert not warnings(esom.Map(esom.Grid(2, 2), rows[:4].reshape(2, 2, 4) / 1e5), rows)
