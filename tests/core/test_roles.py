import numpy as np
import pandas as pd
import pytest

import esom

N = 12
X, Y = np.random.default_rng(0).normal(size=(2, N))
FRAME = pd.DataFrame(
    {
        "SampleID": np.arange(N) * 7 + 5,
        "taken": pd.date_range("2024-01-01", periods=N),
        "x": X,
        "site": ["a", "b", None] * 4,
        "y": Y,
        "who": [f"P{n}" for n in range(N)],
        "Class": [1, 2] * 6,
    }
)


@pytest.fixture(params=["frame", "csv", "parquet", "xlsx"])
def load(request, tmp_path):
    def load(frame, **roles):
        if request.param == "frame":
            return esom.as_table(frame, **roles)
        path = tmp_path / f"a.{request.param}"
        getattr(frame, f"to_{request.param.replace('xlsx', 'excel')}")(path, index=False)
        return esom.read(path, **roles)

    return load


def test_roles_are_guessed_and_told_in_one_line(load, caplog):
    caplog.set_level("INFO", "esom")
    table = load(FRAME)
    assert table.keys.tolist() == FRAME.SampleID.tolist()
    np.testing.assert_allclose(table.values, FRAME[["x", "y"]], rtol=1e-14)
    assert table.categories["site"].tolist() == ["a", "b", ""] * 4
    (line,) = caplog.messages
    assert line.endswith(
        "12 rows; key: SampleID; label: Class; data: x, y; categories: site; ignored: taken, who."
    )


@pytest.mark.parametrize(
    ("roles", "columns", "categories", "label"),
    [
        ({"use": "y,Class"}, ("y", "Class"), [], None),
        ({"use": ["3-5"], "ignore": "X"}, ("y",), ["site"], "Class"),
        ({"use": ["x", "w*"]}, ("x",), ["who"], "Class"),
        ({"label": "site"}, ("x", "y"), [], "site"),
        ({"ignore": [3, "site"]}, ("y",), [], "Class"),
    ],
)
def test_the_user_decides(load, roles, columns, categories, label):
    table = load(FRAME, **roles)
    assert (table.columns, list(table.categories), table.label) == (columns, categories, label)
    assert list(table.fields()) == list(FRAME)


def test_text_keys_are_numbered_kept_and_checked(load):
    table = load(FRAME, key="who")
    assert table.keys.tolist() == list(range(1, N + 1))
    assert table.extras["who"].tolist() == FRAME.who.tolist()
    with pytest.raises(esom.InputError, match="key 'P0' is repeated"):
        load(FRAME.assign(who="P0"), key="who")
    with pytest.raises(esom.InputError, match="no key in column 'site'"):
        load(FRAME, key="site")
    with pytest.raises(esom.SettingsError, match="no column 'z' among SampleID, taken"):
        load(FRAME, key="z")


@pytest.mark.parametrize(
    ("extra", "trained"),
    [
        ({"n": np.arange(N) + 1}, False),
        ({"n": np.arange(N)}, False),
        ({"patient_id": [4, 5] * 6}, False),
        ({"date": np.arange(N) + 20240101}, False),
        ({"kind": ["a", "b"] * 6}, False),
        ({"humid": [4, 5] * 6}, True),
        ({"NO": [4, 5] * 6}, True),
        ({"index": X}, True),
    ],
)
def test_what_slips_into_training(extra, trained):
    table = esom.as_table(extra | {"x": X, "y": Y})
    assert table.columns == (*(extra if trained else ()), "x", "y") and not table.categories


def test_the_maps_columns_outrank_a_guess():
    model = esom.Map(esom.Grid(1, 1), np.zeros((1, 1, 3)), columns=("Class", "SampleID", "y"))
    np.testing.assert_array_equal(model.prepare(FRAME), FRAME[list(model.columns)])


@pytest.mark.parametrize("rows", [[7, 2, 3], slice(4, None), slice(None, None, -2), slice(5)])
@pytest.mark.parametrize("name", [None, "well"])
def test_part_of_a_frame_has_the_keys_of_the_whole(rows, name, tmp_path, monkeypatch):
    frame = FRAME[["x", "y"]].rename_axis(name)
    whole = esom.as_table(frame).keys
    assert whole[0] == (0 if name else 1)
    frame.iloc[rows].to_parquet(path := tmp_path / "part.parquet")
    monkeypatch.setenv("ESOM_TABLE_MB", "0")
    for part in esom.as_table(frame.iloc[rows]), esom.read(path), esom.read(path, stream=True):
        assert (part.keys.tolist(), part.columns) == (whole[rows].tolist(), ("x", "y"))


def test_arrays():
    single = np.ones((3, 2), np.float32)
    assert esom.as_table(single).values is single
    assert np.isnan(esom.as_table(np.ma.masked_equal([[1, 2]], 2)).values).tolist() == [
        [False, True]
    ]
    for bad in [1, 2], [[1, 2], [3]], [["a"]], [[1j]], [[np.inf]], np.empty((0, 2)), "a.csv":
        with pytest.raises(esom.InputError):
            esom.as_table(bad)


@pytest.mark.parametrize(
    "index",
    [
        pd.Index(X, name="depth"),
        pd.Index(np.arange(N) ** 2, name="well"),
        pd.MultiIndex.from_arrays([[1, 2] * 6, np.arange(N) // 2]),
    ],
)
def test_no_index_is_trained_on(index, tmp_path):
    frame = FRAME[["x", "y"]].set_index(index)
    frame.to_parquet(tmp_path / "data.parquet")
    assert (
        esom.as_table(frame).columns == esom.read(tmp_path / "data.parquet").columns == ("x", "y")
    )


def test_the_numbers_of_samples_are_keys(load):
    assert load(FRAME[["x", "SampleID"]].set_axis(["x", "Sample"], axis=1)).key == "Sample"


def test_train_takes_the_roles_of_a_frame_but_not_of_a_table():
    assert esom.train(FRAME, use="x", rows=3, columns=4, epochs=1).columns == ("x",)
    with pytest.raises(esom.SettingsError, match="when reading it"):
        esom.as_table(esom.as_table(FRAME), use="x")
