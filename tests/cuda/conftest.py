"""These tests run on a GPU if there is one, and else on the emulator."""

import sys

import pytest

from tests.cuda.card import ON_CARD
from tests.cuda.emulator import cupy, kernels


@pytest.fixture(autouse=True)
def gpu(monkeypatch):
    if ON_CARD:
        return
    if not kernels.can_compile():
        pytest.skip("needs a GPU, or g++ 12 or later on Linux to emulate one")
    for name in "cupy", "cupyx":
        monkeypatch.setitem(sys.modules, name, cupy)
    # The emulator's small maps must still be searched in several segments.
    monkeypatch.setattr("esom.kernels.cuda.search.SHORTEST_SEGMENT", 128)


@pytest.fixture
def small_chunks(gpu, monkeypatch):
    """Cut rows, updates and transfers into many pieces."""
    monkeypatch.setattr("esom.kernels.cuda.card.CHUNK_VALUES", 300 * 32)
    monkeypatch.setattr("esom.kernels.cuda.card.STAGED_BYTES", 5000)
    monkeypatch.setattr("esom.kernels.cuda.learning.SORTED_PAIRS", 3000)
