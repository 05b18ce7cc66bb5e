import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

import esom
from esom.ingest import rows, source
from tests.formats import fuzz
from tests.formats.samples import SAMPLES, plain

KEYS = st.lists(st.integers(-(2**62), 2**62), min_size=1, max_size=8, unique=True).map(np.array)
WORDS = st.text(
    st.characters(exclude_categories=["Cc", "Cs", "Z"]) | st.sampled_from('"%#,;='), min_size=1
)
PROSE = st.text(st.sampled_from(list("ab1é \t\n\"',;=+-@#%")), max_size=6)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("properties")


def again(value, path, **options):
    esom.write(value, path)
    return esom.read(path, **options)


def numbers(dtype, shape, gaps=False):
    width = np.dtype(dtype).itemsize * 8
    return arrays(
        dtype, shape, elements=st.floats(width=width, allow_infinity=False, allow_nan=gaps)
    )


@pytest.mark.parametrize("name", SAMPLES)
def test_samples_come_back_and_write_the_same_bytes(folder, name):
    back = again(SAMPLES[name], folder / name)
    assert plain(back) == plain(SAMPLES[name])
    esom.write(back, folder / f"second-{name}")
    assert (folder / name).read_bytes() == (folder / f"second-{name}").read_bytes()


@pytest.mark.parametrize("suffix", ["lrn", "csv", "tsv", "parquet", "lrn.gz"])
@given(data=st.data(), keys=KEYS, width=st.integers(1, 4))
def test_tables_keep_every_digit(folder, suffix, data, keys, width):
    values = data.draw(numbers(np.float64, (len(keys), width), gaps=True))
    table = esom.Table(keys, values, tuple(f"x {j}" for j in range(width)))
    back = again(table, folder / f"t.{suffix}", use="x*", missing="none")
    assert plain(back) == plain(table) | {"reading": {"missing": ["none"]}}


@pytest.mark.parametrize("suffix", ["csv", "tsv", "parquet", "xlsx"])
@given(texts=st.lists(PROSE.map("{}x".format), min_size=1, max_size=6))
def test_text_stays_as_it_is(folder, suffix, texts):
    extras = {"note": np.array(texts, object)}
    table = esom.Table(np.arange(len(texts)), np.full((len(texts), 1), 0.5), ("x",), extras=extras)
    assert again(table, folder / f"t.{suffix}").extras["note"].tolist() == texts


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@given(data=st.data(), shape=array_shapes(min_dims=3, max_dims=3), small=st.sampled_from([0, 1e9]))
def test_weights_come_back_bit_for_bit(folder, dtype, data, shape, small):
    weights = data.draw(numbers(dtype, shape))
    names = tuple(data.draw(st.lists(st.text(), min_size=shape[2], max_size=shape[2])))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rows, "SMALL", small)
        back = again(esom.Map(esom.Grid(*shape[:2]), weights, columns=names), folder / "m.wts")
    assert (back.weights.tobytes(), back.weights.shape) == (weights.tobytes(), shape)
    assert back.columns == names


def test_float32_is_not_rounded_twice(folder):
    # The one float32 whose shortest digits, read through float64, give its neighbour.
    weights = np.array([0x15AE43FD, 0x15AE43FE], np.uint32).view(np.float32).reshape(1, 2, 1)
    back = again(esom.Map(esom.Grid(1, 2), weights), folder / "m.wts")
    assert back.weights.tobytes() == weights.tobytes()


@given(data=st.data(), keys=KEYS, shape=array_shapes(min_dims=2, max_dims=2))
def test_results_come_back(folder, data, keys, shape):
    size = shape[0] * shape[1]
    colours = st.tuples(*[st.integers(0, 255)] * 3)
    styles = st.dictionaries(st.integers(-2, 12), st.builds(esom.ClassStyle, WORDS, colours))

    def integers(count, below):
        return data.draw(arrays(np.int64, count, elements=st.integers(0, below - 1)))

    words = data.draw(arrays(object, len(keys), elements=WORDS))
    for name, value in {
        "r.bm": esom.Bestmatches(keys, integers(len(keys), size), shape),
        "r.umx": esom.Heights(data.draw(numbers(np.float64, shape))),
        "r.cls": esom.Classes(keys, integers(len(keys), 12), data.draw(styles)),
        "mask.cls": esom.Classes(np.arange(size), integers(size, 12), data.draw(styles), shape),
        "r.names": esom.Names(keys, {"name": words, "description": words[::-1]}),
    }.items():
        assert plain(again(value, folder / name)) == plain(value)


@pytest.mark.parametrize("name", [*SAMPLES, "messy.csv"])
def test_damage_gives_a_value_or_one_line(tmp_path, name):
    data, chance = fuzz.sample_files(tmp_path)[name], random.Random(0)
    for _ in range(40):
        (tmp_path / name).write_bytes(fuzz.damaged(data, chance))
        fuzz.check(tmp_path / name)


@pytest.mark.parametrize(
    "name", ["data.lrn", "data.cls", "data.names", "map.wts", "map.bm", "map.umx"]
)
def test_a_file_cut_before_its_last_line_is_refused(tmp_path, name):
    data = fuzz.sample_files(tmp_path)[name]
    for end in range(data.rindex(b"\n", 0, -1) + 2):
        (tmp_path / name).write_bytes(data[:end])
        with pytest.raises(esom.InputError):
            esom.read(tmp_path / name)


@pytest.mark.parametrize("small", [0, 1e9])
def test_blocks_may_end_anywhere(tmp_path, monkeypatch, small):
    monkeypatch.setattr(source, "BLOCK", 50)
    monkeypatch.setattr(rows, "SMALL", small)
    ids = [*map(str, range(250)), "007", *map(str, range(251, 300))]
    lines = [f'{name},{n / 4},"two\nlines {n}"\n' for n, name in enumerate(ids)]
    (path := tmp_path / "t.csv").write_text("".join(["id,x,note\n", *lines]))
    table = esom.read(path)
    assert table.values[:, 0].tolist() == [n / 4 for n in range(300)]
    assert table.extras["id"].tolist() == ids
    assert table.extras["note"].tolist() == [f"two\nlines {n}" for n in range(300)]
    path.write_text(path.read_text() + "\n300,oops,\n")
    with pytest.raises(esom.InputError, match="line 603: column 'x': 'oops' is not a number"):
        esom.read(path)
