"""What the page colours its map by: heights, component planes and classes."""

import base64
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

import esom
from esom.analysis.heights import from_0_to_1, lowered, mean_neighbour_distance
from esom.analysis.selection import STYLES
from esom.core.classes import COUNTED, NO_CLASS, UNCLASSED, Classes, Colour
from esom.core.grid import Grid
from esom.core.map import Heights, Map
from esom.core.table import Table
from esom.parallel import in_order
from esom.pictures.classes import STOCK, ClassCodes
from esom.pictures.explorer.packing import Block, pack, pack_plane
from esom.pictures.palettes import PALETTES, gradient
from esom.pictures.style import BACKGROUNDS, TERRAIN_CLIP
from esom.pictures.terrain import Plane, on_map_scale, span

HEIGHT_STEPS = 2**14
PLANE_STEPS = (256, 128, 64)
FINE_STEPS, FINE_MB = 2**16, 4  # for planes that are small enough to have their values too
PROBE = 20  # planes that tell how well all pack


def terrain(
    heights: Heights | np.ndarray, title: str = "U-height", kind: str = "u"
) -> dict[str, Any]:
    """Clipped and coloured as `esom render` does it."""
    values = np.asarray(heights, float)
    return {
        "title": title,
        "values": pack_plane(values, HEIGHT_STEPS),
        "range": span(values, TERRAIN_CLIP),
        "palette": BACKGROUNDS[kind].palette,
    }


def landscapes(
    som: Map, table: Table | None, radius: float | None, percentile: float | None
) -> dict[str, Any]:
    heights = mean_neighbour_distance(som)
    found = {"u": terrain(from_0_to_1(heights))}
    if table is not None:
        near = esom.umatrix(som, "p", table, radius, percentile)
        found["p"] = terrain(near, "P-height (rows nearby)", "p")
        found["ustar"] = terrain(from_0_to_1(lowered(heights, near.values)), "U*-height")
    return found


def planes(som: Map, megabytes: float, notes: list[str]) -> list[dict[str, Any]]:
    """Every component: in the finest steps that fit, and failing that on a coarser grid."""
    found = on_map_scale(som, esom.component_planes(som))
    probe = list(found.values())[:: len(found) // PROBE + 1]
    ladder = [(steps, 1) for steps in (FINE_STEPS, *PLANE_STEPS)]
    ladder += [(PLANE_STEPS[-1], stride) for stride in range(2, max(som.grid.shape))]
    for steps, stride in ladder[2 * som.weights.size > FINE_MB * 1e6 :]:
        size = np.mean([len(block.text) for block in _packed(probe, steps, stride)])
        if size * len(found) <= megabytes * 1e6:
            break
    if steps < PLANE_STEPS[0]:
        notes.append(f"Component planes have {steps} colour steps in place of {PLANE_STEPS[0]}.")
    if stride > 1:
        notes.append(f"Component planes show one neuron for each {stride} x {stride}.")
    blocks = _packed(found.values(), steps, stride)
    return [
        {
            "title": title,
            "values": block,
            "stride": stride,
            **units._asdict(),
            "range": span(values, 0),
            "palette": BACKGROUNDS["component"].palette,
        }
        for (title, (values, units)), block in zip(found.items(), blocks, strict=True)
    ]


def _packed(each: Iterable[Plane], steps: int, stride: int) -> list[Block]:
    thinned = (values[::stride, ::stride].astype(float) for values, _ in each)
    return list(in_order(lambda values: pack_plane(values, steps), thinned))


def row_classes(classes: Classes | None, keys: np.ndarray) -> dict[str, Any]:
    return _scheme(classes.of(keys) if classes else np.full(len(keys), NO_CLASS), classes, set())


def neuron_classes(mask: Classes | None, grid: Grid) -> dict[str, Any]:
    """Among rows 0 may be a class like any other; in a mask it is one only if it has a name."""
    numbers = mask.as_mask(grid.shape) if mask else np.full(grid.size, NO_CLASS)
    return _scheme(numbers.ravel(), mask, {NO_CLASS})


def _scheme(numbers: np.ndarray, classes: Classes | None, unnamed: set[int]) -> dict[str, Any]:
    """As `esom render` names and colours them. A class without members is kept too."""
    styles = []
    if classes and (listed := [*{*np.unique(numbers)} - unnamed, *classes.styles]):
        styles = list(map(_style, *ClassCodes.of(np.array(listed), classes)[1:]))
    return {"values": pack(numbers), "styles": styles}


def colours(palette: str | Sequence[Sequence[int]] | None) -> dict[str, Any]:
    gradients = {name: gradient(name) for name in PALETTES}
    chosen = palette if palette is None or isinstance(palette, str) else "as given"
    if chosen and palette is not None:
        gradients[chosen] = gradient(palette)
    return {
        "palette": chosen or "",
        "palettes": {k: base64.b64encode(v.tobytes()).decode() for k, v in gradients.items()},
        "classColours": list(map(_hex, STOCK)),
        "countedNames": COUNTED.pattern,
        "unclassed": _hex(UNCLASSED),
        "selectionStyles": [_style(n, name, rgb or UNCLASSED) for n, (name, rgb) in STYLES.items()],
    }


def _style(number: int, name: str, colour: Colour) -> list[Any]:
    return [number, {"name": name, "colour": _hex(colour)}]


def _hex(colour: Colour) -> str:
    return f"#{bytes(colour).hex()}"
