"""What a sweep costs beside its trainings, and how often known phases are recovered.

Usage: python -m benchmarks.studies [sweeps] [recovery] [control]
"""

import itertools
import logging
import sys
import tempfile
from collections import Counter
from collections.abc import Callable

import numpy as np
from scipy.signal import lfilter
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits, load_iris
from sklearn.metrics import adjusted_rand_score

import esom
from benchmarks.timing import timed
from esom.series.order import Series
from esom.series.states import Study, contrast_of, control
from sample_data.studies import phases


def study_of(values: np.ndarray) -> Study:
    return Study.of(Series.of(values), window=0.2, apart=False, seed=0)


def sweep_cost(name: str, data: np.ndarray, **options: object) -> None:
    runs = list(itertools.product(("normal", "pca"), ("kohonen", "online"), range(3)))

    def alone(kept: bool = False) -> None:
        with tempfile.TemporaryDirectory() as folder:
            for init, algorithm, seed in runs:
                model = esom.train(data, init=init, algorithm=algorithm, seed=seed, **options)
                if kept:
                    esom.project(model, data)
                    esom.write(model, f"{folder}/map.wts")

    def swept() -> None:
        with tempfile.TemporaryDirectory() as folder:
            esom.sweep(data, folder=folder, seed=range(3), **options)

    swept()  # compiles
    bare, kept, whole = (timed(run)[0] for run in (alone, lambda: alone(kept=True), swept))
    print(
        f"sweep, {name}: {whole:.2f} s, {whole / bare:.2f} x its {len(runs)} bare trainings, "
        f"{whole / kept:.2f} x the same projected and saved"
    )


def sweeps() -> None:
    sweep_cost("iris, classic", load_iris().data, size="classic")
    sweep_cost("digits, classic", load_digits().data, size="classic")
    sweep_cost("digits, 50 x 82", load_digits().data)
    sweep_cost("20,000 x 50, 50 x 82", phases(20, 20_000, 50, seed=0)[0])


def recovery() -> None:
    print("phases x variables: count found by suggested, by largest_marked; ARI; explained/k-means")
    for count, width in itertools.product((2, 3, 4, 5, 6), (3, 10)):
        found = []
        for seed in range(100, 110):
            values, truth = phases(count, 1000, width, seed)
            study = study_of(values)
            comparison, states = study.compare(8), study.fit(count)
            means = KMeans(count, n_init=10, random_state=0).fit_predict(study.scores)
            ours, theirs = (
                contrast_of(study.scores, s).explained_variance for s in (states, means)
            )
            right = (comparison[rule] == count for rule in ("suggested", "largest_marked"))
            found.append([*right, adjusted_rand_score(truth, states), ours / theirs])
        print(f"{count} x {width}:", *(f"{figure:.3f}" for figure in np.mean(found, axis=0)))


def verdicts() -> None:
    kinds: dict[str, Callable[[int, np.ndarray], np.ndarray]] = {
        "4 phases": lambda seed, noise: phases(4, *noise.shape, seed)[0],
        "white noise": lambda seed, noise: noise,
        "AR(1) noise, 0.8": lambda seed, noise: lfilter([1], [1, -0.8], noise, axis=0),
    }
    for name, make in kinds.items():
        found: Counter[str] = Counter()
        for seed, width in itertools.product(range(100, 110), (2, 10)):
            noise = np.random.default_rng(seed).normal(size=(1000, width))
            found[control(study_of(make(seed, noise)), 4, 15, 15)["verdict"]] += 1
        print(f"{name}: {dict(found)}")


if __name__ == "__main__":
    logging.disable()
    parts = {"sweeps": sweeps, "recovery": recovery, "control": verdicts}
    for part in sys.argv[1:] or parts:
        parts[part]()
