"""An edit changes what is shown as selected, and lasts as long as it should."""

import os
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import esom

BOX = [(3.5, 3.5), (16.5, 3.5), (16.5, 12.5), (3.5, 12.5)]
OTHER_BOX = [(20.5, 3.5), (26.5, 3.5), (26.5, 8.5), (20.5, 8.5)]


def lasso(explorer, corners, then=""):
    explorer.press("l")
    explorer.drag(corners)
    for key in then:
        explorer.press(key)


def rows_in_regions(explorer):
    return np.flatnonzero(esom.read(explorer.download(".regions.cls")).numbers).tolist()


def neurons_of_rows(explorer):
    return np.array(explorer.call("layers", "[...m.bestmatches]"))


def test_a_region_holds_the_rows_that_are_shown_as_selected(files, view):
    model = files()
    explorer = view("--no-clusters")
    neurons = neurons_of_rows(explorer)
    alone = np.bincount(neurons + 1)[neurons + 1] == 1
    lasso(explorer, BOX)
    inside = explorer.selected()
    out = [each for each in inside if alone[each]][:2]
    explorer.page.keyboard.down("Control")
    explorer.tap(*model.grid.points[neurons[out]])
    explorer.page.keyboard.up("Control")
    assert explorer.text("#selected")[0].startswith(f"{len(inside) - 2} rows")
    assert explorer.page.is_hidden("#along")
    explorer.press("n")
    assert rows_in_regions(explorer) == [each for each in inside if each not in out]

    explorer.press("Control+z")
    lasso(explorer, BOX)
    hidden = inside[0] % 3
    explorer.click(f"#labels-list li:nth-child({hidden + 1}) [title=Hide]")
    shown = [each for each in inside if each % 3 != hidden]
    assert 0 < len(shown) < len(inside) and explorer.selected() == shown
    explorer.press("n")
    assert rows_in_regions(explorer) == shown


def test_rows_that_a_neuron_carries_along_are_announced(files, view):
    files()
    explorer, keys = view("--no-clusters"), esom.read("data.lrn").keys
    neurons = neurons_of_rows(explorer)
    first, second = np.flatnonzero(neurons == np.bincount(neurons[10:]).tolist().index(2))[:2]
    company = np.flatnonzero(neurons == neurons[first]).tolist()
    explorer.search(f"row {keys[second]}\n")
    assert f"also takes {len(company) - 1} other row" in explorer.text("#along")[0]
    explorer.point(esom.Grid(20, 30).points[neurons[second]])
    assert explorer.text("#card b")[0] == explorer.text("#card .rule")[0] == f"row {keys[second]}"
    assert explorer.text("#card dd")[0] == str(keys[second])
    explorer.click("#along")
    assert explorer.selected() == company and explorer.page.is_hidden("#along")


def test_undo_after_a_reload_keeps_the_edits_and_a_click_keeps_redo(files, view):
    files()
    explorer = view("--no-clusters")
    lasso(explorer, BOX, "n")
    first = explorer.values("mask")
    explorer.reload()
    explorer.press("Control+z")
    assert first.any() and np.array_equal(explorer.values("mask"), first)

    lasso(explorer, OTHER_BOX, "n")
    both = explorer.values("mask")
    explorer.press("Control+z")
    explorer.pick(1)
    explorer.click("#redo")
    assert both.max() == 2 and np.array_equal(explorer.values("mask"), both)
    explorer.click("#revert")
    assert not explorer.values("mask").any()
    explorer.press("Control+z")
    explorer.reload()
    assert np.array_equal(explorer.values("mask"), both)


