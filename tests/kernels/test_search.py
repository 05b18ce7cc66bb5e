import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import esom
from esom.core import distances as records
from esom.kernels.metric import all_costs, get_metric
from esom.kernels.search import BLUR, count_within, cross_distances, nearest
from esom.kernels.tiles import FEW_GROUPS, Tiles
from tests import naive
from tests.training.test_definitions import DISTANCES


def sheet(grid, width, roughness, random):
    """Weights that vary smoothly over the map, so that a search skips tiles."""
    waves = np.sin(grid.points @ random.normal(0, 0.2, (2, width)) + random.normal(size=width))
    return waves + random.normal(0, roughness, waves.shape)


def check(rows, vectors, grid, distance, count):
    table = np.array([naive.distances(row, vectors, distance) for row in rows])
    neurons, distances = nearest(rows, vectors, grid, distance, count)
    np.testing.assert_array_equal(neurons, table.argsort(kind="stable")[:, :count])
    np.testing.assert_allclose(distances, np.sort(table)[:, :count], rtol=1e-9, atol=1e-12)
    return table


@pytest.mark.parametrize("gaps", [False, True])
@pytest.mark.parametrize("distance", DISTANCES)
def test_every_distance_agrees_with_scipy(distance, gaps):
    random, grid = np.random.default_rng(0), esom.Grid(21, 34)
    vectors = sheet(grid, 6, 0.02, random)
    rows = vectors[random.integers(grid.size, size=300)] + random.normal(0, 0.2, (300, 6))
    if gaps:
        rows[np.arange(0, 300, 2), random.integers(6, size=150)] = np.nan
    table = check(rows, vectors, grid, distance, 2)
    if not gaps:
        found = records.get_distance(distance).between(rows, vectors[:300])
        np.testing.assert_allclose(found, table.diagonal(), rtol=1e-9)


@pytest.mark.parametrize("distance", ["euclidean", "correlation"])
def test_counts_and_tables_of_distances(distance):
    random, grid = np.random.default_rng(0), esom.Grid(13, 22)
    vectors, rows = sheet(grid, 5, 0.02, random), random.normal(size=(300, 5))
    table = check(rows, vectors, grid, distance, 20)
    radius = np.quantile(table, 0.2)
    assert (
        count_within(rows, vectors, grid, distance, radius).tolist()
        == (table <= radius).sum(0).tolist()
    )
    np.testing.assert_allclose(
        cross_distances(rows, vectors, distance), table, rtol=1e-5, atol=1e-12
    )


@pytest.mark.parametrize("shape", [(90, 101), (1, 8300), (4200, 2)])
@pytest.mark.parametrize(
    ("distance", "count"),
    [("euclidean", 1), ("euclidean", 40), ("euclidean", 300), ("manhattan", 2), ("cosine", 2)],
)
def test_a_map_of_many_groups_is_searched_exactly(shape, distance, count):
    random, grid = np.random.default_rng(0), esom.Grid(*shape)
    assert grid.size > FEW_GROUPS * 256
    vectors = sheet(grid, 6, 0.02, random)
    rows = vectors[random.integers(grid.size, size=700)] + random.normal(0, 0.1, (700, 6))
    table = check(rows, vectors, grid, distance, count)
    if distance == "euclidean":
        radius = np.quantile(table, 0.01)
        counts = count_within(rows, vectors, grid, distance, radius)
        assert (counts >= (table <= radius * (1 - BLUR)).sum(0)).all()
        assert (counts <= (table <= radius * (1 + BLUR)).sum(0)).all()


@pytest.mark.parametrize("shape", [(40, 50), (90, 101)])
def test_the_radius_factor_that_most_rows_needed_finds_their_best(shape):
    random, grid = np.random.default_rng(0), esom.Grid(*shape)
    rows, every = random.normal(0, 0.5, (2000, 6)), np.arange(2000)
    tiles = Tiles(grid, 6, rows.dtype, get_metric("euclidean", False))
    tiles.fill(sheet(grid, 6, 0.02, random))
    needed = np.concatenate([tiles.factors_needed(rows, some) for some in np.split(every, 20)])
    best, found = (tiles.search(rows, every, each)[0] for each in (1.001, np.quantile(needed, 0.9)))
    assert (found == best).mean() == pytest.approx(0.9, abs=0.01)


@given(
    shape=st.tuples(st.integers(1, 30), st.integers(1, 30)),
    width=st.integers(1, 40),
    count=st.integers(1, 300),
    roughness=st.sampled_from([0.001, 0.1, 3]),
    offset=st.sampled_from([0, 30, 1e9]),
    seed=st.integers(0, 99),
)
def test_any_shape_is_searched_exactly(shape, width, count, roughness, offset, seed):
    random, grid = np.random.default_rng(seed), esom.Grid(*shape)
    rows = random.normal(size=(count, width)) + offset
    check(rows, sheet(grid, width, roughness, random) + offset, grid, "euclidean", 1)


