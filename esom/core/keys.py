"""Joining rows by key."""

import numpy as np

ABSENT = -1


def find_keys(wanted: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """The position in `keys` of each wanted key, or ABSENT."""
    if not len(keys):
        return np.full(len(wanted), ABSENT)
    order = np.argsort(keys, kind="stable")
    found = order.take(np.searchsorted(keys, wanted, sorter=order), mode="clip")
    return np.where(keys[found] == wanted, found, ABSENT)
