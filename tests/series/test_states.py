import json

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import confusion_matrix

import esom
from esom.series.order import Series
from esom.series.states import Study, control, marked
from sample_data.studies import phases

NOISE = np.random.default_rng(0).normal(size=(600, 4))
BARE = {"compare": 0, "shuffles": 0}


def study_of(data, window=0.2, **roles):
    return Study.of(Series.of(data, **roles), window, apart=False, seed=0)


def verdict(data, window=0.2, **roles):
    return control(study_of(data, window, **roles), 3, shuffles=8, block=15)["verdict"]


def subjects(*each):
    names = np.repeat([f"s{n}" for n in range(len(each))], [len(part) for part in each])
    return {"who": names, **{f"v{j}": column for j, column in enumerate(np.vstack(each).T)}}


@pytest.mark.parametrize("count", [3, 4, 5])
def test_phases_and_their_count_are_recovered(count):
    values, truth = phases(count, 600, 8, seed=count)
    found = esom.states(values)
    assert len(found.styles) == count
    assert np.mean(found.numbers == truth + 1) > 0.95


def test_a_tiny_map_explains_as_much_as_k_means():
    study = study_of(NOISE)
    means = KMeans(4, n_init=10, random_state=0).fit(study.scores)
    assert study.figures(4)["explained_variance"] > 0.97 * (1 - means.inertia_ / NOISE.size)


def test_the_control_tells_phases_from_noise():
    values, _ = phases(3, 600, 4, seed=0)
    assert (verdict(values), verdict(NOISE)) == ("structure", "noise")
    assert verdict(esom.smooth(NOISE)) == verdict(values[::5]) == "undecided"
    assert verdict(subjects(NOISE[:300], NOISE[300:] + 5), subject="who") == "noise"


def test_without_smoothing_the_length_of_stays_decides():
    steps = np.repeat(10 * np.eye(3, 4), 200, axis=0)
    assert (verdict(steps + NOISE, window=0), verdict(NOISE, window=0)) == ("structure", "noise")


def test_the_papers_choice_of_four():
    least = {2: (0.4, 9), 3: (0.1, 3), 4: (0.12, 5.14), 5: (0.1, 0.09)}
    rows = [{"states": k, "least_share": s, "least_test_value": t} for k, (s, t) in least.items()]
    assert marked(rows) == 4


def test_a_shuffle_keeps_rows_blocks_and_subjects():
    rows = np.column_stack([np.arange(100.0) + 0.5, -np.arange(100.0)])
    study = study_of(subjects(rows[:47], rows[47:]), subject="who")
    mixed = study.shuffled(10, np.random.default_rng(0)).raw
    assert (mixed != rows).any() and np.sum(np.diff(mixed[:, 0]) != 1) <= 10
    for part in slice(47), slice(47, None):
        assert sorted(mixed[part].tolist()) == rows[part].tolist()


def test_transitions_and_dwell_times():
    data = {"time": [0, 1, 2, 4, 8], "x": [1.5, 2, 3, 4, 5]}
    report = esom.timeline(data, [1, 1, 2, 2, 1], **BARE).report
    assert report["transitions"]["probabilities"] == [[0.5, 0.5], [0.5, 0.5]]
    assert report["transitions"]["changes"] == [[0, 1], [1, 0]]
    assert report["dwell"] == {
        "visits": [2, 1],
        "mean_rows": [1.5, 2],
        "mean_time": [1, 6],
        "expected_rows": [2, 2],
    }


def test_no_transition_crosses_a_subject_or_an_unlisted_row():
    labels = np.random.default_rng(0).integers(3, size=600)
    data = {"who": np.arange(600) % 3 + 0.5, "x": NOISE[:, 0], "heat": NOISE[:, 1]}
    report = esom.timeline(data, labels, subject="who", context="heat", **BARE).report
    expected = sum(confusion_matrix(labels[n::3][:-1], labels[n::3][1:]) for n in range(3))
    assert report["transitions"]["counts"] == expected.tolist() and expected.sum() == 600 - 3
    assert np.sum(report["state_space"]["counts"], axis=1).tolist() == np.bincount(labels).tolist()
    some = esom.Classes(np.array([1, 2, 4]), np.array([1, 1, 2]))
    assert esom.timeline(NOISE, some, **BARE).report["transitions"]["counts"] == [[1, 0], [0, 0]]


def test_subjects_apart_are_scaled_alone_matched_and_compared(run):
    values, _ = phases(3, 300, 6, seed=1)
    esom.write(subjects(values, 50 + 3 * values[::-1], values - 20), "d.csv")
    alone = esom.states(values[:, 1:], 3).numbers
    common = "d.csv", "--subject", "who", "--context", "v0"
    run("states", *common, "--count", 3, "-o", "s.cls")
    assert (esom.read("s.cls").numbers == np.repeat([1, 2, 3], 300)).all()  # pooled, levels decide
    run("states", *common, "--apart", "--count", 3, "-o", "s.cls")
    assert np.mean(esom.read("s.cls").numbers == [*alone, *alone[::-1], *alone]) > 0.98
    outputs = "-o", "t.png", "-o", "t.csv", "--json"
    result = run(
        "timeline",
        *common,
        "--apart",
        "--cls",
        "s.cls",
        "--compare=0",
        "--shuffles=5",
        "--block=10",
        *outputs,
    )
    report = json.loads(result.stdout)
    assert report["subject_tree"]["linkage"][0][:2] == [0, 2]
    assert report["control"]["verdict"] == "structure"
    assert list(esom.read("t.csv").fields()) == ["key", "subject", "time", "v0 (smoothed)", "class"]
