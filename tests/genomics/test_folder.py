"""The folder that `esom bins` keeps, and bins that the user gives."""

import gzip
import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import esom
from esom.formats.fasta import read_fasta
from sample_data import community

RECIPE = Path(__file__).parents[2] / "docs/recipes/binning.md"
PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


def lines(path):
    return [line.split("\t") for line in Path(path).read_text().splitlines()]


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


@pytest.fixture(scope="module")
def genomes():
    return community.genomes(np.random.default_rng(0), 3, 400_000)


@pytest.fixture
def assembly(genomes, tmp_path):
    contigs = community.cut(np.random.default_rng(0), genomes, 5000, least=800)
    community.write(tmp_path, contigs, np.array([[5.0 * contig.genome] for contig in contigs]))
    return contigs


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
    assert len(list(read_fasta(["out/bin_9.fa"]))) == sum(len(c.bases) >= 1000 for c in assembly)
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


def test_no_file_of_the_users_is_lost(run, assembly):
    Path("out").mkdir()
    Path("out/map.png").write_text("mine")
    command = "bins", "contigs.fa", "-o", "out"
    assert "out/map.png" in run(*command, status=1).stderr
    run(*command, "--no-map")
    assert Path("out/map.png").read_text() == "mine"

    Path("out/bin_3.fa").write_text(">refined\nACGT\n")
    before = contents("out")
    assert "out/bin_3.fa" in run(*command, "--no-map", status=1).stderr
    with pytest.raises(esom.InputError, match="would be lost"):
        esom.write_bins("contigs.fa", {"contig_1": 1}, "out")
    assert contents("out") == before
    esom.write_bins("contigs.fa", {"contig_1": 1}, "out", prefix="new")
    assert {name for name in contents("out") if ".fa" in name} == {"bin_3.fa", "new_1.fa"}
    assert contents("out")["bins.tsv"] == before["bins.tsv"]


def test_a_folder_of_version_0_1(run, assembly):
    """It has no record, starts at 2,500 bases, and has depths only for the windows."""
    run(
        "bins", "contigs.fa", "--depth", "depth.tsv", "--min-length=2500", "--epochs=3", "-o", "out"
    )
    first = contents("out")
    Path("out/.esom-files.json").unlink()
    Path("out/contigs.tsv").write_text(
        "".join("\t".join(r[:7]) + "\n" for r in lines("out/contigs.tsv"))
    )
    run("bins", "contigs.fa", "--cls", "out/bins.mask.cls", "-o", "out")
    assert all(contents("out")[name] == first[name] for name in ("bins.tsv", "summary.tsv"))


def test_bins_by_name_are_taken_exactly(run, assembly):
    run("bins", "contigs.fa", "--depth", "depth.tsv", "--epochs=3", "-o", "out")
    first, random = contents("out"), np.random.default_rng(0)
    wanted = {name: str(random.choice([0, 2, 40])) for name, _ in lines("out/bins.tsv")[1:]}
    shortest = min(range(len(assembly)), key=lambda n: len(assembly[n].bases))
    wanted[f"contig_{shortest + 1}"] = "7"  # which has no window
    rows = [f"{name}\t{wanted[name]}\n" for name in random.permutation(list(wanted))]
    Path("mine.tsv").write_text("contig\tbin\n" + "".join(rows))
    printed = run("bins", "contigs.fa", "--bins", "mine.tsv", "-o", "out", "--json")
    assert "Epoch" not in printed.stderr and contents("out")["map.wts"] == first["map.wts"]
    assert dict(lines("out/bins.tsv")[1:]) == wanted
    assert {path.stem for path in Path("out").glob("*.fa")} == {"bin_2", "bin_7", "bin_40"}
    for line in json.loads(printed.stdout)["bins"]:
        inside = [
            c for c, n in zip(assembly, wanted.values(), strict=True) if n == str(line["bin"])
        ]
        written = [contig.bases for contig in read_fasta([f"out/bin_{line['bin']}.fa"])]
        assert written == [contig.bases for contig in inside]
        bases, depth = b"".join(written), sum(5 * c.genome * len(c.bases) for c in inside)
        expected = (
            len(bases),
            (bases.count(b"G") + bases.count(b"C")) / len(bases),
            depth / len(bases),
        )
        assert (line["size"], line["gc"], line["depth_s1.bam"]) == pytest.approx(expected, abs=1e-4)


