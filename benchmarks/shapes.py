"""Generated sets with known clusters.

Each function takes a random generator and returns the rows and their classes.
"""

from collections.abc import Callable

import numpy as np
from sklearn import datasets


def labelled(*groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return np.vstack(groups), np.repeat(np.arange(len(groups)), [len(group) for group in groups])


def turned(random: np.random.Generator, made: tuple, width: int, noise: float) -> tuple:
    """The same set at a random angle in more dimensions, with noise in all of them."""
    rows, classes = made
    axes = np.linalg.qr(random.normal(size=(width, rows.shape[1]))).Q
    return rows @ axes.T + random.normal(0, noise, (len(rows), width)), classes


def directions(random: np.random.Generator, count: int, width: int) -> np.ndarray:
    rows = random.normal(size=(count, width))
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def ball(random: np.random.Generator, count: int, width: int) -> np.ndarray:
    return directions(random, count, width) * random.random((count, 1)) ** (1 / width)


def curve(random: np.random.Generator, count: int, noise: float, path: Callable) -> np.ndarray:
    rows = np.column_stack(path(random.random(count)))
    return rows + random.normal(0, noise, rows.shape)


def gaussians(
    random: np.random.Generator, width: int, apart: float, sizes: list, sds: list
) -> tuple:
    """Every two centres are equally far apart."""
    centres = np.linalg.qr(random.normal(size=(width, len(sizes)))).Q.T * apart / 2**0.5
    groups = zip(centres, sizes, sds, strict=True)
    return labelled(*(random.normal(centre, sd, (size, width)) for centre, size, sd in groups))


def seed(random: np.random.Generator) -> int:
    return int(random.integers(2**31))


def helix(random: np.random.Generator, phase: float) -> np.ndarray:
    return curve(
        random, 600, 0.1, lambda t: (np.cos(12 * t + phase), np.sin(12 * t + phase), 7 * t)
    )


def wave(random: np.random.Generator, height: float) -> np.ndarray:
    return curve(random, 450, 0.12, lambda t: (10 * t, np.sin(10 * t) + height))


def sheared(random: np.random.Generator) -> tuple:
    rows, classes = datasets.make_blobs(
        1200, centers=[[0, 0], [7, 1], [2, 8]], random_state=seed(random)
    )
    return rows @ [[0.6, -0.6], [-0.4, 0.8]], classes


def sheet(random: np.random.Generator, count: int) -> np.ndarray:
    return datasets.make_s_curve(count, noise=0.05, random_state=seed(random))[0]


FAMILIES = {
    "curved": {
        "moons, 2-D": lambda r: datasets.make_moons(1000, noise=0.08, random_state=seed(r)),
        "three waves, 2-D": lambda r: labelled(wave(r, 0), wave(r, 1.8), wave(r, 3.6)),
        "double helix, 3-D": lambda r: labelled(helix(r, 0), helix(r, np.pi)),
        "two S-sheets, 40-D": lambda r: turned(
            r, labelled(sheet(r, 800), sheet(r, 800) + np.array([0, 3.2, 0])), 40, 0.05
        ),
    },
    "nested": {
        "circles, 2-D": lambda r: datasets.make_circles(
            1200, noise=0.06, factor=0.5, random_state=seed(r)
        ),
        "ball in two shells, 3-D": lambda r: labelled(
            ball(r, 200, 3), 2.2 * directions(r, 600, 3), 3.6 * directions(r, 1000, 3)
        ),
        "ball in a shell, 10-D": lambda r: labelled(ball(r, 400, 10), 3 * directions(r, 700, 10)),
        "disc in a ring, 50-D": lambda r: turned(
            r, labelled(ball(r, 300, 2), 2.5 * directions(r, 600, 2)), 50, 0.08
        ),
    },
    "touching": {
        "three discs, 2-D": lambda r: labelled(
            *(ball(r, 500, 2) + np.array([2.0 * i, 0]) for i in range(3))
        ),
        "sheared blobs, 2-D": sheared,
        "5 Gaussians 5.5 sd apart, 6-D": lambda r: gaussians(r, 6, 5.5, [250] * 5, [1] * 5),
        "3 Gaussians 5 sd apart, 25-D": lambda r: gaussians(r, 25, 5, [500] * 3, [1] * 3),
    },
    "uneven": {
        "sizes 2000 to 30, 4-D": lambda r: gaussians(r, 4, 9, [2000, 400, 100, 30], [1] * 4),
        "spreads 0.2 to 2.5, 3-D": lambda r: gaussians(r, 3, 12, [300] * 3, [0.2, 1, 2.5]),
        "both, 16-D": lambda r: gaussians(r, 16, 12, [900, 60, 300, 120], [2, 0.4, 1, 1.5]),
        "both, 50-D": lambda r: gaussians(r, 50, 14, [50, 700, 200, 400], [0.5, 1.5, 1, 0.7]),
    },
}

# Each takes a random generator, the number of rows and, where it has a choice, that of columns.
STRUCTURELESS = {
    "cube": lambda r, n, d: r.random((n, d)),
    "ball": ball,
    "Gaussian": lambda r, n, d: r.normal(size=(n, d)),
    "correlated Gaussian": lambda r, n, d: r.normal(size=(n, d)) @ r.normal(size=(d, d)),
    "skewed": lambda r, n, d: r.gamma(2, size=(n, d)),
    "heavy tails": lambda r, n, d: r.standard_t(4, (n, d)),
    "ratings from 1 to 5": lambda r, n, d: r.integers(1, 6, (n, d)),
    "plane under noise": lambda r, n, d: turned(r, labelled(ball(r, n, 2)), d, 0.05)[0],
    "S-sheet": lambda r, n, d: sheet(r, n),
    "thin ring": lambda r, n, d: directions(r, n, 2) + r.normal(0, 0.08, (n, 2)),
}
