"""The film is the main picture track, and its sound and subtitles are those of its own programme."""

import io
import warnings
from fractions import Fraction
from itertools import permutations, zip_longest

import av
import numpy as np
import pytest
from av.stream import Disposition

from rushes.media.channels import channels
from rushes.media.cutting import write_clip
from rushes.media.opening import open_media
from rushes.media.proxy import write_proxy
from rushes.words.subtitles.embedded import embedded
from tests.footage import CAR, read, scene

RATE = 48_000
LARGE, SMALL = (192, 108), (96, 54)
TS_PACKET = 188  # bytes


def picture(container, size, count=25, codec="mpeg2video", pix_fmt="yuv420p"):
    """Add a picture track, and return a function that encodes it."""
    stream = container.add_stream(codec, 25, width=size[0], height=size[1], pix_fmt=pix_fmt)

    def packets():
        for number, pixels in enumerate(scene("car", count)):
            frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
            frame.pts = number
            yield from stream.encode(frame)
        yield from stream.encode()

    return packets


def tone(container, pitch):
    stream = container.add_stream("mp2", RATE, layout="stereo")
    wave = 0.5 * np.sin(2 * np.pi * pitch * np.arange(RATE) / RATE)
    frame = av.AudioFrame.from_ndarray(np.stack([wave, wave]).astype(np.float32), "fltp", "stereo")
    frame.rate, frame.pts = RATE, 0
    return lambda: [*stream.encode(frame), *stream.encode()]


def teletext(container, _):
    stream = container.add_mux_stream("dvb_teletext")
    packet = av.Packet(b"\x10" + bytes(137))
    packet.stream, packet.time_base, packet.pts, packet.dts = stream, Fraction(1, 25), 1, 1
    return lambda: [packet]


def muxed(kind, tracks, options=None):
    """Return a file of the tracks in their order. Each is a function above, with its arguments."""
    file = io.BytesIO()
    with av.open(file, "w", kind, options or {}) as container:
        encoders = [add(container, *arguments) for add, *arguments in tracks]
        packets = [packet for encode in encoders for packet in encode()]
        container.mux(sorted(packets, key=lambda packet: float(packet.dts * packet.time_base)))
    return file.getvalue()


def multiplex(*programmes):
    """Return a transport stream with a programme for each list of tracks."""
    packets = []
    for number, tracks in enumerate(programmes, 1):
        ids = {"mpegts_service_id": number, "mpegts_start_pid": 256 * number, "mpegts_pmt_start_pid": 4096 + number}
        data = muxed("mpegts", tracks, {name: str(value) for name, value in ids.items()})
        packets.append([data[start : start + TS_PACKET] for start in range(0, len(data), TS_PACKET)])
    return b"".join(packet for turn in zip_longest(*packets, fillvalue=b"") for packet in turn)


def pitch_of(samples):
    return round(np.abs(np.fft.rfft(samples, RATE)).argmax(), -2)


def pitches_heard(data):
    """Return the pitch of each stream that the transcript would be made from."""
    with open_media(io.BytesIO(data)) as video:
        return [pitch_of(samples[0]) for samples in next(channels(video, RATE, 1), [])]


def pitches_written(data, write):
    with open_media(io.BytesIO(data)) as video:
        write(video, output := io.BytesIO())
    output.seek(0)
    with av.open(output) as file:
        sounds = [np.hstack([frame.to_ndarray()[0] for frame in file.decode(track)]) for track in file.streams.audio]
    return [pitch_of(samples) for samples in sounds]


@pytest.mark.slow
@pytest.mark.parametrize("sound_first", [False, True])
@pytest.mark.parametrize("order", list(permutations(range(3))), ids=str)
def test_only_the_sound_of_the_picture_s_programme_is_heard(order, sound_first):
    programmes = [[(picture, LARGE), (tone, 500)], [(picture, SMALL), (tone, 1000)], [(tone, 2000)]]
    data = multiplex(*(programmes[number][:: -1 if sound_first else 1] for number in order))
    assert pitches_heard(data) == [500]
    assert pitches_written(data, write_proxy) == [500]
    assert pitches_written(data, lambda video, output: write_clip(video, 0.2, 0.8, output)) == [500]


def test_every_sound_track_of_the_programme_is_heard():
    data = multiplex([(tone, 1000), (picture, SMALL)], [(tone, 500), (picture, LARGE), (tone, 700)], [(tone, 2000)])
    assert pitches_heard(data) == [500, 700]


@pytest.mark.parametrize("other", [[(picture, SMALL), (tone, 1000)], [(tone, 2000)]], ids=["television", "radio"])
def test_a_silent_programme_does_not_borrow_the_sound_of_another(other):
    data = multiplex([(picture, LARGE)], other)
    assert (pitches_heard(data), pitches_written(data, write_proxy)) == ([], [])


