"""A time series as states, the neurons of a tiny map: how many, and whether by chance."""

import logging
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from esom.analysis.profiles import MARKED, Contrast, variables
from esom.core.choices import MOST_STATES, WINDOW
from esom.core.classes import Classes, ClassStyle
from esom.core.grid import Grid
from esom.core.statistics import Moments
from esom.errors import InputError, SettingsError
from esom.kernels.search import cross_distances
from esom.parallel import in_order
from esom.series.order import Series
from esom.series.smoothing import smoothed
from esom.series.transitions import GAP, mean_run, runs
from esom.storage.arrays import by_first_appearance
from esom.training.run import Run
from esom.training.settings import Settings

log = logging.getLogger(__name__)

RESTARTS = 6
EPOCHS = 15
TRAINING_ROWS = 5000
FITS_PER_WINDOW = 25  # of the smoother, which is plenty to cluster by
LEAST_SHARE = 0.05
NEARLY_BEST = 0.97
AT_ONCE = 4  # analyses, each with its copies of the series

FEWEST_BLOCKS = 10
FEWEST_SHUFFLES = 5
CLEARLY = 2  # times the shuffles' mean: of explained to unexplained variance, or of a stay
SMOOTH = 0.9  # the correlation of consecutive slopes; it is 0 or less in measured noise


@dataclass(frozen=True, eq=False)
class Study:
    """One analysis, which the comparison repeats for other counts and the control on shuffles."""

    series: Series
    raw: np.ndarray
    names: tuple[str, ...]
    window: float
    apart: bool  # a scaling and a map for each subject
    seed: int

    @classmethod
    def of(cls, series: Series, window: float, apart: bool, seed: int) -> "Study":
        if apart and len(series.subjects) < 2:
            raise SettingsError("--apart needs several subjects (--subject)")
        table = series.table
        if table.values.shape[1]:  # as in any training
            asked = {name: c for name, c in table.categories.items() if name not in table.unasked}
            table = replace(table, categories=asked)
        table = variables(table)
        if not (np.fmax.reduce(table.values) > np.fmin.reduce(table.values)).any():
            raise InputError("no variable changes over time", table.origin)
        return cls(series, table.values, table.names, window, apart, seed)

    @cached_property
    def scores(self) -> np.ndarray:
        """What the map is trained on."""
        return self.standard(smoothed(self.series, self.raw, self.window, FITS_PER_WINDOW))

    def standard(self, values: np.ndarray, apart: bool = False) -> np.ndarray:
        parts = self.series.subjects.values() if apart or self.apart else [slice(None)]
        return np.concatenate([z_scores(values[rows]) for rows in parts])

    def fit(self, count: int) -> np.ndarray:
        """The state of each row, from 0."""
        if not 1 <= count <= len(self.raw):
            raise SettingsError(f"{len(self.raw)} rows make 1 to that many states, not {count}")
        found, pooled = tiny_map(self.scores, count, self.seed)
        for rows in self.series.subjects.values() if self.apart else ():
            from scipy.optimize import linear_sum_assignment

            own, centres = tiny_map(self.scores[rows], count, self.seed)
            _, match = linear_sum_assignment(np.square(centres[:, None] - pooled).sum(axis=2))
            found[rows] = np.where(own == GAP, GAP, match[own])
        stays = found[runs(found, self.series.who)[0]]
        numbers = np.full(count + 1, GAP)  # the last is GAP's own
        numbers[stays] = by_first_appearance(stays)[1]
        return numbers[found]

    def figures(self, count: int) -> dict[str, Any]:
        """How well this many states describe the series."""
        found, who = self.fit(count), self.series.who
        contrast = contrast_of(self.scores, found)
        sizes = np.bincount(found[found != GAP], minlength=count)
        tests = abs(contrast.test_values[np.isfinite(contrast.test_values)])
        share, test = float(sizes.min() / sizes.sum()), float(tests.min()) if tests.size else 0.0
        within = raw = contrast_of(self.standard(self.raw) if self.apart else self.raw, found)
        # Differences between subjects survive any shuffle, so they must not count as timing.
        if len(self.series.subjects) > 1:
            stays = np.where(found == GAP, GAP, who * count + found)
            within = contrast_of(self.standard(self.raw, apart=True), stays)
        return {
            "states": count,
            "explained_variance": contrast.explained_variance,
            "explained_raw": raw.explained_variance,
            "explained_within_subjects": within.explained_variance,
            "least_share": share,
            "least_test_value": test,
            "mean_run": mean_run(found, who),
        }

    def compare(self, most: int) -> dict[str, Any]:
        if min(most, len(self.raw)) < 2:
            raise SettingsError("a comparison needs 2 states and 2 rows or more")
        rows = [self.figures(2)]  # smooths once for all
        rows += in_order(self.figures, range(3, min(most, len(self.raw)) + 1), AT_ONCE)
        return {"counts": rows, "suggested": suggested(rows), "largest_marked": marked(rows)}

    def shuffled(self, block: int, random: np.random.Generator) -> "Study":
        """With each subject's raw rows permuted in blocks; the times stay where they are."""
        order = []
        for rows in self.series.subjects.values():
            starts = random.permutation(np.arange(rows.start, rows.stop, block))
            places = (starts[:, None] + np.arange(min(block, len(self.raw)))).ravel()
            order.append(places[places < rows.stop])
        return replace(self, raw=self.raw.take(np.concatenate(order), axis=0))


