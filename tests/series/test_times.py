"""However a table spells its time, its rows get the instants that pandas made them from."""

import numpy as np
import pandas as pd
import pytest

import esom
from esom.series.order import Series

RANDOM = np.random.default_rng(0)
HOURS = pd.date_range("2023-12-20", periods=120, freq="7h")[RANDOM.permutation(120)]
DAYS = pd.date_range("2023-12-20", periods=120)[RANDOM.permutation(120)]


def frame(times, **formats):
    columns = {name: times.strftime(pattern) for name, pattern in formats.items()}
    return pd.DataFrame(columns | {"x": RANDOM.random(len(times))})


def seconds(times):
    return sorted(time.timestamp() for time in times)


@pytest.mark.parametrize(
    ("times", "formats"),
    [
        *((DAYS, {"seen": each}) for each in ("%d/%m/%Y", "%m/%d/%y", "%d.%m.%y", "%b %d, %Y")),
        (DAYS, {"date": "%Y%m%d"}),
        (DAYS, {"Year": "%Y", "DOY": "%j"}),
        (DAYS, {"day": "%d", "month": "%m", "year": "%Y"}),
        (HOURS, {"seen": "%d-%b-%Y %I:%M %p"}),
        (HOURS, {"seen": "%Y/%m/%d %H:%M:%S"}),
        (HOURS, {"Date": "%d/%m/%Y", "Time": "%H.%M.%S"}),
        (HOURS, {"clock": "%H:%M", "seen": "%Y-%m-%d"}),
        (HOURS, {"seen": "%Y-%m-%d", "hr": "%H"}),
        (HOURS.sort_values(), {"p": "%Y", "q": "%m", "r": "%d", "s": "%H"}),
    ],
)
def test_spellings(tmp_path, times, formats):
    frame(times, **formats).to_csv(tmp_path / "a.csv", index=False)
    for time in None, ",".join(formats):
        series = Series.of(esom.read(tmp_path / "a.csv"), time)
        assert series.dated and series.table.names == ("x",)
        assert series.times.tolist() == seconds(times)


def test_a_day_may_repeat_and_subjects_may_share_days():
    again = DAYS.append(DAYS[:3])
    assert Series.of(frame(again, date="%F")).times.tolist() == seconds(again)
    shared = pd.concat([frame(DAYS, date="%F").assign(who=who) for who in "AB"], ignore_index=True)
    assert Series.of(shared, subject="who").times.tolist() == 2 * seconds(DAYS)
    with pytest.raises(esom.InputError, match="repeats; give --subject"):
        Series.of(shared)


def test_day_or_month_first_is_asked(run):
    days = pd.date_range("2024-03-01", periods=12)
    frame(days, seen="%d/%m/%Y").to_csv("a.csv", index=False)
    assert "--time-format" in run("smooth", "a.csv", "-o", "-", status=1).stderr
    run("smooth", "a.csv", "--time-format", "%d/%m/%Y", "-o", "-")
    assert Series.of(esom.read("a.csv"), time_format="%d/%m/%Y").times.tolist() == seconds(days)


@pytest.mark.parametrize(
    ("formats", "message"),
    [
        ({"born": "%F", "seen": "%F"}, "several columns"),
        ({"clock": "%H:%M"}, "repeats"),
        ({"date": "day %j"}, "must hold numbers"),
    ],
)
def test_a_time_that_cannot_be_followed_is_refused(formats, message):
    with pytest.raises(esom.InputError, match=message):
        Series.of(frame(HOURS, **formats))


def test_a_running_time_outranks_its_dates():
    rows = frame(HOURS, date="%F").assign(
        time=seconds(HOURS)[0] - HOURS.map(pd.Timestamp.timestamp)
    )
    assert Series.of(rows.assign(time=-rows.time)).time == "time"
    with pytest.raises(esom.InputError, match="repeats"):
        Series.of(rows)


@pytest.mark.parametrize(
    "pattern", ["%d%b%Y:%H:%M:%S", "%Y%m%d%H", "%Y%m%d%H%M", "%Y%m%dT%H%M%S", "%a, %d %b %Y %H:%M"]
)
def test_stamps_of_other_programs_give_the_order(tmp_path, pattern):
    stamps = pd.date_range("2022-01-10", periods=40, freq="12h").strftime(pattern)
    frame = pd.DataFrame({"x": stamps, "u": np.arange(40) * 2.5}).sample(frac=1, random_state=0)
    frame.to_csv(tmp_path / "a.csv", index=False)
    smoothed = esom.smooth(esom.read(tmp_path / "a.csv"))
    assert smoothed.names == ("u",)
    np.testing.assert_allclose(smoothed.values[:, 0], frame.u, atol=1e-6)
