"""A proxy shows each frame, and plays each sound, at the time that it has in the source."""

from fractions import Fraction

import av
import numpy as np
import pytest

from rushes.media.channels import audible_tracks
from rushes.media.opening import open_media
from rushes.media.playable import obstacle
from rushes.media.proxy import write_proxy
from tests.footage import BIKES, bars, read, scene, write
from tests.soundtracks import tone

pytestmark = pytest.mark.slow

EDIT = np.concatenate([scene("bunny", 30), scene("car", 20)])
MPEG2 = {"codec": "mpeg2video", "b": "2M", "bf": "2"}


def beep(at, channels=1, only=None):
    """Two seconds of sound, silent but for a tenth of a second."""
    times = np.arange(2 * 48000) / 48000
    tone = 0.5 * np.sin(2 * np.pi * 1000 * times) * ((times >= at) & (times < at + 0.1))
    return np.stack([tone * (only in (None, channel)) for channel in range(channels)])


def proxy_of(path):
    with path.open("rb") as file, open_media(file) as video, path.with_name("proxy.mp4").open("wb") as output:
        write_proxy(video, output)
    return path.with_name("proxy.mp4")


def times(path):
    with path.open("rb") as file, open_media(file) as video:
        return [frame.time for frame in video.frames()]


def beeps(path, within=0.005):
    """When each begins, on the left and on the right."""
    with av.open(path) as file:
        frames = list(file.decode(audio=0))
    loud = np.abs(np.hstack([frame.to_ndarray() for frame in frames])) > 0.15
    onsets = [at[np.diff(at, prepend=-9999) > 2000] / 48000 + frames[0].time for at in map(np.flatnonzero, loud)]
    return [pytest.approx(list(side), abs=within) for side in onsets]


def why(path):
    with path.open("rb") as file, open_media(file) as video:
        return obstacle(video)


