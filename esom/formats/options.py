"""What the user can say about a table's file, and the kinds of its columns that follow."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

from esom.core.columns import Columns, distinct_names, is_text
from esom.core.errors import SettingsError
from esom.core.roles import DATA, Roles, hint
from esom.formats.cells import Spelling, find_decimal, looks_numeric
from esom.formats.layout import BLANKS, Kind, Layout
from esom.formats.rows import CellError, convert

DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": BLANKS, "comma": ",", "semicolon": ";"}
ADVICE = " (see --missing and --ignore)"


@dataclass(frozen=True)
class Options:
    roles: Roles
    missing: tuple[str, ...] = ()
    delimiter: str | None = None
    decimal: str | None = None
    header: bool | None = None
    skip: int = 0

    def __post_init__(self) -> None:
        mark = self.delimiter
        if mark is not None and (len(mark.encode()) != 1 or mark in '"\r\n\0'):
            raise SettingsError(f"a delimiter is one character, tab or space, not {mark!r}")
        if self.decimal not in (None, ".", ","):
            raise SettingsError(f"the decimal mark is . or , and not {self.decimal!r}")

    def layout(
        self,
        sample: Sequence[Sequence[str]],
        width: int,
        delimiter: str,
        titles: tuple[str, ...] | None,
        declared: dict[int, str] | None = None,
    ) -> Layout:
        """Columns of data are parsed as numbers. The others may be codes, whose digits matter."""
        roles = (declared or {}) | self.roles.chosen(distinct_names(titles or [""] * width))
        spelling = Spelling(missing=self.missing)
        columns = list(zip(*(row for row in sample if len(row) == width), strict=True))
        kinds = [Kind.CODE] * width
        for place, cells in enumerate(columns or [()] * width):
            role = roles.get(place) or (hint(titles[place])[1] if titles else DATA)
            wanted = role == DATA and (place in roles or not self.roles.use)
            if wanted and (declared or _are_measurements(cells, spelling)):
                kinds[place] = Kind.NUMBER
        numeric = (cells for cells in columns if _are_measurements(cells, spelling))
        decimal = self.decimal or find_decimal(chain.from_iterable(numeric))
        spelling = replace(spelling, decimal=decimal or ("." if delimiter == "," else None))
        return Layout(tuple(kinds), delimiter, spelling, titles, comments=False, advice=ADVICE)

    def settle(self, source: Columns, layout: Layout, declared: dict[int, str]) -> Columns:
        """Make numbers of the columns that were kept as text and, seen whole, need not be."""
        names = distinct_names(source.titles or [""] * source.width)
        roles = declared | self.roles.chosen(names)
        others = dict(source.others)
        for place, column in source.others.items():
            if not is_text(column):
                continue
            if not _are_measurements(list(dict.fromkeys(column.tolist()))[:1000], layout.spelling):
                continue
            try:
                others[place] = convert(column.tolist(), Kind.NUMBER, layout.spelling)
            except CellError as error:
                role = roles.get(place) or hint(names[place])[1]
                if role == DATA and (place in roles or not self.roles.use):
                    cause = f"column {names[place]!r}: {error.cause}{ADVICE}"
                    raise source.fault(error.row, cause) from None
        return replace(source, others=others)


def _are_measurements(cells: Sequence[str], spelling: Spelling) -> bool:
    """Whether at least half are numbers, and none a code such as 007 that a number would garble."""
    known = [cell.strip() for cell in cells if not spelling.is_missing(cell)]
    if any(cell.isdecimal() and len(cell) > 1 and cell[0] == "0" for cell in known):
        return False
    if known and all(cell.isdecimal() for cell in known):
        return max(map(int, (cell[:20] for cell in known))) <= 2**53
    return 2 * sum(map(looks_numeric, known)) >= len(known) > 0
