from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import esom
from esom.series.order import Series
from esom.series.smoothing import smoothed


def loess(times, values, span, at):
    """A line through the nearest known rows, weighted by the tricube."""
    times, values, fitted = times[~np.isnan(values)], values[~np.isnan(values)], []
    for time in at:
        away = abs(times - time)
        weights = (1 - (away / np.sort(away)[span - 1]).clip(max=1) ** 3) ** 3
        fitted.append(np.polyfit(times - time, values, 1, w=np.sqrt(weights))[1])
    return np.array(fitted)


def smooth(times, values, window=0.2):
    return esom.smooth({"time": times, "y": values}, window).values[:, 0]


@pytest.mark.parametrize(
    ("count", "span", "error"), [(200, 36, 1e-9), (3000, 20, 1e-8), (20_000, 4000, 2e-3)]
)
def test_uneven_unsorted_times_with_gaps(count, span, error):
    random = np.random.default_rng(0)
    times = random.uniform(0, 20, count)
    values = np.sin(times) + random.normal(size=count)
    values[::10] = np.nan
    found = smooth(times, values, span)[:200]
    assert found == pytest.approx(loess(times, values, span, times[:200]), abs=error)


@given(st.integers(1, 60), st.sampled_from([0.01, 0.2, 1]), st.sampled_from([1e-9, 1.5, 1e9]))
def test_a_straight_line_is_unchanged(count, window, unit):
    steps = np.cumsum(np.random.default_rng(count).uniform(0.5, 2, count))
    assert smooth(steps * unit, 3 - 2 * steps, window) == pytest.approx(3 - 2 * steps)


def test_columns_keep_their_own_gaps():
    random = np.random.default_rng(0)
    times, values = np.sort(random.random(100)), random.normal(size=(3, 100))
    values[1, ::7] = np.nan
    found = esom.smooth({"time": times, **dict(zip("abc", values, strict=True))}, 20).values.T
    assert found == pytest.approx(np.array([loess(times, each, 20, times) for each in values]))


def test_sparse_events_survive_and_a_constant_stays_exact():
    events = (np.arange(500) % 25 == 12).astype(float)
    assert smooth(np.arange(500), events)[50:-50] == pytest.approx(1 / 25, rel=0.1)
    assert (smooth(np.arange(500), np.full(500, 0.1)) == 0.1).all()


def test_nothing_is_made_up_far_from_the_data():
    values = np.where(np.arange(200) < 100, np.nan, np.arange(200.0))
    found = smooth(np.arange(200), values)
    assert np.isnan(found[:78]).all()
    assert found[82:] == pytest.approx(np.arange(82, 200))


def test_rows_at_one_time_are_averaged():
    assert smooth(np.repeat([0, 1], 20), np.arange(40) + 0.5) == pytest.approx(
        np.repeat([10, 30], 20)
    )


def test_subjects_dates_and_other_columns(run):
    days = [1, 2, 4, 8, 9, 20]
    lines = [
        f"2024-03-{d:02},{who},{sign * d},x{d}" for d in days for who, sign in (("b", 1), ("a", -1))
    ]
    Path("d.csv").write_text("\n".join(["when,who,y,note", *lines]))
    run("smooth", "d.csv", "--time", "when", "--subject", "who", "--window", 1, "-o", "s.csv")
    before, after = (esom.read(name).fields() for name in ("d.csv", "s.csv"))
    assert list(after) == list(before) and after.pop("y") == pytest.approx(before["y"])
    assert all((column == before[name]).all() for name, column in after.items())
    assert (
        "must hold numbers" in run("smooth", "d.csv", "--time", "note", "-o", "-", status=1).stderr
    )
    run("smooth", "d.csv", "--subject", "who", "--window", -1, "-o", "-", status=2)


def test_the_rough_fit_of_a_long_series_stays_near_the_definition():
    random, count = np.random.default_rng(0), 40_001
    times = random.exponential(size=count).cumsum()
    values = np.sin(9 * times / count) + random.normal(size=count)
    values[random.random(count) < 0.1] = np.nan
    series, span = Series.of({"time": times, "y": values}), int(0.2 * np.isfinite(values).sum())
    found = smoothed(series, values[:, None], 0.2, fits=25)[::4000, 0]
    np.testing.assert_allclose(found, loess(times, values, span, times[::4000]), atol=0.005)
