"""Classes over time, over their transitions, the comparison of counts and the control."""

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.lines import Line2D
from PIL import Image

from esom.pictures.charts import MARKERS, chart, draw_grid, shortened, to_image
from esom.pictures.classes import ClassCodes
from esom.series.transitions import runs

if TYPE_CHECKING:
    from esom.series.timeline import Timeline

MOST_CURVES = 6  # subjects, up to which each has its context drawn
MOST_NAMED = 40  # subjects
MOST_MARKS = 5000  # on one curve
PAUSE = 10  # mean steps without a row, from which a strip is left blank
STRIP = 0.45 * np.array([-1, 1, 1, -1])  # the heights of its corners
MOST_CLASSES = 24  # in the legend


def timeline_chart(timeline: "Timeline") -> Image.Image:
    series, report = timeline.series, timeline.report
    codes = ClassCodes.of(np.array(report["classes"]), timeline.classes)
    colours = np.divide(codes.colours, 255)
    times = series.times / 86_400 if series.dated else series.times  # matplotlib counts days
    subjects = report.get("subject_tree", {}).get("order", list(series.subjects))
    curves = subjects if timeline.context is not None and len(subjects) <= MOST_CURVES else []
    heights = [2 if len(curves) == 1 else 1.1] * len(curves)
    heights.append(0.3 + 0.16 * min(len(subjects), MOST_NAMED))
    legend_rows = (min(len(colours), MOST_CLASSES) + 2) // 3
    tall = sum(heights) + 0.6 + 0.2 * legend_rows
    with chart(9, tall + 2.5) as figure:
        top, bottom = figure.subfigures(2, squeeze=False, height_ratios=[tall, 2.5])[:, 0]
        *above, strips = top.subplots(
            len(heights), sharex=True, height_ratios=heights, squeeze=False
        )[:, 0]
        for axes, name in zip(above, curves, strict=True):
            _draw_curve(axes, timeline, name, times, colours)
        _draw_strips(strips, timeline, subjects, times, colours)
        marks = [Line2D([], [], ls="", **_look(at, colours)) for at in range(len(colours))]
        shares = zip(codes.names[:MOST_CLASSES], report["shares"], strict=False)
        titles = [f"{shortened(name, 40)} ({share:.0%})" for name, share in shares]
        top.legend(marks[:MOST_CLASSES], titles, loc="outside upper center", ncols=3)
        panels = [(key, draw) for key, draw in PANELS.items() if key in report]
        for place, (key, draw) in enumerate(panels, 1):
            draw(bottom.add_subplot(1, len(PANELS), place), report[key], report["classes"])
        return to_image(figure)


def _look(state: int, colours: np.ndarray) -> dict[str, Any]:
    return {"color": colours[state], "marker": MARKERS[state % len(MARKERS)]}


def _draw_curve(axes: Any, timeline: "Timeline", name: str, times: Any, colours: Any) -> None:
    assert timeline.context is not None
    span = timeline.series.subjects[name]
    rows = np.arange(span.start, span.stop, (span.stop - span.start) // MOST_MARKS + 1)
    for state in range(len(colours)):
        own = rows[timeline.states[rows] == state]
        axes.scatter(times[own], timeline.context[own], 9, lw=0, **_look(state, colours))
    axes.set_ylabel(
        "\n".join(shortened(text, 20) for text in (name, timeline.series.context) if text)
    )


def _draw_strips(axes: Any, timeline: "Timeline", subjects: list, times: Any, colours: Any) -> None:
    series, boxes, shades = timeline.series, [], []
    for place, name in enumerate(subjects):
        rows = series.subjects[name]
        own, steps = times[rows], np.diff(times[rows], append=times[rows][-1])
        paused = steps > PAUSE * np.ptp(own) / min(len(own), 1000)
        starts, ends = runs(timeline.states[rows], np.cumsum(paused) - paused)
        until = own + np.where(paused, np.median(steps), steps)
        x = np.column_stack([own[starts], until[ends - 1]])[:, [0, 0, 1, 1]]
        boxes.append(np.stack(np.broadcast_arrays(x, place + STRIP), axis=-1))
        shades.append(colours[timeline.states[rows][starts]])
    stays: Any = np.vstack(boxes)
    axes.add_collection(PolyCollection(stays, facecolors=np.vstack(shades), antialiased=False))
    axes.autoscale_view()
    named = subjects if 1 < len(subjects) <= MOST_NAMED else []
    axes.set_yticks(range(len(named)), [shortened(name, 20) for name in named])
    axes.set(ylim=(len(subjects) - 0.5, -0.5), xlabel=series.time or "row")
    axes.spines["left"].set_visible(False)
    if series.dated:
        axes.xaxis.set_major_locator(locator := AutoDateLocator())
        axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))


def _draw_transitions(axes: Any, transitions: dict[str, Any], classes: list[int]) -> None:
    changes = np.array(transitions["counts"], float)
    np.fill_diagonal(changes, np.nan)
    draw_grid(
        axes, changes, "{:.0f}" * (len(classes) <= 10), "Blues", 0, np.nanmax(changes, initial=1)
    )
    step = len(classes) // 12 + 1
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks(range(0, len(classes), step), classes[::step])
    axes.set(title="Changes of class", xlabel="to", ylabel="from")


def _draw_comparison(axes: Any, comparison: dict[str, Any], classes: list[int]) -> None:
    counts = [row["states"] for row in comparison["counts"]]
    for key, title, form in (
        ("explained_variance", "explained, smoothed", "o-k"),
        ("explained_raw", "explained, raw", "s-C0"),
        ("least_share", "least share", "^:C7"),
    ):
        axes.plot(counts, [row[key] for row in comparison["counts"]], form, ms=3, lw=1, label=title)
    axes.axvline(comparison["suggested"], color="0.88", lw=8, zorder=0)
    axes.set(title=f"Suggested: {comparison['suggested']} states", xlabel="states", ylim=(0, 1))
    axes.locator_params("x", integer=True)
    axes.legend(fontsize=7)


def _draw_control(axes: Any, control: dict[str, Any], classes: list[int]) -> None:
    shuffled, real = control["shuffled"], control["figures"][control["deciding"]]["real"]
    axes.plot(
        np.linspace(-0.2, 0.2, len(shuffled)), shuffled, "o", ms=3, color="0.5", clip_on=False
    )
    axes.plot(1, real, "D", color="C0")
    axes.set_xticks([0, 1], [f"{len(shuffled)} shuffles", "real"])
    measure = "rows a stay" if control["deciding"] == "mean_run" else "raw variance explained"
    axes.set(title=f"Control: {control['verdict']}", ylabel=measure, xlim=(-0.5, 1.5))
    axes.set_ylim(0, 1.15 * max(real, *shuffled) or 1)


PANELS = {
    "transitions": _draw_transitions,
    "comparison": _draw_comparison,
    "control": _draw_control,
}
