import numpy as np
import pytest
from av.codec.hwaccel import hwdevices_available

from rushes.errors import UnavailableError
from rushes.features.devices import Device
from rushes.media.opening import open_media
from tests.footage import BIKES

HAS_CUDA = Device.AUTO.allows_cuda()


def decoded(decoder):
    with BIKES.open("rb") as file, open_media(file, decoder) as media:
        return {frame.time: frame.yuv(64, 36) for frame in media.frames()}, media


@pytest.mark.parametrize("decoder", ["cuda", "videotoolbox"])
def test_a_decoder_that_is_not_there_is_an_outage_and_not_a_bad_file(decoder):
    if HAS_CUDA if decoder == "cuda" else decoder in hwdevices_available():
        pytest.skip("it is there")
    with pytest.raises(UnavailableError, match=f"{decoder} decoder.*decoder to cpu"):
        decoded(decoder)


@pytest.mark.gpu
@pytest.mark.skipif(not HAS_CUDA, reason="no GPU")
def test_a_gpu_gives_the_same_frames():
    (expected, plain), (found, media) = decoded("cpu"), decoded("cuda")
    assert media.stream.codec_context.is_hwaccel
    assert (list(found), media.info) == (list(expected), plain.info)
    assert max(np.abs(found[time].astype(int) - expected[time]).mean() for time in expected) < 2
