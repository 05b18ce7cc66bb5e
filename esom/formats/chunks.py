"""Joining the chunks that a reader makes into one set of columns."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from esom.core.columns import Columns, is_text
from esom.core.limits import check_memory, check_size, largest_in_memory
from esom.core.piles import NEVER, piled


def joined(chunks: Iterable[Columns], empty: Columns, stream: bool, rows: int = 0) -> Columns:
    """The chunks' rows in `empty`. With `stream`, their numbers go to disk if they are many."""

    def arrays() -> Iterator[dict[Any, np.ndarray]]:
        count = text_size = 0
        for chunk in filter(len, chunks):
            count += len(chunk)
            check_size(count, chunk.width, chunk.origin, 0 if stream else chunk.numbers.itemsize)
            for cells in (set(c.tolist()) for c in chunk.others.values() if is_text(c)):
                text_size += 8 * len(chunk) + sys.getsizeof("") * len(cells) + sum(map(len, cells))
            check_memory(text_size, "the text so far", chunk.origin)
            lines = {} if chunk.lines is None else {"lines": chunk.lines}
            yield {"numbers": chunk.numbers, **lines, **chunk.others}

    found = piled(arrays(), largest_in_memory() if stream else NEVER, rows)
    if not found:
        return empty
    return replace(
        empty, numbers=found.pop("numbers"), lines=found.pop("lines", None), others=found
    )
