"""Opens a GPU's video decoder, if PyAV's FFmpeg has it."""

from functools import cache

import av
from av.codec.hwaccel import HWAccel, hwdevices_available

from rushes.errors import UnavailableError

SOFTWARE = "cpu"


@cache
def accelerator(decoder: str) -> HWAccel | None:
    """Return the hardware decoder of a name, or None for software. Raises UnavailableError if it is missing.

    Software still decodes what the hardware cannot, such as XDCAM's 4:2:2.
    """
    if decoder == SOFTWARE:
        return None
    if decoder not in hwdevices_available():
        raise UnavailableError(f"FFmpeg has no {decoder} decoder on this system. Set decoder to {SOFTWARE}.")
    hardware = HWAccel(decoder, allow_software_fallback=True)
    try:
        hardware.create(av.Codec("h264", "r"))
    except (av.FFmpegError, NotImplementedError) as error:
        raise UnavailableError(
            f"The {decoder} decoder cannot be opened. Check the device and its driver, or set decoder to {SOFTWARE}."
        ) from error
    return hardware