@pytest.mark.parametrize(
    ("name", "how"),
    [
        (
            "a.mxf",
            {**MPEG2, "size": (1440, 1080), "aspect": "4/3", "flags": "+ildct", "tags": {"timecode": "10:00:00:00"}},
        ),
        (
            "a.mov",
            {
                "codec": "prores",
                "pix_fmt": "yuv422p10le",
                "rate": Fraction(30000, 1001),
                "tags": {"timecode": "00:59:59;00"},
            },
        ),
        ("variable.mkv", {"times": [*range(0, 90, 3), *range(200, 220)]}),
        ("odd.mkv", {"pix_fmt": "yuv444p", "size": (321, 181)}),
        ("late.ts", {"times": range(900_000, 900_050)}),
        ("upright.mov", {"codec": "mpeg4", "b": "2M", "prepare": lambda stream: stream.set_display_rotation(90)}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_it_is_playable_and_has_the_source_s_times_timecode_and_shape(tmp_path, name, how):
    source = write(tmp_path / name, EDIT, **how)
    proxy = proxy_of(source)
    assert why(source)
    assert why(proxy) is None
    assert times(proxy) == pytest.approx(times(source), abs=1e-5)
    theirs, ours = read(source)[0], read(proxy)[0]
    assert (ours.duration, ours.start_timecode) == (pytest.approx(theirs.duration), theirs.start_timecode)
    assert ours.width / ours.height == pytest.approx(theirs.width / theirs.height, rel=0.01)
    assert max(ours.width, ours.height) <= 960


@pytest.mark.parametrize("size", [(720, 576), (1280, 720)], ids=["BT.601", "BT.709"])
def test_colours_survive_though_the_source_does_not_state_its_matrix(tmp_path, size):
    with av.open(proxy_of(write(tmp_path / "a.ts", bars(3), size=size))) as file:
        shown = next(file.decode(video=0)).to_ndarray(width=320, height=180, format="rgb24")
    middles = np.s_[30, 23::46]
    assert np.abs(shown[middles].astype(int) - bars(1)[0][middles]).max() < 9  # The wrong matrix is out by 30.


@pytest.mark.parametrize(
    ("name", "how", "heard"),
    [
        (
            "tracks.mxf",
            {**MPEG2, "sound": [beep(1.2), beep(0.4), beep(0.8)], "sound_codec": "pcm_s24le"},
            [[1.2], [0.4]],
        ),
        (
            "channels.mxf",
            {**MPEG2, "sound": [beep(1.2, 8, 0) + beep(0.4, 8, 2)], "sound_codec": "pcm_s16le"},
            [[1.2], []],
        ),
        ("centre.mkv", {"sound": [beep(1.2, 6, 2)], "sound_codec": "ac3"}, [[1.2], [1.2]]),
        ("mono.mov", {"sound": [beep(1.2)], "sound_codec": "pcm_s16le"}, [[1.2], [1.2]]),
        ("late.ts", {"sound": [beep(1.2, 2)], "sound_codec": "mp2", "times": range(90_000, 90_050)}, [[1.2], [1.2]]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_sound_is_stereo_and_in_step(tmp_path, name, how, heard):
    assert beeps(proxy_of(write(tmp_path / name, EDIT, **how))) == heard


@pytest.mark.parametrize("second_starts", [10, 90_000], ids=["again", "an hour on"])
def test_sound_stays_in_step_across_a_splice_and_a_new_shape_gets_bars(tmp_path, second_starts):
    how = {"sound": [beep(1.2, 2)], "sound_codec": "mp2"}
    first = write(tmp_path / "1.ts", EDIT, times=range(10, 60), **how)
    second = write(tmp_path / "2.ts", EDIT, times=range(second_starts, second_starts + 50), size=(240, 180), **how)
    (tmp_path / "a.ts").write_bytes(first.read_bytes() + second.read_bytes())
    proxy = proxy_of(tmp_path / "a.ts")
    assert beeps(proxy, within=0.02) == [[1.2, 3.2]] * 2
    with av.open(proxy) as file:
        last = list(file.decode(video=0))[-1].to_ndarray(format="rgb24")
    assert (last.shape, last[:, :36].max() < 10, last[:, 44:276].mean() > 60) == ((180, 320, 3), True, True)


def test_of_two_programmes_the_sound_is_that_of_the_picture(tmp_path):
    how = {"sound_codec": "mp2", **MPEG2}
    small = write(tmp_path / "1.ts", EDIT, size=(160, 90), sound=[beep(0.4)], options={"muxrate": "4000000"}, **how)
    other = {"muxrate": "4000000", "mpegts_service_id": "2", "mpegts_start_pid": "512", "mpegts_pmt_start_pid": "4100"}
    both = small.read_bytes(), write(tmp_path / "2.ts", EDIT, sound=[beep(1.2)], options=other, **how).read_bytes()
    (tmp_path / "a.ts").write_bytes(b"".join(one[at : at + 188] for at in range(0, len(both[1]), 188) for one in both))
    assert beeps(proxy_of(tmp_path / "a.ts")) == [[1.2], [1.2]]


def test_sound_may_outlast_a_still(tmp_path):
    with av.open(tmp_path / "a.mov", "w") as file:
        still, sound = (
            file.add_stream("png", 25, width=320, height=180, pix_fmt="rgb24"),
            file.add_stream("pcm_s16le", 48000, layout="mono"),
        )
        tone = av.AudioFrame.from_ndarray(beep(1.8).astype(np.float32), "fltp", "mono")
        tone.rate, tone.pts = 48000, 0
        file.mux([*still.encode(av.VideoFrame.from_ndarray(EDIT[0])), *still.encode(), *sound.encode(tone)])
    assert beeps(proxy_of(tmp_path / "a.mov")) == [[1.8], [1.8]]


def test_a_gap_holds_the_picture_and_moves_nothing(tmp_path):
    source = write(tmp_path / "a.ts", scene("bunny", 90), scene("car", 30), g="10")
    content = source.read_bytes()
    source.write_bytes(content[: len(content) // 3] + content[len(content) // 2 :])
    assert read(source)[0].gaps
    assert read(proxy_of(source))[1][-1].start == 3.6


@pytest.mark.parametrize(
    ("name", "how", "reason"),
    [
        ("a.mp4", {"sound": [beep(0)], "bf": "2"}, None),
        ("a.webm", {"codec": "libvpx", "cpu-used": "8"}, None),
        ("a.mov", {"sound": [beep(0)], "sound_codec": "pcm_s16le"}, "its audio is pcm_s16le, in QuickTime / MOV"),
        ("a.mkv", {"codec": "libvpx", "cpu-used": "8"}, "it is Matroska"),
        ("a.mp4", {"pix_fmt": "yuv420p10le"}, "its pixels are yuv420p10le"),
        ("a.mp4", {"flags": "+ildct"}, "it is interlaced"),
        ("a.mp4", {"color_trc": "smpte2084"}, "it is HDR"),
        ("a.mp4", {"times": range(-5, 45)}, "it has an edit list"),
        ("a.mp4", {"times": range(25, 75)}, "its clock does not start at its first frame"),
    ],
)
def test_only_what_browsers_cannot_play_truly_needs_one(tmp_path, name, how, reason):
    assert why(write(tmp_path / name, EDIT, **how)) == reason


def test_a_real_web_video_needs_none():
    assert why(BIKES) is None


@pytest.mark.parametrize(
    ("pitches", "offered"),
    [
        ([0, 0, 300, 300], [(3, 4)]),
        ([0, 0, 0, 0, 0, 300, 0, 0], [(6,)]),
        ([300, 300, 300, 300, 500, 500], [(1, 2), (5, 6)]),
        ([300, 500], [(1, 2), (1,), (2,)]),
        ([0, 0, 0, 0], [(1, 2)]),
    ],
    ids=str,
)
def test_each_track_that_has_sound_of_its_own_is_offered(tmp_path, pitches, offered):
    sound = [tone(2, pitch)[None] for pitch in pitches]
    path = write(tmp_path / "a.mxf", EDIT, sound=sound, sound_codec="pcm_s16le", **MPEG2)
    with path.open("rb") as file, open_media(file) as video:
        assert [track.channels for track in audible_tracks(video, 2)] == offered
