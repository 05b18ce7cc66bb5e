"""Finding columns in a table: those that a map was made from, or one to set aside."""

import logging
import re
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from esom.core.columns import find_columns
from esom.core.table import Table
from esom.errors import InputError, SettingsError
from esom.storage.arrays import as_levels, each_distinct, is_text, one_line
from esom.storage.piles import side_by_side, spill_limit

log = logging.getLogger(__name__)


def match_columns(
    table: Table, names: Sequence[str] | None, width: int, categories: Collection[str] = ()
) -> Table:
    """The table with these numeric columns, in this order, and these categories.

    A column is found in whichever role it was read, as a few new rows can look unlike the old
    ones. All others become extras.
    """
    found = table.values.shape[1]
    if names and table.columns and tuple(names) != table.columns:
        spelled = {one_line(name): name for name in sorted({*names} - {*table.columns})}
        table = replace(table, columns=tuple(spelled.get(one_line(n), n) for n in table.columns))
    numeric = dict(zip(table.columns or (), table.values.T, strict=False))
    offered = {table.key: table.keys} | table.extras | table.categories | numeric
    positional = names is None or by_position(names, table, offered)
    wanted = dict.fromkeys([*(() if positional else names or ()), *categories])
    absent = [name for name in wanted if name not in offered]
    if absent or (positional and found != width):
        causes = []
        if found != width:
            causes.append(f"{found} columns of numbers, but the training data had {width}")
        if absent:
            causes.append(f"{listed(absent)} of the training data cannot be found")
        elif found > width:
            causes.append("choose among them with --use or --ignore")
        raise InputError("; ".join(causes), table.origin)

    values, order, spare = table.values, table.order, table.categories
    if names is not None and not positional and tuple(names) != table.columns:
        order, spare = (), spare | numeric
        chosen = [_numbers(offered[name], name, table) for name in names]
        values = side_by_side(chosen, len(table), values.dtype, spill_limit(values))
    if unused := [name for name in spare if name not in wanted and name not in table.unasked]:
        log.info("Not in the training data, so not used: %s.", listed(unused))
    if revived := [name for name in wanted if name in table.extras]:
        log.info("In the training data, so used here too: %s.", listed(revived))
    return replace(
        table,
        values=values,
        columns=table.columns if names is None else tuple(names),
        categories={
            name: table.categories[name] if name in table.categories else as_levels(offered[name])
            for name in categories
        },
        extras={name: each for name, each in (table.extras | spare).items() if name not in wanted},
        label=None if table.label in wanted else table.label,
        order=order,
    )


def by_position(names: Sequence[str], table: Table, offered: Collection[str]) -> bool:
    """Whether names cannot settle the match. C1, C2, C3 are places, and no names at all."""
    if table.columns is None or len(set(names)) < len(names):
        return True
    if not any(name in offered for name in names):
        return is_numbering(names) or is_numbering(table.columns)
    return is_numbering(names) and is_numbering(table.columns) and len(table.columns) > len(names)


def is_numbering(names: Sequence[str]) -> bool:
    """Whether the names only count the columns, from 0 or 1, after a common stem."""
    first = re.fullmatch(r"(\D*)([01])", names[0]) if names else None
    return first is not None and all(
        name == f"{first[1]}{number}" for number, name in enumerate(names, int(first[2]))
    )


def _numbers(column: np.ndarray, name: str, table: Table) -> np.ndarray:
    if not is_text(column):
        return column
    try:
        return each_distinct(lambda cell: float(cell or "nan"), as_levels(column), float)
    except ValueError as error:
        raise InputError(f"column {name!r} must hold numbers: {error}", table.origin) from error


def listed(names: Sequence[str], most: int = 5) -> str:
    """A phrase such as: columns 'a', 'b' and 12 more."""
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return f"column{'s' * (len(names) > 1)} {', '.join(map(repr, names[:most]))}{more}"


def every_name(table: Table) -> list[str]:
    """Of the columns in any role, in the order in which the user counts them."""
    return list(dict.fromkeys([*(table.order if table.columns else table.names), *table.fields()]))


def set_aside(table: Table, pattern: str | int) -> tuple[Table, str]:
    """The table with this one column out of its data, and the column's name in `fields`."""
    fields = table.fields()
    names = every_name(table)
    place, *more = find_columns(pattern, names)
    if more or (name := names[place]) not in fields:
        raise SettingsError(f"{pattern!r} does not name one column")
    if name in table.categories:
        categories = {other: each for other, each in table.categories.items() if other != name}
        table = replace(table, categories=categories)
    elif name in table.names:
        kept = np.not_equal(table.names, name)
        columns = tuple(other for other in table.names if other != name)
        order = table.order if table.columns else table.names
        table = replace(table, values=table.values[:, kept], columns=columns, order=order)
    else:
        return table, name
    return replace(table, extras=table.extras | {name: fields[name]}), name
