"""Where the steps of an epoch are carried out."""

import pkgutil
from typing import Any, NamedTuple, Protocol

import numpy as np

from esom.core.choices import check_choice
from esom.errors import SettingsError
from esom.kernels.devices import check_device, check_distance
from esom.kernels.learning import Stencil
from esom.kernels.metric import Metric
from esom.storage.blocks import in_memory, on_cluster
from esom.storage.limits import check_memory
from esom.training.choices import ALGORITHMS, SEARCHES
from esom.training.settings import Settings
from esom.training.stage import Stage
from esom.training.streamed_learner import StreamedLearner
from esom.training.streaming import CLUSTER_LIMITS, can_stream, ways_out


class BatchLearner(Protocol):
    """What the batch algorithms need; `Learner` says what each step means.

    Each update is given the rows and winners of the search just before it. Winners and costs may
    be arrays of any kind that numpy's functions accept.
    """

    metric: Metric
    stage: Stage

    def __init__(self, data: Any, metric: Metric, stage: Stage, vectors: np.ndarray) -> None: ...
    def place(self, stage: Stage, vectors: np.ndarray) -> None: ...
    def vectors(self, stage: Stage) -> np.ndarray: ...
    def move_to(self, stage: Stage) -> None: ...
    def search(self, rows: np.ndarray, found: float) -> tuple[Any, Any]: ...
    def pull_to_rows(self, rows: Any, winners: Any, stencil: Stencil, rate: float) -> None: ...
    def pull_to_means(self, rows: Any, winners: Any, stencil: Stencil, rate: float) -> None: ...
    def average(self, rows: Any, winners: Any, stencil: Stencil) -> None: ...


class Backend(NamedTuple):
    learner: str  # imported only when chosen, as it may need an extra
    row_by_row: bool = False  # whether it also has the online steps and local searches


BACKENDS = {
    "cpu": Backend("esom.training.learner:Learner", row_by_row=True),
    "cuda": Backend("esom.training.cuda_learner:CudaLearner"),
}
BATCH_ALGORITHMS = [name for name in ALGORITHMS if name not in ("online", "hybrid")]
GLOBAL_SEARCHES = [name for name, reach in SEARCHES.items() if not reach]


def choose_learner(device: str, settings: Settings, rows: Any) -> type[BatchLearner]:
    check_choice("device", device, BACKENDS)
    backend = BACKENDS[device]
    if not backend.row_by_row and settings.algorithm not in BATCH_ALGORITHMS:
        raise SettingsError(
            f"{settings.algorithm} training updates the map after every row, which device "
            f"{device} cannot do in parallel; use one of {', '.join(BATCH_ALGORITHMS)}"
        )
    if not backend.row_by_row and settings.search not in GLOBAL_SEARCHES:
        raise SettingsError(
            f"the {settings.search} search is local, and device {device} always searches the whole "
            f"map; choose a search from {', '.join(GLOBAL_SEARCHES)}"
        )
    check_distance(device, settings.distance)
    check_device(device)
    if not in_memory(rows):
        if can_stream(settings.in_use() | {"device": device}):
            return StreamedLearner
        if on_cluster(rows):
            raise SettingsError(CLUSTER_LIMITS)
        with ways_out():
            check_memory(rows.nbytes, "{:,} x {:,} values".format(*rows.shape))
    return pkgutil.resolve_name(backend.learner)
