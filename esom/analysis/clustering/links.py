"""Which rows are neighbours, in the data or on the map, and how closely."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array

from esom.analysis.clustering.sample import Sample
from esom.core.classes import majority
from esom.core.grid import Grid
from esom.kernels.search import nearest_points, pair_distances

NEIGHBOURS = 10  # enough that chance seldom breaks a curve, few enough to stay in a small cluster
MAP_SHARE = 0.1  # the map also puts distant rows side by side, across its ridges
ONE_LINK = 0.04  # about the weight of a row's link to the last of its neighbours
SMOOTHING = 10  # rounds of voting, which reach about three links deep


class Links(NamedTuple):
    weights: csr_array  # rows x rows, symmetric and sparse; a usual row's add up to 1
    radii: np.ndarray  # from each row to the last of its neighbours

    def among(self, rows: np.ndarray) -> "Links":
        return Links(self.weights[rows][:, rows], self.radii[rows])


def link(sample: Sample, grid: Grid, owners: np.ndarray) -> Links:
    """Join each row to its nearest rows, and to those whose part of the map touches its own.

    `owners` names a row for every neuron. As the map is in one piece, so is the graph.
    """
    points, count = sample.points, len(sample.points)
    single, wanted = points.astype(np.float32), min(NEIGHBOURS, max(count // 4, 1))
    # The first is the row itself, or a copy.
    near, lengths = nearest_points(
        single, single, sample.neurons, grid, sample.distance, wanted + 1
    )
    radii = lengths[:, -1].clip(1e-9)

    def weigh(first: np.ndarray, second: np.ndarray, lengths: np.ndarray) -> csr_array:
        # Lengths count in the rows' own radii, so sparse clusters hold together like dense ones.
        spans = lengths**2 / (radii[first] * radii[second])
        closeness = np.exp(-spans) + 1e-6 / (1 + spans) ** 2  # still ranks the widest gaps
        weights = csr_array((closeness * (first != second), (first, second)), shape=(count, count))
        return weights + weights.T

    ends = owners[np.array(grid.edges())]
    first, second = np.divmod(np.unique(ends.min(axis=0) * count + ends.max(axis=0)), count)
    on_map = weigh(first, second, pair_distances(points, points, first, second, sample.distance))
    in_data = weigh(np.arange(count).repeat(near.shape[1]), near.ravel(), lengths.ravel())
    weights = in_data + MAP_SHARE * on_map
    return Links(weights / weights.sum() * count, radii)


def smooth(links: Links, groups: np.ndarray) -> np.ndarray:
    """Even out the borders by letting linked rows vote."""
    weights = links.weights.tocoo(copy=True)
    # A dense cluster has the stronger links, and would take over a sparse one beside it.
    weights.data *= np.exp(-4 * abs(np.log(links.radii[weights.row] / links.radii[weights.col])))
    totals = weights.sum(axis=1)
    # A row with weak links mostly keeps its own vote.
    pull = 1 / np.maximum(totals, 0.5)
    step = diags_array(pull) @ weights + diags_array(1 - totals * pull)
    shares = csr_array((np.ones(len(groups)), (np.arange(len(groups)), groups)))
    for _ in range(SMOOTHING):
        shares = step @ shares
        shares.data[shares.data < 1e-3] = 0  # keeps the table sparse
    votes = shares.tocoo()
    return majority(votes.row, votes.col, votes.data)[1]
