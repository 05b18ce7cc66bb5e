from itertools import permutations

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.manifold import trustworthiness
from sklearn.metrics import confusion_matrix

import esom
from esom.core.classes import ClassStyle


def line(*weights):
    return esom.Map(esom.Grid(1, len(weights), "planar"), np.array(weights, float)[None, :, None])


def blobs(count):
    random = np.random.default_rng(0)
    labels = random.integers(1, 4, count)
    return random.normal(size=(count, 4)) + 2 * np.eye(4)[labels], labels


def test_errors_of_a_tiny_map():
    report = esom.quality(line(0, 2, 1), [[0.4], [1.9]])
    assert report["quantization_error"] == pytest.approx(0.25)
    assert report["topographic_error"] == 0.5
    assert report["trustworthiness"] is None


def test_quantization_error_is_the_mean_unsquared_distance():
    zeros = esom.Map(esom.Grid(2, 2), np.zeros((2, 2, 2)))
    assert esom.quality(zeros, [[3, 4], [6, 8]])["quantization_error"] == 7.5


@pytest.mark.parametrize(
    ("name", "errors"), [("Hepta", (0.09260, 0.0142)), ("Chainlink", (0.02405, 0.0460))]
)
def test_errors_of_java_maps(fcps, name, errors):
    model = esom.read(next(fcps.glob(f"04ESOM/{name}_*.wts")))
    report = esom.quality(model, esom.read(fcps / "01FCPSdata" / f"{name}.lrn"))
    found = report["quantization_error"], report["topographic_error"]
    assert found == pytest.approx(errors, abs=5e-5)


@pytest.mark.parametrize(
    ("topology", "lattice", "distance", "metric"),
    [
        ("planar", "rect", "euclidean", "euclidean"),
        ("toroid", "rect", "euclidean", "euclidean"),
        ("toroid", "hex", "manhattan", "cityblock"),
    ],
)
def test_equals_the_definition_with_ties_broken_at_random(topology, lattice, distance, metric):
    random = np.random.default_rng(0)
    grid, (data, _) = esom.Grid(4, 6, topology, lattice), blobs(70)
    model = esom.Map(grid, data[:24].reshape(4, 6, 4), distance)
    points = grid.points[cdist(data, model.vectors, metric).argmin(axis=1)]
    steps = np.abs(points[:, None] - points)
    on_map = np.linalg.norm(np.minimum(steps, grid.period - steps) if grid.wraps else steps, axis=2)
    in_data, scores = cdist(data, data, metric), []
    for _ in range(900):
        jittered = on_map + 1e-6 * random.random(on_map.shape)
        scores.append([naive_score(in_data, jittered), naive_score(jittered, in_data)])
    report = esom.quality(model, data)
    found = report["trustworthiness"], report["continuity"]
    standard_error = np.std(scores, axis=0) / np.sqrt(len(scores))
    assert (np.abs(found - np.mean(scores, axis=0)) < 3 * standard_error).all()


def naive_score(ranked, near, k=10):
    count = len(ranked)
    itself = np.diag(np.full(count, np.inf))
    ranks = (ranked + itself).argsort().argsort() + 1
    excess = np.take_along_axis(ranks, (near + itself).argsort()[:, :k], 1) - k
    return 1 - 2 * excess.clip(0).sum() / (count * k * (2 * count - 3 * k - 1))


def test_equals_scikit_learn_where_nothing_ties():
    random = np.random.default_rng(0)
    places = 2 ** np.arange(12)[:, None]  # no two gaps are equal
    data = random.normal(size=(12, 2))
    weights = np.full((1, 2049, 2), 99.0)
    weights[0, places[:, 0]] = data
    report = esom.quality(esom.Map(esom.Grid(1, 2049, "planar"), weights), data, neighbours=3)
    assert report["trustworthiness"] == pytest.approx(trustworthiness(data, places, n_neighbors=3))
    assert report["continuity"] == pytest.approx(trustworthiness(places, data, n_neighbors=3))


def test_duplicate_rows_are_no_fault():
    report = esom.quality(line(0, 1, 2), np.repeat([[0.0], [1], [2]], 30, axis=0))
    assert report["trustworthiness"] == report["continuity"] == 1


