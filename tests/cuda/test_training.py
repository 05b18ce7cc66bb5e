"""Training on the GPU, against the CPU's learner and the definition of the batch map."""

import numpy as np
import pytest

import esom
from benchmarks.workloads import mixture
from esom.training.choices import KERNELS
from sample_data import community
from tests.cuda.card import ON_CARD, needs_card
from tests.cuda.test_search import DISTANCES, naive_distances, with_gaps

ALGORITHMS = ["kohonen", "batch", "kbatch", "slowbatch", "batchlearning"]
GRIDS = [
    {"topology": "toroid"},
    {"topology": "planar"},
    {"topology": "toroid", "lattice": "hex"},
    {"topology": "planar", "lattice": "hex"},
    {"topology": "toroid", "grid_distance": "manhattan"},
    {"topology": "planar", "grid_distance": "max"},
]
ROWS = mixture(900, 7)
SMALL = {"rows": 12, "columns": 17, "epochs": 3}
SIZE = {} if ON_CARD else {"rows": 18, "columns": 20}  # still large enough to start coarse


def check_like_cpu(data, **options):
    options = SMALL | {"start_radius": 3, "exact": True} | options
    if options["algorithm"] in ("kohonen", "batchlearning") and "kernel" not in options:
        # Neurons that only one winner reaches come out equal, and then rounding picks among them.
        options["epochs"] = 1
    cpu, cuda = (esom.train(data, device=name, **options) for name in ("cpu", "cuda"))
    assert cuda.weights.dtype == cpu.weights.dtype
    np.testing.assert_allclose(cuda.weights, cpu.weights, atol=1e-9)


@pytest.mark.parametrize("grid", GRIDS, ids=lambda grid: "-".join(grid.values()))
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_grids(algorithm, grid):
    check_like_cpu(ROWS, algorithm=algorithm, **grid)


@pytest.mark.parametrize("kernel", KERNELS)
def test_kernels(kernel):
    check_like_cpu(ROWS, algorithm="kbatch", kernel=kernel)


@pytest.mark.parametrize("gaps", [0, 0.2])
@pytest.mark.parametrize("distance", DISTANCES)
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_distances_and_gaps_in_chunks(algorithm, distance, gaps, small_chunks):
    check_like_cpu(with_gaps(ROWS, gaps), algorithm=algorithm, distance=distance)


def test_kohonen_over_several_epochs():
    check_like_cpu(ROWS, algorithm="kohonen", kernel="normal")


def test_crowded_neurons():
    check_like_cpu(mixture(30_000, 40), algorithm="kohonen", rows=2, columns=3, start_radius=1)


def test_wide_rows():
    check_like_cpu(with_gaps(mixture(400, 300)), algorithm="kohonen")
    check_like_cpu(mixture(400, 300), algorithm="batch")


def test_an_epoch_is_the_weighted_mean():
    start = esom.Map(esom.Grid(12, 17, "planar"), mixture(12 * 17, 7, seed=1).reshape(12, 17, 7))
    options = {"algorithm": "kohonen", "kernel": "normal", "start_radius": 2, "epochs": 1}
    model = esom.train(ROWS, from_map=start, exact=True, device="cuda", **options)
    winners = naive_distances(ROWS, start.vectors, "euclidean").argmin(axis=1)
    cells = np.argwhere(np.ones((12, 17)))
    strengths = np.exp(-((cells[:, None] - cells[winners]) ** 2).sum(axis=2) / (2 * 2**2))
    expected = strengths @ ROWS / strengths.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(model.vectors, expected, atol=1e-12)


@pytest.mark.parametrize("grid", GRIDS[:4], ids=lambda grid: "-".join(grid.values()))
def test_coarse_to_fine_follows_the_cpu(grid, monkeypatch):
    monkeypatch.setattr("esom.training.cuda_learner.FEW_NEURONS", 200)
    options = {"algorithm": "kbatch", "epochs": 5, "search": "standard", **SIZE, **grid}
    cpu, cuda = (esom.train(ROWS[:100], device=name, **options) for name in ("cpu", "cuda"))
    assert cuda.weights.dtype == np.float32
    np.testing.assert_allclose(cuda.weights, cpu.weights, atol=1e-4)