def test_edits_follow_a_page_that_is_made_anew(files, view, run):
    files()
    explorer, clock = view("--no-clusters"), iter(range(2, 99, 2))

    def rerun(*start):
        run("view", "map.wts", "--bm", "map.bm", *start, "-o", "page.html")
        os.utime("page.html", (time.time() + next(clock),) * 2)

    # An edit in the open page, after a rerun, goes on from the download.
    lasso(explorer, BOX, "n")
    rerun("--regions", explorer.download(".regions.json"))
    lasso(explorer, OTHER_BOX, "n")
    both = explorer.values("mask")
    explorer.reload()
    assert both.max() == 2 and np.array_equal(explorer.values("mask"), both)

    # What is withdrawn on the page stays withdrawn.
    explorer.click("#wipe")
    rerun("--regions", explorer.download(".regions.json"))
    explorer.reload()
    assert not explorer.values("mask").any() and explorer.page.is_hidden("#restore")

    # So does a download that the next run leaves out, but it can be had back.
    lasso(explorer, BOX, "n")
    drawn = esom.read_mask(explorer.download(".mask.cls")).numbers
    rerun()
    explorer.reload()
    assert not explorer.values("mask").any()
    explorer.click("#restore")
    assert np.array_equal(explorer.values("mask"), drawn)

    # Edits are never laid over regions that came from elsewhere.
    esom.write(esom.Classes(np.arange(600), np.full(600, 5), shape=(20, 30)), "other.cls")
    rerun("--mask", "other.cls")
    explorer.reload()
    assert (explorer.values("mask") == 5).all() and explorer.page.is_visible("#restore")


def test_the_arrows_in_a_menu_only_move(files, view):
    files()
    explorer = view("--no-clusters")
    before = explorer.values("labels")
    explorer.click("#labels-list li:first-child [title^=Rename]")
    explorer.press("ArrowDown")
    explorer.press("ArrowDown")
    assert np.array_equal(explorer.values("labels"), before)
    explorer.press("Enter")
    assert np.array_equal(explorer.values("labels"), np.where(before == 1, 3, before))

    explorer.pick(1)
    for key in "m", "ArrowDown", "ArrowDown":
        explorer.press(key)
    assert explorer.values("labels")[0] == 3 and explorer.selected() == [0]
    explorer.press("Enter")
    assert explorer.values("labels")[0] == 2


def test_load_takes_masks_and_outlines_of_this_map_only(files, view, run):
    files(seed=1)
    run("mask", "map.wts", "--bm", "map.bm", "--cls", "data.cls", "-o", "foreign.cls")
    foreign = replace(esom.Regions((20, 30), ()), checksum=esom.read("map.wts").checksum)
    esom.write(foreign, "foreign.json")
    model, explorer = files(), view("--no-clusters")
    lasso(explorer, BOX, "n")
    drawn, mask = explorer.values("mask"), explorer.download(".mask.cls")
    outlines = explorer.download(".regions.json")
    assert esom.read_mask(mask).checksum == esom.read(outlines).checksum == model.checksum
    explorer.click("#wipe")
    Path("cut.json").write_bytes(outlines.read_bytes()[:90])
    Path("table.csv").write_text("a,b\n1,2\n")
    for file, cause in (
        ("foreign.cls", "another map"),
        ("foreign.json", "another map"),
        ("data.cls", "classes of rows"),
        ("cut.json", "cut short"),
        ("table.csv", "neither outlines"),
    ):
        explorer.page.set_input_files("#file", file)
        explorer.page.wait_for_selector(f"#toast.failure:has-text('{file}'):has-text('{cause}')")
    assert not explorer.values("mask").any()
    saved = mask.read_bytes()
    Path("windows.cls").write_bytes(b"\xef\xbb\xbf" + saved.replace(b"\n", b"\r\n"))
    explorer.page.set_input_files("#file", "windows.cls")
    explorer.page.wait_for_selector("#toast:has-text('Loaded')")
    assert np.array_equal(explorer.values("mask"), drawn)
    assert explorer.download(".mask.cls").read_bytes() == saved


def test_a_flood_stops_at_a_low_pass_between_rough_valleys(run, explore):
    rough = 0.06 * np.random.default_rng(0).random((30, 60))
    rough[:, [0, 20, 40]] = 1
    rough[12:18, [0, 20, 40]] = 0.1
    esom.write(esom.Heights(rough), "rough.umx")
    run("view", "rough.umx", "-o", "page.html")
    explorer = explore("page.html")
    explorer.press("f")
    for valley in range(3):
        explorer.tap((20 * valley + 9, 7))
        wet = np.reshape(explorer.call("state", "[...m.state.selection.area]"), (30, 3, 20))
        assert wet[..., 1:].mean(axis=(0, 2)).tolist() == np.eye(3)[valley].tolist()


