"""The tree of groups: how it grows, how strong its borders are, and where to cut it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from esom.analysis.clustering.graph import NEAR, Graph
from esom.kernels.linkage import (
    COUNT,
    DENSE_ROWS,
    DENSE_WIDE,
    FLOW,
    NONE,
    ROWS,
    WEIGHT,
    WIDE,
    unite,
)

EVIDENCE = "few links", "valley"
CHANCE = np.array([2.6, 5.5])  # what each reaches, at most, in nearly all sets without clusters
NEAR_SHARE = 0.15  # within a cluster, near links seldom weigh less than this share of the wide
BREAK = 60  # about so many wide links span one break in a curve
LATER = 1e4  # a delay beyond any difference of closeness


@dataclass(frozen=True, eq=False)
class Tree:
    """Point i is group i. Split 0 parts the root, the last group; split j parts the j-th before."""

    graph: Graph
    pairs: np.ndarray  # the two groups that each split makes
    borders: np.ndarray  # the summed links between them
    heights: np.ndarray  # their closeness
    groups: np.ndarray  # the summed nodes of each group
    widest: np.ndarray  # for each group, the links across the split of most flow in it
    neurons: int  # so many groups can be told apart on the map

    @classmethod
    def grow(cls, graph: Graph, parts: list[np.ndarray]) -> "Tree":
        """The given partitions become levels. The first is by neuron, and each coarser."""
        (a, b), links = graph.ends.T, graph.links.copy()
        delays = LATER * np.sum([labels[a] != labels[b] for labels in parts], axis=0)
        groups = np.vstack([graph.nodes, 0 * graph.nodes[1:]])
        pairs, used, heights, widest = unite(graph.ends.flatten(), links, delays, groups)
        within = np.where(widest[:, None] == NONE, 0, links[used[widest]])
        neurons = len(np.unique(parts[0]))
        return cls(graph, pairs[::-1], links[used[::-1]], heights[::-1], groups, within, neurons)

    def cut(self, splits: np.ndarray) -> np.ndarray:
        """Each point's group after these splits, which include all that lead to them."""
        tops = np.arange(len(self.groups))
        tops[self.pairs] = tops[::-1][: len(self.pairs), None]
        tops[self.pairs[splits]] = self.pairs[splits]
        for _ in range(len(tops).bit_length()):
            tops = tops[tops]
        return tops[: len(self.graph.nodes)]

    def level(self, count: int) -> np.ndarray:
        """Each point's group where there are this many."""
        return self.cut(np.arange(count - 1))

    def counts(self, kept: np.ndarray) -> np.ndarray:
        """How many groups have a kept point, at the levels of 1, 2, ... groups."""
        parts_them = self.holds(np.flatnonzero(kept))[self.pairs[: self.neurons - 1]].all(axis=1)
        return np.r_[1, parts_them].cumsum()

    def holds(self, marked: np.ndarray) -> np.ndarray:
        """Whether each group is, or has in it, one of the marked groups."""
        found = np.isin(np.arange(len(self.groups)), marked).tolist()
        for group, (a, b) in enumerate(self.pairs[::-1].tolist(), len(self.graph.nodes)):
            found[group] |= found[a] or found[b]
        return np.array(found)

    def between(self, groups: np.ndarray, pairs: np.ndarray) -> np.ndarray:
        """The summed links between these pairs of the points' groups; each pair has some."""
        span = len(self.groups)
        ends, wanted = (
            np.sort(each, axis=1) @ [span, 1] for each in (groups[self.graph.ends], pairs)
        )
        codes, places = np.unique(ends, return_inverse=True)
        sums = np.column_stack([np.bincount(places, column) for column in self.graph.links.T])
        return sums[codes.searchsorted(wanted)]

    def evidence(self, pairs: np.ndarray, borders: np.ndarray) -> np.ndarray:
        """The strength of each border as a neck and as a valley; chance reaches about 1."""
        # A cut through one cluster crosses more links than the widest cut within its halves, the
        # more so in many dimensions. The root of a count has about the same error at any size.
        inner = self.widest[pairs[np.arange(len(pairs)), self.widest[pairs, FLOW].argmin(axis=1)]]
        usual = 1.25 * 2 ** (1 - 2 / self.graph.breadth)
        shortfall = usual - np.sqrt(borders[:, FLOW] / inner[:, FLOW].clip(1e-100))
        neck = shortfall * inner[:, COUNT] ** 0.25
        # Without the allowance, enough links would make the slightest dip a valley.
        inside = (self.groups[pairs, DENSE_ROWS] / self.groups[pairs, ROWS]).min(axis=1)
        depth = np.log(inside * borders[:, WIDE] / borders[:, DENSE_WIDE]) - 0.1
        valley = depth * np.sqrt(borders[:, COUNT])
        return np.column_stack([neck, valley]).clip(0) / (CHANCE * self.graph.chance)

    @cached_property
    def strengths(self) -> np.ndarray:
        """That of the first splits: later ones leave groups too small to judge."""
        count = min(max(len(self.pairs) // NEAR, 3), self.neurons - 1)
        return self.evidence(self.pairs[:count], self.borders[:count])

    def strips(self, count: int) -> np.ndarray:
        """How long an empty strip runs along each of the first borders; chance reaches about 1.

        Among few rows, wide links span the strip between two rings, and only near ones are missing.
        Chance leaves such a gap at one spot, and not all along a border.
        """
        borders = self.borders[:count]
        empty = 1 - borders[:, WEIGHT] / borders[:, WIDE] / NEAR_SHARE
        return empty * borders[:, COUNT] / (BREAK * self.graph.chance)

    def stronger(self, least: float) -> np.ndarray:
        """The splits of this strength, and those that lead to them."""
        strong = np.flatnonzero(self.strengths.max(axis=1) >= least)
        return np.flatnonzero(self.holds(len(self.groups) - 1 - strong)[::-1])

    @cached_property
    def gaps(self) -> np.ndarray:
        """How much closer the next split is than the last, at the levels of 2, 3, ... groups."""
        heights, within = np.split(self.heights, [self.neurons - 1])
        if len(within):  # the finest level is followed by the splits of single neurons
            heights = np.r_[heights, heights.max(initial=within.min())]
        return np.diff(np.minimum.accumulate(heights[::-1])[::-1][: len(self.strengths) + 1])

    @cached_property
    def scores(self) -> np.ndarray:
        """How well each of those levels suits the data; the best has 1."""
        counts, strong = np.arange(len(self.gaps)) + 2, (self.strengths.max(axis=1) >= 1).sum()
        spread = np.log(min(self.graph.dimensions, 1.5 * self.graph.breadth) / 2)  # 0 in a plane
        crowding = min(np.log(self.groups[-1, ROWS] / (len(self.pairs) + 1)), 2)
        # Past some width a wider gap says no more; with many rows and dimensions a narrow one
        # says as much. Among many groups, even a narrow one is rare.
        clear = -np.expm1(-(self.gaps + 0.5 / counts) * (1 / 3 + 2 * crowding * spread))
        # Gaps narrow down the tree, and sooner in many dimensions.
        fine = (0.17 + 0.28 * spread) * self.gaps.cumsum()
        # A strong border within a group speaks against the level; a valley less than a neck.
        later = np.r_[(self.strengths[1:] * [1, 0.6]).max(axis=1), 0].clip(1)
        missed = np.maximum.accumulate(later[::-1])[::-1][: len(self.gaps)]
        scores = np.log(clear) + fine - 1.3 * missed
        # Far below the last evidence, a narrow gap is chance.
        scores[(counts > 2.5 * strong + 6.5) & (self.gaps < 1)] = -np.inf
        return np.exp(scores - scores.max(initial=-np.inf))

    def best(self) -> int:
        """The number of groups at the best level; 1 if chance explains the borders and its gap."""
        if not len(self.gaps):
            return 1
        level = int(self.scores.argmax())
        gap, lesser = self.gaps[level], self.groups[self.pairs[: level + 1], ROWS].min(axis=1)
        # Among few rows no border is strong, but large groups can lie further apart than by chance.
        wide = gap >= 2 * max(self.graph.chance, 1) ** 2
        apart = wide and lesser.max() > self.groups[-1, ROWS] / 10
        strongest = max(self.strengths.max(), self.strips(level + 1).max())
        return level + 2 if apart or strongest * gap**0.3 >= 1 else 1
