from fractions import Fraction

import numpy as np
import pytest

from rushes.media.excerpts import at_rate, frames_covering
from rushes.media.opening import open_media
from tests.footage import scene, write

SPANS = [(0.2, 0.6), (0.6, 1.0), (14.03, 14.5), (15.0, 15.2), (27.5, 99)]
MPEG2 = {"codec": "mpeg2video", "bf": "2", "g": "12", "b": "2M"}


def seen(path, read):
    with path.open("rb") as file, open_media(file) as media:
        return {frame.time: np.asarray(frame.image(64)) for frame in read(media)}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "coding", "seeks"),
    [
        ("a.mp4", {"preset": "veryfast", "g": "50"}, True),
        ("ntsc.mkv", {"rate": Fraction(30000, 1001), "g": "50"}, True),
        ("late.mov", {"times": range(100, 850), "g": "50"}, True),
        ("open-gop.mxf", MPEG2, True),
        ("one-gop.mp4", {"g": "9999", "sc_threshold": "0"}, False),
        ("a.ts", MPEG2, False),
        ("a.avi", {"codec": "mpeg4", "bf": "2"}, False),
    ],
)
def test_parts_of_a_file_are_the_very_frames_that_reading_it_all_gives(tmp_path, name, coding, seeks):
    path = write(tmp_path / name, scene("bunny", 750)[:, :96, :160], **coding)
    whole = seen(path, lambda media: at_rate(media.frames(), SPANS, 1000))
    parts = seen(path, lambda media: at_rate(frames_covering(media, SPANS), SPANS, 1000))
    assert list(parts) == list(whole) != []
    assert all(np.array_equal(parts[time], whole[time]) for time in whole)
    assert (len(seen(path, lambda media: frames_covering(media, SPANS))) < 400) == seeks


@pytest.mark.parametrize(("rate", "expected"), [(5, 20), (25, 50), (Fraction(30000, 1001), 50), (60, 50)])
def test_frames_are_thinned_to_a_rate_and_never_repeated(tmp_path, rate, expected):
    path = write(tmp_path / "a.mp4", scene("car", round(5 * rate))[:, :32, :32], rate=rate)
    times = list(seen(path, lambda media: at_rate(media.frames(), [(1, 5)], 12.5)))
    assert (len(times), times[0]) == (pytest.approx(expected, abs=1), pytest.approx(1, abs=0.04))
