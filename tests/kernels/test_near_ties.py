import numpy as np
import pytest

import esom
from esom.kernels.search import nearest
from tests import naive


@pytest.mark.parametrize("alike", [5, 200])
def test_many_neurons_that_float32_cannot_tell_apart(alike):
    """As kohonen leaves them where only one winner reaches."""
    random, grid = np.random.default_rng(0), esom.Grid(20, 30)
    vectors = random.normal(size=(grid.size // alike, 6)).repeat(alike, axis=0)
    vectors = (vectors * random.normal(1, 1e-7, vectors.shape)).astype(np.float32)
    rows = random.normal(size=(100, 6)).astype(np.float32)
    expected = [naive.distances(row, vectors, "euclidean").argmin() for row in rows]
    np.testing.assert_array_equal(nearest(rows, vectors, grid, "euclidean")[0][:, 0], expected)
