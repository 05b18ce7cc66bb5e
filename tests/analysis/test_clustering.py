import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import make_circles, make_moons
from sklearn.metrics import adjusted_rand_score as agreement

import esom
from esom.analysis.clustering import sample
from esom.analysis.clustering.ustarc import watershed

SMALL = {"rows": 24, "columns": 36}


def blobs(sizes=(150, 100, 50), width=4, apart=9, seed=0):
    truth = np.repeat(np.arange(len(sizes)), sizes)
    noise = np.random.default_rng(seed).normal(size=(len(truth), width))
    return noise + apart * np.eye(width)[truth], truth


def cluster(rows, training=SMALL, **options):
    return esom.cluster(esom.train(rows, **training), rows, **options)


def assert_finds(truth, found, least=0.97):
    assert found.report["clusters"] == len(set(truth))
    assert agreement(truth, found.classes.numbers) >= least


@pytest.mark.parametrize(
    "name", ["Atom", "Chainlink", "GolfBall", "Hepta", "Tetra", "TwoDiamonds", "WingNut"]
)
def test_fcps_sets_on_their_java_maps(fcps, name):
    table = esom.read(fcps / "01FCPSdata" / f"{name}.lrn")
    truth = esom.read(fcps / "01FCPSdata" / f"{name}.cls").of(table.keys)
    assert_finds(truth, esom.cluster(esom.read(next(fcps.glob(f"04ESOM/{name}_*.wts"))), table))


def test_tetramer_windows_of_two_genomes(corpus):
    stem = corpus / "tetramerFreqs__Binning" / "generated" / "Tetra_two_2500"
    table = esom.read(stem.with_suffix(".lrn"))
    found = cluster(table, {"rows": 32, "columns": 64, "normalize": "robust"})
    assert_finds(esom.read(stem.with_suffix(".cls")).of(table.keys), found, 0.95)


@pytest.mark.parametrize(
    "training",
    [{}, {"topology": "planar"}, {"lattice": "hex"}, {"distance": "cosine"}, {"distance": "max"}],
)
def test_the_mask_gives_the_classes_and_serves_new_rows(training):
    rows, truth = blobs()
    som = esom.train(rows, **SMALL, **training)
    found = esom.cluster(som, rows)
    assert_finds(truth, found, 0.95)
    assert np.array_equal(esom.classify(rows, found.mask, som).numbers, found.classes.numbers)
    assert np.mean(esom.classify(blobs(seed=1)[0], found.mask, som).numbers == truth + 1) > 0.95


@pytest.mark.parametrize("make", [make_moons, lambda n, **o: make_circles(n, factor=0.4, **o)])
def test_curved_and_nested_clusters(make):
    """A ring is sometimes cut at a chance gap, but never joined to the other."""
    whole = 0
    for seed in range(5):
        rows, truth = make(800, noise=0.06, random_state=seed)
        numbers = cluster(rows).classes.numbers
        assert not set(numbers[truth == 0]) & set(numbers[truth == 1]) - {0}
        whole += agreement(truth, numbers) >= 0.97
    assert whole >= 4


def test_a_core_inside_a_sparse_shell():
    rows = np.random.default_rng(0).normal(size=(600, 12))
    rows[200:] *= 12 / np.linalg.norm(rows[200:], axis=1, keepdims=True)
    assert_finds(np.arange(600) >= 200, cluster(rows, {}), 0.9)


@pytest.mark.parametrize("width", [2, 5, 40, 300])
@pytest.mark.parametrize("draw", ["random", "standard_normal"])
def test_no_structure_is_one_class(width, draw):
    found = cluster(getattr(np.random.default_rng(width), draw)((500, width)))
    assert not found.report["structure"] and not found.report["borders"]
    assert set(found.classes.numbers) == set(found.mask.numbers) == {1}


@pytest.mark.parametrize("lattice", ["rect", "hex"])
@pytest.mark.parametrize("options", [{}, {"clusters": 6}, {"method": "ustarc"}])
def test_rolling_a_toroid_changes_nothing(lattice, options):
    rows = blobs(apart=4)[0].round()  # unclear borders, and many ties
    som = esom.train(rows, **SMALL, lattice=lattice)
    rolled = replace(som, weights=np.roll(som.weights, (10, 17), (0, 1)))
    before, after = (esom.cluster(each, rows, **options) for each in (som, rolled))
    assert np.array_equal(before.classes.numbers, after.classes.numbers)
    mask = before.mask.as_mask(som.grid.shape)
    assert np.array_equal(np.roll(mask, (10, 17), (0, 1)), after.mask.as_mask(som.grid.shape))


def test_a_cluster_that_the_map_tore_apart_is_one():
    rows, truth = blobs((200, 100))
    halves = np.flatnonzero(truth == 0)[np.argsort(rows[truth == 0, 2])].reshape(2, -1)
    weights = rows[np.r_[halves[0], np.flatnonzero(truth), halves[1]]].reshape(30, 10, 4)
    assert_finds(truth, esom.cluster(esom.Map(esom.Grid(30, 10, "planar"), weights), rows))


def test_outliers_get_class_0():
    rows, _ = blobs()
    numbers = cluster(np.vstack([rows, -40 * np.eye(4)]), {}).classes.numbers
    assert not numbers[-4:].any() and np.mean(numbers[:-4] == 0) < 0.01


