from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage

import esom
from esom import Bestmatches, Classes, ClassStyle, Grid, Heights, Map, Names
from esom.pictures.style import BACKGROUNDS

RED, BLUE = (250, 0, 0), (0, 0, 250)
STYLES = {1: ClassStyle("red", RED), 2: ClassStyle("blue", BLUE)}
HILLS = Heights(ndimage.gaussian_filter(np.random.default_rng(0).random((8, 12)), 1, mode="wrap"))
LEVEL = Heights(np.zeros((8, 12)))
FLAT = {"smooth": False, "palette": "gray", "clip": 0}


def bare(source, *background, zoom=10, **options):
    return np.asarray(esom.render(source, *background, zoom=zoom, legend=False, **options))


def rows(neurons, numbers):
    keys = np.arange(len(neurons)) * 7 + 3
    return {
        "bestmatches": Bestmatches(keys, np.array(neurons), (8, 12)),
        "classes": Classes(keys[::-1], np.array(numbers)[::-1], STYLES),
    }


def where(picture, colour):
    return np.abs(picture - np.array(colour)).max(axis=-1) < 100


def test_cells_are_the_heights_in_place():
    expected = (HILLS.values - HILLS.values.min()) / np.ptp(HILLS.values) * 255
    assert bare(HILLS, zoom=1, **FLAT)[..., 0] == pytest.approx(expected, abs=2.1)


def test_the_scale_of_the_heights_does_not_matter():
    for factor in 2.0, 2.0**300, 2.0**-300:
        assert np.array_equal(bare(HILLS), bare(Heights(HILLS.values * factor)))


def test_tiles_repeat_without_a_seam():
    tiled = bare(HILLS, tiled=True).astype(int)
    rolled = bare(Heights(np.roll(HILLS.values, (-4, -6), (0, 1))), topology="toroid")
    assert tiled.shape == (160, 240, 3)
    assert np.abs(tiled[40:120, 60:180] - rolled)[1:-1, 1:-1].max() <= 3


def test_a_planar_map_is_never_tiled():
    assert np.array_equal(bare(HILLS, tiled=True, topology="planar"), bare(HILLS))


def test_a_ramp_is_crossed_by_evenly_spaced_contours():
    ramp = Heights(np.tile(np.arange(21.0), (3, 1)))
    look = {"palette": [[255] * 3] * 2, "shading": False, "clip": 0}
    lines, count = ndimage.label(bare(ramp, contours=4, **look)[15, :, 0] < 250)
    middles = [np.flatnonzero(lines == line).mean() + 0.5 for line in range(1, count + 1)]
    assert middles == pytest.approx([45, 85, 125, 165], abs=0.6)


def test_a_hill_is_lit_from_the_upper_left():
    hill = np.zeros((9, 9))
    hill[4, 4] = 1
    picture = bare(Heights(hill), palette=[[128] * 3] * 2, contours=0)[..., 0]
    assert picture[38, 38] > 128 > picture[52, 52]


def test_dots_stand_on_their_neurons_in_the_colours_of_their_keys():
    picture = bare(HILLS, zoom=20, tiled=True, **rows([14, 95], [1, 2]))
    for colour, (row, column) in {RED: (1, 2), BLUE: (7, 11)}.items():
        dots, count = ndimage.label((picture == colour).all(axis=-1))
        centres = np.array(ndimage.center_of_mass(dots > 0, dots, range(1, count + 1))) + 0.5
        expected = [[row + 0.5 + r, column + 0.5 + c] for r in (0, 8) for c in (0, 12)]
        assert centres / 20 == pytest.approx(np.array(expected), abs=0.05)


def test_a_shared_neuron_shows_each_class_by_its_share():
    picture = bare(LEVEL, palette="invgray", dot_size=60, **rows([42] * 4, [1, 2, 2, 2]))
    assert where(picture, BLUE).sum() / where(picture, RED).sum() == pytest.approx(3, rel=0.1)


@pytest.mark.parametrize("lattice", ["rect", "hex"])
def test_the_area_of_hits_goes_with_the_count(lattice):
    given = rows([14] * 6 + [30] + [50] * 2, [1, 1, 1, 1, 1, 2, 2, 2, 1])
    picture = bare(LEVEL, "hits", zoom=90, lattice=lattice, **given)
    one_row = 90**2 * Grid(8, 12, lattice=lattice).row_height / 6
    areas = [where(picture, colour).sum() / one_row for colour in (RED, BLUE)]
    assert areas == pytest.approx([6, 3], rel=0.04)


def test_each_class_has_a_panel_of_its_own():
    picture = bare(LEVEL, "hits", per_class=True, **rows([14, 14], [1, 2]))
    left, right = np.array_split(picture, 2, axis=1)
    assert where(left, RED).any() and not where(left, BLUE).any()
    assert where(right, BLUE).any() and not where(right, RED).any()


