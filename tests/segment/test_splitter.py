from dataclasses import dataclass
from fractions import Fraction
from itertools import count, islice, pairwise

import av
import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rushes.segment.shots import Shot
from rushes.segment.splitter import split
from rushes.types.media import MediaInfo
from tests.footage import BIKES, BIKES_CUTS, DATA, black, dissolve, frames, read, scene


@dataclass
class Picture:
    time: float
    rgb: np.ndarray
    lost: float = 0

    def kept(self):
        return self

    def yuv(self, width, height):
        return cv2.cvtColor(cv2.resize(self.rgb, (width, height)), cv2.COLOR_RGB2YUV)


class Edit:
    """A video of frames in memory, at 25 a second."""

    def __init__(self, *parts):
        self.pictures = np.concatenate(parts)
        self.info = MediaInfo(320, 180, len(self.pictures) / 25, Fraction(25))
        self.shots = [found for found in split(self) if isinstance(found, Shot)]
        self.starts = [round(shot.start * 25) for shot in self.shots]
        self.keyframes = [round(time * 25) for shot in self.shots for time in shot.keyframes]

    def frames(self):
        return (Picture(number / 25, rgb) for number, rgb in enumerate(self.pictures))


def test_the_cuts_of_a_real_edit_are_found_to_the_frame():
    _, shots, _ = read(BIKES)
    assert [round(shot.start * 25) for shot in shots[1:]] == BIKES_CUTS
    assert {shot.transition.kind for shot in shots[1:]} == {"cut"}


@pytest.mark.parametrize("length", [6, 12, 25, 50])
def test_a_dissolve_is_a_span_with_no_keyframe_in_it(length):
    edit = Edit(dissolve(scene("bunny", 50 + length), scene("street", 50 + length), length))
    first, second = edit.shots
    assert (first.transition, second.transition.kind) == (None, "dissolve")
    assert 50 <= edit.starts[1] <= 50 + length
    assert first.keyframes
    assert second.keyframes
    assert not [frame for frame in edit.keyframes if 50 <= frame < 50 + length]


@pytest.mark.parametrize("edge", ["straight", "iris"])
def test_a_wipe_is_a_span_of_its_own_kind(edge):
    old, new = scene("bunny", 70), scene("street", 70)
    y, x = np.mgrid[-1:1:180j, -1:1:320j]
    order = (x + 1) / 2 if edge == "straight" else np.hypot(x, y) / 2**0.5
    wiped = np.where(order[..., None] < np.linspace(0, 1, 22)[1:-1, None, None, None], new[:20], old[50:])
    _, shot = Edit(old[:50], wiped, new[20:]).shots
    assert (shot.transition.kind, 25 * shot.transition.start, 25 * shot.transition.end) == (
        "wipe",
        pytest.approx(50, abs=3),
        pytest.approx(70, abs=3),
    )


def test_a_montage_of_four_frame_shots_is_cut_to_the_frame():
    edit = Edit(*(scene(name, 40)[start : start + 4] for start in (0, 20, 36) for name in ("bunny", "car", "street")))
    assert edit.starts == list(range(0, 36, 4))
    assert all(shot.keyframes for shot in edit.shots)


def test_a_caption_that_comes_and_goes_is_no_transition():
    pictures = scene("car", 90).copy()
    pictures[30:60, 125:170] = (200, 20, 20)
    for picture in pictures[30:60]:
        cv2.putText(picture, "BREAKING NEWS", (20, 158), cv2.FONT_HERSHEY_DUPLEX, 1, (255, 255, 255), 2)
    assert Edit(pictures).starts == [0]