def test_a_recording_without_its_programme_tables_keeps_its_sound():
    data = muxed("mpegts", [(picture, LARGE), (tone, 500)])
    packets = [data[start : start + TS_PACKET] for start in range(0, len(data), TS_PACKET)]
    kept = [packet for packet in packets if int.from_bytes(packet[1:3]) & 0x1FFF in (256, 257)]
    assert pitches_heard(b"".join(kept)) == [500]


@pytest.mark.parametrize(("subtitled", "plain", "count"), [(LARGE, SMALL, 1), (SMALL, LARGE, 0)])
def test_only_the_subtitles_of_the_picture_s_programme_count(subtitled, plain, count):
    data = multiplex([(picture, plain)], [(picture, subtitled), (teletext, None)])
    with open_media(io.BytesIO(data)) as video:
        _, unread = embedded(video)
    assert len(unread) == count


@pytest.mark.slow
@pytest.mark.parametrize("cover_first", [False, True])
@pytest.mark.parametrize("cover_frames", [1, 2])
@pytest.mark.parametrize("kind", ["mov", "mp4", "matroska", "avi", "mpegts", "nut"])
def test_a_larger_still_that_is_not_marked_as_a_cover_is_not_the_film(tmp_path, kind, cover_frames, cover_first):
    tracks = [(picture, SMALL), (picture, LARGE, cover_frames)]
    (tmp_path / "film").write_bytes(muxed(kind, tracks[:: -1 if cover_first else 1]))
    info, _, _ = read(tmp_path / "film")
    assert (info.height, info.duration, info.warnings) == (SMALL[1], pytest.approx(1), ())


@pytest.mark.parametrize(("small_frames", "large_frames"), [(25, 25), (25, 10), (1, 1), (1, 3)])
def test_of_tracks_that_are_alike_the_largest_is_the_film(tmp_path, small_frames, large_frames):
    (tmp_path / "film").write_bytes(muxed("matroska", [(picture, SMALL, small_frames), (picture, LARGE, large_frames)]))
    info, _, _ = read(tmp_path / "film")
    assert (info.height, info.duration) == (LARGE[1], pytest.approx(large_frames / 25))


@pytest.mark.parametrize(("disposition", "name"), [(Disposition.forced, "stream 1 (forced)"), (0, "stream 1")])
def test_a_forced_subtitle_track_says_so_in_its_name(disposition, name):
    def subtitles(container):
        stream = container.add_mux_stream("subrip")
        stream.disposition, packet = Disposition(disposition), av.Packet(b"PARIS, 1944")
        packet.stream, packet.time_base = stream, Fraction(1, 25)
        packet.pts, packet.dts, packet.duration = 1, 1, 10
        return lambda: [packet]

    with open_media(io.BytesIO(muxed("matroska", [(picture, SMALL), (subtitles,)]))) as video:
        [track], _ = embedded(video)
    assert track.origin == name


def test_reading_a_file_prints_no_warning_and_gives_plain_numbers():
    with warnings.catch_warnings(action="error"):
        info, _, _ = read(CAR)
        assert pitches_written(multiplex([(picture, LARGE), (tone, 500)]), write_proxy) == [500]
    assert (type(info.frame_rate), type(info.duration), type(info.width)) == (Fraction, float, int)


@pytest.mark.parametrize("tag", ["language", "timecode", "creation_time", "DURATION"])
def test_a_tag_that_is_not_utf8_never_reaches_what_is_stored(tag):
    def subtitles(container):
        stream = container.add_mux_stream("subrip")
        for tags in (container.metadata, stream.metadata, container.streams[0].metadata):
            tags[tag if tag == "language" else tag[:-1] + "@"] = "q@q"  # The muxer would check or replace the real tag.
        packet = av.Packet(b"Hello")
        packet.stream, packet.time_base = stream, Fraction(1, 25)
        packet.pts, packet.dts, packet.duration = 1, 1, 10
        return lambda: [packet]

    data = muxed("matroska", [(picture, SMALL), (subtitles,)], {"write_crc32": "0"})
    assert b"q@q" in data
    data = data.replace(b"q@q", b"d\xe9u").replace(tag[:-1].upper().encode() + b"@", tag.upper().encode())
    with open_media(io.BytesIO(data)) as video:
        [track], _ = embedded(video)
    with open_media(io.BytesIO(data)) as video:
        write_proxy(video, io.BytesIO())
    assert (track.origin, track.language) == ("stream 1", "")
    assert (video.info.start_timecode, video.info.recorded, video.info.warnings) == ("00:00:00:00", None, ())