def suggested(rows: list[dict[str, Any]]) -> int:
    """The fewest states that explain the raw series nearly as well as any number does.

    Smoothing draws ramps between phases. A state on a ramp explains more of the smoothed series,
    but mixes two phases of the raw one.
    """
    rows = [row for row in rows if row["least_share"] >= LEAST_SHARE] or rows[:1]
    best = max(row["explained_raw"] for row in rows)
    return int(next(row["states"] for row in rows if row["explained_raw"] >= NEARLY_BEST * best))


def marked(rows: list[dict[str, Any]]) -> int | None:
    """De Ruiter's choice: the most states with no tiny one, and every variable marking each."""
    fit = (r for r in rows if r["least_share"] >= LEAST_SHARE and r["least_test_value"] >= MARKED)
    return max((row["states"] for row in fit), default=None)


def z_scores(values: np.ndarray) -> np.ndarray:
    centres, spreads = np.transpose(Moments.of(values).scaling("z"))
    return (values - centres) / spreads


def contrast_of(values: np.ndarray, found: np.ndarray) -> Contrast:
    listed = found != GAP if GAP in found else slice(None)
    return Contrast.of(values[listed], found[listed])


def tiny_map(scores: np.ndarray, count: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The rows' neurons and the weights of the best of several 1 x count maps."""
    gaps = np.isnan(scores)
    found, listed = np.full(len(scores), GAP), ~gaps.all(axis=1) if gaps.any() else slice(None)
    if gaps.all():
        return found, np.zeros((count, scores.shape[1]))
    rows = np.where(gaps.all(axis=0), 0, scores[listed]) if gaps.any() else scores
    some, grid = rows[:: len(rows) // TRAINING_ROWS + 1], Grid(1, count, "planar")
    maps, away = [], partial(cross_distances, distance="euclidean")
    for restart in range(RESTARTS):
        # A wide kernel finds the broad order, but may strand a neuron between two clusters.
        settings = Settings(
            start_radius=count / 4 if restart % 2 else 0.5,
            end_radius=0,
            radius_cooling="lead",
            algorithm="kohonen",
            kernel="normal",
            init="sample",
            search="standard",
            epochs=EPOCHS,
            seed=seed * RESTARTS + restart,
        )
        run = Run(some, grid, settings)
        while run.done < EPOCHS:
            run.epoch()
        maps.append(run.weights()[0])
    best = min(maps, key=lambda each: np.square(away(some, each).min(axis=1)).sum())
    found[listed] = away(rows, best).argmin(axis=1)
    return found, best


def states(
    data: Any,
    count: int | None = None,
    *,
    window: float = WINDOW,
    time: Any = None,
    time_format: str | None = None,
    subject: Any = None,
    context: Any = None,
    apart: bool = False,
    seed: int = 0,
) -> Classes:
    """Smooth, z-score and cluster a raw series. Without a count, the suggested one is taken.

    States are numbered as they first appear, and named by their strongest test values.
    """
    study = Study.of(Series.of(data, time, subject, context, time_format), window, apart, seed)
    if count is None:
        count = study.compare(MOST_STATES)["suggested"]
        log.info("Taking %d states; `esom timeline` compares the counts.", count)
    found, series = study.fit(count), study.series
    listed, contrast = found != GAP, contrast_of(study.scores, found)
    if found.max() + 1 < count:
        log.info("Only %d of the %d states hold any rows.", found.max() + 1, count)
    styles = {
        state + 1: ClassStyle(" ".join([f"S{state + 1}", *contrast.marks(state, study.names)[:2]]))
        for state in range(found.max() + 1)
    }
    rows = series.restore[listed[series.restore]]
    return Classes(
        series.table.keys[rows], found[rows] + 1, styles, numbering=series.table.numbering
    )


def control(study: Study, count: int, shuffles: int, block: int) -> dict[str, Any]:
    """Would the same analysis find such states in any order of the rows? Figures and a verdict."""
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
