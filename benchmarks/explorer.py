"""The explorer at 225,000 neurons and 40,000 x 136 rows, in Chromium without a GPU.

python -m benchmarks.explorer [PAGE.html]

The page is built if that file does not exist. Its values have 17 digits, which is the worst case.
"""

import shutil
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from playwright.sync_api import Page, sync_playwright

import esom
from benchmarks.workloads import mixture

PAINTED = "#map[aria-busy=false]"
# The milliseconds between frames, and the share of frames with tiles missing, in a long pan.
PAN = """async () => {
  const { panBy } = await import("esom/camera.js");
  const [times, map] = [[], document.getElementById("map")];
  let unfinished = 0;
  for (let frame = 0; frame <= 180; frame++) {
    times.push(await new Promise(requestAnimationFrame));
    await new Promise((done) => setTimeout(done));
    unfinished += map.ariaBusy === "true";
    panBy(10, 4);
  }
  return [times.slice(1).map((time, i) => time - times[i]), unfinished / 180];
}"""


def build(path: Path) -> None:
    data = mixture(40_000, 136).astype(float) * np.pi
    keys = np.arange(1, len(data) + 1)
    names = esom.Names(keys, {"name": np.array([f"contig_{k // 7}_{k % 7}" for k in keys])})
    start = time.perf_counter()
    model = esom.train(data, rows=450, columns=500, start_radius=50)
    trained = time.perf_counter()
    classes = 1 + (data @ data[:20].T).argmax(axis=1)
    esom.write(esom.view(model, data, classes=classes, names=names), path)
    seconds = time.perf_counter() - trained
    print(f"{'build':<22}{seconds:6.1f} s, {seconds / (trained - start):.2f} of training")


def timed(page: Page, name: str, action: Callable[[], object]) -> None:
    start = time.perf_counter()
    action()
    page.evaluate("new Promise(requestAnimationFrame)")
    page.wait_for_function("query => document.querySelector(query)", arg=PAINTED)
    print(f"{name:<22}{time.perf_counter() - start:6.2f} s")


def pan(page: Page, name: str) -> None:
    gaps, unfinished = page.evaluate(PAN)
    print(
        f"{name:<22}{1000 / np.mean(gaps):6.0f} frames/s, 95% within "
        f"{np.percentile(gaps, 95):.0f} ms, {unfinished:.0%} with tiles to come"
    )


def main(name: str = "build/explorer.html") -> None:
    if not (path := Path(name).resolve()).exists():
        path.parent.mkdir(exist_ok=True)
        build(path)
    print(f"{'size':<22}{path.stat().st_size / 1e6:6.1f} MB")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-gpu", "--disable-quic"]
        )
        page = browser.new_page(viewport={"width": 1920, "height": 1080})
        press = page.keyboard.press
        timed(page, "open", lambda: page.goto(path.as_uri()))
        pan(page, "pan")
        timed(page, "component plane", lambda: page.select_option("#plane", "7"))
        timed(page, "U-matrix", lambda: press("1"))
        timed(page, "flood", lambda: (press("f"), page.mouse.click(700, 400)))
        timed(page, "raise the flood", lambda: press("]"))
        timed(page, "new region", lambda: press("n"))
        timed(page, "automatic clusters", lambda: page.dispatch_event("#clusters", "click"))
        pan(page, "pan over regions")
        timed(page, "zoom", lambda: press("+"))
        timed(page, "sort by name", lambda: page.dispatch_event("th:text-is('Name')", "click"))
        timed(page, "search", lambda: page.fill("#search", "contig_12"))


if __name__ == "__main__":
    main(*sys.argv[1:])
