"""k-mer tables against the Perl scripts' files and the definition."""

import gzip
import tempfile
import textwrap
from collections import Counter
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import esom
from esom.formats import fasta
from esom.genomics import windows

DEPTHS = "contigName\tcontigLen\ttotalAvgDepth\ta.bam\ta.bam-var\tb.bam\tb.bam-var\n"


def reverse_complement(bases):
    return bases.translate(str.maketrans("ACGT", "TGCA"))[::-1]


def frequencies(bases, columns):
    k = len(columns[0])
    counts = Counter(bases[i : i + k].upper() for i in range(len(bases) - k + 1))
    pooled = [sum(counts[kmer] for kmer in {c, reverse_complement(c)}) for c in columns]
    return np.divide(pooled, sum(pooled))


def dna(length, seed=0):
    return "".join(np.random.default_rng(seed).choice(list("ACGT"), length))


def test_the_files_of_the_perl_scripts(run, corpus):
    genomes = [next(corpus.glob(f"genomes/{name}*")) for name in ("Blochmannia", "Nanohalo")]
    run("kmers", *genomes, "-o", "two")
    theirs = corpus / "tetramerFreqs__Binning/generated/Tetra_two_2500"
    ours, expected = esom.read("two.lrn"), esom.read(theirs.with_suffix(".lrn"))
    assert ours.columns == expected.columns and (ours.keys == expected.keys).all()
    np.testing.assert_allclose(ours.values, expected.values, rtol=1e-13)
    for suffix in ".names", ".cls":
        texts = (path.with_suffix(suffix).read_text() for path in (Path("two"), theirs))
        first, second = ([line for line in t.splitlines() if line[0] != "%"] for t in texts)
        # Here a contig has its whole header, which getClassFasta.pl looks for.
        assert [line.split(" ")[0] for line in first] == second


@given(
    st.lists(st.text("ACGTacgtNr", max_size=90), max_size=5),
    st.integers(1, 5),
    st.integers(5, 30),
    st.integers(1, 40),
    st.sampled_from(["\n", "\r\n"]),
)
def test_any_spelling_gives_the_frequencies_of_the_definition(contigs, k, window, width, end):
    contigs = [*contigs, dna(70)]
    lines = []
    for number, bases in enumerate(contigs):
        lines += [f">c{number} text", *(bases[i : i + width] for i in range(0, 90, width))]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "a.fa.gz").write_bytes(gzip.compress(end.join(lines).encode()))
        found = esom.kmers(Path(folder, "a.fa.gz"), k=k, window=window, min_length=8)
    expected = {}
    for number, bases in enumerate(contigs):
        starts = list(range(0, max(len(bases) - window, 0) + 1, window)) if len(bases) >= 8 else []
        for i, (start, stop) in enumerate(zip(starts, [*starts[1:], None], strict=False), 1):
            with np.errstate(invalid="ignore"):
                row = frequencies(bases[start:stop], found.table.columns)
            if not np.isnan(row).any():
                expected[f"c{number}_{i}"] = row
    assert found.names.names.tolist() == list(expected)
    np.testing.assert_allclose(found.table.values, list(expected.values()))


def test_windows_and_strands(tmp_path, monkeypatch):
    monkeypatch.setattr(windows, "BATCH", 1)
    long, short = dna(14_000), dna(2500, 1)
    text = f">a\n{long}\n>dropped\n{dna(2499)}\n>b\n{short}\n>c\n{reverse_complement(short)}\n"
    (tmp_path / "a.fa").write_text(text)
    found = esom.kmers(tmp_path / "a.fa")
    assert (found.halves.sum(axis=(1, 2)) + 3).tolist() == [5000, 9000, 2500, 2500]
    assert (found.table.values[2] == found.table.values[3]).all()
    assert found.contig_bases[2, 1] == short.count("G") + short.count("C")


@pytest.mark.parametrize(
    "titles", ["CONTIGLEN;TOTALAVGDEPTH;S;S-VAR", "Contig Len; total_avg_depth ;S;S.var"]
)
def test_lengths_and_variances_are_never_taken_for_samples(run, titles):
    Path("a.fa").write_text(f">a\n{dna(3000)}\n")
    Path("depth.csv").write_text(f"name;{titles}\na;3000;7;4;9\n")
    assert esom.kmers("a.fa", depth="depth.csv").depths.tolist() == [[4]]


def test_depths_after_a_spreadsheet(run):
    Path("a.fa").write_text(f">a\n{dna(3000)}\n>b\n{dna(3000)}\n")
    rows = "S;contigName;contigLen;Remarks\n1,5;a;3.000;new\n2;b;3.000;\n3,5;Total;6.000;\n"
    Path("depth.csv").write_text("Run of March\n\n" + rows.replace("\n", ";\n"))
    assert esom.kmers("a.fa", depth="depth.csv").depths.tolist() == [[1.5], [2]]


