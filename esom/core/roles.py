"""Which column is the key, which the label, and which are to be trained on."""

import logging
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from esom.core.columns import (
    Columns,
    as_integers,
    as_levels,
    distinct_names,
    find_columns,
    is_text,
)
from esom.core.errors import InputError, SettingsError
from esom.core.table import Table

log = logging.getLogger(__name__)

KEY, LABEL, DATA, IGNORED = "key", "label", "data", "ignored"
MOST_LEVELS = 50  # text with more distinct values is a category only on request

# Matched against a title's words, in lower case and joined by spaces. The first to fit decides.
HINTS = (
    (KEY, re.compile(r"key|id|(.* )(id|key)|id .*|(sample|patient|subject|row|case|user)id")),
    (KEY, re.compile(r"index|idx|nr|row|column|row ?(names?|number|no)|unnamed 0|level 0|")),
    (LABEL, re.compile(r"(.* )?(class|label)( name)?|cls|classes|labels|klasse")),
    (LABEL, re.compile(r"target|species|variety|diagnosis|outcome|cluster|group|category")),
    (IGNORED, re.compile(r"(.* )?(date|datetime)|date .*|date time|datum|unnamed \d+.*")),
)
_DATE = re.compile(r"\d{1,4}[-/.](\d\d?|[A-Za-z]{3})[-/.]\d{1,4}\b|\d\d?:\d\d|\d{4}-\d\d$")

Pattern = str | int


def hint(title: str) -> tuple[int, str]:
    """The role that a title suggests, after the rank of the suggestion."""
    words = " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", title))).lower()
    if title.strip() in ("No", "no", "No.") or (title and not words):
        return (1, KEY) if title.strip() in ("No", "no", "No.", "#") else (len(HINTS), DATA)
    fits = ((rank, role) for rank, (role, rule) in enumerate(HINTS) if rule.fullmatch(words))
    rank, role = next(fits, (len(HINTS), DATA))
    return -(words == "key") or rank, role


@dataclass(frozen=True)
class Roles:
    """The user's choices. What they leave open, the file declares or the columns suggest."""

    key: Pattern | None = None
    label: Pattern | None = None
    use: Pattern | Iterable[Pattern] = ()
    ignore: Pattern | Iterable[Pattern] = ()

    def chosen(self, names: Sequence[str]) -> dict[int, str]:
        roles = dict.fromkeys(find_columns(self.use, names), DATA)
        roles |= dict.fromkeys(find_columns(self.ignore, names), IGNORED)
        for role, pattern in (KEY, self.key), (LABEL, self.label):
            if pattern is not None:
                place, *more = find_columns(pattern, names)
                if more or roles.get(place) == KEY:
                    raise SettingsError(f"the {role} is one column of its own, not {pattern!r}")
                roles[place] = role
        return roles

    def assign(
        self,
        source: Columns,
        declared: dict[int, str] | None = None,
        guess: bool = True,
        train: bool = True,
    ) -> Table:
        """Without `train` the table is only passed on, so that its text stays as it is."""
        if not len(source):
            raise InputError("no rows of data", source.origin)
        titles = source.titles or ("",) * source.width
        names, columns = distinct_names(titles), source.separate()
        roles = self.chosen(names)
        for place, role in (declared or {}).items():
            taken = role in (KEY, LABEL) and role in roles.values()
            roles.setdefault(place, IGNORED if taken or (role == DATA and self.use) else role)
        for place in [place for place, role in roles.items() if role == KEY]:
            if (gaps := np.flatnonzero(_is_missing(columns[place]))).size:
                raise source.fault(gaps[0], f"no key in column {names[place]!r}")
            integers = as_integers(columns[place])
            source.check_keys(columns[place] if integers is None else integers)
        if guess:
            _guess(roles, source, columns, rest=IGNORED if self.use else DATA)
        for place in range(source.width):
            roles.setdefault(place, IGNORED if self.use else DATA)
        roles = dict(sorted(roles.items()))
        if guess or set(roles.values()) - {DATA, KEY} or self.key is not None:
            _report(roles, source, names, columns, hints=guess and train and not self.use)
        table = _table(roles, source, names, columns, train)
        if train and not table.values.shape[1] and not table.categories:
            raise InputError("no column to train on; name some with --use", source.origin)
        return table


def _is_missing(column: np.ndarray) -> np.ndarray:
    return column == "" if is_text(column) else column != column


def _counts_rows(column: np.ndarray) -> bool:
    if is_text(column) or column[0] not in (0, 1):
        return False
    return np.array_equal(column, np.arange(len(column)) + int(column[0]))


