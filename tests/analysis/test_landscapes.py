import numpy as np
import pytest
from scipy.spatial.distance import cdist

import esom
from esom import Grid, Map, Scaler, Table

RANDOM = np.random.default_rng(0)
WEIGHTS, DATA = RANDOM.random((9, 11, 3)), RANDOM.random((70, 3))


@pytest.mark.parametrize("votes", [1, 4, 40])
def test_smoothed_histogram_by_its_definition(votes):
    som, expected = Map(Grid(9, 11), WEIGHTS), np.zeros(99)
    for distances in cdist(DATA, som.vectors):
        for rank, neuron in enumerate(distances.argsort()[:votes]):
            expected[neuron] += (votes - rank) / sum(range(votes + 1))
    assert esom.smoothed_histogram(som, DATA, votes).values.ravel() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("topology", "expected"), [("planar", [4, 4, 4, 4, 4, 0]), ("toroid", [2, 0, 0, 0, 2, 2])]
)
def test_two_match_draws_the_fold(topology, expected):
    som = Map(Grid(1, 6, topology), np.array([0.0, 10, 20, 30, 1, 50]).reshape(1, 6, 1))
    assert esom.two_match(som, [[0.2]]).values.tolist() == [expected]


@pytest.mark.parametrize("lattice", ["rect", "hex"])
def test_two_match_of_neighbours_marks_just_those_two(lattice):
    grid = Grid(4, 5, "planar", lattice)
    som = Map(grid, grid.points.reshape(4, 5, 2))
    data = RANDOM.uniform(0.5, 2.5, (50, 2))
    expected = np.bincount(cdist(data, grid.points).argsort()[:, :2].ravel(), minlength=20)
    assert esom.two_match(som, data).values.ravel() == pytest.approx(expected)


@pytest.mark.parametrize(("ours", "scipys"), [("manhattan", "cityblock"), ("cosine", "cosine")])
def test_gaps_are_the_distances_to_the_nearest_row(ours, scipys):
    som = Map(Grid(9, 11), WEIGHTS, ours)
    expected = cdist(som.vectors, DATA, scipys).min(axis=1)
    assert esom.gaps(som, DATA).values.ravel() == pytest.approx(expected)


def test_a_missing_value_is_taken_from_the_bestmatch():
    som = Map(Grid(1, 2, "planar"), np.array([[[0.0, 0], [4, 4]]]))
    assert esom.gaps(som, [[np.nan, 3], [np.nan, np.nan]]).values.tolist() == [[5, 1]]


def test_planes_are_in_original_units():
    table = Table(np.arange(99), 1 + 1000 * WEIGHTS.reshape(99, 3), ("a", "b", "c"))
    scaler = Scaler.fit(table, "z", log=["b"])
    weights = scaler.apply(table).values.reshape(9, 11, 3)
    planes = esom.component_planes(
        Map(Grid(9, 11), weights, "euclidean", table.columns, scaler), [3, "b"]
    )
    assert list(planes) == ["c", "b"]
    assert planes["b"].values == pytest.approx(1 + 1000 * WEIGHTS[..., 1])
