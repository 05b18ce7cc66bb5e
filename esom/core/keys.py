"""Joining rows by key."""

import numpy as np

from esom.core.errors import InputError, Origin

ABSENT = -1


def find_keys(wanted: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """The position in `keys` of each wanted key, or ABSENT."""
    if not len(keys):
        return np.full(len(wanted), ABSENT)
    if np.array_equal(wanted, keys):
        return np.arange(len(keys))
    order = np.argsort(keys, kind="stable")
    found = order.take(keys[order].searchsorted(wanted), mode="clip")
    return np.where(keys[found] == wanted, found, ABSENT)


def join_keys(wanted: np.ndarray, keys: np.ndarray, origin: Origin | None) -> np.ndarray:
    """Like `find_keys`, but refuse keys that are of other rows or shifted by one."""
    places = find_keys(wanted, keys)
    absent = int((places == ABSENT).sum())
    if absent == len(wanted):
        raise InputError("none of its keys belongs to one of the rows", origin)
    if absent and len(keys) == len(wanted):
        spans = [(int(each.min()), int(each.max())) for each in (keys, wanted)]
        shift = spans[0][0] - spans[1][0]
        if abs(shift) == 1 and np.array_equal(np.sort(keys), np.sort(wanted) + shift):
            raise InputError(
                "its keys run from {} to {} and the rows' from {} to {}, so each would meet its "
                "neighbour; renumber one of them".format(*spans[0], *spans[1]),
                origin,
            )
    return places
