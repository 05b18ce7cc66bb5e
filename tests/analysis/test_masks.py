import numpy as np
import pytest
from sklearn.datasets import load_wine, make_blobs
from sklearn.neighbors import KNeighborsClassifier

import esom


def line(weights, topology="planar"):
    return esom.Map(esom.Grid(1, len(weights), topology), np.array(weights, float)[None, :, None])


def mask_of(model, neurons, labels, **options):
    bestmatches = esom.Bestmatches(np.arange(len(neurons)) + 1, np.array(neurons), model.grid.shape)
    return esom.mask(model, bestmatches, labels, **options).numbers.tolist()


@pytest.fixture(scope="module")
def blobs():
    data, labels = make_blobs(600, centers=8 * np.eye(4), random_state=0)
    return esom.train(data, rows=20, columns=30), data, labels


def test_the_border_falls_on_the_ridge_and_not_half_way():
    assert mask_of(line([0, 1, 2, 3, 4, 5, 9, 10]), [0, 7], [1, 2]) == [1] * 6 + [2] * 2


def test_classes_spread_across_the_seam_of_a_toroid_only():
    weights = [0, 0, 5, 5, 5, 0]
    assert mask_of(line(weights, "toroid"), [1, 3], [1, 2]) == [1, 1, 2, 2, 2, 1]
    assert mask_of(line(weights), [1, 3], [1, 2]) == [1, 1, 2, 2, 2, 2]


def test_flat_ground_and_majorities():
    assert mask_of(line([0] * 4), [0, 0, 0, 3], [7, 5, 7, -2]) == [7, 7, -2, -2]
    assert mask_of(line([0]), [0], [3]) == [3]


@pytest.mark.parametrize("lattice", ["rect", "hex"])
@pytest.mark.parametrize("topology", ["planar", "toroid"])
def test_new_rows_classify_about_as_well_as_by_nearest_neighbour(topology, lattice):
    data, labels = load_wine(return_X_y=True)
    data, labels = esom.normalize(data).values, labels + 1
    model = esom.train(data[::2], rows=20, columns=30, topology=topology, lattice=lattice)
    mask = esom.mask(model, data[::2], labels[::2])
    assert set(mask.numbers) == {1, 2, 3}
    nearest = KNeighborsClassifier(1).fit(data[::2], labels[::2]).score(data[1::2], labels[1::2])
    assert np.mean(esom.classify(data[1::2], mask, model).numbers == labels[1::2]) > nearest - 0.04


def test_class_0_with_a_place_of_its_own_is_a_class(blobs):
    model, data, labels = blobs
    assert (esom.classify(data, esom.mask(model, data, labels), model).numbers == labels).all()
    assert 0 not in esom.mask(model, data, labels, zero="unlabelled").numbers


@pytest.mark.parametrize("share", [0.3, 0.6, 0.9])
def test_scattered_class_0_means_unlabelled(blobs, share):
    model, data, labels = blobs
    some = np.where(np.random.default_rng(0).random(len(data)) < share, 0, labels + 1)
    assert (esom.classify(data, esom.mask(model, data, some), model).numbers == labels + 1).all()
    assert 0 in esom.mask(model, data, some, zero="class").numbers


def test_classes_are_joined_by_key_and_unlisted_rows_have_no_vote():
    classes = esom.Classes(np.array([9, 3, 1]), np.array([5, 6, 7]))
    assert mask_of(line([0, 1, 9]), [0, 1, 2], classes) == [7, 7, 6]


@pytest.mark.parametrize("keys", [[10, 11, 12], [0, 1, 2]])
def test_keys_that_cannot_belong_together_are_refused(keys):
    with pytest.raises(esom.InputError):
        esom.Classes(np.array([1, 2, 3]), np.array([1, 1, 2])).of(np.array(keys))


def test_a_row_without_values_gets_class_0():
    model = line([0, 1])
    mask = esom.mask(model, [[0], [np.nan], [1]], [4, 9, 5])
    assert esom.classify([[1], [np.nan], [0]], mask, model).numbers.tolist() == [5, 0, 4]
