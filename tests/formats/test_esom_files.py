"""The six ESOM formats: what we write, other programs' dialects, and refusals."""

import csv
import io
import re
from dataclasses import replace

import numpy as np
import pytest

import esom
from esom.core import java
from tests.formats.samples import SAMPLES, plain

NAMES = ["data.lrn", "data.cls", "mask.cls", "data.names", "map.wts", "map.bm", "map.umx"]


def written(value, path):
    esom.write(value, path)
    return path.read_bytes().decode()


def read(tmp_path, name, text, reader=esom.read, **options):
    (tmp_path / name).write_text(text)
    return reader(tmp_path / name, **options)


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("data.lrn", "% 4\n% 5\n% 9\t1\t1\t1\t3\n% Key\tGröße\tmass\\_in\\_g\tcount\tclass\n"
         "3\t1.5\t-2.25\t1000\t1\n7\t0.125\tNaN\t7\t2\n"),
        ("data.cls", "%4\n%0\t0\t150\t150\t155\n%1\tKöln,\\_Süd\t1\t2\t3\n"
         "%2\tb\\_c\t0\t255\t7\n3\t1\n"),
        ("mask.cls", "%6\n%0\tNO_CLASS(map:2x3)\t255\t255\t255\n"),
        ("data.names", "%4\n3\ta\\_b\n"),
        ("map.bm", "%2 3\n%4\n3\t0\t0\n7\t1\t2\n900\t0\t2\n12\t1\t0\n"),
        ("map.umx", "%2 3\n1.1"),
    ],
)  # fmt: skip
def test_layout_suits_other_programs(tmp_path, name, start):
    text = written(SAMPLES[name], tmp_path / name)
    assert text.startswith(start)
    assert text.endswith("\n") and not re.search(r"\r|[ \t]\n|\n#", text)


def test_wts_starts_with_javas_comments_and_has_short_digits(tmp_path):
    settings = {"algorithm": "kbatch", "epochs": 5, "kernel": "epanechnikov", "threads": 7}
    settings |= {"radius_cooling": "lead", "start_radius": 24.0, "end_radius": np.float32(1)}
    model = esom.Map(esom.Grid(1, 2), np.float32([[[0.1, 1], [-2.5e-9, 3]]]), training=settings)
    text = written(model, tmp_path / "m.wts")
    assert text.startswith(
        "# a = databionics.esom.train.KBatchSOM\n# e = 5\n"
        "# g = databionics.esom.grid.ToroidEuclideanGrid\n# d = euc\n"
        "# n = databionics.esom.neighborhood.EpanechicovNeighborhood\n"
        "# rc = databionics.esom.cooling.CenterCooling (24->1)\n# esom.format = 2\n"
    )
    assert text.endswith("\n%1 2\n%2\n%1\t1\n0.1\t1\n-2.5e-9\t3\n")
    assert "threads" not in text


def test_java_spellings_are_of_our_choices():
    from esom.training import choices

    for name in "ALGORITHMS", "STARTS", "KERNELS", "COOLINGS":
        assert set(getattr(java, name)) <= set(getattr(choices, name))


def spreadsheet(text, delimiter, quoting=csv.QUOTE_MINIMAL):
    rows = [line.split("\t") for line in text.splitlines()]
    width, saved = max(map(len, rows)), io.StringIO()
    if delimiter == ";":
        rows = [[re.sub(r"^(-?\d+)\.", r"\1,", cell) for cell in row] for row in rows]
    padded = (row + [""] * (width - len(row)) for row in rows)
    csv.writer(saved, delimiter=delimiter, quoting=quoting).writerows(padded)
    return saved.getvalue().encode("cp1252")


EDITS = {
    "notepad": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "unicode text": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "old mac": lambda text: text.replace("\n", "\r").encode(),
    "blank lines": lambda text: text.replace("\n", "\n\n").encode(),
    "title": lambda text: f"My data\n\n{text}".encode(),
    "no last line end": lambda text: text.rstrip().encode(),
    "trailing blanks": lambda text: text.replace("\n", " \t\n").encode(),
    "saved with tabs": lambda text: spreadsheet(text, "\t"),
    "saved with commas": lambda text: spreadsheet(text, ","),
    "saved with semicolons": lambda text: spreadsheet(text, ";"),
    "all quoted": lambda text: spreadsheet(text, "\t", csv.QUOTE_ALL),
}


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("name", NAMES)
def test_after_an_editor_or_a_spreadsheet(tmp_path, name, edit):
    path = tmp_path / name.upper()
    path.write_bytes(EDITS[edit](written(SAMPLES[name], path)))
    assert plain(esom.read(path)) == plain(SAMPLES[name])


