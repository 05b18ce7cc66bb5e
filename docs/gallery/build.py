"""Run the `sh` blocks of gallery.md, and keep a small copy of each picture that it shows.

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

HERE = Path(__file__).resolve().parent
WIDTH = 640
AS_DRAWN = ("umatrix.png", "training.webp", "profile.png")
FLOOD = "async (neuron) => (await import('esom/selection.js')).startFlood(neuron, 'replace')"


def main(folder: Path) -> None:
    page = HERE.with_suffix(".md").read_text(encoding="utf-8")
    shutil.copytree(HERE.parents[1] / "sample_data", folder / "sample_data")
    script = "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL))
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    subprocess.run(["sh", "-ec", script], cwd=folder, env=os.environ | {"PATH": path}, check=True)
    for name in re.findall(r"\]\(gallery/(\S+\.(?:png|webp))\)", page):
        if name in AS_DRAWN:
            shutil.copyfile(folder / name, HERE / name)
            continue
        with Image.open(folder / name) as picture:
            picture.thumbnail((WIDTH, WIDTH))
            picture.quantize(method=Image.Quantize.MAXCOVERAGE).save(HERE / name, optimize=True)
    photograph_explorer(folder)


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
        page.screenshot(path=HERE.parent / "explorer.png")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
