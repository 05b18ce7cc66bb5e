"""Training a map: from the user's data and options to the finished model."""

import hashlib
import json
import logging
import math
from collections.abc import Callable
from dataclasses import fields
from functools import cache, reduce
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from esom.analysis import heights
from esom.analysis import java as java_analysis
from esom.analysis.projection import project
from esom.core.choices import DEVICES, SCALER_OPTIONS, check_choice
from esom.core.distances import get_distance
from esom.core.frames import as_table
from esom.core.grid import Grid
from esom.core.map import Map
from esom.core.preparation import prepare_training
from esom.core.results import Bestmatches
from esom.core.roles import Roles
from esom.core.table import Table
from esom.core.units import Ranges
from esom.errors import InputError, SettingsError
from esom.kernels.arrays import has_gaps, whole_vectors
from esom.kernels.devices import check_device, check_distance
from esom.parallel import limit_threads
from esom.storage.blocks import each_block, in_memory, on_cluster
from esom.storage.limits import check_memory, check_size
from esom.training.choices import ALGORITHMS, SEARCHES
from esom.training.java import JavaRun, JavaSettings
from esom.training.learner import BatchLearner, Learner
from esom.training.recipes import phased, sized
from esom.training.run import Run
from esom.training.settings import CLUSTER_LIMITS, Settings, can_stream, suggest_streaming
from esom.training.streamed_learner import StreamedLearner

log = logging.getLogger(__name__)

PREPARATION = ("normalize", *SCALER_OPTIONS)
BATCH_ALGORITHMS = [n for n, each in ALGORITHMS.items() if each.block != "row" and n != "hybrid"]
GLOBAL_SEARCHES = [name for name, reach in SEARCHES.items() if not reach]
Checkpoint = dict[str, np.ndarray]


class Epoch(NamedTuple):
    """What `on_epoch` is told. The functions serve only during that call."""

    number: int  # from 1
    epochs: int
    progress: float  # the share of the work that is done, estimated; late epochs cost the most
    quantization_error: float  # of the rows as they were presented, on the working map
    map: Callable[[], Map]
    checkpoint: Callable[[], Checkpoint]
    bestmatches: Callable[[], Bestmatches]  # as the epoch found them if it kept track, or anew


def train(
    data: Any,
    *,
    from_map: Map | None = None,
    sample: int | None = None,
    center: bool = False,
    threads: int | None = None,
    device: str = "cpu",
    on_epoch: Callable[[Epoch], object] | None = None,
    resume: Checkpoint | None = None,
    java: bool = False,
    bestmatches: Bestmatches | None = None,
    **options: Any,
) -> Map:
    """Train a map on a Table, an array or a data frame.

    The options are those of `esom train`, as in rows=50, start_radius=24 or normalize="z".
    `from_map` continues a map on its own grid and scaling. `resume` takes an epoch's checkpoint
    and ends as the unbroken run would have; one from other data or settings is passed over.
    With `sample`, only that many random rows are used, for the scaling too.
    `java` takes the Java tool's rules and defaults; its local searches start from `bestmatches`.
    """
    options = {name: value for name, value in options.items() if value is not None}
    roles = {f.name: options.pop(f.name) for f in fields(Roles) if f.name in options}
    data = as_table(data, **roles)
    preparation = {name: options.pop(name) for name in PREPARATION if name in options}
    if sample is not None:
        data = _sampled(data, sample, options.get("seed", Settings.seed))
    if from_map:
        options = _continuing(from_map, options, preparation, gentle=not java)
        table, scaler = from_map.prepare(data), from_map.scaler
    else:
        unscaled = {"normalize": "none"} if java else {}
        table, scaler = prepare_training(data, **unscaled | preparation)
    options = sized(table.values, **options)
    settings = JavaSettings.of(**options) if java else phased(len(table), bool(from_map), **options)
    if bestmatches is not None and not java:
        raise SettingsError("bestmatches to start from are for java=True")
    grid = Grid(
        settings.rows, settings.columns, settings.topology, settings.lattice, settings.grid_distance
    )
    if center:
        heights.check_centring(grid)
    learner = _choose_learner(device, settings, table.values)
    table = _usable_rows(table, settings, grid, fresh=not from_map)
    rows = table.values
    start = from_map.vectors if from_map else None
    columns = from_map.columns if from_map else table.columns
    record = settings.in_use() | ({} if sample is None else {"sample": int(sample)})
    if from_map:
        del record["init"]

    made_from = from_map or data
    source: dict[str, Any] = {"reading": made_from.reading, "preparation": made_from.preparation}
    source["ranges"] = Ranges.of(rows).joined(from_map.ranges if from_map else None)

    @cache
    def identity() -> np.ndarray:
        digest = hashlib.sha256(json.dumps(record).encode())
        for array in (rows, start) if from_map else (rows,):
            for part in each_block(lambda block: hashlib.sha256(block.tobytes()).digest(), array):
                digest.update(part)
        return np.array(digest.hexdigest())

    def current() -> Map:
        if not np.isfinite(weights := run.weights()).all():
            raise InputError("the weights ran away; lower the rate, or choose another kernel")
        full = run.learner.stage.full  # smaller than the grid while it grows
        return Map(full, weights, settings.distance, columns, scaler, record, **source)

    def checkpoint() -> Checkpoint:
        return run.state() | {"identity": identity()}

    def found() -> Bestmatches:
        if (winners := run.winners()) is None:
            return project(current(), data, device=device)
        shape = run.learner.stage.full.shape
        return Bestmatches(table.keys, winners, shape, numbering=table.numbering)

    with limit_threads(threads):
        run = (JavaRun if java else Run)(rows, grid, settings, start, learner)
        if isinstance(run, JavaRun) and bestmatches is not None:
            run.place_rows(table, bestmatches)
        if resume and resume.get("identity") == identity() and run.fits(resume):
            run.restore(resume)
            log.info("Resuming after epoch %d.", run.done)
        elif resume:
            log.info("The checkpoint is from other data or settings; starting afresh.")
        while run.done < settings.epochs:
            error = run.epoch()
            if on_epoch:
                told = run.done, settings.epochs, run.progress, error
                on_epoch(Epoch(*told, current, checkpoint, found))
        model = current()
        if center and java:
            return java_analysis.center(model, rows)
        return heights.center(model, data, device) if center else model


