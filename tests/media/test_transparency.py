"""Titles on a clear ground, in keyframes, shots and proxies."""

import io

import av
import numpy as np
import pytest

from rushes.media.opening import open_media
from rushes.media.proxy import write_proxy
from tests.footage import read

CODINGS = [("prores_ks", "yuva444p10le"), ("qtrle", "argb"), ("png", "rgba")]


def written(path, codec, pix_fmt, picture):
    with av.open(path, "w") as file:
        stream = file.add_stream(codec, 25, width=picture.shape[1], height=picture.shape[0], pix_fmt=pix_fmt)
        for _ in range(10):
            file.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgba")))
        file.mux(stream.encode())
    return path


def greys(picture):
    """The levels of the ground and of the title."""
    return [np.asarray(picture)[row, 100].mean() for row in (10, 60)]


@pytest.mark.parametrize(("codec", "pix_fmt"), CODINGS)
@pytest.mark.parametrize("level", [0, 255])
def test_a_title_that_is_only_in_the_alpha_shows_against_grey(tmp_path, codec, pix_fmt, level):
    picture = np.full((120, 202, 4), level, np.uint8)
    picture[..., 3] = 0
    picture[40:80, 50:150, 3] = 255
    path = written(tmp_path / "title.mov", codec, pix_fmt, picture)
    info, (shot,), keyframes = read(path)
    assert (info.duration, shot.end) == (0.4, 0.4)
    assert greys(next(iter(keyframes.values()))) == pytest.approx([128, level], abs=4)

    proxy = io.BytesIO()
    with path.open("rb") as file, open_media(file) as video:
        write_proxy(video, proxy)
    with av.open(io.BytesIO(proxy.getvalue())) as file:
        assert greys(next(file.decode(video=0)).to_image()) == pytest.approx([128, level], abs=4)


def test_a_picture_whose_alpha_was_never_filled_in_is_shown_whole(tmp_path):
    picture = np.zeros((120, 202, 4), np.uint8)
    picture[40:80, 50:150, :3] = 255
    _, _, keyframes = read(written(tmp_path / "capture.mov", "png", "rgba", picture))
    assert greys(next(iter(keyframes.values()))) == pytest.approx([0, 255], abs=4)
