import json
import logging

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.decomposition import PCA
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler

import esom
from esom.core.choices import SCALINGS
from esom.core.preparation import prepare_training

each_method = pytest.mark.parametrize("method", SCALINGS)


@pytest.fixture
def data():
    return np.random.default_rng(0).lognormal(size=(3000, 3)) * [1, 50, 0.01]


@pytest.fixture
def frame(data):
    colours = np.resize(["red", "green", "blue"], len(data))
    return pd.DataFrame({"a": data[:, 0], "hue": colours, "b": data[:, 1], "c": data[:, 2]})


@pytest.mark.parametrize(("method", "oracle"), [("z", StandardScaler), ("range", MinMaxScaler)])
def test_agrees_with_scikit_learn_also_with_gaps(data, method, oracle):
    data[::7, 1] = np.nan
    old, new = data[:500], data[500:]
    expected = oracle().fit(old).transform(new)
    np.testing.assert_allclose(esom.normalize(new, method, like=old), expected, atol=1e-12)


def test_robust_follows_its_definition(data):
    data[:, 2] = np.linspace(0, 1, len(data))  # here the standard deviation is the smaller
    for raw, scaled in zip(data.T, esom.normalize(data, "robust").values.T, strict=True):
        low, lower, upper, high = np.percentile(raw, [10, 25, 75, 90])
        centre = raw[(raw > low) & (raw < high)].mean()
        np.testing.assert_allclose(scaled, (raw - centre) / min(raw.std(), (upper - lower) / 1.349))


@each_method
@pytest.mark.parametrize("value", [5, 0.1, 0, -1e200])
def test_constant_column_gives_zeros(method, value):
    assert (esom.normalize(np.full((3, 1), value), method).values == 0).all()


def test_zero_interquartile_range_falls_back_on_the_standard_deviation():
    column = np.array([[0.0] * 19 + [8]]).T
    np.testing.assert_allclose(esom.normalize(column, "robust"), column / column.std())


@each_method
@pytest.mark.parametrize(("scale", "offset"), [(1e100, 0), (1e300, 0), (1e-300, 0), (1, 1.7e12)])
def test_scale_and_offset_do_not_matter(method, scale, offset):
    steps = np.random.default_rng(0).integers(0, 1000, (200, 2)).astype(float)
    scaled = esom.normalize(steps * scale + offset, method)
    np.testing.assert_allclose(scaled, esom.normalize(steps, method), atol=1e-5)


@each_method
@given(arrays(float, (12, 2), elements=st.floats(-1e150, 1e150, allow_subnormal=False)))
def test_inverts_and_survives_json(method, values):
    values[np.abs(values) < 1e-150] = 0
    scaler = esom.Scaler.fit(values, method, weights={1: 3})
    assert esom.Scaler.from_dict(json.loads(json.dumps(scaler.to_dict()))) == scaler
    error = np.abs(scaler.invert(scaler.apply(values).values) - values)
    assert (error <= 1e-12 * np.abs(values).max(axis=0)).all()


def test_transforms_come_first_and_weights_last(data):
    scaler = esom.Scaler.fit(data, "z", log=[1], arcsinh="C2", cofactor=5, weights={"2-3": 2})
    changed = np.column_stack([np.log(data[:, 0]), np.arcsinh(data[:, 1] / 5), data[:, 2]])
    expected = StandardScaler().fit_transform(changed) * [1, 2, 2]
    np.testing.assert_allclose(scaler.apply(data), expected, atol=1e-12)
    np.testing.assert_allclose(scaler.invert(expected), data)


def test_column_numbers_count_as_in_the_file(frame):
    assert esom.Scaler.fit(frame, log=[3]) == esom.Scaler.fit(frame, log=["b"])
    untitled = esom.as_table(frame[["a", "b", "c"]].to_numpy(), ignore=1)
    assert esom.Scaler.fit(untitled, log=[2]).log == (0,)


def test_log_names_the_value_that_has_none(data):
    data[2500, 1] = 0
    with pytest.raises(esom.InputError, match="'C2' has no logarithm at key 2501"):
        esom.normalize(data, log="*", like=data[:10])


@pytest.mark.parametrize(
    "options",
    [
        {"log": "hue"},
        {"log": "nothing"},
        {"log": "a", "arcsinh": "*"},
        {"cofactor": 5},
        {"arcsinh": "a", "cofactor": [5, 6]},
        {"arcsinh": ["a", "a,b"], "cofactor": [5, 6]},
        {"arcsinh": "a", "cofactor": 0},
        {"weights": {"a": -1}},
        {"weights": {"*": 0}},
        {"method": "unit"},
    ],
)
def test_senseless_options_are_refused(frame, options):
    with pytest.raises(esom.SettingsError):
        esom.Scaler.fit(frame, **options)


