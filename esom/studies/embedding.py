"""A map's neurons in a plane, at distances like those of their weights."""

import logging
from dataclasses import dataclass
from typing import Any

import numpy as np

from esom.analysis.projection import project
from esom.core.bestmatches import Bestmatches
from esom.core.choices import LANDMARKS
from esom.core.errors import SettingsError
from esom.core.map import Map
from esom.core.rekeying import ids_of
from esom.core.table import Table, as_table
from esom.studies.layout import Layout
from esom.training.settings import without_idle
from esom.training.train import Epoch, train

log = logging.getLogger(__name__)

LIGHTNESS, CHROMA = 70, 40  # in CIELAB


@dataclass(frozen=True, eq=False)
class Embedding:
    bestmatches: Bestmatches
    winners: np.ndarray  # the neurons that hold rows, ascending
    points: np.ndarray  # their x and y
    report: dict[str, Any]

    @property
    def table(self) -> Table:
        """The x and y of each row: those of its winner."""
        points = self.points[self.winners.searchsorted(self.bestmatches.neurons)]
        return Table(self.bestmatches.keys, points, ("x", "y"), extras=ids_of(self.bestmatches))


def embed(
    map: Map, data: Any, method: str = "sammon", *, blocks: int = 1, **options: Any
) -> Embedding:
    """Lay out the neurons that win a row. The options are `init`, `landmarks` and `seed`.

    With several `blocks` the map's training is run again, and the winners are laid out after each
    block of epochs, starting from where their rows lay before. The map itself comes last.
    """
    layout, table = Layout(map.distance, method, **options), as_table(data)
    stages: list[Embedding] = []

    def follow(model: Map, data: Any) -> None:
        bestmatches = project(model, data)
        winners, which, hits = np.unique(bestmatches.neurons, False, True, True)
        start = None
        if stages:
            earlier = stages.pop().table.values.T
            start = np.column_stack([np.bincount(which, axis) / hits for axis in earlier])
        stages.append(Embedding(bestmatches, winners, layout.of(model.vectors[winners], start), {}))

    if blocks != 1:
        _retrain(map, map.comparable(table)[1], blocks, follow)
    follow(map, table)
    (last,) = stages
    if (count := len(last.winners)) > layout.landmarks:
        log.info(
            "Sampling: %d of the %d winners are laid out as landmarks and the others placed among "
            "them; the criteria are estimated from as many (see --landmarks).",
            *(layout.landmarks, count),
        )
    last.report.update(method=method, count=len(last.bestmatches), winners=count)
    last.report.update(layout.judge(map.vectors[last.winners], last.points))
    return last


def _retrain(map: Map, rows: np.ndarray, blocks: int, follow: Any) -> None:
    epochs = map.training.get("epochs", 0)
    if not epochs:
        raise SettingsError("the map does not say how it was trained, so it has no blocks")
    if not 1 <= blocks <= epochs:
        raise SettingsError(f"the map's {epochs} epochs make 1 to {epochs} blocks, not {blocks}")
    ends = {epochs * block // blocks for block in range(1, blocks)}

    def on_epoch(epoch: Epoch) -> None:
        if epoch.number in ends:
            follow(epoch.map(), rows)

    train(rows, on_epoch=on_epoch, **without_idle(map.training) | map.frame)


def sammon_colours(map: Map) -> np.ndarray:
    """Red, green and blue for each cell: like weights get like colours."""
    from PIL import Image

    if map.grid.size > LANDMARKS:
        log.info("Sampling: the colours follow %d landmarks among the neurons.", LANDMARKS)
    points = Layout(map.distance).of(map.vectors)
    points -= points.mean(axis=0)
    points *= CHROMA / (np.hypot(*points.T).max() or 1)
    lab = np.column_stack([np.full(len(points), 2.55 * LIGHTNESS), points + 128]).round()
    bands = [Image.fromarray(band.reshape(map.grid.shape).astype(np.uint8)) for band in lab.T]
    return np.asarray(Image.merge("LAB", bands).convert("RGB"))
