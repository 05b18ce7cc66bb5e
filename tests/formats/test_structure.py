"""Headers, footers, ids and codes, told by structure. Each must give the clean table's result."""

import re
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import esom
from esom.core.choices import SNAPSHOT_NAME

N = 30
RANDOM = np.random.default_rng(0)
VALUES = RANDOM.normal(20, 3, (N, 3)).round(2)
FRAME = pd.DataFrame(VALUES, columns=list("abc"))
BODY = "".join(f"S{n},{a},{b},{c}\n" for n, (a, b, c) in enumerate(VALUES))
NAMES = "site,a,b,c\n"
SMALL = "--rows", 4, "--columns", 5, "--epochs", 2


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("structure") / "table"

    def read(content, **options):
        content = content.to_csv(index=False) if isinstance(content, pd.DataFrame) else content
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return esom.read_table(path, **options)

    return read


def summary(name, numbers):
    return ",".join([name, *(f"{number:.2f}" for number in numbers)]) + "\n"


@pytest.mark.parametrize(
    "header",
    [
        NAMES + "Where was it?,How long?,How wide?,How deep?\n",
        NAMES + "Method,ICP,ICP,XRF\nUnit,ppm,ppm,%\n",
        NAMES + "Unit,ppb,ppm,%\nLeast,2,0.5,0.01\nMethod,INAA,ICP,XRF\n",
        NAMES + ",ppm,ppm,ppm\nDETECTION,0.01,0.5,1\n",
        ",Size,Size,Depth\n" + NAMES,
        "#" + NAMES + "#-,cm,cm,m\n",
        "# made in March, by hand, on site, twice\n" + NAMES,
        "# " + NAMES + "name,cm,cm,m\n",
        "TOA5,mast,logger,4711,v32,hourly\n" + NAMES + "TS,m/s,%,°C\n,Avg,Smp,Avg\n",
        NAMES + "-,-,-,-\n",
        NAMES + "----,--,--,--\n",
        ",a,b,c\n,left,left,right\nbird,,,\n",
    ],
)
def test_several_header_rows(read, header):
    table = read(header + BODY)
    assert table.columns == ("a", "b", "c")
    np.testing.assert_array_equal(table.values, VALUES)


def test_titles_after_a_hash_between_blanks(read):
    assert read(f"# {NAMES}{BODY}".replace(",", " ")).columns == ("a", "b", "c")
    rows = FRAME.to_csv(index=False, header=False, sep=" ")
    assert read(f"# Station Kiel\n# a b c\n# cm g s\n{rows}").columns == ("a", "b", "c")
    assert read(f"# Station Kiel\n{rows}").columns is None


def test_titles_that_are_numbers_as_r_writes_them(read):
    text = '"2001" "2004" "2011"\n' + BODY.replace("S", "").replace(",", " ")
    assert read(text).columns == ("2001", "2004", "2011")
    assert read(f"17,23,19\n{BODY}").columns == ("17", "23", "19")


@pytest.mark.parametrize("row", ["S99,n.d.,n.d.,n.d.", "Blank,bdl,n.d.,bdl", "S99,lost,lost,bad"])
def test_a_first_row_of_words_is_data(read, row):
    with pytest.raises(esom.InputError, match=r"line 2: .*--missing"):
        read(f"{NAMES}{row}\n{BODY}")
    assert len(read(f"{NAMES}{row}\n{BODY}", missing=row.split(",")[1:])) == N + 1


@pytest.mark.parametrize(
    "titles", ["land,1990,2005,2010", "Probe,0,2,24", "S,400.5,401.9,403.4", ",17,23,19"]
)
def test_titles_that_are_numbers(read, titles):
    assert read(f"{titles}\n{BODY}").columns == tuple(titles.split(",")[1:])


def test_a_row_that_may_be_either_is_refused(read):
    text = f"Blank,20.5,19.5,21.5\n{BODY}"
    with pytest.raises(esom.InputError, match=r"line 1: .*--no-header"):
        read(text)
    assert (len(read(text, header=True)), len(read(text, header=False))) == (N, N + 1)
    text = f"{NAMES}Depth,100,200,300\n{BODY}"
    with pytest.raises(esom.InputError, match=r"line 2: .*--header-rows 2"):
        read(text)
    assert [len(read(text, header_rows=count)) for count in (1, 2)] == [N + 1, N]


@pytest.mark.parametrize(
    "footer",
    [
        summary("Mean", VALUES.mean(0)) + summary("SD", VALUES.std(0, ddof=1)),
        summary("", VALUES.sum(0)),
        summary("Moyenne", VALUES.mean(0)) + summary("CV %", [15, 15, 15]),
        summary("Min", VALUES.min(0)) + summary("Max", VALUES.max(0)),
        "\n" + summary("n", [N] * 3) + summary("Total", [1, 2, 3]) + "Source: our own,,,\n",
    ],
)
def test_footers(read, footer):
    np.testing.assert_array_equal(read(NAMES + BODY + footer).values, VALUES)


