"""Run the `sh` blocks of gallery.md and tutorial.md, and keep a small copy of each picture shown.

The picture of the explorer takes `chromium`.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

import esom

DOCS = Path(__file__).resolve().parents[1]
AS_DRAWN = ("umatrix.png", "training.webp", "profile.png")
FLOOD = "async (neuron) => (await import('esom/selection.js')).startFlood(neuron, 'replace')"


def redraw(topic: str, folder: Path, width: int) -> None:
    page = (DOCS / f"{topic}.md").read_text(encoding="utf-8")
    shutil.copytree(DOCS.parent / "sample_data", folder / "sample_data")
    script = "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL))
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    subprocess.run(["sh", "-ec", script], cwd=folder, env=os.environ | {"PATH": path}, check=True)
    for name in re.findall(rf"\]\({topic}/(\S+\.(?:png|webp))\)", page):
        if name in AS_DRAWN:
            shutil.copyfile(folder / name, DOCS / topic / name)
            continue
        with Image.open(folder / name) as picture:
            picture.thumbnail((width, width))
            small = picture.quantize(method=Image.Quantize.MAXCOVERAGE)
            small.save(DOCS / topic / name, optimize=True)


def photograph_explorer(folder: Path) -> None:
    """With two regions, and a third valley flooded."""
    model, data, classes = (
        esom.read(folder / name) for name in ("map.wts", "data.lrn", "data.cls")
    )
    esom.write(esom.view(model, data, classes=classes, title="Sample data"), folder / "map.html")
    neurons = esom.project(model, data).neurons
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1400, "height": 860})
        page.goto((folder / "map.html").as_uri())
        page.click("[data-tool=flood]")
        for number, key in (1, "n"), (6, "n"), (2, "f"):
            page.evaluate(FLOOD, int(neurons[classes.of(data.keys) == number][0]))
            page.keyboard.press(key)
        page.wait_for_selector("#profile button")
        page.wait_for_selector("#map[aria-busy=false]")
        page.screenshot(path=DOCS / "explorer.png")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        redraw("tutorial", Path(scratch, "tutorial"), width=900)
        redraw("gallery", Path(scratch, "gallery"), width=640)
        photograph_explorer(Path(scratch, "gallery"))
