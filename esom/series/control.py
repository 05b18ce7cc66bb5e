"""The block-shuffle control: would the same analysis find such states in any order of the rows?"""

from typing import Any

import numpy as np

from esom.errors import SettingsError
from esom.parallel import in_order
from esom.series.states import AT_ONCE, Study

FEWEST_BLOCKS = 10
FEWEST_SHUFFLES = 5
CLEARLY = 2  # times the shuffles' mean: of explained to unexplained variance, or of a stay
SMOOTH = 0.9  # the correlation of consecutive slopes; it is 0 or less in measured noise


def control(study: Study, count: int, shuffles: int, block: int) -> dict[str, Any]:
    """The figures of the real series and of the shuffled ones, and a verdict."""
    if shuffles < FEWEST_SHUFFLES or block < 1:
        raise SettingsError(f"the control needs {FEWEST_SHUFFLES} shuffles or more, and a block")
    random = np.random.default_rng(study.seed)
    real = study.figures(count)
    shuffled = (study.shuffled(block, random) for _ in range(shuffles))
    others = list(in_order(lambda each: each.figures(count), shuffled, AT_ONCE))
    table = {name: np.array([each[name] for each in others]) for name in real if name != "states"}
    # Smoothed noise is explained as well as a smoothed signal, so the raw values must decide.
    # Without smoothing a shuffle changes no state, only how long it lasts.
    deciding = "explained_within_subjects" if study.window else "mean_run"
    verdict, reason = _verdict(study, block, real[deciding], table[deciding])
    return {
        "states": count,
        "shuffles": shuffles,
        "block": block,
        "figures": {
            name: {"real": real[name], "mean": float(each.mean()), "sd": float(each.std(ddof=1))}
            for name, each in table.items()
        },
        "deciding": deciding,
        "shuffled": table[deciding].tolist(),
        "p_value": float((1 + np.sum(table[deciding] >= real[deciding])) / (shuffles + 1)),
        "verdict": verdict,
        "reason": reason,
    }


def _verdict(study: Study, block: int, real: float, others: np.ndarray) -> tuple[str, str]:
    if len(study.raw) / len(study.series.subjects) < FEWEST_BLOCKS * block:
        return "undecided", f"a series has under {FEWEST_BLOCKS} blocks; try a smaller --block"
    if _already_smooth(study):
        return "undecided", "the series is smooth already, as smoothed noise is; give the raw one"
    figures = (
        f"the states explain {real:.1%} of the raw series, and {others.mean():.1%} after shuffling"
        if study.window
        else f"a stay lasts {real:.3g} rows, and {others.mean():.3g} after shuffling"
    )
    if real <= others.max():
        return "noise", f"{figures}; shuffles reach as much, so do not interpret the phases"
    unexplained = (1 - real) / (1 - others.mean()) if study.window else 1
    if real < CLEARLY * others.mean() * unexplained:
        return "undecided", f"{figures}; above every shuffle, but too little to tell"
    return "structure", f"{figures}, so the order in time matters"


def _already_smooth(study: Study) -> bool:
    steps = np.where(np.diff(study.series.who) == 0, np.diff(study.series.times), 0)
    slopes = np.diff(study.raw, axis=0) / np.where(steps, steps, np.nan)[:, None]
    products, squares = slopes[1:] * slopes[:-1], (slopes[1:] ** 2 + slopes[:-1] ** 2) / 2
    products, squares = np.nansum(products, axis=0), np.nansum(squares, axis=0)
    return bool(squares.any() and np.median(products[squares > 0] / squares[squares > 0]) > SMOOTH)
