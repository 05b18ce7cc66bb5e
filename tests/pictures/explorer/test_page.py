"""The commands, and what goes into a page; without a browser."""

import base64
import json
import re
import webbrowser
import zlib
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import esom
from esom.cli import esomana
from esom.pictures.explorer.packing import GAP, pack

ROWS = ["--data", "data.lrn", "--cls", "data.cls", "--names", "data.names"]


def facts_of(path):
    return json.loads(re.search('id="facts">(.*?)</script>', Path(path).read_text())[1])


@given(
    st.lists(st.floats(allow_infinity=False), max_size=60)
    | st.lists(st.decimals(-1e7, 1e7, places=3).map(float) | st.just(np.nan), max_size=60)
)
def test_packing_loses_nothing(numbers):
    block = pack(np.array(numbers, float))
    planes = np.frombuffer(zlib.decompress(base64.b64decode(block.text)), np.uint8)
    codes = planes.reshape(np.dtype(block.type).itemsize, -1).T.copy().view(block.type).ravel()
    if block.scale:
        codes = np.where(codes == GAP, np.nan, (codes + block.offset) / block.scale)
    assert np.array_equal(codes, numbers, equal_nan=True)


def test_the_same_input_gives_the_same_page_through_the_api(files, run, tmp_path):
    files()
    run("view", "map.wts", *ROWS, "-o", "page.html")
    read = {
        name: esom.read(f"data.{end}") for name, end in (("classes", "cls"), ("names", "names"))
    }
    page = esom.view(esom.read("map.wts"), esom.read("data.lrn"), **read)
    assert page.html == Path("page.html").read_text()
    assert str(tmp_path) not in page.html
    assert not re.search("https?:", page.html)


def test_bestmatches_of_other_rows_are_not_joined_to_the_data(files, run):
    files()
    esom.write(esom.read("data.lrn").take(np.arange(20, 90)), "other.lrn")
    result = run("view", "map.wts", "--data", "other.lrn", "--bm", "map.bm", "-o", "page.html")
    assert "so the data is projected" in result.stderr
    assert "70 rows" in facts_of("page.html")["summary"]


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("map.wts --mask data.cls", 1, "a mask for 240 neurons"),
        ("map.wts --mask data.cls --regions r.json", 2, "not from both"),
        ("map.wts small.e0001.wts", 1, "made on 4 x 5 neurons"),
        ("small.e0001.wts --cls data.cls", 2, "give --data or --bm"),
        ("small.e0001.wts --bm map.bm", 1, "made on 20 x 30 neurons"),
        ("map.wts --umx small.umx", 1, "4 x 5 heights"),
        ("small.umx --data data.lrn", 2, "heights cannot place"),
        ("map.wts --radius 2", 2, "for the P-matrix"),
        ("map.wts --values-mb -1", 2, "0 MB or more"),
    ],
)
def test_refusals_leave_no_page(files, run, arguments, status, cause):
    files()
    small = esom.train(esom.read("data.lrn"), rows=4, columns=5, epochs=1)
    esom.write(small, "small.e0001.wts")
    esom.write(esom.umatrix(small), "small.umx")
    assert cause in run("view", *arguments.split(), "-o", "page.html", status=status).stderr
    assert not Path("page.html").exists()


@pytest.fixture
def launch(monkeypatch):
    opened = []
    monkeypatch.setattr(webbrowser, "open", lambda url: opened.append(url) or True)
    monkeypatch.setattr("sys.platform", "linux")
    for name in "DISPLAY", "WAYLAND_DISPLAY":
        monkeypatch.delenv(name, raising=False)
    return lambda *files: (CliRunner().invoke(esomana.command, list(map(str, files))), opened)


def test_esomana_takes_files_in_any_order(files, run, launch, monkeypatch):
    files()
    run("mask", "map.wts", "--bm", "map.bm", "--cls", "data.cls", "-o", "mask.cls")
    run("view", "map.wts", *ROWS, "--mask", "mask.cls", "-o", "page.html")
    names = ["mask.cls", "data.names", "map.bm", "data.cls", "map.wts", "data.lrn"]
    page = Path("map.esomana.html").resolve()

    result, opened = launch(*names)
    assert (result.stdout, opened) == (f"{page}\n", [])
    assert page.read_bytes() == Path("page.html").read_bytes()

    monkeypatch.setenv("DISPLAY", ":0")
    result, opened = launch(*names[::-1])
    assert (result.stdout, opened) == ("", [page.as_uri()])
    assert page.read_bytes() == Path("page.html").read_bytes()


@pytest.mark.parametrize(
    ("names", "cause"),
    [("a.lrn a.bm", "must be a map"), ("a.wts b.wts", "two maps"), ("a.wts a.lrn b.csv", "--data")],
)
def test_esomana_does_not_guess(run, launch, names, cause):
    result, _ = launch(*names.split())
    assert result.exit_code == 2 and cause in result.stderr


def test_esomana_opens_the_files_of_other_programs(run, launch, corpus):
    hepta = corpus / "ckafi__Umatrix.jl"
    assert launch(*hepta.glob("Hepta.*"))[0].exit_code == 0
    assert "212 rows" in facts_of("Hepta.esomana.html")["summary"]
    somoclu = corpus / "peterwittek__somoclu" / "generated" / "Hepta_20x30_toroid.wts"
    assert launch(hepta / "Hepta.cls", somoclu)[0].exit_code == 0
    assert len(facts_of("Hepta_20x30_toroid.esomana.html")["labels"]["styles"]) == 7
