"""The one place where columns get their roles: as stated, or else by titles and structure."""

import re
from collections.abc import Mapping, Sequence
from itertools import product, starmap, takewhile
from typing import Any

import numpy as np

from esom.core.columns import Columns
from esom.core.numbering import are_ids
from esom.storage.arrays import all_distinct, as_integers, as_levels, is_text
from esom.storage.blocks import blocks, each_block, first_where, in_memory
from esom.storage.piles import ALWAYS, stacked

KEY, LABEL, DATA, IGNORED = "key", "label", "data", "ignored"
DOUBTFUL = "doubtful"  # ids or measurements
Places = dict[int, str]  # the roles of columns
MOST_LEVELS = 50  # text with more distinct values is a category only on request
FEWEST_ROWS, MOST_ROWS = 10, 20_000  # in which the structure of a column is looked for

_SPECIMEN = "(sample|specimen|patient|participant) ?(id|no|nr|number)?"
# For a title's words in lower case. Of two columns that suggest one role, the earlier rule wins.
HINTS = (
    (KEY, "key"),
    (KEY, "id|.* (id|key)|id .*|(subject|row|case|user)id|" + _SPECIMEN),
    (KEY, "index|idx|nr|row|column|row ?(names?|number|no)|unnamed 0|level 0|key 1"),
    (LABEL, "(.* )?(class|label)( name)?|cls|classes|labels|klasse|target"),
    (LABEL, "species|variety|diagnosis|outcome|cluster|group|category"),
    (
        IGNORED,
        "(.* )?date ?(time)?|date .*|datum|name|subject|notes?|comments?|remarks?|description",
    ),
)
OWN_KEY, ROW_NUMBER, WEAK_LABEL = 0, 2, 4  # ranks among the hints
# The least and the greatest value of each part of a date, and its titles.
CALENDAR = {
    "year": (1700, 2200, "y(ea)?r|y{2,4}|jahr|a[nñ]o|année"),
    "month": (1, 12, "mo(n|nth|nat|is)?|mnth|mm|mes"),
    "day": (1, 31, "da?y|dd|tag|d[ií]a|jour"),
    "yearday": (1, 366, "doy|[yj]?day|day.?of.?year"),
    "hour": (0, 24, "h(ou)?r|hh|stunde|hora|heure"),
    "minute": (0, 59, "mi(n|nute|nuto)?|m[mn]"),
    "second": (0, 60, "sec(ond)?|ss|sekunde"),
}
ORDERS = ("year", "month", "day"), ("day", "month", "year"), ("month", "day", "year")
WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
DATE = re.compile(
    rf"(?i){WEEKDAY}(\d{{1,4}}[-/. ](\d\d?|[a-z]{{3,9}})[-/. ]\d|[a-z]{{3,9}}\.? \d\d?,? \d{{4}})"
    r"|\d\d?:\d\d|(19|20)\d\d(-\d\d$|\d{4}T\d\d)|\d\d[adfjmnos][a-z]{2}(19|20)\d\d\b"
)
_HINT = re.compile("|".join(f"(?P<r{rank}>{rule})" for rank, (_, rule) in enumerate(HINTS)))
_WORD = re.compile(r"[^\W_]+?(?:(?<=[a-z])(?=[A-Z])|(?![^\W_]))")  # also in camelCase


def hint(title: str, place: int) -> tuple[int, str]:
    """The role that a title suggests, after the rank of that suggestion."""
    if title in ("No", "No.", "no", "#") or (not title and not place):  # NO is a gas
        return ROW_NUMBER, KEY
    match = _HINT.fullmatch(" ".join(_WORD.findall(title)).lower())
    if match is None:
        return len(HINTS), DATA
    rank = int(str(match.lastgroup)[1:])
    return rank, HINTS[rank][0]


def decide_roles(
    source: Columns, chosen: Places, declared: Places, used: Places, rest: str, guess: bool
) -> Places:
    """The role of every column, in their order. Each step takes those that are still free.

    The user has `chosen`, the file has `declared`, and a map has `used` some. `rest` is the role
    of those that are left.
    """
    roles = dict(chosen)
    for place, role in declared.items():
        _give(roles, place, rest if role == DATA else role)
    if guess:
        _by_title(source, roles)
        _by_structure(source, roles)
    for place, column in enumerate(source.separate()):
        role = roles.setdefault(place, rest)
        if role == IGNORED and place in used and place not in chosen:
            roles[place] = rest
        spare = used and place not in used and role == DATA and not is_text(column)
        if spare and first_where(np.isinf, column):
            roles[place] = IGNORED
    return dict(sorted(roles.items()))


