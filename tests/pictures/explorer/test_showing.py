"""What is shown says what it means, on the page and in its picture."""

import numpy as np
import pytest
from PIL import Image

import esom
from esom.core.classes import class_colour
from esom.pictures.classes import ClassCodes, region_colours

WHITE = (255, 255, 255)


def bar_ends(explorer):
    read = "[0, bar.width - 1].map((x) => [...bar.getContext('2d').getImageData(x, 0, 1, 1).data])"
    return np.array(explorer.page.evaluate(read))[:, :3]


def colours(explorer, kind):
    styles = explorer.call("state", f"[...m.state.{kind}.styles]")
    return {number: tuple(bytes.fromhex(style["colour"][1:])) for number, style in styles}


def test_under_regions_the_colour_bar_holds_and_palettes_act(explore):
    ramp = esom.Heights(np.tile(np.arange(30.0), (20, 1)))
    mask = esom.Classes(np.arange(600), np.ones(600, int), shape=(20, 30))
    esom.write(esom.view(ramp, mask=mask, topology="planar"), "page.html")
    explorer = explore("page.html")
    explorer.call("state", "m.set({contours: 0, shading: false})")
    seen = []
    for palette in "", "gray", "invgray":
        explorer.call("state", "m.set({palette: it})", palette)
        low, high = (sum(explorer.colour((x, 3))) for x in (2, 27))
        bar = bar_ends(explorer).sum(axis=1)
        assert abs(high - low) > 100 and (high > low) == (bar[1] > bar[0])
        seen.append(low)
    assert len(set(seen)) == 3
    with Image.open(explorer.download(".png")) as picture:
        cell = picture.width / 30
        assert sum(picture.getpixel((2.5 * cell, 3.5 * cell))[:3]) == pytest.approx(low, abs=6)


def test_a_region_has_the_colour_of_its_main_class_or_of_none(files, view, run):
    model, table = files(), esom.read("data.lrn")
    placed = esom.project(model, table)
    classes = esom.read("data.cls")
    numbers = 4 - esom.mask(model, placed, classes).numbers  # crossed
    numbers[(numbers == 1) & (np.arange(600) % 5 == 0)] = 4  # a second region of class 3
    mask = esom.Classes(np.arange(600), numbers, shape=(20, 30))
    esom.write(mask, "crossed.cls")
    explorer = view("--mask", "crossed.cls", "--no-clusters")
    found = colours(explorer, "mask")
    assert [found[n] for n in (3, 2, 1)] == [class_colour(n) for n in range(3)]
    assert found[4] not in colours(explorer, "labels").values()
    codes = ClassCodes.of(numbers, mask), ClassCodes.of(classes.of(placed.keys), classes)
    assert [found[n] for n in (1, 2, 3, 4)] == region_colours(*codes, placed.neurons)

    explorer.click("#wipe")
    explorer.click("#labels-list .pick:has-text('Class 2')")
    explorer.press("n")
    assert colours(explorer, "mask") == {1: class_colour(1)}


def test_transformed_planes_are_coloured_on_the_maps_scale_and_read_raw(explore):
    random = np.random.default_rng(0)
    data = {name: np.exp(random.uniform(-4, 9, 300)) for name in ("logged", "bent", "plain")}
    model = esom.train(data, rows=8, columns=12, log="logged", arcsinh="bent", normalize="z")
    esom.write(esom.view(model), "page.html")
    explorer = explore("page.html")
    for place, (name, plane) in enumerate(esom.component_planes(model).items()):
        raw, weights = plane.values.ravel(), model.vectors[:, place]
        explorer.point(model.grid.points[raw.argmin()])
        explorer.show(".", name)  # with the pointer at rest
        assert float(explorer.text("#readout b")[0].split()[0]) == pytest.approx(raw.min(), 0.006)
        levels = explorer.call("state", "[...m.state.scene.levels]")
        assert levels == pytest.approx((weights - weights.min()) / np.ptp(weights), abs=0.001)
        ends = [float(text) for text in explorer.text("#bar-low, #bar-high")]
        assert ends == pytest.approx([raw.min(), raw.max()], 0.006)


def test_a_coarse_plane_says_how_far_off_it_may_be(explore, monkeypatch):
    monkeypatch.setattr("esom.pictures.explorer.layers.FINE_MB", 0)
    weights = np.array([0, 1.3, 300, 1000]).reshape(2, 2, 1)
    esom.write(esom.view(esom.Map(esom.Grid(2, 2), weights)), "page.html")
    explorer = explore("page.html")
    explorer.point((1, 0))
    explorer.show(".", "C1")
    value, error = map(float, explorer.text("#readout b")[0].split("\u00b1"))
    assert abs(value - 1.3) <= error < 2.1


