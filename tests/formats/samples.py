"""One small value of each kind, and a way to compare values."""

import dataclasses

import numpy as np

import esom

VALUES = np.array([[1.5, -2.25, 1000], [0.125, np.nan, 7], [-3, 4e-7, 2500], [8, 9.75, 0]])
KEYS = np.array([3, 7, 900, 12])
TABLE = esom.Table(
    KEYS,
    VALUES,
    ("Größe", "mass in g", "count"),
    extras={"class": np.array([1, 2, 1, 2])},
    label="class",
)
SCALER = esom.Scaler.fit(TABLE, "z")
WEIGHTS = np.random.default_rng(0).standard_normal((2, 3, 3), np.float32)
STYLES = {1: esom.ClassStyle("Köln, Süd", (1, 2, 3)), 2: esom.ClassStyle("b c", (0, 255, 7))}
SAMPLES = {
    **{f"data.{suffix}": TABLE for suffix in ("lrn", "csv", "tsv", "xlsx", "parquet", "csv.gz")},
    "data.npy": esom.as_table(VALUES),
    "map.wts": esom.Map(
        esom.Grid(2, 3, "planar", "hex"), WEIGHTS, "l3", SCALER.names, SCALER, {"epochs": 3}
    ),
    "map.bm": esom.Bestmatches(KEYS, np.array([0, 5, 2, 3]), (2, 3)),
    "map.umx": esom.Heights(WEIGHTS[..., 0].astype(float)),
    "data.cls": esom.Classes(KEYS, np.array([1, 2, 0, 2]), STYLES),
    "mask.cls": esom.Classes(np.arange(6), np.array([0, 1, 1, 2, 0, 2]), STYLES, (2, 3)),
    "data.names": esom.Names(KEYS, {"name": np.array(["a b", "é, #1", "50%", '5" x'], object)}),
}


def plain(value):
    """All that a value says, as lists that are equal only if every digit is."""
    found = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return {name: _plain(x) for name, x in found.items() if name not in ("origin", "order", "key")}


def _plain(value):
    if dataclasses.is_dataclass(value):
        return _plain(vars(value))
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    return repr(value.tolist()) if isinstance(value, np.ndarray) else value