def test_a_total_under_bare_or_numbered_rows(read):
    total = summary("Total", VALUES.sum(0))
    assert len(read(FRAME.to_csv(index=False) + total.removeprefix("Total,"))) == N
    np.testing.assert_array_equal(read(NAMES + BODY.replace("S", "7") + total).values, VALUES)


@pytest.mark.parametrize("name", ["Control", "SD", "Max", ""])
def test_a_last_row_with_an_odd_name_stays(read, name):
    assert len(read(NAMES + BODY + summary(name, [18.5, 23.1, 20.7]))) == N + 1


def test_a_tiny_table_has_no_footer_by_chance(read):
    assert len(read("n,a,b\ns1,1,2\ns2,2,3\ns3,3,4\nctrl,2,3\n")) == 4


@pytest.mark.parametrize("place", [0, 1, 3])
@pytest.mark.parametrize(
    "ids",
    [
        np.arange(N),
        83732 + np.arange(N) ** 2,
        RANDOM.permutation(N) + 101,
        np.arange(N) + np.resize([10_000, 20_000], N),
    ],
)
def test_ids_by_their_structure(read, ids, place):
    frame = FRAME.copy()
    frame.insert(place, "x", ids)
    for table in read(frame), esom.as_table(frame):
        assert table.columns == ("a", "b", "c") and table.extras["x"].tolist() == ids.tolist()


def test_ids_that_lead_may_be_random_or_repeated(read):
    for ids in RANDOM.integers(10**6, 10**7, N), 101 + np.arange(N) // 3:
        assert read(pd.concat([pd.Series(ids, name="x"), FRAME], axis=1)).columns == ("a", "b", "c")


def test_whole_numbers_that_may_be_ids_are_refused(read):
    frame = FRAME.assign(x=RANDOM.integers(10**6, 10**7, N))
    with pytest.raises(esom.InputError, match="'x' may hold ids"):
        read(frame)
    assert len(read(frame, use="*").names) == 4 and len(read(frame, ignore=4).names) == 3


@pytest.mark.parametrize(
    "first", [2700 + 3 * np.arange(N) ** 2, 150_001 + (np.arange(N) * 7 % N) ** 4]
)
def test_a_sorted_measurement_or_a_price_is_not_dropped_as_ids(read, first):
    frame = pd.concat([pd.Series(first, name="x"), FRAME], axis=1)
    with pytest.raises(esom.InputError, match="'x' may hold ids"):
        read(frame)
    np.testing.assert_array_equal(read(frame, use="*"), frame)


def test_running_numbers_with_a_blank(read):
    assert read(FRAME.assign(x=[*range(501, 510), None, *range(511, 531)])).names == ("a", "b", "c")


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz", "zst"])
def test_snapshots_are_known_under_any_compression(suffix):
    assert re.search(SNAPSHOT_NAME, f"map.e0012.wts.{suffix}")[1] == "0012"


def test_ids_among_columns_in_another_order(read):
    frame = FRAME.assign(x=RANDOM.permutation(N) + 101, site=["p", "q", "r"] * 10)
    for order in permutations(["x", "site", "a"]):
        assert read(frame[[*order, "b", "c"]]).columns == ("a", "b", "c")


