"""The batch map's step, by lines and by stencils, against its definition."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import esom
from esom import parallel
from esom.kernels.metric import get_metric
from esom.training.choices import KERNELS
from esom.training.learner import Learner
from esom.training.stage import Neighbourhood, Stage
from tests import naive


def averaged(grid, data, winners, weights, radius, spare, kernel="normal", rate=1):
    stage = Stage(grid, grid)
    learner = Learner(data, get_metric("euclidean", bool(np.isnan(data).any())), stage, weights)
    around = Neighbourhood(stage, KERNELS[kernel], radius, spare, np.zeros((2, 16)))
    learner.average(np.arange(len(data)), winners, around, rate)
    return learner.vectors(stage)


@given(
    shape=st.tuples(st.integers(1, 8), st.integers(1, 8)),
    width=st.sampled_from([1, 3, 15, 16, 17]),
    topology=st.sampled_from(["toroid", "planar"]),
    kernel=st.sampled_from(["normal", "cone"]),
    radius=st.floats(0.5, 6),
    gaps=st.sampled_from([0, 0.3]),
)
def test_each_neuron_becomes_the_weighted_mean(shape, width, topology, kernel, radius, gaps):
    random, grid = np.random.default_rng(0), esom.Grid(*shape, topology)
    data, weights = random.normal(size=(9, width)), random.normal(size=(grid.size, width))
    data[random.random(data.shape) < gaps] = np.nan
    winners = random.integers(grid.size, size=len(data), dtype=np.int32)
    found = averaged(grid, data, winners, weights, radius, np.inf, kernel)
    apart = [naive.grid_distance(*pair, *shape, topology) for pair in np.ndindex(2 * (grid.size,))]
    h = np.reshape([naive.strength(kernel, gap, radius, True) for gap in apart], (grid.size, -1))
    naive.update(weights, data, winners, h, 1, "kohonen", None, grid.columns)
    np.testing.assert_allclose(found, weights, atol=1e-9)


@pytest.mark.parametrize("spare", [0, 7])
def test_a_neuron_takes_a_lone_row_whole_or_stays(spare):
    """The corners of the square are so faint that float32 would keep none of the row's digits."""
    grid, row = esom.Grid(31, 31, "planar"), np.float32([[0.0123, -45.6]])
    middle, weights = grid.size // 2, np.ones((grid.size, 2), np.float32)
    found = averaged(grid, row, np.int32([middle]), weights, 1, spare)
    moved, away = (found != 1).any(axis=1), np.hypot(*(grid.points - grid.points[middle]).T)
    np.testing.assert_allclose(found[moved], row.repeat(moved.sum(), axis=0), rtol=1e-6)
    assert moved[away <= 3.5 + spare].all()
    assert not moved[away > 3.8 + spare].any()


@pytest.mark.parametrize("kernel", ["normal", "gauss"])
def test_threads_change_no_byte(monkeypatch, kernel):
    monkeypatch.setattr(parallel, "WORTH_A_THREAD", 1)
    random, grid = np.random.default_rng(0), esom.Grid(13, 9)
    data, weights = (random.normal(size=(n, 20)).astype(np.float32) for n in (300, grid.size))
    winners, found = random.integers(grid.size, size=len(data), dtype=np.int32), []
    for threads in 1, 5:
        with parallel.limit_threads(threads):
            found.append(averaged(grid, data, winners, weights, 2, 0, kernel, rate=0.4))
    np.testing.assert_array_equal(*found)
