import os
import shutil
import time
from pathlib import Path

import numpy as np
import pytest

import esom

SIZE = {"width": 1300, "height": 850}
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
PROGRAMS = {"chromium": ("chromium", "chromium-browser"), "firefox": ("firefox-esr", "firefox")}


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(
    scope="module", params=["chromium", pytest.param("firefox", marks=pytest.mark.long)]
)
def browser(request, downloads):
    """Those of the system. Playwright drives a plain Firefox through WebDriver BiDi."""
    if not (program := next(filter(None, map(shutil.which, PROGRAMS[request.param])), None)):
        pytest.skip(f"needs {request.param} on PATH")
    from playwright.sync_api import Error, sync_playwright

    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    with sync_playwright() as playwright:
        if request.param == "chromium":
            browser = playwright.chromium.launch(
                executable_path=program, args=FLAGS, chromium_sandbox=not is_root
            )
        else:
            try:
                browser = playwright.firefox.launch(
                    channel="moz-firefox", executable_path=program, downloads_path=downloads
                )
                browser.new_context(viewport=SIZE).close()
            except Error as error:
                pytest.skip(f"this Playwright cannot drive this Firefox: {error.message[:100]}")
        yield browser
        browser.close()


class Explorer:
    """A page, worked as a user would. Places are in map coordinates."""

    def __init__(self, page, downloads):
        self.page, self.press, self.click = page, page.keyboard.press, page.click
        self.asked, self.downloads = [], downloads
        self.is_chromium = page.context.browser.browser_type.name == "chromium"
        page.on("dialog", lambda dialog: (self.asked.append(dialog.type), dialog.accept()))

    def settle(self):
        self.page.wait_for_function("() => document.querySelector('#map[aria-busy=false]')")

    def call(self, module, expression, argument=None):
        script = (
            f"async (it) => {{ const m = await import('esom/{module}.js'); return {expression} }}"
        )
        return self.page.evaluate(script, argument)

    def pixels(self, *places):
        box = self.page.locator("#ink").bounding_box()
        found = self.call("camera", "it.map(m.toScreen)", np.asarray(places, float).tolist())
        return (np.array(found) + np.array([box["x"], box["y"]])).tolist()

    def centre(self, place):
        """By dragging with the right button."""
        middle = self.call("state", "[m.state.camera.x, m.state.camera.y]")
        self.drag([middle, 2 * np.array(middle) - place], button="right")

    def drag(self, places, holding=None, button="left"):
        first, *rest = self.pixels(*places)
        self.page.mouse.move(*first)
        if holding:
            self.page.keyboard.down(holding)
        self.page.mouse.down(button=button)
        for pixel in rest:
            self.page.mouse.move(*pixel)
        self.page.mouse.up(button=button)
        if holding:
            self.page.keyboard.up(holding)

    def tap(self, *places):
        for pixel in self.pixels(*places):
            self.page.mouse.click(*pixel)

    def point(self, place):
        self.page.mouse.move(*self.pixels(place)[0])

    def colour(self, place):
        self.settle()
        read = "[...window.map.getContext('2d').getImageData(...m.toScreen(it), 1, 1).data]"
        return tuple(self.call("camera", read, np.asarray(place, float).tolist())[:3])

    def download(self, ending):
        self.page.dispatch_event("#download", "click")
        button = f"#downloads button:has(code:text-is('{ending}'))"
        if self.is_chromium:
            with self.page.expect_download() as started:
                self.page.dispatch_event(button, "click")
            started.value.save_as(path := Path(started.value.suggested_filename))
            return path
        self.page.dispatch_event(button, "click")
        for _ in range(1000):  # Firefox saves the file without telling Playwright
            saved = list(self.downloads.iterdir())
            if len(saved) == 1 and saved[0].name.endswith(ending) and saved[0].stat().st_size:
                return Path(shutil.move(saved[0], saved[0].name))
            time.sleep(0.02)
        raise TimeoutError(f"no {ending} was saved")

    def pick(self, line, held=None, column=1, clicks=1):
        """Click in the table. Playwright's own click may scroll it, and so change its rows."""
        cell = self.page.locator(f"tbody tr:nth-child({line}) td:nth-child({column})")
        x, y = cell.evaluate("(it) => (({x, y}) => [x + 9, y + 9])(it.getBoundingClientRect())")
        if held:
            self.page.keyboard.down(held)
        self.page.mouse.click(x, y, click_count=clicks)
        if held:
            self.page.keyboard.up(held)

    def choose(self, menu, name):
        self.click(f"{menu} button:text-is('{name}')")

    def move_to(self, name):
        self.click("#assign")
        self.choose("#targets", name)

    def search(self, text):
        self.press("/")
        self.page.keyboard.type(text)

    def show(self, key, title):
        self.press(key)
        self.page.wait_for_selector(f"#bar-title:has-text('{title}')")

    def selected(self):
        """The rows' places in the table."""
        return self.call("selection", "[...m.selected().rows]")

    def values(self, kind):
        return np.array(self.call("state", f"[...m.state.{kind}.values]"), int)

    def reload(self):
        self.page.reload()
        self.settle()

    def text(self, selector):
        return self.page.locator(selector).all_text_contents()

    def column(self, title):
        place = self.text("th").index(title) + 1
        return self.text(f"tbody td:nth-child({place})")


@pytest.fixture
def explore(browser, downloads, run):
    """Open a page. It must ask for nothing but its own file, and have no error or refusal."""
    context = browser.new_context(viewport=SIZE)
    context.set_default_timeout(20_000)
    faults, allowed = [], set()
    context.on("request", lambda request: request.url in allowed or faults.append(request.url))
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("console", lambda note: note.type == "error" and faults.append(note.text))

    def explore(path):
        allowed.add(url := Path(path).resolve().as_uri())
        explorer = Explorer(context.new_page(), downloads)
        explorer.page.goto(url)
        explorer.settle()
        return explorer

    yield explore
    context.close()
    assert not faults


@pytest.fixture
def files(run):
    """Write three clusters of named rows and a map of them, and give the map."""

    def files(**grid):
        random = np.random.default_rng(0)
        labels = np.arange(240) % 3
        values = (8 * np.eye(3)[labels] + random.normal(size=(240, 3))).round(4)
        values[5, 1] = np.nan
        values[9] = np.nan
        keys = random.permutation(240) * 3 + 7
        table = esom.Table(keys, values, ("a", "b", "c"))
        model = esom.train(table, rows=20, columns=30, epochs=8, **grid)
        esom.write(table, "data.lrn")
        esom.write(model, "map.wts")
        esom.write(esom.project(model, table), "map.bm")
        esom.write(esom.Classes(keys, labels + 1), "data.cls")
        names = np.array([f"row {key}" for key in keys], object)
        esom.write(esom.Names(keys, {"name": names, "description": names + " told"}), "data.names")
        return model

    return files


@pytest.fixture
def view(run, explore):
    def view(*more):
        rows = "--data data.lrn --cls data.cls --names data.names"
        run("view", "map.wts", *rows.split(), "-o", "page.html", *more)
        return explore("page.html")

    return view
