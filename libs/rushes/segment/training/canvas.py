"""Defines what all synthetic pictures share: their size, their colours, and the random sampler."""

from collections.abc import Sequence
from typing import Any, TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")
Array = NDArray[Any]  # Frames are float32 YUV, of shape (n, HEIGHT, WIDTH, 3).

WIDTH, HEIGHT = 64, 36
BLACK, WHITE = np.array([16, 128, 128], np.float32), np.array([235, 128, 128], np.float32)
X, Y = np.meshgrid(np.linspace(-1, 1, WIDTH, dtype=np.float32), np.linspace(-1, 1, HEIGHT, dtype=np.float32))


class Sampler(np.random.Generator):
    """A random generator with the draws that synthetic footage needs."""

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def pick(self, options: Sequence[T]) -> T:
        return options[int(self.integers(len(options)))]

    def scale(self, least: float, most: float) -> float:
        """Draw a number that is as likely to fall in one octave as in another."""
        return float(np.exp(self.uniform(np.log(least), np.log(most))))

    def colour(self) -> Array:
        return np.array([self.uniform(16, 235), *self.normal(128, self.pick([2, 25]), 2)], np.float32)

    def wander(self, count: int, period: float) -> Array:
        """Draw a smooth random walk about 0, with a deviation near 1, that turns about once a period."""
        knots = self.normal(size=(int(count / period) + 3, 1)).astype(np.float32)
        return np.asarray(cv2.resize(knots, (1, int(len(knots) * period)), interpolation=cv2.INTER_CUBIC))[:count, 0]

    def clouds(self, grain: int) -> Array:
        """Draw a smooth random field, from 0 to 1."""
        field = cv2.resize(self.random((grain, grain * 2), np.float32), (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC)
        return np.asarray((field - field.min()) / np.ptp(field), np.float32)

    def episode(self, count: int, edge: float, hold: float) -> Array:
        """Draw a curve that is 0 but for one rise to 1 over `edge` frames, and a fall after `hold` more."""
        times = np.arange(count, dtype=np.float32) - self.integers(-int(hold), count)
        return np.asarray(np.minimum(times, 2 * edge + hold - times) / edge).clip(0, 1)


def blend(under: Array, over: Array, share: Array) -> Array:
    """Mix `over` into `under`. `share` has a value for each frame, or for each pixel of each frame."""
    blended: Array = under + (over - under) * share.reshape(share.shape + (1,) * (4 - share.ndim)).astype(np.float32)
    return blended


def blurred(frames: Array, across: Array, down: Array) -> Array:
    """Blur each frame with a box of its own size, in pixels, which need not be whole."""
    result = frames.copy()
    for number in np.flatnonzero(np.maximum(across, down) > 1.05):
        result[number] = cv2.sepFilter2D(frames[number], -1, _box(across[number]), _box(down[number]))
    return result


def moved(frames: Array, zoom: Array, right: Array, down: Array) -> Array:
    """Scale each frame about its middle and shift it, in pixels. Whatever that lays bare is 0."""
    result = np.empty_like(frames)
    for number, (z, x, y) in enumerate(zip(zoom, right, down, strict=True)):
        matrix = np.array([[z, 0, x + (1 - z) * (WIDTH - 1) / 2], [0, z, y + (1 - z) * (HEIGHT - 1) / 2]], np.float32)
        result[number] = cv2.warpAffine(frames[number], matrix, (WIDTH, HEIGHT))
    return result


def _box(width: float) -> Array:
    half = min(max(width, 1), 30) / 2
    taps = np.clip(half + 0.5 - np.abs(np.arange(-int(half + 0.5), int(half + 0.5) + 1)), 0, 1)
    return np.asarray(taps / taps.sum(), np.float32)
