"""A tiny file for each kind that archives hold. Each has a cut at its tenth frame."""

import io
import os
from datetime import date
from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image

from tests.footage import read, scene, write
from tests.media.fields import write_fields

pytestmark = pytest.mark.slow

EDIT = np.concatenate([scene("bunny", 10), scene("car", 8)])
NTSC = Fraction(30000, 1001)
INTERLACED = {"flags": "+ildct+ilme"}
TEN = {"timecode": "10:00:00:00"}
IMX = {
    "codec": "mpeg2video",
    "size": (720, 608),
    "pix_fmt": "yuv422p",
    "options": {},
    **dict.fromkeys(["b", "minrate", "maxrate"], "30M"),
    **dict.fromkeys(["bufsize", "rc_init_occupancy"], "1200000"),
    "g": "1",
    "flags": "+ildct+low_delay",
    "aspect": "608/405",
}
XDCAM = {"codec": "mpeg2video", "size": (1920, 1080), "pix_fmt": "yuv422p", "b": "50M", "bf": "2", **INTERLACED}

# The name, how to write it, the timecode of the cut, and the size as displayed.
FORMATS = [
    ("xdcam.mxf", {**XDCAM, "tags": TEN}, "10:00:00:10", (1920, 1080)),
    (
        "dnxhd.mxf",
        {"codec": "dnxhd", "size": (1920, 1080), "pix_fmt": "yuv422p", "b": "36M", "tags": TEN},
        "10:00:00:10",
        (1920, 1080),
    ),
    (
        "prores.mov",
        {"codec": "prores_ks", "pix_fmt": "yuv422p10le", "rate": NTSC, "tags": {"timecode": "00:00:59;25"}},
        "00:01:00;07",
        (320, 180),
    ),
    ("non-drop.mov", {"rate": NTSC, "tags": {"timecode": "00:00:59:25"}}, "00:01:00:05", (320, 180)),
    ("film.mov", {"rate": Fraction(24000, 1001), "tags": {"timecode": "00:59:59:20"}}, "01:00:00:06", (320, 180)),
    ("fifty.mp4", {"rate": 50, "tags": {"timecode": "23:59:59:45"}}, "00:00:00:05", (320, 180)),
    ("pal.dv", {"codec": "dvvideo", "size": (720, 576), "aspect": "64/45", "tags": TEN}, "10:00:00:10", (1024, 576)),
    (
        "ntsc-dv.avi",
        {"codec": "dvvideo", "size": (720, 480), "pix_fmt": "yuv411p", "rate": NTSC, "aspect": "8/9"},
        "00:00:00:10",
        (640, 480),
    ),
    ("avc.ts", {"size": (1440, 1080), "aspect": "4/3", "bf": "2", **INTERLACED}, "00:00:00:10", (1920, 1080)),
    (
        "dvd.vob",
        {
            "codec": "mpeg2video",
            "size": (720, 576),
            "aspect": "16/15",
            "b": "5M",
            "bf": "2",
            "gop_timecode": "10:00:00:00",
        },
        "10:00:00:10",
        (768, 576),
    ),
    ("b-frames.mp4", {"bf": "3"}, "00:00:00:10", (320, 180)),
    ("fragments.mp4", {"bf": "3", "options": {"movflags": "frag_keyframe+empty_moov"}}, "00:00:00:10", (320, 180)),
    ("ten-bit.mkv", {"pix_fmt": "yuv422p10le", "tags": TEN}, "10:00:00:10", (320, 180)),
    ("vp9.webm", {"codec": "libvpx-vp9", "cpu-used": "8", "b": "1M", "rate": NTSC}, "00:00:00:10", (320, 180)),
    ("divx.avi", {"codec": "mpeg4", "bf": "2", "b": "2M"}, "00:00:00:10", (320, 180)),
    ("avc.mxf", {"bf": "3", "tags": TEN}, "10:00:00:10", (320, 180)),
    ("avc.mpg", {"bf": "3"}, "00:00:00:10", (320, 180)),
    ("avc.avi", {"bf": "2"}, "00:00:00:10", (320, 180)),
    ("late.mkv", {"times": range(900_000, 900_018)}, "00:00:00:10", (320, 180)),
    ("late.mp4", {"times": range(900_000, 900_018)}, "00:00:00:10", (320, 180)),
    ("wraps.ts", {"times": range(2**33 // 3600 - 5, 2**33 // 3600 + 13)}, "00:00:00:10", (320, 180)),
    ("jumps.ts", {"times": [*range(5), *range(90_005, 90_018)]}, "00:00:00:10", (320, 180)),
    (os.fsdecode(b"-i %03d 'a' \"b\" \xe9t\xe9: [1]?#.MP4.mp4"), {}, "00:00:00:10", (320, 180)),
    ("concat:a.mp4|b.mp4", {}, "00:00:00:10", (320, 180)),
]


def difference(picture, frames):
    """From the nearest of the frames."""
    shown = np.asarray(picture.resize(frames.shape[2:0:-1], Image.Resampling.BOX), int)
    return np.abs(shown - frames).mean(axis=(1, 2, 3)).min()


def check(path, timecode="00:00:00:10", size=(320, 180), rate=25, shown=EDIT):
    info, shots, pictures = read(path)
    assert [shot.start for shot in shots] + [info.duration] == pytest.approx([0, 10 / rate, 18 / rate], abs=1e-3)
    assert (info.timecode.at(shots[1].start), (info.width, info.height)) == (timecode, size)
    assert (info.frame_rate, info.warnings) == (rate, ())
    for picture, frames in zip(pictures.values(), (shown[:10], shown[10:]), strict=True):
        assert picture.width / picture.height == pytest.approx(size[0] / size[1], rel=0.01)
        assert difference(picture, frames) < 6


@pytest.mark.parametrize(("name", "how", "timecode", "size"), FORMATS, ids=[ascii(name) for name, *_ in FORMATS])
def test_the_cut_has_its_time_and_timecode_and_the_picture_its_shape(tmp_path, name, how, timecode, size):
    written = write(tmp_path / f"a.{name.rpartition('.')[2]}", EDIT, **how)
    check(written.rename(tmp_path / name), timecode, size, how.get("rate", 25))


def test_imx_loses_the_lines_above_its_picture(tmp_path):
    teletext = np.random.default_rng(0).integers(0, 2, (18, 10, 320, 1), np.uint8).repeat(3, axis=3) * 255
    path = write(tmp_path / "a.mxf", np.concatenate([teletext, EDIT], axis=1), tags=TEN, **IMX)
    check(path, "10:00:00:10", (1024, 576))


def test_an_interlaced_keyframe_shows_one_instant(tmp_path):
    first = EDIT.repeat(2, axis=1)
    woven = first.copy()
    woven[:, 1::2] = np.roll(first[:, 1::2], 40, axis=2)
    check(
        write(tmp_path / "a.ts", woven, codec="mpeg2video", b="20M", aspect="2", pix_fmt="yuv422p", **INTERLACED),
        size=(640, 360),
    )


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_a_phone_video_is_turned_upright(tmp_path, turns, mirrored):
    stored = np.ascontiguousarray(np.rot90(EDIT[:, :, ::-1] if mirrored else EDIT, -turns, (1, 2)))
    check(write(tmp_path / "a.mp4", stored, prepare=lambda stream: stream.set_display_rotation(90 * turns, mirrored)))


@pytest.mark.parametrize("transfer", ["smpte2084", "arib-std-b67"])
def test_hdr_is_tone_mapped(tmp_path, transfer):
    """Made as ITU-R BT.2408 puts SDR into HDR, but darker, so that the roll-off of highlights plays little part."""
    shown = (EDIT * 0.75).astype(np.uint8)
    to_bt2020 = [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]]
    nits = 203 * (shown / 255) ** 2.4 @ np.transpose(to_bt2020) + 1e-9
    if transfer == "smpte2084":
        power = (nits / 10000) ** (2610 / 16384)
        signal = ((3424 / 4096 + 2413 / 128 * power) / (1 + 2392 / 128 * power)) ** (2523 / 32)
    else:
        light = nits / 1000 * (nits @ [[0.2627], [0.6780], [0.0593]] / 1000) ** (-0.2 / 1.2)
        signal = np.where(light < 1 / 12, np.sqrt(3 * light), 0.17883 * np.log(abs(12 * light - 0.28467)) + 0.55991)
    tags = {"color_trc": transfer, "color_primaries": "bt2020", "pix_fmt": "yuv420p10le"}
    path = tmp_path / "a.mkv"
    write(path, (signal * 65535).astype(np.uint16), prepare=lambda s: setattr(s.codec_context, "colorspace", 9), **tags)
    check(path, shown=shown)


def test_one_stray_timestamp_moves_no_other_frame(tmp_path):
    def stamp(kind, ticks):
        return bytes(
            [
                kind | ticks >> 29 & 14 | 1,
                ticks >> 22 & 255,
                ticks >> 14 & 254 | 1,
                ticks >> 7 & 255,
                ticks << 1 & 254 | 1,
            ]
        )

    content = write(tmp_path / "a.ts", EDIT, times=range(1000, 1018)).read_bytes()
    assert content.count(stamp(0x20, 1004 * 3600)) == 1
    (tmp_path / "a.ts").write_bytes(content.replace(stamp(0x20, 1004 * 3600), stamp(0x20, 1130 * 3600)))
    check(tmp_path / "a.ts")


def test_a_timecode_track_that_counts_pairs_of_frames_is_read_as_such(tmp_path):
    content = write(
        tmp_path / "a.mxf", EDIT, rate=50, codec="mpeg2video", b="4M", tags={"timecode": "10:00:00:40"}
    ).read_bytes()
    for tag, size, value in ((b"\x15\x02\0\2", 2, 50), (b"\x15\x01\0\x08", 8, 36000 * 50 + 40)):  # base; start
        assert tag + value.to_bytes(size) in content
        content = content.replace(tag + value.to_bytes(size), tag + (value // 2).to_bytes(size))
    (tmp_path / "a.mxf").write_bytes(content)
    check(tmp_path / "a.mxf", "10:00:01:00", rate=50)

    content = write(tmp_path / "a.mov", EDIT, rate=50, tags={"timecode": "10:00:00:40"}).read_bytes()
    at = content.rindex(b"tmcd") + 24  # the length of a frame, and the frames in a second
    content = content[:at] + (2 * int.from_bytes(content[at : at + 4])).to_bytes(4) + bytes([25]) + content[at + 5 :]
    (tmp_path / "a.mov").write_bytes(content.replace((1_800_040).to_bytes(4), (900_020).to_bytes(4)))
    check(tmp_path / "a.mov", "10:00:01:00", rate=50)


@pytest.mark.parametrize(("name", "options"), [("a.ts", {"muxrate": "8000000"}), ("a.mp4", {}), ("a.h264", {})])
def test_h264_with_a_packet_for_each_field_has_one_frame_for_each_two(tmp_path, name, options):
    info, shots, _ = read(write_fields(tmp_path / name, 50, options))
    assert (info.frame_rate, info.duration, info.warnings, len(shots)) == (25, pytest.approx(2), (), 1)


@pytest.mark.parametrize(("name", "options"), [("a.mkv", {}), ("a.mp4", {}), ("a.ts", {"muxrate": "4000000"})])
def test_a_variable_rate_is_followed(tmp_path, name, options):
    info, shots, _ = read(write(tmp_path / name, EDIT, times=[*range(0, 30, 3), *range(30, 38)], options=options))
    assert ([shot.start for shot in shots], info.warnings) == ([0, 1.2], ())
    assert info.timecode.at(shots[1].start) == "00:00:01:05"


def test_an_edit_list_hides_the_frames_before_it(tmp_path):
    check(write(tmp_path / "a.mov", scene("street", 7), EDIT, times=range(-7, 18), tags=TEN), "10:00:00:10")


@pytest.mark.parametrize("codec", ["libx264", "mpeg2video"])
def test_a_recording_may_change_size_and_shape_and_start_its_clock_again(tmp_path, codec):
    parts = [
        write(tmp_path / "1.ts", scene("bunny", 30), codec=codec, b="2M"),
        write(tmp_path / "2.ts", scene("car", 30), codec=codec, b="2M", size=(480, 480), aspect="4/3"),
    ]
    (tmp_path / "a.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    info, shots, pictures = read(tmp_path / "a.ts")
    assert [(shot.start, shot.end) for shot in shots] == [(0, 1.2), (1.2, 2.4)]
    assert [picture.size for picture in pictures.values()] == [(320, 180), (640, 480)]
    assert (info.width, info.height, info.warnings) == (320, 180, ())


def test_timecode_allows_for_opening_frames_that_cannot_be_decoded(tmp_path):
    """An open group begins with two B-frames that lean on the group before."""
    how = {"codec": "mpeg2video", "b": "2M", "g": "12", "bf": "2", "sc_threshold": "1000000000"}
    whole = write(tmp_path / "whole.m2v", scene("bunny", 12), EDIT, gop_timecode="10:00:00:00", **how).read_bytes()
    with av.open(io.BytesIO(whole[whole.index(b"\0\0\1\xb3", 4) :])) as source, av.open(tmp_path / "a.ts", "w") as part:
        stream = part.add_stream_from_template(source.streams.video[0])
        shown_at = [2, 0, 1, 5, 3, 4, 8, 6, 7, 11, 9, 10, 14, 12, 13, 17, 15, 16, 19, 18]
        for number, (place, packet) in enumerate(zip(shown_at, source.demux(), strict=False)):
            packet.stream, packet.time_base, packet.pts, packet.dts = stream, Fraction(1, 25), place + 1, number
            packet.duration = 1
            part.mux(packet)
    check(tmp_path / "a.ts", "10:00:00:22")


def test_cover_art_is_not_the_video(tmp_path):
    Image.new("RGB", (1000, 1000), "red").save(cover := io.BytesIO(), "JPEG")
    with av.open(write(tmp_path / "plain.mp4", EDIT)) as plain, av.open(tmp_path / "a.mkv", "w") as file:
        stream = file.add_stream_from_template(plain.streams.video[0])
        file.add_attachment("cover.jpg", "image/jpeg", cover.getvalue())
        for packet in list(plain.demux())[:-1]:
            packet.stream = stream
            file.mux(packet)
    check(tmp_path / "a.mkv")

    # In MP4 it is a stream too, and comes first when the tags are before the tracks.
    plain = (tmp_path / "plain.mp4").read_bytes()

    def box(kind, content):
        return (8 + len(content)).to_bytes(4) + kind + content

    art = box(b"ilst", box(b"covr", box(b"data", (13).to_bytes(4) + bytes(4) + cover.getvalue())))
    tags = box(b"udta", box(b"meta", bytes(4) + box(b"hdlr", bytes(8) + b"mdirappl" + bytes(9)) + art))
    moov = plain.rindex(b"moov")
    (tmp_path / "a.mp4").write_bytes(plain[: moov - 4] + box(b"moov", tags + plain[moov + 4 :]))
    with av.open(tmp_path / "a.mp4") as file:
        assert [stream.codec_context.name for stream in file.streams] == ["mjpeg", "h264"]
    check(tmp_path / "a.mp4")


@pytest.mark.parametrize("suffix", ["mkv", "avi", "mov"])
def test_tags_need_not_be_utf8(tmp_path, suffix):
    path = write(tmp_path / f"a.{suffix}", EDIT, tags={"title": "Kxln"})
    path.write_bytes(path.read_bytes().replace(b"Kxln", "Köln".encode("latin-1")))
    check(path)


@pytest.mark.parametrize(("name", "codec"), [("a.mp4", "libx264"), ("a.mxf", "mpeg2video"), ("a.webm", "libvpx")])
def test_one_frame_is_one_shot(tmp_path, name, codec):
    info, (shot,), pictures = read(write(tmp_path / name, EDIT[:1], codec=codec, tags=TEN))
    assert (shot.start, shot.end, list(pictures), info.start_timecode) == (0, 0.04, [0], "10:00:00:00")


def test_an_iphones_date_is_the_local_day(tmp_path):
    tags = {"creation_time": "2019-05-02T04:30:00Z", "com.apple.quicktime.creationdate": "2019-05-01T21:30:00-0700"}
    info, _, _ = read(write(tmp_path / "a.mov", EDIT, tags=tags, options={"movflags": "use_metadata_tags"}))
    assert info.recorded == date(2019, 5, 1)


@pytest.mark.parametrize("name", ["a.mov", "a.mkv", "a.mxf"])
def test_the_date_comes_from_the_container(tmp_path, name):
    info, _, _ = read(write(tmp_path / name, EDIT, codec="mpeg2video", tags={"creation_time": "2019-05-01T12:00:00Z"}))
    assert info.recorded == date(2019, 5, 1)


def test_hevc_fields_that_are_stored_as_pictures_make_whole_frames(tmp_path):
    fields = np.stack([frame[line::2] for frame in scene("bunny", 25) for line in (0, 1)])
    coding = {"x265-params": "log-level=none:interlace=tff", "preset": "ultrafast"}
    info, shots, pictures = read(write(tmp_path / "a.ts", fields, rate=50, codec="libx265", **coding))
    assert (info.width, info.height, info.frame_rate, info.duration) == (320, 180, 25, pytest.approx(1, abs=0.03))
    assert (len(shots), {picture.size for picture in pictures.values()}) == (1, {(320, 180)})


@pytest.mark.parametrize("size", [(720, 486), (720, 480), (360, 270)], ids=str)
def test_interlaced_pictures_are_read_whatever_their_number_of_lines(tmp_path, size):
    edit = scene("bunny", 15), scene("car", 15)
    info, shots, _ = read(write(tmp_path / "a.ts", *edit, codec="mpeg2video", size=size, flags="+ildct+ilme", b="4M"))
    assert ((info.format.width, info.format.height), [shot.start for shot in shots]) == (size, [0, 0.6])
