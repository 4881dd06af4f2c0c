"""Reads a photo as a video of one frame."""

import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from fractions import Fraction
from typing import BinaryIO

import numpy as np
import pi_heif
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from rushes.errors import BadMediaError
from rushes.media.source import fit
from rushes.media.transparency import against_grey
from rushes.types.arrays import Pixels
from rushes.types.dates import DateSource
from rushes.types.media import MediaInfo

MAX_MEGAPIXELS = 250

_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "AVIF", "HEIF")
_RATE = Fraction(25)  # A still has no rate, but its one frame needs a length and a timecode.
_WORKING_SIDE = 2048

pi_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = None  # `open_photo` has a limit of its own, and words the refusal.


@dataclass(frozen=True)
class Photo:
    """A photo is both a `MediaSource` and its only `Frame`."""

    info: MediaInfo
    picture: Image.Image
    time: float = 0.0
    lost: float = 0.0

    def frames(self) -> Iterator["Photo"]:
        yield self

    def kept(self) -> "Photo":
        return self

    def yuv(self, width: int, height: int) -> Pixels:
        return np.asarray(self.picture.resize((width, height)).convert("YCbCr"))

    def grey(self, longest_side: int) -> Pixels:
        return np.asarray(self.image(longest_side).convert("L"))

    def image(self, longest_side: int) -> Image.Image:
        return self.picture.resize(fit(*self.picture.size, longest_side), Image.Resampling.LANCZOS)


def open_photo(file: BinaryIO) -> Photo | None:
    """Return the photo in `file`, or None if it holds something else, such as video or an animation."""
    try:
        with warnings.catch_warnings(action="ignore"):  # Odd tags are no concern of the user's.
            image = Image.open(file, formats=_FORMATS)
            if image.format == "GIF" and getattr(image, "is_animated", False):
                return None
            return _read(image)
    except UnidentifiedImageError:
        return None
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise BadMediaError(f"the picture is damaged ({error}). Export it again.") from error


def _read(image: Image.Image) -> Photo:
    width, height = image.size
    if width * height > MAX_MEGAPIXELS * 1e6:
        raise BadMediaError(
            f"the picture is {width}x{height}, past the limit of {MAX_MEGAPIXELS} megapixels. Scale it down."
        )
    taken = _date_taken(image)
    if image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8) and image.format != "TIFF":
        width, height = height, width  # Pillow has already turned a TIFF's size.
    image.draft(None, (_WORKING_SIDE, _WORKING_SIDE))
    picture = _as_rgb(ImageOps.exif_transpose(image))
    picture.thumbnail((_WORKING_SIDE, _WORKING_SIDE))
    return Photo(
        MediaInfo(width, height, float(1 / _RATE), _RATE, recorded=taken, date_source=DateSource.CAMERA), picture
    )


def _as_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):  # Pillow clips 16-bit grey where it should scale it.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        image = against_grey(image.convert("RGBA"))
    return image.convert("RGB")


def _date_taken(image: Image.Image) -> date | None:
    taken = image.getexif().get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.DateTimeOriginal, "")
    with suppress(ValueError):
        return date.fromisoformat(str(taken)[:10].replace(":", "-"))
    return None
