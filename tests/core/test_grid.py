import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import esom
from tests import naive

GRIDS = st.builds(
    esom.Grid,
    st.sampled_from([4, 6, 8]),
    st.integers(3, 7),
    st.sampled_from(["toroid", "planar"]),
    st.sampled_from(["rect", "hex"]),
)


@given(GRIDS)
def test_distances_and_neighbours_follow_the_definition(grid):
    neurons = np.arange(grid.size)
    shape = *grid.shape, grid.topology, grid.lattice
    table = np.array([[naive.grid_distance(a, b, *shape) for b in neurons] for a in neurons])
    np.testing.assert_allclose(
        grid.length(*grid.offsets(neurons[:, None], neurons)), table, atol=1e-12
    )
    for gaps, neighbours in zip(table, grid.neighbours, strict=True):
        assert set(neighbours) - {-1} == set(np.flatnonzero((gaps > 0) & (gaps < 1.5)))


@given(GRIDS)
def test_blending_at_a_neuron_gives_that_neuron(grid):
    neurons, shares = grid.blend(*grid.points.T)
    np.testing.assert_allclose((neurons * shares).sum(axis=0), np.arange(grid.size), atol=1e-9)


def test_borders_of_a_planar_umatrix_are_not_too_low():
    model = esom.Map(esom.Grid(3, 3, "planar"), np.eye(9).reshape(3, 3, 9))
    assert np.ptp(esom.umatrix(model).values) == 0


@pytest.mark.parametrize("topology", ["toroid", "planar"])
def test_the_umatrix_wraps_on_a_toroid_only(topology):
    weights = np.zeros((4, 5, 1))
    weights[0, 0] = 1
    heights = esom.umatrix(esom.Map(esom.Grid(4, 5, topology), weights)).values
    assert (heights[3, 0] > 0) == (heights[0, 4] > 0) == (topology == "toroid")
