"""Notes and progress on stderr: a moving line on a terminal, plain lines in a log."""

import logging
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from typing import Any

import click

import esom

log = logging.getLogger(__name__)

TICK = 1  # seconds until a terminal shows a step, and between its updates
PATIENCE = 10  # seconds until a log tells of one


class Notes(logging.Handler):
    """Each note once, though a command may prepare the same rows for several steps."""

    def __init__(self) -> None:
        super().__init__()
        self.told: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (note := record.getMessage()) in self.told:
            return
        self.told.add(note)
        if _on_terminal():
            _tqdm().write(note, sys.stderr)  # above the moving line
        else:
            click.echo(note, err=True)


@contextmanager
def doing(step: str) -> Iterator[None]:
    """Show for how long this step has run, once that is long enough to make one wonder."""
    done, start = threading.Event(), time.monotonic()

    def elapsed() -> str:
        return f"{step}: {_clock(time.monotonic() - start)} so far."

    def tell() -> None:
        if not _on_terminal():
            while not done.wait(max(PATIENCE, (time.monotonic() - start) / 2)):
                log.info(elapsed())
        elif not done.wait(TICK):
            with _tqdm()(desc=elapsed(), bar_format="{desc}", leave=False) as line:
                while not done.wait(TICK):
                    line.set_description_str(elapsed())

    teller = threading.Thread(target=tell, daemon=True)
    teller.start()
    try:
        yield
    finally:
        done.set()
        teller.join()


@contextmanager
def epoch_progress(before: str, after: str) -> Iterator[Callable[["esom.Epoch"], None]]:
    """Yield the function to call after each epoch. The steps around the epochs have these names."""
    # Timed from the first epoch on, since compiling may come before it.
    first: tuple[float, float] | None = None
    bar = None

    def show(epoch: "esom.Epoch") -> None:
        nonlocal first, bar
        now = time.monotonic()
        if first is None:
            first = now, epoch.progress
            shown.close()
            if _on_terminal():
                layout = "Epoch {n}/{total} |{bar:20}| {desc}"
                bar = shown.enter_context(_tqdm()(total=epoch.epochs, bar_format=layout))
        status = f"quantization error {epoch.quantization_error:.5g}"
        if epoch.progress > first[1]:
            left = (now - first[0]) * (1 - epoch.progress) / (epoch.progress - first[1])
            status += f", {_clock(left)} left"
        if bar is not None:
            bar.n = epoch.number
            bar.set_description_str(status)
        elif (epoch.epochs - epoch.number) % (epoch.epochs // 101 + 1) == 0:  # 101 lines at most
            log.info("Epoch %d/%d: %s", epoch.number, epoch.epochs, status)
        if epoch.number == epoch.epochs:
            shown.close()
            shown.enter_context(doing(after))

    with ExitStack() as shown:
        shown.enter_context(doing(before))
        yield show


def _on_terminal() -> bool:
    return sys.stderr.isatty() and log.isEnabledFor(logging.INFO)


def _tqdm() -> Any:
    from tqdm import tqdm

    return tqdm


def _clock(seconds: float) -> timedelta:
    return timedelta(seconds=round(seconds))
