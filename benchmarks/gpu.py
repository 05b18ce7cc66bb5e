"""Training on a GPU beside fastersom: python -m benchmarks.gpu [WORKLOAD...]

Both train Kohonen's batch map on a planar grid, from sampled rows, with the same Gaussian in every
epoch. A time runs from the host's array to the host's weights, after a warm-up on the same shapes.
"""

import sys
from unittest import mock

import cupy as cp
import fastersom
import numpy as np

import esom
from benchmarks.timing import timed
from benchmarks.workloads import WORKLOADS, Workload, like_fastersom, noise, swiss_roll
from esom.kernels.cuda import card
from esom.kernels.search import nearest

JUDGED_ROWS = 20_000


def peer(work: Workload, data: np.ndarray, epochs: int) -> np.ndarray:
    sigmas = {"sigma_initial": (work.start_radius + 1) / 2, "sigma_final": 1}
    som = fastersom.SOM(
        work.rows, work.columns, epochs, **sigmas, init="sample", random_state=0, device="cuda"
    )
    return som.fit(data).weights_


def ours(work: Workload, data: np.ndarray, **more: str) -> esom.Map:
    with like_fastersom(work) as options:
        return esom.train(data, device="cuda", **options | more)


def errors(grid: esom.Grid, weights: np.ndarray, data: np.ndarray) -> str:
    """The quantization and topographic error, by the CPU."""
    best, distances = nearest(
        data[:JUDGED_ROWS], weights.reshape(grid.size, -1), grid, "euclidean", count=2
    )
    adjacent = (grid.neighbours[best[:, 0]] == best[:, 1:]).any(axis=1)
    return f"QE {distances[:, 0].mean():.4f}  TE {1 - adjacent.mean():.4f}"


def compare(name: str, work: Workload, data: np.ndarray) -> None:
    model = ours(work, data)
    esom.project(model, data, device="cuda")
    our_time, model = timed(lambda: ours(work, data))
    projecting, _ = timed(lambda: esom.project(model, data, device="cuda"))
    peer(work, data, epochs=1)
    peer_time, weights = timed(lambda: peer(work, data, work.epochs))
    print(f"{name:3} fastersom {peer_time:7.3f} s  {errors(model.grid, weights, data)}")
    print(f"{name:3} esom      {our_time:7.3f} s  {errors(model.grid, model.weights, data)}")
    print(
        f"{name:3} {peer_time / our_time:.1f}x; with the exact bestmatches "
        f"({projecting:.3f} s) {peer_time / (our_time + projecting):.1f}x"
    )


def other_jobs(name: str, work: Workload, data: np.ndarray) -> None:
    """What the peer does not do, or is not compared on."""
    model, options = ours(work, data), work.settings | {"device": "cuda"}
    gaps = np.where(np.random.default_rng(0).random(data.shape, np.float32) < 0.1, np.nan, data)
    jobs = {
        "streamed": mock.patch.object(card, "room", lambda: 0)(lambda: ours(work, data)),
        "standard search": lambda: ours(work, data, search="standard"),
        "cosine": lambda: ours(work, data, distance="cosine"),
        "10% missing": lambda: ours(work, gaps),
        "correlation, 10% missing": lambda: ours(work, gaps, distance="correlation"),
        "batch": lambda: esom.train(data, algorithm="batch", **options),
        "kbatch": lambda: esom.train(data, algorithm="kbatch", **options),
        "P-matrix": lambda: esom.umatrix(model, "p", data, device="cuda"),
    }
    for job, task in jobs.items():
        task()
        seconds, result = timed(task)
        quality = errors(model.grid, result.weights, data) if job == "standard search" else ""
        print(f"{name:3} {job:25} {seconds:7.3f} s  {quality}")


if __name__ == "__main__":
    name = cp.cuda.runtime.getDeviceProperties(0)["name"].decode()
    print(f"{name}, CuPy {cp.__version__}, fastersom {fastersom.__version__}")
    for name in sys.argv[1:] or ["L", "XL", "G"]:
        work = WORKLOADS[name]
        compare(name, work, data := work.data())
        if name in ("L", "G"):
            other_jobs(name, work, data)
        if name == "L":  # a mixture is kind to shortcuts
            for make in noise, swiss_roll:
                compare(f"L, {make.__name__}", work, make(work.count, work.width))
