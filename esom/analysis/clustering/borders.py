"""How sure it is that a border runs between two groups of rows."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array

from esom.analysis.clustering import shapes
from esom.analysis.clustering.links import ONE_LINK, Links
from esom.analysis.clustering.sample import narrowed

# A valley must be shown to be lower than this share of both its sides. Shallower ones come from
# the shape of a single cluster, and enough rows would make any of them significant.
DEPTH = 0.8
BENT_DEPTH = 0.25  # a ring or spiral of even density, seen from the side, has one nearly this deep
NECK = 0.25  # the same for the links across a border, which merging chose for being few
PLENTY = 200  # rows a column, with which fitting a split to them invents no valley
FEWEST = 3  # rows on each side
# Where stretches start and end, as shares of the way from the border to the far side of a group.
MARKS = np.array([1 / 64, 1 / 32, 1 / 16, 1 / 8, 1 / 4, 3 / 8, 1 / 2, 3 / 4, 1 + 1e-9])
OBVIOUS = 8  # a plain valley this strong spares the search for a better one
STRAIGHT = "straight valley"
STRETCHES = np.triu_indices(2 * len(MARKS) + 1, 1)
BEFORE = np.nonzero(STRETCHES[1][:, None] <= STRETCHES[0])  # the pairs of one and a later one
WINDING = 1.25  # a curved border can wind through more chance gaps than a straight one
BRIDGE = 4  # the strength that one link across an otherwise clear valley takes away
NONE = -9.0  # the strength where nothing speaks for a border


class Evidence(NamedTuple):
    strength: float
    kind: str


class Judge:
    """Weighs borders between groups, given as row numbers, and remembers what it has seen."""

    def __init__(self, points: np.ndarray, links: Links) -> None:
        self.points, self.links = narrowed(points), links
        self.shapes: dict[int, tuple] = {}
        self.verdicts: dict[frozenset[int], Evidence] = {}

    def __call__(self, a: np.ndarray, b: np.ndarray) -> Evidence:
        if min(len(a), len(b)) < FEWEST:
            return Evidence(NONE, "none")
        pair = frozenset((hash_rows(a), hash_rows(b)))
        if pair not in self.verdicts:
            self.verdicts[pair] = max(self._evidence(a, b))
        return self.verdicts[pair]

    def redraw(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Which rows of both groups belong to the second, once the border follows its valley.

        Links find a border but let it wander. Between convex groups a flat one is more exact.
        """
        rows = np.r_[first, second]
        in_b = np.arange(len(rows)) >= len(first)
        if min(len(first), len(second)) < 2 * shapes.LEAST_PART:
            return in_b
        a, b = self._shape(first), self._shape(second)
        if not (a.convex and b.convex):
            return in_b
        _, line, sides = self._straight(a, b)
        beyond = line > floor(line, sides)
        links = self.links.among(rows).weights.tocoo()
        # A flat border that cuts many more links runs through a group and not between the two.
        return beyond if crossing(links, beyond) < 3 * crossing(links, in_b) else in_b

    def _shape(self, rows: np.ndarray) -> shapes.Shape:
        points, key = self.points[rows], hash_rows(rows)
        if key not in self.shapes:
            self.shapes[key] = shapes.outline(points)[1:]
        return shapes.Shape(points, *self.shapes[key])

    def _straight(self, a: shapes.Shape, b: shapes.Shape) -> tuple[float, np.ndarray, np.ndarray]:
        """The strength of the best straight valley, the rows' places across it, and their sides."""
        points, convex = np.vstack([a.points, b.points]), a.convex and b.convex
        splits = [np.arange(len(points)) >= len(a.points)]
        if convex and len(points) > PLENTY * points.shape[1]:
            # Where clusters overlap, links may have put a whole flank on the wrong side.
            splits.append(shapes.resorted(points, splits[0]))
        tries = []
        for in_b in splits:
            places, bend = shapes.straight(points[~in_b], points[in_b])
            line = places[np.argsort(np.argsort(in_b, kind="stable"))]
            depth = DEPTH * bend if convex else BENT_DEPTH
            tries.append((valley(line, in_b, len(self.points), depth), line, in_b))
        return max(tries, key=lambda tried: tried[0])

    def _evidence(self, first: np.ndarray, second: np.ndarray) -> list[Evidence]:
        rows, total = np.r_[first, second], len(self.points)
        points, in_b = self.points[rows], np.arange(len(rows)) >= len(first)
        axis = np.where(in_b, 1 / len(second), -1 / len(first)) @ points  # from centre to centre
        if (plain := valley(points @ axis, in_b, total, BENT_DEPTH)) > OBVIOUS:
            return [Evidence(plain, STRAIGHT)]

        a, b = self._shape(first), self._shape(second)
        links = self.links.among(rows).weights.tocoo()

        places, facing = shapes.curved(a, b, links)
        at_contact = valley(places[facing], in_b[facing], total, search=WINDING)
        bridges = crossing(links, in_b) / ONE_LINK
        all_along = valley(places, in_b, total, search=WINDING) - BRIDGE * bridges
        found = [
            Evidence(NONE if a.thin or b.thin else self._straight(a, b)[0], STRAIGHT),
            Evidence(max(at_contact, all_along), "curved valley"),
            Evidence(neck(places, in_b, facing, links), "few links"),
        ]
        if (radii := shapes.radial(a.points, b.points)) is not None:
            found.append(Evidence(valley(radii, in_b, total), "ring valley"))
        return found


