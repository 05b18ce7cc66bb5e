"""Runs on real worker processes, against the same runs in memory."""

import os
import signal
import sys
from pathlib import Path

import numpy as np
import pytest

import esom

distributed = pytest.importorskip("distributed")
psutil = pytest.importorskip("psutil")

SMALL = {"rows": 10, "columns": 12, "epochs": 4}
FLAGS = ["--rows", 10, "--columns", 12, "--epochs", 4, "--algorithm", "kohonen"]


@pytest.fixture(scope="module")
def parts(folder):
    with esom.scatter(folder, "local", workers=2) as table:
        yield table


@pytest.fixture(scope="module")
def client(parts):
    return parts.values.parts.workers.client


@pytest.mark.parametrize(
    "options",
    [
        {"algorithm": "kohonen", "normalize": "robust", "init": "pca", "center": True},
        {"algorithm": "kbatch", "normalize": "z", "init": "uniform-range", "weights": {"site": 1}},
        {"algorithm": "online", "sample": 500},
    ],
    ids=str,
)
def test_training_and_projection_agree_with_memory(frame, parts, options):
    held, spread = (esom.train(data, **SMALL, **options) for data in (frame, parts))
    assert spread.names == held.names
    np.testing.assert_allclose(spread.weights, held.weights, rtol=1e-4, atol=1e-4)
    ours, theirs = (esom.project(held, data) for data in (frame, parts))
    np.testing.assert_array_equal(theirs.keys, ours.keys)
    np.testing.assert_array_equal(theirs.neurons, ours.neurons)


def test_a_local_cluster_listens_on_loopback_only(client):
    pids = [os.getpid(), *client.run(os.getpid).values()]
    sockets = [each for pid in pids for each in psutil.Process(pid).net_connections()]
    assert len(set(pids)) == 3
    assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}
    assert not client.cluster.scheduler.http_application.applications  # a dashboard would be one


def test_the_commands_take_an_address(run, frame, folder, client):
    frame.to_parquet("all.parquet", index=False)
    where = ["--ignore", "site", "--scheduler", client.scheduler.address]
    run("train", "all.parquet", *FLAGS, *where[:2], "-o", "held")
    notes = run("train", folder, *FLAGS, *where, "--snapshots", 2, "-o", "spread").stderr
    run("project", "held.wts", folder, *where, "-o", "out.bm")
    assert notes.count("key: id") == 1 and "Rows without any value get no bestmatch: 3" in notes
    assert (
        Path("spread.bm").read_text() == Path("held.bm").read_text() == Path("out.bm").read_text()
    )


def test_refusals(run, frame, folder, parts, client):
    where = ["--scheduler", client.scheduler.address, "-o", "map"]
    assert "--sample N" in run("train", folder, *where, status=2).stderr
    for address in "foo://x", "locl":
        result = run("train", folder, *FLAGS, "--scheduler", address, "-o", "map", status=2)
        assert "an address such as" in result.stderr
    with pytest.raises(esom.SettingsError, match="--sample N"):
        esom.train(parts)
    frame[:900].to_parquet("a.parquet")
    frame[899:].to_parquet("b.parquet")
    Path("c.parquet").write_text("no")
    for other, cause in ("b.parquet", "key 6303 is repeated"), ("c.parquet", "not that of"):
        refusal = run("train", "a.parquet", other, *FLAGS, *where, status=1).stderr
        assert f"{other}: " in refusal and cause in refusal
    assert not Path("map.wts").exists()


def test_a_missing_extra_is_named(run, folder, monkeypatch):
    monkeypatch.delattr(esom, "scatter")
    for name in "esom.formats.scattered", "esom.storage.workers":
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "distributed", None)
    result = run("train", folder, *FLAGS, "--scheduler", "local", "-o", "map", status=2)
    assert "pip install '.[dask]'" in result.stderr


def test_a_worker_killed_in_mid_epoch_changes_nothing(parts, client):
    options = {"algorithm": "kbatch", "normalize": "z", **SMALL}
    calm = esom.train(parts, **options)
    before = client.run(os.getpid)

    def die_in_third_batch():
        from esom.kernels import averaging

        calls, add_up = iter([False, False, True]), averaging.add_up
        averaging.add_up = lambda *arguments: (
            os.kill(os.getpid(), signal.SIGKILL) if next(calls) else add_up(*arguments)
        )

    def arm(epoch):
        if epoch.number == 2:
            client.run(die_in_third_batch, workers=[min(before)])

    troubled = esom.train(parts, on_epoch=arm, **options)
    assert min(before) not in client.nthreads()
    np.testing.assert_array_equal(troubled.weights, calm.weights)
