"""Bins against the known origin of contigs, and the folder that `esom bins` keeps."""

import json
from pathlib import Path

import numpy as np
import pytest

import esom
from benchmarks.binning import CASES, our_bins, scores
from esom.formats.fasta import read_fasta
from sample_data import community

ROOT = Path(__file__).parents[2]


def lines(path):
    return [line.split("\t") for line in Path(path).read_text().splitlines()]


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def judged(folder, contigs, depth=None):
    community.write(folder, contigs, depth)
    return scores(contigs, our_bins(folder, depth is not None))


@pytest.fixture(scope="module")
def genomes():
    return community.genomes(np.random.default_rng(0), 3, 400_000)


@pytest.fixture
def assembly(genomes, tmp_path):
    contigs = community.cut(np.random.default_rng(0), genomes)
    community.write(tmp_path, contigs, np.array([[5.0 * contig.genome] for contig in contigs]))
    return contigs


@pytest.mark.parametrize("case", ["even", "short", "single"])
def test_real_genomes(corpus, tmp_path, case):
    real = [next(read_fasta([path])).bases for path in sorted(corpus.glob("genomes/*"))]
    for contigs, _ in CASES[case](np.random.default_rng(0), real):
        count, figures = judged(tmp_path, contigs)
        assert count == len(figures) and figures.min() >= 0.95


def test_thirty_genomes(tmp_path):
    random = np.random.default_rng(0)
    contigs = community.cut(random, community.genomes(random, 30, 400_000))
    _, figures = judged(tmp_path, contigs)
    assert np.sum(figures.min(axis=1) >= 0.9) >= 27


@pytest.mark.parametrize("samples", [0, 1, 60])
def test_only_depth_parts_twins(tmp_path, samples):
    random = np.random.default_rng(1)
    contigs = community.cut(random, community.genomes(random, 2, 700_000, twins=1))
    levels = np.array([[2], [20]]) * random.uniform(0.5, 2, (2, samples))
    depth = community.depths(random, contigs, levels) if samples else None
    count, figures = judged(tmp_path, contigs, depth)
    assert count == (2 if samples else 1) and (not samples or figures.min() >= 0.95)


def test_a_chimera_is_reported(genomes, assembly, tmp_path):
    chimera = genomes[0][:40_000] + genomes[1][:20_000]
    community.write(tmp_path, [*assembly, community.Contig(1, chimera)])
    found = esom.bins(esom.kmers(tmp_path / "contigs.fa")).contigs
    origins = np.array([contig.genome for contig in assembly])
    first, second = (np.bincount(found["bin"][:-1][origins == n]).argmax() for n in (1, 2))
    assert (found["bin"][-1], found["rival_bin"][-1]) == (first, second)
    assert found["vote_share"][-1] == pytest.approx(2 / 3, abs=0.1)


def test_the_vote_and_the_files(run):
    records = {
        "a caf\xe9  >x": "acgtN" * 8,
        'b,"c"': "GGCC" * 5,
        "tie": "AT" * 10,
        "few": "AT" * 15,
        "d": "GC" * 5,
        "short": "ACGT",
    }
    text = "".join(f">{header}\r\n{bases}\r\n" for header, bases in records.items())
    Path("a.fa").write_bytes(text.encode("latin-1"))
    numbers = np.array([7, 7, 7, 2, 7, 7, 7, 2, 2, 0, 0, 2])
    esom.write(esom.Classes(np.arange(12) + 1, numbers), "edited.cls")
    command = "bins", "a.fa", "--window=10", "--min-length=10", "--cls=edited.cls", "-o", "out"
    report = json.loads(run(*command, "--json").stdout)["bins"]
    names = ["contig", *(header.split()[0] for header in records)]
    assert lines("out/bins.tsv") == [*map(list, zip(names, ["bin", *"770020"], strict=True))]
    assert lines("out/contigs2bin.tsv") == [["a", "bin_7"], ['b,"c"', "bin_7"], ["d", "bin_2"]]
    expected = text[: text.index(">tie")].replace("\r", "")
    assert Path("out/bin_7.fa").read_bytes() == expected.encode("latin-1")
    figures = {"size": 60, "contigs": 2, "n50": 40, "gc": 36 / 52, "vote_share": 5 / 6}
    assert report[1] == pytest.approx({"bin": 7, "name": "7", "disagreeing": 1} | figures, abs=1e-4)
    assert lines("out/summary.tsv")[2] == [str(value) for value in report[1].values()]
    run(*command, "--min-share=0.3")
    assert lines("out/bins.tsv")[4] == ["few", "2"]
    run(*command, "--min-bin-size=11")
    assert [path.name for path in Path("out").glob("*.fa")] == ["bin_7.fa"]


