"""Automatic bins against the known origin of contigs."""

from dataclasses import replace

import numpy as np
import pytest

import esom
from benchmarks.binning import assemble, scores
from esom.formats.fasta import read_fasta
from sample_data import community
from sample_data.community import Contig


@pytest.fixture
def windows_of(tmp_path):
    def windows_of(contigs, depth=None):
        community.write(tmp_path, contigs, depth)
        table = None if depth is None else tmp_path / "depth.tsv"
        return esom.kmers(tmp_path / "contigs.fa", min_length=1000, depth=table)

    return windows_of


@pytest.fixture
def judged(windows_of):
    def judged(contigs, depth=None):
        found = esom.bins(windows_of(contigs, depth), with_map=False).bins
        origins = ((contig.genome, len(contig.bases)) for contig in contigs)
        return scores(dict(zip(found, origins, strict=True)), found)

    return judged


@pytest.fixture(scope="module")
def real(corpus):
    return [next(read_fasta([path])).bases for path in sorted(corpus.glob("genomes/*"))]


@pytest.fixture(scope="module")
def twins():
    return community.genomes(np.random.default_rng(1), 2, 700_000, twins=1)


def test_scores_by_hand():
    truth = {"a": ("x", 95), "b": ("x", 5), "c": ("y", 60), "d": ("y", 40)}
    found = scores(truth, {"a": 1, "b": 2, "c": 2, "d": 0})
    assert (found["bins"], found["near-complete"], found["medium"]) == (2, 1, 2)
    assert (found["purity"], found["F1"]) == pytest.approx((155 / 160, 2 * 155 / 360))


@pytest.mark.parametrize("median", [1500, 3000, 8000, 60_000])
def test_real_genomes_without_depth(judged, real, median):
    found = judged(community.cut(np.random.default_rng(0), real, median, least=1000))
    assert found["bins"] == found["near-complete"] == 4 and found["F1"] > 0.97


@pytest.mark.parametrize("case", ["usual", "long"])
@pytest.mark.parametrize("samples", [1, 40])
def test_replication_and_repeats_split_no_genome(judged, real, case, samples):
    found = judged(*assemble(np.random.default_rng(0), [[each] for each in real], case, samples))
    assert found["bins"] == found["near-complete"] == 4


def test_a_lone_genome_is_one_bin(judged, real):
    for genome in real:
        found = judged(community.cut(np.random.default_rng(0), [genome]))
        assert found["bins"] == 1 and found["F1"] > 0.975


def test_thirty_genomes(judged):
    random = np.random.default_rng(0)
    found = judged(community.cut(random, community.genomes(random, 30, 400_000)))
    assert found["medium"] >= 27 and found["F1"] > 0.97


@pytest.mark.parametrize(
    "levels",
    [[[24], [67]], [[2], [20]], [[12, 4, 4], [4, 4, 12]], [[0, 9], [9, 0]], [[2] * 60, [20] * 60]],
)
def test_only_depth_parts_twins(judged, twins, levels):
    random = np.random.default_rng(1)
    contigs = community.cut(random, twins, least=1000)
    found = judged(contigs, community.depths(random, contigs, np.array(levels)))
    assert found["bins"] == found["near-complete"] == 2


@pytest.mark.parametrize("level", [None, [0], [5, 0.1]])
def test_twins_at_one_depth_are_one_bin(judged, twins, level):
    """Nor do contigs with no read in a shallow sample part from those with one."""
    random = np.random.default_rng(1)
    contigs = community.cut(random, twins, 1500, least=1000)
    depth = level and community.depths(random, contigs, np.array([level, level]))
    assert judged(contigs, depth)["bins"] == 1


def test_the_unit_of_depth_plays_no_part(windows_of, twins):
    random = np.random.default_rng(3)
    contigs = community.cut(random, twins, 3000, least=1000)
    windows = windows_of(contigs, community.depths(random, contigs, np.array([[3, 1], [4, 3]])))
    first, *others = (
        esom.bins(replace(windows, contig_depths=windows.contig_depths * units), with_map=False)
        for units in (1, 1e-6, 1e4, [1000, 0.01])
    )
    assert len(first.summary) == 2 and all(other.bins == first.bins for other in others)


def test_scraps_of_many_genomes_make_no_bin(judged):
    random = np.random.default_rng(0)
    contigs = community.cut(random, community.genomes(random, 2, 600_000))
    for number, bases in enumerate(community.genomes(random, 150, 9000), 3):
        contigs += [Contig(number, bases[at : at + 1100]) for at in range(0, len(bases), 1100)]
    found = judged(contigs)
    assert found["bins"] == found["medium"] == 2


def test_a_chimera_is_reported(windows_of):
    random = np.random.default_rng(0)
    genomes = community.genomes(random, 3, 400_000)
    contigs = community.cut(random, genomes)
    chimera = Contig(1, genomes[0][:40_000] + genomes[1][:20_000])
    found = esom.bins(windows_of([*contigs, chimera]), with_map=False).contigs
    origins = np.array([contig.genome for contig in contigs])
    first, second = (np.bincount(found["bin"][:-1][origins == n]).argmax() for n in (1, 2))
    assert (found["bin"][-1], found["rival_bin"][-1]) == (first, second)
    assert found["vote_share"][-1] == pytest.approx(2 / 3, abs=0.1)
