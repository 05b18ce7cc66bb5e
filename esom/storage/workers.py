"""Running a task on each partition of a table, on the Dask workers that read them.

Dask never holds a partition, so it cannot move one. Each worker keeps those it has read, and a
task says how to make its partition, so that any worker can stand in for one that has died.
"""

import hashlib
import logging
import math
import pickle
import threading
import uuid
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any

from esom.errors import InputError, Origin, SettingsError
from esom.parallel import limit_threads, thread_count
from esom.storage.blocks import in_memory
from esom.storage.limits import largest_in_memory

try:
    import cloudpickle
    import dask
    import distributed
except ImportError as error:
    raise SettingsError(
        "a scheduler needs Dask; install it in the project's folder with: pip install '.[dask]'"
    ) from error

log = logging.getLogger(__name__)

LOOPBACK = "127.0.0.1"
LOCAL_CONFIG = {
    "distributed.scheduler.work-stealing": False,  # a thief would have to read the partition again
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    "distributed.worker.profile.enabled": False,
}
# Pickled functions of a file and the table so far; the first reads it.
Recipe = tuple[bytes, ...]
Task = Callable[[Any, Path], Any]

_kept: dict[tuple[str, Path, bytes], Any] = {}  # on a worker


@contextmanager
def connected(scheduler: Any, workers: int | None) -> Iterator["Workers"]:
    """To a Dask client, to the scheduler at an address, or to "local" processes."""
    with ExitStack() as stack:
        # A large map is sent as it should be: once to each worker.
        stack.enter_context(
            dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"})
        )
        if scheduler == "local":
            stack.enter_context(dask.config.set(LOCAL_CONFIG))
            scheduler = stack.enter_context(_local_cluster(workers or thread_count()))
        if not isinstance(scheduler, distributed.Client):
            _check_address(scheduler)
            scheduler = stack.enter_context(distributed.Client(scheduler, set_as_default=False))
        found = Workers(scheduler)
        stack.callback(found.close)
        yield found


def _check_address(scheduler: Any) -> None:
    """A client that fails on its address takes a minute to close."""
    if isinstance(scheduler, str):
        try:
            distributed.comm.get_address_host_port(scheduler)
        except (ValueError, ImportError) as error:
            raise SettingsError(
                f"a scheduler is local, or an address such as tcp://host:8786; not {scheduler!r}"
            ) from error


def _local_cluster(workers: int) -> "distributed.LocalCluster":
    return distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host=LOOPBACK,
        dashboard_address=None,
        worker_dashboard_address=None,
        scheduler_kwargs={"dashboard_address": f"{LOOPBACK}:0"},  # off, but it takes a port anyway
        memory_limit=0,
        # Ctrl-C reaches the workers too, but it is for this process to close them.
        preload=["import signal; signal.signal(signal.SIGINT, signal.SIG_IGN)"],
        silence_logs=logging.CRITICAL,
    )


class Workers:
    def __init__(self, client: "distributed.Client") -> None:
        self.client, self._session = client, uuid.uuid4().hex
        self._homes: dict[Path, str] = {}
        self._noted: set[str] = set()

    def run(self, files: Sequence[Path], recipe: Recipe, task: Task) -> Iterator[Any]:
        """The task's results, in the order of the files. Of equal notes, the first is passed on."""
        self._settle(files)
        client, payload = self.client, cloudpickle.dumps((self._session, recipe, task))
        job = client.submit(bytes, payload, pure=False)
        where = ({"workers": [self._homes[file]], "allow_other_workers": True} for file in files)
        futures = deque(
            client.submit(_work, job, file, pure=False, **home)
            for file, home in zip(files, where, strict=True)
        )
        for file in files:
            try:
                result, notes = futures.popleft().result()
            except distributed.KilledWorker as error:
                cause = "one worker after another died on this file; have they enough memory?"
                raise InputError(cause, Origin(str(file))) from error
            except distributed.CancelledError as error:
                raise InputError(f"the scheduler was lost: {error}".splitlines()[0]) from error
            for kind, note in notes:
                if kind not in self._noted:
                    self._noted.add(kind)
                    log.info("%s", note)
            yield result

    def close(self) -> None:
        with suppress(OSError):  # workers that cannot be reached have nothing to free
            self.client.run(_forget, self._session, on_error="ignore")

    def _settle(self, files: Sequence[Path]) -> None:
        """Give each thread its share of the files, and move as few as possible."""
        while not (threads := self.client.nthreads()):
            log.info("Waiting for a worker.")
            self.client.wait_for_workers(1)
        share = len(files) / sum(threads.values())
        load: Counter[str] = Counter()
        homeless = []
        for file in files:
            home = self._homes.get(file, "")
            if load[home] < math.ceil(share * threads.get(home, 0)):
                load[home] += 1
            else:
                homeless.append(file)
        for file in homeless:
            self._homes[file] = home = min(threads, key=lambda each: load[each] / threads[each])
            load[home] += 1


def extended(recipe: Recipe, step: Callable[[Any, Path], Any]) -> Recipe:
    return (*recipe, cloudpickle.dumps(step))


def _work(job: bytes, file: Path) -> tuple[Any, list[tuple[str, str]]]:
    session, recipe, task = pickle.loads(job)
    with limit_threads(1), _notes() as notes:  # Dask's own threads fill the cores
        result = task(_made(session, file, recipe), file)
        return result, [(str(note.msg), note.getMessage()) for note in notes]


def _made(session: str, file: Path, recipe: Recipe) -> Any:
    if not recipe:
        return None
    name = session, file, hashlib.sha256(b"".join(recipe)).digest()
    if name not in _kept:
        table = pickle.loads(recipe[-1])(_made(session, file, recipe[:-1]), file)
        if table is not None and in_memory(table.values):
            held = {id(t.values): t.values for t in list(_kept.values()) if t is not None}
            size = sum(values.nbytes for values in held.values() if in_memory(values))
            if id(table.values) not in held and size + table.values.nbytes > largest_in_memory():
                table = table.on_disk()
        _kept[name] = table
    return _kept[name]


def _forget(session: str) -> None:
    for name in list(_kept):
        if name[0] == session:
            del _kept[name]


@contextmanager
def _notes() -> Iterator[list[logging.LogRecord]]:
    """What this thread of a worker logs, which is meant for the user."""
    logger, handler = logging.getLogger("esom"), BufferingHandler(1000)
    thread = threading.get_ident()
    handler.addFilter(lambda record: record.thread == thread)
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        yield handler.buffer
    finally:
        logger.removeHandler(handler)
