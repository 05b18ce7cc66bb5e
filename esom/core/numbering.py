"""Keys, and what they stand for where a table brought none: ESOM files hold only whole numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise, product
from typing import Any, Literal, NamedTuple

import numpy as np

from esom.errors import InputError, Origin
from esom.storage.blocks import blocks

LONGEST_ID = 200  # characters; longer text is prose
MODULUS = 1 << 32
SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)
TREND_ROWS = 33


class Digest(NamedTuple):
    """What tells a column of numbers from others."""

    content: int  # a checksum of which numbers it holds
    order: int  # and of their order
    trend: str = ""  # 1 for each of its first steps that goes up, which no scaling changes

    def same_trend(self, other: "Digest") -> bool:
        steps = min(len(self.trend), len(other.trend))
        return steps > 0 and self.trend[:steps] == other.trend[:steps]

    @property
    def telling(self) -> bool:
        """A constant or a count of days is the same in many tables."""
        return not self.trend or ("10" in self.trend and "01" in self.trend)


@dataclass(frozen=True, eq=False)
class Numbering:
    """A table hands it on to its results, so that these can find their rows again."""

    count: int | None = None  # the keys count so many rows from 1; None if they do not
    digests: dict[str, Digest] = field(default_factory=dict)  # of a few columns, by title
    ids: dict[str, np.ndarray] = field(default_factory=dict)  # text that names rows, by title
    index: int | None = None  # the offset of the keys from the table's own row numbers (0 or 1)
    named: np.ndarray | None = None  # the keys that the ids belong to, unless they are 1 to count
    keyed: bool = False  # the table holds these numbers as keys, as a copy of a keyless one does
    plain: bool = False  # its classes and names may go to scripts that allow no comment
    frame: tuple[Any, np.ndarray] | None = None  # the index of the user's data frame, and its keys

    @property
    def by_position(self) -> bool:
        """Whether the keys hold only while the rows keep their order."""
        return bool(self.count) and not self.keyed

    def ids_at(self, keys: np.ndarray) -> dict[str, np.ndarray]:
        places = keys - 1 if self.named is None else find_keys(keys, self.named)
        return {title: np.where(places < 0, "", ids[places]) for title, ids in self.ids.items()}

    def compare(self, other: "Numbering") -> Literal["same", "reordered", "other", "unknown"]:
        """What their columns of numbers say about the rows, whatever their titles and scales."""
        pairs = [*product(self.digests.values(), other.digests.values())]
        equal = [(ours, theirs) for ours, theirs in pairs if ours.content == theirs.content]
        kept = [ours for ours, theirs in equal if ours.order == theirs.order]
        if any(ours not in kept for ours, _ in equal):
            return "reordered"
        kept += [ours for ours, theirs in pairs if ours.same_trend(theirs)]
        shared = [ours for title, ours in self.digests.items() if title in other.digests]
        if any(ours.telling for ours in kept) or (kept and {*shared} <= {*kept}):
            return "same"
        # A lone column beside other ones is a list of labels.
        return "other" if shared or min(len(self.digests), len(other.digests)) > 1 else "unknown"


def with_index(table: Any, data: Any) -> Any:
    """The table of these data. If they have an index, as pandas' do, its results get it back."""
    if not hasattr(index := getattr(data, "index", None), "take"):
        return table
    numbering = replace(table.numbering or Numbering(), frame=(index, table.keys))
    return replace(table, numbering=numbering)


def as_frame(rows: Any, fields: dict[str, np.ndarray]) -> Any:
    """Columns for these rows, under the index of their data frame; else under their ids or keys.

    Rows that had neither count from 0, as pandas counts them.
    """
    import pandas as pd

    keys, known = rows.keys, rows.numbering or Numbering()
    if known.frame:
        index = known.frame[0][find_keys(keys, known.frame[1])]
    elif known.ids:
        title, ids = next(iter(known.ids_at(keys).items()))
        index = pd.Index(ids, name=title)
    elif known.by_position or known.index:
        index = keys - 1
    else:
        index = pd.Index(keys, name=getattr(rows, "key", "key"))
    return pd.DataFrame(fields, index)


def digests_of(columns: dict[str, np.ndarray]) -> dict[str, Digest]:
    """Of the first, the middle and the last of these columns of numbers."""
    titles = list(columns)
    chosen = titles[:1] + titles[len(titles) // 2 :][:1] + titles[-1:]
    return {title: _digest(columns[title]) for title in dict.fromkeys(chosen)}


def _digest(column: np.ndarray) -> Digest:
    """In single precision, which survives a spreadsheet; and as sums, which add up over files."""
    content = order = 0
    for at in blocks(column):
        with np.errstate(over="ignore"):
            single = column[at].astype(np.float32)
        single[~(abs(single) > 0)] = 0  # NaN and -0 have several bit patterns
        hashes = single.view(np.uint32) * SCRAMBLE
        hashes ^= hashes >> 32
        content += int(hashes.sum())
        order += int(hashes @ np.arange(at.start, at.stop, dtype=np.uint64))
    trend = "".join("01"[b > a] for a, b in pairwise(column[:TREND_ROWS].tolist()))
    return Digest(content % MODULUS, order % MODULUS, trend)


def are_ids(column: np.ndarray) -> bool:
    """Whether the text is short, and differs from row to row."""
    some = column[:1000]
    distinct = (len({"", *cells.tolist()}) > len(cells) for cells in (some, column))
    return max(map(len, some)) <= LONGEST_ID and all(distinct)


def continued(parts: Sequence[Numbering | None], lengths: Sequence[int]) -> Numbering:
    """For tables whose rows are counted on from one to the next."""
    known = [part or Numbering() for part in parts]
    firsts = list(accumulate(lengths, initial=0))
    digests, ids = {}, {}
    for title in known[0].digests:
        if all(title in part.digests for part in known):
            each = [part.digests[title] for part in known]
            order = sum(d.order + first * d.content for d, first in zip(each, firsts, strict=False))
            content = sum(digest.content for digest in each)
            digests[title] = Digest(content % MODULUS, order % MODULUS, each[0].trend)
    for title in known[0].ids:
        if all(title in part.ids for part in known):
            ids[title] = np.concatenate([part.ids[title] for part in known])
    return Numbering(firsts[-1], digests, {t: cells for t, cells in ids.items() if are_ids(cells)})


ABSENT = -1


def find_keys(wanted: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """The position in `keys` of each wanted key, or ABSENT."""
    if not len(keys):
        return np.full(len(wanted), ABSENT)
    if np.array_equal(wanted, keys):
        return np.arange(len(keys))
    order = np.argsort(keys, kind="stable")
    found = order.take(keys[order].searchsorted(wanted), mode="clip")
    return np.where(keys[found] == wanted, found, ABSENT)


def join_keys(wanted: np.ndarray, keys: np.ndarray, origin: Origin | None) -> np.ndarray:
    """Like `find_keys`, but refuse keys that are of other rows or shifted by one."""
    places = find_keys(wanted, keys)
    absent = int((places == ABSENT).sum())
    if absent == len(wanted):
        raise InputError("none of its keys belongs to one of the rows", origin)
    if absent and len(keys) == len(wanted):
        spans = [(int(each.min()), int(each.max())) for each in (keys, wanted)]
        shift = spans[0][0] - spans[1][0]
        if abs(shift) == 1 and np.array_equal(np.sort(keys), np.sort(wanted) + shift):
            raise InputError(
                "its keys run from {} to {} and the rows' from {} to {}, so each would meet its "
                "neighbour; renumber one of them".format(*spans[0], *spans[1]),
                origin,
            )
    return places
