import numpy as np
import pytest
from scipy import ndimage

from esom import Grid
from esom.core.grid import OUTSIDE
from esom.pictures.style import Style
from esom.pictures.viewport import choose_viewport


def view_of(grid, **style):
    return choose_viewport(grid, Style(**style), 1, None)


@pytest.mark.parametrize("lattice", ["rect", "hex"])
def test_a_pixel_shows_the_nearest_neuron(lattice):
    view = view_of(Grid(4, 5, lattice=lattice), zoom=23, tiled=True)
    which, centres = view.places(np.arange(20))
    assert np.bincount(which).tolist() == [4] * 20
    y, x = np.indices(view.neurons.shape) + 0.5
    distances = np.hypot(x[..., None] - centres[:, 0], y[..., None] - centres[:, 1])
    first, second = np.moveaxis(np.sort(distances)[..., :2], -1, 0)
    clear = (view.neurons != OUTSIDE) & (second - first > 0.01)
    assert (view.neurons == which[distances.argmin(-1)])[clear].all()
    cell = 23**2 * view.grid.row_height
    assert np.bincount(view.neurons[view.neurons >= 0]) == pytest.approx(4 * cell, rel=0.03)


@pytest.mark.parametrize(("topology", "mode"), [("toroid", "grid-wrap"), ("planar", "nearest")])
def test_the_surface_is_scipys_b_spline(topology, mode):
    values = np.random.default_rng(0).random((5, 7))
    places = (np.indices((40, 56)) + 0.5) / 8 - 0.5
    expected = ndimage.map_coordinates(values, places, order=3, mode=mode, prefilter=False)
    assert view_of(Grid(5, 7, topology), zoom=8).smooth(values) == pytest.approx(expected, abs=1e-5)


def test_a_hexagonal_surface_keeps_a_slope_straight():
    grid = Grid(9, 9, "planar", "hex")
    surface = view_of(grid, zoom=10).smooth(grid.points[:, 0])[25:-25, 30:-30]
    x = (np.arange(30, 30 + surface.shape[1]) + 0.5) / 10 - 0.5
    assert surface == pytest.approx(np.broadcast_to(x, surface.shape), abs=1e-4)


@pytest.mark.parametrize("shape", [(3, 3), (50, 82), (407, 407), (740, 1480)])
@pytest.mark.parametrize("tiled", [False, True])
def test_the_default_size_suits_a_page(shape, tiled):
    view = view_of(Grid(*shape), tiled=tiled)
    assert view.zoom >= 1 and 400 < max(view.size) < 3000
