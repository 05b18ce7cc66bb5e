"""The main job through each library of ours. `make lowest` runs it on their oldest releases.

So it imports nothing but esom, its dependencies and pytest.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import esom

SAMPLES = Path(__file__).parents[1] / "sample_data"


def test_from_a_table_to_clusters_and_pictures(run):
    shutil.copytree(SAMPLES, ".", dirs_exist_ok=True)
    run("train", "data.lrn", "-o", "map")
    assert (
        json.loads(run("cluster", "map.wts", "data.lrn", "-o", "found", "--json").stdout)[
            "clusters"
        ]
        == 7
    )
    run("mask", "map.wts", "--bm", "map.bm", "--cls", "data.cls", "-o", "mask.cls")
    run("classify", "new.lrn", "--map", "map.wts", "--mask", "mask.cls", "-o", "out.cls")
    assert np.mean(esom.read("out.cls").numbers == esom.read("new.cls").numbers) > 0.97
    run("umatrix", "map.wts", "--bm", "map.bm", "--cls", "data.cls", "--island", "-o", "map.png")
    run("profile", "data.lrn", "--cls", "found.cls", "-o", "profile.png")
    run("inspect", "data.lrn", "-o", "inspect.png")
    for name in "map.png", "profile.png", "inspect.png":
        assert Image.open(name).convert("RGB").getcolors(100) is None  # it has more
    run("view", "map.wts", "--data", "data.lrn", "-o", "map.html")
    assert "hardness" in Path("map.html").read_text()


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "csv.gz", "tsv.zst"])
def test_a_table_comes_back_from_every_format(run, suffix):
    rows = np.random.default_rng(0).normal(size=(8000, 3)).round(9)
    lines = (f"ö{n};{a};{b};{c}\n" for n, (a, b, c) in enumerate(rows.tolist()))
    Path("in.csv").write_text("well;größe;b;c\n" + "".join(lines), "cp1252")
    run("convert", "in.csv", "-o", f"out.{suffix}")
    back = esom.read(f"out.{suffix}")
    assert back.columns == ("größe", "b", "c") and back.extras["well"][7] == "ö7"
    np.testing.assert_array_equal(back, rows)