def _guess(roles: dict[int, str], source: Columns, columns: list[np.ndarray], rest: str) -> None:
    free = [place for place in range(source.width) if place not in roles]
    if source.titles:
        for (rank, role), place in sorted((hint(source.titles[place]), place) for place in free):
            column, title = columns[place], source.titles[place]
            if role == KEY and not title and place and not _is_missing(column).all():
                role = DATA if as_integers(column) is None or place < free[-1] else KEY
            if role == DATA or (role != IGNORED and _is_measured(column)):
                continue
            roles[place] = IGNORED if role in roles.values() else role
            if roles[place] == KEY:
                keys = as_integers(column)
                if keys is not None and rank < 0:
                    source.check_keys(keys)
                # pandas counts rows from 0; without its index they would have the keys 1 to n.
                counted = rank > 0 and _counts_rows(column) and column[0] == 0
                if keys is None or counted or not np.diff(np.sort(keys)).all():
                    roles[place] = IGNORED
    if 0 not in roles and len(source) >= 10 and len(free) > 1 and _counts_rows(columns[0]):
        roles[0] = IGNORED if KEY in roles.values() or columns[0][0] == 0 else KEY
    texts = [place for place in free if place not in roles and is_text(columns[place])]
    roles |= {place: IGNORED for place in texts if not _is_category(columns[place])}
    levelled = [place for place in texts if place not in roles]
    left = [place for place in free if place not in roles]
    lone = len(levelled) == 1 < len(left) and levelled[0] in (left[0], left[-1])
    if lone and LABEL not in roles.values():
        roles[levelled[0]] = LABEL
    roles |= {place: rest for place in left if place not in roles}


def _is_measured(column: np.ndarray) -> bool:
    """Whether it holds fractions, which neither keys nor classes do."""
    return column.dtype.kind == "f" and bool((np.modf(column)[0] > 0).any())


def _is_category(column: np.ndarray) -> bool:
    levels = set(column.tolist()) - {""}
    few = 0 < len(levels) <= min(MOST_LEVELS, max(len(column) // 2, min(len(column) - 1, 5)))
    return few and not any(_DATE.match(level) for level in levels)


def _table(
    roles: dict[int, str], source: Columns, names: list[str], columns: list[np.ndarray], train: bool
) -> Table:
    keys, key, label = np.arange(1, len(source) + 1), "key", None
    numeric, categories, extras = [], {}, {}
    for place, role in roles.items():
        name, column = names[place], columns[place]
        titled = bool(source.titles and source.titles[place])
        if role == KEY and (integers := as_integers(column)) is not None:
            keys, key = np.ascontiguousarray(integers), name if titled else key
            if is_text(column):  # as in 007
                key, extras[name] = "key", column
        elif role == DATA and not is_text(column):
            numeric.append(place)
        elif role == DATA and train:
            categories[name] = as_levels(column)
        elif titled or not _is_missing(column).all():
            extras[name] = column.copy()
            label = name if role == LABEL else label
    if numeric == [place for place in range(source.width) if place not in source.others]:
        values = source.numbers
    else:
        kinds = {columns[place].dtype for place in numeric}
        dtype = np.float32 if kinds == {np.dtype(np.float32)} else np.float64
        values = np.empty((len(source), len(numeric)), dtype)
        for start in range(0, len(source), 4096):  # in pieces that fit the cache
            for j, place in enumerate(numeric):
                values[start : start + 4096, j] = columns[place][start : start + 4096]
    if np.isinf(values).any():
        row, j = np.argwhere(np.isinf(values))[0]
        raise source.fault(row, f"column {names[numeric[j]]!r} is infinite")
    titles = tuple(names[place] for place in numeric) if source.titles else None
    return Table(keys, values, titles, categories, extras, label, source.origin, key, tuple(names))


def _report(
    roles: dict[int, str], source: Columns, names: list[str], columns: list[np.ndarray], hints: bool
) -> None:
    groups: dict[str, list[str]] = {KEY: [], LABEL: [], DATA: [], "categories": [], IGNORED: []}
    for place, role in roles.items():
        category = role == DATA and is_text(columns[place])
        groups["categories" if category else role].append(names[place])
    parts = [
        f"{role}: {', '.join(group)}"
        if len(group) <= 8
        else f"{role}: {', '.join(group[:3])}, ..., {group[-1]} ({len(group)} columns)"
        for role, group in groups.items()
        if group
    ]
    last = columns[-1][:10_000]
    if hints and roles[len(columns) - 1] == DATA and not groups[LABEL] and not is_text(last):
        levels = len(np.unique(last))
        if as_integers(last) is not None and 1 < levels <= min(12, len(last) // 5):
            parts.append(f"if the last holds classes, add --label {len(columns)}")
    where = f"{source.origin.file}: " if source.origin else ""
    log.info("%s%s rows; %s.", where, f"{len(source):,}", "; ".join(parts))
