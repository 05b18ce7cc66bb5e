"""The roles that columns' titles and contents suggest."""

import re

import numpy as np

from esom.core.columns import Columns
from esom.storage.arrays import all_distinct, as_integers, as_levels, is_text
from esom.storage.blocks import blocks, each_block, in_memory
from esom.storage.piles import ALWAYS, stacked

KEY, LABEL, DATA, IGNORED = "key", "label", "data", "ignored"
MOST_LEVELS = 50  # text with more distinct values is a category only on request

_SPECIMEN = "(sample|specimen|patient|participant) ?(id|no|nr|number)?"
# For a title's words in lower case. Of two columns that suggest one role, the earlier rule wins.
HINTS = (
    (KEY, "key"),
    (KEY, "id|.* (id|key)|id .*|(subject|row|case|user)id|" + _SPECIMEN),
    (KEY, "index|idx|nr|row|column|row ?(names?|number|no)|unnamed 0|level 0|key 1"),
    (LABEL, "(.* )?(class|label)( name)?|cls|classes|labels|klasse|target"),
    (LABEL, "species|variety|diagnosis|outcome|cluster|group|category"),
    (IGNORED, "(.* )?date ?(time)?|date .*|datum|name|notes?|comments?|remarks?|description"),
)
OWN_KEY, ROW_NUMBER, WEAK_LABEL = 0, 2, 4  # ranks among the hints
_HINT = re.compile("|".join(f"(?P<r{rank}>{rule})" for rank, (_, rule) in enumerate(HINTS)))
_WORD = re.compile(r"[^\W_]+?(?:(?<=[a-z])(?=[A-Z])|(?![^\W_]))")  # also in camelCase
_DATE = re.compile(r"\d{1,4}[-/.](\d\d?|[A-Za-z]{3})[-/.]\d{1,4}|\d\d?:\d\d|\d{4}-\d\d$")


def hint(title: str, place: int) -> tuple[int, str]:
    """The role that a title suggests, after the rank of that suggestion."""
    if title in ("No", "No.", "no", "#") or (not title and not place):  # NO is a gas
        return ROW_NUMBER, KEY
    match = _HINT.fullmatch(" ".join(_WORD.findall(title)).lower())
    if match is None:
        return len(HINTS), DATA
    rank = int(str(match.lastgroup)[1:])
    return rank, HINTS[rank][0]


def guess_roles(source: Columns, settled: dict[int, str]) -> dict[int, str]:
    """Add the columns that should not be trained on to those whose roles are settled."""
    roles, columns = dict(settled), source.separate()
    free = [place for place in range(source.width) if place not in roles]

    def give(place: int, role: str) -> None:
        roles[place] = IGNORED if role in roles.values() else role

    hints = [(*hint(source.titles[place], place), place) for place in free if source.titles]
    hints = [
        (ROW_NUMBER, KEY, place) if place < source.indexes and role == DATA else (rank, role, place)
        for rank, role, place in hints
    ]
    for rank, role, place in sorted(hints):
        column = columns[place]
        doubtful = place >= source.indexes and (role == KEY or rank == WEAK_LABEL)
        if role == DATA or (doubtful and _has_fractions(column)):
            continue
        # pandas counts rows from 0; without its index the same rows have the keys 1 to n.
        named = place < source.indexes and source.titles and source.titles[place]
        index = rank == ROW_NUMBER and not named and counts_rows(column, 0)
        unfit = role == KEY and rank != OWN_KEY and (index or not are_keys(column))
        give(place, IGNORED if unfit else role)
    first = int(roles.get(0) == KEY)
    if first in free and first not in roles and len(free) > first + 1 and len(source) >= 10:
        for start, role in (0, IGNORED), (1, KEY):
            if counts_rows(columns[first], start):
                give(first, role)
    texts = [place for place in free if place not in roles and is_text(columns[place])]
    roles |= {place: IGNORED for place in texts if not _is_category(columns[place])}
    left = [place for place in free if place not in roles]
    levelled = [place for place in texts if place not in roles]
    lone = len(levelled) == 1 < len(left) and levelled[0] in (left[0], left[-1])
    if lone and not {LABEL, DATA} & set(roles.values()):
        roles[levelled[0]] = LABEL
    return roles


def counts_rows(column: np.ndarray, start: int) -> bool:
    return column[0] == start and all(
        np.array_equal(column[at], start + np.arange(at.start, at.stop)) for at in blocks(column)
    )


def may_be_classes(column: np.ndarray) -> bool:
    some = column[:10_000]
    whole = not is_text(some) and as_integers(some) is not None
    return whole and 1 < len(set(some.tolist())) <= min(12, len(some) // 5)


def as_keys(column: np.ndarray) -> np.ndarray | None:
    """`as_integers`, side by side and where the column is."""
    if in_memory(column):
        integers = as_integers(column)
        return None if integers is None else np.ascontiguousarray(integers)
    if any(each_block(lambda block: as_integers(block) is None, column)):
        return None
    return stacked(each_block(lambda block: block.astype(np.int64), column), ALWAYS)


def are_keys(column: np.ndarray) -> bool:
    keys = as_keys(column)
    return keys is not None and all_distinct(keys)


def _has_fractions(column: np.ndarray) -> bool:
    found = each_block(lambda block: (np.abs(np.modf(block)[0]) > 0).any(), column)
    return column.dtype.kind == "f" and any(found)


def _is_category(column: np.ndarray) -> bool:
    """Whether the text repeats a few values, as names, dates and remarks do not."""
    if len(set(column[:1000].tolist())) > 2 * MOST_LEVELS:
        return False
    levels = set(as_levels(np.array(list(set(column.tolist())), object)).tolist()) - {""}
    most = min(MOST_LEVELS, max(len(column) // 2, min(len(column) - 1, 5)))
    return 0 < len(levels) <= most and not any(map(_DATE.match, levels))