def test_a_sample_is_stated_repeatable_and_close():
    data, _ = blobs(2500)
    data[::9, 0] = data[5] = np.nan
    model = esom.train(data, rows=10, columns=14, epochs=3)
    exact, sampled = esom.quality(model, data), esom.quality(model, data, sample=1500)
    assert (exact["count"], exact["sample"]) == (2499, None)
    assert sampled["sample"] == {"scored": 900, "among": 2499, "seed": 0}
    assert sampled == esom.quality(model, data, sample=1500, threads=1)
    assert sampled["trustworthiness"] == pytest.approx(exact["trustworthiness"], abs=0.005)
    assert sampled["quantization_error"] == exact["quantization_error"]


def test_purity_and_confusion():
    data, actual = np.array([[0, 0, 0, 1, 1, 1, 1, 2]]).T, [1, 1, 2, 2, 2, 2, 5, 5]
    report = esom.quality(line(0, 1, 2), data, actual)
    assert report["purity"] == 6 / 8
    assert report["confusion"]["classes"] == [1, 2, 5]
    expected = confusion_matrix(actual, [1, 1, 1, 2, 2, 2, 2, 5])
    assert report["confusion"]["counts"] == expected.tolist()


def test_a_mask_is_judged_by_class_name():
    model = line(0, 1, 2)
    mask = esom.mask(model, [[0], [1], [2]], ["ant", "bee", "cat"])
    report = esom.quality(model, [[1], [2], [2], [0]], ["bee", "cat", "cat", "elk"], mask=mask)
    assert report["accuracy"] == 0.75
    assert report["confusion"]["names"] == ["ant", "bee", "cat", "elk"]
    assert report["confusion"]["counts"][3] == [1, 0, 0, 0]


def judged(labels, numbers, names=(), shape=(1, 4)):
    """Of two rows on each of four neurons."""
    styles = {number: ClassStyle(name) for number, name in enumerate(names, 1)}
    mask = esom.Classes(np.arange(4), np.array(numbers), styles, shape)
    return esom.quality(line(0, 1, 2, 3), np.arange(8)[:, None] // 2, labels, mask=mask)


CLUSTERS = [f"cluster {number}" for number in (1, 2, 3, 4)]


@pytest.mark.parametrize("numbers", list(permutations([1, 2, 3, 4]))[::5])
@pytest.mark.parametrize(
    "labels", [[*"aabbccdd"], [0, 0, 1, 1, 2, 2, 3, 3], np.repeat(CLUSTERS, 2)]
)
def test_the_numbering_of_clusters_does_not_count(labels, numbers):
    report = judged(labels, numbers, CLUSTERS)
    assert (report["accuracy"], report["matching"]) == (1, "overlap")
    assert report["confusion"]["counts"] == (2 * np.eye(4)).tolist()


def test_a_class_is_paired_with_one_cluster_only():
    report = judged([*"aaaaaabb"], [3, 3, 1, 2], CLUSTERS)
    assert report["accuracy"] == 6 / 8
    assert report["confusion"]["names"] == ["a", "b", "cluster 1 (unpaired)"]
    assert report["confusion"]["counts"][0] == [4, 0, 2]


def test_a_mask_that_swaps_known_classes_is_wrong():
    by_name = judged([*"aaaabbbb"], [1, 1, 2, 2], "ba")
    by_number = judged([1] * 4 + [2] * 4, [2, 2, 1, 1])
    assert (by_name["accuracy"], by_name["matching"]) == (0, "name")
    assert (by_number["accuracy"], by_number["matching"]) == (0, "number")
    assert judged([1] * 4 + [2] * 4, [2, 2, 1, 1], shape=None)["accuracy"] == 1


def test_a_class_is_drawn_in_the_colour_of_its_region():
    model = line(0, 1, 2)
    mask = esom.mask(model, [[0], [1], [2]], ["ant", "bee", "cat"])
    alike = esom.Classes(np.array([1, 2]), np.array([2, 3]), mask.styles)
    first, second = (
        esom.render(model, data=[[1], [2]], classes=classes, mask=mask, zoom=20).tobytes()
        for classes in (["bee", "cat"], alike)
    )
    assert first == second