def test_edits_need_no_training_and_leave_no_stale_bins(run, assembly):
    run("bins", "contigs.fa", "--depth", "depth.tsv", "-o", "out")
    first = contents("out")
    assert [name for name in sorted(first) if ".fa" in name] == [f"bin_{n}.fa" for n in (1, 2, 3)]
    run("bins", "contigs.fa", "--depth", "depth.tsv", "--threads", 1, "-o", "again")
    assert contents("again") == first
    for unedited in "out/bins.mask.cls", "out/bins.cls":
        assert "Epoch" not in run("bins", "contigs.fa", "--cls", unedited, "-o", "out").stderr
        same = {name for name, content in contents("out").items() if content == first[name]}
        assert same >= first.keys() - {"map.html"}

    rows, columns = esom.read("out/map.wts").grid.shape
    whole = [[-0.5, -0.5], [-0.5, columns - 0.5], [rows - 0.5, columns - 0.5], [rows - 0.5, -0.5]]
    regions = esom.Regions((rows, columns), (esom.Region(9, np.fliplr(whole)),))
    esom.write(regions, "all.json")
    Path("out/notes.fa").write_text("mine")
    run("bins", "contigs.fa", "--regions", "all.json", "-o", "out")
    assert sorted(path.name for path in Path("out").glob("*.fa")) == ["bin_9.fa", "notes.fa"]
    assert len(list(read_fasta(["out/bin_9.fa"]))) == len(assembly)
    assert contents("out")["map.wts"] == first["map.wts"]

    before = contents("out")
    for arguments, status, message in [
        (["contigs.fa", "--cls", "out/bins.cls", "--window", 3000], 1, "of other windows"),
        (["contigs.fa", "--cls", "out/bins.cls", "-k", 3], 1, "other k-mers"),
        (["contigs.fa", "--cls", "out/bins.cls", "--regions", "all.json"], 2, "not both"),
        (["out/bin_9.fa"], 2, "is an input"),
        (["-"], 1, "read twice"),
    ]:
        assert message in run("bins", *arguments, "-o", "out", status=status).stderr
    assert contents("out") == before
    assert (
        "need the map" in run("bins", "contigs.fa", "--regions=all.json", "-onew", status=1).stderr
    )
    assert not Path("new").exists()


def test_a_map_or_classes_of_other_windows_are_refused(run, assembly):
    run("kmers", "contigs.fa", "-o", "tetra")
    run("normalize", "tetra.lrn", "-o", "z.lrn")
    scaled = esom.read("z.lrn")  # and as another program would write it, with no record:
    esom.write(esom.Table(scaled.keys, scaled.values, scaled.names), "z.lrn")
    for scaling in [], ["--normalize=z"]:
        run("train", "z.lrn", "--epochs=2", *scaling, "-o", "z")
        refusal = run("bins", "contigs.fa", "--map", "z.wts", "-o", "out", status=1)
        assert "z.wts" in refusal.stderr and "no k-mer frequencies" in refusal.stderr
        run("train", "tetra.lrn", *scaling, "-o", "raw")
        assert "Bins: 3," in run("bins", "contigs.fa", "--map", "raw.wts", "-o", "out").stderr

    wide = esom.kmers("contigs.fa", window=8000)
    esom.write(esom.Classes(keys := wide.table.keys, wide.contigs % 2 + 1), "wide.cls")
    command = "bins", "contigs.fa", "--cls", "wide.cls", "-o", "edited"
    assert f"lists {len(keys)} windows" in run(*command, status=1).stderr
    run(*command, "--window=8000")


def test_another_tools_bins_are_not_replaced(run, assembly):
    Path("bin_1.fa").write_text("mine")
    assert "would be lost" in run("bins", "contigs.fa", "-o", ".", status=1).stderr


@pytest.mark.parametrize("copies", [1, 3])
def test_the_least_of_assemblies(run, copies):
    Path("a.fa").write_text("".join(f">c{n}\n{'ACGTT' * 600}\n" for n in range(copies)))
    run("bins", "a.fa", "-o", "out")
    assert [number for _, number in lines("out/bins.tsv")[1:]] == ["1"] * copies
    run("bins", "a.fa", "--map", "out/map.wts", "--min-bin-size", 10_000, "-o", "out")
    assert not list(Path("out").glob("*.fa"))
