"""Neuron labels as JSON: the map they belong to, and the count of each label on each neuron."""

import json
from collections import Counter
from typing import Any, BinaryIO

from esom.core.neuron_labels import NeuronLabels
from esom.errors import Origin
from esom.ingest import AnyPath
from esom.ingest.source import read_json
from esom.storage.limits import MAX_ROWS


def read_labels(path: AnyPath, encoding: str | None = None) -> NeuronLabels:
    return read_json(path, _labels, encoding)


def _labels(stored: Any, origin: Origin) -> NeuronLabels:
    try:
        rows, columns, counts = int(stored["rows"]), int(stored["columns"]), {}
        for entry in stored["neurons"]:
            row, column, labels = int(entry["row"]), int(entry["column"]), entry["labels"]
            if not (0 <= row < rows and 0 <= column < columns):
                raise ValueError(f"row {row}, column {column} is off the map")
            if not all(isinstance(n, int) and 0 < n <= MAX_ROWS for n in labels.values()):
                raise ValueError(f"a count at row {row}, column {column} is no number of rows")
            counts[row * columns + column] = Counter(labels)
        if not any(counts.values()):
            raise ValueError("it has none")
        return NeuronLabels(counts, (rows, columns), stored["checksum"], origin)
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
        cause = f"{error} is absent" if isinstance(error, KeyError) else error
        raise ValueError(f"not labels as `esom label` writes them: {cause}") from error


def write_labels(labels: NeuronLabels, file: BinaryIO) -> None:
    rows, columns = labels.shape
    neurons = [
        {"row": at // columns, "column": at % columns, "labels": dict(labels.ranked(at))}
        for at in sorted(labels.counts)
    ]
    stored = {"rows": rows, "columns": columns, "checksum": labels.checksum, "neurons": neurons}
    file.write(json.dumps(stored, indent=1, ensure_ascii=False).encode() + b"\n")
