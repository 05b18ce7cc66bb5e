"""Slow, obvious code written from the definitions. It shares nothing with the package."""

import math
from fractions import Fraction

import numpy as np
from scipy.spatial.distance import cdist

SCIPY_NAMES = {"manhattan": "cityblock", "max": "chebyshev"}


def distances(row, vectors, name):
    """From one row to all vectors, on the columns that the row has."""
    known = ~np.isnan(row)
    a, b = row[None, known], vectors[:, known]
    if name[0] == "l":
        return cdist(a, b, "minkowski", p=float(Fraction(name[1:])))[0]
    return cdist(a, b, SCIPY_NAMES.get(name, name))[0]


def position(row, column, lattice):
    return (column + row % 2 / 2, row * math.sqrt(3) / 2) if lattice == "hex" else (column, row)


def grid_distance(
    a, b, rows, columns, topology="toroid", lattice="rect", grid_distance="euclidean"
):
    """The least over the copies of b that a toroid repeats around the map."""
    x, y = position(*divmod(a, columns), lattice)
    row, column = divmod(b, columns)
    copies = (-1, 0, 1) if topology == "toroid" else (0,)
    measure = {"euclidean": math.hypot, "manhattan": lambda p, q: p + q, "max": max}[grid_distance]
    return min(
        measure(abs(u - x), abs(v - y))
        for down in copies
        for across in copies
        for u, v in [position(row + down * rows, column + across * columns, lattice)]
    )


def strength(kernel, gap, radius, squared):
    if kernel == "normal":
        return math.exp(-(gap**2) / (2 * radius**2))
    q, limit = (gap**2, radius**2) if squared else (gap, radius)
    if q > limit + 1e-9:
        return 0
    u = q / (limit + 1)
    return {
        "gauss": math.exp(-2 * u * u),
        "bubble": 1,
        "cone": 1 - u,
        "epanechnikov": 1 - u * u,
        "mexican-hat": (1 - 9 * u * u) * math.exp(-9 * u * u),
    }[kernel]


def cooled(cooling, start, end, epoch, epochs):
    if epoch == 0 or cooling == "none":
        return start
    if epoch == epochs - 1:
        return end
    if cooling == "linear":
        return start - epoch * (start - end) / epochs
    if cooling == "exponential":
        return start * math.exp(epoch * math.log(end / start) / epochs)
    if cooling == "inverse":
        b = epochs / (start / end - 1)
        return start * b / (b + epoch)
    return np.interp(epoch, [epochs / 5, 4 * epochs / 5], [start, end])


def cells_apart(a, b, rows, columns, topology):
    """In rows and in columns."""
    gaps = np.abs(np.subtract(divmod(a, columns), divmod(b, columns)))
    return np.minimum(gaps, (rows, columns) - gaps) if topology == "toroid" else gaps


def train(data, weights, rows, columns, epochs, start_radius, orders=None, **chosen):
    """`orders` holds each epoch's order of the rows; the rest are `esom.train`'s options."""
    get = chosen.get
    geometry = {k: chosen[k] for k in ("topology", "lattice", "grid_distance") if k in chosen}
    topology, kernel = get("topology", "toroid"), get("kernel", "gauss")
    neurons, search = range(rows * columns), get("search", "standard")
    gaps = [[grid_distance(a, b, rows, columns, **geometry) for b in neurons] for a in neurons]
    weights = np.array(weights, float).reshape(rows * columns, -1)
    bounds = np.nanmin(data, axis=0), np.nanmax(data, axis=0)
    history = [[] for _ in data]

    def bestmatch(i, radius):
        found, past = distances(data[i], weights, get("distance", "euclidean")), history[i]
        if search == "standard" or len(past) < (2 if "faster" in search else 1):
            return int(found.argmin())
        reach = get("search_constant", 8)
        if "quick" in search:
            reach += radius
        if "faster" in search:
            reach += cells_apart(past[-1], past[-2], rows, columns, topology).max()
        reach = np.minimum(reach * (2 if "2" in search else 1), (rows // 2, columns // 2))
        near = [
            n for n in neurons if all(cells_apart(n, past[-1], rows, columns, topology) <= reach)
        ]
        return min(near, key=lambda n: found[n])

    for epoch in range(epochs):
        radius = cooled(
            get("radius_cooling", "linear"), start_radius, get("end_radius", 1), epoch, epochs
        )
        radius = radius if kernel == "normal" else math.floor(radius + 0.5)
        rate = cooled(
            get("rate_cooling", "linear"),
            get("start_rate", 0.5),
            get("end_rate", 0.1),
            epoch,
            epochs,
        )
        squared = get("grid_distance", "euclidean") == "euclidean"
        h = np.array([[strength(kernel, gap, radius, squared) for gap in line] for line in gaps])
        order = list(orders[epoch] if orders else range(len(data)))
        algorithm = get("algorithm", "online")
        if algorithm == "hybrid":
            winners = {bestmatch(i, radius) for i in order}
            few = len(winners) < get("threshold", 0.15) * min(len(data), len(neurons))
            algorithm = "online" if few else "batch"
        size = {"online": 1, "kbatch": math.ceil(round(get("k", 0.15) * len(data), 9))}
        size = size.get(algorithm, len(data))
        for first in range(0, len(data), size):
            block = order[first : first + size]
            winners = [bestmatch(i, radius) for i in block]
            for i, winner in zip(block, winners, strict=True):
                history[i].append(winner)
            update(weights, data[block], np.array(winners), h, rate, algorithm, bounds, columns)
    return weights.reshape(rows, columns, -1)


def update(weights, block, winners, h, rate, algorithm, bounds, columns):
    if algorithm in ("kohonen", "batchlearning"):
        h, rate = (h, 1) if algorithm == "kohonen" else (h > 0, rate)
        for neuron, column in np.ndindex(weights.shape):
            known = ~np.isnan(block[:, column])
            shares = h[winners[known], neuron]
            if shares.sum() > 0:
                mean = shares @ block[known, column] / shares.sum()
                weights[neuron, column] += rate * (mean - weights[neuron, column])
        return
    steps = zip(winners, block, strict=True)
    if algorithm in ("batch", "kbatch"):
        masked = np.ma.masked_invalid(block)
        plastic = 1.324717957244746  # the root of x^3 = x + 1
        order = sorted(
            {*winners}, key=lambda w: (w // columns + w % columns / plastic) / plastic % 1
        )
        steps = [(w, masked[winners == w].mean(axis=0).filled(np.nan)) for w in order]
    for winner, target in steps:
        weights += rate * h[winner][:, None] * np.nan_to_num(target - weights)
        pushed = h[winner] < 0
        weights[pushed] = weights[pushed].clip(*bounds)
