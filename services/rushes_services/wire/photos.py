"""Opens a photo that came in a request."""

import io

from rushes.errors import BadMediaError
from rushes.media.photo import Photo, open_photo
from rushes_services.platform import limits


def photo(data: bytes) -> Photo:
    limits.at_most(limits.IMAGE, data, "The image", "bytes")
    if opened := open_photo(io.BytesIO(data)):
        return opened
    raise BadMediaError("The image is not a photo. Send a JPEG, PNG or WebP.")
