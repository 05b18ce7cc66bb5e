"""From a user's table to the numbers that a map is trained on."""

import logging
from dataclasses import replace
from typing import Any

import numpy as np

from esom.core.frames import as_table
from esom.core.scaler import Scaler
from esom.core.statistics import Moments
from esom.core.table import Table
from esom.errors import InputError, SettingsError

log = logging.getLogger(__name__)

UNLIKE = 5  # a share of the columns, times how much narrower than the widest they are
SAMPLED_ROWS = 2000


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

    Without `normalize`, columns in unlike units are z-scored. The options are `Scaler.fit`'s.
    """
    table = as_table(data)
    scaler = Scaler.fit(table, normalize, **options)
    # A cytometer's markers share a unit, and scaling would blow up those that hold only noise.
    markers = {name for name, channel in table.channels.items() if channel.cofactor}
    if normalize is None and table.preparation is None and not markers.issuperset(table.names):
        scaler = _default_scaler(table, scaler)
    if scaler.method or scaler.log or scaler.arcsinh or scaler.levels or {*scaler.weights} != {1}:
        return table.changed(scaler.apply), scaler
    return table, None


def _default_scaler(table: Table, plain: Scaler) -> Scaler:
    sample = table.take(np.arange(0, len(table), len(table) // SAMPLED_ROWS | 1))
    rows = plain.transformed(sample)
    moments, weights = Moments.of(rows), np.array(plain.weights[: len(plain.centres)])
    # A column of two values is a flag, and has no unit.
    measured = ((rows > moments.low) & (rows < moments.high)).any(axis=0)
    places = np.flatnonzero(measured & (weights > 0))
    spreads = np.array([moments.sd, moments.high / 2 - moments.low / 2])[:, places]
    # Weights may be the user's own way to make the units alike.
    if not (_unlike(spreads) and _unlike(spreads * weights[places])) or _are_shares(rows):
        return plain
    scaler = plain.scaling(table, "z")
    if _are_components(scaler, rows, len(table)):
        return plain
    log.info(
        "Scaling each column to mean 0 and standard deviation 1, as %r spreads %s times as widely "
        "as %r. The map stores this; --normalize none keeps the units.",
        table.names[places[spreads[0].argmax()]],
        f"{spreads[0].max() / spreads[0].min():,.0f}",
        table.names[places[spreads[0].argmin()]],
    )
    return scaler


def _unlike(spreads: np.ndarray) -> bool:
    """Whether some columns cannot count: half are 10 times narrower than the widest, or a tenth
    are 50 times, and so on. In range too, which a rare marker shares with a common one."""
    with np.errstate(over="ignore"):
        ratios = np.sort((spreads.max(axis=1, initial=0)[:, None] / spreads).min(axis=0))[::-1]
    shares = np.arange(1, len(ratios) + 1) / max(len(ratios), 1)
    return bool((ratios * np.minimum(shares, 0.5) >= UNLIKE).any())


def _are_shares(rows: np.ndarray) -> bool:
    """Whether each row adds up to 1 or 100, as the frequencies of tetramers do."""
    totals = rows.sum(axis=1)
    return any(np.allclose(totals, whole, rtol=1e-3) for whole in (1, 100))


def _are_components(z: Scaler, rows: np.ndarray, count: int) -> bool:
    """Principal components are centred more exactly than by chance, uncorrelated, and ordered."""
    offsets = np.abs(z.centres) / z.spreads * np.sqrt(count)
    if np.median(offsets) > 0.1 or (np.diff(z.spreads) > 0).any():
        return False
    scores = rows / z.spreads
    return bool(np.median(np.abs((scores[:, 1:] * scores[:, :-1]).mean(axis=0))) < 0.05)
