"""A feed's segments give the frames and the sound that its file would, whatever its timestamps do."""

import io
from fractions import Fraction
from itertools import pairwise

import av
import numpy as np
import pytest
from scipy.signal import correlate

from rushes.errors import BadMediaError
from rushes.media.channels import channels
from rushes.media.live.joining import write_master
from rushes.media.live.preview import write_preview
from rushes.media.live.reading import open_segments, sound_between
from rushes.media.opening import open_media
from rushes.types.recordings import Resumption
from tests.feeds import BROADCAST, cut, ffmpeg
from tests.footage import scene, write

SECONDS, RATE = 7, 16_000
NOISE = np.random.default_rng(0).normal(0, 0.1, (2, 48_000 * SECONDS))
PCM = {"sound_codec": "pcm_s16le", "tags": {"timecode": "10:00:00:00"}}
FORMATS = {
    "h264.ts": BROADCAST,
    "mpeg2.ts": {"codec": "mpeg2video", "bf": "2", "sound_codec": "mp2"},
    "mpeg2.mxf": {"codec": "mpeg2video", "bf": "2", **PCM},
    "prores.mxf": {"codec": "prores", "pix_fmt": "yuv422p10le", **PCM},
    "fragmented.mp4": {**BROADCAST, "rate": Fraction(30000, 1001), "options": {"movflags": "frag_keyframe+empty_moov"}},
}


def programme(path, **coding):
    return write(path, scene("bunny", 25 * SECONDS), **{"sound": [NOISE], "size": (160, 96)} | coding).read_bytes()


@pytest.fixture(scope="module")
def stream(tmp_path_factory):
    return programme(tmp_path_factory.mktemp("feed") / "feed.ts", **BROADCAST)


def opened(stream, pieces):
    return open_segments([piece.data for piece in pieces], stream.origin, stream.info)


def pictures(video):
    return [(round(frame.time, 3), frame.yuv(32, 18).tobytes()) for frame in video.frames()]


def master_of(stream, pieces):
    master = io.BytesIO()
    with opened(stream, pieces) as video:
        write_master(video, 1798804800, master.write)
    return master


def lateness(sound, true):
    """Seconds by which a sound comes after the true one."""
    return (correlate(sound, true).argmax() - len(true) + 1) / RATE


def true_sound(start, end):
    return NOISE[0, 48_000 * start : 48_000 * end].reshape(-1, 3).mean(axis=1)


@pytest.mark.parametrize("name", FORMATS)
def test_segments_and_their_master_have_the_frames_the_timecode_and_the_sound_of_the_file(tmp_path, name):
    data = programme(tmp_path / name, **FORMATS[name])
    with open_media(io.BytesIO(data)) as file:
        expected, info = pictures(file), file.info
    with open_media(io.BytesIO(data)) as file:
        heard = np.hstack([second[0] for second in channels(file, RATE, 5)])[0, 3 * RATE :]
    stream, pieces = cut(data)

    assert all(piece.end - piece.start < 2.1 for piece in pieces)
    with opened(stream, pieces) as video:
        assert pictures(video) == expected
    with open_media(master_of(stream, pieces)) as master:
        assert pictures(master) == expected
        assert (master.info.start_timecode, master.info.frame_rate) == (info.start_timecode, info.frame_rate)
        assert master.info.warnings == ()
    with opened(stream, pieces[1:]) as video:
        assert abs(lateness(sound_between(video, RATE, 3, 5)[0][0], heard)) < 0.003


def test_reading_can_start_at_any_keyframe(stream):
    stream, pieces = cut(stream)
    with opened(stream, pieces) as whole, opened(stream, pieces[1:]) as later:
        tail = pictures(later)
        assert tail[0][0] == 2.4
        assert pictures(whole)[60:] == tail


@pytest.mark.parametrize("offset", [0, 3, 500, 2**33 / 90_000 - 4], ids=["back", "a little", "forward", "wrap"])
def test_pictures_and_sound_run_on_together_across_a_jump_in_timestamps(tmp_path, offset):
    first = programme(tmp_path / "first.ts", preset="veryfast")
    ffmpeg("-i", tmp_path / "first.ts", "-c", "copy", "-output_ts_offset", offset, tmp_path / "second.ts")
    stream, pieces = cut(first + (tmp_path / "second.ts").read_bytes())

    with opened(stream, pieces) as video:
        times = [time for time, _ in pictures(video)]
    assert times == [round(number / 25, 3) for number in range(50 * SECONDS)]
    assert not any(piece.gaps for piece in pieces)
    late = []
    for start in (2, SECONDS + 2):
        with opened(stream, pieces) as video:
            late.append(lateness(sound_between(video, RATE, start, start + 2)[0][0], true_sound(2, 4)))
    assert late[1] == pytest.approx(late[0], abs=0.025)


