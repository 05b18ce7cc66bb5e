import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from esom import Grid
from esom.pictures.viewport import island


@given(st.integers(1, 5), st.integers(1, 9), st.sampled_from(["rect", "hex"]), st.integers(0, 99))
def test_an_island_is_one_piece_with_each_neuron_once(half, columns, lattice, seed):
    grid = Grid(2 * half, columns, lattice=lattice)
    row, column = island(grid, np.random.default_rng(seed).integers(3, size=grid.shape))
    assert grid.index(row, column).tolist() == list(range(grid.size))
    points = np.column_stack(grid.locate(row, column))
    assert connected_components(cdist(points, points) < 1.01)[0] == 1


def test_a_valley_across_both_seams_comes_out_whole():
    heights = np.ones((10, 14))
    heights[:5, :6] = 0
    heights = np.roll(heights, (-2, -3), (0, 1))
    row, column = island(Grid(10, 14), heights)
    valley = heights.ravel() == 0
    assert (np.ptp(row[valley]), np.ptp(column[valley])) == (4, 5)
