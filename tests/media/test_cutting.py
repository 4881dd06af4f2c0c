"""A clip holds the frames that were asked for, with their sound and their timecode."""

from fractions import Fraction

import av
import numpy as np
import pytest

from rushes.errors import InvalidArgumentError
from rushes.media.cutting import write_clip
from rushes.media.opening import open_media
from rushes.media.playable import obstacle
from rushes.media.video import Video
from tests.footage import BIKES, BIKES_CUTS, BUNNY, frames, scene, write

pytestmark = pytest.mark.slow

MPEG2 = {"codec": "mpeg2video", "b": "1M", "bf": "2"}
NTSC = Fraction(30000, 1001)


def cut(source, start, end, folder, **more):
    with source.open("rb") as file, open_media(file) as video, (folder / "clip.mp4").open("wb") as output:
        write_clip(video, start, end, output, **more)
    return folder / "clip.mp4"


def numbered(count):
    """Small pictures of the street, each with its number in black and white along the top."""
    pictures = scene("street", count)[:, :96, :160].copy()
    bits = np.arange(count)[:, None] >> np.arange(10) & 1
    pictures[:, :16] = 255 * np.repeat(bits, 16, axis=1)[:, None, :, None]
    return pictures


def shown(path):
    """The time and the number of each frame."""
    with av.open(path) as file:
        read = [(f.time, f.to_ndarray(width=160, height=96, format="gray")) for f in file.decode(video=0)]
    return [time for time, _ in read], [int((grey[8, 8::16] > 128) @ (1 << np.arange(10))) for _, grey in read]


def beeping(*starts, seconds=16):
    times = np.arange(seconds * 48000) / 48000
    return 0.5 * np.sin(2 * np.pi * 1000 * times)[None] * sum((times >= at) & (times < at + 0.1) for at in starts)


def sound_of(path):
    with av.open(path) as file:
        return np.hstack([frame.to_ndarray() for frame in file.decode(audio=0)])


def beeps(path):
    loud = np.flatnonzero(np.abs(sound_of(path)[0]) > 0.15)
    return list(loud[np.diff(loud, prepend=-9999) > 2000] / 48000)


def header(path):
    """The timecode, and how long each of picture and sound lasts."""
    with av.open(path) as file:
        streams = (*file.streams.video, *file.streams.audio)
        return streams[0].metadata["timecode"], [float(s.duration * s.time_base) for s in streams]


def test_a_shot_of_a_real_video_has_its_own_frames_and_none_of_its_neighbours(tmp_path):
    first, stop = BIKES_CUTS[1:3]
    clip = cut(BIKES, first / 25, stop / 25, tmp_path)
    errors = np.abs(frames(clip).astype(int) - frames(BIKES)[first:stop]).mean(axis=(1, 2, 3))
    assert errors.max() < 3
    with clip.open("rb") as file, open_media(file) as video:
        assert (video.info.width, video.info.height, obstacle(video)) == (640, 272, None)


def test_real_sound_is_in_step(tmp_path):
    heard = sound_of(cut(BUNNY, 2, 2.4, tmp_path))[0, :19200]
    around = sound_of(BUNNY)[0, 2 * 48000 - 500 : 2 * 48000 + 19200 + 500]
    assert np.correlate(around, heard).argmax() == pytest.approx(500, abs=5)  # samples


