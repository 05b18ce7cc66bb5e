"""Users' tables, as they come."""

import bz2
import datetime
import gzip
import io
import lzma
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest

import esom

CLEAN = "Größe,mass,n\n1.5,-0.25,1200\n2.75,,7\n-3,1234.5,9\n"
VALUES = [[1.5, -0.25, 1200], [2.75, np.nan, 7], [-3, 1234.5, 9]]
COLUMNS = ("Größe", "mass", "n")
FRAME = pd.DataFrame(VALUES, columns=COLUMNS)
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
FORMS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": GERMAN,
    "grouped digits": GERMAN.replace("1234", "1.234").replace("1200", "1.200"),
    "quoted grouped digits": CLEAN.replace("1234.5", '"1,234.5"'),
    "quoted decimal commas": FRAME.to_csv(index=False, decimal=","),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned": FRAME.to_string(index=False),
    "spaces after commas": CLEAN.replace(",", ", "),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "unicode text": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "windows": GERMAN.replace("\n", "\r\n").encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "zstd": pa.compress(CLEAN.encode(), "zstd", asbytes=True),
    "title": f"Survey of March, 2024\n\n{CLEAN}",
    "padded title": f"Survey 2024,,\n,,\n{CLEAN}",
    "sep line": f"sep=;\n{GERMAN}",
    "comments": f"# by hand\n{CLEAN}# end\n",
    "numpy's header": f"# {CLEAN}",
    "units": CLEAN.replace("n\n", "n\n[cm],[g],\n"),
    "bare units": CLEAN.replace("n\n", "n\ncm,g,pieces\n"),
    "empty rows": CLEAN.replace("\n", "\n\n,,\n"),
    "empty columns": CLEAN.replace("\n", ",,\n"),
    "rows end in a delimiter": CLEAN.replace("\n", ",\n").replace("n,", "n"),
    "quoted": FRAME.to_csv(index=False, quoting=1),
    "pandas' index": FRAME.to_csv(),
    "pandas' index twice": pd.read_csv(io.StringIO(FRAME.to_csv())).to_csv(),
    "R's write.csv": FRAME.set_axis(list("123")).to_csv(quoting=2, na_rep="NA"),
    "R's write.table": FRAME.set_axis(list("123")).to_csv(sep=" ", index_label=False, na_rep="NA"),
    "total": "id," + CLEAN.replace("\n", "\n{},").format(1, 2, 3, "Total") + "1.25,1234.25,1216\n",
    "minus sign": CLEAN.replace("-", "\N{MINUS SIGN}"),
    **{word: CLEAN.replace(",,", f",{word},") for word in ("NA", "n/a", "?", "NULL", "-", "#N/A")},
}


@pytest.fixture
def read(tmp_path):
    def read(content, name="DATA.CSV", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return esom.read(tmp_path / name, **options)

    return read


def assert_clean(table):
    np.testing.assert_array_equal(table.values, VALUES)
    assert (table.columns, table.keys.tolist(), table.categories) == (COLUMNS, [1, 2, 3], {})


@pytest.mark.parametrize("form", FORMS)
def test_ordinary_files(read, form):
    assert_clean(read(FORMS[form]))


def test_a_header_may_start_like_parquet(read):
    assert read("PAR1,PAR2\n1,2\n").columns == ("PAR1", "PAR2")


def test_without_a_header(read):
    table = read(CLEAN.split("\n", 1)[1])
    np.testing.assert_array_equal(table.values, VALUES)
    assert table.columns is None


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("id,400,402\n1,5,6\n2,7,8\n", ("400", "402")),
        ("country,2019,2020\nA,0.5,6\nB,7,8\n", ("2019", "2020")),
        (pd.DataFrame(np.full((12, 2), 0.5)).to_csv(index=False), ("0", "1")),
        ("a,1,2\nb,5.5,6\nc,7,8\n", None),
        ("1,2,3\n5.5,6,1\n", None),
    ],
)
def test_headers_of_numbers(read, text, columns):
    assert read(text).columns == columns