def test_depths_are_joined_by_name(run):
    Path("a.fa").write_text(f">007\n{dna(10_000)}\n>7\n{dna(3000)}\n")
    Path("reference.fa").write_text(f">r\n{dna(3000)}\n")
    rows = "7\t3000\t3\t1\t9\t2\t9\nother\t1\t0\t0\t0\t0\t0\n007 text\t1e+04\t9\t4\t9\t5\t9\n"
    Path("depth.tsv").write_text(DEPTHS + rows)
    assert "lacks" in run("kmers", "a.fa", "reference.fa", "--depth", "depth.tsv", "-o", "t").stderr
    table = esom.read("t.lrn")
    assert table.columns[136:] == ("depth_a.bam", "depth_b.bam")
    np.testing.assert_equal(table.values[:, 136:], [[4, 5], [4, 5], [1, 2], [np.nan] * 2])
    assert esom.read("t.cls").numbers.tolist() == [1, 1, 1, 2]


@pytest.mark.parametrize(
    ("fasta", "depth", "message"),
    [
        ("", None, "b.fa: the file is empty"),
        ("\n@read\nACGT\n", None, "b.fa, line 2: not FASTA"),
        (">b\nAC\n>a x\nAC\n", None, "b.fa, line 3: the contig name 'a' is repeated from a.fa, li"),
        (">b\nAC\n>\nAC\n", None, "b.fa, line 3: a header needs a name"),
        (">b\nMELK\n", None, "b.fa, line 1: contig 'b' is not DNA"),
        (">b\nAC>c\nAC\n", None, "it holds '>'"),
        (">b\nAC\n", "", "d.tsv, line 1: the file is empty"),
        (">b\nAC\n", DEPTHS, "d.tsv, line 1: no rows of data"),
        (">b\nAC\n", "name\ts\nz\t1\n", "it lists none of the contigs"),
        (">b\nAC\n", "name\ts\na\t1\na\t2\n", "d.tsv, line 3: key 'a' is repeated"),
        (">b\nAC\n", "name\ts\na\t-1\n", "line 2: column 's': a depth is below 0"),
        (">b\nAC\n", "name\ts\na\tdeep\n", "d.tsv, line 2: column 's'"),
        (">b\nAC\n", DEPTHS + "a\t2999\t1\t1\t1\t1\t1\n", "line 2: contig 'a' has 2,999 bases"),
    ],
)
def test_bad_input_is_refused(run, fasta, depth, message):
    Path("a.fa").write_text(f">a\n{dna(3000)}\n")
    Path("b.fa").write_text(fasta)
    Path("d.tsv").write_text(depth or "")
    more = [] if depth is None else ["--depth", "d.tsv"]
    assert message in run("kmers", "a.fa", "b.fa", *more, "-o", "t", status=1).stderr
    assert not list(Path().glob("t.*"))


def test_nothing_to_count_and_bad_settings(run):
    Path("a.fa").write_text(f">a\n{'N' * 3000}\n>b\nACGT\n")
    assert "no contig has 2,500 bases" in run("kmers", "a.fa", "-o", "t", status=1).stderr
    for option in "--k=0", "--k=9", "--window=3", "--min-length=0":
        run("kmers", "a.fa", option, "-o", "t", status=2)


@given(st.lists(st.text("ACGT", max_size=30), min_size=1, max_size=6), st.integers(1, 40))
def test_records_and_their_lines_across_blocks(contigs, block):
    text = "".join(
        f">c{n} a>b\n" + "\n".join(textwrap.wrap(c, 7)) + "\n" for n, c in enumerate(contigs)
    )
    with tempfile.TemporaryDirectory() as folder, mock.patch.object(fasta, "BLOCK", block):
        (path := Path(folder, "a.fa")).write_text(text)
        found = [(contig.header, contig.bases.decode()) for contig in fasta.read_fasta([path])]
        assert found == [(f"c{n} a>b", bases) for n, bases in enumerate(contigs)]
        path.write_text(text + ">c0")
        with pytest.raises(esom.InputError, match=f"line {len(text.splitlines()) + 1}: the contig"):
            list(fasta.read_fasta([path]))


def test_names_have_whole_headers_and_no_comments(run):
    Path("a.fa").write_text(f">k141_7 flag=1 multi=3.0\n{dna(3000)}\n")
    run("kmers", "a.fa", "-o", "t")
    assert Path("t.names").read_text().splitlines()[1:] == ["1\tk141_7_1\tk141_7 flag=1 multi=3.0"]
    assert not any("#" in path.read_text() for path in Path().glob("t.*"))