@pytest.mark.parametrize("count", [1, 2, 3, 7])
def test_a_given_number_of_clusters_unites_or_halves(count):
    rows, truth = blobs()
    numbers = cluster(rows, clusters=count).classes.numbers
    assert set(numbers) - {0} == set(range(1, count + 1))
    assert len(set(zip(truth[numbers > 0], numbers[numbers > 0], strict=True))) == max(count, 3)


def test_the_nearest_clusters_are_united_first():
    rows, truth = blobs((80,) * 4, apart=7)
    rows[truth >= 2] += 40
    assert_finds(truth >= 2, cluster(rows, clusters=2))


def test_small_clusters_go_to_class_0_and_weak_borders_vanish():
    rows, truth = blobs()
    assert not cluster(rows, min_size=60).classes.numbers[truth == 2].any()
    assert cluster(rows, min_strength=1000).report["clusters"] == 1


def test_a_wider_gap_is_a_stronger_border():
    near, far = (cluster(blobs((200, 200), apart=apart)[0]).report for apart in (4, 9))
    assert 1 <= near["borders"][0]["strength"] < far["borders"][0]["strength"]
    assert near["borders"][0]["ridge"] < far["borders"][0]["ridge"]


def test_rounding_and_copies_make_no_clusters():
    random = np.random.default_rng(0)
    assert cluster(random.integers(1, 6, (1500, 2))).report["clusters"] == 1
    rows, truth = blobs((60, 50))
    assert_finds(truth.repeat(15), cluster(rows.repeat(15, axis=0)))


@pytest.mark.parametrize("count", [1, 2, 4])
def test_a_few_rows_repeated_are_the_clusters(count):
    rows = np.random.default_rng(0).normal(size=(count, 3)).repeat(40, axis=0)
    assert_finds(np.arange(count).repeat(40), cluster(rows))


def test_missing_values():
    rows, truth = blobs(width=12)
    rows += 6 * (truth[:, None] == np.arange(12) % 3)
    rows[np.random.default_rng(0).random(rows.shape) < 0.15] = rows[7] = np.nan
    found = cluster(rows)
    assert_finds(truth, found, 0.95)
    assert found.classes.numbers[7] == 0


def test_a_few_dozen_rows_or_fewer():
    rows, truth = blobs((12, 12, 12))
    assert_finds(truth, cluster(rows))
    assert [cluster(rows[:count]).report["sizes"] for count in (2, 3, 5)] == [[2], [3], [5]]


def test_rows_beyond_the_sample_are_classed_by_the_mask(monkeypatch):
    monkeypatch.setattr(sample, "MOST_ROWS", 400)
    rows, truth = blobs((1500, 1000, 500))
    assert_finds(truth, cluster(rows))


def test_given_bestmatches_are_joined_by_key_and_must_be_the_rows_own():
    rows = np.random.default_rng(0).normal(size=(300, 3)) + np.arange(300)[:, None] % 3 * 9
    rows[5] = np.nan
    model = esom.train(rows)
    known, plain = esom.project(model, rows), esom.cluster(model, rows)
    turned = replace(known, keys=known.keys[::-1], neurons=known.neurons[::-1])
    assert np.array_equal(esom.cluster(model, rows, bestmatches=turned).mask, plain.mask)
    with pytest.raises(esom.InputError):
        esom.cluster(model, rows, bestmatches=esom.project(model, rows[:200]))


def test_ustarc_finds_separate_blobs():
    rows, truth = blobs((150, 150, 150))
    assert_finds(truth, cluster(rows, method="ustarc"))


def test_the_watershed_fills_shallow_basins_across_the_seam():
    heights = np.array([0, 5, 1, 1.4, 1.2, 5, 0.5, 0.8])
    basins = watershed(esom.Grid(1, 8), heights, 0.5)
    assert basins[0] == basins[6] != basins[2] == basins[4]


@pytest.mark.parametrize(
    "options",
    [{"clusters": 0}, {"clusters": 999}, {"min_size": 999}, {"radius": 1}, {"method": "x"}],
)
def test_bad_settings_are_refused(options):
    with pytest.raises(esom.SettingsError):
        cluster(blobs()[0], **options)


def test_the_command_writes_what_classify_reproduces(run, tmp_path):
    rows, _ = blobs()
    esom.write(esom.Table(np.arange(300, 0, -1) * 7, rows), tmp_path / "data.lrn")
    run("train", "data.lrn", "-o", "map", "--normalize", "z")
    report = json.loads(run("cluster", "map.wts", "data.lrn", "-o", "a", "--json").stdout)
    assert report["sizes"] == np.bincount(esom.read(tmp_path / "a.cls").numbers)[1:].tolist()
    assert sorted(border["between"] for border in report["borders"]) == [[1, 2], [1, 3], [2, 3]]
    assert "1 | 2" in run("cluster", "map.wts", "data.lrn", "-o", "b", "--threads", 1).stdout
    run("classify", "map.bm", "--mask", "a.mask.cls", "-o", "c.cls")
    run("cluster", "map.wts", "data.lrn", "--bm", "map.bm", "-o", "d")
    assert len({(tmp_path / f"{name}.cls").read_bytes() for name in "abcd"}) == 1
