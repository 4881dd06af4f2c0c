"""Works on arrays that may be NumPy's, torch's or CuPy's, and so may lie on a GPU."""

from collections.abc import Hashable, Iterable, Iterator
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np
from array_api_compat import array_namespace, device, is_cupy_array, is_torch_array, to_device
from numpy.typing import NDArray

from rushes.features.devices import Device
from rushes.types.arrays import Floats, Indices

Array = Any  # of any library that follows the array API standard


def to_host(array: Array) -> NDArray[Any]:
    """Return an array of any library as NumPy's."""
    if is_torch_array(array) or is_cupy_array(array):
        return np.asarray(to_device(array, "cpu"))
    return array if isinstance(array, np.ndarray) else np.from_dlpack(array)


def placed(array: Floats, setting: Device) -> Array:
    """Return the array on the GPU if the setting allows one: as CuPy's, or where that is not installed, as torch's."""
    if not setting.allows_cuda():
        return array
    if find_spec("cupy"):
        return import_module("cupy").asarray(array)
    return import_module("torch").asarray(array, device="cuda")


def like(other: Array, values: Floats) -> Array:
    """Return the values in the other array's library and precision, on its device."""
    return array_namespace(other).asarray(np.ascontiguousarray(values), dtype=other.dtype, device=device(other))


def take(array: Array, indices: Indices, axis: int = 0) -> Array:
    xp = array_namespace(array)
    return xp.take(array, xp.asarray(indices, device=device(array)), axis=axis)


def blocks(count: int, size: int) -> Iterator[slice]:
    """Return the slices that split `count` items into blocks of `size`."""
    return (slice(start, min(start + size, count)) for start in range(0, count, size))


def evenly(count: int, limit: int) -> Indices:
    """Return up to `limit` indices below `count`, spread evenly from the first to the last."""
    return np.linspace(0, count - 1, min(limit, count)).round().astype(np.intp)


def numbered(values: Iterable[Hashable]) -> Indices:
    """Return a number for each value. Equal values get the same one, counted from 0 in order of first appearance."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], np.intp)


def sigmoid(log_odds: Array) -> Array:
    """Return the logistic function. It is exact in both tails, where ranking still needs the digits."""
    xp = array_namespace(log_odds)
    small = xp.exp(-xp.abs(log_odds))
    return xp.where(log_odds < 0, small, xp.ones_like(small)) / (1 + small)


def logit(probabilities: Floats) -> Floats:
    clipped = np.clip(probabilities.astype(np.float64), 1e-30, 1 - 1e-12)
    return np.asarray(np.log(clipped) - np.log1p(-clipped), probabilities.dtype)
