"""What the user can say about a table's file, and the kinds of its columns that follow."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from esom.core.columns import Columns, distinct_names
from esom.core.guessing import DATA, hint
from esom.core.roles import Roles
from esom.errors import Origin, SettingsError
from esom.ingest.cells import Spelling, find_decimal, looks_numeric
from esom.ingest.layout import BLANKS, CellError, Kind, Layout, convert
from esom.ingest.sniffing import SAMPLE_CELLS
from esom.storage.arrays import is_text
from esom.storage.limits import check_size, largest_in_memory

DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": BLANKS, "comma": ",", "semicolon": ";"}
QUANTITY = re.compile(r"^-?\d+([.,]\d+ ?| )([^\s\d]{1,6})$")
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

    def layout(
        self,
        sample: Sequence[Sequence[str]],
        width: int,
        delimiter: str,
        titles: tuple[str, ...] | None,
        declared: dict[int, str] | None = None,
    ) -> Layout:
        """Columns of data are parsed as numbers. The others may be codes, whose digits matter."""
        spelling = Spelling(missing=self.roles.words, below_limit=self.below_limit)
        rows = [row for row in sample if len(row) == width][: max(SAMPLE_CELLS // width, 4)]
        columns = list(zip(*rows, strict=True)) or [()] * width
        data = self.data_columns(titles, width, declared or {})
        kinds, decimals = [], {}
        numeric: list[str] = []
        for place, cells in enumerate(columns):
            measured = _are_measurements(cells, spelling, data.get(place, False))
            numeric += cells if measured else ()
            stated = (declared or {}).get(place) == DATA
            whole = place not in data or not place
            whole = whole and all(c.strip(" -").isdecimal() or not looks_numeric(c) for c in cells)
            ids = whole and not stated and len(set(cells)) == len(cells)  # or a footer's "Total"
            if place in data and (measured or stated) and not ids:
                kinds.append(Kind.NUMBER)
            elif measured and not whole and (least := _decimals(cells)) is not None:
                # Rows that are only passed on are worth a look at every cell.
                kinds.append(Kind.LOOSE if self.train or self.roles.use else Kind.CODE)
                decimals[place] = least
            else:
                kinds.append(Kind.CODE)
        spelling = replace(spelling, decimal=self.decimal or find_decimal(numeric))
        return Layout(
            tuple(kinds),
            delimiter,
            spelling,
            titles,
            comments=False,
            advice=ADVICE,
            stream=self.stream,
            decimals=decimals,
        )

    def settle(self, source: Columns, layout: Layout, declared: dict[int, str]) -> Columns:
        """Make numbers of the columns that were kept as text and, seen whole, need not be."""
        data = self.data_columns(source.titles, source.width, declared)
        others = dict(source.others)
        for place, column in source.others.items():
            cells = column.tolist() if is_text(column) else []
            some = cells[:: len(cells) // 1000 + 1]
            some = some if any(some) else list(filter(None, cells))[:1000]
            asked = data.get(place, False)
            # Without titles, a column is known by its place, so a blank one must keep it.
            holds_place = not source.titles and 0 < place < source.width - 1
            blank = (asked or holds_place) and cells and all(map(layout.spelling.is_missing, cells))
            measured = _are_measurements(some, layout.spelling, asked)
            if blank or (measured and (place in data or _decimals(cells) is not None)):
                try:
                    others[place] = convert(cells, Kind.NUMBER, layout.spelling)
                except CellError as error:
                    if place in data:
                        cause = f"column {source.names[place]!r}: {error.cause}{ADVICE}"
                        raise source.fault(error.row, cause) from None
        return replace(source, others=others, decimals=layout.decimals)

    def data_columns(
        self, titles: tuple[str, ...] | None, width: int, declared: dict[int, str]
    ) -> dict[int, bool]:
        """The columns that may be trained on, and whether the user asked for each."""
        names = distinct_names(titles or [""] * width)
        chosen, used = self.roles.chosen(names), self.roles.used(names)
        hinted = {place: hint(title, place)[1] for place, title in enumerate(titles or ())}
        usual = (
            {} if self.roles.use else dict.fromkeys(used or range(width), DATA) | hinted | declared
        )
        roles = {j: role for j, role in usual.items() if j in used or not used} | used | chosen
        return {j: j in chosen or j in used for j, role in roles.items() if role == DATA}


def _decimals(cells: Sequence[str]) -> int | None:
    """The decimals to write a column with; None if no number gives back 1.1 beside 1.10."""
    parts = set(re.findall(r"^ *[-+]?\d+(?:[.,](\d+))? *$", "\n".join(cells), re.MULTILINE))
    least, padded = min(map(len, parts), default=0), {len(p) for p in parts if p.endswith("0")}
    return None if padded - {least} else least * bool(padded)


def _are_measurements(cells: Sequence[str], spelling: Spelling, asked: bool = False) -> bool:
    """Whether at least half are numbers and, unless asked for, not codes that floats garble."""
    known = [cell.strip() for cell in cells if not spelling.is_missing(cell)]
    if not asked and all(cell.isdecimal() for cell in known):
        padded = any(len(cell) > 1 and cell[0] == "0" for cell in known)
        return bool(known) and not padded and max(int(cell[:20]) for cell in known) <= 2**53
    distinct = set(known)
    if all(map(looks_numeric, distinct)):
        return bool(distinct)
    if len(distinct) > 12 and len({QUANTITY.sub(r"\2", cell) for cell in distinct}) == 1:
        return True  # as 39.1 mm, to be refused
    # One word, such as n.d., may fill most of a column of fractions.
    fractions = {cell for cell in known if looks_numeric(cell) and not cell.isdecimal()}
    if 3 * len(fractions) > 2 * len(distinct):
        return True
    return 2 * sum(map(looks_numeric, known)) >= len(known) > 0
