"""High-definition MPEG-2 read in a hurry, against the same file with every frame decoded."""

import numpy as np
import pytest

from rushes.media.opening import open_reel
from rushes.segment.shots import Shot
from rushes.segment.splitter import split
from tests.footage import dissolve, scene, write

MPEG2 = {"codec": "mpeg2video", "size": (1280, 720), "b": "12M", "bf": "2", "g": "12", "sc_threshold": "1000000000"}


def slow(name, count):
    return np.repeat(scene(name, count), 4, axis=0)[:count]


def read(path, hurry):
    with path.open("rb") as file, open_reel(file) as reel:
        if hurry:
            reel.hurry()
        return [(frame.time, frame.repeats, frame.yuv(64, 36)) for frame in reel.frames()], reel.facts


def shots(path):
    with path.open("rb") as file, open_reel(file) as reel:
        reel.hurry()
        return [found for found in split(reel) if isinstance(found, Shot)]


@pytest.fixture(scope="module", params=["mxf", "mov"])
def edit(request, tmp_path_factory):
    """Cuts at frames 31, 62 and 93, which lie differently between the references, and then a dissolve."""
    parts = slow("car", 31), slow("bunny", 31), slow("car", 31), dissolve(slow("street", 45), slow("bunny", 45), 15)
    path = tmp_path_factory.mktemp("edit") / f"edit.{request.param}"
    return write(path, *parts, tags={"timecode": "10:00:00:00"}, **MPEG2)


def test_every_frame_keeps_its_time_and_all_but_the_repeats_their_pictures(edit):
    (every, facts), (hurried, hurried_facts) = read(edit, hurry=False), read(edit, hurry=True)
    assert hurried_facts == facts
    assert [time for time, *_ in hurried] == [time for time, *_ in every]
    assert sum(repeats for _, repeats, _ in hurried) > len(every) / 4
    for (_, _, true), (_, repeats, given) in zip(every, hurried, strict=True):
        assert np.abs(given.astype(int) - true).mean() <= (5 if repeats else 0)


def test_cuts_are_still_found_to_the_frame_and_no_keyframe_is_a_repeat(edit):
    found = shots(edit)
    assert [round(shot.start * 25) for shot in found] == [0, 31, 62, 93, pytest.approx(130, abs=2)]
    assert found[-1].transition.kind == "dissolve"
    repeats = {time for time, repeats, _ in read(edit, hurry=True)[0] if repeats}
    assert repeats.isdisjoint(time for shot in found for time in shot.keyframes)


def test_a_small_jump_in_a_still_picture_is_shown_on_its_own_frame(tmp_path):
    still = np.repeat(scene("car", 1), 40, axis=0)
    still[19:, 60:100, 140:180] //= 2
    pictures = [picture for *_, picture in read(write(tmp_path / "jump.mxf", still, **MPEG2), hurry=True)[0]]
    assert np.abs(np.diff(np.array(pictures, int), axis=0)).sum(axis=(1, 2, 3)).argmax() == 18


def test_a_stretch_that_is_lost_is_the_same_gap(edit, tmp_path):
    data = bytearray(edit.read_bytes())
    middle, length = len(data) // 2, len(data) // 10
    data[middle : middle + length] = bytes(length)
    (damaged := tmp_path / edit.name).write_bytes(data)
    (gap,), (hurried_gap,) = (read(damaged, hurry)[1].gaps for hurry in (False, True))
    assert (hurried_gap.start, hurried_gap.end) == pytest.approx((gap.start, gap.end), abs=0.13)


@pytest.mark.parametrize("count", [40, 41, 42])
def test_a_movie_that_was_trimmed_by_its_edit_list_ends_on_the_same_frames(tmp_path, count):
    data = bytearray(write(path := tmp_path / "trimmed.mov", slow("bunny", 60), **MPEG2).read_bytes())
    duration = data.rindex(b"elst") + 12
    data[duration : duration + 4] = (40 * count).to_bytes(4)  # milliseconds
    path.write_bytes(data)
    times, facts = read(path, hurry=True)
    assert [round(25 * time, 3) for time, *_ in times] == list(range(count))
    assert facts.duration == pytest.approx(count / 25)