LRN = "%3\n%3\n%9\t1\t1\n%Key\ta\tb\n"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.lrn", LRN + "1\t1\t2\n2\t3\t4\n", "line 6: the file ends after 2 of the 3 rows"),
        ("a.lrn", LRN + "1\t1\t2\n2\t3\n3\t5\t6\n", "line 6: expected 3 fields, found 2"),
        ("a.lrn", LRN + "1\t1\t2\t9\n2\t3\t4\n3\t5\t6\n", "line 5: expected 3 fields, found 4"),
        ("a.lrn", LRN + "1\t1\t2\n2\t\t3\t4\n3\t5\t6\n", "line 6: expected 3 fields, found 4"),
        ("a.lrn", LRN + "1\t1\t2\n\n2\tx\t4\n3\t5\t6\n", "line 7: column 'a': 'x' is not a number"),
        ("a.lrn", LRN + "1\t1\t2\n2\t3\t4\n1\t5\t6\n", "line 7: key 1 is repeated from line 5"),
        ("a.lrn", LRN + "1\t1\t2\n2.5\t3\t4\n3\t5\t6\n", "line 6: .* not a whole number"),
        ("a.lrn", LRN + "1\t1\t2\n" * 4, "line 8: more than the 3 rows"),
        ("a.lrn", "%1\n%3\n%9\t1\n1\t2\t3\n", "line 3: expected a type for each of the 3"),
        ("a.lrn", "", "line 1: the file is empty"),
        ("a.cls", "%2\n1\t1\n1\t2\n", "line 3: key 1 is repeated"),
        ("a.cls", "%2\n1\t1\n2\t2.5\n", "line 3: class 2.5 is not a whole number"),
        ("a.cls", "%1\n%1\tred\t256\t0\t0\n1\t1\n", "line 2: .* from 0 to 255"),
        ("a.names", "%3\n1\ta\n2\tb\n", "line 3: the file ends after 2"),
        ("a.bm", "%2 3\n%2\n1\t0\t0\n2\t2\t0\n", "line 4: row 2, column 0 is outside"),
        ("a.bm", "%2 3 1\n%1\n1\t0\t1\n", "line 3: .* counted from 1"),
        ("a.umx", "%2 2\n1\t2\n3\tNaN\n", "line 3: column 2: the height is missing"),
        ("a.wts", "%1 2\n%2\n1\t2\n3\t\n", "line 4: column 2: the weight is missing"),
        ("a.wts", "%2\n%1\n1\n2\n", "line 1: expected the map's rows and columns"),
        ("a.wts", "# esom.format = 3\n%1 1\n%1\n1\n", "line 1: format 3 needs a newer esom"),
        ("a.wts", "# esom.format = 3\n%new layout\n", "line 1: format 3 needs a newer esom"),
        ("a.wts", '# esom.columns = ["a", "b"]\n%1 1\n%1\n1\n', "line 1: this describes 2"),
        ("a.wts", '# esom.distance = "other"\n%1 1\n%1\n1\n', "line 1: unknown distance 'other'"),
        ("a.wts", "<html>\n", r"line 1: not an ESOM \.wts file"),
    ],
)
def test_faults_name_file_line_and_cause(run, tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    result = run("convert", name, "-o", "out.csv", status=1)
    assert re.fullmatch(f"Error: {name}, {message}.*\n", result.stderr)
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_a_file_of_another_kind_is_refused(tmp_path):
    with pytest.raises(esom.InputError, match=r"a \.cls file holds classes, but data must go"):
        read(tmp_path, "a.cls", "%1\n1\t1\n", esom.read_table)


@pytest.mark.parametrize(
    "text", ["1\t2\t\t4\n5\t6\t7\t8\n", "%2\n%4\n%1\t1\t1\t1\n1\t2\t\t4\n5\t6\t7\t8\n"]
)
def test_case_7_a_blank_cell_is_missing_and_nothing_shifts(tmp_path, text):
    np.testing.assert_array_equal(read(tmp_path, "a.txt", text), [[1, 2, np.nan, 4], [5, 6, 7, 8]])


def test_case_1_bestmatches_keep_the_keys(run, tmp_path):
    (tmp_path / "a.lrn").write_text(LRN + "3\t1\t2\n7\t3\t4\n900\t5\t6\n")
    run("train", "a.lrn", "-o", "m", "--rows", 4, "--columns", 5, "--epochs", 2)
    assert np.loadtxt("m.bm", comments=["%", "#"])[:, 0].tolist() == [3, 7, 900]


def test_topology_of_a_foreign_map(tmp_path, caplog):
    caplog.set_level("INFO", "esom")
    row, column = np.mgrid[:12, :16] * 2 * np.pi / np.array([12, 16])[:, None, None]
    shapes = {
        "planar": [row, column],
        "toroid": [f(x) for f in (np.sin, np.cos) for x in (row, column)],
    }
    for topology, planes in shapes.items():
        rows = np.stack(planes, -1).reshape(12 * 16, -1)
        np.savetxt(path := tmp_path / "m.wts", rows, header=f"12 16\n{len(planes)}", comments="%")
        assert esom.read(path).grid.topology == topology
        assert f"look {topology}" in caplog.text
    assert esom.read(path, topology="planar").grid.topology == "planar"


def test_wts_of_r(tmp_path):
    model = read(tmp_path, "r.wts", "%\t1\t2\t0\n%\t2\n%\t9\t1\t1\t1\n%\ta\tb\n1\t2\n3\t4\n")
    assert (model.grid, model.columns) == (esom.Grid(1, 2, "planar"), ("a", "b"))


def test_a_mask_knows_its_map_and_lists_every_neuron(tmp_path):
    sparse = esom.Classes(np.array([4]), np.array([2]), shape=(2, 3))
    assert written(sparse, tmp_path / "m.cls").endswith("\n0\t0\n1\t0\n2\t0\n3\t0\n4\t2\n5\t0\n")
    with pytest.raises(esom.InputError, match="line 1: a mask for 2 x 3"):
        esom.read_mask(tmp_path / "m.cls").as_mask((3, 2))


def test_a_foreign_mask_may_be_sparse_but_not_cut(tmp_path):
    mask = read(tmp_path, "m.cls", "%6\n1\t1\n4\t2\n", esom.read_mask)
    assert mask.as_mask((2, 3)).tolist() == [[0, 1, 0], [0, 2, 0]]
    with pytest.raises(esom.InputError, match="truncated"):
        read(tmp_path, "m.cls", "%6\n0\t1\n1\t2\n", esom.read_mask)


def test_somoclus_row_numbers_are_never_joined_as_keys(run, tmp_path):
    (tmp_path / "s.bm").write_text("%2 3\n%3\n0 0 0\n1 0 1\n2 1 2\n")
    (tmp_path / "a.cls").write_text("%3\n1\t5\n2\t6\n3\t7\n")
    esom.write(replace(SAMPLES["map.wts"], grid=esom.Grid(2, 3)), "m.wts")
    joined = run("convert", "s.bm", "a.cls", "-o", "-")
    assert joined.stdout == "key,row,column,class\n1,0,0,5\n2,0,1,6\n3,1,2,7\n"
    assert "somoclu" in joined.stderr
    run("mask", "m.wts", "--bm", "s.bm", "--cls", "a.cls", "-o", "mask.cls")
    assert esom.read("mask.cls").numbers[[0, 1, 5]].tolist() == [5, 6, 7]
    assert (
        "somoclu" in run("classify", "s.bm", "--mask", "mask.cls", "-o", "b.cls", status=1).stderr
    )
    run("convert", "a.cls", "s.bm", "-o", "keyed.bm")
    assert (tmp_path / "keyed.bm").read_text() == "%2 3\n%3\n1\t0\t0\n2\t0\t1\n3\t1\t2\n"
    (tmp_path / "s.bm").write_text("%2 3\n%3\n0\t0\t0\n1\t0\t1\n2\t1\t2\n")  # with tabs by now
    assert "neighbour" in run("convert", "s.bm", "a.cls", "-o", "-", status=1).stderr
