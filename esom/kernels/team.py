"""Threads that run one kernel together, for steps too short to hand out from Python.

All members walk through the same steps. Each piece of a step goes to whoever claims it first:

    piece = claim(member, pieces)
    while piece != NONE:
        ...
        piece = claim(member, pieces)
    meet(member, pieces)

They wait for pieces and never for each other, so a member that gets no core holds nobody up.
"""

import os
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from esom.kernels.jit import Array, part
from esom.parallel import LONGEST_CALL, WORTH_A_THREAD, Task, limit_threads, thread_count

WORTH_A_MEETING = 1e6  # multiply-adds, for each member
MOST_PIECES = 4096
NONE = -1
PATIENCE = 20_000  # looks at the board, some microseconds, before a member gives up its core

# The board, in cache lines of their own: the count of finished pieces, whether to stop, for each
# piece the step that claimed it last, and for each step how many pieces helpers have tried.
FINISHED, STOP, CLAIMS, HELPED = 0, 16, 32, 32 + MOST_PIECES
# A member's notes: its step, the pieces of all earlier steps, and those that it has claimed in this
# one and that it has tried of its own.
STEP, EARLIER, CLAIMED, OWN = range(4)
STEPS_PER_ROUND = 4

_give_way = types.ExternalFunction(
    "SwitchToThread" if os.name == "nt" else "sched_yield", types.int32()
)


class Member(NamedTuple):
    number: int
    size: int  # of the team
    board: Array
    notes: Array


def as_team(task: Callable[[Member], object], work: float, rounds: int) -> None:
    """Call `task` once for each member. The work is spread over this many rounds of steps."""
    worth = min(work / WORTH_A_THREAD, work / rounds / WORTH_A_MEETING)
    size = max(min(thread_count(), int(worth), MOST_PIECES // 2), 1)
    board = np.zeros(HELPED + STEPS_PER_ROUND * rounds, np.int64)

    def take_part(number: int) -> None:
        try:
            task(Member(number, size, board, np.zeros(16, np.int64)))
        finally:
            board[STOP] = 1  # all is done, or this member's piece never will be

    brief = work < LONGEST_CALL  # or else this thread stays out, to answer Ctrl-C
    others = [Task(take_part, number) for number in range(1, size)] if brief else []
    try:
        if brief:
            take_part(0)
        else:
            with limit_threads(size + 1):
                others = [Task(take_part, number) for number in range(size)]
        for other in others:
            other.wait()
    finally:
        board[STOP] = 1


def _slot(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return cgutils.gep(builder, data, values[1])


def _atomic(operation: str) -> Any:
    """Change a number on the board at one stroke, and return what it was."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        slot = _slot(context, builder, signature, values)
        return builder.atomic_rmw(operation, slot, values[2], "acq_rel")

    return intrinsic(
        lambda _, board, at, value: (types.int64(board, types.intp, types.int64), generate)
    )


_raise_to, _add = _atomic("max"), _atomic("add")


@intrinsic
def _read(_: Any, board: Any, at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        slot = _slot(context, builder, signature, values)
        return builder.load_atomic(slot, "acquire", 8, typ=ir.IntType(64))

    return types.int64(board, types.intp), generate


@part
def stopped(member: Member) -> bool:
    """If so, steps return at once, finished or not."""
    return _read(member.board, STOP) != 0


@part
def claim(member: Member, pieces: int) -> int:
    """A member takes its own range first, whose data its cache still holds, and then helps.

    The helpers share one count, so however many they are, no piece is tried more than twice.
    """
    board, notes = member.board, member.notes
    while not stopped(member):
        piece = member.number * pieces // member.size + notes[OWN]
        if piece < (member.number + 1) * pieces // member.size:
            notes[OWN] += 1
        else:
            piece = pieces - 1 - _add(board, HELPED + notes[STEP], 1)
        if piece < 0:
            break
        if _raise_to(board, CLAIMS + piece, notes[STEP] + 1) <= notes[STEP]:
            notes[CLAIMED] += 1
            return piece
    return NONE


@part
def meet(member: Member, pieces: int) -> None:
    """Wait until all pieces of this step are finished."""
    board, notes, looks = member.board, member.notes, 0
    if notes[CLAIMED]:
        _add(board, FINISHED, notes[CLAIMED])
    notes[STEP], notes[EARLIER] = notes[STEP] + 1, notes[EARLIER] + pieces
    notes[CLAIMED] = notes[OWN] = 0
    while _read(board, FINISHED) < notes[EARLIER] and not stopped(member):
        looks += 1
        if looks > PATIENCE:
            _give_way()


@part
def share(piece: int, pieces: int, first: int, count: int) -> tuple[int, int]:
    """The start and end of a piece of so many things from `first` on."""
    return first + piece * count // pieces, first + (piece + 1) * count // pieces
