"""What the user says of the columns, and the table that they make in their roles."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from esom.core.codes import with_gaps
from esom.core.columns import Columns, find_columns
from esom.core.guessing import (
    DATA,
    DOUBTFUL,
    IGNORED,
    KEY,
    LABEL,
    ROW_NUMBER,
    Places,
    as_keys,
    counts_rows,
    decide_roles,
    hint,
    may_be_classes,
)
from esom.core.numbering import Numbering, are_ids, digests_of
from esom.core.table import Table, numbered
from esom.errors import InputError, NoRows, SettingsError
from esom.storage.arrays import as_levels, as_text, is_missing, is_text, one_line
from esom.storage.blocks import blocks, each_block, first_where, in_memory
from esom.storage.piles import counted, side_by_side, spill_limit, stacked

log = logging.getLogger(__name__)

Pattern = str | int


@dataclass(frozen=True)
class Roles:
    """The user's choices. What they leave open, the file declares or the columns suggest."""

    key: Pattern | None = None
    label: Pattern | None = None
    use: Pattern | Iterable[Pattern] = ()
    ignore: Pattern | Iterable[Pattern] = ()
    missing: str | float | Iterable[str | float] = ()
    like: Any = None  # a map or a table, whose way of reading holds where these say nothing

    @cached_property
    def remembered(self) -> dict[str, Any]:
        return getattr(self.like, "reading", {})

    @cached_property
    def words(self) -> tuple[str, ...]:
        """For a missing value."""
        given = [self.missing] if isinstance(self.missing, str | int | float) else self.missing
        return tuple(dict.fromkeys(map(str, [*self.remembered.get("missing", ()), *given])))

    def used(self, names: Sequence[str]) -> Places:
        """The columns of numbers that `like` was made from, as far as their names tell."""
        makers = [getattr(self.like, part, None) for part in ("scaler", "preparation")]
        each = (getattr(maker, "columns", None) or () for maker in (self.like, *makers))
        wanted = set(map(one_line, chain.from_iterable(each)))
        return {j: DATA for j, name in enumerate(names) if wanted and one_line(name) in wanted}

    def chosen(self, names: Sequence[str]) -> Places:
        roles = dict.fromkeys(find_columns(self.use, names), DATA)
        roles |= dict.fromkeys(find_columns(self.ignore, names), IGNORED)
        for role, pattern in (KEY, self.key), (LABEL, self.label):
            if pattern is not None:
                place, *more = find_columns(pattern, names)
                if more or roles.get(place) == KEY:
                    raise SettingsError(f"the {role} is one column of its own, not {pattern!r}")
                roles[place] = role
        # Without titles a column is known by its place, which holds only in a table as wide.
        if self.remembered.get("width", len(names)) == len(names):
            earlier = dict.fromkeys(self.remembered.get("ignore", ()), IGNORED)
            earlier |= {self.remembered.get(r): r for r in {KEY, LABEL} - {*roles.values()}}
            roles = {j: earlier[name] for j, name in enumerate(names) if name in earlier} | roles
        return roles

    def stated(self, names: Sequence[str], declared: Places) -> Places:
        """What a parser may count on before it has seen a row. None of it is guessed."""
        used = self.used(names)
        rest = dict.fromkeys(range(len(names)), IGNORED) if self.use or used else declared
        return rest | used | self.chosen(names)

    def assign(
        self,
        source: Columns,
        declared: Places | None = None,
        guess: bool = True,
        train: bool = True,
        quiet: bool = False,
    ) -> Table:
        """Without `train` the table is only passed on, so that its text stays as it is."""
        if not len(source):
            raise NoRows("no rows of data", source.origin)
        chosen, declared = self.chosen(source.names), declared or {}
        rest = IGNORED if self.use else DATA
        roles = decide_roles(source, chosen, declared, self.used(source.names), rest, guess)
        if faults := [fault for j, fault in source.faults.items() if roles[j] == DATA]:
            raise source.fault(*min(faults))
        for place in [place for place, role in roles.items() if role == DOUBTFUL]:
            if train and not self.use and self.like is None:
                raise InputError(
                    f"column {source.names[place]!r} may hold ids, as its whole numbers never "
                    f"repeat; say --ignore {place + 1} if so, or name the data with --use",
                    source.origin,
                )
            roles[place] = rest
        spelled = {j: cells for j, cells in source.spelled.items() if roles[j] != DATA}
        source = replace(source, others=source.others | spelled) if spelled else source
        unusual = guess or set(roles.values()) - {DATA, KEY} or self.key is not None
        report = _report(source, roles, train, guess and not self.use) if unusual else ""
        table = _assembled(source, roles, train, guess and 0 not in chosen | declared)
        if report and not quiet:
            log.info("%s", report)
        if train and not table.values.shape[1] and not table.categories:
            raise InputError("no column to train on; name some with --use", source.origin)
        search = train and bool(source.origin or source.titles)  # an array marks gaps with NaN
        table, words = with_gaps(table, self.words, search, [*self.used(table.names)])
        stated = roles if source.titles is None else chosen
        reading: dict[str, Any] = {"missing": words} if words else {}
        reading |= {role: source.names[j] for j, role in chosen.items() if role in (KEY, LABEL)}
        if ignored := [source.names[j] for j, role in stated.items() if role == IGNORED]:
            reading["ignore"] = ignored
        if source.titles is None and reading.keys() - {"missing"}:
            reading["width"] = source.width
        unasked = tuple(table.categories) if table.values.shape[1] and not self.use else ()
        decimals = {
            source.names[j]: n for j, n in source.decimals.items() if n and roles[j] != DATA
        }
        return replace(table, reading=reading, unasked=unasked, decimals=decimals)


