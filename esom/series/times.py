"""The time of each row: from numbers, dates, a date and a clock, or the parts of a calendar."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache, partial

import numpy as np

from esom.core.guessing import DATE, WEEKDAY, calendar, holds_days
from esom.errors import InputError, SettingsError
from esom.storage.arrays import as_integers, as_text, each_distinct, is_text

Fields = dict[str, np.ndarray]

TITLE = re.compile(r"t|(?i:time|time.?stamp|date|date.?time)")
SECONDS = {"hour": 3600, "minute": 60, "second": 1}
_CLOCK = r"(\d+)[:.](\d\d)(?:[:.](\d\d(?:[.,]\d+)?))? *([ap]m)?(?: ?UTC|Z)?"
CLOCK, STAMP = re.compile(_CLOCK, re.I), re.compile(rf"(.*?\w)(?:[ T_,:]+{_CLOCK})?", re.I)
SHORT_YEAR_FIRST = "%y %m %d"
DAYS = (
    *("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y", SHORT_YEAR_FIRST, "%Y%m%d"),
    *("%d %b %Y", "%d %B %Y", "%d %b %y", "%b %d %Y", "%B %d %Y", "%Y %b %d", "%b %Y", "%Y %m"),
    "%d%b%Y",
)


def dated_columns(fields: Fields) -> list[str]:
    """Those that together seem to hold a date or a time of day."""
    firsts = {n: next(filter(None, c), "").strip() for n, c in fields.items() if is_text(c)}
    texts = [n for n, first in firsts.items() if DATE.match(first) or TITLE.fullmatch(n)]
    clocks = [name for name in texts if _is_clock(fields[name])]
    dates = [name for name in texts if name not in clocks and len(set(fields[name][:10_000])) > 1]
    dates += [name for name, column in fields.items() if _is_day_number(name, column)]
    if titled := [name for name in dates if TITLE.fullmatch(name)]:
        dates = [max(titled, key=lambda name: len(set(fields[name][:10_000])))]
    if dates[1:] or (clocks[1:] and not (clocks := [*filter(TITLE.fullmatch, clocks)])):
        raise InputError("several columns hold dates or times; name the one to follow with --time")
    if dates and ":" in firsts.get(dates[0], ""):
        return dates
    parts = calendar(fields)
    days = dates or [name for part, name in parts.items() if part not in SECONDS]
    return days + (clocks[:1] or [name for part, name in parts.items() if part in SECONDS])


def times_of(fields: Fields, time_format: str | None) -> tuple[np.ndarray, bool]:
    """The one time that these columns hold, and whether it is in seconds since 1970."""
    days = {n: each_distinct(_iso, as_text(c)) for n, c in fields.items() if _is_day_number(n, c)}
    texts = {n: c for n, c in fields.items() if is_text(c) and as_integers(c) is None} | days
    if time_format:
        cells = np.array([*map(" ".join, zip(*map(as_text, fields.values()), strict=True))], object)
        try:
            return each_distinct(partial(_stamp, pattern=time_format), cells, float), True
        except (ValueError, re.error) as error:
            raise InputError(f"column {' '.join(fields)!r}: {error}") from error
    numbers = {name: c.astype(float) for name, c in fields.items() if name not in texts}
    if len(numbers) == len(fields) == 1:
        return next(iter(numbers.values())), False
    clocks = [name for name, column in texts.items() if _is_clock(column)]
    dates = [name for name in texts if name not in clocks]
    parts = calendar(fields)
    if set(parts.values()) != set(numbers):
        parts = dict(
            zip([*("year", "month", "day") * (not dates), *SECONDS], numbers, strict=False)
        )
    daily = parts.keys() - SECONDS.keys()
    if len(dates) + bool(daily) > 1 or clocks[1:] or len(parts) < len(numbers):
        raise SettingsError("--time takes a date and a time of day, or year, month, day and hour")
    times = sum(numbers[parts[part]] * SECONDS[part] for part in SECONDS if part in parts)
    times += sum(each_distinct(_clock, texts[name], float) for name in clocks)
    times += sum(_dates(name, texts[name]) for name in dates)
    if daily:
        times += _days({part: numbers[parts[part]].astype(int) for part in daily})
    return np.asarray(times), bool(dates) or "year" in parts


def _is_day_number(name: str, column: np.ndarray) -> bool:
    """As 20240301."""
    titled = not is_text(column) and re.search("(?i)dat[eu]|yyyy", name)
    fits = titled and np.fmin.reduce(column) > 17e6 and np.fmax.reduce(column) < 22e6
    return bool(fits) or holds_days(column)


def _iso(digits: str) -> str:
    return f"{digits[:8]}T{digits[8:]}".removesuffix("T")


def _is_clock(column: np.ndarray) -> bool:
    """18.00.00 is one, and 18.03.04 a date."""
    cells = {cell.strip() for cell in column.tolist()} - {""}
    return all(map(CLOCK.fullmatch, cells)) and any(re.search(r":|\.00\b", cell) for cell in cells)


def _clock(cell: str) -> float:
    hour, minute, second, half = CLOCK.findall(cell)[0]
    hours = int(hour) % 12 + 12 * (half.lower() == "pm") if half else int(hour)
    return 3600 * hours + 60 * int(minute) + float(second.replace(",", ".") or 0)


def _stamp(cell: str, pattern: str | None = None) -> float:
    moment = datetime.strptime(cell.strip(), pattern) if pattern else datetime.fromisoformat(cell)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _dates(name: str, column: np.ndarray) -> np.ndarray:
    with suppress(ValueError):
        return each_distinct(lambda cell: _stamp(cell.strip()), column, float)
    day = cache(lambda text, pattern: _stamp(re.sub(r"[-/., ]+", " ", text), pattern))
    column = each_distinct(partial(re.sub, f"(?i)^ *{WEEKDAY}", ""), column)

    def read(cell: str, pattern: str) -> float:
        date = match[1] if (match := STAMP.fullmatch(cell := cell.strip())) else cell
        return day(date, pattern) + (_clock(cell[len(date) :]) if cell != date else 0)

    readings = {}
    for pattern in DAYS:
        with suppress(ValueError):
            readings[pattern] = each_distinct(partial(read, pattern=pattern), column, float)
    # Any day of a month could be a year, so that reading counts only where it is the tighter one.
    if readings and min(readings, key=lambda each: np.ptp(readings[each])) != SHORT_YEAR_FIRST:
        readings.pop(SHORT_YEAR_FIRST, None)
    if len({times.tobytes() for times in readings.values()}) == 1:
        return readings.popitem()[1]
    cause = "can be read in two ways" if readings else "must hold numbers, or dates spelled alike"
    raise InputError(
        f"column {name!r}, which starts with {column[0]!r}, {cause}; give a --time-format such as "
        "%d/%m/%Y, or name another --time"
    )


def _days(parts: Fields) -> np.ndarray:
    months = np.asarray(12 * (parts.get("year", 2000) - 1970) + parts.get("month", 1) - 1, "M8[M]")
    days = months.astype("M8[D]") + (parts.get("day", parts.get("yearday", 1)) - 1)
    if "day" in parts and (beyond := days.astype("M8[M]") != months).any():
        raise InputError(f"row {beyond.argmax() + 1} has a day that its month lacks")
    return days.astype("M8[s]").astype(float)
