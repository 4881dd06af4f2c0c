"""A card gives one video for each recorded clip, whichever of its files is named."""

from datetime import date

import numpy as np
import pytest

from rushes.filenames.media import walk
from rushes.media.channels import channels
from rushes.media.opening import open_recording
from rushes.store.cards import clip_of
from rushes.store.cards.clip import MISSING_PART
from rushes.store.files import LocalFile
from tests.cards import MPEG2, avchd_playlist, p2_clip, put, sony_xml
from tests.footage import scene, write
from tests.soundtracks import tone

FIRST, SECOND = scene("bunny", 25), scene("car", 25)


def clips_in(folder):
    """What indexing the folder would take in: each clip by its path, and None for any other file."""
    found = {}
    for path in walk(folder, print):
        clip = clip_of(LocalFile(path))
        found[(clip.file.path if clip else str(path)).removeprefix(f"{folder}/")] = clip
    return found


def only_clip(folder):
    (clip,) = clips_in(folder).values()
    return clip


def frame_times(clip):
    with open_recording(clip.file) as video:
        return [frame.time for frame in video.frames()]


def pitches(clip):
    """For each second, the pitch of each channel, or 0 if it is silent."""
    with open_recording(clip.file) as video:
        seconds = [np.vstack(tracks) for tracks in channels(video, 8000, 2)]
    return [[int(np.abs(np.fft.rfft(row)).argmax()) if row.std() > 0.01 else 0 for row in rows] for rows in seconds]


def assert_two_seconds_without_a_seam(clip):
    assert frame_times(clip) == pytest.approx(np.arange(50) / 25, abs=1e-6)


@pytest.mark.parametrize("second_card", ["A012", "A013"])
def test_a_p2_shot_is_joined_from_its_parts_and_its_channels(tmp_path, second_card):
    p2_clip(tmp_path / "A012", "0001AB", FIRST, [tone(1, 300), tone(1, 500)], title="Harbour", after="0002CD")
    p2_clip(tmp_path / second_card, "0002CD", SECOND, [tone(1, 700), tone(1, 900)], before="0001AB")

    clip = only_clip(tmp_path)
    assert_two_seconds_without_a_seam(clip)
    assert pitches(clip) == [[300, 500], [700, 900]]
    assert clip.details.recorded == date(2019, 6, 1)  # It was 2 June in Greenwich.
    assert clip.details.metadata.title == "Harbour"
    assert clip.details.metadata.fields == {"Clip": "0001AB", "Reel": "A012", "Camera": "AJ-PX270"}


def test_a_p2_clip_says_what_its_card_lacks_and_its_channels_keep_their_places(tmp_path):
    p2_clip(tmp_path, "0001AB", FIRST, [tone(1, 300), tone(1, 500)], after="0002CD")
    assert only_clip(tmp_path).file.layout.warnings == (MISSING_PART,)

    p2_clip(tmp_path, "0002CD", SECOND, [tone(1, 700), tone(1, 900)], before="0001AB")
    (tmp_path / "CONTENTS/AUDIO/0001AB00.MXF").unlink()
    clip = only_clip(tmp_path)
    assert ["sound files are missing" in warning for warning in clip.file.layout.warnings] == [True]
    assert pitches(clip) == [[0, 500], [700, 900]]


def test_a_card_in_small_letters_with_damaged_metadata_is_still_one_clip(tmp_path):
    p2_clip(tmp_path, "0001AB", FIRST, [tone(1, 300)])
    put(tmp_path / "CONTENTS/CLIP/0001AB.XML", "<P2Main><ClipCon")
    for path in sorted(tmp_path.rglob("*"), reverse=True):
        path.rename(path.with_name(path.name.lower()))
    clip = only_clip(tmp_path)
    assert (pitches(clip)[0][0], clip.details.recorded) == (300, None)


@pytest.mark.parametrize(("root", "suffix"), [("PRIVATE/M4ROOT", "MP4"), ("XDROOT", "MXF")])
def test_sonys_proxies_and_thumbnails_are_no_further_videos(tmp_path, root, suffix):
    folder = tmp_path / "Card 7" / root
    for name in ("C0001", "C0002"):
        put(folder / f"CLIP/{name}.{suffix}")
        put(folder / f"SUB/{name}S03.MP4")
        put(folder / f"THMBNL/{name}T01.JPG")
        sony_xml(folder / f"CLIP/{name}M01.XML")
    put(tmp_path / "Card 7/DCIM/DSC0001.JPG")

    clips = clips_in(tmp_path / "Card 7")
    assert list(clips) == ["DCIM/DSC0001.JPG", f"{root}/CLIP/C0001.{suffix}", f"{root}/CLIP/C0002.{suffix}"]
    details = clips[f"{root}/CLIP/C0002.{suffix}"].details
    assert details.recorded == date(2021, 12, 31)
    assert details.metadata.fields == {"Clip": "C0002", "Reel": "Card 7", "Camera": "ILCE-7SM3"}


def test_the_parts_of_an_xdcam_ex_clip_are_joined(tmp_path):
    for number, pictures in enumerate([FIRST, SECOND], 1):
        name = f"831_0042_{number:02}"
        write(tmp_path / f"BPAV/CLPR/{name}/{name}.MP4", pictures, sound=[tone(1, 400 * number)[None]])
        sony_xml(tmp_path / f"BPAV/CLPR/{name}/{name}M01.XML")
    clip = only_clip(tmp_path)
    assert_two_seconds_without_a_seam(clip)
    assert ([second[0] for second in pitches(clip)], clip.details.metadata.title) == ([400, 800], "831_0042")


def test_the_parts_of_a_canon_xf_clip_are_joined_and_a_gap_is_named(tmp_path):
    folder = tmp_path / "CONTENTS/CLIPS001/AA0007"
    write(folder / "AA000701.MXF", FIRST, **MPEG2)
    write(folder / "AA000702.MXF", SECOND, **MPEG2)
    put(folder / "AA0007.XML", "<ClipContent><CreationDate>2014-03-09T08:00:00+09:00</CreationDate></ClipContent>")
    clip = only_clip(tmp_path)
    assert_two_seconds_without_a_seam(clip)
    assert (clip.details.recorded, clip.file.layout.warnings) == (date(2014, 3, 9), ())

    (folder / "AA000701.MXF").unlink()
    assert only_clip(tmp_path).file.layout.warnings == (MISSING_PART,)


def test_an_avchd_recording_is_joined_as_its_playlist_says(tmp_path):
    root = tmp_path / "PRIVATE/AVCHD/BDMV"
    stream = write(tmp_path / "whole.m2ts", FIRST, SECOND)
    data, cut = stream.read_bytes(), 192 * (stream.stat().st_size // 400)
    stream.unlink()
    for name, piece in {"00000": data[:cut], "00001": data[cut:], "00002": data}.items():
        put(root / f"STREAM/{name}.MTS", piece)
    avchd_playlist(root / "PLAYLIST/00000.MPL", ("00000", False), ("00001", True), ("00002", False))

    clips = clips_in(root)
    assert list(clips) == ["STREAM/00000.MTS", "STREAM/00002.MTS"]
    assert_two_seconds_without_a_seam(clips["STREAM/00000.MTS"])


def test_folders_that_only_look_like_a_cards_are_left_alone(tmp_path):
    for path in ("clip/a.mp4", "clip/b.mp4", "CONTENTS/AUDIO/interview01.mp4", "sub/trailerS01.mp4"):
        put(tmp_path / path)
    assert list(clips_in(tmp_path).values()) == [None] * 4
