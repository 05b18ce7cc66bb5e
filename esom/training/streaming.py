"""Which trainings need not hold the rows. Free of numpy."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from esom.errors import TooLarge
from esom.training.choices import SEARCHES
from esom.training.phases import RECIPES
from esom.training.settings import Settings

STREAMED = ("kohonen", "kbatch", "batch")  # they need only the sum of each neuron's rows
_NAMED = f"--algorithm {', '.join(STREAMED[:-1])} or {STREAMED[-1]}"
CLUSTER_LIMITS = (
    f"a cluster trains by {_NAMED}, on the CPU and with no local search; "
    "any other training needs --sample N"
)


def can_stream(options: Mapping[str, Any]) -> bool:
    """By these options of `esom.train`."""
    usual = RECIPES[options["phases"]][0] if options.get("phases") else Settings.algorithm
    return (
        options.get("algorithm", usual) in STREAMED
        and not SEARCHES[options.get("search", Settings.search)]
        and options.get("device", "cpu") == "cpu"
    )


@contextmanager
def ways_out() -> Iterator[None]:
    try:
        yield
    except TooLarge as error:
        raise TooLarge(
            f"{error}, and this training holds all rows; stream them with {_NAMED} (on the CPU, "
            "with no local search), or train on --sample N rows and project the rest"
        ) from error
