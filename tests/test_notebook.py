"""What Python users expect: scikit-learn's habits, data frames, and values that show well."""

import html
import io
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy import sparse
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import esom

SMALL = {"rows": 10, "columns": 12}
X, KINDS = make_blobs(150, centers=[[0, 0, 9], [9, 0, 0], [0, 9, 0]], random_state=0)
FRAME = pd.DataFrame(X, columns=["a", "b", "c"])


@pytest.fixture(scope="module")
def model():
    return esom.train(FRAME, **SMALL)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_the_estimator_passes_the_checks_of_scikit_learn():
    check_estimator(esom.ESOM(**SMALL))


def test_the_estimator_is_the_api_in_a_pipeline():
    frame = FRAME.set_axis(range(300, 0, -2))
    steps = make_pipeline(StandardScaler(), esom.ESOM(**SMALL, random_state=3))
    labels = steps.set_output(transform="pandas").fit_predict(frame)
    assert adjusted_rand_score(KINDS, labels) == 1 and {*labels} == {0, 1, 2}
    assert steps.predict(frame[::-1]).tolist() == labels[::-1].tolist()
    scaled = steps[0].transform(frame)
    direct = esom.train(scaled, **SMALL, seed=3)
    assert steps[1].map_.checksum == direct.checksum and steps[1].map_.columns == ("a", "b", "c")
    positions = esom.project(direct, scaled).to_frame()[["row", "column"]]
    pd.testing.assert_frame_equal(steps.transform(frame), positions.astype(float))
    assert steps[1].clustering_.to_frame().index.equals(frame.index)


def test_the_estimator_takes_a_count_options_and_empty_rows():
    fitted = esom.ESOM(2, **SMALL, options={"lattice": "hex"}).fit(X)
    assert {*fitted.labels_} == {0, 1} and fitted.map_.grid.lattice == "hex"
    rows = np.array([[np.nan] * 3, X[0]])
    assert fitted.predict(rows).tolist() == [-1, fitted.labels_[0]]
    assert np.isnan(fitted.transform(rows)).tolist() == [[True, True], [False, False]]


def test_only_the_estimator_needs_scikit_learn():
    script = "import sys; sys.modules['sklearn'] = None\nfrom esom import *\nimport esom; esom.ESOM"
    failed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "line 3" in failed.stderr and failed.stderr.endswith("pip install 'esom[sklearn]'\n")


@pytest.mark.parametrize(
    "index",
    [
        pd.RangeIndex(150),
        pd.Index(np.random.default_rng(0).permutation(150)),
        pd.Index([f"cell {n}" for n in range(150)], name="cell"),
        pd.date_range("2020", periods=150),
        pd.MultiIndex.from_product([["x", "y"], range(75)]),
        pd.Index([*range(75)] * 2),
    ],
    ids=["plain", "shuffled", "text", "dates", "two levels", "repeated"],
)
@pytest.mark.parametrize("more", [{}, {"id": range(500, 650)}], ids=["keyless", "keyed"])
def test_results_come_under_the_users_index(model, index, more):
    frame = FRAME.assign(**more).set_axis(index)
    frame.iloc[4, :3] = np.nan
    found, placed = esom.cluster(model, frame), esom.project(model, frame)
    assert found.to_frame().index.equals(index) and placed.to_frame().index.equals(index.delete(4))
    assert frame.assign(c=found.classes).c.tolist() == found.to_frame()["class"].tolist()
    assert adjusted_rand_score(np.delete(KINDS, 4), np.delete(found.classes, 4)) == 1


def test_rows_without_keys_count_as_in_pandas(model, tmp_path):
    FRAME.to_csv(tmp_path / "a.csv", index=False)
    table = esom.read(tmp_path / "a.csv")
    pd.testing.assert_frame_equal(table.to_frame(), FRAME)
    assert esom.project(model, X).to_frame().index.equals(FRAME.index)
    FRAME.rename_axis("id").set_axis(range(7, 157)).to_csv(tmp_path / "a.csv", index_label="id")
    assert esom.read(tmp_path / "a.csv").to_frame().index.tolist() == [*range(7, 157)]


def test_reprs_are_short():
    wide = pd.DataFrame(np.tile(X, 100)).add_prefix("gene")
    model = esom.train(wide, **SMALL, normalize="z")
    found, placed = esom.cluster(model, wide), esom.project(model, wide)
    values = [model, model.scaler, found, found.mask, placed, esom.umatrix(model)]
    values += [esom.as_table(wide), esom.embed(model, wide), esom.label(model, wide, KINDS)]
    assert max(len(repr(value)) for value in values) < 200


def test_bins_are_a_frame_of_contigs(tmp_path):
    bases = np.random.default_rng(0).choice([*"ACGT"], (12, 5000))
    (tmp_path / "a.fa").write_text("".join(f">c{n}\n{''.join(b)}\n" for n, b in enumerate(bases)))
    windows = esom.kmers(tmp_path / "a.fa")
    found = esom.bins(windows, bins={"c0": 1, "c3": 1}, with_map=False)
    assert found.to_frame().bin.to_dict() == found.bins and len(repr((windows, found))) < 100


def test_a_notebook_shows_pictures_and_the_explorer(model):
    for value in model, esom.umatrix(model):
        shown = Image.open(io.BytesIO(value._repr_png_()))
        assert shown.tobytes() == esom.render(value).tobytes()
    page = esom.view(model, data=FRAME)
    assert html.unescape(re.search('srcdoc="([^"]*)"', page._repr_html_())[1]) == page.html


@pytest.mark.parametrize("kind", [sparse.csr_matrix, sparse.coo_array, sparse.csc_array])
def test_sparse_rows_give_the_same_map(kind):
    counts = np.maximum(X, 0).astype(int)
    assert esom.train(kind(counts), **SMALL).checksum == esom.train(counts, **SMALL).checksum
    with pytest.raises(esom.InputError, match="GB"):
        esom.train(kind((10**7, 10**5)))


def test_anndata_keeps_its_names(model):
    obs = pd.DataFrame(index=[f"cell {n}" for n in range(150)])
    cells = SimpleNamespace(X=sparse.csr_array(X[:, ::-1]), var_names=["c", "b", "a"], obs=obs)
    vars(cells).update(obs_names=obs.index, n_obs=150, n_vars=3)
    expected = esom.project(model, FRAME).to_frame().set_axis(obs.index)
    pd.testing.assert_frame_equal(esom.project(model, cells).to_frame(), expected)


def test_the_python_page_runs(tmp_path, monkeypatch):
    root = Path(__file__).parents[1]
    monkeypatch.chdir(tmp_path)
    Path("sample_data").symlink_to(root / "sample_data")
    names = {}
    exec(
        "".join(re.findall(r"(?s)```python\n(.*?)```", (root / "docs/python.md").read_text())),
        names,
    )
    assert adjusted_rand_score(names["frame"].diagnosis, names["frame"].cluster) > 0.8
