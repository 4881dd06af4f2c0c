"""Cuts a keyframe into parts, in which a small thing is large enough for the encoder to notice."""

from PIL import Image

_LEFT_EDGES = (0, 0.25, 0.5)  # as shares of the width
_WIDTH = 0.5
_HEIGHT = 0.78  # Banners and crawls lie under this.

CROPS_PER_KEYFRAME = len(_LEFT_EDGES)


def crops(picture: Image.Image) -> list[Image.Image]:
    """Return the left, middle and right of a picture's upper part. They overlap by half.

    >>> [crop.size for crop in crops(Image.new("RGB", (640, 360)))]
    [(320, 281), (320, 281), (320, 281)]
    """
    width, height = max(round(_WIDTH * picture.width), 1), max(round(_HEIGHT * picture.height), 1)
    lefts = (int(share * picture.width) for share in _LEFT_EDGES)
    return [picture.crop((left, 0, left + width, height)) for left in lefts]
