"""Projection and density on the GPU, against the definitions and against the CPU."""

import numpy as np
import pytest

import esom
from benchmarks.workloads import mixture
from esom.kernels.devices import searches
from esom.kernels.metric import get_metric
from tests import naive
from tests.cuda.card import ON_CARD, large

DISTANCES = ["euclidean", "cosine", "correlation"]
SHAPE = (37, 61) if ON_CARD else (13, 21)
# Each width has a layout of its own in the registers, and takes the emulator a compilation.
LAYOUTS = [
    (pytest.param if width == 7 or distance == "euclidean" else large)(distance, width)
    for distance in DISTANCES
    for width in (7, 60, 136, 200)
]


def naive_distances(rows, vectors, distance):
    """A vector without a direction is at right angles to all others."""
    with np.errstate(invalid="ignore"):
        return np.nan_to_num([naive.distances(row, vectors, distance) for row in rows], nan=1)


def with_gaps(rows, share=0.2):
    """The first four columns stay: over fewer, many neurons would correlate equally well."""
    gaps = np.random.default_rng(1).random(rows.shape) < share
    gaps[:, :4] = False
    return np.where(gaps, np.nan, rows)


def smooth_map(rows, shape=SHAPE):
    """Neighbours on it are closer than half precision can tell."""
    sigma = {"kernel": "normal", "end_radius": 4, "epochs": 4}
    return esom.train(rows, rows=shape[0], columns=shape[1], algorithm="kohonen", **sigma)


def check_exact(rows, vectors, distance):
    model = esom.Map(esom.Grid(1, len(vectors)), vectors[None], distance)
    found = esom.project(model, rows, device="cuda")
    expected = naive_distances(rows, vectors, distance)
    np.testing.assert_array_equal(found.neurons, expected.argmin(axis=1))
    noise = 0 if distance == "euclidean" else 1e-13
    np.testing.assert_allclose(found.distances, expected.min(axis=1), rtol=1e-11, atol=noise)


def check_counts(rows, vectors, distance):
    table, grid = naive_distances(rows, vectors, distance), esom.Grid(1, len(vectors))
    for radius in np.percentile(table, [1, 20, 80]):
        counts = searches("cuda", distance).count_within(rows, vectors, grid, distance, radius)
        noise = radius * 1e-11 if distance == "euclidean" else 1e-13  # on the very radius
        assert (counts >= (table < radius - noise).sum(axis=0)).all()
        assert (counts <= (table <= radius + noise).sum(axis=0)).all()


@pytest.mark.parametrize("gaps", [0, 0.2])
@pytest.mark.parametrize(("distance", "width"), LAYOUTS)
def test_bestmatches_are_exact(distance, gaps, width):
    rows = mixture(333, width)
    near = rows + np.random.default_rng(2).normal(0, 0.05, rows.shape).astype(rows.dtype)
    check_exact(with_gaps(near, gaps), smooth_map(rows).vectors, distance)


@pytest.mark.parametrize("gaps", [0, 0.2])
@pytest.mark.parametrize(
    "change",
    [
        lambda values: values + 1e9,
        lambda values: values * 1e-12,
        lambda values: values * 1e100,
        lambda values: values * 1e-100,
        lambda values: values * np.logspace(-9, 6, 7),
        lambda values: values + 1e7 * (values[:, :1] > 0),
    ],
    ids=["offset", "tiny", "huge", "minute", "mixed scales", "far clusters"],
)
def test_half_precision_garbles_nothing(change, gaps):
    rows = mixture(500, 7).astype(float)
    vectors = smooth_map(rows).vectors.astype(float)
    check_exact(with_gaps(change(rows), gaps), change(vectors), "euclidean")
    check_counts(with_gaps(change(rows[:40]), gaps), change(vectors), "euclidean")


@pytest.mark.parametrize("gaps", [0, 0.2])
@pytest.mark.parametrize("distance", DISTANCES)
def test_outliers_zeros_and_ties(distance, gaps):
    rows, count = mixture(300, 7), 700 if ON_CARD else 90
    vectors = np.tile(mixture(count, 7, seed=1), (3, 1))
    rows[0], rows[1], rows[2], vectors[5] = 0, rows[1] * 1e8, 3, 0
    check_exact(with_gaps(rows, gaps), vectors, distance)
    check_counts(with_gaps(rows[:40], gaps), vectors, distance)
    vectors[9] *= 1e7
    vectors[count + 9 :: count] = 0
    check_exact(with_gaps(rows, gaps), vectors, distance)


@pytest.mark.parametrize("gaps", [0, 0.2])
@pytest.mark.parametrize("distance", DISTANCES[1:])
def test_small_and_obtuse_angles(distance, gaps):
    random, slope = np.random.default_rng(0), np.arange(7) * 100
    rows, vectors = slope + random.normal(size=(200, 7)), slope + random.normal(size=(300, 7))
    check_exact(with_gaps(np.vstack([rows, -rows]), gaps), vectors, distance)


@pytest.mark.parametrize(("count", "size", "width"), [(1, 1, 1), (1, 5000, 2), (700, 3, 1)])
def test_smallest_shapes(count, size, width):
    random = np.random.default_rng(0)
    check_exact(random.random((count, width)), random.random((size, width)), "euclidean")


@pytest.mark.parametrize("gaps", [0, 0.2])
@pytest.mark.parametrize(("distance", "width"), LAYOUTS)
def test_counts_are_exact(distance, gaps, width, small_chunks):
    rows = mixture(1000 if ON_CARD else 90, width)
    check_counts(with_gaps(rows, gaps), smooth_map(rows).vectors, distance)


def test_a_row_without_direction_is_far_from_a_map_that_has_only_one():
    rows, vectors = np.zeros((1, 7)), np.array([[1, 0, 0, 0, 0, 0, 0], [1, 1e-25, 0, 0, 0, 0, 0]])
    count_within = searches("cuda", "cosine").count_within
    assert not count_within(rows, vectors, esom.Grid(1, 2), "cosine", 0.9).any()


def test_equal_to_the_cpu(small_chunks):
    rows = with_gaps(mixture(5000 if ON_CARD else 700, 7))
    rows[17] = np.nan
    model = smooth_map(rows)
    cpu, cuda = esom.project(model, rows), esom.project(model, rows, device="cuda")
    np.testing.assert_array_equal(cuda.keys, cpu.keys)
    np.testing.assert_array_equal(cuda.neurons, cpu.neurons)
    cpu, cuda = (esom.umatrix(model, "p", rows, device=name) for name in ("cpu", "cuda"))
    np.testing.assert_allclose(cuda.values, cpu.values, atol=0.4)  # float32 at the radius


@pytest.mark.parametrize("width", [2, 60])
def test_a_rough_search_finds_its_share(width, monkeypatch):
    import cupy as cp

    from esom.kernels.cuda.search import TIE, Search

    monkeypatch.setattr("esom.kernels.cuda.search.WORTH_AN_AUDIT", 0)
    rows = mixture(5000 if ON_CARD else 1100, width)
    vectors = smooth_map(rows, (100, 150) if ON_CARD else SHAPE).vectors.astype(rows.dtype)
    search = Search(cp.asarray(vectors), get_metric("euclidean", False), rows.dtype)
    exact = search.nearest(cp.asarray(rows))[1]
    assert (search.nearest(cp.asarray(rows), 0.9)[1] <= exact * (1 + TIE)).mean() > 0.87
