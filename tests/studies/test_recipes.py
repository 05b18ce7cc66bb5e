"""The recipes' commands, as printed, and on real files."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
from PIL import Image

import esom

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("name", ["survey", "labels", "embedding", "series"])
def test_a_recipe_draws_its_figure(run, name):
    shutil.copytree(ROOT / "sample_data", "sample_data")
    page = ROOT / "docs" / "recipes" / f"{name}.md"
    printed = [run(*shlex.split(line)) for line in re.findall(r"(?m)^esom (.*)", page.read_text())]
    with Image.open(f"{name}.png") as drawn, Image.open(page.with_suffix(".png")) as shown:
        assert drawn.size == pytest.approx(shown.size, rel=0.05)
    if name == "series":
        assert "Suggested: 4" in printed[1].stdout and "Verdict: structure" in printed[1].stdout


def test_wine(run, corpus):
    wine = corpus / "elmoprimmer__databionics-projects/Project2/wine.lrn"
    run("sweep", wine, "--size", "classic", "--lattice", "hex", "--normalize", "z", "-o", ".")
    report = json.loads(run("embed", "best.wts", wine, "--json", "-o", "xy.csv").stdout)
    assert report["spearman"] > 0.9
    assert list(esom.read("xy.csv").fields()) == ["key", "x", "y"]


def test_the_states_of_an_office_tell_whether_it_is_occupied(corpus):
    office = esom.read(corpus / "LuisM78__Occupancy-detection-data/datatest.txt")
    states = esom.states(office, 2, window=0.05, context="Occupancy")
    counts = esom.profile(office, states, by="Occupancy")["samples"]
    assert (counts["1"][0] + counts["0"][1]) / len(office) > 0.85  # 64% of the rows are vacant


def test_a_stream_has_seasons(corpus):
    days = esom.read(next(corpus.glob("Mthrun__Explainable*/09Originale/*.csv")))
    found = esom.timeline(days, esom.states(days, 4), context="rain", compare=0, shuffles=5)
    assert (found.report["time_unit"], found.report["control"]["verdict"]) == (
        "seconds",
        "structure",
    )
    assert esom.timeline_chart(found).width > 1000
