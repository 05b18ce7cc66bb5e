"""From bytes to columns: encoding, dialect and cells."""

import os

AnyPath = str | os.PathLike[str]
STANDARD_STREAM = "-"
