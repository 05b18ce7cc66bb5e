import numpy as np


def majority(neurons: np.ndarray, numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The neurons that hold rows, and the commonest class on each; a tie goes to the lowest."""
    found, kinds = np.unique(numbers, return_inverse=True)
    pairs, counts = np.unique(neurons * len(found) + kinds, return_counts=True)
    neuron, kind = np.divmod(pairs, len(found))
    order = np.lexsort((-counts, neuron))
    hit, first = np.unique(neuron[order], return_index=True)
    return hit, found[kind[order[first]]]
