"""The Java tool's training in slow, obvious code. It shares nothing with the package."""

import math

import numpy as np

from tests.naive import strength

TABLE_SIZES = [3, 11, 31, 67, 137, 277, 557, 1039, 1907]


def rounded(value):
    return math.floor(value + 0.5)


def cooled(cooling, start, end, epoch, epochs):
    if epoch == 0 or cooling == "no":
        return start
    lead = epochs // 5
    if epoch >= epochs - 1 or (cooling == "center" and epoch > epochs - lead):
        return end
    if cooling == "exp":
        return start * (end / start if end else 0.1) ** (epoch / epochs)
    if cooling == "center":
        return start - max(epoch - lead, 0) * (start - end) / (epochs - 2 * lead)
    return start - epoch * (start - end) / epochs


def visited(neuron, reach, shape, grid):
    """The neurons that a step visits, some twice, each with its distance in rows and columns."""
    (rows, columns), (row, column) = shape, divmod(neuron, shape[1])
    if grid.startswith("planar"):
        return [(r * columns + c, abs(r - row), abs(c - column)) for r, c in np.ndindex(shape)]
    return [
        (
            (row + down) % rows * columns + (column + across) % columns,
            min(abs(down), abs(rows - abs(down))),
            min(abs(across), abs(columns - abs(across))),
        )
        for down in range(-min(reach, rows // 2), min(reach, rows // 2) + 1)
        for across in range(-min(reach, columns // 2), max(reach, columns // 2) + 1)
    ]


def neighbours(neuron, radius, shape, grid, kernel):
    measure = {"man": lambda a, b: a + b, "max": max}.get(grid[-3:], math.hypot)
    kernel = {"epan": "epanechnikov", "mexhat": "mexican-hat"}.get(kernel, kernel)
    return [
        (other, strength(kernel, measure(down, across), radius, "_" not in grid))
        for other, down, across in visited(neuron, radius, shape, grid)
        if measure(down, across) <= radius + 1e-9
    ]


def table_order(hits, size):
    def enter(table, index):
        slot = index % len(table)
        while table[slot] is not None:
            slot = (slot - (index % (len(table) - 2) or 1)) % len(table)
        table[slot] = index

    table = [None] * size
    for full, index in enumerate(dict.fromkeys(hits)):
        if full > len(table) // 2:
            old, table = table, [None] * TABLE_SIZES[TABLE_SIZES.index(len(table)) + 1]
            for each in reversed(old):
                if each is not None:
                    enter(table, each)
        enter(table, index)
    return [each for each in reversed(table) if each is not None]


def widened(lines, size):
    every, old = max(1, len(lines) // max(1, size - len(lines))), len(lines)
    result = []
    for i in range(size):
        result.append(lines[i % old])
        if (i + 1) % every == 0 and size > old:
            result.append((lines[i % old] + lines[(i + 1) % old]) / 2)
    return np.array(result[:size])


def train(data, weights, flags):
    """From the flags of esomtrn, without their dashes. Nothing is centred."""
    get, weights = flags.get, np.array(weights, float)
    grid, epochs, algorithm = get("g", "toroid"), flags["e"], get("a", "online")
    init_epochs, constant, search = get("init_ep", epochs), get("bmc", 8), get("bms", "standard")
    first_shape, last, table_size = weights.shape[:2], [0] * len(data), 277
    for epoch in range(epochs):
        radius = rounded(cooled(get("rc", "lin"), flags["rs"], get("re", 1), epoch, epochs))
        rate = cooled(get("lc", "lin"), get("ls", 0.5), get("le", 0.1), epoch, epochs)
        if algorithm == "gesom":
            rows, columns = (
                rounded(cooled("lin", start, flags[side], epoch, init_epochs))
                for start, side in zip(first_shape, "rc", strict=True)
            )
            weights = widened(widened(weights.swapaxes(0, 1), columns).swapaxes(0, 1), rows)
        shape, vectors = weights.shape[:2], weights.reshape(-1, data.shape[1])
        near = [neighbours(n, radius, shape, grid, get("n", "gauss")) for n in range(len(vectors))]
        reach = {"constant": constant, "quick": radius + constant, "quick2": 2 * radius + constant}
        reach = reach.get(search, shape[1] // 2 if epoch == 1 else constant)
        size = {"online": 1, "gesom": 1, "kbatch": rounded(get("k", 0.15) * len(data))}
        size = size.get(algorithm, len(data))
        cuts = range(size + (algorithm == "kbatch"), len(data), size)
        for block in np.split(np.arange(len(data)), cuts):
            for i in block if search != "none" else ():
                among = range(len(vectors))
                if search != "standard" and epoch >= init_epochs:
                    among = sorted(each[0] for each in visited(last[i], reach, shape, grid))
                last[i] = among[np.nansum((vectors[among] - data[i]) ** 2, axis=1).argmin()]
            hits = np.array(last)[block]
            if algorithm in ("batchmap", "batchlearning"):
                average(vectors, data, hits, near, rate if algorithm == "batchlearning" else None)
                continue
            steps = zip(hits, data[block], strict=True)
            if algorithm in ("batch", "kbatch"):
                order, table_size = table_order(hits, table_size), 3
                steps = [(hit, data[block][hits == hit].mean(axis=0)) for hit in order]
            for hit, target in steps:
                for neuron, h in near[hit]:
                    vectors[neuron] += rate * h * np.nan_to_num(target - vectors[neuron])
        weights = vectors.reshape(*shape, -1)
    return weights


def average(vectors, data, hits, near, rate):
    for neuron, around in enumerate(near):
        once = dict(reversed(around)).items()  # a neighbour that is reached twice counts once
        shares = sum((hits == other) * (h if rate is None else 1.0) for other, h in once)
        if shares.any():
            mean = shares @ data / shares.sum()
            vectors[neuron] += (1 if rate is None else rate) * (mean - vectors[neuron])
