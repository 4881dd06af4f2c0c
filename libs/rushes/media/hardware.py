"""Opens a GPU's video decoder, if PyAV's FFmpeg has it."""

from functools import cache

import av
from av.codec.hwaccel import HWAccel, hwdevices_available

from rushes.errors import UnavailableError

SOFTWARE = "cpu"
RESIDENT = "cuda-resident"  # NVDEC, with the frames left on the GPU


@cache
def accelerator(decoder: str) -> HWAccel | None:
    """Return the hardware decoder of a name, or None for software. Raises UnavailableError if it is missing.

    Software still decodes what the hardware cannot, such as XDCAM's 4:2:2. A name may end in the number
    of a device, as "cuda:1" does.
    """
    if decoder == SOFTWARE:
        return None
    decoder, _, device = decoder.partition(":")
    kind = "cuda" if decoder == RESIDENT else decoder
    if kind not in hwdevices_available():
        raise UnavailableError(f"FFmpeg has no {decoder} decoder on this system. Set decoder to {SOFTWARE}.")
    hardware = HWAccel(kind, device or None, allow_software_fallback=True, is_hw_owned=decoder == RESIDENT)
    try:
        hardware.create(av.Codec("h264", "r"))
    except (av.FFmpegError, NotImplementedError) as error:
        raise UnavailableError(
            f"The {decoder} decoder cannot be opened. Check the device and its driver, or set decoder to {SOFTWARE}."
        ) from error
    return hardware


def is_on_gpu(frame: av.VideoFrame) -> bool:
    return frame.format.name == "cuda"


def in_memory(frame: av.VideoFrame) -> av.VideoFrame:
    """Return the frame, or a copy of it if it lies on a GPU."""
    return frame.reformat(format=frame.sw_format) if is_on_gpu(frame) else frame
