"""Damaged files give what can be read, at its true time, and say what is missing."""

import subprocess
import sys

import av
import numpy as np
import pytest

from rushes.errors import BadMediaError
from tests.footage import read, scene, write

pytestmark = pytest.mark.slow

EDIT = np.concatenate([scene("bunny", 90), scene("car", 30)])
KINDS = {
    "a.mp4": {"g": "10", "bf": "2", "options": {}},
    "a.mkv": {"g": "10", "bf": "2", "options": {"cluster_time_limit": "200"}},
    "a.webm": {"codec": "libvpx", "g": "10", "b": "1M", "cpu-used": "8", "options": {"cluster_time_limit": "200"}},
    "a.ts": {"g": "10", "bf": "2"},
    "mpeg2.ts": {"codec": "mpeg2video", "g": "10", "bf": "2", "b": "2M"},
    "a.mpg": {"codec": "mpeg2video", "g": "10", "bf": "2", "b": "2M"},
    "a.mxf": {"codec": "mpeg2video", "g": "10", "bf": "2", "b": "2M"},
    "a.avi": {"codec": "mpeg4", "g": "10", "b": "2M"},
    "prores.mov": {"codec": "prores", "pix_fmt": "yuv422p10le"},
}


def bytes_of(path, first, last):
    """Where some frames lie in the file, near enough."""
    with av.open(path) as file:
        packets = [packet for packet in file.demux(video=0) if packet.size]
    start, end = (next(packet.pos for packet in packets[number:] if packet.pos) for number in (first, last))
    return slice(start + 40, end + 40)


@pytest.mark.parametrize("filling", ["zeros", "noise"])
@pytest.mark.parametrize("name", KINDS)
def test_damage_in_the_middle_is_a_gap_and_moves_nothing_after_it(tmp_path, name, filling):
    path = write(tmp_path / name, EDIT, **KINDS[name])
    content, place = bytearray(path.read_bytes()), bytes_of(path, 35, 50)
    length = place.stop - place.start
    content[place] = bytes(length) if filling == "zeros" else np.random.default_rng(0).bytes(length)
    path.write_bytes(content)
    info, shots, pictures = read(path)
    (gap,) = info.gaps
    assert 30 <= round(25 * gap.start) <= 38
    assert 48 <= round(25 * gap.end) <= 64
    assert (shots[-1].start, info.duration, info.partial) == (3.6, 4.8, True)
    assert info.warnings == (
        f"Damaged frames were passed over from {info.timecode.at(gap.start)} to {info.timecode.at(gap.end)}.",
    )
    assert not [time for time in pictures if gap.start <= time < gap.end]


def test_long_damage_in_a_transport_stream_is_not_taken_for_a_splice(tmp_path):
    path = write(tmp_path / "a.ts", scene("bunny", 400), scene("car", 30), g="10")
    content, place = bytearray(path.read_bytes()), bytes_of(path, 30, 370)
    content[place] = bytes(place.stop - place.start)
    path.write_bytes(content)
    info, shots, _ = read(path)
    assert (len(info.gaps), shots[-1].start) == (1, 16)


@pytest.mark.parametrize("name", KINDS)
def test_a_file_cut_short_is_partial_with_what_could_be_read(tmp_path, name):
    path = write(tmp_path / name, EDIT, **KINDS[name])
    if name.endswith(("mp4", "mov")):  # With its index at the end, nothing of it could be read.
        with (
            av.open(path) as source,
            av.open(moved := tmp_path / f"b{path.suffix}", "w", options={"movflags": "faststart"}) as copy,
        ):
            stream = copy.add_stream_from_template(source.streams.video[0])
            for packet in list(source.demux())[:-1]:
                packet.stream = stream
                copy.mux(packet)
        path = moved
    path.write_bytes(path.read_bytes()[: bytes_of(path, 60, 61).start + 300])
    info, shots, _ = read(path)
    assert (info.partial, "cut short" in info.warnings[0]) == (True, True)
    assert 2.2 < shots[-1].end == info.duration < 2.6


@pytest.mark.parametrize(
    ("name", "how"), [("a.mkv", {}), ("a.flv", {}), ("a.dv", {"codec": "dvvideo", "size": (720, 576)})]
)
def test_a_file_cut_short_is_partial_though_its_pictures_state_no_length(tmp_path, name, how):
    path = write(tmp_path / name, EDIT[:75], **how)
    assert not read(path)[0].partial
    path.write_bytes(path.read_bytes().replace(b"DURATION", b"OVATION!")[: path.stat().st_size // 2])
    assert read(path)[0].partial


def test_a_recording_that_begins_between_keyframes_is_not_damaged(tmp_path):
    path = write(tmp_path / "a.ts", EDIT, g="10")
    path.write_bytes(path.read_bytes()[bytes_of(path, 15, 16).start - 40 :])
    info, shots, _ = read(path)
    assert (info.warnings, shots[1].start) == ((), 2.8)


def huge_h264(path):
    """A few kilobytes that would decode to 12000x12000."""
    with av.open(path, "w") as file:
        stream = file.add_stream("libx264", 25, {"preset": "ultrafast", "qp": "51"}, width=12000, height=12000)
        stream.codec_context.pix_fmt, stream.codec_context.thread_count = "gray", 1
        file.mux(stream.encode(av.VideoFrame.from_ndarray(np.zeros((12000, 12000), np.uint8), "gray")))
        file.mux(stream.encode())


@pytest.mark.parametrize("name", ["a.mp4", "a.h264", "a.y4m"])
def test_an_absurd_picture_size_is_refused_before_memory_is_spent(tmp_path, name):
    path = tmp_path / name
    if name == "a.y4m":
        path.write_bytes(b"YUV4MPEG2 W15000 H15000 F25:1 C420\nFRAME\n" + bytes(1000))
    else:
        huge_h264(path)
    with pytest.raises(BadMediaError, match="past the limit of 64 megapixels"):
        read(path)
    script = """
import contextlib, psutil, sys, threading
from rushes.media.opening import open_media
before = most = psutil.Process().memory_info().rss
def read():
    with contextlib.suppress(Exception), open(sys.argv[1], "rb") as file, open_media(file) as media:
        list(media.frames())
(reader := threading.Thread(target=read)).start()
while reader.is_alive():
    most = max(most, psutil.Process().memory_info().rss)
print(most - before)
"""
    assert int(subprocess.check_output([sys.executable, "-c", script, path])) < 80e6
