"""One pool: work that hands out work, the limits, and faults."""

import threading
import time

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import esom
from esom import parallel
from esom.parallel import in_order, in_parallel, limit_threads, one_blas_thread, thread_count


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_nested_work_is_done_once_and_within_the_limit(threads):
    done, running, most = np.zeros((6, 7), int), set(), []

    def inner(row, at):
        running.add(threading.get_ident())
        most.append(len(running))
        time.sleep(0.002)
        done[row, at] += 1
        running.remove(threading.get_ident())

    def outer(rows):
        for row in range(6)[rows]:
            in_parallel(lambda at, row=row: inner(row, at), 7, 1e9)

    with limit_threads(threads):
        in_parallel(outer, 6, 1e9)
        list(in_order(outer, [slice(row, row + 1) for row in range(6)]))
    assert (done == 2).all() and max(most) <= threads


def test_runs_side_by_side_get_their_share_of_the_threads_at_once():
    everyone = threading.Barrier(6, timeout=60)
    with limit_threads(6):
        runs = in_order(lambda _: in_parallel(lambda _: everyone.wait(), 3, 1e9), "ab", most=2)
        assert len(list(runs)) == 2
        assert list(in_order(lambda n: (n, thread_count()), range(9), 3)) == [
            (n, 2) for n in range(9)
        ]


def test_a_fault_is_raised_when_no_work_is_left_running():
    running = []

    def task(at):
        running.append(at)
        time.sleep(0.02 * at.start)
        running.remove(at)
        raise MemoryError

    with limit_threads(3), pytest.raises(MemoryError):
        in_parallel(task, 3, 1e9)
    assert not running


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({"cpu.max": "150000 100000\n"}, 2),
        ({"cpu.max": "max 100000\n"}, 64),
        ({"cpu/cpu.cfs_quota_us": "400000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 4),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 64),
    ],
)
def test_a_quota_limits_the_cores(tmp_path, monkeypatch, files, cores):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(64), raising=False)
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert parallel.usable_cores(tmp_path) == cores


def test_the_first_block_to_end_does_not_lift_the_limit_of_blas():
    def threads():
        return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    with threadpool_limits(2):
        before, first, second = threads(), one_blas_thread(), one_blas_thread()
        first.__enter__(), second.__enter__(), first.__exit__(None, None, None)
        assert threads() <= {1}
        second.__exit__(None, None, None)
        assert threads() == before


def test_a_wide_embedding_ends(monkeypatch):
    rows = np.random.default_rng(0).normal(size=(400, 136))
    model = esom.train(rows, rows=20, columns=20, epochs=2)
    monkeypatch.setattr(parallel, "WORTH_A_THREAD", 100)
    monkeypatch.setattr("esom.training.embedding.PLACED_AT_ONCE", 20)
    found = []
    for threads in 1, 2:
        with limit_threads(threads):
            found.append(esom.embed(model, rows, landmarks=40).table.values)
    np.testing.assert_array_equal(*found)
