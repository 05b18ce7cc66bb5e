"""Finding, in new data, the columns that a map or a scaler was made from."""

import logging
import re
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from esom.core.errors import InputError
from esom.core.table import Table

log = logging.getLogger(__name__)


def match_columns(
    table: Table, names: Sequence[str] | None, width: int, categories: Collection[str] = ()
) -> Table:
    """The table with just these numeric columns, in this order, and these categories."""
    found = table.values.shape[1]
    offered = [*(table.columns or ()), *table.categories, *table.extras, table.key]
    positional = names is None or by_position(names, table.columns, found, offered)
    wanted = [*(() if positional else names or ()), *categories]
    absent = [name for name in wanted if name not in offered]
    if absent or (positional and found != width):
        causes = [f"{found} columns of numbers, but {width} were trained on"] * (found != width)
        causes += [f"the training data's {listed(absent)} cannot be found"] * bool(absent)
        causes += ["choose them with --use or --ignore"] * (found > width and not absent)
        raise InputError("; ".join(causes), table.origin)

    values = table.values
    if names is not None and not positional and tuple(names) != table.columns:
        values = np.empty((len(table), width), values.dtype)
        for place, name in enumerate(names):
            values[:, place] = numbers_of(table, name)
        if unused := [name for name in table.columns or () if name not in wanted]:
            log.info("Left out %s, not in the training data.", listed(unused))
    return replace(
        table,
        values=values,
        columns=table.columns if names is None else tuple(names),
        categories={name: text_of(table, name) for name in categories},
    )


def by_position(
    names: Sequence[str], columns: Sequence[str] | None, found: int, offered: Sequence[str]
) -> bool:
    """Whether names cannot settle the match. C1, C2, C3 are places, and no names at all."""
    if columns is None:
        return found > 0
    if len(set(names)) < len(names):
        return True
    if set(names).isdisjoint(offered):
        return is_numbering(names) or is_numbering(columns)
    return is_numbering(names) and is_numbering(columns) and len(columns) > len(names)


def is_numbering(names: Sequence[str]) -> bool:
    """Whether the names only count the columns, from 0 or 1, after a common stem."""
    first = re.fullmatch(r"(\D*)([01])", names[0]) if names else None
    return first is not None and all(
        name == f"{first[1]}{number}" for number, name in enumerate(names, int(first[2]))
    )


def column_of(table: Table, name: str) -> np.ndarray:
    """A column in whichever role it was read: a few new rows can look unlike the old ones."""
    if table.columns and name in table.columns:
        return table.values[:, table.columns.index(name)]
    return ({table.key: table.keys} | table.categories | table.extras)[name]


def numbers_of(table: Table, name: str) -> np.ndarray:
    column = column_of(table, name)
    if column.dtype.kind in "fiub":
        return column
    try:
        return np.array([float(cell or "nan") for cell in column.tolist()])
    except (ValueError, TypeError) as error:
        raise InputError(f"column {name!r} must hold numbers: {error}", table.origin) from error


def text_of(table: Table, name: str) -> np.ndarray:
    column = column_of(table, name)
    if column.dtype.kind not in "fiub":
        return column
    return np.where(np.isnan(column), "", np.strings.mod("%.15g", column))


def listed(names: Sequence[str], most: int = 5) -> str:
    """A phrase such as: columns 'a', 'b' and 12 more."""
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return f"column{'s' * (len(names) > 1)} {', '.join(map(repr, names[:most]))}{more}"
