"""Whether there is a real card. The emulator takes the small cases only."""

import pytest

from esom.errors import SettingsError
from esom.kernels.devices import check_device

try:
    check_device("cuda")
    ON_CARD = True
except SettingsError:
    ON_CARD = False

needs_card = pytest.mark.skipif(not ON_CARD, reason="needs a GPU: too large for the emulator")


def large(*values):
    return pytest.param(*values, marks=needs_card)