def test_a_newcomer_is_told_and_can_reach_everything(files, view, run):
    model = files()
    esom.write(esom.read("data.lrn").take(np.arange(20, 50)), "new.lrn")
    esom.write(model, "map.e0001.wts")
    explorer = view("map.e0001.wts", "--new", "new.lrn", "--values-mb", "0.001")
    told = explorer.page.inner_text("#guide")
    assert all(word in told for word in ("dot", "diamond", "ridge", "repeats"))
    explorer.click("#new-list .pick:has-text('30')")
    assert explorer.selected() == [*range(240, 270)]

    # However many are selected, each has a halo.
    explorer.click("#labels-list .pick:has-text('Class 1')")
    neurons = np.array(explorer.call("layers", "[...m.bestmatches]"))
    lone = next(n for n in neurons[:240:3] if (neurons == n).sum() == 1)
    beside = explorer.call("dots", "m.dotRadius() + 1.3") / explorer.call(
        "state", "m.state.camera.zoom"
    )
    ring = model.grid.points[lone] + beside * np.array([[1, 0], [0, 1], [-1, 0], [0, -1]])
    assert max(min(explorer.colour(at)) for at in ring) > 225

    explorer.press("n")
    explorer.press("f")
    explorer.tap((5, 5))
    astray = """() => [...document.querySelectorAll("button:enabled, select")]
        .filter((control) => {
            if (!control.offsetParent) return false;
            control.scrollIntoView({block: "nearest"});
            const { left, right, top, bottom } = control.getBoundingClientRect();
            const map = document.getElementById("stage").getBoundingClientRect();
            const covers = left < map.right && top < map.bottom - 1 && bottom > map.top + 1;
            if (right > innerWidth || document.querySelector("aside").scrollLeft) return true;
            const found = document.elementFromPoint((left + right) / 2, (top + bottom) / 2);
            return covers || scrollX || !control.contains(found);
        }).map((control) => control.outerHTML)"""
    explorer.page.dispatch_event("#toast", "click")
    for width in 1100, 1000, 800, 500:
        explorer.page.set_viewport_size({"width": width, "height": 700})
        assert explorer.page.evaluate(astray) == [] and explorer.page.is_visible("#fit")


def test_long_names_are_cut_where_they_are_alike(explore):
    pattern = "Cohort_2024_Hamburg_plasma_site{}_untargeted_lipidomics_visit{}_reprocessed_final_v2"
    names = np.array([pattern.format(n // 2, n % 2) for n in range(4)], object)
    keys = np.arange(1, 5)
    table = esom.Table(keys, np.eye(4), tuple(names))
    model = esom.train(table, rows=4, columns=5, epochs=2)
    page = esom.view(model, table, classes=names, names=esom.Names(keys, {"name": names}))
    esom.write(page, "page.html")
    explorer = explore("page.html")
    explorer.page.set_viewport_size({"width": 2400, "height": 850})
    explorer.page.wait_for_function("() => document.querySelectorAll('th').length == 10")
    for cells in explorer.column("Name"), explorer.column("Class"), explorer.text("th")[5:9]:
        assert len(set(cells)) == 4 and max(map(len, cells)) <= 42
    overflowing = "(all) => all.filter((each) => each.scrollWidth > each.clientWidth).length"
    assert not explorer.page.locator("td, th, .name").evaluate_all(overflowing)


def test_the_picture_has_a_print_size_and_a_whole_legend(files, view):
    files(topology="planar")
    red = {1: esom.ClassStyle("red", (250, 0, 0))}
    esom.write(esom.Classes(np.arange(600), np.arange(600) // 500, red, (20, 30)), "mask.cls")
    explorer = view("--mask", "mask.cls", "--no-clusters")
    explorer.click("#farther")
    explorer.click("#download")
    explorer.page.select_option("[name=millimetres]", "85")
    explorer.page.select_option("[name=whole]", "")
    explorer.press("Escape")
    with Image.open(explorer.download(".png")) as picture:
        assert picture.info["dpi"] == pytest.approx((300, 300), abs=0.1)
        assert picture.width == round(85 / 25.4 * 300)
        pixels = np.asarray(picture.convert("RGB"))
    ground, legend = np.split(pixels, [picture.width * 20 // 30])
    for edge in ground[1], ground[-2], ground[:, 1], ground[:, -2]:  # no blank margin
        assert (edge != WHITE).any(axis=1).mean() > 0.3
    listed = set(map(tuple, legend.reshape(-1, 3).tolist()))
    assert {(250, 0, 0), *(class_colour(n) for n in range(3))} <= listed