@needs_card
@pytest.mark.parametrize("algorithm", ALGORITHMS[:3])
def test_shortcuts_keep_the_quality(algorithm, monkeypatch):
    monkeypatch.setattr("esom.kernels.cuda.search.WORTH_AN_AUDIT", 0)
    rows = mixture(8000, 32)

    def errors(**options):
        models = (esom.train(rows, algorithm=algorithm, seed=s, **options) for s in range(3))
        reports = [esom.quality(model, rows, sample=100) for model in models]
        return np.mean([(r["quantization_error"], r["topographic_error"]) for r in reports], axis=0)

    rough, exact = errors(device="cuda"), errors(device="cuda", search="standard")
    assert rough[0] <= 1.01 * exact[0]
    assert rough[1] <= exact[1] + 0.02


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_the_same_bytes_again_streamed_and_resumed(algorithm, small_chunks, monkeypatch):
    rows, checkpoints = with_gaps(ROWS), []

    def weights(**more):
        model = esom.train(rows, algorithm=algorithm, epochs=4, device="cuda", **SIZE, **more)
        return model.weights.tobytes()

    first = weights(on_epoch=lambda epoch: checkpoints.append((epoch.checkpoint(), epoch.map())))
    assert weights() == first
    assert weights(resume=checkpoints[1][0]) == first
    monkeypatch.setattr("esom.kernels.cuda.card.room", lambda: 0)
    assert weights() == first


@needs_card
def test_data_larger_than_the_card(monkeypatch):
    import cupy as cp

    monkeypatch.setattr("esom.kernels.cuda.card.CHUNK_VALUES", 1 << 19)
    rows, pool = mixture(400_000, 60), cp.get_default_memory_pool()
    options = SMALL | {"algorithm": "kohonen", "device": "cuda"}
    model = esom.train(rows, **options)
    bestmatches = esom.project(model, rows, device="cuda")
    pool.free_all_blocks()
    pool.set_limit(size=pool.used_bytes() + rows.nbytes // 3)
    try:
        assert esom.train(rows, **options).weights.tobytes() == model.weights.tobytes()
        assert (esom.project(model, rows, device="cuda").neurons == bestmatches.neurons).all()
    finally:
        pool.set_limit(size=0)


def test_commands(run, tmp_path):
    np.save(tmp_path / "data.npy", with_gaps(ROWS))
    cuda = "--device", "cuda"
    train = "train", "data.npy", "--epochs", 4, *(f"--{name}={n}" for name, n in SIZE.items())
    run(*train, "-o", "map", "--algorithm", "kbatch", "--center", *cuda)
    run(*train, "-o", "more", "--algorithm", "kohonen", "--snapshots", 2, *cuda)
    for name in "map", "more", "more.e0002":
        run("project", f"{name}.wts", "data.npy", "-o", "cpu.bm")
        run("project", f"{name}.wts", "data.npy", "-o", "cuda.bm", *cuda)
        assert (tmp_path / "cuda.bm").read_bytes() == (tmp_path / "cpu.bm").read_bytes()
        assert (esom.read(f"{name}.bm").neurons == esom.read("cpu.bm").neurons).all()
    for output in "p.umx", "p.png":
        run("umatrix", "map.wts", "--kind", "p", "--data", "data.npy", "-o", output, *cuda)
    assert esom.read("p.umx").values.argmax() == 0


def test_sweep(run):
    np.save("data.npy", ROWS[:200])
    options = "--algorithm=kohonen", "--rows=6", "--columns=8", "--epochs=3", "--seed=0,1"
    run("sweep", "data.npy", "-o", "out", *options, "--device", "cuda")
    expected = esom.project(esom.read("out/best.wts"), ROWS[:200])
    assert (esom.read("out/best.bm").neurons == expected.neurons).all()


def test_bins(run, tmp_path):
    random = np.random.default_rng(0)
    contigs = community.cut(random, community.genomes(random, 2, 200_000))
    community.write(tmp_path, contigs)
    run("bins", "contigs.fa", "-o", "out", "--device", "cuda")
    found = np.loadtxt("out/bins.tsv", int, skiprows=1, usecols=1)
    pairs = {(number, c.genome) for number, c in zip(found, contigs, strict=True) if number}
    assert len(pairs) == found.max() == 2 and np.mean(found > 0) > 0.9
    assert esom.read("out/map.wts").training["algorithm"] == "kohonen"
