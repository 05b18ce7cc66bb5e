"""Write survey.csv and series.csv beside this script. Both are made up."""

from pathlib import Path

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


if __name__ == "__main__":
    for name, columns in ("survey", survey()), ("series", series()):
        esom.write(columns, Path(__file__).with_name(f"{name}.csv"))
