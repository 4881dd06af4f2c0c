"""Names the camera's movements in each shot, from a few frames a second. Where it is unsure, it says nothing."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, zip_longest

import numpy as np

from rushes.features.framing.global_motion import CameraMotion, camera_motion
from rushes.segment.shots import Shot
from rushes.types.annotations import Annotation
from rushes.types.arrays import Pixels
from rushes.types.framing import Movement
from rushes.types.ranges import TimeRange, range_at

# Each movement's axis among the fields of CameraMotion, and its sign. Distances below are in those fields' units.
_DIRECTIONS = {
    Movement.PAN_RIGHT: (0, 1),
    Movement.PAN_LEFT: (0, -1),
    Movement.TILT_UP: (1, 1),
    Movement.TILT_DOWN: (1, -1),
    Movement.ZOOM_IN: (2, 1),
    Movement.ZOOM_OUT: (2, -1),
}
_MIN_SPEEDS = (0.01, 0.015, 0.005)  # for each axis, in a second
_MIN_TRAVELS = (0.08, 0.12, 0.06)  # for each axis
_MIN_STEPS = 2
_MIN_SHARE_OF_MAIN_AXIS = 0.6  # A zoom into a corner shifts the middle by half as much as it magnifies.
_MIN_MEASURED_SHARE = 0.7  # of a shot's steps, before anything is said of the whole shot
_MAX_STATIC_TRAVEL = 0.015
_MIN_HANDHELD_STEPS = 5
_MIN_SHAKE = 0.004  # the usual change from one step's motion to the next's
_MIN_REVERSING_SHARE = 0.3  # of steps, across and down alike


@dataclass(frozen=True)
class _Step:
    """The time from one frame to the next."""

    start: float
    end: float
    motion: CameraMotion | None  # None if it could not be measured


def movements(frames: Iterable[tuple[float, Pixels]], shots: Sequence[Shot]) -> Iterator[Annotation]:
    """Yield the camera's movements in order of start, given a video's timed grey frames and its shots.

    A pan, a tilt or a zoom has its own range within a shot. "static" and "handheld" are said of whole shots.
    """
    shots_by_range = dict(_steady_ranges(shots))
    ranges = list(shots_by_range)
    for steady_range, shot_frames in groupby(frames, lambda frame: range_at(ranges, frame[0])):
        if steady_range is None:
            continue
        yield from _of_shot(shot_frames, shots_by_range[steady_range])


def _steady_ranges(shots: Sequence[Shot]) -> Iterator[tuple[TimeRange, Shot]]:
    """Yield each shot that has a picture, with its range less the transitions at its ends."""
    for shot, following in zip_longest(shots, shots[1:]):
        start = shot.transition.end if shot.transition else shot.start
        end = following.transition.start if following and following.transition else shot.end
        if shot.keyframes and start < end:
            yield (start, end), shot


def _of_shot(frames: Iterator[tuple[float, Pixels]], shot: Shot) -> list[Annotation]:
    start, first = next(frames)
    last = first
    steps = []
    for end, frame in frames:
        steps.append(_Step(start, end, camera_motion(last, frame)))
        start, last = end, frame

    if sweeps := [sweep for movement in _DIRECTIONS for sweep in _sweeps(steps, movement)]:
        return sorted(sweeps, key=lambda sweep: sweep.start)
    motions = [step.motion for step in steps if step.motion]
    if len(motions) < max(_MIN_STEPS, _MIN_MEASURED_SHARE * len(steps)):
        return []
    score = _score(len(motions) ** 2 / len(steps) / _MIN_STEPS)
    if _stays_put(motions):
        # A step that could not be measured may hide a whip pan, unless the shot ends as it began.
        is_proven = len(motions) == len(steps) or _stays_put([camera_motion(first, last)])
        return [Annotation(shot.start, shot.end, Movement.STATIC.value, score=score)] if is_proven else []
    return [Annotation(shot.start, shot.end, Movement.HANDHELD.value, score=score)] if _shakes(motions) else []


def _stays_put(motions: Sequence[CameraMotion | None]) -> bool:
    """Return whether each of some motions is known, and they never take the camera far."""
    if None in motions:
        return False
    path = np.cumsum([CameraMotion(), *filter(None, motions)], axis=0)
    return bool(np.ptp(path, axis=0).max() <= _MAX_STATIC_TRAVEL)


def _sweeps(steps: Sequence[_Step], movement: Movement) -> Iterator[Annotation]:
    """Yield the ranges in which the camera goes far in one direction, and not much further in any other."""
    axis, sign = _DIRECTIONS[movement]
    for run in _runs(steps, axis, sign):
        travels = np.abs(np.sum([step.motion for step in run if step.motion], axis=0))
        is_far = len(run) >= _MIN_STEPS and travels[axis] >= _MIN_TRAVELS[axis]
        if is_far and travels[axis] >= _MIN_SHARE_OF_MAIN_AXIS * travels.max():
            yield Annotation(
                run[0].start, run[-1].end, movement.value, score=_score(travels[axis] / _MIN_TRAVELS[axis])
            )


def _runs(steps: Sequence[_Step], axis: int, sign: int) -> Iterator[list[_Step]]:
    """Yield the runs of steps that go one way along an axis. One step that was not measured does not end a run."""
    run: list[_Step] = []
    for previous, step in zip([None, *steps], steps, strict=False):
        if step.motion is None and previous and previous.motion:
            continue
        if step.motion and sign * step.motion[axis] >= _MIN_SPEEDS[axis] * (step.end - step.start):
            run.append(step)
        elif run:
            yield run
            run = []
    if run:
        yield run


def _shakes(motions: Sequence[CameraMotion]) -> bool:
    """Return whether the camera keeps changing direction, both across and down."""
    if len(motions) < _MIN_HANDHELD_STEPS:
        return False
    turns = np.array([(motion.right, motion.up) for motion in motions])
    reversing_share = np.mean(turns[1:] * turns[:-1] < 0, axis=0).min()
    shake = np.median(np.linalg.norm(np.diff(turns, axis=0), axis=1))
    return bool(reversing_share >= _MIN_REVERSING_SHARE and shake >= _MIN_SHAKE)


def _score(evidence: float) -> float:
    """Return a score from a half to 1, for evidence that is this many times the least that would do."""
    return round(0.5 + math.atan(evidence) / math.pi, 3)
