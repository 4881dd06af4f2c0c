"""Tells where two channels carry the same speech, as a mix and its dialogue do, or two microphones in one room.

Their waveforms may differ altogether, through delay, echo and other sounds. But the harmonics of a voice rise and
fall together on both, and those of a translation do not, even over the same music.
"""

import numpy as np
import scipy  # which loads its parts only as they are used
from numpy.typing import NDArray

from rushes.types.arrays import Floats, Samples

_FRAME_STEPS = 2
_BINS = slice(10, 160)  # 150 to 2,500 Hz
_SPAN_STEPS = 47  # a second and a half, over which the two are compared
_ENVELOPE_BINS = 17  # Smoothing over so many leaves the shape of the mouth, and takes out the harmonics.
_FLOOR = 0.03  # of the loudest harmonic nearby. Music under speech mostly lies below it.
_MIN_CORRELATION = 0.45


def harmonics(samples: Samples, step: int) -> Floats:
    """Return how far each frequency stands out from its neighbours, with a row for each `step` samples."""
    length = _FRAME_STEPS * step
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(samples, (length - step) // 2), length)[::step]
    magnitudes = np.abs(np.fft.rfft(frames * np.hanning(length).astype(np.float32)))[:, _BINS]
    floor = _FLOOR * scipy.ndimage.maximum_filter1d(magnitudes.max(axis=1), _SPAN_STEPS) + 1e-9
    levels = np.log(magnitudes + floor[:, None])
    levels -= scipy.ndimage.uniform_filter1d(levels, _ENVELOPE_BINS, axis=1)
    return np.asarray(
        levels - scipy.ndimage.uniform_filter1d(levels, _SPAN_STEPS, axis=0)
    )  # Held notes and hum go too.


def correlation(first: Floats, second: Floats) -> Floats:
    """Return for each step how alike two channels' `harmonics` are around it, at best over a delay of two steps."""

    def around(products: Floats) -> Floats:
        return np.asarray(scipy.ndimage.uniform_filter1d(products.sum(axis=1), _SPAN_STEPS))

    scale = np.sqrt(np.maximum(around(first * first) * around(second * second), 1e-9))
    return np.asarray(
        np.max([around(first * np.roll(second, delay, axis=0)) for delay in range(-2, 3)], axis=0) / scale
    )


def is_same_speech(first: Floats, second: Floats) -> NDArray[np.bool_]:
    return correlation(first, second) > _MIN_CORRELATION
