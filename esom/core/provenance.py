"""Noticing a .wts beside the .bm of another run.

Other programs allow no comment in a .bm, so the map keeps a fingerprint of its run's bestmatches.
"""

import logging
import zlib
from dataclasses import replace
from pathlib import PurePath

import numpy as np

from esom.core.bestmatches import Bestmatches
from esom.core.blocks import ascends, blocks
from esom.core.errors import InputError
from esom.core.map import Map

log = logging.getLogger(__name__)


def fingerprint(bestmatches: Bestmatches) -> tuple[str, str]:
    """Of which rows there are, and of where they lie; in whichever order they are listed."""
    keys, neurons = bestmatches.keys, bestmatches.neurons
    order = slice(None) if ascends(keys) else np.argsort(keys, kind="stable")
    return _checksum(keys[order]), _checksum(neurons[order])


def _checksum(column: np.ndarray) -> str:
    checksum = 0
    for at in blocks(column):
        checksum = zlib.crc32(column[at].astype("<i8").data, checksum)
    return f"{checksum:08x}"


def stamped(model: Map, bestmatches: Bestmatches) -> Map:
    """The map, knowing these as the bestmatches of its training data."""
    return replace(model, fingerprint=fingerprint(bestmatches))


def check_run(model: Map, bestmatches: Bestmatches) -> None:
    """Refuse the bestmatches of another run, and remark on those that may be.

    Projected rows differ from the fingerprint too, so a refusal takes two signs: the file has the
    map's name, and the keys of its training data.
    """
    bestmatches.check(model.grid.shape)
    if not (model.fingerprint and model.origin and bestmatches.origin):
        return
    keys, neurons = fingerprint(bestmatches)
    if (keys, neurons) == model.fingerprint:
        return
    ours, theirs = model.origin.file, bestmatches.origin.file
    stems = {PurePath(file.removesuffix(".gz")).with_suffix("") for file in (ours, theirs)}
    signs = (len(stems) == 1) + (keys == model.fingerprint[0])
    if signs == 2:
        raise InputError(
            f"from another run than {ours}; `esom project` writes that map's bestmatches "
            "(give those of new data a name of their own)",
            bestmatches.origin._replace(line=None),
        )
    if signs:
        note = "%s was not written with %s: it holds projected rows, or is from another run."
        log.warning(note, theirs, ours)