def _choose_learner(device: str, settings: Settings, rows: Any) -> type[BatchLearner]:
    check_choice("device", device, DEVICES)
    if device != "cpu" and isinstance(settings, JavaSettings):
        raise SettingsError(f"the Java tool's rules run on the CPU; leave out device {device}")
    if device != "cpu" and settings.algorithm not in BATCH_ALGORITHMS:
        raise SettingsError(
            f"{settings.algorithm} training updates the map after every row, which device "
            f"{device} cannot do in parallel; use one of {', '.join(BATCH_ALGORITHMS)}"
        )
    if device != "cpu" and settings.search not in GLOBAL_SEARCHES:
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
        with suggest_streaming():
            check_memory(rows.nbytes, "{:,} x {:,} values".format(*rows.shape))
    if device == "cpu":
        return Learner
    from esom.training.cuda_learner import CudaLearner  # needs the gpu extra

    return CudaLearner


def _sampled(table: Table, count: int, seed: int) -> Table:
    if not isinstance(count, Integral) or count < 1:
        raise SettingsError(f"sample must be a whole number of rows above 0, not {count}")
    count = min(count, len(table))
    check_size(count, table.values.shape[1], table.origin, table.values.itemsize)
    log.info("Training on %s of the %s rows.", f"{count:,}", f"{len(table):,}")
    random = np.random.default_rng(Settings.of(seed=seed).seed)
    return table.take(np.sort(random.choice(len(table), count, replace=False)))


def _continuing(
    model: Map, options: dict[str, Any], preparation: dict[str, Any], gentle: bool
) -> dict[str, Any]:
    """The options for training a map further: its own grid and distance, and gentle defaults."""
    grid, own = model.grid, model.grid_options
    clashes = [name for name in own if options.get(name, own[name]) != own[name]]
    if clashes := [*clashes, *options.keys() & {"init", "size"}, *preparation]:
        raise SettingsError(
            "a continued map keeps its grid, distance, weights and scaling; "
            f"leave out {clashes[0].replace('_', ' ')}"
        )
    if options.get("algorithm") == "gesom":
        raise SettingsError("gesom grows a new map; continue this one with another algorithm")
    if "phases" in options or not gentle:
        return options | own
    radius = round(math.sqrt((grid.rows + grid.columns) / 2))
    defaults: dict[str, Any] = {"start_radius": max(radius, options.get("end_radius", 0))}
    if options.get("algorithm") != "kohonen":
        defaults["start_rate"] = max(Settings.end_rate, options.get("end_rate", 0))
    return defaults | options | own


def _usable_rows(table: Table, settings: Settings, grid: Grid, fresh: bool) -> Table:
    rows, width = table.values, table.values.shape[1]
    if width < (fewest := get_distance(settings.distance).fewest_columns):
        cause = f"the {settings.distance} distance needs {fewest} columns or more, not {width}"
        raise InputError(cause, table.origin)
    # The weights, their copy for searching, and the result.
    size = 3 * 4 * grid.size * whole_vectors(width)
    check_memory(size, f"training a map of {grid.rows} x {grid.columns} x {width}")
    if has_gaps(rows):
        known = reduce(np.add, each_block(lambda block: (block == block).sum(axis=0), rows))
        if not known.any():
            raise InputError("every value is missing", table.origin)
        log.info(
            "%s of %s values are missing; each row is compared on the columns it has.",
            *(f"{rows.size - known.sum():,}", f"{rows.size:,}"),
        )
        if fresh and not (filled := known > 0).all():
            name = table.columns[filled.argmin()] if table.columns else filled.argmin() + 1
            raise InputError(
                f"column {name} has no values; leave it out with --ignore", table.origin
            )
        table = table.changed(Table.without_empty_rows)
    if not len(table):
        raise InputError("there are no values to train on", table.origin)
    return table