@pytest.mark.parametrize(
    ("topology", "inked"), [("toroid", [0, 1, 10, 11]), ("planar", range(1, 11))]
)
def test_a_path_takes_the_short_way(topology, inked):
    look = {"palette": "invgray", "dot_size": 0, "path": True, "topology": topology}
    picture = bare(LEVEL, **look, **rows([25, 34], [1, 1]))
    assert np.unique(np.nonzero(picture[..., 0] < 240)[1] // 10).tolist() == list(inked)


def test_a_crowded_path_keeps_its_commonest_steps_and_leaves_the_map_in_view(caplog):
    caplog.set_level("INFO")
    wander = np.random.default_rng(0).integers(72, size=5000)
    neurons = [*wander, *[85, 94] * 50]  # then to and fro in the last row
    look = {"palette": "invgray", "dot_size": 0, "path": True, "zoom": 20}
    grey = bare(LEVEL, **look, **rows(neurons, [1] * len(neurons)))[..., 0]
    assert grey[148:152, 40:200].min(axis=0).max() < 240 and grey[:120].mean() > 128
    assert "commonest" in caplog.text


def test_a_mask_colours_its_neurons_and_leaves_class_0():
    numbers = np.zeros((8, 12), int)
    numbers[2:5, 3:9] = 1
    mask = Classes(np.arange(96), numbers.ravel(), STYLES, (8, 12))
    assert np.array_equal(where(bare(LEVEL, "mask", mask=mask), RED)[5::10, 5::10], numbers == 1)


def test_majority_labels_are_the_names_of_the_commonest_class():
    given = rows([42] * 3, [1, 2, 2])
    names = Names(given["bestmatches"].keys, {"name": np.array(["blue"] * 3)})
    labelled = bare(LEVEL, majority=True, **given)
    assert np.array_equal(labelled, bare(LEVEL, names=names, **given))
    assert not np.array_equal(labelled, bare(LEVEL, **given))


@pytest.mark.parametrize("background", BACKGROUNDS)
@pytest.mark.parametrize(
    ("grid", "layout"),
    [
        (Grid(1, 1), {"island": True}),
        (Grid(1, 5, "planar", "hex"), {"path": True}),
        (Grid(2, 3), {"tiled": True, "majority": True}),
        (Grid(6, 5, lattice="hex"), {"island": True}),
    ],
)
def test_every_background_on_every_grid(background, grid, layout):
    random = np.random.default_rng(0)
    som, data = Map(grid, random.random((*grid.shape, 2))), random.random((20, 2))
    data[3, 0] = np.nan
    classes = Classes(np.arange(1, 21), np.arange(20) % 2 + 1, STYLES)
    mask = Classes(np.arange(grid.size), np.arange(grid.size) % 3, shape=grid.shape)
    picture = esom.render(som, background, data=data, classes=classes, mask=mask, zoom=30, **layout)
    assert where(np.asarray(picture), RED).any()


def thirds(styles=None):
    return Classes(np.arange(96), np.arange(96) % 12 // 4 + 1, styles or {}, (8, 12))


def test_a_region_takes_the_colour_of_its_main_class_or_of_none():
    given = rows([0, 1, 2, 5, 9, 10], [2, 2, 1, 1, 1, 2])
    given["classes"] = replace(given["classes"], styles={})

    def tints(mask):
        picture = bare(LEVEL, "mask", mask=mask, dot_size=0, **given)[65, 20::40]
        plain = bare(LEVEL, "mask", mask=thirds(), dot_size=0)[65, 20::40]  # colours 1, 2 and 3
        return [np.flatnonzero((plain == tint).all(axis=1)).tolist() for tint in picture]

    assert tints(thirds()) == [[1], [0], [2]]
    assert tints(thirds({1: ClassStyle("mine", (1, 200, 3))})) == [[], [0], [2]]


def test_regions_are_named_on_the_map():
    def drawn(name):
        picture = esom.render(LEVEL, "mask", mask=thirds({2: ClassStyle(name)}), zoom=40)
        return np.asarray(picture)[:330]

    y, x, _ = np.nonzero(drawn("one") != drawn("two"))
    assert 170 < x.min() < x.max() < 340 and 40 < y.min() < y.max() < 300


def test_an_island_keeps_each_region_in_one_piece():
    numbers = np.zeros((8, 12), int)
    numbers[1:5, 1:6], numbers[5:8, 6:11] = 1, 2
    mask = Classes(np.arange(96), np.roll(numbers, (5, 8), (0, 1)).ravel(), STYLES, (8, 12))
    for seed in range(5):
        rough = Heights(np.random.default_rng(seed).random((8, 12)))
        picture = bare(rough, "mask", mask=mask, island=True)
        assert [ndimage.label(where(picture, colour))[1] for colour in (RED, BLUE)] == [1, 1]


@pytest.mark.parametrize("transform", ["log", "arcsinh"])
def test_a_transformed_plane_is_coloured_on_the_maps_scale(transform):
    data = {"a": np.geomspace(0.1, 1e5, 99)}
    som = esom.train(data, rows=4, columns=6, normalize="z", **{transform: "a"})
    weights = som.weights[..., 0]
    expected = (weights - weights.min()) / np.ptp(weights) * 255
    assert bare(som, "component", zoom=1, **FLAT)[..., 0] == pytest.approx(expected, abs=2.1)
