"""A time series as a sequence of states: the neurons of a tiny map."""

import logging
from typing import Any

from esom.analysis.series import Series
from esom.analysis.transitions import GAP
from esom.core.choices import MOST_STATES, WINDOW
from esom.core.classes import Classes, ClassStyle
from esom.studies.study import Study, contrast_of

log = logging.getLogger(__name__)


def states(
    data: Any,
    count: int | None = None,
    *,
    window: float = WINDOW,
    time: Any = None,
    subject: Any = None,
    context: Any = None,
    apart: bool = False,
    seed: int = 0,
) -> Classes:
    """Smooth, z-score and cluster a raw series. Without a count, the suggested one is taken.

    States are numbered as they first appear, and named by their strongest test values.
    """
    study = Study.of(Series.of(data, time, subject, context), window, apart, seed)
    if count is None:
        count = study.compare(MOST_STATES)["suggested"]
        log.info("Taking %d states; `esom timeline` compares the counts.", count)
    found, series = study.fit(count), study.series
    listed, contrast = found != GAP, contrast_of(study.scores, found)
    if found.max() + 1 < count:
        log.info("Only %d of the %d states hold any rows.", found.max() + 1, count)
    styles = {
        state + 1: ClassStyle(" ".join([f"S{state + 1}", *contrast.marks(state, study.names)[:2]]))
        for state in range(found.max() + 1)
    }
    rows = series.restore[listed[series.restore]]
    return Classes(
        series.table.keys[rows], found[rows] + 1, styles, numbering=series.table.numbering
    )
