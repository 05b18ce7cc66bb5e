"""A web page."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Page:
    html: str = field(repr=False)
