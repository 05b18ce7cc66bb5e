"""Making a table of columns whose roles are known."""

import numpy as np

from esom.core.blocks import each_block, first_where
from esom.core.columns import Columns, as_levels, as_text, is_missing, is_text
from esom.core.guessing import DATA, KEY, LABEL, ROW_NUMBER, as_keys, counts_rows, hint
from esom.core.numbering import Numbering, are_ids, digests_of
from esom.core.piles import counted, like, side_by_side, stacked
from esom.core.table import Table, numbered


def assembled(source: Columns, roles: dict[int, str], train: bool, guessed: bool) -> Table:
    """`guessed` says that nobody stated the role of the first column, which may be an index."""
    names, columns = source.names, source.separate()
    keys, key, label = None, "key", None
    limit = like(source.numbers, *source.others.values())
    numeric, categories, extras = [], {}, {}
    for place, role in roles.items():
        name, column = names[place], columns[place]
        titled = bool(source.titles and source.titles[place])
        if role == KEY:
            if gap := first_where(is_missing, column):
                raise source.fault(gap[0], f"no key in column {name!r}")
            keys = as_keys(column)
            source.check_keys(column if keys is None else keys)
            if keys is None or is_text(column):  # as S12 or 007, which no ESOM file can hold
                extras[name] = column
            elif titled:
                key = name
        elif role == DATA and not is_text(column) and (train or not _outgrows_float(column)):
            numeric.append(place)
        elif role == DATA and train:
            categories[name] = as_levels(column)
        elif (
            titled
            or role == LABEL
            or not (_is_blank(column) or (source.titles and counts_rows(column, 0)))
        ):
            extras[name] = column if place in source.others else _copy(column, limit)
            label = name if role == LABEL else label
    if numeric == [place for place in range(source.width) if place not in source.others]:
        values = source.numbers
    else:
        kinds = {columns[place].dtype for place in numeric}
        dtype = np.float32 if kinds == {np.dtype(np.float32)} else np.float64
        chosen = [columns[place] for place in numeric]
        values = side_by_side(chosen, len(source), dtype, limit)
    if infinite := first_where(np.isinf, values):
        row, j = infinite
        raise source.fault(row, f"column {names[numeric[j]]!r} is infinite")
    titles = tuple(names[place] for place in numeric) if source.titles else None
    renamed = dict(zip(numeric, titles or numbered(len(numeric)), strict=True))
    order = tuple(renamed.get(place, name) for place, name in enumerate(names))
    index = _index(source, roles) if guessed else None
    numbering = None if index is None else Numbering(index=index)
    if keys is None:
        keys = counted(range(1, len(source) + 1), limit)
        numbering = _numbering(source, roles, index)
    elif index:
        keys = keys + index
    return Table(
        keys, values, titles, categories, extras, label, source.origin, key, order, numbering
    )


def _index(source: Columns, roles: dict[int, str]) -> int | None:
    """What the keys exceed a first column of row numbers by, unless they are plainly its own."""
    title, first = source.titles[0] if source.titles else None, source.separate()[0]
    if title is None or hint(title, 0)[0] != ROW_NUMBER or (source.indexes and title):
        return None
    if roles[0] != KEY:
        return 1 if KEY not in roles.values() and counts_rows(first, 0) else None
    # pandas counts from 0. In a text file, R's count from 1 looks just the same.
    return 1 if source.indexes else None if counts_rows(first, 1) else 0


def _numbering(source: Columns, roles: dict[int, str], index: int | None) -> Numbering:
    names, columns = source.names, source.separate()
    texts = [j for j, role in roles.items() if role != LABEL and is_text(columns[j])]
    texts.sort(key=lambda j: hint(names[j], j))
    ids = {names[j]: as_text(columns[j]) for j, role in roles.items() if role == KEY}
    ids |= {names[j]: columns[j] for j in texts if are_ids(columns[j])}
    places = [j for j in range(bool(index), len(names)) if not is_text(columns[j])]
    digests = digests_of({names[j]: columns[j] for j in places})
    return Numbering(len(source), digests, ids, index)


def _outgrows_float(column: np.ndarray) -> bool:
    sizes = each_block(lambda block: max(int(block.max()), -int(block.min())), column)
    return column.dtype.kind in "iu" and max(sizes) > 2**53


def _is_blank(column: np.ndarray) -> bool:
    return all(each_block(lambda block: is_missing(block).all(), column))


def _copy(column: np.ndarray, limit: float) -> np.ndarray:
    return stacked(each_block(np.copy, column), limit, len(column))