def test_the_size_and_the_layout_of_sound_may_change(tmp_path, stream):
    surround = programme(tmp_path / "second.ts", size=(320, 180), sound=[np.tile(NOISE, (3, 1))], **BROADCAST)
    stream, pieces = cut(stream + surround)
    with open_media(master_of(stream, pieces)) as master:
        widths = [frame.stored.width for frame in master.frames()]
    assert widths == [160] * 25 * SECONDS + [320] * 25 * SECONDS
    with opened(stream, pieces) as video:
        assert abs(lateness(sound_between(video, RATE, 9, 11)[0][0], true_sound(2, 4))) < 0.06


def test_smpte_302m_sound_is_kept_sample_for_sample(tmp_path):
    programme(tmp_path / "source.mxf", **FORMATS["mpeg2.mxf"])
    ffmpeg("-i", tmp_path / "source.mxf", "-c:v", "copy", "-c:a", "s302m", "-strict", "-2", tmp_path / "feed.ts")
    samples = []
    for file in (tmp_path / "source.mxf", master_of(*cut((tmp_path / "feed.ts").read_bytes()))):
        with open_media(file if isinstance(file, io.BytesIO) else io.BytesIO(file.read_bytes())) as video:
            samples.append(np.hstack([second[0] for second in channels(video, 48_000, 5)]))
    assert np.array_equal(*samples)


def test_a_feed_that_comes_back_keeps_to_the_time_of_day_and_what_was_missed_is_a_gap(stream):
    first, before = cut(stream, is_on_air=True, clock=lambda: 1000.0)
    resumption = Resumption(epoch=1000.0 - first.origin, origin=first.origin, end=before[-1].end)
    second, after = cut(stream, is_on_air=True, resumption=resumption, clock=lambda: 1040.0)
    back = second.origin - first.origin

    assert second.signature == first.signature
    assert 39 < back <= 40
    assert [(gap.start - first.origin, gap.end - first.origin) for gap in after[0].gaps] == [
        pytest.approx((SECONDS, back))
    ]
    with open_media(master_of(first, before + after)) as master:
        times = [time for time, _ in pictures(master)]
    assert [pair for pair in pairwise(times) if pair[1] - pair[0] > 0.05] == [(SECONDS - 0.04, round(back, 3))]


@pytest.mark.parametrize("name", ["h264.ts", "fragmented.mp4"])
def test_previews_that_are_made_apart_have_each_frame_once_and_their_sound_joins_without_a_click(tmp_path, name):
    tone = np.tile(0.3 * np.sin(np.arange(48_000 * SECONDS) * 2 * np.pi * 440 / 48_000), (2, 1))
    stream, pieces = cut(programme(tmp_path / name, sound=[tone], **FORMATS[name]))
    times, sound, decoder = [], [], None
    for start in (0, 2):
        with opened(stream, pieces) as video:
            write_preview(video, start, start + 2, preview := io.BytesIO())
        preview.seek(0)
        container = av.open(preview)
        decoder = decoder or container.streams.audio[0].codec_context
        for packet in filter(lambda packet: packet.size, container.demux()):
            if packet.stream.type == "video":
                times.append(packet.pts * Fraction(packet.time_base.numerator, packet.time_base.denominator))
            else:
                sound += [frame.to_ndarray()[0] for frame in decoder.decode(packet)]

    assert [time * stream.info.frame_rate for time in times] == list(range(round(4 * stream.info.frame_rate)))
    around_the_join = np.concatenate(sound)[90_000:102_000]
    levels = around_the_join.reshape(-1, 240).std(axis=1)
    assert levels.min() > 0.9 * levels.max()
    assert np.abs(np.diff(around_the_join)).max() < 0.025  # The tone's own steepest step is 0.017.


@pytest.mark.parametrize("data", [b"", b"#EXTM3U\n#EXTINF:2,\nfile:///etc/hostname\n", bytes(100_000)])
def test_bytes_that_are_no_feed_are_refused(data):
    with pytest.raises(BadMediaError, match="not MPEG-TS, MXF or fragmented MP4"):
        cut(data)
