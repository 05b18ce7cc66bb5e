"""Files that a release wrote open whole. Those in released/ are of format 1; never remake them."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import esom

OLD = Path(__file__).parent / "released"
WELLS = pd.read_csv(OLD / "wells.csv")


def numbers(name):
    return np.loadtxt(OLD / name, comments=["%", "#"])


@pytest.mark.parametrize("name", ["map", "map.e0002"])
def test_a_map_places_its_rows_where_it_did(name):
    model, stored = esom.read(OLD / f"{name}.wts"), esom.read(OLD / f"{name}.bm")
    np.testing.assert_array_equal(model.vectors, numbers(f"{name}.wts").astype(np.float32))
    assert model.names == ("depth", "mass", "soil=clay", "soil=sand", "soil=silt")
    assert (model.training["epochs"], model.scaler.method) == (4, "z")
    np.testing.assert_array_equal(stored, numbers(f"{name}.bm")[:, 1:])
    np.testing.assert_array_equal(esom.project(model, esom.read(OLD / "wells.csv")), stored)


def test_results_find_their_rows_by_id(run):
    (rows := WELLS.sort_values("mass")[5:]).to_csv("sorted.csv", index=False)
    results = [OLD / name for name in ("map.bm", "wells.cls", "wells.names")]
    run("convert", "sorted.csv", *results, "-o", "out.csv")
    joined = pd.read_csv("out.csv")
    np.testing.assert_array_equal(joined[["row", "column"]], numbers("map.bm")[rows.index, 1:])
    assert joined.class_name.tolist() == rows["class"].tolist()
    assert joined["wells well"].tolist() == rows.well.tolist()


def test_a_mask_and_labels_classify_as_they_did(run):
    run("classify", OLD / "map.bm", "--mask", OLD / "mask.cls", "-o", "found.cls")
    found = esom.read("found.cls")
    np.testing.assert_array_equal(found, numbers("found.cls")[:, 1])
    assert found.styles == {1: ("dry land", (213, 94, 0)), 2: ("wet land", (0, 114, 178))}
    run("label", OLD / "map.wts", OLD / "wells.csv", "--apply", OLD / "labels.json", "-o", "l.csv")
    assert pd.read_csv("l.csv").label.tolist() == WELLS["class"].tolist()
    esom.write(esom.read_labels(OLD / "labels.json"), "labels.json")
    assert json.loads(Path("labels.json").read_text()) == json.loads(
        (OLD / "labels.json").read_text()
    )


def test_regions_and_snapshots_still_serve(run):
    mask = esom.mask(esom.read(OLD / "map.wts"), regions=esom.read(OLD / "regions.json"))
    assert np.flatnonzero(mask.numbers).tolist() == [0, 1, 2, 6, 7, 8]
    assert mask.styles[1] == ("upper left", (1, 2, 3))
    maps = OLD / "map.e0002.wts", OLD / "map.wts"
    run("animate", *maps, "--cls", OLD / "wells.cls", "-o", "film.gif")
    run("view", *maps, "--data", OLD / "wells.csv", "--mask", OLD / "mask.cls", "-o", "page.html")
    np.testing.assert_allclose(esom.umatrix(esom.read(maps[1])), esom.read(OLD / "map.umx"))
