"""What every function of the API shares."""

import inspect
import pickle
from pathlib import Path

import numpy as np
import pytest

import esom

DATA = esom.as_table(np.random.default_rng(0).normal(size=(60, 2)))
MAP = esom.Map(esom.Grid(4, 6), np.random.default_rng(1).normal(size=(4, 6, 2)))
CLASSES = esom.Classes(DATA.keys, DATA.keys % 2 + 1)
MASK = esom.Classes(np.arange(24), np.arange(24) % 2, shape=(4, 6))
# A fitting argument for each parameter that takes a value, by its name.
FITTING = {"data": DATA, "rows": DATA, "map": MAP, "som": MAP, "source": MAP, "classes": CLASSES}
FITTING |= {"mask": MASK, "maps": [MAP], "value": DATA, "path": "out.csv", "outliers": 1}
OTHERS = "like new labels bestmatches names heights regions from_map fill add_to snapshots"
OTHERS += " windows embedding sweep timeline report"
FUNCTIONS = {name: f for name in esom.__all__ if not inspect.isclass(f := getattr(esom, name))}
CASES = [
    (name, parameter)
    for name, function in FUNCTIONS.items()
    for parameter in inspect.signature(function).parameters
    if parameter in {*FITTING, *OTHERS.split()} - {"path", "outliers"}
]


@pytest.mark.parametrize(("name", "parameter"), CASES)
def test_a_path_or_another_value_gets_one_clear_error(name, parameter):
    parameters = inspect.signature(FUNCTIONS[name]).parameters
    needed = [
        n for n, p in parameters.items() if p.default is p.empty and p.kind < p.VAR_POSITIONAL
    ]
    given = {n: FITTING.get(n) for n in needed}
    given |= {
        "mask": {"rows": DATA, "classes": CLASSES},
        "classify": {"map": MAP},
        "umatrix": {"kind": "p", "data": DATA},
        "selection": {"in_class": 1, "classes": CLASSES, "outliers": 1, "map": MAP},
        "render": {"data": DATA},
        "view": {"data": DATA},
        "apply_labels": {"labels": esom.label(MAP, DATA, CLASSES)},
        "inspection_chart": {"report": {}},
    }.get(name, {})
    for wrong in "a.lrn", Path("a.lrn"), MAP.grid, np.zeros((2, 2, 2)):
        with pytest.raises(esom.InputError, match=r"takes .*, not |expected .*, not "):
            FUNCTIONS[name](**given | {parameter: wrong})


def test_the_error_says_what_is_wanted():
    with pytest.raises(
        esom.InputError, match=r"`map` of esom.project takes Map, not 'm.wts'; esom"
    ):
        esom.project("m.wts", DATA)
    with pytest.raises(esom.InputError, match="takes Map, not ndarray"):
        esom.select(DATA, map=MAP.weights, outliers=1)
    with pytest.raises(esom.InputError, match="takes a path, not Table"):
        esom.write("out.csv", DATA)


def test_functions_can_be_sent_to_other_processes():
    assert pickle.loads(pickle.dumps(esom.project)) is esom.project
