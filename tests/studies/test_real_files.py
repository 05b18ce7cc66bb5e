"""Sweeps, layouts and states on real files."""

import json

import esom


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
