import itertools
import logging
import math

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn.datasets import load_iris
from sklearn.decomposition import PCA
from sklearn.manifold import smacof

import esom
from esom.core.choices import EMBEDDING_STARTS, EMBEDDINGS
from esom.training.embedding import Layout

IRIS = np.unique(load_iris().data, axis=0)


def as_map(vectors, distance="euclidean"):
    return esom.Map(esom.Grid(1, len(vectors), "planar"), vectors[None], distance)


def embed(vectors, *arguments, **options):
    return esom.embed(as_map(vectors), vectors, *arguments, **options)


def sammon_stress(vectors, points):
    before, after = pdist(vectors), pdist(points)
    return np.sum((before - after) ** 2 / before) / before.sum()


def test_sammon_on_iris():
    assert sammon_stress(IRIS, PCA(2).fit_transform(IRIS)) == pytest.approx(0.00678, abs=1e-5)
    found = embed(IRIS)
    assert found.report["sammon_stress"] == pytest.approx(sammon_stress(IRIS, found.table.values))
    assert found.report["sammon_stress"] <= 0.0040
    assert found.report["spearman"] == pytest.approx(0.9965, abs=2e-4)


def test_mds_on_iris_is_as_good_as_smacof():
    start, tight = PCA(2).fit_transform(IRIS), {"eps": 1e-10, "max_iter": 3000}
    _, theirs = smacof(
        squareform(pdist(IRIS)), init=start, n_init=1, normalized_stress=False, **tight
    )
    assert theirs == pytest.approx(107.92, abs=0.01)
    assert embed(IRIS, "mds").report["raw_stress"] <= 1.001 * theirs


@pytest.mark.parametrize(("method", "init"), list(itertools.product(EMBEDDINGS, EMBEDDING_STARTS)))
def test_planar_data_loses_nothing(method, init):
    random = np.random.default_rng(0)
    plane = np.linalg.qr(random.normal(size=(5, 2)))[0].T
    vectors = 1e3 + 1e-3 * random.normal(size=(40, 2)) @ plane
    report = embed(vectors, method, init=init).report
    assert report["sammon_stress"] < 1e-7
    assert min(report["spearman"], report["topology_preservation"]) > 0.9999


def test_the_criteria_by_their_definitions():
    vectors = np.random.default_rng(1).normal(size=(14, 6))
    found = embed(vectors)
    before, after = pdist(vectors), pdist(found.points)
    agree = [
        (a < b) == (c < d)
        for (a, c), (b, d) in itertools.combinations(zip(before, after, strict=True), 2)
    ]
    nearest = (squareform(before) + np.diag([np.inf] * 14)).argmin(axis=1)
    wiring = sum(map(math.dist, found.points, found.points[nearest])) / after.mean()
    ranks = np.corrcoef(before.argsort().argsort(), after.argsort().argsort())[0, 1]
    figures = [found.report[k] for k in ("topology_preservation", "minimal_wiring", "spearman")]
    assert figures == pytest.approx([np.mean(agree), wiring, ranks])


@pytest.mark.parametrize("method", EMBEDDINGS)
def test_landmarks_come_close_and_say_so(method, caplog):
    vectors = np.random.default_rng(2).normal(size=(400, 4)) * [4, 3, 1, 1]
    with caplog.at_level(logging.INFO, "esom"):
        whole, sampled = embed(vectors, method), embed(vectors, method, landmarks=100)
    assert caplog.text.count("Sampling") == 1
    assert (whole.report["sample"], sampled.report["sample"]) == (None, 100)
    stress = sammon_stress(vectors, sampled.points)
    assert stress < 1.1 * whole.report["sammon_stress"]
    assert sampled.report["sammon_stress"] == pytest.approx(stress, rel=0.3)


def test_blocks_on_ten_clusters_of_ten():
    random = np.random.default_rng(3)
    data = random.uniform(0, 20, (10, 10)).repeat(10, axis=0) + random.normal(size=(100, 10))
    model = esom.train(data, rows=6, columns=6, topology="planar", normalize="z")
    one, five = esom.embed(model, data, blocks=1), esom.embed(model, data, blocks=5)
    assert (one.points == Layout("euclidean").of(model.vectors[one.winners])).all()
    assert (five.winners == one.winners).all() and (five.points != one.points).any()
    assert five.report["sammon_stress"] < 1.3 * one.report["sammon_stress"]
    with pytest.raises(esom.SettingsError, match="20 epochs"):
        esom.embed(model, data, blocks=21)


@pytest.mark.parametrize("vectors", [[[1.0]], [[1.0], [3]], [[0.0], [1], [5]]])
def test_the_fewest_winners(vectors):
    found = embed(np.array(vectors))
    assert pdist(found.points) == pytest.approx(pdist(vectors), rel=1e-3)
    assert esom.embedding_chart(found).width > 500


def test_the_maps_own_distance_is_kept():
    vectors = np.array([[0.0, 0], [1, 1], [3, 0]])
    found = esom.embed(as_map(vectors, "manhattan"), vectors)
    assert pdist(found.points) == pytest.approx([2, 3, 3], rel=1e-3)


def test_like_neurons_get_like_colours():
    vectors = np.vstack([IRIS, IRIS[:1]])
    colours = esom.sammon_colours(as_map(vectors))[0].astype(float)
    assert (colours[0] == colours[-1]).all()
    assert np.corrcoef(pdist(vectors), pdist(colours))[0, 1] > 0.9
    assert esom.sammon_colours(as_map(IRIS[:1])).ravel() == pytest.approx(171, abs=2)  # L = 70
