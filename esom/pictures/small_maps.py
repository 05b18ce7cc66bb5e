"""Charts for small maps: an embedding's winners, and the errors of a sweep's runs."""

from collections import defaultdict
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.lines import Line2D
from PIL import Image

from esom.core.align import classes_for, texts_of
from esom.core.classes import Classes, class_colour, majority
from esom.core.results import Names
from esom.pictures.charts import DPI, MARKERS, chart, shortened, to_image
from esom.pictures.classes import HITS_COLOUR, ClassCodes, NeuronCounts

if TYPE_CHECKING:
    from esom.training.embedding import Embedding
    from esom.training.sweep import Sweep

MOST_LABELS = 300
MOST_KEYED = 100  # winners, up to which the rows' keys stand in for names
MOST_CLASSES = 30  # in the legend
LABEL_SIZE = 6.5
MOST_GROUPS = 24


def embedding_chart(
    embedding: "Embedding", classes: Classes | None = None, names: Names | None = None
) -> Image.Image:
    """A dot's area goes with its rows; its colour is their commonest class."""
    keys, points, report = embedding.bestmatches.keys, embedding.points, embedding.report
    which = embedding.winners.searchsorted(embedding.bestmatches.neurons)
    hits = np.bincount(which)
    areas = np.clip(12_000 / len(hits), 2, 60) * (hits / hits.mean()).clip(0.2, 8)
    with chart(7.5, 5.5) as figure:
        axes, colours = figure.add_subplot(), np.divide([HITS_COLOUR], 255)
        if classes is not None:
            codes = ClassCodes.of(classes_for(classes, embedding.bestmatches).of(keys), classes)
            palette = np.divide(codes.colours, 255)
            colours = palette[majority(which, codes.kinds)[1]]
            dots = [Line2D([], [], ls="", marker="o", color=c) for c in palette[:MOST_CLASSES]]
            titles = [shortened(name, 30) for name in codes.names[:MOST_CLASSES]]
            figure.legend(dots, titles, loc="outside right center")
        x, y = points.T
        axes.scatter(x, y, areas, colours, edgecolor="white", linewidth=0.3, alpha=0.85)
        axes.set_aspect("equal", "datalim")
        axes.margins(0.08)
        method = "Sammon's mapping" if report["method"] == "sammon" else "Metric MDS"
        title = f"{method} of {len(hits):,} winners: Sammon stress {report['sammon_stress']:.3g}"
        if report["spearman"] is not None:
            title += f", Spearman's rho {report['spearman']:.3f}"
        axes.set_title(title + " (sampled)" * bool(report["sample"]), loc="left")
        if names is not None or (classes is None and len(hits) <= MOST_KEYED):
            texts = keys.astype(str) if names is None else texts_of(names, embedding.bestmatches)
            figure.draw_without_rendering()
            _write(axes, points, areas, which[texts != ""], texts[texts != ""])
        return to_image(figure)


def _write(axes: Any, points: np.ndarray, areas: np.ndarray, which: np.ndarray, texts: Any) -> None:
    """Each winner's commonest name over its dot, the fullest first, as long as there is room."""
    found, kinds = np.unique(texts, return_inverse=True)
    counts, taken = NeuronCounts.of(which, kinds), np.empty((0, 4))
    places = axes.transData.transform(points) * 72 / DPI
    for index in np.argsort(-counts.hits, kind="stable"):
        winner, ((kind, _), *others) = counts.neurons[index], counts.shares[index]
        text = shortened(str(found[kind]), 24) + f" +{len(others)}" * bool(others)
        lift = np.sqrt(areas[winner]) / 2 + 1
        box = np.array([*places[winner] + (0, lift), 0.32 * len(text) * LABEL_SIZE, LABEL_SIZE / 2])
        if (abs(taken[:, :2] - box[:2]) < taken[:, 2:] + box[2:]).all(axis=1).any():
            continue
        look = {"textcoords": "offset points", "ha": "center", "size": LABEL_SIZE}
        axes.annotate(text, points[winner], (0, lift), in_layout=False, **look)
        if len(taken := np.vstack([taken, box])) == MOST_LABELS:
            break


def sweep_chart(sweep: "Sweep") -> Image.Image:
    """A mark for each run, and a colour for each setting, whichever its seed."""
    best = sweep.runs[0]
    groups: dict[str, list] = defaultdict(list)
    error = "relative_error" if "relative_error" in best else "quantization_error"
    for run in sweep.runs:
        setting = sweep.described(run, without="seed") or "all runs"
        named = setting in groups or len(groups) < MOST_GROUPS
        groups[setting if named else "others"].append((run[error], run["topographic_error"]))
    with chart(8, 4.2) as figure:
        axes: Any = figure.add_subplot()
        for place, (setting, points) in enumerate(groups.items()):
            colour, marker = np.divide(class_colour(place), 255), MARKERS[place % len(MARKERS)]
            look = {"color": colour, "marker": marker, "edgecolor": "0.2", "linewidth": 0.4}
            axes.scatter(*np.transpose(points), label=shortened(setting, 60), clip_on=False, **look)
        axes.scatter(
            best[error], best["topographic_error"], 220, "none", edgecolor="k", clip_on=False
        )
        low, high = axes.get_xlim()
        axes.set(xlim=(low, high), ylim=(0, axes.get_ylim()[1]), ylabel="topographic error")
        if best["product"]:
            x = np.linspace(max(low, high / 1000), high)
            axes.plot(x, best["product"] / x, ":", color="0.4", label="the least product")
        axes.set_xlabel(error.replace("_", " "))
        axes.set_title(
            shortened(f"Best of {len(sweep.runs)} (ringed): {sweep.described(best)}", 90),
            loc="left",
        )
        figure.legend(loc="outside right center")
        return to_image(figure)
