import itertools
import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.path import Path

import esom

# Halves put corners and edges exactly on neurons.
coordinates = st.integers(-16, 30).map(lambda n: n / 2) | st.floats(-8, 15)
polygons = st.lists(st.tuples(coordinates, coordinates), min_size=3, max_size=7)


def box(left, top, right, bottom):
    return [[left, top], [right, top], [right, bottom], [left, bottom]]


def mask_of(grid, *regions):
    drawn = esom.Regions(grid.shape, tuple(esom.Region(*region) for region in regions))
    return drawn.mask(grid).as_mask(grid.shape)


def inside_by_the_manual(polygon, row, column, lattice):
    x = column + (0.5 if lattice == "hex" and row % 2 else 0)
    y = row * (math.sqrt(3) / 2 if lattice == "hex" else 1)
    edges = zip(polygon, polygon[1:] + polygon[:1], strict=True)
    crossed = [
        (y1 <= y) != (y2 <= y) and x < x1 + (y - y1) * (x2 - x1) / (y2 - y1)
        for (x1, y1), (x2, y2) in edges
    ]
    return sum(crossed) % 2 == 1


@pytest.mark.parametrize("lattice", ["rect", "hex"])
@pytest.mark.parametrize("topology", ["planar", "toroid"])
@given(polygons)
def test_follows_the_documented_rule(topology, lattice, polygon):
    expected = np.zeros((6, 7), int)
    cells = [range(-12, 20)] * 2 if topology == "toroid" else [range(6), range(7)]
    for row, column in itertools.product(*cells):
        expected[row % 6, column % 7] |= inside_by_the_manual(polygon, row, column, lattice)
    assert (mask_of(esom.Grid(6, 7, topology, lattice), (1, polygon)) == expected).all()


def test_agrees_with_matplotlib():
    grid = esom.Grid(30, 40, "planar", "hex")
    polygon = np.random.default_rng(0).uniform(-5, 45, (12, 2))
    expected = Path(polygon).contains_points(grid.points)
    assert (mask_of(grid, (1, polygon)).ravel() == expected).all()


def test_strokes_apply_in_order_and_cross_the_seam():
    strokes = (1, box(-2, 0, 2, 1)), (2, box(1, 0, 3, 1)), (1, box(5, 0, 8, 1), True)
    assert mask_of(esom.Grid(1, 6), *strokes).tolist() == [[0, 2, 2, 0, 1, 0]]


def test_round_trip(tmp_path):
    polygon = np.array(box(0.1, 1 / 3, 2, 3))
    styles = {4: esom.ClassStyle('ü "</script>"', (1, 2, 255)), 5: esom.ClassStyle("plain")}
    regions = esom.Regions((4, 5), (esom.Region(4, polygon, True),), styles, "planar", "hex")
    esom.write(regions, tmp_path / "r.json")
    back = esom.read(tmp_path / "r.json")
    assert (back.shape, back.styles, back.topology, back.lattice) == (
        (4, 5),
        styles,
        "planar",
        "hex",
    )
    assert (back.regions[0].number, back.regions[0].subtract) == (4, True)
    assert (back.regions[0].polygon == polygon).all()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"rows": 5}, "drawn on a 5 x 5 .* is 4 x 5"),
        ({"topology": "planar"}, "planar map, but"),
        ({"rows": "4"}, "whole number"),
        ({"version": 2}, "'version' must be 1"),
        ({"region": []}, "unknown key 'region'"),
        ({"classes": [{"class": 1, "colour": "red"}]}, "#rrggbb"),
        ({"regions": [[1]]}, "region 1 must be an object"),
        ({"regions": [{"class": 1, "polygon": [[0, 0], [1, 1]]}]}, "3 or more"),
        ({"regions": [{"class": 1, "polygon": box(0, 0, 1, math.nan)}]}, "3 or more"),
        ({"regions": [{"class": 1, "polygon": box(0, 0, 1e8, 1e8)}]}, "region 1: it spans"),
        ({"regions": [{"class": 1, "polygon": box(0, 0, 1, 1), "mode": "cut"}]}, "subtract"),
    ],
)
def test_faults_are_named(tmp_path, change, message):
    path = tmp_path / "r.json"
    path.write_text(json.dumps({"rows": 4, "columns": 5, "regions": []} | change))
    with pytest.raises(esom.InputError, match=f"r.json: .*{message}"):
        esom.read_regions(path).mask(esom.Grid(4, 5))