@pytest.mark.parametrize("power", [0.1, 1 / 3, 2.5])
@pytest.mark.parametrize(("dtype", "digits"), [(np.float32, 3e-6), (np.float64, 1e-14)])
def test_powers_by_series_keep_their_digits(power, dtype, digits):
    values = np.append(np.geomspace(1e-5, 1e5, 2047), 0).astype(dtype)
    metric, panels = get_metric(f"l{power}", False), values.reshape(-1, 1, 16)
    costs = all_costs(metric, np.zeros((1, 1), dtype), np.array([0]), panels)[0]
    np.testing.assert_allclose(costs, values.astype(float) ** power, rtol=digits)


@pytest.mark.parametrize("distance", DISTANCES)
def test_a_cost_has_the_same_bytes_whatever_is_measured_beside_it(distance):
    """Threads cut the rows differently, and four rows with one panel take other code."""
    random, metric = np.random.default_rng(0), get_metric(distance, False)
    probes, panels = metric.probes(random.random((8, 9), "f4")), random.random((4, 9, 16), "f4")
    alone = [all_costs(metric, probes, np.array([row]), panels)[0] for row in range(8)]
    np.testing.assert_array_equal(all_costs(metric, probes, np.arange(8), panels), alone)


def test_a_distance_with_an_unknown_term_is_refused(monkeypatch):
    monkeypatch.setitem(records.DISTANCES, "new", records.Distance("canberra"))
    with pytest.raises(KeyError, match="canberra"):
        cross_distances(np.eye(2), np.eye(2), "new")


def test_ties_go_to_the_lowest_neuron():
    random, grid = np.random.default_rng(0), esom.Grid(19, 23)
    vectors, rows = (random.integers(3, size=(n, 3)).astype(float) for n in (grid.size, 200))
    check(rows, vectors, grid, "euclidean", 2)


@pytest.mark.parametrize("distance", ["cosine", "correlation"])
def test_angular_ties_go_to_the_lowest_neuron(distance):
    for seed in range(20):
        random, grid = np.random.default_rng(seed), esom.Grid(8, 12)
        vectors = np.tile(random.normal(size=6), (grid.size, 1))
        assert not nearest(random.normal(size=(50, 6)), vectors, grid, distance)[0].any()


def test_neurons_closer_than_float32_resolves_are_told_apart():
    random, grid = np.random.default_rng(0), esom.Grid(30, 41)
    vectors = sheet(grid, 6, 0.02, random)
    vectors[100:110] = vectors[100] + random.normal(0, 1e-9, (10, 6))
    check(vectors[100:110], vectors, grid, "euclidean", 1)


def test_a_tile_with_a_flat_centre_is_searched():
    random, grid = np.random.default_rng(0), esom.Grid(12, 16)
    vectors, step = sheet(grid, 6, 0.02, random), np.array([1, -1, 0, 0, 0, 0]) / 64
    vectors.reshape(12, 16, 6)[4:8, 4:8] = 0.1 + np.array([step, -step] * 2)
    assert nearest(step[None], vectors, grid, "correlation")[1] == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize("scale", [1e-25, 1e25])
def test_angles_do_not_depend_on_scale(scale):
    random, grid = np.random.default_rng(0), esom.Grid(21, 34)
    vectors, rows = sheet(grid, 6, 0.02, random), random.normal(size=(60, 6))
    check(rows * scale, vectors * scale, grid, "cosine", 1)


def test_a_huge_column_that_the_rows_lack_hides_no_neuron():
    random, grid = np.random.default_rng(0), esom.Grid(21, 34)
    vectors, rows = sheet(grid, 6, 0.02, random), random.normal(size=(60, 6))
    vectors[:, 0], rows[:, 0] = 1e9, np.nan
    check(rows, vectors, grid, "cosine", 1)


def test_a_vector_without_direction_is_at_right_angles_to_all():
    vectors = np.array([[0.0, 0, 0], [2, 2, 2], [1, 2, 4]])
    np.testing.assert_allclose(cross_distances(vectors, vectors, "cosine")[0], 1)
    np.testing.assert_allclose(
        cross_distances(vectors, vectors, "correlation"),
        [[1, 1, 1], [1, 1, 1], [1, 1, 0]],
        atol=1e-9,
    )


def test_a_missing_value_is_skipped():
    model = esom.Map(esom.Grid(1, 2), np.array([[[0.0, 0], [9, 5]]]))
    assert esom.project(model, [[np.nan, 4]]).positions.tolist() == [[0, 1]]


def test_rows_and_columns_are_not_swapped():
    model = esom.Map(esom.Grid(2, 3), np.arange(6.0).reshape(2, 3, 1))
    assert esom.project(model, [[2], [5]]).positions.tolist() == [[0, 2], [1, 2]]


@pytest.mark.parametrize("alike", [5, 200])
def test_many_neurons_that_float32_cannot_tell_apart(alike):
    """As kohonen leaves them where only one winner reaches."""
    random, grid = np.random.default_rng(0), esom.Grid(20, 30)
    vectors = random.normal(size=(grid.size // alike, 6)).repeat(alike, axis=0)
    vectors = (vectors * random.normal(1, 1e-7, vectors.shape)).astype(np.float32)
    rows = random.normal(size=(100, 6)).astype(np.float32)
    expected = [naive.distances(row, vectors, "euclidean").argmin() for row in rows]
    np.testing.assert_array_equal(nearest(rows, vectors, grid, "euclidean")[0][:, 0], expected)
