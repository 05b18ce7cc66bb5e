"""Tables of depths and of bins, as other tools write them. Here | stands for a tab."""

import gzip
from pathlib import Path

import numpy as np
import pytest

import esom
from esom.formats.contig_tables import read_bins, read_depths
from esom.genomics.edits import of_contigs

LENGTHS = {"1.1": 3000, "1.10": 4000, "c": 5000}
SAMTOOLS = "#rname|startpos|endpos|numreads|covbases|coverage|meandepth|meanbaseq|meanmapq\n"
SAMTOOLS_ROW = "{name}|1|{length}|77|2990|99.7|{depth}|35.9|59.8"


@pytest.fixture
def saved(tmp_path):
    def saved(text):
        (path := tmp_path / "gut.tsv").write_text(text.replace("|", "\t"))
        return path

    return saved


def rows(row, lengths=LENGTHS):
    pairs = reversed(list(enumerate(lengths.items())))
    return "".join(row.format(name=c, length=n, depth=i + 0.5) + "\n" for i, (c, n) in pairs)


@pytest.mark.parametrize(
    ("titles", "row", "samples"),
    [
        (
            "contigName|contigLen|totalAvgDepth|a|a-var|b|b-var\n",
            "{name}|{length}|9|{depth}|8|{depth}|7",
            ["a", "b"],
        ),
        (
            "contigName|contigLen|totalAvgDepth|1|2\n",
            "{name}|{length}|9|{depth}|{depth}",
            ["1", "2"],
        ),
        ("contigName|contigLen|totalAvgDepth\n", "{name}|{length}|{depth}", ["totalAvgDepth"]),
        (
            "contigName|contigLen|totalAvgDepth|a_reads|a_reads-var|b_mean|b_mean-var\n",
            "{name}|{length}|9|{depth}|8|{depth}|7",
            ["a_reads", "b_mean"],
        ),
        (
            "Contig|a Length|a Trimmed Mean|a Mean|a Variance|a RPKM|b Mean\n",
            "{name}|{length}|3|{depth}|4|5|{depth}",
            ["a Mean", "b Mean"],
        ),
        ("Contig|a Trimmed Mean|a Covered Fraction\n", "{name}|{depth}|0.9", ["a Trimmed Mean"]),
        ("Contig|a Read Count|a TPM\n", "{name}|12|{depth}", ["a TPM"]),
        (SAMTOOLS, SAMTOOLS_ROW, ["gut"]),
        (
            "#ID|Avg_fold|Length|Ref_GC|Covered_percent|Plus_reads|Median_fold|Std_Dev\n",
            "{name} flag=1|{depth}|{length}|0.5|100|40|3|1.2",
            ["gut"],
        ),
        ("", "{name}|{depth}", ["gut"]),
        ("", "{name} {depth} {depth}", ["gut", "gut"]),
        ("# made by hand\n", "{name} {depth}", ["gut"]),
        (
            "name,length,GC,mean mapq,a,b,mean\n",
            "{name},{length},0.4,60,{depth},{depth},7",
            ["a", "b"],
        ),
        ("contig|1|2\n", "{name}|{depth}|{depth}", ["1", "2"]),
        ('"a"|"b"\n', '"{name}"|{depth}|{depth}', ["a", "b"]),
    ],
)
def test_layouts_of_depths(saved, titles, row, samples):
    found = read_depths(saved(titles + rows(row)), LENGTHS)
    assert found.samples == samples and found.values.T.tolist() == [[0.5, 1.5, 2.5]] * len(samples)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (rows(SAMTOOLS_ROW), "column 3 holds the contigs' lengths"),
        (rows("{name}|{length}|120|0"), "column 2 holds the contigs' lengths"),  # idxstats
        ("Contig|a Read Count|a Variance\n" + rows("{name}|3|4"), "its mean depth"),
        (SAMTOOLS + rows(SAMTOOLS_ROW, {"c": 4999}), "another assembly"),
        ("c|1|5\nc|2|6\n", "line 2: key 'c' is repeated"),  # samtools depth
        ("@HD|VN:1.6\n", "jgi_summarize_bam_contig_depths"),
    ],
)
def test_unclear_depths_are_refused(saved, text, message):
    with pytest.raises(esom.InputError, match=message):
        read_depths(saved(text), LENGTHS)


def test_a_table_for_each_sample_and_no_bam(run):
    Path("a.fa").write_text(f">c\n{'ACGGT' * 1000}\n")
    Path("may.txt").write_text("c 4\n")
    Path("june.txt.gz").write_bytes(gzip.compress(b"c 6\n"))
    command = "kmers", "a.fa", "-o", "t", "--depth=may.txt"
    assert "may, june" in run(*command, "--depth=june.txt.gz").stderr
    assert esom.read("t.lrn").values[0, 136:].tolist() == [4, 6]
    Path("a.bam").write_bytes(gzip.compress(b"BAM\1\0\0"))
    assert "jgi_summarize" in run(*command, "--depth=a.bam", status=1).stderr


@pytest.mark.parametrize(
    ("text", "zero", "numbers"),
    [
        ("contig|bin\nc|5\n1.10|0\n1.1|2\n", None, [2, 0, 5]),
        ("c|5\n1.10|0\n", None, [0, 0, 5]),  # MetaBAT
        ("contig_id,cluster_id\nc,0\n1.1,3\n", None, [3, 0, 4]),  # CONCOCT
        ("contig|bin\nc|0\n1.1|-1\n1.10|1\n", None, [0, 1, 2]),
        ("contig|bin\nc|0\n1.1|1\n", "bin", [1, 0, 2]),
        ("contig|bin\nc|0\n1.1|1\n", "unbinned", [1, 0, 0]),
        ("clustername|contigname\nS1C8|c\nS1C3|1.1\n", None, [3, 0, 8]),  # VAMB
        ("c|maxbin.007\n1.1|unbinned\n1.10 text|maxbin.012.fa\n", None, [0, 12, 7]),
        ("c|7\n1.1|phage\n1.10|0E+00\n", None, [8, 0, 7]),
        ("c|a.1\n1.1|b.1\n1.10|E. coli\n", None, [3, 1, 2]),
        ("@Version:0.9.1\n@SampleID:x\n\n@@SEQUENCEID|TAXID|BINID\nc|562|4\n", None, [0, 0, 4]),
        ("My bins;\n\nContig;Bin\nc;2,0\n1.1;\n1.10;NA\n", None, [0, 0, 2]),
    ],
)
def test_layouts_of_bins(saved, text, zero, numbers):
    found = read_bins(saved(text), LENGTHS, zero)
    assert of_contigs(found, np.array([*LENGTHS], object), "bin")[0].tolist() == numbers


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("contig|bin\nc|0\n1.1|1\n", "--zero"),  # SemiBin's, or ours with lines deleted
        ("x|1\nc|1\n", "line 1: contig 'x' is not in the FASTA"),
        ("x|bin.1\nc|bin.1\n", "contig 'x' is not in the FASTA"),
        ("c|1\nc|2\n", "line 2: key 'c' is repeated"),
        ("x|1\n", "none of the contigs"),
        ("c|1|2\n", "two columns"),
        ("c\n1.1\n", "two columns"),
    ],
)
def test_unclear_bins_are_refused(saved, text, message):
    with pytest.raises(esom.InputError, match=message):
        read_bins(saved(text), LENGTHS)
