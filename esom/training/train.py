"""Training a map."""

from typing import Any

from esom.core.grid import Grid
from esom.core.map import Map
from esom.core.preparation import prepare_training
from esom.kernels.threads import limit_threads
from esom.training.run import Run
from esom.training.settings import Settings


def train(
    data: Any, *, normalize: str | None = None, threads: int | None = None, **options: Any
) -> Map:
    settings = Settings.of(**options)
    table, scaler = prepare_training(data, normalize)
    grid = Grid(
        settings.rows, settings.columns, settings.topology, settings.lattice, settings.grid_distance
    )
    with limit_threads(threads):
        run = Run(table.values, grid, settings, None)
        for epoch in range(settings.epochs):
            run.epoch(epoch)
        weights = run.learner.vectors(run.full).reshape(*grid.shape, -1)
    return Map(grid, weights, settings.distance, table.columns, scaler, settings.in_use())
