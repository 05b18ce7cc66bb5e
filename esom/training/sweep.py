"""Choosing a map: train over lists of options, and keep the best."""

import hashlib
import itertools
import json
import logging
import threading
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from esom.analysis.quality import map_errors
from esom.core.choices import SCALER_OPTIONS, USUAL_SWEEP
from esom.core.frames import as_table
from esom.core.map import Map
from esom.core.table import Table
from esom.errors import SettingsError
from esom.formats.atomic import outputs
from esom.formats.wts import read_map, write_map
from esom.ingest import AnyPath
from esom.kernels.search import pair_distances
from esom.parallel import in_order, limit_threads, one_blas_thread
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

    def __repr__(self) -> str:
        return f"<Sweep of {len(self.runs)} runs; the best has {self.described(self.runs[0])}>"

    def to_frame(self) -> Any:
        return self.table.to_frame()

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
    scores = {name: found for name in runs if store and (found := store.scores(name))}
    if scores:
        log.info("%d of %d runs are finished already.", len(scores), len(runs))

    todo, maps = [name for name in runs if name not in scores], {}
    at_once = len(todo) if single.get("device", "cpu") == "cpu" else 1  # a run may fill a GPU
    stopped = threading.Event()

    def go_on(epoch: Epoch) -> None:
        if stopped.is_set():
            raise CancelledError

    def work(name: str) -> None:
        model = train(table, on_epoch=go_on, **runs[name], **single)
        score = _score(model, table)
        if store:
            store.save(name, model, score)
        else:
            maps[name] = model
        scores[name] = score

    with limit_threads(threads), one_blas_thread():
        finished = in_order(work, todo, max(at_once, 1), stopped.set)
        for number, _ in enumerate(finished, len(runs) - len(todo) + 1):
            log.info("Run %d/%d is finished.", number, len(runs))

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
        single = single | {"from_map": [start.checksum, start.grid_options, start.scaler]}
    described = [table.columns, table.values.shape, levels, single]
    digest = hashlib.sha256(json.dumps(described, default=str).encode())
    digest.update(np.ascontiguousarray(table.values).data)
    return digest.digest()


def _name(digest: bytes, run: dict[str, Any]) -> str:
    options = json.dumps({"seed": Settings.seed} | run, sort_keys=True, default=str).encode()
    return f"r{hashlib.sha256(digest + options).hexdigest()[:12]}"


def _score(model: Map, table: Table) -> dict[str, float]:
    placed = model.placeable(table)
    rows, (figures, neurons) = placed.values, map_errors(model, placed)
    first, second = np.random.default_rng(0).integers(len(rows), size=(2, SPREAD_PAIRS))
    others = model.completed(rows[second], neurons[second])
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


class RunFolder:
    def __init__(self, path: AnyPath) -> None:
        self.path = Path(path)

    def scores(self, name: str) -> dict[str, float] | None:
        """None unless the run is there and whole."""
        with suppress(OSError, ValueError, LookupError, TypeError):
            if (self.path / f"{name}.wts").is_file():
                stored = json.loads((self.path / f"{name}.json").read_bytes())
                return {field: float(stored[field]) for field in SCORES}
        return None

    def map(self, name: str) -> Map:
        return read_map(self.path / f"{name}.wts")

    def save(self, name: str, model: Map, scores: dict[str, float]) -> None:
        self.path.mkdir(parents=True, exist_ok=True)
        with outputs(self.path / f"{name}.{suffix}" for suffix in ("wts", "json")) as (wts, rest):
            with wts.open("wb") as file:
                write_map(model, file)
            rest.write_text(json.dumps(scores) + "\n")
