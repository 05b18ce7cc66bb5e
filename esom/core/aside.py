"""Columns that describe the rows, such as a time or a sample, and are no variables."""

from dataclasses import replace

import numpy as np

from esom.core.columns import find_columns
from esom.core.errors import SettingsError
from esom.core.table import Table


def set_aside(table: Table, pattern: str | int) -> tuple[Table, str]:
    """The table with this one column out of its data, and the column's name in `fields`."""
    fields = table.fields()
    names = list(dict.fromkeys([*(table.order if table.columns else table.names), *fields]))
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
