import json
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import make_circles, make_moons
from sklearn.metrics import adjusted_rand_score as agreement

import esom
from esom.analysis.clustering.graph import Graph
from esom.analysis.clustering.tree import Tree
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
def test_a_given_number_of_clusters_cuts_the_tree(count):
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
    assert cluster(rows, min_strength=1).report["clusters"] == 3
    assert cluster(rows, min_strength=0).report["clusters"] > 3
    numbers = cluster(rows, min_size=60, clusters=4).classes.numbers
    assert numbers.max() == 4 and not numbers[truth == 2].any()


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


@pytest.mark.parametrize("training", [{}, {"rows": 10, "columns": 10}])
def test_many_rows_give_the_same_clusters_on_a_large_and_a_small_map(training):
    rows, truth = blobs((6000, 4000, 2000))
    assert_finds(truth, cluster(rows, training))


def test_a_population_of_one_in_500_is_found():
    rows, truth = blobs((30_000, 20_000, 100), width=8, apart=6)
    found = cluster(rows, {}).classes.numbers == 3
    assert 2 * (found & (truth == 2)).sum() / (found.sum() + 100) > 0.9


def test_a_hundred_clusters():
    centres = 9.0 * np.indices((10, 10)).reshape(2, -1).T
    rows = centres.repeat(30, axis=0) + np.random.default_rng(0).normal(size=(3000, 2))
    assert_finds(np.arange(100).repeat(30), cluster(rows, {}))


def test_three_spirals_of_a_hundred_rows():
    angles, truth = np.tile(np.linspace(2, 9, 100), 3), np.arange(3).repeat(100)
    turned = angles * np.exp(1j * (angles + truth * 2 * np.pi / 3))
    assert_finds(truth, cluster(np.column_stack([turned.real, turned.imag]), {}))


def test_two_rings_of_a_hundred_rows():
    rows, truth = make_circles(200, noise=0.05, factor=0.5, random_state=0)
    assert_finds(truth, cluster(rows, {}))


def test_a_long_empty_strip_is_structure_but_a_break_in_one_ring_is_not():
    two = one = 0
    for seed in range(20, 30):
        rows, truth = make_circles(120, noise=0.05, factor=0.5, random_state=seed)
        two += agreement(truth, cluster(rows, {}).classes.numbers) > 0.9
        ring = np.exp(2j * np.pi * np.random.default_rng(seed).random(120))
        rows = np.c_[ring.real, ring.imag] + np.random.default_rng(0).normal(0, 0.08, (120, 2))
        one += not cluster(rows, {}).report["structure"]
    assert two >= 8 and one >= 8


def test_a_gradient_under_noise_is_one_cluster():
    random = np.random.default_rng(0)
    rows = random.normal(size=(1500, 2)) @ random.normal(size=(2, 30))
    assert cluster(rows + random.normal(size=rows.shape), {}).report["clusters"] == 1


def test_chance_gaps_along_one_column_are_seldom_borders():
    random = np.random.default_rng(0)
    found = [cluster(random.normal(size=(600, 1)), {}).report["structure"] for _ in range(10)]
    assert sum(found) <= 2


def test_lone_rows_among_many_noisy_columns_join_their_own_cluster():
    truth = np.arange(3000) % 3
    rows = np.random.default_rng(0).normal(size=(3000, 300)) + 0.7 * truth[:, None]
    assert_finds(truth, cluster(rows, {}), 0.99)


def test_one_cluster_takes_in_its_outliers_and_a_cut_wastes_no_class_on_them():
    rows = np.vstack([blobs((500,))[0], 60 * np.eye(4)[:2]])
    assert cluster(rows, {}).report["sizes"] == [502]
    assert cluster(rows, {}, min_strength=0.0).report["outliers"] >= 2
    assert min(cluster(rows, {}, clusters=2).report["sizes"]) > 20


def test_levels_are_reported_and_each_lies_within_the_last():
    rows, truth = blobs((100,) * 4, apart=4)
    rows[truth >= 2] += 9
    som = esom.train(rows)
    found = esom.cluster(som, rows)
    levels = {level["clusters"]: level["score"] for level in found.report["levels"]}
    assert levels[4] == 1 == max(levels.values()) and 2 in levels
    cuts = {count: esom.cluster(som, rows, clusters=count).classes.numbers for count in range(1, 9)}
    assert np.array_equal(cuts[4], found.classes.numbers)
    for count in range(2, 9):
        assert len(set(zip(cuts[count - 1], cuts[count], strict=True)) - {(0, 0)}) == count


def test_threads_units_and_offsets_change_nothing():
    rows = blobs((3000, 2000, 500), apart=3)[0]
    som = esom.train(rows)
    one, two = (esom.cluster(som, rows, threads=threads) for threads in (1, 2))
    assert np.array_equal(one.mask, two.mask) and one.report == two.report
    for change in (lambda x: x * 2.0**-60, lambda x: x + 1e6):
        other = esom.Map(som.grid, change(som.weights.astype(float)))
        assert agreement(esom.cluster(other, change(rows)).mask.numbers, one.mask.numbers) > 0.99


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(2, 14), st.integers(0, 1000))
def test_the_tree_is_that_of_merging_by_the_definition(count, seed):
    random = np.random.default_rng(seed)
    linked = np.triu(random.random((count, count)) < 0.4, 1) | np.eye(count, k=1, dtype=bool)
    ends, blocks = np.argwhere(linked), np.sort(random.integers(3, size=count))
    links, nodes = random.uniform(0.1, 1, (len(ends), 6)), random.uniform(1, 3, (count, 3))
    tree = Tree.grow(Graph(ends, links, nodes, np.ones(count), 2, 2, 1), [blocks])

    def between(a, b):
        return links[np.isin(ends, a).any(axis=1) & np.isin(ends, b).any(axis=1)].sum(axis=0)

    def closeness(pair):
        (weight, dense, *_), sums = between(*pair), [nodes[group].sum(axis=0) for group in pair]
        rows, dense_rows, volumes = np.transpose(sums)
        valley = min(dense / weight / min(dense_rows / rows), 1)
        one_block = len(set(blocks[pair[0] + pair[1]])) == 1
        return one_block, dense / rows.prod() * (weight / min(volumes)) ** 0.4 * valley**2

    groups = [[node] for node in range(count)]
    for split in reversed(range(count - 1)):
        a, b = max((pair for pair in combinations(groups, 2) if between(*pair)[0]), key=closeness)
        assert tree.borders[split] == pytest.approx(between(a, b))
        groups = [group for group in groups if group not in (a, b)] + [a + b]
        labels = tree.level(len(groups))
        assert sorted(map(sorted, groups)) == sorted(
            np.flatnonzero(labels == label).tolist() for label in set(labels)
        )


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
