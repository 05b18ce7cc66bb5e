"""Run the `sh` blocks of gallery.md, and keep a small copy of each picture that it shows."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

HERE = Path(__file__).resolve().parent
WIDTH = 640
AS_DRAWN = ("umatrix.png", "training.webp")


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


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
