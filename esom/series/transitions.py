"""How a sequence of states moves. States count from 0, and GAP is a row without one."""

from typing import Any

import numpy as np

from esom.analysis.profiles import cross_table, for_json

GAP = -1
CONTEXT_BINS = 5
TRAJECTORY = 200  # points at which subjects are compared


def runs(states: np.ndarray, who: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first row and the end of each unbroken stay of one subject in one state."""
    cuts = np.flatnonzero((np.diff(states) != 0) | (np.diff(who) != 0)) + 1
    starts, ends = np.append(0, cuts), np.append(cuts, len(states))
    return starts[states[starts] != GAP], ends[states[starts] != GAP]


def mean_run(states: np.ndarray, who: np.ndarray) -> float:
    starts, ends = runs(states, who)
    return float(np.mean(ends - starts))


def movements(states: np.ndarray, who: np.ndarray, times: np.ndarray, count: int) -> dict[str, Any]:
    """Transitions between consecutive rows, and the stays in each state."""
    together = np.diff(who) == 0
    steps = together & (states[:-1] != GAP) & (states[1:] != GAP)
    counts = cross_table(states[:-1][steps], states[1:][steps], count, count)
    changes = counts - np.diag(counts.diagonal())
    starts, ends = runs(states, who)
    # A stay lasts until the subject's next row, or until its last.
    until = times[ends - 1 + np.append(together, False)[ends - 1]]
    visits, rows, lasting = (
        np.bincount(states[starts], weights, count)
        for weights in (None, ends - starts, until - times[starts])
    )
    with np.errstate(invalid="ignore", divide="ignore"):
        return {
            "shares": for_json(rows / rows.sum()),
            "transitions": {
                "counts": counts.tolist(),
                "probabilities": for_json(counts / counts.sum(axis=1, keepdims=True)),
                "changes": for_json(changes / changes.sum(axis=1, keepdims=True)),
            },
            "dwell": {
                "visits": visits.tolist(),
                "mean_rows": for_json(rows / visits),
                "mean_time": for_json(lasting / visits),
                "expected_rows": for_json(counts.sum(axis=1) / changes.sum(axis=1)),
            },
        }


def state_space(states: np.ndarray, context: np.ndarray, count: int) -> dict[str, Any]:
    """The rows of each state in equal bins of the context."""
    known = (states != GAP) & ~np.isnan(context)
    edges = np.histogram_bin_edges(context[known], CONTEXT_BINS)
    bins = np.digitize(context[known], edges[1:-1])
    counts = cross_table(states[known], bins, count, CONTEXT_BINS)
    return {"edges": edges.tolist(), "counts": counts.tolist()}


def trajectory_tree(states: np.ndarray, subjects: dict[str, slice]) -> dict[str, Any]:
    """Average linkage of subjects, by the share of their series spent in unlike states."""
    from scipy.cluster.hierarchy import leaves_list, linkage

    places = (np.arange(TRAJECTORY) + 0.5) / TRAJECTORY
    paths = [states[rows][(places * len(states[rows])).astype(int)] for rows in subjects.values()]
    tree, names = linkage(paths, "average", "hamming"), list(subjects)
    return {"order": [names[leaf] for leaf in leaves_list(tree)], "linkage": tree.tolist()}