def _give(roles: Places, place: int, role: str) -> None:
    """There is only one key, and one label."""
    roles.setdefault(place, IGNORED if role in (KEY, LABEL) and role in roles.values() else role)


def _by_title(source: Columns, roles: Places) -> None:
    columns, hints = source.separate(), []
    for place, title in enumerate(source.titles or ()):
        rank, role = hint(title, place)
        if place not in roles and (role != DATA or place < source.indexes):
            hints.append(
                (ROW_NUMBER, KEY, place, title) if role == DATA else (rank, role, place, title)
            )
    for rank, role, place, title in sorted(hints):
        column, indexed = columns[place], place < source.indexes
        weak = (role == KEY or rank == WEAK_LABEL) and not indexed and place not in source.spelled
        if weak and _has_fractions(column):
            continue
        # pandas counts rows from 0; without its index the same rows have the keys 1 to n.
        index = rank == ROW_NUMBER and not (indexed and title) and counts_rows(column, 0)
        unfit = role == KEY and rank != OWN_KEY and (index or not are_keys(column))
        _give(roles, place, IGNORED if unfit else role)


def _by_structure(source: Columns, roles: Places) -> None:
    columns = source.separate()
    free = [place for place in range(source.width) if place not in roles]
    texts = {place for place in free if is_text(columns[place]) and place not in source.faults}
    if source.width > 1 and len(source) >= FEWEST_ROWS and counts_rows(columns[0], 1):
        _give(roles, 0, KEY)
    roles |= {j: IGNORED for j in texts if j not in roles and not _is_category(columns[j])}
    parts = calendar(dict(zip(source.names, columns, strict=True))).values()
    dates = [j for j in outermost(free) if source.names[j] in parts or holds_days(columns[j])]
    guessed = dict.fromkeys(dates, IGNORED) | roles
    guessed |= _ids(columns, guessed)
    if any(place not in guessed and place not in texts for place in free):
        roles |= guessed  # but a table's only numbers are its data
    left = [place for place in free if roles.get(place, DOUBTFUL) == DOUBTFUL]
    levelled = texts - roles.keys()
    lone = len(levelled) == 1 < len(left) and levelled & {left[0], left[-1]}
    if lone and not {LABEL, DATA} & set(roles.values()):
        roles[levelled.pop()] = LABEL


