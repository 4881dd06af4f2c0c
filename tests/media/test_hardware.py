from dataclasses import replace

import numpy as np
import pytest
from av.codec.hwaccel import hwdevices_available

from rushes.errors import UnavailableError
from rushes.features.devices import Device
from rushes.media.hardware import RESIDENT, is_on_gpu
from rushes.media.opening import open_media
from rushes.media.resident import ResidentFrame
from rushes.segment.shots import Shot
from rushes.segment.splitter import split
from tests.footage import BIKES

HAS_CUDA = Device.AUTO.allows_cuda()


def decoded(decoder):
    with BIKES.open("rb") as file, open_media(file, decoder) as media:
        return {frame.time: frame.yuv(64, 36) for frame in media.frames()}, media


@pytest.mark.parametrize("decoder", ["cuda", RESIDENT, "videotoolbox"])
def test_a_decoder_that_is_not_there_is_an_outage_and_not_a_bad_file(decoder):
    if HAS_CUDA if decoder.startswith("cuda") else decoder in hwdevices_available():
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


@pytest.mark.slow
@pytest.mark.parametrize("layout", ["nv12", "p010le"])
def test_frames_that_are_sampled_by_torch_give_the_same_shots_and_keyframes(layout):
    def split_as(change):
        with BIKES.open("rb") as file, open_media(file) as media:
            items = list(split(media, map(change, media.frames())))
        return [item for item in items if isinstance(item, Shot)], items[0]

    def as_nvdec_leaves_it(frame):
        return ResidentFrame(replace(frame, stored=frame.stored.reformat(format=layout)))

    (expected, keyframe), (found, resident) = split_as(lambda frame: frame), split_as(as_nvdec_leaves_it)
    assert len(expected) > 4
    assert found == expected
    assert np.abs(resident.yuv(192, 108).astype(int) - keyframe.yuv(192, 108)).mean() < 0.5
    assert np.abs(np.asarray(resident.image(320), int) - keyframe.image(320)).mean() < 2


@pytest.mark.gpu
@pytest.mark.skipif(not HAS_CUDA, reason="no GPU")
def test_frames_that_are_left_on_a_gpu_are_the_same():
    expected, plain = decoded("cpu")
    with BIKES.open("rb") as file, open_media(file, RESIDENT) as media:
        frames = [ResidentFrame(frame) for frame in media.frames()]
        assert all(is_on_gpu(frame.whole.stored) for frame in frames)
        assert max(np.abs(frame.yuv(64, 36).astype(int) - expected[frame.time]).mean() for frame in frames) < 2
        assert (frames[0].image(640).size, media.info) == ((640, 272), plain.info)
