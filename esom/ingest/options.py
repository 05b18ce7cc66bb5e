"""What the user can say about a table's file, and which of its columns are parsed as numbers."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain

from esom.core.columns import Columns, distinct_names
from esom.core.guessing import DATA, Places, outermost
from esom.core.roles import Roles
from esom.errors import Origin, SettingsError
from esom.ingest.cells import Spelling, find_decimal, looks_numeric
from esom.ingest.layout import BLANKS, CellError, Kind, Layout, convert
from esom.ingest.sniffing import SAMPLE_CELLS
from esom.storage.arrays import is_text
from esom.storage.limits import check_size, largest_in_memory

DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": BLANKS, "comma": ",", "semicolon": ";"}
QUANTITY = re.compile(r"^-?\d+([.,]\d+ ?| )([^\s\d]{1,6})$")
FRACTION = re.compile(r"[.,]\d|\d[eE]")
PLAIN = re.compile(r"(?:-?(?:0|[1-9]\d{0,14})(?:\.\d+)?(?:e[-+]?\d\d?)?(?:\n|$))++", re.ASCII)
ADVICE = " (see --missing and --ignore)"


@dataclass(frozen=True)
class Options:
    roles: Roles
    delimiter: str | None = None
    decimal: str | None = None
    header: bool | None = None
    stream: bool = False
    below_limit: float | None = None
    header_rows: int | None = None
    train: bool = True

    def __post_init__(self) -> None:
        mark = self.delimiter
        if mark is not None and (len(mark.encode()) != 1 or mark in '"\r\n\0'):
            raise SettingsError(f"a delimiter is one character, tab or space, not {mark!r}")
        if self.decimal not in (None, ".", ","):
            raise SettingsError(f"the decimal mark is . or , and not {self.decimal!r}")
        if self.header_rows is not None and (self.header_rows < 1 or self.header is False):
            raise SettingsError("--header-rows is 1 or more, for a table with a header")
        if not 0 <= (self.below_limit or 0) <= 1:
            raise SettingsError(f"the share of a limit is from 0 to 1, not {self.below_limit}")

    def streams(self, rows: int, width: int, cell: int, origin: Origin) -> bool:
        """Whether a table of this size stays on disk; refused if it fits nowhere."""
        check_size(rows, width, origin, 0 if self.stream else cell)
        return self.stream and rows * width * cell > largest_in_memory()

    def stated(self, titles: Sequence[str] | None, width: int, declared: Places) -> Places:
        return self.roles.stated(distinct_names(titles or [""] * width), declared)

    def layout(
        self,
        sample: Sequence[Sequence[str]],
        width: int,
        delimiter: str,
        titles: tuple[str, ...] | None,
        declared: Places,
    ) -> Layout:
        """Where a role is still open, the column is parsed so that it can take any."""
        spelling = Spelling(missing=self.roles.words, below_limit=self.below_limit)
        rows = [row for row in sample if len(row) == width][: max(SAMPLE_CELLS // width, 4)]
        columns = list(zip(*rows, strict=True)) or [()] * width
        stated = self.stated(titles, width, declared)
        measured = {
            place: cells
            for place, cells in enumerate(columns)
            if _are_measurements(cells, spelling, stated.get(place) == DATA)
        }
        decimal = self.decimal or find_decimal(chain.from_iterable(measured.values()))
        spelling = replace(spelling, decimal=decimal)
        whole = {place for place, cells in measured.items() if not FRACTION.search(" ".join(cells))}
        aside = {place for place in measured if stated.get(place, DATA) != DATA}
        least = {place: _decimals(measured[place]) for place in {*outermost([*measured]), *aside}}
        decimals = {place: count for place, count in least.items() if count is not None}
        # A few columns wait as text until their roles are known. If there are many, most are data.
        doubtful = [
            place
            for place, cells in measured.items()
            if (place in whole and _may_be_codes(cells, place))
            or not (place in stated or _are_plain(cells, spelling, least.get(place, 0)))
        ]
        numbers = measured.keys() - aside - {*doubtful[:6], *doubtful[-2:]}
        numbers |= {place for place, role in declared.items() if role == DATA == stated.get(place)}
        # Rows that are only passed on are worth keeping as text.
        loose = (aside - whole) & decimals.keys() if self.train or self.roles.use else set()
        kinds = dict.fromkeys(loose, Kind.LOOSE) | dict.fromkeys(numbers, Kind.NUMBER)
        return Layout(
            tuple(kinds.get(place, Kind.CODE) for place in range(width)),
            delimiter,
            spelling,
            titles,
            comments=False,
            advice=ADVICE,
            stream=self.stream,
            decimals=decimals,
            lenient=(whole & numbers) - stated.keys() - {*doubtful},
        )

    def settle(self, source: Columns, layout: Layout, declared: Places) -> Columns:
        """Make numbers of the columns that were kept as text and, seen whole, need not be."""
        stated = self.stated(source.titles, source.width, declared)
        others, spelled, faults = dict(source.others), {}, {}
        for place, column in source.others.items():
            cells = column.tolist() if is_text(column) else []
            some = cells[:: len(cells) // 1000 + 1]
            some = some if any(some) else list(filter(None, cells))[:1000]
            asked = stated.get(place) == DATA
            # Without titles, a column is known by its place, so a blank one must keep it.
            holds_place = not source.titles and 0 < place < source.width - 1
            blank = (asked or holds_place) and cells and all(map(layout.spelling.is_missing, cells))
            if not (blank or _are_measurements(some, layout.spelling, asked)):
                continue
            try:
                others[place] = convert(cells, Kind.NUMBER, layout.spelling)
                if _decimals(cells) is None:
                    spelled[place] = column
            except CellError as error:
                cause = f"column {source.names[place]!r}: {error.cause}{ADVICE}"
                if asked or place not in stated:
                    faults[place] = error.row, cause
        decimals = layout.decimals
        return replace(source, others=others, decimals=decimals, spelled=spelled, faults=faults)


def _decimals(cells: Sequence[str]) -> int | None:
    """The decimals to write a column with; None if no number gives back 1.1 beside 1.10."""
    parts = set(re.findall(r"^ *[-+]?\d+(?:[.,](\d+))? *$", "\n".join(cells), re.MULTILINE))
    least, padded = min(map(len, parts), default=0), {len(p) for p in parts if p.endswith("0")}
    return None if padded - {least} else least * bool(padded)


def _may_be_codes(cells: Sequence[str], place: int) -> bool:
    """Whole numbers that lead and never repeat, or are of one length as postcodes are."""
    if not place and len(set(cells)) == len(cells):
        return True
    return len(cells) >= 10 and len(cells[0]) >= 5 and len(set(map(len, cells))) == 1


def _are_plain(cells: Sequence[str], spelling: Spelling, decimals: int | None) -> bool:
    """Whether all are numbers, and not visits or versions such as 1.9, 1.10."""
    if decimals is None and not re.search(r"[.,]\d{3}", "\n".join(cells)):
        return False
    with suppress(CellError):
        return bool(PLAIN.fullmatch("\n".join(cells)) or convert(cells, Kind.NUMBER, spelling).size)
    return False


def _are_measurements(cells: Sequence[str], spelling: Spelling, asked: bool) -> bool:
    """Whether at least half are numbers and, unless asked for, not codes that floats garble."""
    if PLAIN.fullmatch("\n".join(cells)):
        return True
    known = [cell.strip() for cell in cells if not spelling.is_missing(cell)]
    if not asked and all(cell.isdecimal() for cell in known):
        padded = any(len(cell) > 1 and cell[0] == "0" for cell in known)
        return bool(known) and not padded and max(int(cell[:20]) for cell in known) <= 2**53
    distinct = set(known)
    if len(distinct) > 12 and len({QUANTITY.sub(r"\2", cell) for cell in distinct}) == 1:
        return True  # as 39.1 mm, to be refused
    # One word, such as n.d., may fill most of a column of fractions.
    fractions = sum(looks_numeric(cell) and not cell.isdecimal() for cell in distinct)
    return 3 * fractions > 2 * len(distinct) or 2 * sum(map(looks_numeric, known)) >= len(known) > 0
