import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib import font_manager, get_data_path
from scipy import ndimage

import esom
from esom.core.classes import class_colour
from esom.pictures import text
from esom.pictures.layout import class_list, raw_ticks, ticks
from esom.pictures.overlay import border_distances
from esom.pictures.palettes import PALETTES, gradient
from esom.pictures.terrain import Units
from esom.pictures.text import Font


@given(st.floats(-1e3, 1e3), st.floats(1e-6, 1e3), st.integers(-30, 30), st.integers(2, 8))
def test_ticks_lie_in_the_range_and_say_their_value(start, span, exponent, most):
    low, high = start * 10.0**exponent, (start + span) * 10.0**exponent
    found = ticks(low, high, most)
    assert 2 <= len({label for _, label in found}) == len(found) <= most
    for value, label in found:
        assert -1e-3 <= (value - low) / (high - low) <= 1.001
        assert abs(float(label) - value) < 0.02 * (high - low)


@given(st.floats(-20, 20), st.floats(0.01, 40), st.sampled_from([None, 1, 150]), st.integers(2, 8))
def test_ticks_of_a_transformed_column_are_raw_values_in_their_places(low, span, cofactor, most):
    units = Units("arcsinh", cofactor) if cofactor else Units("log")
    found = raw_ticks(low, low + span, most, units)
    assert 2 <= len(found) <= most
    for place, label in found:
        said = np.arcsinh(float(label) / cofactor) if cofactor else np.log(float(label) or 1e-99)
        assert low - 1e-3 * span <= place <= low + 1.001 * span
        assert abs(said - place) < 0.03 * span


def test_300_classes_have_300_colours_and_fit_the_width():
    entries = [(f"Genome {n}", class_colour(n), True) for n in range(300)]
    legend = class_list(entries, 1500, Font(22))
    assert legend.width <= 1500 and legend.height < 1000
    drawn = {colour for _, colour in legend.getcolors(1 << 24)}
    assert len(drawn & {colour for _, colour, _ in entries}) == 300


@pytest.mark.parametrize("name", PALETTES)
def test_every_palette_runs_from_one_colour_to_another(name):
    colours = gradient(name)
    assert colours.dtype == np.uint8 and colours.shape[1] == 3
    assert (colours[0] != colours[-1]).any()


def test_dollars_are_letters():
    font = Font(20)
    assert font.width("$a$") == pytest.approx(2 * font.width("$") + font.width("a") - 4, abs=3)


def test_a_long_name_keeps_both_ends():
    fitted = Font(20).fit("contig_" + "x" * 500 + "_17", 300)
    assert fitted.startswith("contig_") and fitted.endswith("_17") and "…" in fitted
    assert Font(20).width(fitted) <= 300


@pytest.fixture
def only_stix_installed(monkeypatch):
    stix = f"{get_data_path()}/fonts/ttf/STIXGeneral.ttf"
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: [stix])
    monkeypatch.setattr(text, "_installed", text._installed.__wrapped__)


def test_charts_take_an_installed_font_too(only_stix_installed, caplog):
    def drawn(name):
        data = {name: [1.5, 2, 4], "b": [3.5, 1, 2]}
        return esom.inspection_chart(data, esom.inspect(data)).tobytes()

    caplog.set_level("INFO")
    assert drawn("の") != drawn("か") and "No installed font has か;" in caplog.text


def test_an_installed_font_steps_in_and_a_lack_is_told(only_stix_installed):
    font = Font(20)
    font.line("Größe Ωμέγα Жук")
    assert font.line("の").tobytes() != font.line("葡").tobytes()
    assert font.missing == {"葡"}


@pytest.mark.parametrize("seed", range(20))
def test_the_distance_to_a_border_is_scipys(seed):
    random = np.random.default_rng(seed)
    smooth = ndimage.gaussian_filter(random.random(random.integers(1, 60, 2)), 5)
    kinds = np.digitize(smooth, np.percentile(smooth, [10, 30, 80])) - 1
    edges = ndimage.morphological_gradient(kinds, 3, mode="constant", cval=-1)
    np.testing.assert_array_equal(
        border_distances(kinds), ndimage.distance_transform_edt(edges == 0)
    )
