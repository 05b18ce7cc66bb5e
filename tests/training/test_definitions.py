"""`exact=True` against the naive loop, choice by choice."""

import numpy as np
import pytest

import esom
from esom.training.choices import ALGORITHMS, COOLINGS, KERNELS, SEARCHES
from tests import naive, naive_java

SMALL = {"rows": 6, "columns": 9, "epochs": 6, "start_radius": 4}
DISTANCES = ["euclidean", "manhattan", "max", "cosine", "correlation"]
DISTANCES += ["l1/4", "l1/3", "l1/2", "l3", "l4", "l2.5"]
GRIDS = [
    {"topology": topology, **rest}
    for topology in ("toroid", "planar")
    for rest in ({}, {"grid_distance": "manhattan"}, {"grid_distance": "max"}, {"lattice": "hex"})
]


def table(gaps=False):
    random = np.random.default_rng(1)
    data = random.normal(size=(40, 7)) + random.integers(3, size=(40, 1)) * np.arange(7) / 2
    if gaps:
        data[np.arange(0, 40, 2), random.integers(7, size=20)] = np.nan
    return data


def check(data, orders=None, **chosen):
    chosen = SMALL | chosen
    common = {"exact": True, "permute": bool(orders), "seed": 3}
    start = esom.train(data, **chosen | common | {"epochs": 0}).weights
    expected = naive.train(data, start, orders=orders, **chosen)
    np.testing.assert_allclose(esom.train(data, **chosen, **common).weights, expected, atol=1e-9)


@pytest.mark.parametrize("gaps", [False, True])
@pytest.mark.parametrize("algorithm", [name for name in ALGORITHMS if name != "gesom"])
def test_algorithms(algorithm, gaps):
    # A kernel with a slope, since equal weights would leave ties to rounding.
    check(
        table(gaps), algorithm=algorithm, **{"kernel": "normal"} if algorithm == "kohonen" else {}
    )


@pytest.mark.parametrize("growth", [2, 4, 6])
def test_gesom_grows_to_the_full_map(growth):
    options = {"algorithm": "gesom", "growth_start": 25, "exact": True, "permute": False}
    options |= {"rows": 9, "columns": 13, "topology": "planar", "start_radius": 3}
    start = esom.train(table(), epochs=0, **options).weights
    assert start.shape[:2] == (2, 3)
    flags = {"a": "gesom", "r": 9, "c": 13, "g": "planar", "rs": 3, "e": 6, "init_ep": growth}
    grown = esom.train(table(), epochs=6, growth_epochs=growth, **options).weights
    np.testing.assert_allclose(grown, naive_java.train(table(), start, flags), atol=1e-9)


@pytest.mark.parametrize("algorithm", ["online", "kbatch"])
def test_permuting(algorithm):
    streams = (np.random.PCG64(3).jumped(epoch + 1) for epoch in range(6))
    orders = [np.random.Generator(stream).permutation(40) for stream in streams]
    check(table(), orders, algorithm=algorithm)


@pytest.mark.parametrize("k", [0.01, 0.15, 0.35, 1])
def test_batch_sizes(k):
    check(table(), algorithm="kbatch", k=k)


def test_hybrid_mixes_batch_and_online_epochs():
    check(table(), algorithm="hybrid", threshold=0.45)
    maps = [
        esom.train(table(), **SMALL, exact=True, permute=False, seed=3, **chosen).weights
        for chosen in ({"algorithm": "hybrid", "threshold": 0.45}, {"algorithm": "batch"}, {})
    ]
    assert not np.allclose(maps[0], maps[1])
    assert not np.allclose(maps[0], maps[2])


@pytest.mark.parametrize("gaps", [False, True])
@pytest.mark.parametrize("distance", DISTANCES)
def test_distances(distance, gaps):
    check(table(gaps), distance=distance)


@pytest.mark.parametrize("algorithm", ["online", "kbatch"])
@pytest.mark.parametrize("topology", ["toroid", "planar"])
@pytest.mark.parametrize("search", [name for name in SEARCHES if SEARCHES[name]])
def test_local_searches(search, topology, algorithm):
    shape = {"rows": 9, "columns": 12, "start_radius": 2, "epochs": 4, "topology": topology}
    check(table(), search=search, search_constant=1, algorithm=algorithm, **shape)


@pytest.mark.parametrize(
    ("kernel", "grid"),
    [
        (k, grid)
        for k in KERNELS
        for grid in GRIDS
        if k != "mexican-hat" or "grid_distance" not in grid
    ],
    ids=str,
)
def test_kernels_on_every_grid(kernel, grid):
    check(table(), kernel=kernel, **grid)


@pytest.mark.parametrize("cooling", COOLINGS)
def test_coolings(cooling):
    check(table(), radius_cooling=cooling, rate_cooling=cooling, epochs=11, start_radius=6)


@pytest.mark.parametrize("shape", [(1, 1), (1, 7), (5, 1), (2, 2), (3, 4)])
@pytest.mark.parametrize("topology", ["toroid", "planar"])
def test_a_radius_beyond_a_tiny_map(shape, topology):
    check(table(), rows=shape[0], columns=shape[1], topology=topology, start_radius=50)


def test_kohonen_without_a_neighbourhood_is_a_lloyd_step():
    from sklearn.cluster import KMeans

    data = table()
    start = esom.Map(esom.Grid(2, 2), data[:4].reshape(2, 2, -1))
    trained = esom.train(
        data, from_map=start, algorithm="kohonen", kernel="bubble", start_radius=0.5, epochs=1
    )
    expected = KMeans(4, init=data[:4], n_init=1, max_iter=1).fit(data).cluster_centers_
    np.testing.assert_allclose(trained.vectors, expected)


def test_a_radius_under_one_moves_only_the_bestmatch():
    start = esom.Map(esom.Grid(3, 4), np.arange(12.0).reshape(3, 4, 1))
    options = {"kernel": "bubble", "start_radius": 0.5, "start_rate": 1, "epochs": 1}
    moved = esom.train([[5.25]], from_map=start, **options).vectors[:, 0]
    assert moved.tolist() == [0, 1, 2, 3, 4, 5.25, 6, 7, 8, 9, 10, 11]
