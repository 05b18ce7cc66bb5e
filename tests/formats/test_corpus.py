import csv

import numpy as np
import pytest

import esom
from esom.core.grid import likely_topology


def test_every_file_matches_the_manifest(corpus):
    with (corpus / "MANIFEST.tsv").open() as file:
        entries = [row for row in csv.DictReader(file, delimiter="\t") if row["rows"] or row["map"]]
    entries = [entry for entry in entries if "genomes/" not in entry["file"]]
    assert len(entries) > 100
    for entry in entries:
        path = corpus / entry["file"]
        if "NOT an ESOM file" in entry["quirks"]:
            with pytest.raises(esom.InputError, match=r"line 1: not an ESOM \.cls"):
                esom.read(path)
            continue
        facts = esom.describe(path)
        if entry["map"]:
            assert f"{facts['rows']}x{facts['columns']}" == entry["map"], path
        if "count" in facts:
            assert facts["count"] == int(entry["rows"]), path
        if facts["format"] == "csv":
            assert len(esom.read(path).order) == int(entry["data_columns"]), path
        elif "dimensions" in facts:
            assert facts["dimensions"] == int(entry["data_columns"]), path


def test_numbers_are_numpys(corpus, fcps):
    for path in [
        *fcps.glob("01*/*.lrn"),
        *corpus.glob("*/*/*/HydrologieVars.lrn"),
        *corpus.glob("*/dd.lrn"),
    ]:
        table, expected = esom.read(path), np.loadtxt(path, comments=["%", "#"], encoding="latin1")
        np.testing.assert_array_equal(np.column_stack([table.keys, table.values]), expected)


def test_odd_lrn_files(corpus):
    folder = corpus / "Mthrun__DataBionicIO"
    moved = esom.read(folder / "legacy_moved_key.lrn")
    assert (moved.keys.tolist(), moved.values.tolist()) == ([17, 18], [[10, 30], [20, 40]])
    assert np.argwhere(np.isnan(esom.read(folder / "nan.lrn"))).tolist() == [[1, 0], [3, 1], [4, 0]]
    assert esom.read(folder / "numeric.lrn").values[1:, 0].tolist() == [
        *(1.0000000000000002, -1.2345678901234567, 1e-100, 1e100)
    ]
    assert esom.read(folder / "old.lrn").extras["Klasse"][:3].tolist() == [5, 2, 6]
    assert esom.read(folder / "utf8.names").names[:2].tolist() == ["Müller", "β"]
    assert esom.read(folder / "legacy_class_metadata.cls").styles[2] == ("ClassTwo", (0, 0, 255))


def test_r_counts_bestmatches_from_1(corpus):
    positions = esom.read(corpus / "ckafi__Umatrix.jl" / "Hepta.bm").positions
    assert positions[0].tolist() == [3, 78]
    assert (positions.min(axis=0).tolist(), positions.max(axis=0).tolist()) == ([0, 0], [49, 81])


def test_java_files_are_written_again_as_java_wrote_them(fcps, tmp_path):
    paths = [path for path in fcps.glob("04ESOM/*gauss.*") if path.suffix != ".png"]
    assert len(paths) == 30
    for path in paths:
        esom.write(esom.read(path), tmp_path / path.name)
        lines = (tmp_path / path.name).read_bytes().decode().split("\n")
        assert [x for x in lines if not x.startswith("# esom.")] == path.read_text().split("\n")


def test_topology_shows_in_the_weights(corpus):
    for path in corpus.rglob("*.wts"):
        expected = "planar" if "planar" in path.name else "toroid"
        assert likely_topology(esom.read(path).weights) == expected, path
