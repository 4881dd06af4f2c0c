"""The date is the day on the wall where it was shot, from the most trusted place that has one."""

import time
from datetime import date

import av
import pytest

from rushes.media.opening import open_media
from rushes.media.raw_header import RawHeader
from rushes.media.recording_date import recording_date
from rushes.types.dates import DateSource
from tests.footage import black, scene, write

CAMERA, HEADER = DateSource.CAMERA, DateSource.HEADER
LATE = "2019-06-01T23:30:00.000000Z"
NO_HEADER = RawHeader(None, is_webm=False)


@pytest.fixture(autouse=True)
def in_london(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "GMT0BST,M3.5.0/1,M10.5.0")
        time.tzset()
        yield
    time.tzset()


def dated(path):
    with path.open("rb") as file, open_media(file) as video:
        next(video.frames())
        return video.info.recorded, video.info.date_source


@pytest.mark.parametrize(
    ("tags", "day", "source"),
    [
        ({}, 2, HEADER),  # half past midnight, in summer time
        ({"com.apple.quicktime.creationdate": "2019-06-01T16:30:00-0700"}, 1, CAMERA),
        ({"com.android.utc_offset": "-0400"}, 1, HEADER),
        ({"location": "+34.0522-118.2437/"}, 1, HEADER),
        ({"location": "+53.3498-006.2603/"}, 2, HEADER),  # Dublin's clocks are London's, whatever its sun says.
    ],
)
def test_a_phones_time_is_taken_to_where_the_phone_was(tags, day, source):
    assert recording_date({"creation_time": LATE} | tags, NO_HEADER, "hevc", []) == (date(2019, 6, day), source)


@pytest.mark.parametrize("text", ["1970-01-01T00:00:00Z", "1904-01-01T00:00:00Z", "0000-00-00 00:00:00", "soon", ""])
def test_a_clock_that_was_never_set_gives_no_date(text):
    assert recording_date({"creation_time": text, "date": text}, NO_HEADER, "h264", [])[0] is None


@pytest.mark.parametrize(("name", "how"), [("a.mxf", {"codec": "mpeg2video"}), ("a.mov", {}), ("a.mkv", {})])
def test_a_header_gives_its_day(tmp_path, name, how):
    path = write(tmp_path / name, black(3), tags={"creation_time": "2019-06-01T12:00:00Z"}, **how)
    assert dated(path) == (date(2019, 6, 1), HEADER)


def test_a_dv_tapes_own_date_wins_over_the_day_of_its_capture(tmp_path):
    tape = write(
        tmp_path / "a.dv", black(3), codec="dvvideo", size=(720, 576), tags={"creation_time": "1998-12-24 10:00:00"}
    )
    assert dated(tape) == (date(1998, 12, 24), CAMERA)
    first_frame = memoryview(tape.read_bytes())
    assert recording_date({"creation_time": LATE}, NO_HEADER, "dvvideo", [first_frame]) == (date(1998, 12, 24), CAMERA)


def test_avchd_has_its_date_in_its_pictures(tmp_path):
    entries = bytes([2, 0x18, 0x02, 0x20, 0x11, 0x09, 0x19, 0x30, 0x23, 0x59, 0x59])
    message = bytes.fromhex("17ee8c60f84d11d98cd60800200c9a66") + b"MDPM" + entries
    unit = b"\0\0\0\1\6\5" + bytes([len(message)]) + message + b"\x80"
    with av.open(write(tmp_path / "plain.ts", scene("car", 10))) as plain, av.open(tmp_path / "a.m2ts", "w") as card:
        stream = card.add_stream_from_template(plain.streams.video[0])
        for packet in (packet for packet in plain.demux() if packet.size):
            marked = av.Packet(unit + bytes(packet))
            marked.pts, marked.dts, marked.time_base, marked.stream = packet.pts, packet.dts, packet.time_base, stream
            card.mux(marked)
    assert dated(tmp_path / "a.m2ts") == (date(2011, 9, 30), CAMERA)
