"""Write the sample files beside this script: seven made-up groups, measured in six ways."""

from pathlib import Path

import numpy as np

import esom

SIZES = (260, 200, 170, 140, 110, 80, 40)
# Each column's offset and unit differ, as in a real table, so it has to be normalized.
COLUMNS = {
    "length": (120, 9),
    "width": (45, 3),
    "mass": (2400, 160),
    "density": (1.3, 0.02),
    "hardness": (6, 0.3),
    "moisture": (0.2, 0.01),
}


def main() -> None:
    random = np.random.default_rng(5)
    centres = random.normal(0, 2, (len(SIZES), len(COLUMNS)))
    shapes = random.normal(0, 0.17, (len(SIZES), len(COLUMNS), len(COLUMNS)))
    offsets, units = np.array(list(COLUMNS.values())).T
    styles = {n: esom.ClassStyle(f"Group {letter}") for n, letter in enumerate("ABCDEFG", 1)}
    for name, share, first_key in ("data", 1, 1), ("new", 0.2, 5001):
        groups = random.permutation(np.repeat(range(len(SIZES)), [int(n * share) for n in SIZES]))
        noise = random.normal(size=(len(groups), len(COLUMNS)))
        values = centres[groups] + np.einsum("ij,ijk->ik", noise, shapes[groups])
        keys = np.arange(len(groups)) + first_key
        table = esom.Table(keys, np.round(offsets + units * values, 4), tuple(COLUMNS))
        esom.write(table, Path(__file__).with_name(f"{name}.lrn"))
        esom.write(esom.Classes(keys, groups + 1, styles), Path(__file__).with_name(f"{name}.cls"))


if __name__ == "__main__":
    main()
