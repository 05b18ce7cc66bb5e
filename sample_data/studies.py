"""Write the recipes' tables beside this script. All are made up."""

import csv
from pathlib import Path

import flowio
import numpy as np

import esom

# For each kind of traveller: kilometres, minutes and satisfaction, then the odds of each answer.
TRAVELLERS = (
    ((3, 14, 8), {"mode": (8, 1, 0), "home": (8, 2, 0)}),
    ((14, 45, 4), {"mode": (1, 9, 1), "home": (3, 7, 1)}),
    ((32, 38, 6), {"mode": (0, 1, 9), "home": (0, 2, 8)}),
)
ANSWERS = {"mode": ("bike", "train", "car"), "home": ("city", "suburb", "village")}


def survey(count: int = 120) -> dict[str, list]:
    random, rows = np.random.default_rng(3), []
    for kind in random.integers(len(TRAVELLERS), size=count):
        (km, minutes, satisfaction), odds = TRAVELLERS[kind]
        far = random.lognormal(0, 0.3)
        row = {
            "km": round(km * far, 1),
            "minutes": round(minutes * far**0.5 * random.lognormal(0, 0.15)),
            "satisfaction": min(max(round(random.normal(satisfaction, 1.2)), 1), 10),
        }
        for name, each in odds.items():
            row[name] = str(random.choice(ANSWERS[name], p=np.divide(each, sum(each))))
        rows.append({name: None if random.random() < 0.02 else row[name] for name in row})
    return {name: [row[name] for row in rows] for name in rows[0]}


def phases(count: int, rows: int, width: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """A series through `count` phases of unlike length, under noise as strong as the signal."""
    random = np.random.default_rng(seed)
    lengths = random.uniform(1, 1.5, count)
    truth = np.searchsorted(np.cumsum(lengths / lengths.sum()), np.arange(rows) / rows)
    return random.normal(size=(count, width))[truth] + random.normal(size=(rows, width)), truth


def series(rows: int = 600) -> dict[str, list]:
    """A diary of four phases, at uneven times and with gaps; stress follows the phases."""
    values, truth = phases(4, rows, 5, seed=1)
    random = np.random.default_rng(2)
    values = np.where(random.random(values.shape) < 0.03, None, (5 + values).round(1))
    return {
        "day": np.cumsum(random.uniform(0.1, 0.5, rows)).round(2).tolist(),
        **dict(
            zip(("mood", "energy", "focus", "sleep", "company"), values.T.tolist(), strict=True)
        ),
        "stress": random.normal(np.array([3, 7, 5, 2])[truth]).round(1).tolist(),
        "phase": (truth + 1).tolist(),
    }


def rounded(values: np.ndarray) -> list[float]:
    return [float(f"{value:.3g}") for value in values]


def lipids(count: int = 200, markers: int = 25) -> dict[str, list]:
    """Log-normal markers in three groups, which the diagnosis tells nine times in ten."""
    random = np.random.default_rng(4)
    groups = random.integers(3, size=count)
    logs = random.normal(size=(3, markers))[groups] + random.normal(0, 0.7, (count, markers))
    told = np.where(random.random(count) < 0.9, groups, random.integers(3, size=count))
    values = np.exp(logs + random.normal(2, 1.5, markers))
    return {
        "subject": [f"S{number + 1:03}" for number in range(count)],
        "diagnosis": [("healthy", "early", "late")[each] for each in told],
        **{f"L{number}": rounded(column) for number, column in enumerate(values.T, 1)},
    }


def cells(shares: tuple[float, ...], seed: int, count: int = 1000) -> dict[str, list]:
    """Helper T, cytotoxic T, B and NK cells in these shares."""
    markers = {"CD3": (1, 1, 0, 0), "CD4": (1, 0, 0, 0), "CD8": (0, 1, 0, 0)}
    markers |= {"CD19": (0, 0, 1, 0), "CD56": (0, 0, 0, 1)}
    random = np.random.default_rng(seed)
    kinds = random.choice(4, count, p=shares)
    return {
        name: (5 * np.sinh(random.normal(3.5 * np.take(on, kinds), 0.5))).round(1).tolist()
        for name, on in markers.items()
    }


def cytometer(path: Path, shares: tuple[float, ...], seed: int, count: int = 800) -> None:
    """Such cells as an FCS file, with scatter, time, and dyes that spill into the next detector."""
    stains, random = cells(shares, seed, count), np.random.default_rng(seed + 100)
    detectors = ["FITC-A", "PE-A", "PerCP-A", "APC-A", "BV421-A"]
    spill = np.eye(5) + 0.15 * np.eye(5, k=1)
    light = 30 * np.transpose([*stains.values()]) @ spill
    scatter = random.normal(80_000, 15_000, (count, 2))
    events = np.column_stack([scatter, light, np.arange(count)]).ravel().tolist()
    keywords = {"spillover": ",".join(map(str, [5, *detectors, *spill.ravel()]))}
    names = ["FSC-A", "SSC-A", *detectors, "Time"]
    with path.open("wb") as file:
        flowio.create_fcs(file, events, names, ["", "", *stains, ""], keywords)


def soil(count: int = 400) -> dict[str, list]:
    """Three kinds of ground, with blank cells and arsenic under a detection limit."""
    random = np.random.default_rng(5)
    east, north = random.integers(10_000, size=(2, count))
    ground = np.where(np.hypot(east - 7000, north - 3000) < 2500, 2, east < north)
    table = {
        "sample": [f"GS-{number + 1}" for number in range(count)],
        "easting": (500_000 + east).tolist(),
        "northing": (7_200_000 + north).tolist(),
    }
    usual = {"Cu": (12, 40, 160), "Zn": (45, 60, 210), "Pb": (25, 8, 70)}
    usual |= {"Ni": (10, 120, 15), "Cr": (20, 300, 25), "As": (3, 1.5, 25)}
    for name, levels in usual.items():
        values = rounded(np.take(levels, ground) * random.lognormal(0, 0.3, count))
        texts = ["<1" if value < 1 else f"{value:g}" for value in values]
        table[name] = [None if random.random() < 0.05 else text for text in texts]
    return table


if __name__ == "__main__":
    here = Path(__file__).parent
    esom.write(survey(), here / "survey.csv")
    esom.write(series(), here / "series.csv")
    keyless = {
        "lipids": lipids(),
        "soil": soil(),
        "cells/before": cells((0.45, 0.25, 0.2, 0.1), seed=6),
        "cells/after": cells((0.3, 0.45, 0.05, 0.2), seed=7),
    }
    (here / "fcs").mkdir(exist_ok=True)
    healthy, depleted = (0.45, 0.25, 0.2, 0.1), (0.5, 0.3, 0, 0.2)
    donors = {"healthy1": healthy, "healthy2": healthy, "treated1": depleted, "treated2": depleted}
    for seed, (name, shares) in enumerate(donors.items()):
        cytometer(here / "fcs" / f"{name}.fcs", shares, seed)
    (here / "cells").mkdir(exist_ok=True)
    for name, columns in keyless.items():
        with (here / f"{name}.csv").open("w", newline="") as file:
            lines = [columns, *zip(*columns.values(), strict=True)]
            csv.writer(file, lineterminator="\n").writerows(lines)
