import io
from fractions import Fraction

import av
import pytest

from rushes.media.opening import open_media
from rushes.words.subtitles.embedded import embedded
from tests.footage import DATA

# CEA-608: load a caption that pops on, then show it at frame 25 and erase it at frame 50.
CAPTION = {1: b"\x94\x20", 2: b"\x94\x70", 3: b"He", 4: b"ll", 5: b"o!", 25: b"\x94\x2f", 50: b"\x94\x2c"}


def film(kind, subtitles="", samples=(), language="und", start=0, codec="libx264", captions=None):
    """Three seconds with B-frames. A sample is its start and length, in milliseconds, and its bytes."""
    file = io.BytesIO()
    with av.open(file, "w", kind) as container:
        pictures = container.add_stream(codec, 25, {"bf": "2"}, width=64, height=48)
        if subtitles:
            text = container.add_mux_stream(subtitles)
            text.metadata["language"], text.time_base = language, Fraction(1, 1000)
        packets = []
        for number in range(75):
            frame = av.VideoFrame(64, 48, "yuv420p")
            for plane in frame.planes:
                plane.update(bytes(plane.buffer_size))
            frame.pts = 25 * start + number
            packets += pictures.encode(frame)
        for packet in [*packets, *pictures.encode()]:
            container.mux(carrying(packet, captions.get(packet.pts - 25 * start), codec) if captions else packet)
        for time, length, data in samples:
            packet = av.Packet(data)
            packet.stream, packet.time_base, packet.duration = text, Fraction(1, 1000), length
            packet.pts = packet.dts = 1000 * start + time
            container.mux(packet)
    return file.getvalue()


def carrying(packet, pair, codec):
    """The packet with ATSC A/53 data: a pair for the first field, and one for the second."""
    data = b"GA94\x03\x42\xff\xfc" + (pair or b"\x80\x80") + b"\xfdNO\xff"
    if codec == "libx264":
        whole = b"\0\0\0\1\x06\x04" + bytes([len(data) + 3]) + b"\xb5\x00\x31" + data + b"\x80" + bytes(packet)
    else:
        whole = bytes(packet).replace(b"\0\0\1\1", b"\0\0\1\xb2" + data + b"\0\0\1\1", 1)
    new = av.Packet(whole)
    for name in ("stream", "time_base", "pts", "dts", "is_keyframe"):
        setattr(new, name, getattr(packet, name))
    return new


def read(data):
    with open_media(io.BytesIO(data)) as video:
        tracks, warnings = embedded(video)
    return [
        (t.origin, t.language, [(line.start, line.end, line.text) for line in t.annotations]) for t in tracks
    ], warnings


@pytest.mark.parametrize("start", [0, 7])
@pytest.mark.parametrize(
    ("kind", "codec", "data"),
    [
        ("matroska", "subrip", "<i>Köln</i>,\r\na < b".encode()),
        ("matroska", "webvtt", "<v Ann>Köln,\na &lt; b".encode()),
        ("matroska", "ass", r"0,0,Default,,0,0,0,,{\i1}Köln,\Na < b".encode()),
        ("mp4", "mov_text", b"\0\x0c" + "Köln,\na < b".encode() + b"\0\0\0\x0astyl\0\0"),
    ],
)
def test_a_stream_of_text_is_on_the_clock_of_the_pictures(kind, codec, data, start):
    video = film(kind, codec, [(1000, 500, data)], "ger", start)
    assert read(video) == ([("stream 1", "de", [(1, 1.5, "Köln, a < b")])], [])


def test_a_stream_that_is_not_utf_8_gives_a_warning():
    [(_, _, lines)], [warning] = read(film("matroska", "subrip", [(1000, 500, "aus Köln".encode("cp1252"))]))
    assert lines[0][2].startswith("aus K")
    assert warning.startswith("The subtitles in stream 1 have lost letters")


def test_ttml_in_mp4_is_read():
    document = b'<tt xmlns="http://www.w3.org/ns/ttml"><body><div><p begin="1s" end="2s">Hello</p></div></body></tt>'
    assert read(film("mp4", "ttml", [(0, 3000, document)])) == ([("stream 1", "", [(1, 2, "Hello")])], [])


def test_a_track_of_closed_captions_is_read():
    samples = [(40 * frame, 40, b"\xfc" + pair) for frame, pair in {0: b"\x80\x80", **CAPTION}.items()]
    assert read(film("mov", "eia_608", samples)) == ([("stream 1", "", [(1, 2, "Hello!")])], [])


@pytest.mark.parametrize(("kind", "codec"), [("mpegts", "libx264"), ("mpegts", "mpeg2video"), ("mp4", "libx264")])
def test_captions_in_the_pictures_are_read_in_the_order_shown(kind, codec):
    video = film(kind, start=5000, codec=codec, captions=CAPTION)
    assert read(video) == ([("closed captions", "", [(1, 2, "Hello!")])], [])


def test_captions_run_on_past_a_splice():
    [(_, _, lines)], _ = read(film("mpegts", start=5000, captions=CAPTION) + film("mpegts", start=9, captions=CAPTION))
    assert lines == [(1, 2, "Hello!"), (4, 5, "Hello!")]


@pytest.mark.parametrize(
    ("kind", "codec", "cause"), [("matroska", "hdmv_pgs_subtitle", "pictures"), ("mpegts", "dvb_teletext", "empty")]
)
def test_a_stream_that_cannot_be_read_gives_a_warning(kind, codec, cause):
    tracks, [warning] = read(film(kind, codec, [(1000, 500, b"\x10" + bytes(137))]))
    assert not tracks
    assert warning.startswith(f"The subtitles in stream 1 were not read, as they are {cause}")


def test_with_no_subtitles_nothing_is_decoded_and_the_end_is_not_reached():
    with open_media(io.BytesIO(film("mp4"))) as video:
        assert embedded(video) == ([], [])
        assert not video.stream.codec_context.is_open
        assert next(video.container.demux()).size


@pytest.mark.skipif(not (DATA / "films/nasa_13013.mp4").exists(), reason="the real films are not at hand")
def test_real_films_are_read():
    [(name, language, lines), _], _ = read((DATA / "films/nasa_13013.mp4").read_bytes())
    assert (name, language, len(lines)) == ("stream 2", "en", 4)
    assert lines[0] == (0.21, 4.26, "NAR: This is the optical and science segment of the Webb")
    for name in ("sample_with_srt.mkv", "sample_with_ssa_subtitles.mkv"):
        [(_, _, [(start, _, text)])], _ = read((DATA / "formats" / name).read_bytes())
        assert (start, text) == (0, "This is the first subtitle.")
