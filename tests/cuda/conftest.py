import pytest

from esom.core.errors import SettingsError
from esom.kernels.devices import check_device


@pytest.fixture(autouse=True)
def gpu():
    try:
        check_device("cuda")
    except SettingsError as error:
        pytest.skip(str(error))


@pytest.fixture
def small_chunks(gpu, monkeypatch):
    """Cut rows, updates and transfers into many pieces."""
    monkeypatch.setattr("esom.kernels.cuda.transfer.CHUNK_VALUES", 300 * 32)
    monkeypatch.setattr("esom.kernels.cuda.transfer.STAGED_BYTES", 5000)
    monkeypatch.setattr("esom.kernels.cuda.learning.SORTED_PAIRS", 3000)
