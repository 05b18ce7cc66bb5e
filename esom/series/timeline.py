"""Classes over time: how they follow one another, and whether that is more than chance."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from esom.analysis.masks import labelled
from esom.core.align import classes_for
from esom.core.choices import BLOCK, MOST_STATES, SHUFFLES, WINDOW
from esom.core.classes import Classes, classes_of
from esom.core.columns import distinct_names
from esom.core.frames import as_table
from esom.core.table import Table
from esom.errors import InputError
from esom.series.order import Series
from esom.series.smoothing import smoothed
from esom.series.transitions import GAP, movements, state_space, trajectory_tree

MOST_CLASSES = 100


@dataclass(frozen=True, eq=False)
class Timeline:
    series: Series
    classes: Classes
    states: np.ndarray  # for each row of the series, the place of its class in the report, or GAP
    context: np.ndarray | None  # smoothed
    report: dict[str, Any]

    @property
    def table(self) -> Table:
        """Each row that has a class, in time order, with its subject, time and context."""
        series, times = self.series, self.series.times
        if series.dated:
            times = times.astype("M8[s]").astype(str).astype(object)
        fields = {
            "subject": np.array(list(series.subjects), object)[series.who],
            series.time or "time": series.table.fields().get(series.time or "", times),
        }
        if len(series.subjects) == 1:
            del fields["subject"]
        if self.context is not None:
            fields[f"{series.context} (smoothed)"] = self.context
        numbers = np.array(self.report["classes"])[self.states]
        *names, label = distinct_names([*fields, "class"])
        extras = dict(zip([*names, label], [*fields.values(), numbers], strict=True))
        table = Table(series.table.keys, np.empty((len(numbers), 0)), extras=extras, label=label)
        return table.take(self.states != GAP)


def timeline(
    data: Any,
    classes: Any = None,
    *,
    window: float = WINDOW,
    time: Any = None,
    time_format: str | None = None,
    subject: Any = None,
    context: Any = None,
    apart: bool = False,
    compare: int = MOST_STATES,
    shuffles: int = SHUFFLES,
    block: int = BLOCK,
    seed: int = 0,
) -> Timeline:
    """Follow `Classes`, labels or the data's own label through a raw series.

    The comparison of 2 to `compare` states and the control redo the analysis of `esom.states`;
    0 leaves either out.
    """
    table = as_table(data)
    classes = classes_of(table) if classes is None else classes_for(classes, table)
    series = Series.of(table, time, subject, context, time_format)
    rows, numbers = labelled(classes, series.table.keys, np.arange(len(table)))
    states = np.full(len(table), GAP)
    found, states[rows] = np.unique(numbers, return_inverse=True)
    if (count := len(found)) > MOST_CLASSES:
        cause = f"{count:,} classes are too many for a timeline, which takes {MOST_CLASSES}"
        raise InputError(cause, classes.origin)

    def moves(rows: slice) -> dict[str, Any]:
        return movements(states[rows], series.who[rows], series.times[rows], count)

    report: dict[str, Any] = {
        "count": len(rows),
        "classes": found.tolist(),
        "names": [classes.name(number) for number in found.tolist()],
        "time_unit": "seconds" if series.dated else series.time or "rows",
        **moves(slice(None)),
    }
    curve = None
    if series.context is not None:
        curve = smoothed(series, series.table.fields()[series.context][:, None], window)[:, 0]
        report["state_space"] = {"context": series.context, **state_space(states, curve, count)}
    if len(series.subjects) > 1:
        report["subjects"] = {name: moves(rows) for name, rows in series.subjects.items()}
        report["subject_tree"] = trajectory_tree(states, series.subjects)
    if compare or shuffles:
        from esom.series.states import Study, control

        study = Study.of(series, window, apart, seed)
        if compare:
            report["comparison"] = study.compare(compare)
        if shuffles and count > 1:
            report["control"] = control(study, count, shuffles, block)
    return Timeline(series, classes, states, curve, report)
