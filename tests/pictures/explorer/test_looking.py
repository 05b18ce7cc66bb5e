"""What a browser shows."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import esom
from esom.core.classes import class_colour

MARKUP = [
    "</script><script>document.title = 'run'</script>",
    "<img src=x onerror=alert(1)>",
    "<!-- scripts --> <b>&amp;</b>",
    '"quoted" 5% a\\_b \\pct',
    "it's \\ ${x} `y` \u2028\u00e4\U0001f9ec",
    "__proto__",
]


@pytest.mark.parametrize("lattice", ["rect", "hex"])
def test_layers_and_dots_are_where_python_has_them_in_every_copy(files, view, lattice):
    model, table = files(lattice=lattice), esom.read("data.lrn")
    explorer, found = view("--no-clusters"), esom.project(model, table)
    row = np.flatnonzero(found.hits.ravel()[found.neurons] == 1)[0]
    neuron, key = found.neurons[row], found.keys[row]
    place = model.grid.points[neuron] + np.array(model.grid.period) * [-40, 25]
    explorer.call("state", "m.set({camera: {...m.state.camera, x: it[0], y: it[1]}})", [*place])
    number = esom.read("data.cls").of(np.array([key]))[0]
    assert explorer.colour(place) == class_colour(number - 1)

    layers = {
        "1": esom.umatrix(model).values,
        "2": esom.umatrix(model, "p", table).values,
        "3": esom.umatrix(model, "ustar", table).values,
        "4": found.hits,
        ".": model.weights[..., 0],
    }
    for count, (shortcut, values) in enumerate(layers.items()):
        explorer.press(shortcut)
        title = ["U-", "P-", "U*-", "Rows on", "a"][count]
        explorer.page.wait_for_selector(f"#bar-title:text-matches('^{title.replace('*', '.')}')")
        shown = explorer.call("state", "[...m.state.scene.values]")
        assert np.abs(shown - values.ravel()).max() <= np.ptp(values) / 500

    explorer.point(place)
    assert explorer.text("#card b") == [f"row {key}"]
    expected = table.values[table.keys == key][0]
    assert [float(text) for text in explorer.text("#card dd")[-3:]] == pytest.approx(expected, 1e-4)

    # As flat cells in grey, a neuron's pixels tell its weight.
    explorer.press("b")
    explorer.click("[popovertarget=display]")
    explorer.page.select_option("[name=palette]", "gray")
    explorer.page.uncheck("[name=smooth]")
    grey = 255 * (values.ravel()[neuron] - values.min()) / np.ptp(values)
    for corner in model.grid.corners:
        assert explorer.colour(place + 0.8 * corner)[0] == pytest.approx(grey, abs=2.5)
    explorer.press("Escape")
    with Image.open(explorer.download(".png")) as picture:  # the whole map, once
        cell = picture.width / model.grid.columns
        x, y = (model.grid.points[neuron] + [0.5 - 0.25 * model.grid.hexagonal, 0.45]) * cell
        assert picture.getpixel((int(x), int(y)))[0] == pytest.approx(grey, abs=2.5)


def test_table_search_and_profile_follow_the_map(files, view):
    model, table = files(), esom.read("data.lrn")
    explorer = view("--no-clusters")
    explorer.click("th:text-is('b')")
    assert explorer.column("Key")[0] == str(table.keys[np.nanargmin(table.values[:, 1])])
    explorer.click("th:text-is('b')")
    highest = table.keys[np.nanargmax(table.values[:, 1])]
    assert explorer.column("Key")[0] == str(highest)
    explorer.click("tbody tr:first-child")
    assert esom.read_keys(explorer.download(".keys.txt")).tolist() == [highest]
    explorer.page.evaluate("window.table.scrollTop = 1e6")
    explorer.page.wait_for_selector("tbody tr:last-child td:text-is('\u2013')")  # gaps come last

    found = esom.project(model, table)
    neuron = next(n for n in found.neurons if found.hits.ravel()[n] == 2 and 150 < n < 450)
    explorer.tap(model.grid.points[neuron])
    assert set(map(int, explorer.column("Key"))) == set(found.keys[found.neurons == neuron])

    explorer.page.uncheck("#only-selected")
    explorer.search("OW 10\n")
    matches = [key for key in table.keys if str(key).startswith("10")]
    assert esom.read_keys(explorer.download(".keys.txt")).tolist() == matches

    explorer.click("#labels-list .pick:has-text('Class 2')")
    explorer.page.wait_for_selector("#profile-count:text-is('80 rows')")
    assert explorer.text("#profile .name")[0] == "b"
    means = dict(zip(explorer.text("#profile .name"), explorer.text("#profile b"), strict=True))
    expected = np.nanmean(table.values[1::3], axis=0)
    assert [float(means[name]) for name in "abc"] == pytest.approx(expected, abs=0.01)

    explorer.move_to("New class")
    classes = esom.read_classes(explorer.download(".classes.cls"))
    assert classes.numbers.tolist() == [1, 4, 3] * 80


def test_snapshots_and_new_rows(files, run, explore):
    files()
    table = esom.read("data.lrn")
    esom.write(replace(table.take(np.arange(12, 42)), keys=table.keys[:30]), "new.lrn")
    settings = ["--rows=20", "--columns=30", "--epochs=4", "--snapshots=2"]
    run("train", "data.lrn", "-o", "run", *settings)
    maps = ["run.e0004.wts", "run.wts", "run.e0002.wts"]
    run("view", *maps, "--data", "data.lrn", "--new", "new.lrn", "-o", "page.html")
    explorer, model = explore("page.html"), esom.read("run.wts")
    new = esom.project(model, esom.read("new.lrn"))
    assert explorer.colour(model.grid.points[new.neurons[0]]) == (255, 255, 255)
    explorer.click("#clusters")
    explorer.page.wait_for_selector("#mask-list li")
    mask = esom.read_mask(explorer.download(".mask.cls"))
    classes = esom.read_classes(explorer.download(".new.cls"))
    assert classes.keys.tolist() == new.keys.tolist()
    assert classes.numbers.tolist() == mask.numbers[new.neurons].tolist()

    explorer.page.fill("#epoch", "0")
    explorer.page.wait_for_selector("#epoch-title:text-is('Epoch 2')")
    heights, neurons = explorer.call(
        "state", "[[...m.state.scene.values], [...m.state.scene.neurons]]"
    )
    early = esom.read("run.e0002.wts")
    assert heights == pytest.approx(esom.umatrix(early).values.ravel(), abs=1e-4)
    assert [n for n in neurons[:240] if n >= 0] == esom.read("run.e0002.bm").neurons.tolist()
    placed = [divmod(n, 30) for n in neurons[:3]]
    assert explorer.column("Map row")[:3] == [str(row) for row, _ in placed]
    assert explorer.column("Map col.")[:3] == [str(column) for _, column in placed]
    assert neurons[240:] == esom.project(early, esom.read("new.lrn")).neurons.tolist()


def test_markup_stays_text(explore):
    keys, texts = 2**62 + np.arange(6), np.array(MARKUP, object)
    table = esom.Table(keys, np.eye(6), tuple(MARKUP), extras={"<i>": texts[::-1]})
    model = esom.train(table, rows=8, columns=10, epochs=3)
    styles = {n: esom.ClassStyle(text, (1, 2, n)) for n, text in enumerate(MARKUP, 1)}
    page = esom.view(
        model,
        table,
        classes=esom.Classes(keys, np.arange(1, 7), styles),
        names=esom.Names(np.append(keys, 1), {"<u>": np.append(texts, "of another row")}),
        mask=esom.Classes(np.arange(80), np.arange(80) % 6 + 1, styles, (8, 10)),
        title=MARKUP[0],
    )
    esom.write(page, "page.html")
    explorer = explore("page.html")
    explorer.page.set_viewport_size({"width": 3400, "height": 1000})
    explorer.page.wait_for_selector("th:text-is('<i>')")
    assert explorer.page.title() == MARKUP[0]
    assert explorer.text("#plane option")[1:] == MARKUP
    assert explorer.text("#mask-list .name") == explorer.text("#labels-list .name") == MARKUP
    assert [th.get_attribute("title") for th in explorer.page.locator("th").all()][-8:-2] == MARKUP
    assert explorer.column("Name")[1:] == MARKUP[1:]
    explorer.point(model.grid.points[esom.project(model, table).neurons[0]])
    assert explorer.text("#card b") == MARKUP[:1]

    explorer.pick(1)
    explorer.pick(6, "Shift")
    explorer.page.wait_for_selector("#profile-count:text-is('6 rows')")
    assert sorted(explorer.text("#profile .name")) == sorted(MARKUP)
    assert not explorer.page.locator("img, u, .name *").count()
    rows = esom.read_table(explorer.download(".selected.lrn"))
    assert (rows.names, rows.keys.tolist()) == (tuple(MARKUP), keys.tolist())
    names = esom.read_names(explorer.download(".edited.names"))
    assert names.names.tolist() == MARKUP
    for ending in ".mask.cls", ".regions.json", ".classes.cls":
        assert esom.read(explorer.download(ending)).styles == styles


def test_values_are_exact_then_rounded_then_sampled_and_the_page_says_so(explore):
    random = np.random.default_rng(0)
    values = random.normal(size=(3000, 5))
    values[:, 0] += 1e9  # would be garbled by rounding
    values[:, 1] = values[:, 1].round(3) * 1e-30
    model = esom.train(values, rows=6, columns=8, epochs=1, normalize="z")

    def all_selected(megabytes):
        esom.write(esom.view(model, values, values_mb=megabytes, clusters=False), "page.html")
        explorer = explore("page.html")
        explorer.call("selection", "(m.clear(), m.invert())")
        assert len(esom.read_keys(explorer.download(".keys.txt"))) == 3000
        return explorer, " ".join(explorer.text("#notes p"))

    explorer, notes = all_selected(1)
    assert not notes
    assert np.array_equal(esom.read(explorer.download(".selected.lrn")).values, values)

    explorer, notes = all_selected(0.12)
    assert "rounded" in notes and "random" not in notes
    rounded = esom.read(explorer.download(".selected.lrn")).values
    assert np.array_equal(rounded[:, 0], values[:, 0])
    assert np.array_equal(rounded[:, 2:].astype(np.float32), values[:, 2:].astype(np.float32))

    explorer, notes = all_selected(0.03)
    assert "All 3,000 rows are on the map" in notes
    assert explorer.page.is_visible("#notice")
    explorer.click("#download")
    assert explorer.page.is_disabled("#downloads button:has-text('.selected.lrn')")
    shown = np.array(explorer.call("rows", "Array.from(m.all, m.column('C3'))"), float)
    held = ~np.isnan(shown)
    assert 300 < held.sum() < 1500
    assert shown[held] == pytest.approx(values[held, 2])


def test_planes_that_do_not_fit_are_thinned_and_the_page_says_so(explore, monkeypatch):
    monkeypatch.setattr("esom.pictures.explorer.page.PLANES_MB", 0.0015)
    weights = np.random.default_rng(0).random((31, 41, 2))
    esom.write(esom.view(esom.Map(esom.Grid(31, 41), weights), values_mb=0), "page.html")
    explorer = explore("page.html")
    assert "one neuron for each 2 x 2" in explorer.text("#notes p")[-1]
    explorer.press(",")
    explorer.page.wait_for_selector("#bar-title:text-is('C2')")
    expected = weights[::2, ::2, 1].repeat(2, 0).repeat(2, 1)[:31, :41].ravel()
    assert explorer.call("state", "[...m.state.scene.values]") == pytest.approx(expected, abs=0.01)


def test_downloads_find_their_rows_in_another_order(explore):
    x = np.arange(30.0) / 2
    data = {"sample": [f"S{n}" for n in range(30)], "x": x, "y": -x, "class": 1 + (x > 9)}
    turned = esom.as_table({title: column[::-1] for title, column in data.items()})
    model = esom.train(data, rows=6, columns=8, epochs=1)
    page = esom.view(model, turned, bestmatches=esom.project(model, data), clusters=False)
    esom.write(page, "page.html")
    explorer = explore("page.html")
    explorer.click("tbody tr:first-child")
    assert esom.read_keys(explorer.download(".keys.txt"), esom.as_table(data)).tolist() == [30]
    joined = esom.join(data, esom.read(explorer.download(".classes.cls")))
    assert joined.extras[joined.label].tolist() == data["class"].tolist()
