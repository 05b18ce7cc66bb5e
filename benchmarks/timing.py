"""Clocks for the benchmarks."""

import os
import shlex
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any


def timed(task: Callable[[], Any], budget: float = 2) -> tuple[float, Any]:
    """The median seconds of up to seven runs, stopping once the budget is spent, and the result."""
    times: list[float] = []
    while len(times) < 7 and sum(times) <= budget:
        start = time.perf_counter()
        result = task()
        times.append(time.perf_counter() - start)
    return statistics.median(times), result


# A child's peak memory starts at its parent's, so a small process starts the one that is measured.
_MEASURE = """import os, subprocess, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(time.perf_counter() - start, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
sys.exit(status != 0)"""


def process(command: str, folder: str | os.PathLike[str] = ".") -> tuple[float, float]:
    """The seconds and the peak memory in MB of a program of this environment."""
    program, *arguments = shlex.split(command)
    line = [sys.executable, "-c", _MEASURE, Path(sys.executable).with_name(program), *arguments]
    seconds, peak = subprocess.run(
        line, cwd=folder, stdout=subprocess.PIPE, check=True
    ).stdout.split()
    return float(seconds), float(peak)


def print_row(*cells: object, header: bool = False) -> None:
    """A row of a Markdown table."""
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
    if header:
        print("|---" * len(cells) + "|")
