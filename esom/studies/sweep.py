"""Choosing a map: train over lists of options, and keep the best."""

import hashlib
import itertools
import json
import logging
import threading
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from esom.analysis.quality import errors
from esom.core.choices import SCALER_OPTIONS, USUAL_SWEEP
from esom.core.errors import SettingsError
from esom.core.map import Map
from esom.core.neuron_labels import checksum
from esom.core.table import Table, as_table
from esom.core.threads import limit_threads, thread_count
from esom.formats.atomic import AnyPath
from esom.formats.runs import RunFolder
from esom.kernels.distances import pair_distances
from esom.training.settings import Settings, idle
from esom.training.train import PREPARATION, Epoch, train

log = logging.getLogger(__name__)

SCORES = ("quantization_error", "topographic_error", "spread")
SINGLE = (*SCALER_OPTIONS, "from_map", "device")  # a list among these is one value
MOST_RUNS = 100_000
SPREAD_PAIRS = 2000


@dataclass(frozen=True, eq=False)
class Sweep:
    runs: list[dict[str, Any]]  # the options that vary and the errors, the best run first
    varied: list[str]
    best: Map

    def described(self, run: dict[str, Any], without: str = "") -> str:
        shown = [name for name in self.varied if name != without and run[name] is not None]
        return ", ".join(f"{name.replace('_', ' ')} {run[name]}" for name in shown)

    @property
    def table(self) -> Table:
        """Keyed by rank."""
        fields = {name: _column([run[name] for run in self.runs]) for name in self.runs[0]}
        ranks = np.arange(1, len(self.runs) + 1)
        return Table(ranks, np.empty((len(ranks), 0)), extras=fields, key="rank")


def sweep(
    data: Any, *, folder: AnyPath | None = None, threads: int | None = None, **options: Any
) -> Sweep:
    """Train every combination of `esom.train`'s options, of which any may be a list.

    The best has the least product of quantization and topographic error; a tie goes to the lesser
    quantization error. Each run is kept in `folder`, and one found there is not trained again.
    """
    table, store = as_table(data), None if folder is None else RunFolder(folder)
    single = {name: options.pop(name) for name in SINGLE if options.get(name) is not None}
    lists = USUAL_SWEEP | {
        name: np.atleast_1d(np.array(value, object)).tolist()
        for name, value in options.items()
        if value is not None
    }
    if "from_map" in single and options.get("init") is None:
        del lists["init"]
    digest = _digest(table, single)
    runs = {_name(digest, run): run for run in _combinations(lists)}
    scores = {name: found for name in runs if store and (found := store.scores(name, SCORES))}
    if scores:
        log.info("%d of %d runs are finished already.", len(scores), len(runs))

    todo, maps = [name for name in runs if name not in scores], {}
    with limit_threads(threads):
        cores = thread_count()
    at_once = cores if single.get("device", "cpu") == "cpu" else 1  # a run may fill a GPU's memory
    workers, stopped = max(min(at_once, len(todo)), 1), threading.Event()

    def go_on(epoch: Epoch) -> None:
        if stopped.is_set():
            raise CancelledError

    def work(name: str) -> None:
        with limit_threads(cores // workers):
            model = train(table, on_epoch=go_on, **runs[name], **single)
            score = _score(model, table)
        if store:
            store.save(name, model, score)
        else:
            maps[name] = model
        scores[name] = score

    # The limit is the whole process's, so one run must not lift it under another.
    with threadpool_limits(1), ThreadPoolExecutor(workers) as pool:
        try:
            for number, _ in enumerate(pool.map(work, todo), len(runs) - len(todo) + 1):
                log.info("Run %d/%d is finished.", number, len(runs))
        finally:
            stopped.set()

    varied = [name for name, values in lists.items() if len(set(values)) > 1]
    rows = _ranked(runs, scores, varied)
    return Sweep(rows, varied, store.map(rows[0]["run"]) if store else maps[rows[0]["run"]])


def _combinations(lists: dict[str, list[Any]]) -> list[dict[str, Any]]:
    """Their settings are checked before any is trained. An option is left out where it is idle."""
    if not 0 < (count := np.prod([len(each) for each in lists.values()], dtype=float)) <= MOST_RUNS:
        raise SettingsError(f"a sweep has 1 to {MOST_RUNS:,} runs, not {count:,.0f}")
    runs = [dict(zip(lists, each, strict=True)) for each in itertools.product(*lists.values())]
    idles = [idle(run).keys() for run in runs]
    useless = set.intersection(*map(set, idles))  # these stay, to be refused
    for run, names in zip(runs, idles, strict=True):
        for name in names - useless:
            del run[name]
        Settings.of(**{k: v for k, v in run.items() if k not in (*PREPARATION, "size", "phases")})
    return runs


def _digest(table: Table, single: dict[str, Any]) -> bytes:
    levels = {name: column.tolist() for name, column in table.categories.items()}
    if start := single.get("from_map"):
        single = single | {"from_map": [checksum(start), start.frame, start.scaler]}
    described = [table.columns, table.values.shape, levels, single]
    digest = hashlib.sha256(json.dumps(described, default=str).encode())
    digest.update(np.ascontiguousarray(table.values).data)
    return digest.digest()


def _name(digest: bytes, run: dict[str, Any]) -> str:
    options = json.dumps({"seed": Settings.seed} | run, sort_keys=True, default=str).encode()
    return f"r{hashlib.sha256(digest + options).hexdigest()[:12]}"


def _score(model: Map, table: Table) -> dict[str, float]:
    placed = model.placeable(table)
    rows, (figures, neurons) = placed.values, errors(model, placed)
    first, second = np.random.default_rng(0).integers(len(rows), size=(2, SPREAD_PAIRS))
    others = np.where(np.isnan(rows[second]), model.vectors[neurons[second]], rows[second])
    apart = pair_distances(rows, others, first, np.arange(SPREAD_PAIRS), model.distance)
    return figures | {"spread": float(apart.mean())}


def _ranked(runs: dict[str, dict], scores: dict[str, dict], varied: list[str]) -> list[dict]:
    relative = not {"distance", *PREPARATION}.isdisjoint(varied)
    if relative:
        log.info("The runs measure in different units, so each error is divided by its spread.")
    rows = []
    for name, run in runs.items():
        quantization, topographic, spread = (scores[name][field] for field in SCORES)
        row = {option: run.get(option) for option in varied}
        row |= {"quantization_error": quantization, "topographic_error": topographic}
        if relative:
            quantization = row["relative_error"] = quantization / (spread or 1)
        row |= {"product": quantization * topographic, "run": name}
        rows.append((row["product"], quantization, name, row))
    return [row for *_, row in sorted(rows)]


def _column(cells: list[Any]) -> np.ndarray:
    if all(isinstance(cell, int | float | None) and not isinstance(cell, bool) for cell in cells):
        return np.array(cells, float if None in cells else None)
    return np.array(["" if cell is None else str(cell) for cell in cells], object)