def test_the_table_selects_as_a_file_manager_does(files, view):
    files()
    explorer = view("--no-clusters")
    explorer.click("th:text-is('b')")
    explorer.pick(4, "Shift")
    assert len(explorer.selected()) == 1
    explorer.click("th:text-is('Key')")
    explorer.click("#labels-list .pick:has-text('Class 2')")
    keys = esom.read("data.lrn").keys
    listed = sorted(range(1, 240, 3), key=keys.__getitem__)
    for nth, held, expected in (
        (2, None, [1]),
        (5, "Shift", [1, 2, 3, 4]),
        (3, "Shift", [1, 2]),
        (1, "Shift", [0, 1]),
        (4, "Control", [0, 1, 3]),
        (2, "Control", [0, 3]),
    ):
        explorer.pick(nth, held)
        assert explorer.selected() == sorted(listed[at] for at in expected)
    for pressed, expected in (
        ("Home", [0]),
        ("ArrowDown", [1]),
        ("Shift+ArrowDown", [1, 2]),
        ("Control+ArrowDown Control+ArrowDown Space", [1, 2, 4]),
        ("Control+a", range(80)),
        ("End", [79]),
    ):
        for key in pressed.split():
            explorer.press(key)
        assert explorer.selected() == sorted(listed[at] for at in expected)
    explorer.press("Enter")
    explorer.page.keyboard.type("last\n")
    assert esom.read(explorer.download(".edited.names")).names[listed[-1]] == "last"


def test_search_knows_exact_names_classes_and_the_selection(explore):
    kinds = ["clay", "sand", "sandstone"] * 40
    data = {"sample": [f"GS-{n}" for n in range(1, 121)], "x": np.sin(np.arange(120.0))}
    esom.write(esom.view(esom.train(data, rows=6, columns=8), data, classes=kinds), "page.html")
    explorer = explore("page.html")
    for wanted, expected in (
        ("gs-1", [0]),
        ("S-11", [10, *range(109, 119)]),
        ("Sand", [*range(1, 120, 3)]),
        ("stone", [*range(2, 120, 3)]),
    ):
        explorer.search(f"{wanted}\n")
        assert explorer.selected() == expected
    explorer.click("#labels-list .pick:has-text('clay')")
    explorer.search("S-11\n")
    assert explorer.selected() == [111, 114, 117]
    explorer.click("#search-all:has-text('8 more')")
    assert explorer.text("#listed") == ["11 of 120 rows"]


@pytest.mark.parametrize("part", [slice(None), slice(2, 150)], ids=["all", "some"])
def test_a_file_about_some_rows_names_no_others(explore, run, part):
    ids = [f'P\u00e4t "{n:03}"' for n in range(200)]
    table = esom.as_table({"patient": ids, "x": np.sin(np.arange(200.0))})
    model, shown = esom.train(table, rows=6, columns=8), table.take(np.arange(200)[part])
    esom.write(esom.view(model, shown, clusters=False), "page.html")
    explorer = explore("page.html")
    explorer.pick(1)
    explorer.pick(4, "Shift")
    chosen = shown.keys[:4].tolist()

    def named(ending):
        text = explorer.download(ending).read_text("utf-8").replace("\\", "")
        return [n + 1 for n in range(200) if f't "{n:03}"' in text]

    assert named(".keys.txt") == named(".selected.lrn") == chosen
    assert named(".selection.cls") == named(".edited.names") == shown.keys.tolist()
    assert esom.read_keys("page.keys.txt", table).tolist() == chosen
    esom.write(esom.select(shown, keys=chosen), "kept.lrn")
    esom.write(esom.selection(shown, keys=chosen), "kept.cls")
    assert Path("kept.lrn").read_bytes() == Path("page.selected.lrn").read_bytes()
    assert Path("kept.cls").read_bytes() == Path("page.selection.cls").read_bytes()
