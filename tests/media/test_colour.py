"""No colour tag fails a file, in its keyframes, its proxy or a clip that is cut from it."""

import io
import re

import av
import numpy as np
import pytest

from rushes.media.cutting import write_clip
from rushes.media.opening import open_media
from rushes.media.proxy import write_proxy
from tests.footage import scene, write

pytestmark = pytest.mark.slow

PICTURES = scene("bunny", 3)[:, 60:108, 100:164]
# Every value that ITU-T H.273 defines, the reserved ones among them, and two that lie far beyond.
VALUES = [*range(24), 128, 255]
HDR_TRANSFERS = (16, 18)
BT601 = {"color_primaries": "6", "color_trc": "6", "colorspace": "6"}


def first_pictures(data):
    """Return the first picture as a keyframe, in the proxy and in a clip."""
    with open_media(io.BytesIO(data)) as video:
        frame = next(video.frames()).kept()
        assert (frame.yuv(16, 9).shape, frame.grey(64).shape) == ((9, 16, 3), (48, 64))
        pictures = [np.asarray(frame.image(64))]
    for make in (write_proxy, lambda video, output: write_clip(video, 0, 0.08, output)):
        with open_media(io.BytesIO(data)) as video:
            make(video, output := io.BytesIO())
        output.seek(0)
        with av.open(output) as file:
            pictures.append(next(file.decode(video=0)).to_ndarray(format="rgb24"))
    return np.stack(pictures).astype(int)


@pytest.mark.parametrize("flags", ["-ildct", "+ildct"], ids=["progressive", "interlaced"])
@pytest.mark.parametrize("tag", BT601)
def test_every_value_of_a_tag_in_the_pictures_gives_the_picture(tmp_path, tag, flags):
    """MPEG-2's decoder passes on whatever the three bytes of the sequence display extension hold."""
    data = write(tmp_path / "a.m2v", PICTURES, codec="mpeg2video", b="2M", flags=flags, **BT601).read_bytes()
    place = re.search(rb"\x00\x00\x01\xb5[\x20-\x2f]\x06\x06\x06", data).end() - 3 + list(BT601).index(tag)
    expected = first_pictures(data)
    assert np.abs(expected - PICTURES[0]).mean() < 10
    for value in VALUES:
        error = np.abs(first_pictures(data[:place] + bytes([value]) + data[place + 1 :]) - expected).mean()
        if tag == "colorspace":
            assert error < 8, value  # Another matrix shifts the hues a little.
        else:
            is_hdr = tag == "color_trc" and value in HDR_TRANSFERS
            assert (error > 2) == is_hdr, value  # x264 does not always give the same pixels twice.


@pytest.mark.parametrize("pix_fmt", ["yuv420p", "yuv422p10le", "gbrp10le", "gray"])
@pytest.mark.parametrize("color_range", [0, 1, 2])
def test_every_range_and_matrix_in_the_container_gives_the_picture(color_range, pix_fmt):
    for matrix in range(18):
        with av.open(file := io.BytesIO(), "w", "matroska") as container:
            stream = container.add_stream("ffv1", 25, width=64, height=48, pix_fmt=pix_fmt)
            stream.codec_context.colorspace, stream.codec_context.color_range = matrix, color_range
            frame = av.VideoFrame.from_ndarray(PICTURES[0], "rgb24").reformat(format=pix_fmt)
            container.mux([*stream.encode(frame), *stream.encode()])
        for picture in first_pictures(file.getvalue()):
            brightness = [np.ravel(each @ [0.3, 0.59, 0.11]) for each in (picture, PICTURES[0])]
            assert np.corrcoef(brightness)[0, 1] > 0.9, matrix
