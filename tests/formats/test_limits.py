import gzip
import tracemalloc

import numpy as np
import openpyxl
import pytest

import esom
from esom.ingest.source import open_bytes
from esom.storage import limits


def npy(path):
    with path.open("wb") as file:
        header = {"descr": "<f8", "fortran_order": False, "shape": (10**9, 10**5)}
        np.lib.format.write_array_header_1_0(file, header)


def sheet(path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(path)


def text(content):
    return lambda path: path.write_text(content)


@pytest.mark.parametrize(
    ("name", "make", "message"),
    [
        ("a.lrn", text("%99999999999\n%2\n1\t2\n"), "line 1: 99,999,999,999 rows are more"),
        ("a.lrn", text("%1\n%99999999\n1\t2\n"), "columns are more than the limit"),
        ("a.lrn", text("%1000000000\n%100000\n1\t2\n"), "of memory"),
        ("a.wts", text("%100000 100000\n%3\n"), "line 1: a map has 1 to 25,000,000 neurons"),
        ("a.wts", text("%5000 5000\n%100000\n"), "of memory"),
        ("a.npy", npy, "of memory"),
        ("a.xlsx", sheet, "of memory"),
        (
            "a.csv.gz",
            lambda p: p.write_bytes(gzip.compress(b"1" * 10**6) * 5000),
            "line 1: a line longer",
        ),
    ],
)
def test_refused_before_allocating(tmp_path, name, make, message):
    make(tmp_path / name)
    tracemalloc.start()
    try:
        with pytest.raises(esom.InputError, match=message):
            esom.read(tmp_path / name)
        assert tracemalloc.get_traced_memory()[1] < 100e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("row", [b"1,2\n", b"\n"])
def test_a_gzip_bomb(tmp_path, row):
    (tmp_path / "a.gz").write_bytes(gzip.compress(b"1,2\n" + row * (10**6 // len(row))) * 2000)
    with (
        pytest.raises(esom.InputError, match="expands over"),
        open_bytes(tmp_path / "a.gz") as file,
    ):
        for _ in range(500):  # of 2,000; the library reads ahead
            file.read(10**6)


@pytest.mark.parametrize("row", [b"1,2\n", b"1," + b"text" * 500 + b"@\n"], ids=["numbers", "text"])
def test_rows_that_outgrow_the_memory(tmp_path, monkeypatch, row):
    monkeypatch.setattr(limits, "memory", lambda: 4e6)
    rows = (row.replace(b"@", b"%d" % at) for at in range(4 * 10**6 // len(row)))
    (tmp_path / "a.csv").write_bytes(b"".join(rows))
    with pytest.raises(esom.InputError, match="of memory"):
        esom.read(tmp_path / "a.csv")
