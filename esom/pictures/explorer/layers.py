"""What the page knows about neurons: heights, component planes, snapshots."""

from collections.abc import Iterable
from typing import Any

import numpy as np

import esom
from esom.core.map import Heights, Map
from esom.core.table import Table
from esom.parallel import in_order
from esom.pictures.explorer.packing import Block, pack_plane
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
    from esom.analysis.heights import from_0_to_1, lowered, mean_neighbour_distance  # numba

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
