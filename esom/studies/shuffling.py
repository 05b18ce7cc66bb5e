"""A control for any analysis: the same columns, with nothing to tie them together."""

from dataclasses import replace
from typing import Any

import numpy as np

from esom.core.table import Table, as_table


def shuffle(data: Any, seed: int = 0) -> Table:
    """Permute each column of data by itself. Keys, the label and ignored columns stay in place."""
    table, random = as_table(data), np.random.default_rng(seed)
    return replace(
        table,
        values=random.permuted(table.values, axis=0),
        categories={name: random.permutation(each) for name, each in table.categories.items()},
    )
