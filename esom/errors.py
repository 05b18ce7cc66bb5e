"""The two ways a job is refused."""

from typing import NamedTuple


class Origin(NamedTuple):
    """A place in a file. A value that was read keeps one: the line that states its size."""

    file: str
    line: int | None = None

    def __str__(self) -> str:
        return self.file if self.line is None else f"{self.file}, line {self.line}"


class InputError(ValueError):
    """Data that cannot be used, told in one line."""

    def __init__(self, cause: str, origin: Origin | None = None) -> None:
        super().__init__(f"{origin}: {cause}" if origin else cause)


class TooLarge(InputError):
    """Data that memory cannot hold."""


class NoRows(InputError):
    """A table with columns only."""


class SettingsError(ValueError):
    """Options that are out of range or make no sense together."""
