"""The textbook facts that studies with small maps rely on."""

import math

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics.pairwise import nan_euclidean_distances

import esom
from esom.training.recipes import classic_shape, emergent_shape, phased

DATA = np.random.default_rng(0).normal(size=(200, 4)) * [3, 2, 1, 0.5]
START = esom.Map(esom.Grid(3, 4, "planar"), DATA[:12].reshape(3, 4, 4))
ANSWERS = {"x": DATA[:, 0], "answer": [("no", "yes", "maybe")[n % 3] for n in range(200)]}


def batch_epoch(data, radius, kernel="bubble"):
    step = {"algorithm": "kohonen", "kernel": kernel, "start_radius": radius, "end_radius": radius}
    return esom.train(data, from_map=START, epochs=1, exact=True, **step).vectors


@pytest.mark.parametrize(("lattice", "count"), [("rect", 4), ("hex", 6)])
def test_every_toroid_cell_has_its_direct_neighbours(lattice, count):
    grid, cells = esom.Grid(6, 7, "toroid", lattice), np.arange(42)
    lengths = grid.length(*grid.offsets(cells[:, None], cells))
    assert (np.isclose(lengths, 1).sum(axis=1) == count).all()


def test_a_linear_start_is_a_plane_through_the_mean():
    vectors = esom.train(DATA, rows=5, columns=8, topology="planar", init="pca", epochs=0).vectors
    assert vectors.mean(axis=0) == pytest.approx(DATA.mean(axis=0), abs=1e-5)
    assert np.linalg.matrix_rank(vectors - vectors.mean(axis=0), tol=1e-4) == 2


def test_a_full_online_step_copies_the_row_into_its_bubble():
    step = {"kernel": "bubble", "start_radius": 1, "start_rate": 1, "epochs": 1, "exact": True}
    row, expected = DATA[5:6] + 0.01, START.vectors.copy()
    expected[[1, 4, 5, 6, 9]] = row
    assert esom.train(row, from_map=START, **step).vectors == pytest.approx(expected)


def test_a_batch_epoch_lies_between_a_lloyd_step_and_the_mean():
    lloyd = KMeans(12, init=START.vectors, n_init=1, max_iter=1).fit(DATA)
    assert batch_epoch(DATA, 0.5) == pytest.approx(lloyd.cluster_centers_)
    assert batch_epoch(DATA, 9) == pytest.approx(np.tile(DATA.mean(axis=0), (12, 1)))


def test_a_batch_epoch_is_a_sum_over_chunks(tmp_path):
    np.save(tmp_path / "data.npy", DATA)
    mapped, points = np.load(tmp_path / "data.npy", mmap_mode="r"), START.grid.points
    sums, totals = 0, 0
    for chunk in np.array_split(mapped, 7):
        winners = nan_euclidean_distances(chunk, START.vectors).argmin(axis=1)
        pull = np.exp(-np.square(points[:, None] - points[winners]).sum(axis=2) / 2 / 2**2)
        sums, totals = sums + pull @ chunk, totals + pull.sum(axis=1, keepdims=True)
    assert batch_epoch(mapped, 2, "normal") == pytest.approx(sums / totals)


def test_the_errors_and_hits_of_a_folded_line():
    line = esom.Map(esom.Grid(1, 3, "planar"), np.array([[[0.0], [2], [1]]]))
    report = esom.quality(line, [[0.4], [1.9]])
    assert (report["quantization_error"], report["topographic_error"]) == pytest.approx((0.25, 0.5))
    assert esom.project(START, DATA).hits.sum() == len(DATA)


def test_a_weight_of_zero_drops_its_column():
    model = esom.train(DATA, size="classic", normalize="z", weights={4: 0})
    without = esom.Map(model.grid, model.weights[..., :3])
    expected = esom.project(without, esom.normalize(DATA[:, :3]).values)
    assert (esom.project(model, DATA).neurons == expected.neurons).all()


def test_rows_with_gaps_are_matched_on_what_they_have():
    rows = np.where(np.random.default_rng(1).random(DATA.shape) < 0.3, np.nan, DATA)
    rows[0] = np.nan
    found, usable = esom.project(START, rows), ~np.isnan(rows).all(axis=1)
    assert (found.keys - 1 == np.flatnonzero(usable)).all()
    assert (found.neurons == nan_euclidean_distances(rows[usable], START.vectors).argmin(1)).all()


def test_levels_are_equally_far_apart_and_their_planes_are_shares():
    table = esom.as_table(ANSWERS, use="x,answer")
    model = esom.train(table, size="classic", phases="toolbox", normalize="z")
    levels = model.prepare(table).values[:, 1:]
    assert math.dist(levels[0], levels[1]) == pytest.approx(math.sqrt(2))
    assert model.vectors[:, 1:].sum(axis=1) == pytest.approx(1, abs=1e-5)


def test_sizes():
    corners = np.tile([[1.0, 1], [1, -1], [-1, 1], [-1, -1]], (100, 1))
    assert classic_shape(corners) == (10, 10)
    assert classic_shape(corners * [4, 1]) == (5, 20)
    assert classic_shape(corners * [4, 0]) == (10, 10)
    assert classic_shape(corners, hexagonal=True) == (9, 11)
    assert classic_shape(corners[:1]) == (3, 3)
    assert (emergent_shape(100), emergent_shape(20_000)) == ((50, 82), (235, 470))
    closed = esom.train(corners, size="classic", lattice="hex", topology="toroid", epochs=0)
    assert closed.grid.shape == (10, 11)


def schedule(settings):
    return np.array([(settings.radius(e), settings.rate(e)) for e in range(settings.epochs)]).T


def test_davisors_phases():
    radii, rates = schedule(phased(100, False, "davisor", rows=8, columns=10))
    assert len(radii) == (2000 + 10_000) / 100
    assert radii[[0, 19, 20, 119]] == pytest.approx([9, 1, 3, 1])
    assert rates[[0, 19, 20, 119]] == pytest.approx([0.05, 0.05 * 0.01, 0.02, 0.02 * 0.01])
    assert rates[20:] == pytest.approx(0.02 / (1 + np.arange(100)), rel=0.02)
    for only_fine in phased(100, True, "davisor"), phased(100, False, "davisor", init="pca"):
        assert (only_fine.epochs, only_fine.rate(0)) == (100, 0.02)


def test_the_toolboxs_phases():
    shape = {"rows": 10, "columns": 32}
    radii, rates = schedule(phased(100, False, "toolbox", algorithm="online", **shape))
    assert len(radii) == 32 + 128
    assert radii[[0, 31, 32, -1]] == pytest.approx([8, 2, 2, 1])
    assert rates[[0, 32]] == pytest.approx([0.5, 0.05])
    assert phased(100, False, "toolbox", init="pca", **shape).radius(0) == 4
    radii, _ = schedule(phased(100, False, "toolbox", epochs=10, end_radius=0, **shape))
    assert (len(radii), radii[1], radii[-1]) == (10, 2, 0)


@pytest.mark.parametrize("phases", ["toolbox", "davisor"])
def test_a_phased_map_can_be_repeated_resumed_and_continued(phases):
    states, options = [], {"size": "classic", "phases": phases, "seed": 3}
    model = esom.train(DATA, on_epoch=lambda epoch: states.append(epoch.checkpoint()), **options)
    for same in (
        esom.train(DATA, **model.training),
        esom.train(DATA, resume=states[3], **options),
        esom.train(DATA, from_map=model, phases=phases, epochs=0),
    ):
        assert (same.weights == model.weights).all()
