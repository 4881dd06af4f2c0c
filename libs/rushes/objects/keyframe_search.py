"""Looks for an object in a video's stored keyframes, which need no master and no decoding."""

from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from rushes.objects.keypoint_frames import EVERY, KeypointFrame
from rushes.objects.matching import Placement
from rushes.objects.sighting import TOLERANCE_SECONDS, Sighting, Track, is_same_place
from rushes.segment.shots import Shot
from rushes.types.arrays import Pixels

ReadKeyframe = Callable[[float], Pixels | None]  # the frame that is stored for a time, if any is

_MAX_MISSES = 8  # keyframes in a row

# With no pixels to check, a sighting needs more inliers than the letters of an unrelated caption give. Fewer will do if
# they are a good share of the keypoints there.
_SURE_INLIERS, _MIN_INLIERS, _MIN_INLIER_SHARE = 15, 9, 0.3
_STILL_THERE = 0.4  # the agreement with a keyframe that shows whatever was matched, be it the object or not


def expected_sightings(tracks: Sequence[Track], shots: Sequence[Shot], read: ReadKeyframe) -> Iterator[Sighting]:
    """Yield the keyframes, outside a video's tracks, that show the object where one of those has it standing still.

    A station's logo keeps its place from shot to shot. In many it is too faint, or the picture too busy, for it to be
    among the strongest keypoints.
    """
    keyframes = [(time, shot) for shot in shots for time in shot.keyframes]
    times = np.array([time for time, _ in keyframes]) + TOLERANCE_SECONDS

    def numbers_in(track: Track) -> range:
        return range(*np.searchsorted(times, (track.start, track.end)))

    taken = {number for track in tracks for number in numbers_in(track)}
    for place in _by_place(tracks):
        model, tried = place[0].best, set()
        waiting = deque(edge for track in place for edge in (numbers_in(track).start, numbers_in(track).stop - 1))
        while waiting:
            shown = waiting.popleft()
            for number in range(max(shown - _MAX_MISSES, 0), min(shown + _MAX_MISSES + 1, len(keyframes))):
                if number in taken or number in tried:
                    continue
                tried.add(number)
                time, shot = keyframes[number]
                picture = read(time)
                if picture is None:
                    continue
                frame = replace(model.frame, time=time, shot=(shot.start, shot.end), rows=(0, 0))
                sighting = replace(model, frame=frame, is_expected=True).compared(picture)
                if sighting.is_confirmed:
                    taken.add(number)
                    waiting.append(number)
                    yield sighting


def _by_place(tracks: Sequence[Track]) -> list[list[Track]]:
    """Return the tracks that stand still, grouped by their place, with each group's best first."""
    places: list[list[Track]] = []
    for track in sorted(tracks, key=lambda track: -track.score):
        if not track.stays_in_place:
            continue
        same = next((place for place in places if is_same_place(place[0].best.box, track.best.box)), None)
        if same is None:
            places.append([track])
        else:
            same.append(track)
    return places


def rough_tracks(
    sightings: Sequence[Sighting], keypoint_frames: Sequence[KeypointFrame], shot: Shot, read: ReadKeyframe
) -> list[Track]:
    """Return the tracks through a shot's sightings, for a video that cannot be read. Ends are good to a second.

    Each sighting is compared with its own frame if that is stored, and else with the keyframe on each side of it. If
    the object has moved by then, or is not there yet, the sighting stands only if its keypoints are beyond chance.
    """
    compared = [_compared_with_keyframes(sighting, shot, read) for sighting in sightings]
    confirmed = [sighting for sighting in compared if sighting.is_confirmed]
    times = [frame.time for frame in keypoint_frames if frame.shot == (shot.start, shot.end)]

    def stands(sighting: Sighting) -> bool:
        if sighting.agreement:
            return sighting.is_confirmed
        return _is_beyond_chance(sighting.placement) or any(
            is_same_place(other.box, sighting.box) for other in confirmed
        )

    return [_rough_track(list(group), times) for is_standing, group in groupby(compared, stands) if is_standing]


def _is_beyond_chance(placement: Placement) -> bool:
    return placement.inliers >= (_MIN_INLIERS if placement.inlier_share >= _MIN_INLIER_SHARE else _SURE_INLIERS)


def _compared_with_keyframes(sighting: Sighting, shot: Shot, read: ReadKeyframe) -> Sighting:
    """Return a sighting with its agreement, if a keyframe confirms or refutes it."""
    if sighting.agreement:
        return sighting
    own_picture = read(sighting.time)  # A keyframe, or the picture of an earlier search's hit
    if own_picture is not None:
        return sighting.compared(own_picture)
    after = bisect_left(shot.keyframes, sighting.time)
    nearby = sorted(shot.keyframes[max(after - 1, 0) : after + 1], key=lambda time: abs(time - sighting.time))
    for time in nearby:
        picture = read(time)
        if picture is None:
            continue
        compared = sighting.compared(picture)
        if compared.is_confirmed:
            return replace(sighting, agreement=compared.agreement)
        is_still_there = compared.agreement is not None and compared.agreement.whole >= _STILL_THERE
        if is_still_there and sighting.placement.inliers < _SURE_INLIERS:
            return compared
    return sighting


def _rough_track(sightings: Sequence[Sighting], keypoint_times: Sequence[float]) -> Track:
    (shot_start, shot_end), first, last = sightings[0].frame.shot, sightings[0].time, sightings[-1].time
    start = first - EVERY / 2 if any(time < first for time in keypoint_times) else shot_start
    end = min((time - EVERY / 2 for time in keypoint_times if time > last), default=shot_end)
    boxes = {sighting.time: sighting.box for sighting in sightings}
    best = max(sightings, key=lambda sighting: sighting.score)
    return Track(max(start, shot_start), max(end, last + 2 * TOLERANCE_SECONDS), boxes, best, best.score)
