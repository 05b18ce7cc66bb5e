"""Progress of training: a bar on a terminal, a line an epoch in a log."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from esom import Epoch

log = logging.getLogger(__name__)


@contextmanager
def epoch_progress() -> Iterator[Callable[["Epoch"], None]]:
    # Timed from the first epoch on, since compiling may come before it.
    first: tuple[float, float] | None = None
    bar = None

    def show(epoch: "Epoch") -> None:
        nonlocal first, bar
        now = time.monotonic()
        first = first or (now, epoch.progress)
        status = f"quantization error {epoch.quantization_error:.5g}"
        if epoch.progress > first[1]:
            left = (now - first[0]) * (1 - epoch.progress) / (epoch.progress - first[1])
            status += f", {timedelta(seconds=round(left))} left"
        if not (sys.stderr.isatty() and log.isEnabledFor(logging.INFO)):
            if (epoch.epochs - epoch.number) % (epoch.epochs // 101 + 1) == 0:  # 101 lines at most
                log.info("Epoch %d/%d: %s", epoch.number, epoch.epochs, status)
            return
        if bar is None:
            from tqdm import tqdm

            bar = tqdm(total=epoch.epochs, bar_format="Epoch {n}/{total} |{bar:20}| {desc}")
        bar.n = epoch.number
        bar.set_description_str(status)

    try:
        yield show
    finally:
        if bar is not None:
            bar.close()