def hash_rows(rows: np.ndarray) -> int:
    return hash(rows.tobytes())


def valley(
    places: np.ndarray, in_b: np.ndarray, total: int, depth: float = DEPTH, search: float = 1
) -> float:
    """By how many standard errors a stretch between the groups is sparser than one on each side.

    The best of all stretches is taken, less what the best among `total` rows reaches by chance.
    """
    if min(in_b.sum(), (~in_b).sum()) < FEWEST:
        return NONE
    order = np.argsort(places)
    ranked, ranked_b = places[order], in_b[order]
    split = np.cumsum(np.where(ranked_b, -1, 1))[:-1].argmax() + 1  # misplaces the fewest
    middle = (ranked[split - 1] + ranked[split]) / 2
    low, high = ranked[split // 20], ranked[-1 - (len(ranked) - split) // 20]  # without strays
    marks = middle + np.r_[(low - middle) * MARKS[::-1], 0, (high - middle) * MARKS]
    start, end = STRETCHES
    inner = (marks[start] >= median(ranked[~ranked_b])) & (marks[end] <= median(ranked[ranked_b]))
    if not (inner.any() and np.diff(marks).min() > 0):
        return NONE

    below = ranked.searchsorted(marks)
    counts, widths = below[end] - below[start] + 1e-9, marks[end] - marks[start]
    rooms = depth * widths
    own, other = (counts * np.log(counts / each) for each in (rooms, widths))
    sides = []
    for dips, flanks in BEFORE, BEFORE[::-1]:
        dips, flanks = dips[inner[dips]], flanks[inner[dips]]
        few, many, room, width = counts[dips], counts[flanks], rooms[dips], widths[flanks]
        both = few + many
        # The log likelihood ratio of two Poisson rates against one.
        ratio = own[dips] + other[flanks] - both * np.log(both / (room + width))
        scores = np.copysign(np.sqrt(2 * ratio.clip(0)), many * room - few * width)
        scores -= search * np.sqrt(2 * np.log((total / (both + 1)).clip(1)))
        sides.append(np.full(len(inner), NONE))
        np.maximum.at(sides[-1], dips, scores)
    return float(np.minimum(*sides).max())


def median(ordered: np.ndarray) -> float:
    return (ordered[len(ordered) // 2] + ordered[(len(ordered) - 1) // 2]) / 2


def neck(places: np.ndarray, in_b: np.ndarray, facing: np.ndarray, links: coo_array) -> float:
    """How far the links across the border fall short of those across the middle of either group."""
    groups = facing & in_b, facing & ~in_b
    if not all(group.any() for group in groups):
        return NONE
    within = min(crossing(links, places > np.median(places[group]), group) for group in groups)
    # The root of a count has the same error at any size.
    return float(np.sqrt(NECK * within) - np.sqrt(crossing(links, in_b)))


def crossing(links: coo_array, side: np.ndarray, among: np.ndarray | bool = True) -> float:
    """The weight of the links from the rows on one side to the others."""
    return float(links.data[(side & among)[links.row] & (~side & among)[links.col]].sum())


def floor(places: np.ndarray, in_b: np.ndarray) -> float:
    """The sparsest place between the groups' medians, blurred by half the tighter one's spread."""
    sides = places[~in_b], places[in_b]
    marks = np.linspace(np.median(sides[0]), np.median(sides[1]), 100)
    blur = min(side.std() for side in sides) / 2 + 1e-30
    return marks[np.exp(-(((places - marks[:, None]) / blur) ** 2) / 2).sum(axis=1).argmin()]
