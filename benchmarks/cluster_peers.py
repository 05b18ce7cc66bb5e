"""Cluster with other libraries, in the peers' own environment.

python -m benchmarks.cluster_peers NAME IN.pickle OUT.pickle turns a list of (rows, number of
clusters, seed) into a list of (seconds, labels).
"""

import pickle
import sys
import time
from pathlib import Path

import numpy as np
from sklearn.cluster import HDBSCAN
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import KNeighborsClassifier


def without_noise(rows: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Noise goes to the nearest cluster, which scores far better than leaving it."""
    known = labels >= 0
    return (
        KNeighborsClassifier(1).fit(rows[known], labels[known]).predict(rows)
        if known.any()
        else labels
    )


def hdbscan(rows: np.ndarray, count: int, seed: int) -> np.ndarray:
    return without_noise(rows, HDBSCAN(copy=True).fit_predict(rows))


def plscan(rows: np.ndarray, count: int, seed: int) -> np.ndarray:
    from fast_plscan import PLSCAN

    return without_noise(rows, PLSCAN().fit_predict(rows))


def genie(rows: np.ndarray, count: int, seed: int) -> np.ndarray:
    from genieclust import Genie

    return Genie(count).fit_predict(rows)


def mixture(rows: np.ndarray, count: int, seed: int) -> np.ndarray:
    return GaussianMixture(count, random_state=seed).fit_predict(rows)


def flowsom(rows: np.ndarray, count: int, seed: int) -> np.ndarray:
    from flowsom.models import FlowSOMEstimator

    return FlowSOMEstimator(n_clusters=count, seed=seed).fit_predict(rows)


if __name__ == "__main__":
    name, source, target = sys.argv[1:]
    peer = {"HDBSCAN": hdbscan, "PLSCAN": plscan, "Genie": genie, "Mixture": mixture}.get(
        name, flowsom
    )
    jobs, results = pickle.loads(Path(source).read_bytes()), []
    peer(jobs[0][0][:500], 2, 0)  # imports and compiles
    for job in jobs:
        start = time.perf_counter()
        labels = peer(*job)
        results.append((time.perf_counter() - start, labels))
    Path(target).write_bytes(pickle.dumps(results))
