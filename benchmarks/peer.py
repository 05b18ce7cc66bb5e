"""Train with another library, in the peers' own environment.

python -m benchmarks.peer NAME DATA.npy WEIGHTS.npy ROWS COLUMNS EPOCHS RADIUS prints the seconds.
The weights are those of one seed, or of many where fastersom is quick.
"""

import sys
from functools import partial

import numpy as np

from benchmarks.timing import timed

SEEDS = 20


def fastersom(
    data: np.ndarray, rows: int, columns: int, epochs: int, radius: int, **given: int
) -> np.ndarray:
    from fastersom import SOM

    sigmas = {"sigma_initial": (radius + 1) / 2, "sigma_final": 1}
    options = {"init": "sample", "random_state": 0, "device": "cpu", "batch_size": 256} | given
    return SOM(rows, columns, epochs, **sigmas, **options).fit(data).weights_


def python_som(data: np.ndarray, rows: int, columns: int, epochs: int, radius: int) -> np.ndarray:
    from python_som import SOM

    toroid = {"cyclic_x": True, "cyclic_y": True}
    som = SOM(rows, columns, data.shape[1], neighborhood_radius=radius, random_seed=0, **toroid)
    som.train(data, epochs, mode="batch")
    return som.get_weights()


def somoclu(data: np.ndarray, rows: int, columns: int, epochs: int, radius: int) -> np.ndarray:
    from somoclu import Somoclu

    som = Somoclu(columns, rows, maptype="toroid")
    som.train(data, epochs, radius0=radius, radiusN=1)
    return som.codebook


if __name__ == "__main__":
    name, source, target, *numbers = sys.argv[1:]
    train = {"fastersom": fastersom, "python-som": python_som, "somoclu": somoclu}[name]
    data, (rows, columns, epochs, radius) = np.load(source), map(int, numbers)
    train(data[:300], 8, 8, 1, 3)
    if train is fastersom:  # with the batch size that suits this job
        trial = partial(fastersom, data[:50_000], rows, columns, 2, radius)
        best = min(
            (256, 4096), key=lambda size: timed(partial(trial, batch_size=size), budget=1)[0]
        )
        train = partial(fastersom, batch_size=best)
    seconds, weights = timed(lambda: train(data, rows, columns, epochs, radius))
    seeds = range(1, SEEDS if name == "fastersom" and seconds < 1.5 else 1)
    more = (train(data, rows, columns, epochs, radius, random_state=seed) for seed in seeds)
    np.save(target, [weights, *more])
    print(seconds)
