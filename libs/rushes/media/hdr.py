"""Turns HDR pictures into ones that look right on an ordinary screen, and to the encoder."""

from functools import cache

import cv2
import numpy as np
from av.video.reformatter import ColorTrc
from numpy.typing import NDArray

from rushes.types.arrays import Pixels

TRANSFERS = (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)  # PQ and HLG

_WHITE = 203  # nits of a white sheet of paper (ITU-R BT.2408)
_KNEE = 0.45  # of that white; what is darker is left as it is
_LUMINANCE = np.array([[0.2627, 0.6780, 0.0593]])  # BT.2020
_TO_BT709 = np.array([[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]])  # BT.2087


def tone_map(signal: NDArray[np.uint16], transfer: int) -> Pixels:
    """Turn 16-bit BT.2020 RGB into 8-bit BT.709 RGB, with the highlights rolled off."""
    light = _linear(transfer).take(signal)
    if transfer == ColorTrc.ARIB_STD_B67:  # HLG holds the light of the scene; a screen applies a gamma of 1.2.
        light *= cv2.pow(cv2.transform(light, _LUMINANCE), 0.2)[..., None] * (1000 / _WHITE)
    light = np.maximum(cv2.transform(light, _TO_BT709), 0)
    # All three channels are scaled alike, which keeps the hue.
    peak = np.maximum(np.maximum(light[..., 0], light[..., 1]), np.maximum(light[..., 2], _KNEE))
    over = peak - _KNEE
    light *= ((_KNEE + over / (1 + over / (1 - _KNEE))) / peak)[..., None]
    return np.asarray(cv2.convertScaleAbs(cv2.pow(light, 1 / 2.4), alpha=255), np.uint8)


@cache
def _linear(transfer: int) -> NDArray[np.float32]:
    """Return the linear light of each 16-bit code, by ITU-R BT.2100."""
    code = np.linspace(0, 1, 2**16)
    if transfer == ColorTrc.ARIB_STD_B67:
        light = np.where(code <= 0.5, code**2 / 3, (np.exp((code - 0.55991073) / 0.17883277) + 0.28466892) / 12)
    else:
        root = code ** (1 / 78.84375)
        light = 10000 / _WHITE * (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578)
    return light.astype(np.float32)