def _report(source: Columns, roles: Places, train: bool, unsure: bool) -> str:
    columns = source.separate()
    groups: dict[str, list[str]] = {KEY: [], LABEL: [], DATA: [], "categories": [], IGNORED: []}
    for place, role in roles.items():
        if role == DATA and is_text(columns[place]):
            role = "categories" if train else IGNORED
        groups[role].append(one_line(source.names[place]))
    if not train:
        groups["others"] = groups.pop(IGNORED)
    parts = [
        f"{role}: {', '.join(group)}"
        if len(group) <= 8
        else f"{role}: {', '.join(group[:3])}, ..., {group[-1]} ({len(group)} columns)"
        for role, group in groups.items()
        if group
    ]
    last_is_data = roles[source.width - 1] == DATA and not groups[LABEL]
    if train and unsure and last_is_data and may_be_classes(columns[-1]):
        parts.append(f"if the last holds classes, add --label {source.width}")
    where = f"{source.origin.file}: " if source.origin else ""
    rows = f"{len(source):,} row{'s' * (len(source) > 1)}"
    return f"{where}{rows}; {'; '.join(parts)}."


def _assembled(source: Columns, roles: Places, train: bool, guessed: bool) -> Table:
    """`guessed` says that nobody stated the role of the first column, which may be an index."""
    names, columns = source.names, source.separate()
    keys, key, label = None, "key", None
    limit = spill_limit(source.numbers, *source.others.values())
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
                extras[name] = column.copy()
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
            no_decimals = source.decimals.get(place) == 0 and not is_text(column)
            whole = as_keys(column) if no_decimals else None
            own = column if place in source.others else stacked(each_block(np.copy, column), limit)
            extras[name] = own if whole is None else whole
            label = name if role == LABEL else label
    titles = tuple(names[place] for place in numeric) if source.titles else None
    renamed = dict(zip(numeric, titles or numbered(len(numeric)), strict=True))
    order = tuple(renamed.get(place, name) for place, name in enumerate(names))
    index = _index_offset(source, roles) if guessed else None
    numbering = None if index is None else Numbering(index=index)
    if keys is None:
        keys = counted(range(1, len(source) + 1), limit)
        numbering = _numbering(source, roles, index)
    elif index:
        keys = keys + index
    elif index is None and key.lower() == "key":
        numbering = _numbering(source, roles, index, keys)
        ours = source.titles and "key" in source.titles  # as esom titles it, except in a .lrn
        numbering = numbering if ours or not numbering else replace(numbering, ids={}, plain=True)
    values = _values(source, numeric, limit)
    if infinite := first_where(np.isinf, values):
        row, j = infinite
        raise source.fault(row, f"column {names[numeric[j]]!r} is infinite")
    return Table(
        keys, values, titles, categories, extras, label, source.origin, key, order, numbering
    )


def _values(source: Columns, places: list[int], limit: float) -> np.ndarray:
    """These columns side by side. The numbers of a file are used up, to spare a copy."""
    numbers = source.numbers
    held = [place for place in range(source.width) if place not in source.others]
    if places == held:
        return numbers
    own = source.origin and in_memory(numbers) and numbers.flags.carray
    if own and 2 * len(places) > len(held) and {*places} < {*held}:
        values = numbers.ravel()[: len(source) * len(places)].reshape(len(source), -1)
        for at in blocks(numbers):
            values[at] = numbers[at].take(np.searchsorted(held, places), axis=1)
        return values
    columns = list(map(source.separate().__getitem__, places))
    single = {column.dtype for column in columns} == {np.dtype(np.float32)}
    return side_by_side(columns, len(source), np.float32 if single else np.float64, limit)


def _index_offset(source: Columns, roles: Places) -> int | None:
    """The offset between the keys and a first column of row numbers, if that needs keeping."""
    title, first = source.titles[0] if source.titles else None, source.separate()[0]
    if title is None or hint(title, 0)[0] != ROW_NUMBER or (source.indexes and title):
        return None
    if roles[0] != KEY:
        return 1 if KEY not in roles.values() and counts_rows(first, 0) else None
    # pandas counts from 0. In a text file, R's count from 1 looks just the same.
    return 1 if source.indexes else None if counts_rows(first, 1) else 0


def _numbering(
    source: Columns, roles: Places, index: int | None, keys: np.ndarray | None = None
) -> Numbering | None:
    """With `keys`, the table may be the copy of one that has none, and meet its results."""
    names, columns = source.names, source.separate()
    texts = [j for j, role in roles.items() if role != LABEL and is_text(columns[j])]
    texts.sort(key=lambda j: hint(names[j], j))
    ids = {
        names[j]: as_text(columns[j]) for j, role in roles.items() if role == KEY and keys is None
    }
    ids |= {names[j]: columns[j] for j in texts if are_ids(columns[j])}
    if keys is not None and not counts_rows(keys, 1):
        return Numbering(ids=ids, named=keys, keyed=True) if ids else None
    places = [j for j in range(bool(index), len(names)) if not is_text(columns[j])]
    places = [j for j in places if roles[j] != KEY]
    digests = digests_of({names[j]: columns[j] for j in places})
    return Numbering(len(source), digests, ids, index, keyed=keys is not None)


def _outgrows_float(column: np.ndarray) -> bool:
    sizes = each_block(lambda block: max(int(block.max()), -int(block.min())), column)
    return column.dtype.kind in "iu" and max(sizes) > 2**53


def _is_blank(column: np.ndarray) -> bool:
    return all(each_block(lambda block: is_missing(block).all(), column))
