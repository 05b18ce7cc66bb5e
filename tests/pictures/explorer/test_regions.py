"""Drawing in a browser gives what the command line gives."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

import esom

GRIDS = [{}, {"lattice": "hex"}, {"topology": "planar"}, {"lattice": "hex", "topology": "planar"}]
# No edge comes within a pixel of a neuron.
AROUND_THE_CORNER = [(-6.3, -4.6), (5.3, -4.6), (5.3, 2.3), (-2.7, 2.3), (-2.7, 5.6), (-6.3, 5.6)]
HOLE = [(-2.3, -2.3), (1.7, -2.3), (1.7, 1.3), (-2.3, 1.3)]
ISLET = [(8.3, 0.4), (12.3, 0.4), (12.3, 5.6), (8.3, 5.6)]


def same_bytes(first, second):
    return Path(first).read_bytes() == Path(second).read_bytes()


def mask_of(explorer):
    return esom.read_mask(explorer.download(".mask.cls")).numbers


@pytest.mark.parametrize("grid", GRIDS[:3], ids=str)
def test_a_lasso_across_the_seam_equals_the_command_line(files, view, run, grid):
    model = files(**grid)
    explorer = view("--no-clusters")
    explorer.centre((0, 0))
    explorer.press("l")
    explorer.drag(AROUND_THE_CORNER)
    explorer.drag(HOLE, holding="Alt")
    explorer.drag(ISLET, holding="Shift")
    selected = [explorer.download(end) for end in (".selected.lrn", ".keys.txt", ".selection.cls")]
    explorer.press("n")

    strokes = [(AROUND_THE_CORNER, False), (HOLE, True), (ISLET, False)]
    drawn = tuple(esom.Region(1, np.array(corners), subtract) for corners, subtract in strokes)
    esom.write(esom.Regions(model.grid.shape, drawn), "drawn.json")
    run("mask", "map.wts", "--regions", "drawn.json", "-o", "drawn.cls")
    expected = esom.read_mask("drawn.cls").as_mask(model.grid.shape)
    assert expected[-3, -3] == expected[-3, 3] == expected[3, -4] == model.grid.wraps
    mask = explorer.download(".mask.cls")
    assert np.array_equal(esom.read_mask(mask).numbers, expected.ravel())

    run("mask", "map.wts", "--regions", explorer.download(".regions.json"), "-o", "replayed.cls")
    assert same_bytes(mask, "replayed.cls")
    run("classify", "data.lrn", "--map", "map.wts", "--mask", mask, "-o", "rows.cls")
    assert same_bytes(explorer.download(".regions.cls"), "rows.cls")
    for ours, theirs in (selected[0], "kept.lrn"), (selected[2], "kept.cls"):
        run("select", "data.lrn", "--map", "map.wts", "--regions", "drawn.json", "-o", theirs)
        assert same_bytes(ours, theirs)
    assert esom.read_keys(selected[1]).tolist() == esom.read("kept.lrn").keys.tolist()


@pytest.mark.parametrize("grid", GRIDS, ids=str)
def test_any_mask_and_any_polygons_survive_the_way_through_a_page(files, view, run, grid):
    model, random = files(**grid), np.random.default_rng(1)
    speckled = random.choice(
        [0, 1, 2, -7, 2**40 if grid else 300], model.grid.shape, p=[0.2, 0.6, 0.1, 0.05, 0.05]
    )
    for ring in range(6):  # nested, with holes
        speckled[2 + ring : 15 - ring, 2 + ring : 15 - ring] = ring % 3
    esom.write(esom.Classes(np.arange(600), speckled.ravel(), shape=(20, 30)), "start.cls")
    explorer = view("--mask", "start.cls", "--no-clusters")
    outlines = esom.read_regions(explorer.download(".regions.json"))
    assert np.array_equal(outlines.mask(model.grid).numbers, speckled.ravel())
    esom.write(outlines.mask(model.grid), "replayed.cls")
    assert same_bytes(explorer.download(".mask.cls"), "replayed.cls")

    # Corners on neurons, edges along rows, crossings and several turns around the toroid.
    corners = random.integers(-50, 70, (12, 7, 2)) * [0.5, model.grid.row_height]
    strokes = tuple(esom.Region(n % 4, each, n % 5 == 4) for n, each in enumerate(corners))
    esom.write(esom.Regions(model.grid.shape, strokes), "wild.json")
    explorer.page.set_input_files("#file", "wild.json")
    explorer.page.wait_for_selector("#toast:has-text('Loaded')")
    assert np.array_equal(mask_of(explorer), esom.read("wild.json").mask(model.grid).numbers)


def test_faulty_regions_are_refused_and_change_nothing(files, view):
    files()
    explorer = view("--no-clusters")
    sound = {"rows": 20, "columns": 30, "regions": [{"class": 1, "polygon": ISLET}]}
    for number, (changes, cause) in enumerate(
        [
            ({"rows": 21}, "drawn on a 21"),
            ({"lattice": "hex"}, "hex toroid map"),
            ({"regions": [*sound["regions"], {"class": 1, "polygon": ISLET[:2]}]}, "region 2"),
            ({"regions": [{"class": 1, "polygon": [[0, 0], [1e8, 0], [0, 1e8]]}]}, "too large"),
            ({"classes": [{"class": 1, "colour": "red"}]}, "class 1"),
        ]
    ):
        Path(f"{number}.json").write_text(json.dumps(sound | changes))
        explorer.page.set_input_files("#file", f"{number}.json")
        explorer.page.wait_for_selector(f"#toast.failure:has-text('{cause}')")
    assert not mask_of(explorer).any()


@pytest.mark.parametrize("lattice", ["rect", "hex"])
def test_a_flood_fills_the_connected_ground_below_its_height(run, explore, lattice):
    grid = esom.Grid(20, 30, lattice=lattice)
    away = [np.hypot(*grid.offsets(np.array(pit), np.arange(600))) for pit in (0, 315)]
    heights = np.minimum(*away).clip(0, 12) / 12
    esom.write(esom.Heights(heights.reshape(grid.shape)), "pits.umx")
    run("view", "pits.umx", "--lattice", lattice, "-o", "page.html")
    explorer = explore("page.html")
    explorer.press("f")
    explorer.tap((3, 3))
    area = "[...m.state.selection.area]"
    guess = np.array(explorer.call("state", area))
    assert guess[away[0] < 7].all() and not guess[away[1] < 7].any()

    first, second = grid.edges()
    beside = np.hypot(*grid.offsets(first, second)) < 1.01
    for step in 160, 470:  # below and above the pass
        explorer.page.fill("#water", str(step))
        wet = heights <= float(explorer.text("#water-height")[0])
        joined = beside & wet[first] & wet[second]
        links = csr_array((np.ones(joined.sum()), (first[joined], second[joined])), (600, 600))
        lakes = connected_components(links, directed=False)[1]
        assert np.array_equal(explorer.call("state", area), lakes == lakes[0])
    explorer.press("Control+z")
    assert not any(explorer.call("state", area))


def test_editing_the_automatic_clusters_and_undoing_it(files, view):
    model = files()
    automatic = esom.cluster(model, esom.read("data.lrn")).mask.numbers
    explorer = view()
    explorer.click("#clusters")
    explorer.page.wait_for_selector("#mask-list li")
    assert np.array_equal(mask_of(explorer), automatic)

    explorer.click("#mask-list li:has-text('cluster 3') [title^=Rename]")
    explorer.choose("#merge", "cluster 1")
    explorer.click("#mask-list li:has-text('cluster 1') [title^=Rename]")
    explorer.page.fill("#class-name", "Target 1 2 3")
    explorer.press("Enter")
    explorer.page.fill("#mask-list li:has-text('Target') [type=color]", "#102030")
    explorer.click("#mask-list li:has-text('cluster 2') [title=Hide]")
    explorer.press("p")
    square = [(3.5, 4.5), (24.5, 4.5), (24.5, 15.5), (3.5, 15.5)]
    explorer.tap(*square, (9, 9))
    explorer.press("Backspace")
    explorer.press("Enter")
    explorer.press("n")

    expected = np.where(automatic == 3, 1, automatic).reshape(20, 30)
    inside = expected[5:16, 4:25]
    assert {1, 2} <= set(inside.ravel())
    inside[inside != 2] = 3  # a hidden region is safe from the tools
    mask = esom.read_mask(explorer.download(".mask.cls"))
    assert np.array_equal(mask.numbers, expected.ravel())
    assert mask.styles[1] == ("Target 1 2 3", (16, 32, 48))

    for _ in range(5):
        explorer.press("Control+z")
    assert np.array_equal(mask_of(explorer), automatic)
    for _ in range(5):
        explorer.press("Control+Shift+z")
    assert np.array_equal(mask_of(explorer), expected.ravel())


def test_edits_outlive_a_reload_and_a_closed_tab(files, view, explore):
    files()
    explorer = view("--no-clusters")
    explorer.press("l")
    explorer.drag(ISLET)
    explorer.press("n")
    explorer.pick(1, column=2, clicks=2)
    if not explorer.is_chromium:  # a driven Firefox reports two single clicks
        explorer.press("F2")
    explorer.page.keyboard.type("renamed\n")
    drawn = explorer.call("state", "[...m.state.mask.values]")
    explorer.page.reload()
    explorer.settle()
    assert explorer.asked == ["beforeunload"]
    assert "edits to the regions and names are back" in explorer.text("#toast")[0]
    explorer.page.close()

    explorer = explore("page.html")
    assert mask_of(explorer).tolist() == drawn and any(drawn)
    given, edited = esom.read("data.names"), esom.read(explorer.download(".edited.names"))
    assert edited.names.tolist() == ["renamed", *given.names[1:]]
    assert edited.fields["description"].tolist() == given.fields["description"].tolist()
    explorer.page.reload()
    assert not explorer.asked  # all was downloaded