@pytest.mark.parametrize(
    ("name", "how", "label"),
    [
        ("a.mp4", {"bf": "2", "g": "50", "tags": {"timecode": "10:00:00:00"}}, "10:00:13:08"),
        ("a.mov", {"rate": NTSC, "g": "50", "tags": {"timecode": "00:59:50;00"}}, "01:00:01;03"),
        ("a.mkv", {"rate": Fraction(24000, 1001), "g": "50", "sound_codec": "pcm_s16le"}, "00:00:13:21"),
        ("one keyframe.mp4", {"g": "999"}, "00:00:13:08"),
        (
            "a.mxf",
            {**MPEG2, "flags": "+ildct", "sound_codec": "pcm_s24le", "tags": {"timecode": "23:59:50:00"}},
            "00:00:03:08",
        ),
        ("a.ts", {"times": range(90_000, 90_380), "sound_codec": "mp2"}, "00:00:13:08"),
        ("a.avi", {"codec": "mpeg4", "b": "1M", "sound_codec": "pcm_s16le"}, "00:00:13:08"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_frames_sound_and_timecode_start_together_at_zero(tmp_path, name, how, label):
    rate = float(how.get("rate", 25))
    start, end = 333 / rate, 363 / rate
    source = write(tmp_path / name, numbered(380), sound=[beeping(1, start - 0.3, start + 0.2, end - 0.1)], **how)
    clip = cut(source, round(start, 3), round(end, 3), tmp_path)
    assert shown(clip) == (pytest.approx(np.arange(30) / rate, abs=1e-3), list(range(333, 363)))
    assert beeps(clip) == pytest.approx([0.2, 30 / rate - 0.1], abs=0.005)
    assert header(clip) == (label, pytest.approx([30 / rate] * 2, abs=2e-3))


def test_an_hour_in_it_reads_only_the_frames_nearby(tmp_path):
    times = [*range(0, 90_000, 300), *range(90_000, 90_200)]
    source = write(tmp_path / "a.mkv", numbered(500), times=times, g="25", sound=[beeping(16.4, seconds=20)])
    read = []
    clip = cut(source, 3604, 3605, tmp_path, on_frame=read.append)
    assert (shown(clip)[1], header(clip)[0]) == (list(range(400, 425)), "01:00:04:00")
    assert min(read) > 3601


def test_after_a_splice_the_sound_is_still_in_step(tmp_path):
    how = {"times": range(10, 160), "sound_codec": "mp2"}
    first = write(tmp_path / "1.ts", numbered(150), sound=[beeping(1.1)], **how)
    second = write(tmp_path / "2.ts", numbered(300)[150:], sound=[beeping(1.4)], **how)
    (tmp_path / "a.ts").write_bytes(first.read_bytes() + second.read_bytes())
    clip = cut(tmp_path / "a.ts", 7, 8, tmp_path)
    assert (shown(clip)[1], beeps(clip)) == (list(range(175, 200)), pytest.approx([0.4], abs=0.02))


def test_a_seek_that_lands_too_late_costs_only_time(tmp_path, monkeypatch):
    seek = Video.frames_from
    monkeypatch.setattr(Video, "frames_from", lambda video, time, others: seek(video, time and time + 4, others))
    clip = cut(write(tmp_path / "a.mp4", numbered(380), g="10", sound=[beeping(10.2)]), 10, 10.4, tmp_path)
    assert (shown(clip)[1], beeps(clip)) == (list(range(250, 260)), pytest.approx([0.2], abs=0.005))


def test_a_picture_held_across_either_end_is_cut_there(tmp_path):
    source = write(tmp_path / "a.mkv", numbered(30), times=[*range(10), *range(50, 60), *range(100, 110)])
    clip = cut(source, 1, 3, tmp_path)
    assert shown(clip) == (pytest.approx([0, *np.arange(25, 35) / 25]), list(range(9, 20)))
    assert header(clip) == ("00:00:01:00", [2])


@pytest.mark.parametrize(
    ("start", "end", "numbers"), [(0, 0.08, [0, 1]), (0.4, 0.401, [10]), (0.72, 99, [18, 19]), (0.79, 0.8, [19])]
)
def test_a_clip_has_at_least_one_frame_and_ends_with_the_video(tmp_path, start, end, numbers):
    assert shown(cut(write(tmp_path / "a.mp4", numbered(20)), start, end, tmp_path))[1] == numbers


@pytest.mark.parametrize(("start", "end"), [(2, 1), (1, 1), (-1, 1), (float("nan"), 1), (10, 11), (1e30, 1e31)])
def test_a_stretch_with_no_frames_is_refused(tmp_path, start, end):
    with pytest.raises(InvalidArgumentError, match="clip"):
        cut(BIKES, start, end, tmp_path)


def test_an_interlaced_anamorphic_source_keeps_its_lines_and_gets_its_shape(tmp_path):
    lines = np.broadcast_to(np.array([60, 60, 60, 180] * 24, np.uint8)[:, None, None], (9, 96, 128, 3))
    source = write(tmp_path / "a.mxf", lines, **MPEG2, flags="+ildct", aspect="4/3")
    with av.open(source) as file:
        width = round(128 * file.streams.video[0].sample_aspect_ratio) // 2 * 2
    with av.open(cut(source, 0.04, 0.32, tmp_path)) as file:
        middle = list(file.decode(video=0))[3]
    assert (middle.width, middle.height, middle.interlaced_frame) == (width, 96, False)
    assert width > 160
    assert np.ptp(middle.to_ndarray(format="gray")[40:56, 50]) > 60
