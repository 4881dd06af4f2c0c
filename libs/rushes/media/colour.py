"""Replaces a frame's colour tags with ones that FFmpeg's scaler accepts."""

import av
from av.video.reformatter import ColorRange

from rushes.media import hdr

# The numbers are those of ITU-T H.273.
UNSPECIFIED = 2  # in the lists of primaries, transfers and matrices alike
_RGB = 0
_BT2020 = 9  # in the lists of primaries and matrices alike
_BT2020_CONSTANT_LUMINANCE = 10
_CHROMATICITY_DERIVED = (12, 13)
_SCALABLE_MATRICES = (1, 4, 5, 6, 7, _BT2020)


def normalise_tags(frame: av.VideoFrame) -> None:
    """Change the tags in place. The scaler refuses a frame with a tag that is reserved, or that it cannot convert.

    Rushes converts neither primaries nor an SDR transfer, so those tags are cleared. A matrix that the scaler lacks
    becomes the nearest that it has, or else unspecified, which is then guessed from the picture's size.
    """
    frame.colorspace = _matrix(frame)
    frame.color_primaries = UNSPECIFIED
    if frame.color_trc not in hdr.TRANSFERS:
        frame.color_trc = UNSPECIFIED
    if frame.color_range not in (ColorRange.MPEG, ColorRange.JPEG):
        frame.color_range = ColorRange.UNSPECIFIED


def is_high_definition(width: int, height: int) -> bool:
    """Return whether players take an untagged picture of this size for BT.709, and not for BT.601."""
    return width * height > 720 * 608


def _matrix(frame: av.VideoFrame) -> int:
    matrix = frame.colorspace
    if frame.format.is_rgb:
        return _RGB
    if matrix in _SCALABLE_MATRICES:
        return matrix
    if matrix == _BT2020_CONSTANT_LUMINANCE or (matrix in _CHROMATICITY_DERIVED and frame.color_primaries == _BT2020):
        return _BT2020
    return UNSPECIFIED
