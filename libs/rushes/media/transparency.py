"""Shows a transparent picture, such as a title or a logo, against grey. Both black and white letters then show."""

import av
import numpy as np
from av.video.reformatter import Colorspace, VideoReformatter
from PIL import Image

from rushes.media.colour import UNSPECIFIED, is_high_definition
from rushes.types.arrays import Pixels

_SAMPLE_SIZE = 96, 54
_OPAQUE = 255


def flattened(frame: av.VideoFrame, sampler: VideoReformatter) -> av.VideoFrame:
    """Return a frame that has no transparency left. Most have none to begin with, and come back as they are."""
    if not any(component.is_alpha for component in frame.format.components) or _is_opaque(frame, sampler):
        return frame
    is_untagged_hd = frame.colorspace == UNSPECIFIED and is_high_definition(frame.width, frame.height)
    flat = frame.reformat(format="rgba", src_colorspace=Colorspace.ITU709 if is_untagged_hd else None, threads=1)
    flat.make_writable()
    rows = np.frombuffer(flat.planes[0], np.uint8).reshape(flat.height, -1)
    pixels = rows[:, : 4 * flat.width].reshape(flat.height, flat.width, 4)
    if _has_unused_alpha(pixels):
        return frame
    pixels[:] = np.asarray(against_grey(Image.fromarray(pixels)))
    return flat


def against_grey(picture: Image.Image) -> Image.Image:
    return Image.alpha_composite(Image.new("RGBA", picture.size, "gray"), picture)


def _is_opaque(frame: av.VideoFrame, sampler: VideoReformatter) -> bool:
    """Judge by a sample, since many masters carry an alpha channel that hides nothing."""
    sample = sampler.reformat(frame, *_SAMPLE_SIZE, "rgba", interpolation="POINT", threads=1)
    return bool(sample.to_ndarray()[..., 3].min() == _OPAQUE)


def _has_unused_alpha(pixels: Pixels) -> bool:
    """Return whether a picture is there, with an alpha of 0 throughout. Some capture programs leave that byte empty."""
    return not pixels[..., 3].any() and bool((pixels != pixels[0, 0]).any())
