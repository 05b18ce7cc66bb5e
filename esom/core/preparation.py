"""From a user's table to the numbers that a map is trained on."""

import logging
from dataclasses import replace
from typing import Any

import numpy as np

from esom.core.frames import as_table
from esom.core.matching import listed
from esom.core.scaler import Scaler
from esom.core.statistics import Moments
from esom.core.table import Table
from esom.errors import InputError, SettingsError
from esom.storage.blocks import every

log = logging.getLogger(__name__)

DECIDING_SHARE = 0.95  # of the variance
SAMPLED_ROWS = 5000


def normalize(data: Any, method: Any = ..., *, like: Any = None, **options: Any) -> Table:
    """Scale columns, by default to z-scores. The options are `Scaler.fit`'s.

    `like` is a table that this made, or a map, whose preparation is repeated; or a raw table, whose
    statistics count in place of the data's.
    """
    table = as_table(data)
    scaler = getattr(like, "preparation", None) or getattr(like, "scaler", None)
    if scaler and (options or method not in (..., scaler.method)):
        raise SettingsError("--like brings its own preparation; leave out the options for one")
    if not scaler and hasattr(like, "scaler"):
        cause = "it records no scaling; give the raw table of its training, with the options used"
        raise InputError(cause, like.origin)
    method = "z" if method is ... else method
    scaler = scaler or Scaler.fit(table if like is None else like, method, **options)
    if table.preparation == scaler:
        raise InputError("it is scaled in that way already", table.origin)
    return replace(table.changed(scaler.apply), preparation=scaler)


def prepare_training(
    data: Any, normalize: str | None = None, **options: Any
) -> tuple[Table, Scaler | None]:
    """The table to train on and the scaler that made it, if any was needed.

    The options are `Scaler.fit`'s: log, arcsinh, cofactor and weights.
    """
    table = as_table(data)
    scaler = Scaler.fit(table, normalize, **options)
    needed = normalize or scaler.log or scaler.arcsinh or scaler.levels or {*scaler.weights} != {1}
    if needed:
        table = table.changed(scaler.apply)
    if not normalize:
        note_deciding_columns(table)
    return table, scaler if needed else None


def note_deciding_columns(table: Table) -> None:
    """Say so if one column, or a few among many, hold nearly all the variance."""
    sample = every(max(1, len(table) // SAMPLED_ROWS), table.values)
    moments = Moments.of(sample)
    varying = np.flatnonzero(moments.high > moments.low)
    if len(varying) < 2:
        return
    spreads = moments.sd[varying]
    order = np.argsort(-spreads)
    shares = np.cumsum((spreads[order] / spreads.max()) ** 2)
    shares /= shares[-1]
    count = shares.searchsorted(DECIDING_SHARE) + 1
    if count <= np.clip(len(varying) // 2, 1, 3):
        log.warning(
            "The scale of %s decides the map (%.1f%% of the variance); "
            "--normalize z gives every column the same say.",
            listed([table.names[j] for j in varying[order[:count]]]),
            100 * shares[count - 1],
        )
