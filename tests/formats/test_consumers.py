"""Our files, read by the rules of the programs that take the Java tool's."""

import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import esom


def lines_of(path):
    """Perl and SCGid: tabs and LF, and no comment."""
    text = Path(path).read_bytes().decode()
    assert text.endswith("\n") and not re.search(r"\r|\t\n|\n\n|^#", text, re.M)
    lines = text.split("\n")[:-1]
    header = [line for line in lines if line[0] == "%"]
    assert lines[: len(header)] == header
    return header, [line.split("\t") for line in lines[len(header) :]]


def read_lrn(path):
    header, rows = lines_of(path)
    assert [line[:2] for line in header] == ["% "] * 4  # esomTrain.pl, SCGid
    assert header[3].startswith("% Key\t")  # esomCodonMod.pl
    (count,), (width,), types, names = (line[1:].split() for line in header)  # Java, R
    assert (len(rows), types[0], "%" in header[3][1:]) == (int(count), "9", False)
    assert {len(types), len(names), *map(len, rows)} == {int(width)}
    return np.array(rows, float)


def read_cls(path):
    (count, *classes), rows = lines_of(path)
    assert int(count[1:]) == len(rows)  # esomWrapper.pl
    for place, line in enumerate(classes):
        number, name, *colour = line[1:].split()  # Java
        assert line[1:].split("\t") == [number, name, *colour] and "%" not in name
        assert int(number) == place  # changeClasses.pl
        assert len(colour) == 3 and all(0 <= int(part) <= 255 for part in colour)
    found = {int(key): int(number) for key, number in rows}  # SCGid: two columns
    assert set(found.values()) <= set(range(len(classes)))
    return found


def read_names(path):
    (count,), rows = lines_of(path)  # R takes a second line for a row
    assert int(count[1:]) == len(rows)
    assert not any(re.search(r"[ %]", name) for _, name, *_ in rows)  # Java, SCGid
    return {int(key): texts for key, *texts in rows}


def read_wts(path):
    """Comments are safe only above the data. R wants three % lines, and tabs."""
    lines = Path(path).read_text().splitlines()
    start = next(at for at, line in enumerate(lines) if line[0] != "#")
    size, width, ones = (line.removeprefix("%").split() for line in lines[start : start + 3])
    assert ones == ["1"] * int(width[0])
    rows = [line.split("\t") for line in lines[start + 3 :]]
    return np.array(rows, float).reshape(*map(int, size), len(ones))


def test_a_table_with_awkward_names(run):
    rows = (f"{i + 5},{i % 7},{i * i % 11},cluster {300 + i % 2},S {i} 5%" for i in range(40))
    Path("t.csv").write_text("\n".join(["id,mass in g,GC %,class,sample", *rows]))
    run("convert", "t.csv", "-o", "t.lrn")
    assert read_lrn("t.lrn")[:2].tolist() == [[5, 0, 0], [6, 1, 1]]
    assert len(read_cls("t.cls")) == len(read_names("t.names")) == 40
    assert esom.read("t.lrn").columns == ("mass in g", "GC %")
    assert esom.read("t.cls").names | {esom.read("t.cls").name(1)} == {"cluster 300"}
    assert esom.read("t.names").names[1] == "S 1 5%"


def test_the_files_of_a_session(run):
    samples = Path(__file__).parents[2] / "sample_data"
    run("convert", samples / "new.lrn", "-o", "d.lrn")
    run("train", "d.lrn", "-o", "m", "--rows", 20, "--columns", 30)
    run("cluster", "m.wts", "d.lrn", "-o", "found")
    run("mask", "m.wts", "--bm", "m.bm", "--cls", "found.cls", "-o", "mask.cmx")
    run("classify", "m.bm", "--mask", "mask.cmx", "-o", "again.cls")
    keys = read_lrn("d.lrn")[:, 0].tolist()
    assert [*read_cls("found.cls")] == [*read_cls("again.cls")] == keys
    assert [*read_cls("mask.cmx")] == [*range(600)]  # esomprj goes by the order
    assert np.array_equal(np.float32(read_wts("m.wts")), esom.read("m.wts").weights)
    assert lines_of("m.umx")[0] == ["%20 30"]
    header = [line for line in Path("m.bm").read_text().splitlines() if not line[0].isdigit()]
    assert header[-2:] == ["%20 30", f"%{len(keys)}"]


def test_the_windows_of_contigs_lead_back_to_their_whole_headers(run):
    titles = ["contig_1 length=6000 cov 5.5", "contig_2"]
    bases = "".join(np.random.default_rng(0).choice([*"ACGT"], 6000))
    Path("c.fa").write_text("".join(f">{title}\n{bases}\n" for title in titles))
    run("kmers", "c.fa", "--window", 3000, "-o", "k")
    assert len(read_lrn("k.lrn")) == len(read_cls("k.cls")) == 4
    # getClassFasta.pl; SCGid also wants exactly three columns.
    assert [contig for _, contig in read_names("k.names").values()][::2] == titles


NAME = (
    st.lists(st.sampled_from([*'a1 %"#,é_\\', "pct"]), max_size=8)
    .map("".join)
    .map(str.strip)
    .filter(bool)
)


@given(st.dictionaries(st.integers(0, 40), NAME, min_size=1, max_size=5))
def test_any_name_suits_them_and_comes_back_whole(tmp_path_factory, named):
    folder, keys = tmp_path_factory.mktemp("names"), np.arange(len(named)) + 1
    styles = {number: esom.ClassStyle(name, (1, 2, 3)) for number, name in named.items()}
    esom.write(esom.Classes(keys, np.array([*named]), styles), folder / "a.cls")
    esom.write(esom.Names(keys, {"who": np.array([*named.values()], object)}), folder / "a.names")
    assert [*read_cls(folder / "a.cls").values()] == [*named]
    assert len(read_names(folder / "a.names")) == len(named)
    assert esom.read(folder / "a.cls").styles == styles
    assert esom.read(folder / "a.names").names.tolist() == [*named.values()]


def test_a_description_far_down_the_file_comes_back(tmp_path):
    fields = {
        "name": np.full(500, "a", object),
        "description": np.array([""] * 499 + ["b c"], object),
    }
    esom.write(esom.Names(np.arange(500), fields), tmp_path / "a.names")
    assert esom.read(tmp_path / "a.names").fields["description"][-1] == "b c"


@pytest.mark.parametrize("numbers", [[-1, 2], [20240001, 7]])
def test_numbers_that_are_no_series_get_no_endless_header(tmp_path, numbers):
    esom.write(esom.Classes(np.array([1, 2]), np.array(numbers)), tmp_path / "a.cls")
    assert len(lines_of(tmp_path / "a.cls")[0]) <= 5
    back = esom.read(tmp_path / "a.cls")
    assert (back.numbers.tolist(), back.styles) == (numbers, {})