def holds_days(column: np.ndarray) -> bool:
    """Whether each value is a date as 20240301 is, with or without hours, minutes and seconds."""
    if is_text(column):
        return False
    scales = [s for s in (1, 100, 10**4, 10**6) if 17 < column[0] / s / 1e6 < 22]
    if not scales or (stamps := _whole(column)) is None:
        return False
    some = stamps // scales[0]
    parts = zip(ORDERS[0], (some // 10_000, some // 100 % 100, some % 100), strict=True)
    return len(set(stamps.tolist())) > 4 and all(starmap(_fits, parts))


def calendar(columns: Mapping[str, np.ndarray]) -> dict[str, str]:
    """The names of the columns that hold the year, the month and so on, of one time."""
    names, found = outermost(list(columns)), dict[str, str]()
    for part, (*_, pattern) in CALENDAR.items():
        titled = filter(re.compile(f"(?i)(# ?)?({pattern})").fullmatch, names)
        fit = (name for name in titled if name not in found.values() and _fits(part, columns[name]))
        if name := next(fit, None):
            found[part] = name
    # Whatever their titles, neighbours that count on as a calendar does are one.
    for first, order in product(range(min(len(names), 20)) if "day" not in found else (), ORDERS):
        pairs = zip([*order, "hour", "minute", "second"], names[first:], strict=False)
        run = dict(takewhile(lambda pair: _fits(pair[0], columns[pair[1]]), pairs))
        for count in range(len(run), 2, -1):
            *coarser, _ = parts = list(run.items())[:count]
            steps = _steps(columns, dict(parts))
            months = _steps(columns, {part: run[part] for part in ("year", "month")})
            needed = FEWEST_ROWS + 4 * np.sum(months != 0) + 19 * np.sum(steps < 0)
            if np.sum(steps > 0) >= needed and (
                count == 3 or not _steps(columns, dict(coarser)).all()
            ):
                return dict(parts)
    dated = any(is_text(column) and DATE.match(str(column[0])) for column in columns.values())
    return found if dated or "year" in found or {"month", "day"} <= found.keys() else {}


def _fits(part: str, column: np.ndarray) -> bool:
    some, (low, high, _) = _whole(column), CALENDAR[part]
    return some is not None and low <= some.min() and some.max() <= high


def _steps(columns: Mapping[str, np.ndarray], parts: dict[str, str]) -> np.ndarray:
    """From each row's time to the next one's, in no particular unit."""
    time: Any = 0
    for part in filter(parts.__contains__, CALENDAR):
        time = 100 * time + _whole(columns[parts[part]])
    return np.diff(time)


def _ids(columns: list[np.ndarray], roles: Places) -> Places:
    """The columns of whole numbers that name the rows, or their subjects."""
    count = min(len(columns[0]), MOST_ROWS)
    free = outermost(
        [j for j, column in enumerate(columns) if j not in roles and not is_text(column)]
    )
    texts = (c[:count] for c in columns if is_text(c) and not DATE.match(str(c[0])))
    named = KEY in roles.values() or any(map(are_ids, texts))
    found: Places = {}
    for at, place in enumerate(free):
        leads, alone = at == len(found), not (named or found)
        start = columns[place][: 2 * FEWEST_ROWS].tolist()
        if not leads and len(set(start)) < len(start):
            continue
        some = _whole((first := columns[place][:count])[first == first])  # a few may be blank
        if some is None or len(some) < max(FEWEST_ROWS, 0.9 * count) or some.min() < 0:
            continue
        if not all_distinct(some):
            found |= {place: IGNORED} if not found and _counts_subjects(some) else {}
            continue
        beside = [j for j in free[max(at - 1, 0) : at + 2] if j not in (place, *found)]
        neighbours = [columns[j][:100] for j in beside]
        if role := _role_of_distinct(some, neighbours, len(free), leads, alone):
            found[place] = role
    return found


def _counts_subjects(some: np.ndarray) -> bool:
    """Visits of subjects 1, 2, 3. Rows sorted by age start higher, and in uneven runs."""
    runs = np.unique_counts(some).counts[:-1]
    counted = np.isin(np.diff(some), (0, 1)).all() and len(runs) >= FEWEST_ROWS - 1
    return bool(counted and (some[0] <= 1 or np.ptp(runs) == 0))


def _role_of_distinct(
    some: np.ndarray, neighbours: list[np.ndarray], width: int, leads: bool, alone: bool
) -> str | None:
    """Of whole numbers that never repeat. They may `lead` the numbers, or be the only ids."""
    steps, gaps, many = np.diff(some), np.diff(np.sort(some)), len(some) >= 20
    # Measurements that so often lie next to each other would have ties.
    if np.sum(gaps == gaps.min()) >= min(len(gaps), 14 + 2 * np.log(width)) and (leads or many):
        return IGNORED
    # Running totals ascend side by side.
    totals = any(_whole(c) is not None and np.mean(np.diff(c) > 0) > 0.9 for c in neighbours)
    ascends = (steps > 0).all() and not totals and (alone or leads)
    # A table may be sorted by a measurement, but that spreads widely and seldom steps by 1.
    if ascends and (10 * np.ptp(some) < some.min() or np.mean(steps == 1) >= 0.5):
        return IGNORED
    # Record numbers dwarf their neighbours, as coordinates and counts do not. They are of one
    # length and not round, but with six digits so are many prices.
    large = some.min() >= max([1000, *(30 * np.median(abs(np.nan_to_num(c))) for c in neighbours)])
    digits = len(str(some.min()))
    even = digits == len(str(some.max())) >= 6 and (some % 10).any()
    if alone and large and many and (leads or even):
        return IGNORED if leads and even and digits > 6 else DOUBTFUL
    return DOUBTFUL if ascends else None


def outermost(columns: Sequence[Any]) -> list[Any]:
    """Ids and dates stand at either side of a wide table."""
    return [*columns[:50], *columns[50:][-50:]]


def _whole(column: np.ndarray) -> np.ndarray | None:
    """The first rows, if they are whole numbers."""
    return None if as_integers(column[:3]) is None else as_integers(column[:MOST_ROWS])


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
    return 0 < len(levels) <= most and not any(map(DATE.match, levels))
