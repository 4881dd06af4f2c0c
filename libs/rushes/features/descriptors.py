"""Computes SIFT, SURF, ORB or BRISK descriptors on a dense grid, of the grey picture or of each colour channel."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any, Literal

import cv2
import numpy as np
from numpy.typing import NDArray

from rushes.errors import InvalidArgumentError
from rushes.types.arrays import Pixels

Descriptor = Literal["sift", "surf", "orb", "brisk"]
Colour = Literal["grey", "rgb", "opponent"]

_SIZE = (256, 192)  # Every picture is brought to this, so that a patch covers the same share of each.
_STEP = 12  # pixels between the points of the grid
_BORDER = 32  # pixels mirrored round it, so that no point is dropped for lying near the edge

# Van de Sande's opponent axes, each scaled to fill 0 to 255: red-green, yellow-blue and brightness.
_OPPONENT = np.array([[1 / 2, -1 / 2, 0, 127.5], [1 / 4, 1 / 4, -1 / 2, 127.5], [1 / 3, 1 / 3, 1 / 3, 0]])


def dense(picture: Pixels, descriptor: Descriptor, colour: Colour) -> NDArray[np.float32]:
    """Describe an RGB picture, in shape (points, channels * length). Binary descriptors are spelt out as 0 and 1."""
    small = cv2.resize(picture, _SIZE, interpolation=cv2.INTER_AREA)
    padded = cv2.copyMakeBorder(small, _BORDER, _BORDER, _BORDER, _BORDER, cv2.BORDER_REFLECT_101)
    if colour == "grey":
        padded = cv2.cvtColor(padded, cv2.COLOR_RGB2GRAY)
    elif colour == "opponent":
        padded = cv2.transform(padded, _OPPONENT)
    xs, ys = (range(_BORDER + _STEP // 2, _BORDER + side, _STEP) for side in _SIZE)
    points = [(x, y) for y in ys for x in xs]
    describe = _DESCRIBE[descriptor]
    return np.hstack([describe(channel, points) for channel in cv2.split(padded)], dtype=np.float32)


def _sift(channel: Any, points: list[tuple[int, int]]) -> NDArray[Any]:
    histograms = cv2.SIFT.create(nOctaveLayers=1).compute(channel, _keypoints(points, 3))[1]
    return np.asarray(np.sqrt(histograms / histograms.sum(axis=1, keepdims=True).clip(1)))  # RootSIFT


def _surf(channel: Any, points: list[tuple[int, int]]) -> NDArray[Any]:
    try:
        import_module("mahotas")  # The whole goes first, or two threads may each wait for the other's import.
        surf = import_module("mahotas.features.surf")
    except ImportError as error:
        raise InvalidArgumentError(
            "SURF is patented in some countries, so it is installed apart: `pip install 'rushes[surf]'`."
        ) from error
    places = np.array([(y, x, 1, 1, 1) for x, y in points], np.float64)  # with a scale, a score and a sign
    return np.asarray(np.nan_to_num(surf.descriptors(channel, places, descriptor_only=True)))


def _orb(channel: Any, points: list[tuple[int, int]]) -> NDArray[Any]:
    return np.unpackbits(cv2.ORB.create().compute(channel, _keypoints(points, 31))[1], axis=1)


def _brisk(channel: Any, points: list[tuple[int, int]]) -> NDArray[Any]:
    return np.unpackbits(_brisk_pattern().compute(channel, _keypoints(points, 10))[1], axis=1)


@cache
def _brisk_pattern() -> Any:
    """Return a shared extractor, since one takes longer to make than to use."""
    return cv2.BRISK.create()


def _keypoints(points: list[tuple[int, int]], size: float) -> list[cv2.KeyPoint]:
    return [cv2.KeyPoint(x, y, size, angle=0) for x, y in points]


_DESCRIBE: dict[Descriptor, Callable[[Any, list[tuple[int, int]]], NDArray[Any]]] = {
    "sift": _sift,
    "surf": _surf,
    "orb": _orb,
    "brisk": _brisk,
}
