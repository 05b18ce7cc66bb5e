"""Whether a device can be used, and its exact searches. Nothing falls back to another device."""

import importlib
from types import ModuleType

from esom.core.choices import DEVICES, check_choice
from esom.core.distances import get_distance
from esom.errors import SettingsError

SEARCHES = {"cpu": "esom.kernels.search", "cuda": "esom.kernels.cuda.search"}


def searches(device: str, distance: str) -> ModuleType:
    """The module with this device's `nearest` and `count_within`."""
    check_distance(device, distance)
    check_device(device)
    return importlib.import_module(SEARCHES[device])


def check_distance(device: str, distance: str) -> None:
    if device == "cuda" and not get_distance(distance).by_products:
        raise SettingsError(
            f"the {distance} distance is no matrix product, which device cuda searches by; "
            "it serves euclidean, cosine and correlation"
        )


def check_device(device: str) -> None:
    check_choice("device", device, DEVICES)
    if device != "cuda":
        return
    try:
        import cupy
    except ImportError as error:
        raise SettingsError(
            "device cuda needs CuPy; install it in the project's folder with: pip install '.[gpu]'"
        ) from error
    try:
        capability = cupy.cuda.Device().compute_capability
    except RuntimeError as error:
        raise SettingsError(f"device cuda needs an NVIDIA GPU and its driver: {error}") from error
    if int(capability) < 80:
        raise SettingsError(
            "device cuda needs a GPU of compute capability 8.0 or later (A100, RTX 30), "
            f"not {int(capability) / 10}"
        )
