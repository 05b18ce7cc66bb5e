"""The options that the commands for time series share."""

from esom.cli.options import SHARED, declare, value
from esom.core.choices import WINDOW

SERIES = {
    "--window": value(
        float,
        None,
        "Of the smoother: a share of a subject's rows or, above 1, a number of rows.",
        default=WINDOW,
    ),
    "--time": value(
        str,
        "COLUMN",
        "Numbers or ISO dates.  [default: a column called t, time or date; else row order]",
    ),
    "--subject": value(str, "COLUMN", "Whose series a row is of; nothing crosses two."),
}
STUDY = {
    "--context": value(str, "COLUMN", "A variable to draw the states against, not to train on."),
    "--apart": {
        "is_flag": True,
        "default": False,
        "help": "Scale and cluster each subject alone, then match the states.",
    },
    "--seed": SHARED["--seed"],
}
series_options = declare(SERIES)
study_options = declare(SERIES | STUDY)