def test_a_mask_moves_only_the_windows_that_it_edits(run, assembly):
    """On so small a map, neurons hold windows of several bins."""
    windows = esom.kmers("contigs.fa", min_length=1000)
    given = {name: 1 + n % 7 // 5 + n % 7 // 6 for n, name in enumerate(windows.contig_names)}
    first = esom.bins(windows, bins=given, rows=8, columns=12)
    again = {"map": first.map, "earlier": first.classes}
    same = esom.bins(windows, classes=first.mask, **again).classes.numbers
    assert (same == first.classes.numbers).all()
    merged = replace(first.mask, numbers=np.minimum(first.mask.numbers, 2))
    found = esom.bins(windows, classes=merged, **again).classes.numbers
    assert set(found) == {1, 2} and (found[same == 2] == 2).all()


def test_classes_of_a_reordered_fasta_or_another_run_are_refused(run, assembly):
    run("bins", "contigs.fa", "--epochs=3", "-o", "out")
    for name in "bins.cls", "bins.mask.cls", "bins.tsv":
        shutil.copy(f"out/{name}", name)
    ours = esom.read("bins.cls")
    esom.write(esom.Classes(ours.keys, ours.numbers), "plain.cls")  # as from another program
    community.write(Path("turned"), assembly[::-1])
    for classes in "bins.cls", "plain.cls":
        run("bins", "contigs.fa", "--cls", classes, "-o", "same")
        assert lines("same/bins.tsv") == lines("bins.tsv")
        refusal = run("bins", "turned/contigs.fa", "--cls", classes, "-o", "new", status=1)
        assert "of other windows" in refusal.stderr
    assert "--bins" in run("bins", "contigs.fa", "--cls=bins.tsv", "-o", "new", status=1).stderr
    run("bins", "contigs.fa", "--epochs=3", "--seed=1", "-o", "out")
    refusal = run("bins", "contigs.fa", "--cls=bins.mask.cls", "-o", "out", status=1)
    assert "another map" in refusal.stderr


def test_files_for_pipelines(run, assembly):
    options = "--no-map", "--gzip", "--prefix=gut", "--unbinned", "--cami=S1"
    run("bins", "contigs.fa", "-o", "out", *options)
    run("bins", "contigs.fa", "-o", "again", "--threads=1", *options)
    assert contents("out") == contents("again")
    fastas = [f"{name}.fa.gz" for name in ("gut_1", "gut_2", "gut_3", "unbinned")]
    tables = "bins.cami", "bins.tsv", "contigs.tsv", "contigs2bin.tsv", "summary.tsv"
    assert {*contents("out")} == {*fastas, *tables, ".esom-files.json"}
    records = gzip.decompress(b"".join(contents("out")[name] for name in fastas)).split(b">")[1:]
    written = (record.partition(b"\n")[2].replace(b"\n", b"") for record in records)
    assert sorted(written) == sorted(contig.bases for contig in assembly)
    cami = lines("out/bins.cami")
    assert cami[:4] == [
        ["@Version:0.9.1"],
        ["@SampleID:S1"],
        [""],
        ["@@SEQUENCEID", "BINID", "_LENGTH"],
    ]
    binned = [row for row in lines("out/contigs.tsv")[1:] if row[1] != "0"]
    assert cami[4:] == [[name, f"gut_{number}", length] for name, number, length, *_ in binned]
    for table in tables[:4]:
        run("bins", "contigs.fa", "--bins", f"out/{table}", "--no-map", "-o", "again")
        assert lines("again/bins.tsv") == lines("out/bins.tsv")
    assert not list(Path("again").glob("*.gz"))
    for option in "--prefix=../x", "--cami=", "--zero=bin":
        run("bins", "contigs.fa", "-o", "out", option, status=2)


@pytest.mark.skipif(not shutil.which("snakemake", path=PATH), reason="needs snakemake")
def test_the_snakemake_rule_of_the_recipe(run, assembly):
    Path("Snakefile").write_text(re.search(r"(?s)```snakemake\n(.*?)```", RECIPE.read_text())[1])
    community.write(Path("gut"), assembly, np.full((len(assembly), 1), 9.0))
    environment = os.environ | {"PATH": PATH, "XDG_CACHE_HOME": str(Path("cache").resolve())}
    subprocess.run(["snakemake", "--cores=1", "bins/gut"], check=True, env=environment)
    assert len(list(Path("bins/gut").glob("gut_*.fa.gz"))) == 3


def test_a_map_serves_another_assembly_but_not_in_its_folder(run, assembly):
    run("bins", "contigs.fa", "--epochs=3", "-o", "out")
    community.write(Path("part"), assembly[50:])
    command = "bins", "part/contigs.fa", "--map=out/map.wts", "--cls=out/bins.mask.cls"
    assert "Bins: 3," in run(*command, "-o", "new").stderr
    assert "other contigs" in run(*command, "-o", "out", status=1).stderr


@pytest.mark.parametrize("k", [1, 4, 5])
def test_a_reference_genome_has_no_depth(run, genomes, assembly, k):
    Path("reference.fa").write_bytes(b">reference\n" + genomes[0][:100_000])
    run("bins", "contigs.fa", "reference.fa", "--depth=depth.tsv", "-k", k, "--no-map", "-o", "out")
    *found, reference = (number for _, number in lines("out/bins.tsv")[1:])
    alike = [number for number, c in zip(found, assembly, strict=True) if c.genome == 1]
    assert reference == max(alike, key=alike.count) != "0"
