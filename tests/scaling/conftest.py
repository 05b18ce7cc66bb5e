import numpy as np
import pandas as pd
import pytest

from esom.storage import blocks


@pytest.fixture
def tiny_blocks(monkeypatch):
    """Tables of any size stream, in blocks of 500 rows at most."""
    monkeypatch.setenv("ESOM_TABLE_MB", "0")
    monkeypatch.setattr(blocks, "BLOCK", 500 * blocks.NARROWEST_ROW)


@pytest.fixture(scope="session")
def frame():
    """Sorted by class, so that blocks differ; with gaps, empty rows and a level that comes late."""
    random = np.random.default_rng(0)
    kinds = np.repeat(np.arange(3), 1000)
    values = random.normal(size=(3000, 4)) + 4 * random.normal(size=(3, 4))[kinds]
    values[random.random(values.shape) < 0.03] = np.nan
    values[[5, 1700, 2999]] = np.nan
    frame = pd.DataFrame(values * [1, 10, 1, 100], columns=list("abcd"))
    frame.insert(0, "id", 7 * np.arange(3000) + 10)
    frame["site"] = np.where(np.arange(3000) < 2500, random.choice(["x", "y"], 3000), "z")
    frame["class"] = np.array(["one", "two", "three"])[kinds]
    return frame


@pytest.fixture(scope="session")
def folder(frame, tmp_path_factory):
    """The frame in uneven partitions, as Spark leaves them. One is empty, one in another order."""
    folder = tmp_path_factory.mktemp("parts")
    (folder / "_SUCCESS").touch()
    for number, (start, stop) in {
        1: (0, 700),
        2: (700, 700),
        3: (700, 2400),
        10: (2400, 3000),
    }.items():
        part = frame[start:stop][frame.columns[:: -1 if number == 3 else 1]]
        part.to_parquet(folder / f"part-{number}.parquet", index=False)
    return folder
