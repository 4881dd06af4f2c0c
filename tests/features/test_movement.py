from functools import cache

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rushes.features.framing.global_motion import camera_motion
from rushes.features.framing.keyframes import keyframe_labels
from rushes.features.framing.movement import movements
from rushes.segment.shots import Shot, Transition, TransitionKind
from rushes.types.annotations import Annotation, Track
from rushes.types.framing import MOVEMENT_TRACK
from tests import camera, footage


@cache
def meadow():
    return footage.frames(footage.BUNNY)[60]


def filmed(move, count=8, seed=0):
    return camera.filmed(np.stack([meadow()] * count), move, seed)


def grey(picture):
    return cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)


def found(pictures, shots=None):
    """The movements in pictures that are half a second apart."""
    frames = [(number / 2, grey(picture)) for number, picture in enumerate(pictures)]
    return list(movements(frames, shots or [Shot(0, len(frames) / 2, None, (0,))]))


def labels(pictures):
    return [annotation.text for annotation in found(pictures)]


@pytest.mark.parametrize("move", camera.MOVES)
def test_each_move_is_found_under_a_logo_a_banner_and_a_crawl(move):
    assert labels(filmed(move, count=12)) == [move]


@settings(max_examples=25)
@given(st.integers(-60, 60), st.integers(-20, 20))
def test_a_shift_of_the_scene_is_measured_as_the_opposite_turn_of_the_camera(right, down):
    shift = np.array([[1.0, 0, right], [0, 1, down]])
    moved = cv2.warpAffine(meadow(), shift, (320, 180), borderMode=cv2.BORDER_REFLECT)
    assert camera_motion(grey(meadow()), grey(moved)) == pytest.approx((-right / 320, down / 180, 0), abs=0.004)


def test_somebody_who_crosses_before_a_fixed_camera_is_not_a_pan():
    crossing = footage.set_in(np.stack([meadow()] * 10), footage.poster(), range(10), x=10, y=25, scale=0.7, pace=18)
    assert labels(camera.branded(crossing)) == ["static"]


def test_nothing_is_said_when_only_the_lettering_and_one_moving_thing_can_be_seen():
    wall = np.full((10, 180, 320, 3), 120, np.uint8)
    crossing = footage.set_in(wall, footage.poster(), range(10), x=10, y=40, scale=0.5, pace=18)
    assert labels(camera.branded(crossing)) == []


def test_a_camera_that_follows_somebody_pans_though_they_stay_where_they_are():
    assert labels(footage.set_in(filmed("pan right"), footage.poster(), range(8), x=125, y=40, scale=0.45)) == [
        "pan right"
    ]


def test_a_pan_has_its_own_range_in_a_shot_that_is_then_not_static():
    pan = filmed("pan left")
    (annotation,) = found([pan[0]] * 6 + list(pan) + [pan[-1]] * 6)
    assert (annotation.text, annotation.start, annotation.end) == ("pan left", 3, 6.5)


def test_a_shot_is_not_static_if_the_picture_jumps_to_another_view():
    assert labels([meadow()] * 10 + [footage.frames(footage.BIKES)[150]] * 10) == []


def test_each_shot_is_judged_alone_and_without_its_transitions():
    dissolve = Transition(TransitionKind.DISSOLVE, 3.9, 4.6)
    pictures = [*filmed("static"), *filmed("zoom out")[:2], *filmed("tilt up")]
    annotations = found(pictures, [Shot(0, 4.2, None, (0,)), Shot(4.2, 9, dissolve, (5,))])
    assert [(each.text, each.start, each.end) for each in annotations] == [("static", 0, 4.2), ("tilt up", 5, 8.5)]


@pytest.mark.parametrize("shape", [(1, 1), (2, 320), (320, 9), (30, 30)])
def test_frames_of_any_shape_can_be_compared(shape):
    noise = np.random.default_rng(0).integers(256, size=(2, *shape), dtype=np.uint8)
    assert camera_motion(*noise) is None


def test_a_keyframe_has_the_movements_of_the_part_of_the_shot_that_it_stands_for():
    shots = [Shot(0, 20, None, (1, 8, 15)), Shot(20, 22, None, ()), Shot(22, 25, None, (23,))]
    track = Track(MOVEMENT_TRACK, (Annotation(6, 10, "pan left", score=0.8), Annotation(22, 25, "static", score=0.7)))
    by_time = dict(keyframe_labels(shots, [track]))
    assert {time: {label: score for label, score in scores.items() if score} for time, scores in by_time.items()} == {
        1: {"pan left": 0.8},
        8: {"pan left": 0.8},
        15: {},
        23: {"static": 0.7},
    }
    assert "zoom in" in by_time[15]
    assert "close-up" not in by_time[15]  # Nobody has looked.
