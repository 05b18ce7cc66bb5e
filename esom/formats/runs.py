"""The finished runs of a sweep: NAME.wts, and NAME.json with its errors."""

import json
from contextlib import suppress
from pathlib import Path

from esom.core.map import Map
from esom.formats.atomic import AnyPath, outputs
from esom.formats.wts import read_map, write_map


class RunFolder:
    def __init__(self, path: AnyPath) -> None:
        self.path = Path(path)

    def scores(self, name: str, fields: tuple[str, ...]) -> dict[str, float] | None:
        """None unless the run is there and whole."""
        with suppress(OSError, ValueError, LookupError, TypeError):
            if (self.path / f"{name}.wts").is_file():
                stored = json.loads((self.path / f"{name}.json").read_bytes())
                return {field: float(stored[field]) for field in fields}
        return None

    def map(self, name: str) -> Map:
        return read_map(self.path / f"{name}.wts")

    def save(self, name: str, model: Map, scores: dict[str, float]) -> None:
        self.path.mkdir(parents=True, exist_ok=True)
        with outputs(self.path / f"{name}.{suffix}" for suffix in ("wts", "json")) as (wts, rest):
            with wts.open("wb") as file:
                write_map(model, file)
            rest.write_text(json.dumps(scores) + "\n")
