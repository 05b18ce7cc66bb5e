import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import esom
from esom.analysis.inspection import correlations


@pytest.fixture
def frame():
    random = np.random.default_rng(0)
    normal = random.normal(size=5000)
    frame = pd.DataFrame(
        {
            "normal": normal,
            "hue": random.choice(["red", "blue", None], 5000),
            "mirror": 1.7e9 - normal + random.normal(0, 0.1, 5000),
            "skewed": random.lognormal(size=5000),
            "counts": np.floor(random.lognormal(1, 1.5, 5000)),
            "fixed": 0.1,
        }
    )
    frame.loc[::10, "mirror"] = frame.loc[::4, "skewed"] = np.nan
    return frame


def test_figures_agree_with_scipy_and_pandas(frame):
    report = esom.inspect(frame)
    for column in report["columns"][:4]:
        values = frame[column["name"]].dropna().to_numpy()
        lower, upper = np.percentile(values, [25, 75])
        far = np.abs(values - (lower + upper) / 2) > 2 * (upper - lower)
        assert column["missing"] == frame[column["name"]].isna().mean()
        assert column["skew"] == pytest.approx(stats.skew(values), abs=1e-4)
        assert column["sd"] == pytest.approx(values.std())
        assert (column["q1"], column["q3"]) == pytest.approx((lower, upper), rel=1e-14)
        assert column["outliers"] == far.sum()
        assert column["histogram"] == np.histogram(values, 24)[0].tolist()
    assert report["categories"][0]["commonest"] == frame["hue"].value_counts().to_dict()
    numbers = frame.drop(columns="hue")
    np.testing.assert_allclose(correlations(numbers.to_numpy()), numbers.corr(), atol=1e-6)


def test_pairs_and_suggestions(frame):
    report = esom.inspect(frame)
    assert [(pair["first"], pair["second"]) for pair in report["correlated"]] == [
        ("normal", "mirror")
    ]
    expected = {"normalize": "z", "log": ["skewed"], "arcsinh": ["counts"], "ignore": ["fixed"]}
    assert report["suggested"] == expected
    frame.loc[1, "normal"] = -1000
    assert esom.inspect(frame)["suggested"]["normalize"] == "robust"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "data",
    [
        [[1.0]],
        [[1e300, np.nan, 1e-300], [-1e300, np.nan, 2e-300], [0, np.nan, 9e-300]],
        {"$x^": [1.0, 2, 4, 9], "温度": [3.0, 3, 3, 1]},
        {"a": list("xyxyxy"), "b": list("uuuvvv")},
    ],
)
def test_awkward_tables_give_valid_json_and_a_picture(data):
    report = esom.inspect(data)
    assert json.loads(json.dumps(report, allow_nan=False)) == report
    pixels = np.asarray(esom.inspection_chart(data, report))
    assert (pixels < 100).any()
