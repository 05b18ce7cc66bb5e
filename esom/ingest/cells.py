"""Numbers as people and spreadsheets spell them."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation

from esom.storage.arrays import UNKNOWN

MISSING = UNKNOWN | {"none", "missing", "n.a.", "\\n", ".", "-", "--", "\N{EN DASH}", "\N{EM DASH}"}
MISSING |= {"#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"}  # a spreadsheet's errors

_PLAIN = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_SPACED = re.compile(r"[-+]?\d{1,3}([\s'\u2019]\d{3})+([.,]\d*)?")
_GROUPED = {
    mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(\{group}\d{{3}})+(\{mark}\d*)?")
    for mark, group in (".,", ",.")
}
# Also <0.5, 12 % and $3: they are refused where they stand, and do not turn a column into text.
_NUMERIC = re.compile(
    r"[-+\u2212<>≤≥=$€£( ]*"
    r"((\d+|\d{1,3}([\s.,'\u2019]\d{3})+)([.,]\d*)?|[.,]\d+|inf|infinity)"
    r"(e[-+]?\d+)?[ \xa0%$€£)-]*",
    re.IGNORECASE,
)


def looks_numeric(cell: str) -> bool:
    plain = cell.removeprefix("-").replace(".", "", 1).isdecimal()  # this saves the pattern
    return len(cell) < 400 and (plain or bool(_NUMERIC.fullmatch(cell.strip())))


def shown(cell: str) -> str:
    return repr(cell if len(cell) <= 40 else f"{cell[:37]}...")


def _readings(cell: str) -> dict[str, float]:
    """The cell's value under each decimal mark that makes it a number."""
    cell = cell.replace("\N{MINUS SIGN}", "-")
    if _SPACED.fullmatch(cell):
        cell = re.sub(r"[\s'\u2019]", "", cell)
    found = {}
    for mark, group in (".,", ",."):
        bare = cell.replace(group, "") if _GROUPED[mark].fullmatch(cell) else cell
        if group not in bare and _PLAIN.fullmatch(bare := bare.replace(mark, ".")):
            found[mark] = float(bare)
    return found


def find_decimal(cells: Iterable[str]) -> str | None:
    """The decimal mark, if these cells leave no doubt."""
    cells = list(cells)
    if not any("," in cell and looks_numeric(cell) for cell in cells):
        return "." if any("." in cell and looks_numeric(cell) for cell in cells) else None
    votes = [next(iter(found)) for cell in cells if len(found := _readings(cell.strip())) == 1]
    return max(".,", key=votes.count) if votes else None


@dataclass(frozen=True)
class Spelling:
    """How a file writes numbers. Its methods raise ValueError with the cause."""

    decimal: str | None = None
    missing: tuple[str, ...] = ()  # beside the usual words
    below_limit: float | None = None  # <0.5 is this times 0.5

    def is_missing(self, cell: str) -> bool:
        return cell.strip().lower() in MISSING or cell.strip() in self.missing

    def number(self, cell: str) -> float:
        if self.is_missing(cell):
            return math.nan
        cell = cell.strip()
        if cell.startswith("<") and self.below_limit is not None:
            return self.below_limit * self.number(cell.lstrip("<= "))
        found = _readings(cell)
        if cell.startswith("<") and looks_numeric(cell):
            raise ValueError(f"{shown(cell)} is not a number; --below-limit 0.5 takes half of it")
        if not found:
            raise ValueError(f"{shown(cell)} is not a number")
        if self.decimal is None and len(found) == 2 and "," in cell:
            raise ValueError(
                f"{shown(cell)} is {found[',']:g} with --decimal , and {found['.']:g} with "
                "--decimal . (say which)"
            )
        if self.decimal and self.decimal not in found:
            raise ValueError(f"{shown(cell)} does not fit the decimal mark {self.decimal!r}")
        value = found[self.decimal or next(iter(found))]
        if math.isinf(value):
            raise ValueError(f"{shown(cell)} is too large")
        return value

    def whole(self, cell: str) -> int:
        try:
            value = Decimal(cell.strip().replace(",", "."))
        except InvalidOperation:
            value = Decimal("NaN")
        if "." in cell or "," in cell:
            value = value if value == self.number(cell) else Decimal(self.number(cell))
        if "_" in cell or not value.is_finite() or value != value.to_integral_value():
            raise ValueError(f"{shown(cell.strip())} is not a whole number")
        if value.copy_abs() >= 2**63:
            raise ValueError(f"{shown(cell.strip())} is too large")
        return int(value)
