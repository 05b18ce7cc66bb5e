"""Growing groups of rows along their links."""

import math

import numpy as np
from scipy.sparse import coo_array, triu

from esom.analysis.clustering.borders import Judge
from esom.analysis.clustering.links import ONE_LINK, Links, smooth

# The share of the smaller group's links that cross to the other.
THICK = 0.15  # with more there is no valley, so none is looked for
THIN = 0.02  # among very small groups chance makes many valleys, so they also need less than this


class Groups:
    """A partition of rows, and the links between its groups."""

    def __init__(self, links: Links, labels: np.ndarray) -> None:
        self.links, self.labels = links, np.arange(len(labels))
        self.between = triu(links.weights, 1)  # each pair of groups once, the lower first
        self.volumes = links.weights.sum(axis=1)  # of each group's links, inner ones too
        self.relabel(labels)

    def __len__(self) -> int:
        return self.between.shape[0]

    def relabel(self, targets: np.ndarray) -> np.ndarray:
        """Unite the groups that have the same target. Returns the targets in their new order."""
        kept, new = np.unique(targets, return_inverse=True)
        self.labels, old = new[self.labels], self.between
        self.volumes = np.bincount(new, self.volumes)
        a, b = new[old.row], new[old.col]
        ends = np.minimum(a, b)[a != b], np.maximum(a, b)[a != b]
        summed = coo_array((old.data[a != b], ends), shape=(len(kept),) * 2)
        self.between = summed.tocsr().tocoo()
        return kept

    def rows(self, group: int) -> np.ndarray:
        return np.flatnonzero(self.labels == group)

    def pairs(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """The linked groups a and b, their closeness, and the share of links that cross.

        Closeness is the links for the groups' sizes (average linkage), and greater where the
        rows are dense: a sparse fringe then joins its own core before it joins another fringe.
        """
        (a, b), cut, volumes = self.between.coords, self.between.data, self.volumes
        loads = volumes * np.bincount(self.labels, self.links.radii) / np.bincount(self.labels)
        return a, b, cut / loads[a] / loads[b], cut / np.minimum(volumes[a], volumes[b])


def grow(links: Links, labels: np.ndarray, judge: Judge, strength: float) -> np.ndarray:
    """Unite groups that are each other's closest, until a border parts all that are linked."""
    groups, small = Groups(links, labels), math.sqrt(len(labels))
    # A group that grows gets a new name, so its borders are judged anew.
    names, span = np.arange(len(groups)), 2 * len(groups)
    fresh = iter(range(len(groups), span))
    borders: list[int] = []
    while True:
        a, b, closeness, shares = groups.pairs()
        codes = names[a] * span + names[b]
        closeness[np.isin(codes, borders)] = 0
        if not closeness.any():
            return groups.labels
        sizes, targets = np.bincount(groups.labels), np.arange(len(groups))
        chosen = mutual(a, b, closeness)
        doubtful = shares < np.where(sizes[a] + sizes[b] < small, THIN, THICK)
        for pair in chosen[doubtful[chosen]]:
            if judge(groups.rows(a[pair]), groups.rows(b[pair])).strength >= strength:
                borders.append(codes[pair])
        chosen = chosen[~np.isin(codes[chosen], borders)]
        targets[b[chosen]] = a[chosen]
        names[a[chosen]] = np.fromiter(fresh, int, len(chosen))
        names = names[groups.relabel(targets)]


def settle(links: Links, labels: np.ndarray, judge: Judge) -> np.ndarray:
    """Move each border that links cross to where it best parts the rows."""
    groups = Groups(links, smooth(links, labels))
    between, labels = groups.between, groups.labels
    touching = between.data > ONE_LINK
    for a, b in [*zip(between.row[touching], between.col[touching], strict=True)] * 2:
        first, second = groups.rows(a), groups.rows(b)
        labels[np.r_[first, second]] = np.where(judge.redraw(first, second), b, a)
    return labels


def mutual(a: np.ndarray, b: np.ndarray, closeness: np.ndarray) -> np.ndarray:
    """The pairs that are the closest for both of their groups; of equals, the first."""
    pairs, best = np.arange(len(a)), np.zeros(b.max() + 1)
    first = np.full(len(best), len(a))
    for ends in a, b:
        np.maximum.at(best, ends, closeness)
    for ends in a, b:
        top = (closeness == best[ends]) & (closeness > 0)
        np.minimum.at(first, ends[top], pairs[top])
    return pairs[(first[a] == pairs) & (first[b] == pairs)]


def reduce(links: Links, labels: np.ndarray, count: int) -> Groups:
    """Unite the closest groups, whatever parts them, until `count` are left."""
    groups = Groups(links, labels)
    while len(groups) > count:
        a, b, closeness, _ = groups.pairs()
        if not len(a):  # nothing is linked any more
            groups.relabel(np.arange(len(groups)).clip(max=count - 1))
            break
        chosen = mutual(a, b, closeness) if len(groups) > 8 * count else [closeness.argmax()]
        targets = np.arange(len(groups))
        targets[b[chosen]] = a[chosen]
        groups.relabel(targets)
    return groups


def divide(links: Links, labels: np.ndarray, neurons: np.ndarray, count: int) -> np.ndarray:
    """Halve the group whose halves are least close, until there are `count`."""

    def halves(group: int) -> tuple[float, np.ndarray]:
        rows = np.flatnonzero(labels == group)
        two = reduce(links.among(rows), neurons[rows], 2)
        return two.pairs()[2].sum() if len(two) == 2 else math.inf, rows[two.labels == 1]

    labels = labels.copy()
    cuts = {group: halves(group) for group in range(labels.max() + 1)}
    for new in range(len(cuts), count):
        old = min(cuts, key=lambda group: cuts[group][0])
        labels[cuts[old][1]] = new
        cuts |= {old: halves(old), new: halves(new)}
    return labels
