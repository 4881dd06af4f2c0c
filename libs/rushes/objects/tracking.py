"""Tracks an object from the keypoint frames in which it was placed, to find its first and last frame and its boxes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, pairwise

import numpy as np

from rushes.objects.flow_tracker import FlowTracker
from rushes.objects.keypoint_frames import EVERY, KeypointFrame
from rushes.objects.matching import Placement, projected
from rushes.objects.template import Template
from rushes.objects.verification import PRESENT, pixel_similarity
from rushes.types.arrays import Floats, Pixels
from rushes.types.ranges import Box

Timed = tuple[float, Pixels]
Read = Callable[[float, float], list[Timed]]  # every frame of [start, end)

_STRIDE = 5  # frames; those between are looked at only where the object is lost
_MAX_LOST_SECONDS = 0.4  # for which it may be hidden or blurred
_MAX_READ_SECONDS = 8.0
_MAX_TRACKED_SECONDS = 12.0  # The middle of a longer appearance has only its keypoint frames' boxes.
_MANY_INLIERS, _SOLID_SIMILARITY = 25, 0.25  # With so many inliers this is enough: a solid object lines up less well.
_TOLERANCE_SECONDS = 1e-4


@dataclass(frozen=True)
class Sighting:
    """A template's placement in one keypoint frame."""

    frame: KeypointFrame
    template: Template
    placement: Placement

    @property
    def box(self) -> Box:
        return self.box_at(self.placement.homography)

    def box_at(self, homography: Floats) -> Box:
        """Return the object's box under a homography, as shares of the frame's width and height."""
        quad = ((projected(homography, self.template.corners) + 0.5) / (self.frame.width, self.frame.height)).clip(0, 1)
        (x, y), (width, height) = quad.min(axis=0).tolist(), np.ptp(quad, axis=0).tolist()
        return x, y, width, height


@dataclass(frozen=True)
class Track:
    start: float
    end: float
    boxes: dict[float, Box]  # by time
    pixel_similarity: float


def track(sightings: Sequence[Sighting], read: Read) -> Track | None:
    """Track an object from its sightings in consecutive keypoint frames of a shot, or return None if they are false."""
    first, last, shot = sightings[0], sightings[-1], sightings[0].frame.shot
    whole = last.frame.time - first.frame.time <= _MAX_TRACKED_SECONDS
    since = max(first.frame.time - EVERY, shot[0])
    until = min((last if whole else first).frame.time + EVERY, shot[1])
    frames = read(since, until)
    closing = frames
    if not whole:
        until = min(last.frame.time + EVERY, shot[1])
        closing = read(last.frame.time, until)
    pictures = {
        sighting.frame.time: picture
        for sighting in sightings
        for picture in _picture_of(sighting, chain(frames, closing))
    }
    checked = [sighting for sighting in sightings if sighting.frame.time in pictures]
    similarities = {
        sighting.frame.time: pixel_similarity(
            sighting.template, sighting.placement.homography, pictures[sighting.frame.time]
        )
        for sighting in checked
    }
    best = max(similarities.values(), default=0)
    if best < (
        _SOLID_SIMILARITY if max(sighting.placement.inliers for sighting in sightings) >= _MANY_INLIERS else PRESENT
    ):
        return None

    def followed(sighting: Sighting, onward: Iterable[Timed]) -> dict[float, Box]:
        threshold = max(min(PRESENT, 0.7 * similarities.get(sighting.frame.time, 1)), 0.15)
        return (
            _follow(sighting, pictures[sighting.frame.time], onward, threshold)
            if sighting.frame.time in pictures
            else {}
        )

    read_times = [time for time, _ in closing]
    earlier = [frame for frame in reversed(frames) if frame[0] < first.frame.time - _TOLERANCE_SECONDS]
    later = [frame for frame in closing if frame[0] > last.frame.time + _TOLERANCE_SECONDS]
    boxes = followed(first, chain(earlier, _backwards(read, since, shot[0])))
    for sighting, following in pairwise(sightings) if whole else ():
        boxes |= followed(
            sighting, (frame for frame in frames if sighting.frame.time < frame[0] < following.frame.time)
        )
    boxes |= followed(last, chain(later, _forwards(read, until, shot[1], read_times)))
    boxes |= {sighting.frame.time: sighting.box for sighting in sightings}
    end = min((time for time in read_times if time > max(boxes) + _TOLERANCE_SECONDS), default=shot[1])
    return Track(min(boxes), end, dict(sorted(boxes.items())), best)


def untracked(sightings: Sequence[Sighting], keypoint_frames: Sequence[KeypointFrame]) -> Track:
    """Return the track that the keypoint frames alone suggest, for a video that cannot be read."""
    shot, boxes = sightings[0].frame.shot, {sighting.frame.time: sighting.box for sighting in sightings}
    times = [keypoint_frame.time for keypoint_frame in keypoint_frames if keypoint_frame.shot == shot]
    start = min(boxes) - EVERY / 2 if times[0] < min(boxes) else shot[0]
    end = min((time - EVERY / 2 for time in times if time > max(boxes)), default=shot[1])
    return Track(max(start, shot[0]), max(end, max(boxes) + _TOLERANCE_SECONDS), boxes, PRESENT)


def _picture_of(sighting: Sighting, frames: Iterable[Timed]) -> Iterator[Pixels]:
    """Yield the picture of a sighting's keypoint frame, if that is among the frames."""
    return islice((picture for time, picture in frames if abs(time - sighting.frame.time) < 1e-3), 1)


def _follow(sighting: Sighting, picture: Pixels, onward: Iterable[Timed], threshold: float) -> dict[float, Box]:
    """Return the object's boxes in the frames `onward`, until it has been lost for a while."""
    template, homography, last_seen = sighting.template, sighting.placement.homography, sighting.frame.time
    tracker, boxes, frames = FlowTracker(template, homography, picture), {}, iter(onward)

    def look(time: float, picture: Pixels) -> bool:
        nonlocal homography, last_seen
        moved = tracker.moved(homography, picture)
        is_present = pixel_similarity(template, moved, picture) >= threshold
        if is_present:
            homography, last_seen, boxes[time] = moved, time, sighting.box_at(moved)
        return is_present

    while batch := list(islice(frames, _STRIDE)):
        if not look(*batch[-1]):
            for frame in batch:
                look(*frame)
            if abs(batch[-1][0] - last_seen) > _MAX_LOST_SECONDS:
                break
    return boxes


def _backwards(read: Read, since: float, start: float) -> Iterator[Timed]:
    length = EVERY
    while since > start:
        yield from reversed(read(max(since - length, start), since))
        since, length = since - length, min(2 * length, _MAX_READ_SECONDS)


def _forwards(read: Read, until: float, end: float, read_times: list[float]) -> Iterator[Timed]:
    length = EVERY
    while until < end:
        frames = read(until, min(until + length, end))
        read_times += [time for time, _ in frames]
        yield from frames
        until, length = until + length, min(2 * length, _MAX_READ_SECONDS)