@pytest.mark.parametrize("count", [300, 60_000])
def test_a_late_word_matters_only_in_data(read, count):
    frame = pd.DataFrame(
        {"a": np.arange(count) % 97 / 7, "group": [*[1, 2] * (count // 2 - 1), 3, "X"]}
    )
    table = read(frame)
    assert table.extras["group"].tolist() == [*map(str, frame.group)]
    np.testing.assert_array_equal(table, frame[["a"]])
    with pytest.raises(esom.InputError, match=f"line {count + 1}: column 'b': 'X' is not a number"):
        read(frame.set_axis(["a", "b"], axis=1))


def test_words_in_many_columns_are_refused(read):
    frame = pd.DataFrame(np.tile(VALUES, 4), columns=list("abcdefghijkl")).astype(object)
    frame.iloc[4] = "lost"
    with pytest.raises(esom.InputError, match=r"line 6: .*'lost' is not a number"):
        read(frame)
    assert read(frame, missing="lost").values.shape == (N, 12)


def test_columns_that_a_title_sets_aside_stay_as_they_were(read):
    table = read(FRAME.assign(sample=[f"1.{n}" for n in range(N)], label=[1, 2] * 15, d=0.5))
    np.testing.assert_array_equal(table, FRAME.assign(d=0.5))
    assert table.extras["sample"][[1, 10]].tolist() == ["1.1", "1.10"]
    assert table.extras["label"].dtype == np.int64


def test_keys_with_fractions_outlast_the_move_of_the_data(tmp_path):
    np.save(tmp_path / "a.npy", values := np.arange(20.0).reshape(5, 4) + 0.5)
    table = esom.read_table(tmp_path / "a.npy", key=2)
    np.testing.assert_array_equal(table, values[:, [0, 2, 3]])
    np.testing.assert_array_equal(table.extras["column 2"], values[:, 1])


def test_dates_as_numbers_are_no_data(read):
    days = 20240227 + np.array([0, 1, 2, 74, 75]).repeat(6)
    assert read(FRAME.assign(x=days)).columns == ("a", "b", "c")


@given(st.integers(0, 10**6), st.sampled_from([5, 100, 10**4, 10**7]), st.integers(12, 200))
def test_whole_measurements_stay_data(read, seed, top, count):
    values = np.random.default_rng(seed).integers(top, size=(count, 3))
    np.testing.assert_array_equal(read(pd.DataFrame(values, columns=list("abc"))), values)


@pytest.mark.parametrize("titles", [("Year", "MO", "DY", "hr"), ("p", "q", "r", "s")])
def test_a_calendar_is_no_data(read, titles):
    times = pd.date_range("2023-12-29", periods=N, freq="7h")
    parts = dict(zip(titles, (times.year, times.month, times.day, times.hour), strict=True))
    assert read(pd.concat([pd.DataFrame(parts), FRAME], axis=1)).columns == ("a", "b", "c")


def test_small_counts_beside_a_year_are_no_calendar(read):
    houses = {"built": RANDOM.integers(1900, 2020, N), "beds": RANDOM.integers(1, 6, N)}
    frame = pd.DataFrame(houses | {"rooms": RANDOM.integers(3, 12, N), "hour": np.arange(N) % 5})
    assert len(read(frame.sort_values(["built", "beds", "rooms"])).names) == 4


@pytest.mark.parametrize(
    "cells", [["1.1", "1.10", "1.2"], ["1.10", "1.20", "2.35"], ["1.0", "2.25", "-3.0"]]
)
@pytest.mark.parametrize("command", ["convert", "normalize"])
def test_ignored_cells_keep_their_spelling(run, cells, command):
    pd.DataFrame({"a": [0.5, 1.5, 4.5], "visit": cells}).to_csv("a.csv", index=False)
    run(command, "a.csv", "--ignore", "visit", "-o", "b.csv")
    assert pd.read_csv("b.csv", dtype=str).visit.tolist() == cells


def test_units_within_cells_are_refused(read):
    with pytest.raises(esom.InputError, match=r"line 2: column 'b': '\S+ mm' is not a number"):
        read(FRAME.assign(b=FRAME.b.map("{} mm".format)))


def coded(*cells):
    frame = FRAME.copy()
    for row, column, code in cells:
        frame.iloc[row, column] = code
    return frame


@pytest.mark.parametrize(
    "cells",
    [
        [(3, 0, -999)],
        [(3, 0, -9999), (4, 0, -99.9), (5, 2, -9999)],
        [(1, 1, 999), (2, 2, 999)],
        [(1, 1, 9999), (2, 1, 9999), (3, 1, 7777), (4, 1, 7777)],
    ],
)
def test_usual_codes_are_missing(read, cells):
    gaps = coded(*[(row, column, np.nan) for row, column, _ in cells])
    for table in read(coded(*cells)), esom.as_table(coded(*cells)):
        np.testing.assert_array_equal(table, gaps)
        assert set(map(float, table.reading["missing"])) == {code for *_, code in cells}
    np.testing.assert_array_equal(read(coded(*cells), missing="none"), coded(*cells))


def test_keeping_all_numbers_keeps_a_level_called_none(read):
    assert set(read(FRAME.assign(b=["none", "some"] * 15), missing="none").categories["b"]) == {
        "none",
        "some",
    }


def test_other_far_values_that_repeat_are_refused(read):
    frame = coded(*[(row, row % 2, -200) for row in range(6)])
    with pytest.raises(esom.InputError, match=r"--missing -200 .* --missing none"):
        read(frame)
    assert np.isnan(read(frame, missing=-200).values).sum() == 6


@pytest.mark.parametrize(
    ("cells", "code"),
    [([(1, 0, -9), (2, 0, -9)], -9), ([(1, 0, -999), (2, 0, -998), (3, 0, -998)], -998)],
)
def test_a_negative_code_in_one_column_is_refused(read, cells, code):
    with pytest.raises(esom.InputError, match=f"--missing {code} "):
        read(coded(*cells))
    assert np.isnan(read(coded(*cells), missing=code).values).sum() == len(cells)


def test_outliers_and_nines_among_their_like_are_real(read):
    for frame in coded((1, 1, 999)), coded((1, 1, 99), (2, 1, 99), (3, 1, 80)):
        np.testing.assert_array_equal(read(frame), frame)


def test_codes_in_a_file_that_stays_on_disk(tmp_path, monkeypatch):
    monkeypatch.setenv("ESOM_TABLE_MB", "0")
    np.save(tmp_path / "a.npy", coded((3, 0, -999.9)).to_numpy(np.float32))
    table = esom.read_table(tmp_path / "a.npy", stream=True)
    assert np.argwhere(np.isnan(table.values)).tolist() == [[3, 0]]
    assert table.reading == {"missing": ["-999.9"]} and np.load(tmp_path / "a.npy").min() < 0


def test_a_map_remembers_how_its_table_was_read(run):
    frame = FRAME.astype(object).assign(
        ticket=["PC 1", 17, 18] * 10, well=RANDOM.permutation(N) * 3
    )
    frame.loc[2, "a"], frame.loc[3, "b"], frame.loc[4, "c"] = "lost", "<40", -1
    frame.to_csv("a.csv", index=False)
    frame.drop(columns="ticket").assign(new=[1.5, 2.5, "inf"] * 10).to_csv("b.csv", index=False)
    how = "--missing lost --missing -1 --below-limit 0.5 --ignore ticket --key well"
    run("train", "a.csv", *how.split(), *SMALL, "-o", "map")
    for name in "a.csv", "b.csv":
        run("project", "map.wts", name, "-o", "new.bm")
        for part in "keys", "neurons":
            assert (getattr(esom.read("new.bm"), part) == getattr(esom.read("map.bm"), part)).all()
    assert esom.read_table("a.csv", like=esom.read("map.wts"), below_limit=1).values[3, 1] == 40


def test_columns_without_titles_are_remembered_by_place(read):
    model = esom.train(read(FRAME.to_csv(index=False, header=False), use="2-3"), size="classic")
    for frame in FRAME, FRAME[["b", "c"]]:
        table = read(frame.to_csv(index=False, header=False), like=model)
        np.testing.assert_array_equal(table, VALUES[:, 1:])


def test_som_pak(read):
    table = read("# by hand\n3\n#n p q r\n1.5 x 3 red wine\n# more\n4 5 6\n7\t8 9 2 weight=3\n")
    np.testing.assert_array_equal(table, [[1.5, np.nan, 3], [4, 5, 6], [7, 8, 9]])
    assert table.columns == ("p", "q", "r")
    assert table.extras[table.label].tolist() == ["red wine", "", "2"]
    bare = read("2 hexa 1 2 bubble\n1 2\n3 4\n")
    assert (bare.values.tolist(), bare.label, bare.extras) == ([[1, 2], [3, 4]], None, {})
    with pytest.raises(esom.InputError, match="line 4: expected 3 numbers"):
        read("3\n1 2 3\n1 2 3\n1 2\n")
    assert len(read("1\n2\n3\n")) == 3


def test_names_without_a_percent_sign_in_a_lrn(read):
    table = read("%2\n%4\n%9\t0\t1\t1\nid\tx\tp\tq\n0\t40.5\t1\t2\n1\t41.5\t3\t4\n")
    assert (table.columns, table.keys.tolist()) == (("p", "q"), [0, 1])


@pytest.mark.parametrize(
    ("start", "name"),
    [
        (b"% iris\n\n@RELATION iris\n@attribute a real\n@data\n1\n", "ARFF"),
        (b"$TYPE vec\n$XDIM 1\n1 2 a\n", "SOMLib"),
        (b"%%MatrixMarket matrix coordinate real general\n2 2 1\n1 1 5\n", "Matrix Market"),
        (b"+1 1:0.5 7:1\n-1 2:1 3:25\n", "sparse"),
        (b"1 1:0.5 # a\n2 2:1 # b\n", "sparse"),
        (b'[{"a": 1},\n{"a": 2}]', "JSON"),
        (b"<html><table>", "HTML"),
        (b"ARROW1\0\0", "Feather"),
        (b"0:1.5 3:2\n1:1\n", "sparse"),
        (b"\x89HDF\r\n\x1a\n\0", "HDF5"),
        (b"$FL2@(#) SPSS\0", "SPSS"),
        (b"RDX3\nX\n\0\0\0\3", "RData"),
    ],
)
def test_other_formats_are_refused_by_name(read, start, name):
    with pytest.raises(esom.InputError, match=f"{name}.*does not read; "):
        read(start)


def test_times_of_day_are_no_sparse_rows(read):
    assert len(read("1.5 08:30 17:45\n2.5 09:15 18:00\n", header=False)) == 2