def test_categories_are_one_hot_and_not_scaled(frame):
    new = frame[:4].assign(hue=["blue", "pink", "red", None])
    scaled = esom.normalize(new, like=frame, weights={"hue": 2})
    oracle = OneHotEncoder(handle_unknown="ignore", sparse_output=False).fit(frame[["hue"]])
    assert scaled.columns == ("a", "b", "c", "hue=blue", "hue=green", "hue=red")
    np.testing.assert_array_equal(scaled.values[:3, 3:], 2 * oracle.transform(new[["hue"]][:3]))
    assert np.isnan(scaled.values[3, 3:]).all()


def test_weight_zero_equals_dropping_the_column(data):
    model = esom.train(data, rows=6, columns=8, epochs=2, normalize="z", weights={3: 0})
    rows = StandardScaler().fit_transform(data[:, :2])
    distances = np.linalg.norm(rows[:, None] - model.vectors[:, :2], axis=2)
    np.testing.assert_array_equal(esom.project(model, data).neurons, distances.argmin(axis=1))


@pytest.mark.parametrize(
    "damage", [{"spreads": [1, 0, 1]}, {"log": [3]}, {"weights": []}, {"levels": 4}, {"centres": 1}]
)
def test_damaged_scaler_is_refused(data, damage):
    with pytest.raises(esom.InputError, match="damaged"):
        esom.Scaler.from_dict(esom.Scaler.fit(data, "z").to_dict() | damage)


def test_nothing_to_do_makes_no_scaler_and_no_copy(data):
    table, scaler = prepare_training(data, "none")
    assert scaler is None
    assert np.shares_memory(table.values, data)


def test_unlike_units_are_scaled_by_default(data, caplog):
    caplog.set_level(logging.INFO, "esom")
    data[:4, 0] = np.nan
    table, scaler = prepare_training(data)
    np.testing.assert_allclose(table, StandardScaler().fit_transform(data), atol=1e-12)
    assert scaler.method == "z" and "'C2' spreads" in caplog.text


def test_like_units_are_left_alone(data):
    random = np.random.default_rng(1)
    shares = random.dirichlet(np.geomspace(0.01, 100, 20) ** 2, 500)
    flagged = np.column_stack([random.uniform(0, 500, (300, 2)), np.arange(300) % 2])
    markers = 5 * random.random((900, 30)) * (random.random((900, 30)) < np.geomspace(1, 3e-3, 30))
    for rows in data / [1, 50, 0.01], PCA().fit_transform(data), shares, flagged, markers:
        assert prepare_training(rows)[1] is None
    assert prepare_training(data, log="*")[1].method is None
    assert prepare_training(data, weights={2: 1 / 50, 3: 100})[1].method is None
    assert prepare_training(random.normal(size=(500, 2)) * [1000, 1])[1].method == "z"


def test_categories_are_trained_on_only_on_request(frame):
    def levels(table, **options):
        return list(esom.Scaler.fit(table, **options).levels)

    assert levels(frame) == [] and list(esom.as_table(frame).categories) == ["hue"]
    assert levels(frame, weights={"hue": 1}) == ["hue"]
    assert levels(esom.as_table(frame, use="a,hue")) == levels(frame[["hue"]]) == ["hue"]
    assert esom.normalize(frame).extras["hue"].tolist() == frame.hue.tolist()


def test_each_arcsinh_takes_its_own_cofactor(data):
    scaler = esom.Scaler.fit(data, arcsinh=["C3", "C1"], cofactor=[150, 5])
    scaler = esom.Scaler.from_dict(json.loads(json.dumps(scaler.to_dict())))
    scaled = scaler.apply(data).values
    np.testing.assert_allclose(scaled[:, ::2], np.arcsinh(data[:, ::2] / [5, 150]))
    np.testing.assert_allclose(scaler.invert(scaled), data)


@pytest.mark.parametrize("normalize", [None, "z"])
@pytest.mark.parametrize(("scale", "offset"), [(1, 1.7e12), (1e100, 0), (1e-100, 0)])
def test_a_saved_map_loses_nothing_to_scale_or_offset(tmp_path, normalize, scale, offset):
    # In steps that the offset leaves exact, or the two maps would learn different rows.
    plain = np.random.default_rng(0).integers(1024, size=(300, 2)) / 1024
    errors = []
    for rows in plain, plain * scale + offset:
        esom.write(esom.train(rows, rows=8, columns=10, normalize=normalize), tmp_path / "m.wts")
        errors.append(esom.quality(esom.read(tmp_path / "m.wts"), rows)["quantization_error"])
    assert errors[1] / (1 if normalize else scale) == pytest.approx(errors[0], rel=0.05)
