"""The shape of a group of rows, and ways to measure a row's place between two groups."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array

from esom.analysis.clustering.links import ONE_LINK

MOST_PARTS = 16
LEAST_PART = 12  # rows, so that a part's centre is steady
GAIN = 0.2  # a part is halved if its main axis holds this share of its variance
CLIMB = 0.7  # a step leads away from a border if it is within 45 degrees of straight away
NEAR = ONE_LINK / 10_000  # a link over the map between rows under three radii apart
THIN = 0.2  # the share of its variance that the parts of a curve or sheet leave at most
GLANCE = 150  # rows that are enough to see a shape


class Shape(NamedTuple):
    points: np.ndarray
    parts: np.ndarray  # of each point
    centres: np.ndarray  # of each part
    convex: bool
    thin: bool  # a bent curve or sheet, which its parts trace closely


def outline(points: np.ndarray) -> Shape:
    """Halve a group along its main axis again and again, so that the parts follow its bends."""
    waiting = [np.arange(len(points))]
    done: list[np.ndarray] = []
    while waiting:
        part = waiting.pop(0)
        if len(part) >= 2 * LEAST_PART and len(waiting) + len(done) + 1 < MOST_PARTS:
            view, share = main_axes(points[part])
            beyond = view[:, 0] > 0
            if share > GAIN and 1 < beyond.sum() < len(part) - 1:
                waiting += [part[beyond], part[~beyond]]
                continue
        done.append(part)
    parts = np.empty(len(points), int)
    for number, part in enumerate(done):
        parts[part] = number
    centres = np.array([points[part].mean(axis=0) for part in done])
    convex = len(done) == 1 or is_convex(main_axes(points)[0])
    left = np.square(points - centres[parts]).mean() / (points.var(axis=0).mean() or 1)
    return Shape(points, parts, centres, convex, not convex and left < THIN)


def main_axes(points: np.ndarray) -> tuple[np.ndarray, float]:
    """The points on their three main axes, and the first one's share of the variance."""
    points = points - points.mean(axis=0)
    some = points[:: len(points) // (2 * GLANCE) + 1]
    axes = some[np.argsort((some * some).sum(axis=1))[-3:]].T
    for _ in range(2):  # power iteration; straightening the axes costs more than three steps
        for _ in range(3):
            axes = some.T @ (some @ axes)
        axes = np.linalg.qr(axes).Q
    view = points @ axes
    return view, float(np.square(view[:, 0]).sum() / (np.square(points).sum() or 1))


def is_convex(view: np.ndarray) -> bool:
    """Whether the middle between two rows has rows as near to it as a row has."""
    view = view[:: len(view) // (2 * GLANCE) + 1]
    first, second = np.random.default_rng(0).integers(len(view), size=(2, GLANCE))

    def reach(places: np.ndarray, rank: int) -> float:
        return np.sqrt(np.partition(squares(places, view), rank)[:, rank]).mean()

    return reach((view[first] + view[second]) / 2, 4) <= 1.05 * reach(view[first], 5)


def straight(a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, float]:
    """Places on Fisher's axis from a to b, and the cosine by which the groups bend away from it."""
    rests = a - a.mean(axis=0), b - b.mean(axis=0)
    count, width = len(a) + len(b), a.shape[1]
    spread = (rests[0].T @ rests[0] + rests[1].T @ rests[1]) / count
    doubt = min(2 * width / count, 1)  # few rows tell little about many columns
    ridge = (doubt + 1e-6) * np.trace(spread) / width + 1e-30
    inverse = np.linalg.inv((1 - doubt) * spread + ridge * np.eye(width))
    axis = inverse @ (b.mean(axis=0) - a.mean(axis=0))
    places, headings = [], []
    for points, rest, sign in zip((a, b), rests, (1, -1), strict=True):
        # A row pulls the axis towards itself, which in many columns alone would open a valley.
        pull = np.einsum("ij,ij->i", rest @ inverse, rest) / (len(rest) - 1)
        places.append(points @ axis + sign * pull)
        heading = rest.T @ (rest @ axis)
        headings.append(heading / (np.linalg.norm(heading) or 1))
    return np.concatenate(places), float(np.sqrt(max(1 + headings[0] @ headings[1], 1e-6) / 2))


def resorted(points: np.ndarray, in_b: np.ndarray) -> np.ndarray:
    """The sides after rows have gone, again and again, to the nearer centre on Fisher's axis."""
    for _ in range(8):
        a, b = points[~in_b], points[in_b]
        rests = np.vstack([a - a.mean(axis=0), b - b.mean(axis=0)])
        places = points @ np.linalg.lstsq(rests.T @ rests, b.mean(axis=0) - a.mean(axis=0))[0]
        moved = places > (places[in_b].mean() + places[~in_b].mean()) / 2
        if min(moved.sum(), (~moved).sum()) < LEAST_PART:
            break
        in_b = moved
    return in_b


def curved(a: Shape, b: Shape, links: coo_array) -> tuple[np.ndarray, np.ndarray]:
    """Signed distances to the border between the parts of a and b, and which rows face it.

    A part faces the border if links lead from there straight out to it. A far turn of a spiral
    may lie as near, but counting it would make the border look sparse beside it.
    """
    centres, own = np.vstack([a.centres, b.centres]), np.r_[a.parts, b.parts + len(a.centres)]
    count, sizes, rows = len(centres), np.bincount(own), np.arange(len(own))
    in_b = np.arange(count) >= len(a.centres)
    across = in_b != in_b[:, None]
    apart = np.sqrt(squares(centres, centres)).clip(1e-30)

    costs = np.vstack([squares(a.points, centres), squares(b.points, centres)])
    costs[rows, own] *= (sizes / (sizes - 1))[own] ** 2  # to the centre of the part's other rows
    nearest = costs.argmin(axis=1)
    rival = np.where(across[nearest], costs, np.inf).argmin(axis=1)
    to_bisectors = (costs[rows, rival, None] - costs) / (2 * apart[rival])
    depths = np.where(across[nearest], -np.inf, to_bisectors).max(axis=1)
    places = np.where(in_b[nearest], depths, -depths)

    joins = np.bincount(own[links.row] * count + own[links.col], links.data, count * count)
    joins = joins.reshape(count, count)
    facing = (joins * across > NEAR).any(axis=1)
    heights = abs(np.bincount(own, places) / sizes)
    climbs = (joins > ONE_LINK / 4) & ~across & (heights[:, None] - heights >= CLIMB * apart)
    for _ in range(MOST_PARTS):
        facing |= climbs @ facing
    return places, facing[nearest]


def radial(a: np.ndarray, b: np.ndarray) -> np.ndarray | None:
    """If one group lies inside the other, log distances from its centre, rising from a to b."""
    inner, outer = (np.sqrt(points.var(axis=0).sum()) for points in (a, b))
    if np.linalg.norm(a.mean(axis=0) - b.mean(axis=0)) >= abs(outer - inner):
        return None
    centre = (a if inner < outer else b).mean(axis=0)
    lengths = np.linalg.norm(np.vstack([a, b]) - centre, axis=1)
    return np.log(lengths.clip(1e-9)) * np.sign(outer - inner)


def squares(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Squared distances from every point of a to every point of b."""
    a, b = a - b[0], b - b[0]
    return (np.einsum("ij,ij->i", a, a)[:, None] - 2 * a @ b.T + (b * b).sum(axis=1)).clip(0)
