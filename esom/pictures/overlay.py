"""Everything that lies over a background: rows, their classes and names, a mask, the outline."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

from esom.core.classes import NO_CLASS, Classes, Colour
from esom.core.grid import OUTSIDE
from esom.core.numbering import ABSENT, join_keys
from esom.core.results import Bestmatches, Names
from esom.errors import SettingsError
from esom.pictures import marks
from esom.pictures.classes import HITS_COLOUR, ClassCodes, NeuronCounts, region_colours
from esom.pictures.style import Style
from esom.pictures.text import INK, WHITE, Font
from esom.pictures.viewport import Viewport

Entry = tuple[str, Colour, bool]  # a class, and whether it is drawn as dots or as a region
Labels = tuple[NeuronCounts, list[str], Font, float | None]  # as `draw_labels` takes them


@dataclass(frozen=True, eq=False)
class Overlay:
    shape: tuple[int, int]
    style: Style
    background: str
    bestmatches: Bestmatches | None
    classes: Classes | None
    names: Names | None
    mask: Classes | None

    def __post_init__(self) -> None:
        style, classed = self.style, self.classes is not None
        if self.background == "mask" and self.mask is None:
            raise SettingsError("the mask background needs a class mask (--mask)")
        if (style.majority or style.per_class) and not classed:
            raise SettingsError("--majority and --per-class need classes (--cls)")
        if style.majority and self.names is not None:
            raise SettingsError("a neuron is labelled by --names or by --majority, not both")
        if style.dot_size and (self.bestmatches is None or self.background == "hits"):
            raise SettingsError("--dot-size is for the dots of --bm, and this picture has none")
        on_rows = classed or self.names is not None or style.path or self.background == "hits"
        if on_rows and self.bestmatches is None:
            raise SettingsError("rows are drawn at their bestmatches; give --bm or --data")

    @cached_property
    def rows(self) -> ClassCodes:
        assert self.bestmatches is not None
        if self.classes is not None:
            return ClassCodes.of(self.classes.of(self.bestmatches.keys), self.classes)
        colour = HITS_COLOUR if self.background == "hits" else INK
        return ClassCodes(np.zeros(len(self.bestmatches), int), [NO_CLASS], [""], [colour])

    @cached_property
    def regions(self) -> ClassCodes:
        assert self.mask is not None
        regions = ClassCodes.of(self.mask.as_mask(self.shape), self.mask)
        if self.bestmatches is None:
            return regions
        colours = region_colours(regions, self.rows, self.bestmatches.neurons)
        return regions._replace(colours=colours)

    @cached_property
    def most_hits(self) -> int:
        """The count that fills a cell, the same in every panel."""
        assert self.bestmatches is not None
        panels = self.rows.kinds * self.style.per_class
        cells = panels * np.prod(self.shape) + self.bestmatches.neurons
        return int(np.unique_counts(cells).counts.max())

    def caption(self) -> str | None:
        if self.background != "hits":
            return None
        return f"A full cell holds {self.most_hits:,} row{'s' * (self.most_hits > 1)}"

    def entries(self) -> list[list[Entry]]:
        """For the legend: the classes of rows, and those of regions."""
        groups = []
        if self.classes is not None and not self.style.per_class and self.style.dot_size != 0:
            rows = zip(self.rows.names, self.rows.colours, strict=True)
            groups.append([(name, colour, True) for name, colour in rows])
        if self.mask is not None:
            regions = zip(*self.regions[1:], strict=True)
            groups.append([(name, colour, False) for number, name, colour in regions if number])
        return [group for group in groups if group]

    def layer(
        self, view: Viewport, font: Font, kind: int | None = None, heading: Font | None = None
    ) -> Image.Image:
        """On a clear ground; `kind` picks the rows of one class, and `heading` names regions."""
        layer = Image.new("RGBA", view.size)
        if self.mask is not None:
            self._draw_regions(layer, view)
        if self.background == "hits" and view.zoom >= 12:
            marks.draw_borders(layer, view.neurons, WHITE)
        if view.ragged:
            blank = view.neurons == OUTSIDE
            layer.paste(WHITE, mask=Image.fromarray(blank))
            marks.draw_borders(layer, np.pad(blank, 1, constant_values=True), INK)
        labels: list[Labels] = []  # those of regions have the first claim to room
        if self.mask is not None and heading:
            labels.append((self._centres(view), self.regions.names, heading, None))
        if self.bestmatches is not None:
            labels += self._draw_rows(layer, view, font, kind)
        taken = np.zeros(view.size[::-1], bool)
        for each in labels:
            marks.draw_labels(layer, view, *each, taken)
        return layer

    def _centres(self, view: Viewport) -> NeuronCounts:
        """Each region's neuron that lies farthest from its borders; deeper ones count for more."""
        kinds = np.where(view.cells == OUTSIDE, -1, self.regions.kinds[view.cells])
        depths = border_distances(kinds).ravel()
        order = np.argsort(-depths, kind="stable")
        found, first = np.unique(kinds.ravel()[order], return_index=True)
        named = (found >= 0) & np.not_equal(self.regions.numbers, NO_CLASS)[found]
        cells, shares = order[first[named]], [[(kind, 1)] for kind in found[named].tolist()]
        return NeuronCounts(view.cells.ravel()[cells], depths[cells], shares)

    def _draw_regions(self, layer: Image.Image, view: Viewport) -> None:
        kinds, numbers, _, colours = self.regions
        opacity = 200 if self.background == "mask" else 140
        tints = np.column_stack([colours, np.not_equal(numbers, NO_CLASS) * opacity])
        under = kinds.astype(np.int32)[view.neurons]
        layer.paste(Image.fromarray(tints.astype(np.uint8)[under]))
        marks.draw_borders(layer, np.where(view.neurons == OUTSIDE, -1, under), INK)

    def _draw_rows(
        self, layer: Image.Image, view: Viewport, font: Font, kind: int | None
    ) -> list[Labels]:
        assert self.bestmatches is not None
        chosen = slice(None) if kind is None else self.rows.kinds == kind
        neurons = self.bestmatches.neurons[chosen]
        counts = NeuronCounts.of(neurons, self.rows.kinds[chosen])
        size = self.style.dot_size
        if size is None:
            size = marks.dot_size(view, len(self.bestmatches)) * (1 if self.classes else 0.7)
        if self.style.path:
            marks.draw_path(layer, view, neurons)
        if self.background == "hits":
            size = 0
            marks.draw_hits(layer, view, counts, self.rows.colours, self.most_hits)
        elif size:
            marks.draw_dots(layer, view, counts, self.rows.colours, size)
        if self.style.majority and self.classes is not None:
            texts = [self.classes.name(number) for number in self.rows.numbers]
            return [(counts.majorities(), texts, font, size)]
        if self.names is None:
            return []
        places = join_keys(self.bestmatches.keys, self.names.keys, self.names.origin)[chosen]
        found, kinds = np.unique(self.names.names[places[places != ABSENT]], return_inverse=True)
        counts = NeuronCounts.of(neurons[places != ABSENT], kinds)
        return [(counts, list(map(str, found)), font, size)]


def border_distances(kinds: np.ndarray) -> np.ndarray:
    """From each cell to the nearest that touches another kind or the rim; scipy is slow to load."""
    around = sliding_window_view(np.pad(kinds, 1, constant_values=-1), (3, 3))
    squares = np.where((around != kinds[..., None, None]).any(axis=(2, 3)), 0, np.inf)
    for lines in squares, squares.T:
        for step in range(1, len(lines)):
            further = lines + (2 * step - 1)  # the odd numbers add up to the squares
            if (lines[1:] <= further[:-1]).all() and (lines[:-1] <= further[1:]).all():
                break
            np.minimum(lines[1:], further[:-1], out=lines[1:])
            np.minimum(lines[:-1], further[1:], out=lines[:-1])
    return np.sqrt(squares)
