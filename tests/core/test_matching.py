import numpy as np
import pytest

import esom


def table(names, **more):
    values = np.arange(2.0 * len(names)).reshape(2, -1)
    return esom.Table(np.array([7, 3]), values, tuple(names), **more)


def prepared(names, data):
    grid = esom.Grid(1, 1)
    return esom.Map(grid, np.zeros((1, 1, 2)), columns=names and tuple(names)).prepare(data)


def test_reordered_and_extra_columns_are_matched_by_name():
    result = prepared("ab", table("bxa"))
    assert result.values.tolist() == [[2, 0], [5, 3]]
    assert list(result.fields()) == ["key", "a", "b", "x"]


def test_a_column_read_in_another_role_is_still_found():
    result = prepared("ab", table("a", extras={"b": np.array(["07", "NA"], object)}))
    np.testing.assert_array_equal(result, [[0, 7], [1, np.nan]])


def test_a_category_that_new_rows_give_as_numbers():
    old = table("a", categories={"size": np.array(["1", "big"], object)})
    assert esom.normalize(table(["a", "size"]), None, like=old).values.tolist() == [
        [0, 1, 0],
        [2, 0, 0],
    ]


@pytest.mark.parametrize(
    ("names", "data"),
    [(None, table("xy")), ("ab", [[0, 1], [2, 3]]), (("C1", "C2"), table("xy"))],
)
def test_without_real_names_places_count(names, data):
    assert prepared(names, data).values.tolist() == [[0, 1], [2, 3]]


@pytest.mark.parametrize(
    ("names", "data", "message"),
    [
        ("ab", table("ax"), "column 'b' of the training data cannot be found"),
        ("ab", table("xy"), "columns 'a', 'b'"),
        (None, table("abc"), "3 columns of numbers, but the training data had 2"),
        (("C1", "C2"), table(["C1", "C2", "C3"]), "3 columns .* had 2"),
        ("ab", table("a", extras={"b": np.array(["1", "x"], object)}), "'b' must hold numbers"),
    ],
)
def test_other_data_is_refused(names, data, message):
    with pytest.raises(esom.InputError, match=message):
        prepared(names, data)
