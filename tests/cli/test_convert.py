import json
from itertools import pairwise
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import esom

DATA = "sample,east,a,b,species\nS3,512.5,1,10,oak\n007,513,,30,ash\n=1+1,514.25,5,,oak\n"


@pytest.fixture(autouse=True)
def files(run):
    Path("data.csv").write_text(DATA)
    Path("map.bm").write_text("%1 2\n%3\n3\t0\t1\n1\t0\t0\n2\t0\t1\n")
    Path("found.cls").write_text("%2\n%4\tvalley\t0\t0\t0\n2\t4\n1\t0\n")
    Path("data.names").write_text("%3\n2\ttwo\n3\tthree\n1\tone\n")


def test_results_are_joined_by_key(run):
    assert "by row numbers" in run("convert", "map.bm", "data.csv", "-o", "-", status=1).stderr
    run("convert", "data.csv", "--key", "sample", "-o", "keyed.csv")
    result = run("convert", "map.bm", "keyed.csv", "data.names", "found.cls", "-o", "-")
    assert result.stdout == (
        "key,sample,east,a,b,species,row,column,name,class,class_name\n"
        "1,S3,512.5,1,10,oak,0,0,one,0,0\n"
        "2,007,513,,30,ash,0,1,two,4,valley\n"
        "3,'=1+1,514.25,5,,oak,0,1,three,,\n"
    )
    assert "found.cls lacks 1 of the 3 rows" in result.stderr


def test_long_integers_keep_their_digits(run):
    text = "key,barcode,x\n1,1700000000123456789,0.5\n2,1700000000123456790,1\n"
    assert run("convert", "-", "-o", "-", stdin=text).stdout == text


def test_keys_of_other_rows_are_refused(run):
    Path("other.cls").write_text("%1\n99\t1\n")
    assert (
        "key 99 is of another"
        in run("convert", "data.csv", "other.cls", "-o", "-", status=1).stderr
    )


def test_text_stays_text_in_a_workbook(run):
    run("convert", "data.csv", "-o", "out.xlsx")
    sheet = openpyxl.load_workbook("out.xlsx").active
    assert [(cell.value, cell.data_type) for cell in sheet["B"][2:]] == [
        ("007", "s"),
        ("=1+1", "s"),
    ]
    assert [cell.value for cell in sheet["D"]] == ["a", 1, None, 5]


def test_through_every_format_and_back(run):
    names = ["data.csv", "a.xlsx", "b.parquet", "c.tsv.gz", "d.csv", "e.parquet"]
    for source, target in pairwise(names):
        run("convert", source, "-o", target)
    back = pd.read_parquet("e.parquet").drop(columns="key")
    pd.testing.assert_frame_equal(back, pd.read_csv("data.csv"), check_dtype=False)


def test_text_goes_beside_a_lrn_and_replaces_nothing(run):
    run("convert", "data.csv", "--ignore", "east", "-o", "new.lrn")
    start = "% 3\n% 4\n% 9\t0\t1\t1\n% Key\teast\ta\tb\n1\t512.5"
    assert Path("new.lrn").read_text().startswith(start)
    header = "%3\n%0\t0\t150\t150\t155\n%1\tash\t213\t94\t0\n%2\toak\t0\t114\t178\n"
    assert Path("new.cls").read_text() == header + "1\t2\n2\t1\n3\t2\n"
    assert esom.read("new.names").names.tolist() == ["S3", "007", "=1+1"]
    assert "found.cls: it would" in run("convert", "data.csv", "-o", "found.lrn", status=1).stderr
    assert "valley" in Path("found.cls").read_text()


@pytest.mark.parametrize("bm", [["map.bm"], []])
def test_gaps_are_filled_in_original_units(run, bm):
    scaler = esom.Scaler.fit({"b": [0, 40], "a": [0, 8]}, "range")
    weights = np.array([[[0.125, 0.125], [0.5, 0.5]]])
    esom.write(esom.Map(esom.Grid(1, 2), weights, columns=scaler.names, scaler=scaler), "m.wts")
    run("convert", "data.csv", "-o", "keyed.csv")
    run("convert", "keyed.csv", *bm, "--fill", "m.wts", "-o", "out.csv")
    filled = pd.read_csv("out.csv")[["east", "a", "b"]]
    assert filled.to_numpy().tolist() == [[512.5, 1, 10], [513, 4, 30], [514.25, 5, 20]]


def test_a_missing_category_is_filled_with_the_likeliest_level():
    data = {"x": [0.5, 1.5, 2.5, 3.5], "site": ["a", "b", "", "a"], "y": [0.5] * 4}
    scaler = esom.Scaler.fit(data, weights={"site": 1})
    model = esom.Map(
        esom.Grid(1, 1), np.array([[[1, 1, 0.3, 0.7]]]), "euclidean", scaler.names, scaler
    )
    assert esom.join(data, fill=model).categories["site"].tolist() == ["a", "b", "b", "a"]


def test_heights_give_a_row_for_each_neuron(run):
    Path("a.umx").write_text("%2 1\n0.5\n1\n")
    assert (
        run("convert", "a.umx", "-o", "-").stdout == "key,row,column,height\n0,0,0,0.5\n1,1,0,1\n"
    )


@pytest.mark.parametrize(
    "arguments",
    [
        "data.csv -o data.csv",
        "data.csv -o out.wts",
        "data.csv -o out.cvs",
        "map.bm --key a -o out.csv",
    ],
)
def test_bad_usage(run, arguments):
    run("convert", *arguments.split(), status=2)
    assert Path("data.csv").read_text() == DATA and not list(Path().glob("out*"))


def test_info(run):
    def info(*arguments):
        return json.loads(run("info", *arguments, "--json").stdout)

    esom.write(esom.Map(esom.Grid(2, 3, "planar"), np.zeros((2, 3, 4))), "m.wts")
    assert info("data.csv").items() >= {"format": "csv", "count": 3, "dimensions": 3}.items()
    assert info("map.bm").items() >= {"format": "bm", "count": 3, "rows": 1, "columns": 2}.items()
    assert info("m.wts").items() >= {"rows": 2, "dimensions": 4, "topology": "planar"}.items()
    assert info("m.wts", "--topology", "toroid")["topology"] == "toroid"
    assert "valley" in run("info", "found.cls").stdout
    assert (
        run("info", "absent.lrn", status=1).stderr
        == "Error: absent.lrn: No such file or directory\n"
    )
