import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import esom

# De Ruiter et al., "Capturing moment-to-moment changes in multivariate human experience": the rows
# in each cluster, the test values of two variables, and the explained variance.
PUBLISHED = [
    ([105, 341, 298, 130], [[25.69, -5.14, -5.18, -9.52], [18.91, -12.35, 11.68, -15.95]], 0.80),
    ([115, 467, 242, 50], [[26.16, -12.39, -2.42, -6.79], [20.64, -13.84, 8.11, -15.94]], 0.83),
]


def scores_of(report):
    return np.array([list(each["test_values"].values()) for each in report["classes"]], float).T


def test_one_to_six_in_halves():
    report = esom.profile(np.arange(1.0, 7)[:, None], [1, 1, 1, 2, 2, 2])
    assert scores_of(report)[0] == pytest.approx([-1.96396, 1.96396], abs=1e-5)
    assert report["explained_variance"] == pytest.approx(27 / 35)
    assert [(c["share"], c["means"]["C1"]) for c in report["classes"]] == [(0.5, 2), (0.5, 5)]


@pytest.mark.parametrize(("counts", "published", "explained"), PUBLISHED)
def test_data_with_the_published_test_values_has_the_published_variance(
    counts, published, explained
):
    counts, n = np.array(counts), sum(counts)
    terms = published * np.sqrt(counts * (n - counts))
    assert (abs(terms.sum(axis=1)) < 0.001 * abs(terms).sum(axis=1)).all()

    groups = np.repeat(range(4), counts)
    means = (published * np.sqrt((n - counts) / (n - 1) / counts)).T[groups]
    noise = np.random.default_rng(0).normal(size=(n, 2))
    noise -= np.array([noise[groups == k].mean(axis=0) for k in range(4)])[groups]
    report = esom.profile(means + noise / noise.std(0) * np.sqrt(1 - means.var(0)), groups + 1)
    assert scores_of(report) == pytest.approx(np.array(published), abs=0.02)
    assert explained <= report["explained_variance"] < explained + 0.01  # the paper rounds down
    assert round(report["explained_variance"], 3) in (0.805, 0.836)


@given(st.integers(0, 999), st.integers(2, 6), st.sampled_from([1e-9, 1, 1e200]))
def test_the_identities(seed, count, unit):
    random = np.random.default_rng(seed)
    report = esom.profile((1e3 + random.normal(size=(30, 3))) * unit, np.arange(30) % count)
    tests, counts = scores_of(report), np.array([each["count"] for each in report["classes"]])
    assert tests @ np.sqrt(counts * (30 - counts)) == pytest.approx([0, 0, 0], abs=1e-6)
    explained = tests**2 @ (30 - counts) / (30 * 29)
    assert list(report["explained_by_column"].values()) == pytest.approx(explained)


def test_gaps_constants_and_a_single_class():
    rows = np.array([[1, 2, 3, 4, 5, 6, np.nan], [7] * 7]).T
    report = esom.profile(rows, [1, 1, 1, 2, 2, 2, 3])
    assert report["explained_by_column"] == {"C1": pytest.approx(27 / 35), "C2": None}
    assert report["explained_variance"] == pytest.approx(27 / 35)
    assert report["classes"][2]["test_values"] == {"C1": None, "C2": None}
    assert np.isnan(scores_of(esom.profile(rows, [1] * 7))).all()


def test_categories_and_samples_are_joined_by_key(run):
    Path("d.csv").write_text(
        "key,x,pet,tube\n1,1,cat,a\n2,2,cat,b\n3,8,dog,b\n4,9,cat,b\n5,0,cat,a\n"
    )
    esom.write(esom.Classes(np.array([4, 3, 2, 1]), np.array([2, 2, 1, 1])), "d.cls")
    Path("files.names").write_text("%4\n4\tb\n3\tb\n1\ta\n2\tb\n")
    for by in ("--by", "tube"), ("--by", "files.names", "--use", "x,pet"):
        result = run("profile", "d.csv", "--cls", "d.cls", *by, "--json", "-o", "p.csv")
        report = json.loads(result.stdout)
        assert (report["count"], report["samples"]) == (4, {"a": [1, 0], "b": [1, 2]})
        assert report["classes"][1]["means"] == {"x": 8.5, "pet=cat": 0.5, "pet=dog": 0.5}
    assert Path("p.csv").read_text().splitlines()[0].endswith("count in a,count in b")


def test_medians_are_raw_and_on_the_maps_scale_whatever_a_class_weighs():
    random = np.random.default_rng(0)
    groups = np.repeat([1, 2, 3], [901, 61, 11])
    values = random.normal(size=(973, 2)) + 300 * (groups[:, None] == [2, 3])
    values[:40, 0] = np.nan
    som = esom.train(values, rows=4, columns=5, arcsinh="*", cofactor=5, normalize="none")
    expected = np.array([np.nanmedian(values[groups == n], axis=0) for n in (1, 2, 3)])

    def part(name, **given):
        classes = esom.profile(values, groups, **given)["classes"]
        return np.array([[*each[name].values()] for each in classes])

    assert part("medians") == pytest.approx(expected)
    assert part("scaled_medians", map=som) == pytest.approx(np.arcsinh(expected / 5))
    assert part("scaled_medians") == pytest.approx(np.eye(3)[:, 1:], abs=0.02)


def test_the_heat_map_puts_like_classes_together_and_is_written_as_vectors(run):
    rows = [f"{n % 2 * 10 + n % 4},{n % 2 * -10},kind {'abcd'[n % 4]}" for n in range(42)]
    Path("d.csv").write_text("\n".join(["x,<y> & $z$,class", *rows, ""]))
    files = "p.svg", "p.pdf", "p.png"
    for folder in "first", "second":
        Path(folder).mkdir()
        run("profile", "d.csv", *(part for name in files for part in ("-o", f"{folder}/{name}")))
    assert all(Path("first", f).read_bytes() == Path("second", f).read_bytes() for f in files)
    assert Path("first/p.pdf").read_bytes().startswith(b"%PDF")

    def texts(file):
        return [each.text for each in ElementTree.parse(file).iterfind(".//{*}text")]

    found = texts("first/p.svg")
    order = "".join(text[-1] for text in found if text.startswith("kind"))
    assert {order[:2], order[2:]} <= {"ac", "ca", "bd", "db"}
    assert {"<y> & $z$", "11 (26%)"} <= set(found) and "test value" not in found
    run("profile", "d.csv", "--heat-map", "test-values", "-o", "t.svg")
    assert "test value" in texts("t.svg")
    run("profile", "d.csv", "--heat-map", "test-values", status=2)