def test_a_whip_pan_is_no_transition():
    wide = cv2.resize(scene("bunny", 1)[0], (1280, 720))[250:430]
    speeds = np.concatenate([np.ones(30), 80 * np.hanning(20) + 1, np.ones(30)]).astype(int)
    pan = [
        cv2.blur(wide, (speed // 2 + 1, 1))[:, left : left + 320]
        for speed, left in zip(speeds, speeds.cumsum(), strict=True)
    ]
    assert Edit(np.stack(pan)).starts == [0]


def test_the_detector_holds_only_a_few_seconds_however_long_the_video():
    read_so_far, pictures = [], np.concatenate([scene("bunny", 50), scene("car", 50)])

    def endless():
        for number in count():
            read_so_far.append(number)
            yield Picture(number / 25, pictures[number % 100])

    for shot in islice((found for found in split(Edit(pictures), endless()) if isinstance(found, Shot)), 12):
        assert len(read_so_far) - 25 * shot.end < 210


def test_a_fade_through_black_is_one_transition():
    edit = Edit(dissolve(scene("bunny", 60), black(20), 15), dissolve(black(20), scene("car", 60), 15))
    assert [shot.transition and shot.transition.kind for shot in edit.shots] == [None, "fade"]
    assert not [frame for frame in edit.keyframes if 45 <= frame < 85]


def test_black_is_a_shot_with_no_keyframe():
    edit = Edit(black(25), scene("bunny", 30), black(25), scene("car", 30), black(25))
    assert edit.starts == [0, 25, 55, 80, 110]
    assert [len(shot.keyframes) for shot in edit.shots] == [0, 1, 0, 1, 0]


def test_a_flash_is_neither_a_cut_nor_a_keyframe():
    pictures = scene("car", 60).copy()
    pictures[20:22] = cv2.add(pictures[20:22], np.full_like(pictures[20:22], 130))
    edit = Edit(pictures)
    assert edit.starts == [0]
    assert not {20, 21} & set(edit.keyframes)


def test_the_keyframe_is_the_sharp_frame():
    pictures = scene("car", 40).copy()
    for number in set(range(40)) - set(range(18, 28)):
        pictures[number] = cv2.GaussianBlur(pictures[number], (0, 0), 2)
    assert 18 <= Edit(pictures).keyframes[0] < 28


def test_a_long_shot_gets_more_keyframes_only_where_it_changes():
    wide = np.hstack([scene("bunny", 1)[0], frames(BIKES)[150], scene("car", 1)[0]])
    held = [0] * 250 + list(range(0, 640, 2))
    edit = Edit(np.stack([wide[:, left : left + 320] for left in held]))
    assert edit.starts == [0]
    assert len([frame for frame in edit.keyframes if frame < 250]) == 1
    assert len([frame for frame in edit.keyframes if frame >= 250]) >= 2


pieces = st.tuples(st.sampled_from(["bunny", "car", "street", "black"]), st.integers(1, 60), st.integers(0, 20))


@pytest.mark.slow
@settings(max_examples=60)
@given(st.lists(pieces, min_size=1, max_size=5))
def test_shots_tile_any_edit_and_keyframes_lie_in_their_steady_part(script):
    pictures = black(0)
    for name, length, overlap in script:
        new = black(length) if name == "black" else scene(name, length)
        overlap = min(overlap, length, len(pictures))
        pictures = dissolve(pictures, new, overlap) if overlap else np.concatenate([pictures, new])
    edit = Edit(pictures)
    assert (edit.shots[0].start, edit.shots[-1].end) == (0, edit.info.duration)
    assert all(before.end == after.start for before, after in pairwise(edit.shots))
    spans = [shot.transition for shot in edit.shots[1:]]
    for shot in edit.shots:
        assert shot.start < shot.end
        assert all(shot.start <= time < shot.end for time in shot.keyframes)
        assert not any(span.start <= time < span.end for span in spans for time in shot.keyframes)
    assert all(pictures[frame].max() > 20 for frame in edit.keyframes)
    assert edit.keyframes or pictures.mean(axis=(1, 2, 3)).max() < 40


@pytest.mark.skipif(not (DATA / "msvd").is_dir(), reason="the clip is not at hand")
@pytest.mark.parametrize("way", [1, -1])
def test_a_pan_at_either_end_of_a_take_is_no_cut(way):
    with av.open(DATA / "msvd/WWf0Z6ak3Dg_5_15.mp4") as file:
        every = [
            (frame.time, frame.to_ndarray(width=320, height=180, format="rgb24")) for frame in file.decode(video=0)
        ]
    take = np.stack([min(every, key=lambda pair: abs(pair[0] - number / 25))[1] for number in range(50)])
    assert Edit(take[::way]).starts == [0]
    assert Edit(take[::way], scene("bunny", 3)).starts == [0, 50]
