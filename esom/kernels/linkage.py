"""Uniting the nodes of a graph, always the closest two groups first."""

import numpy as np

from esom.kernels.jit import allocating_kernel, part

# The columns of a link: its weight, and that times the density there. The same two for the wide
# weight, which reaches further; the wide weight as a plain count; and its flow.
WEIGHT, DENSE_WEIGHT, WIDE, DENSE_WIDE, COUNT, FLOW = range(6)
# The columns of a group: its rows, those times their density, and the weight of all its links.
ROWS, DENSE_ROWS, VOLUME = range(3)
NECK, VALLEY = 0.4, 2.0  # the powers with which these lessen the closeness of two groups
NONE = -1


@allocating_kernel
def unite(
    ends: np.ndarray, links: np.ndarray, delays: np.ndarray, groups: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Merge a connected graph of n nodes; link i joins ends[2i] and ends[2i + 1].

    Merge j makes group n + j and fills in that row of `groups`. Links with a greater delay wait
    for all with a lesser one. Parallel links are summed in place. For each merge this returns
    its two groups, their link and its closeness; and for each group, the merge of most flow in it.
    """
    nodes, count = (len(groups) + 1) // 2, len(links)
    pairs, used = np.empty((nodes - 1, 2), np.int64), np.empty(nodes - 1, np.int64)
    heights, widest = np.empty(nodes - 1), np.empty(len(groups), np.int64)
    # Each group has a chain of its links' ends.
    first, following = np.empty(len(groups), np.int64), np.empty(2 * count, np.int64)
    met, meeting = np.empty(len(groups), np.int64), np.empty(len(groups), np.int64)
    for group in range(len(groups)):
        first[group] = met[group] = widest[group] = NONE
    for end in range(2 * count):
        following[end], first[ends[end]] = first[ends[end]], end
    # A tournament: link i starts at place count + i, and the winner of all is at place 1.
    ranks, winners = np.empty(count), np.empty(2 * count, np.int64)
    for link in range(count):
        ranks[link] = closeness(ends, links, groups, link) - delays[link]
        winners[count + link] = link
    for place in range(count - 1, 0, -1):
        winners[place] = better(ranks, winners, place)

    for merge in range(nodes - 1):
        link, new = winners[1], nodes + merge
        pairs[merge, 0], pairs[merge, 1] = ends[2 * link], ends[2 * link + 1]
        used[merge], heights[merge], widest[new] = link, ranks[link] + delays[link], merge
        rank(ranks, winners, link, -np.inf)
        for side in range(2):
            old = pairs[merge, side]
            for column in range(groups.shape[1]):
                groups[new, column] += groups[old, column]
            inner = widest[old]
            if inner != NONE and links[used[inner], FLOW] > links[used[widest[new]], FLOW]:
                widest[new] = inner
            end = first[old]
            while end != NONE:
                link, other, after = end // 2, ends[end ^ 1], following[end]
                if ranks[link] > -np.inf and met[other] == new:  # both had a link to the other
                    for column in range(links.shape[1]):
                        links[meeting[other], column] += links[link, column]
                    rank(ranks, winners, link, -np.inf)
                elif ranks[link] > -np.inf:
                    met[other], meeting[other], ends[end] = new, link, new
                    following[end], first[new] = first[new], end
                end = after
        end = first[new]
        while end != NONE:
            link, end = end // 2, following[end]
            rank(ranks, winners, link, closeness(ends, links, groups, link) - delays[link])
    return pairs, used, heights, widest


@part
def closeness(ends: np.ndarray, links: np.ndarray, groups: np.ndarray, link: int) -> float:
    """The logarithm of average linkage, less for a narrow neck and for a valley of density."""
    a, b = ends[2 * link], ends[2 * link + 1]
    weight, dense = links[link, WEIGHT], links[link, DENSE_WEIGHT]
    neck = weight / min(groups[a, VOLUME], groups[b, VOLUME])
    inside = min(groups[a, DENSE_ROWS] / groups[a, ROWS], groups[b, DENSE_ROWS] / groups[b, ROWS])
    valley = min(dense / weight / inside, 1.0)
    average = dense / (groups[a, ROWS] * groups[b, ROWS])
    return (np.log(average) + NECK * np.log(neck) + VALLEY * np.log(valley)) / (1 + NECK)


@part
def better(ranks: np.ndarray, winners: np.ndarray, place: int) -> int:
    left, right = winners[2 * place], winners[2 * place + 1]
    return left if ranks[left] >= ranks[right] else right


@part
def rank(ranks: np.ndarray, winners: np.ndarray, link: int, value: float) -> None:
    """Give a link a new rank, and replay its matches for as far as they change."""
    ranks[link], place = value, (len(ranks) + link) // 2
    while place:
        before, winners[place] = winners[place], better(ranks, winners, place)
        if winners[place] == before != link:
            break
        place //= 2
