"""What a file holds."""

from typing import Any

import numpy as np

from esom.core.bestmatches import Bestmatches
from esom.core.classes import Classes
from esom.core.errors import SettingsError
from esom.core.heights import Heights
from esom.core.map import Map
from esom.core.names import Names
from esom.core.regions import Regions
from esom.core.table import Table
from esom.formats.atomic import AnyPath
from esom.formats.files import READERS, read
from esom.formats.source import suffix_of
from esom.formats.tables import read_any_table


def describe(path: AnyPath, **options: Any) -> dict[str, Any]:
    """What a file holds, as plain values."""
    if (suffix := suffix_of(path)) in READERS:
        kind, value = suffix[1:], read(path, **options)
    elif "topology" in options:
        raise SettingsError("only a .wts has a topology to override")
    else:
        kind, value = read_any_table(path, **options)
    facts: dict[str, Any] = {"format": kind}
    shape = None
    match value:
        case Table():
            facts |= {
                "count": len(value),
                "dimensions": value.values.shape[1],
                "missing": int(np.isnan(value.values).sum()),
                "names": value.columns,
                "categories": list(value.categories) or None,
                "label": value.label,
                "ignored": [name for name in value.extras if name != value.label] or None,
            }
        case Map():
            shape = value.grid.shape
            facts |= {
                "dimensions": value.dimensions,
                "topology": value.grid.topology,
                "lattice": value.grid.lattice,
                "grid_distance": value.grid.distance,
                "distance": value.distance,
                "names": value.columns,
                "normalize": value.scaler and value.scaler.method,
                "training": value.training or None,
            }
        case Heights():
            shape = value.values.shape
            facts |= {"minimum": float(value.values.min()), "maximum": float(value.values.max())}
        case Bestmatches():
            shape = value.shape
            facts |= {"count": len(value), "neurons_hit": len(np.unique(value.neurons))}
        case Classes():
            shape = value.shape
            numbers, counts = np.unique(value.numbers, return_counts=True)
            facts["count"] = len(value)
            facts["classes"] = [
                {"number": number, "name": value.name(number), "count": count}
                for number, count in zip(numbers.tolist(), counts.tolist(), strict=True)
            ]
        case Regions():
            shape = value.shape
            facts |= {"format": "regions", "regions": len(value.regions)}
        case Names():
            facts |= {"count": len(value), "fields": list(value.fields)}
    size = dict(zip(("rows", "columns"), shape or (), strict=False))
    return {
        key: fact for key, fact in ({"format": kind} | size | facts).items() if fact is not None
    }
