"""Learning by blocks, and the team of threads that does it."""

import signal
import threading
import time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import esom
from esom.kernels import team
from esom.kernels.jit import kernel
from esom.kernels.metric import get_metric
from esom.kernels.online import Steps
from esom.parallel import LONGEST_CALL, limit_threads
from esom.training.choices import KERNELS
from esom.training.learner import Learner
from esom.training.stage import Neighbourhood, Stage
from tests import naive


def steps_on(grid, radius, look_again, rate=0.3):
    around = Neighbourhood(Stage(grid, grid), KERNELS["gauss"], radius, 0, np.zeros((2, 16)))
    return Steps.on(grid, around.stencil, rate, look_again)


@pytest.fixture
def eager_team(monkeypatch):
    for limit in "WORTH_A_THREAD", "WORTH_A_MEETING":
        monkeypatch.setattr(team, limit, 1)


@pytest.mark.parametrize("threads", [1, 3, 64])
@pytest.mark.parametrize("look_again", [False, True])
@pytest.mark.parametrize("topology", ["toroid", "planar"])
def test_blocks_equal_the_naive_loop(eager_team, topology, look_again, threads):
    random, shape, size = np.random.default_rng(0), (26, 5), 37
    grid, data = esom.Grid(*shape, topology), random.normal(size=(200, 3))
    data[::7, 1] = np.nan
    weights, steps = random.normal(size=(grid.size, 3)), steps_on(grid, 2, look_again)
    assert len(steps.bands) > 4
    learner = Learner(data, get_metric("euclidean", True), Stage(grid, grid), weights)
    with limit_threads(threads):
        list(learner.learn_in_blocks(np.arange(len(data)), lambda _: size, 1, steps))

    neurons = range(grid.size)
    for number, first in enumerate(range(0, len(data), size)):
        block = data[first : first + size]
        winners = np.array([naive.distances(row, weights, "euclidean").argmin() for row in block])
        bands = steps.bands.searchsorted(winners, "right") - 1
        for i in np.argsort((bands + number) % 2, stable=True):
            apart = [naive.cells_apart(n, winners[i], *shape, topology).max() for n in neurons]
            found = naive.distances(block[i], weights, "euclidean")
            winner = np.where(np.array(apart) <= look_again, found, np.inf).argmin()
            gaps = [naive.grid_distance(n, winner, *shape, topology) for n in neurons]
            strengths = np.array([naive.strength("gauss", gap, 2, True) for gap in gaps])
            weights += 0.3 * strengths[:, None] * np.nan_to_num(block[i] - weights)
    np.testing.assert_allclose(learner.vectors(learner.stage), weights, atol=1e-9)


@given(
    rows=st.integers(1, 150),
    radius=st.floats(0, 9),
    topology=st.sampled_from(["toroid", "planar"]),
    lattice=st.sampled_from(["rect", "hex"]),
    look_again=st.booleans(),
)
def test_bands_of_a_kind_share_no_neuron(rows, radius, topology, lattice, look_again):
    grid = esom.Grid(rows + (lattice == "hex") * rows % 2, 3, topology, lattice)
    steps = steps_on(grid, radius, look_again)
    cells, places, shifts = steps.stencil[:3]
    assert (steps.bands[0], steps.bands[-1]) == (0, grid.size)
    reached = []
    for low, high in zip(steps.bands[:-1], steps.bands[1:], strict=True):
        winners = {*range(low, high), *grid.neighbours[low : high * look_again].ravel()} - {-1}
        reached.append({*cells[places[list(winners), None] + shifts].ravel()} - {-1})
    for kind in reached[::2], reached[1::2]:
        assert sum(map(len, kind)) == len(set().union(*kind))


@kernel
def take_turns(member, pieces, most, done):
    for _ in range(most):
        piece = team.claim(member, pieces)
        if piece == team.NONE:
            return True
        done[piece] += 1
    return False


@pytest.mark.parametrize("present", [64, 5, 1])
@pytest.mark.parametrize("pieces", [3, 64, 200])
def test_64_members_try_no_piece_more_than_twice(pieces, present):
    """Members go in a random order, a piece at a time, and some never get a core."""
    random, done = np.random.default_rng(0), np.zeros(pieces, int)
    board = np.zeros(team.HELPED + 1, np.int64)
    members = [team.Member(n, 64, board, np.zeros(16, np.int64)) for n in range(64)]
    busy = random.permutation(64)[:present].tolist()
    while busy:
        if take_turns(members[number := random.choice(busy)], pieces, 1, done):
            busy.remove(number)
    assert (done == 1).all()
    assert sum(member.notes[team.OWN] for member in members) <= pieces
    assert board[team.HELPED] == pieces + present


def until_stopped(member):
    deadline = time.monotonic() + 30
    while not member.board[team.STOP] and time.monotonic() < deadline:
        time.sleep(0.001)
    return bool(member.board[team.STOP])


@pytest.mark.parametrize("failing", [0, 2])
def test_a_member_that_fails_stops_the_others(eager_team, failing):
    def task(member):
        if member.number == failing:
            raise MemoryError
        assert until_stopped(member)

    with limit_threads(3), pytest.raises(MemoryError):
        team.as_team(task, 1000, 1)


@pytest.mark.parametrize("threads", [1, 2])
def test_long_work_answers_ctrl_c(threads):
    boards = []

    def task(member):
        boards.append(member.board)
        if member.number == 0:
            time.sleep(0.2)  # until the pool has started its threads
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        until_stopped(member)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with limit_threads(threads), pytest.raises(KeyboardInterrupt):
        team.as_team(task, 2 * LONGEST_CALL, 1)
    signal.signal(signal.SIGINT, before)
    assert boards[0][team.STOP]