@pytest.mark.parametrize(
    ("text", "message", "options", "expected"),
    [
        (
            "a;b\n1,234;5\n2,500;6\n",
            "line 2: .*--decimal",
            {"decimal": ","},
            [[1.234, 5], [2.5, 6]],
        ),
        (
            "a;b\n1,234;5\n2,500;6\n",
            "line 2: .*--decimal",
            {"decimal": "."},
            [[1234, 5], [2500, 6]],
        ),
        ("a;b\n1.250;5\n950;6\n", "line 2: .*--decimal", {"decimal": ","}, [[1250, 5], [950, 6]]),
        ('a,b\n"1,250",5\n', "line 2: .*--decimal", {"decimal": "."}, [[1250, 5]]),
        ("x\n1,5\n2,25\n", "line 1: .*--decimal", {"decimal": ","}, [[1.5], [2.25]]),
        (
            "a,b\n1,<0.5\n2,<0.5\n",
            "line 2: .*--missing",
            {"missing": "<0.5", "use": "a,b"},
            [[1, np.nan], [2, np.nan]],
        ),
        (
            "a,b\n1,2\n3,x\n5,6\n",
            "line 3: column 'b': 'x' .*--ignore",
            {"ignore": "b"},
            [[1], [3], [5]],
        ),
        ("a,b\n1,inf\n", "line 2: .*--missing", {"missing": "inf", "use": "*"}, [[1, np.nan]]),
        (
            "a,b\n1,2\n".encode("utf-16-le"),
            "line 1: .*--encoding",
            {"encoding": "utf-16-le"},
            [[1, 2]],
        ),
        ("7\n1,2\n3,4\n", "line 1: expected 2 fields", {"skip": 1}, [[1, 2], [3, 4]]),
        ("a,7,1\n1,2,3\n4,5,6\n", "line 1: .*--header", {"header": True}, [[1, 2, 3], [4, 5, 6]]),
    ],
)
def test_doubt_is_refused_and_an_option_settles_it(read, text, message, options, expected):
    with pytest.raises(esom.InputError, match=message):
        read(text)
    np.testing.assert_array_equal(read(text, **options).values, expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b,c\n1,2\n3,4,5\n6,7,8\n", "line 2: expected 3 fields, found 2"),
        ("1,2,x\n3,4,5,y\n6,7,8,z\n", "line 1: expected 4 fields, found 3"),
        ("a,b\n1,2\n3,4,5\n6,7\n", "line 3: expected 2 fields, found 3"),
        ("a,b,c\n1.5,2\n3.5,4\n", "line 1: the header has 3 names"),
        ("a,b\n1.5,2,3\n3.5,4,5\n", "line 1: the header has 2 names"),
        ("key,a\n1,2\n1,3\n", "line 3: key 1 is repeated from line 2"),
        ("a,b\n1,2\na,b\n3,4\n", "line 3: column '[ab]': '[ab]' is not a number"),
        ("a,b\n" + "1,\n" * 300 + "1,2\n1,x\n1,3\n", "line 303: column 'b': 'x' is not a number"),
        ('a,b\n1,x\n2,"y\n3,z\n4,w\n', "line 3: a quote opens a field"),
        ('a,b\n1,x\n2,"y\n3,z\n4,"w\n', "line 3: a quote opens a field"),
        ("a,b,c\n", "line 1: no rows of data"),
        *(
            (FORMS[way][:-9], "not a readable compressed")
            for way in ("gzip", "bzip2", "xz", "zstd")
        ),
    ],
)
def test_refusals(read, text, message):
    with pytest.raises(esom.InputError, match=message):
        read(text)


def test_a_number_for_missing_in_any_spelling(read):
    assert np.isnan(read("a,b\n-999,1\n-999.0,2\n", missing=[-999]).values[:, 0]).all()


def test_files_of_other_libraries(read, tmp_path):
    assert_clean(read(FRAME.to_parquet(), "a.parquet"))
    assert_clean(read(gzip.compress(FRAME.to_parquet()), "a.parquet.gz"))
    np.save(tmp_path / "a.npy", np.asfortranarray(VALUES, ">f8"))
    np.testing.assert_array_equal(esom.read(tmp_path / "a.npy"), VALUES)
    np.save(tmp_path / "a.npy", np.array([[{}]]))
    with pytest.raises(esom.InputError, match="Object arrays"):
        esom.read(tmp_path / "a.npy")


def test_workbook_with_cover_title_margin_and_dates(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Data")
    for row in ["Survey"], [], [*COLUMNS, "when", "code"]:
        sheet.append([None, *row])
    for day, row in enumerate(VALUES, 1):
        cells = [None if x != x else x for x in row]
        sheet.append([None, *cells, datetime.date(2024, 3, day), f"00{day}"])
    book.save(path := tmp_path / "a.XLSX")
    for options in {}, {"sheet": "Data"}, {"sheet": 2}:
        assert_clean(table := esom.read(path, **options))
    assert [column[0] for column in table.extras.values()] == ["2024-03-01", "001"]
    with pytest.raises(esom.SettingsError, match="no sheet 'x', only Sheet, Data"):
        esom.read(path, sheet="x")


@pytest.mark.parametrize(
    "suffix", ["csv", "lrn", "lrn.gz", "csv.bz2", "csv.xz", "npy.zst", "parquet", "xlsx", "npy"]
)
def test_standard_input(run, tmp_path, suffix):
    esom.write(FRAME, path := tmp_path / f"a.{suffix}")
    run("convert", "-", "-o", "b.npy", stdin=path.read_bytes())
    np.testing.assert_array_equal(np.load("b.npy"), VALUES)


def test_the_main_path_imports_little(tmp_path):
    esom.write(np.ones((60_000, 3)), tmp_path / "large.csv")
    esom.write(np.ones((5, 3)), tmp_path / "small.lrn")
    script = """if True:
        import sys, esom
        table = esom.read("small.lrn")
        assert "pyarrow" not in sys.modules
        esom.write(esom.Map(esom.Grid(1, 5), table.values[None]), "m.wts")
        esom.read("large.csv")
        assert not {"pandas", "numba", "chardet", "scipy"} & set(sys.modules)
    """
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


@pytest.mark.parametrize("text", ["a,As\n1,<0.5\n2,< 3\n4,1.5\n", "a;As\n1;<0,5\n2;<3\n4;1,5\n"])
def test_values_under_a_detection_limit(run, text):
    refusal = run("convert", "-", "-o", "-", stdin=text, status=1).stderr
    assert "line 2" in refusal and "--below-limit" in refusal
    read = run("convert", "-", "--below-limit", 0.5, "-o", "-", stdin=text).stdout
    assert read == "key,a,As\n1,1,0.25\n2,2,1.5\n3,4,1.5\n"


def test_measurements_that_are_mostly_one_word_become_no_category(tmp_path):
    path = tmp_path / "data.csv"
    pd.DataFrame({"As": ["n.d."] * 30 + [1.5, 2.5, 0.7], "a": 0.5}).to_csv(path, index=False)
    with pytest.raises(esom.InputError, match=r"line 2.*'n\.d\.' is not a number"):
        esom.read(path)
    assert esom.read(path, missing="n.d.").columns == ("As", "a")
