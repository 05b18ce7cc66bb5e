"""The P- and U*-matrix, and centring."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist

import esom
from esom.analysis.heights import WORK, mean_neighbour_distance, pair_percentile

GRIDS = [esom.Grid(6, 7, t, shape) for t in ("toroid", "planar") for shape in ("rect", "hex")]


def random_map(grid, distance="euclidean", seed=0):
    random = np.random.default_rng(seed)
    som = esom.Map(grid, random.normal(size=(*grid.shape, 4)), distance)
    return som, random.normal(size=(90, 4))


@pytest.mark.parametrize(("name", "percentile"), [("Hepta", 5), ("Chainlink", 4), ("Target", 2)])
def test_p_matches_the_java_files(fcps, name, percentile):
    (java,) = fcps.glob(f"04ESOM/{name}_*PMatrix?.umx")
    (weights,) = fcps.glob(f"04ESOM/{name}_*.wts")
    data = esom.read(fcps / "01FCPSdata" / f"{name}.lrn")
    ours = esom.umatrix(esom.read(weights), "p", data, percentile=percentile)
    np.testing.assert_allclose(ours, esom.read(java), atol=0.0005)  # the files have 3 decimals


@pytest.mark.parametrize("grid", GRIDS)
@pytest.mark.parametrize(("ours", "scipys"), [("manhattan", "cityblock"), ("cosine", "cosine")])
def test_p_and_ustar_follow_their_definitions(grid, ours, scipys):
    som, rows = random_map(grid, ours)
    counts = (cdist(som.vectors, rows, scipys) <= np.percentile(pdist(rows, scipys), 5)).sum(axis=1)
    cells = np.arange(grid.size)
    touching = np.hypot(*grid.offsets(cells[:, None], cells)) < 1.5
    p = touching @ counts / touching.sum(axis=1)
    np.testing.assert_allclose(esom.umatrix(som, "p", rows).values.ravel(), p)
    star = mean_neighbour_distance(som).ravel() * (p > p[:, None]).mean(axis=1)
    np.testing.assert_allclose(esom.umatrix(som, "ustar", rows).values.ravel(), star / star.max())


def test_a_radius_that_holds_every_row_leaves_u():
    som, rows = random_map(GRIDS[0])
    assert (esom.umatrix(som, "p", rows, radius=100).values == len(rows)).all()
    np.testing.assert_allclose(esom.umatrix(som, "ustar", rows, radius=100), esom.umatrix(som))


def test_a_row_with_gaps_counts_only_near_its_bestmatch():
    weights = np.array([[[0, 0], [5, 5], [5, 5], [5, 5], [0.5, 9]]], float)
    som = esom.Map(esom.Grid(1, 5, "planar"), weights)
    p = esom.umatrix(som, "p", np.array([[0, np.nan], [np.nan, np.nan]]), radius=1)
    np.testing.assert_allclose(p, [[1 / 2, 1 / 3, 0, 0, 0]])


def test_duplicates_do_not_make_the_radius_zero():
    rows = np.repeat([[0.0], [2.0], [7.0]], 20, axis=0)
    assert pair_percentile(rows, "euclidean", 5) == 2


def test_a_sample_estimates_the_full_count(monkeypatch):
    som, _ = random_map(GRIDS[0])
    rows = np.random.default_rng(1).normal(size=(20_000, 4))
    exact = esom.umatrix(som, "p", rows, radius=2).values
    monkeypatch.setitem(WORK, "cpu", 1)
    estimate = esom.umatrix(som, "p", rows, radius=2).values
    assert not np.array_equal(estimate, exact)
    np.testing.assert_allclose(estimate, exact, rtol=0.1)


@pytest.mark.parametrize(
    "options",
    [{"radius": 0}, {"radius": np.nan}, {"percentile": 0}, {"radius": 1, "percentile": 1}],
)
def test_bad_settings_are_refused(options):
    som, rows = random_map(GRIDS[0])
    with pytest.raises(esom.SettingsError):
        esom.umatrix(som, "p", rows, **options)


@pytest.mark.parametrize("grid", GRIDS[:2])
@pytest.mark.parametrize("seed", range(6))
def test_centring_moves_the_peak_and_keeps_every_neighbour(grid, seed):
    som, rows = random_map(grid, seed=seed)
    centred = esom.center(som, rows)
    assert (
        esom.umatrix(centred, "p", rows).values[0, 0] == esom.umatrix(som, "p", rows).values.max()
    )
    was = cdist(centred.vectors, som.vectors).argmin(axis=1)
    assert np.array_equal(np.sort(was[grid.neighbours]), np.sort(grid.neighbours[was]))


def test_a_planar_map_cannot_be_centred():
    with pytest.raises(esom.SettingsError, match="toroid"):
        esom.center(*random_map(GRIDS[2]))
