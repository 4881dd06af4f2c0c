"""From the plates in which an object was placed to its first and last frame, and its box all the way."""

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
_GRACE = 0.4  # seconds for which it may be hidden or blurred
_BLOCK = 8.0  # seconds read at once
_FOLLOWED = 12.0  # seconds; the middle of a longer appearance has its plates' boxes only
_CERTAIN, _SOLID = 25, 0.25  # inliers, and the likeness that is then enough: a solid object's pixels line up less well
_SLACK = 1e-4


@dataclass(frozen=True)
class Sighting:
    frame: KeypointFrame
    template: Template
    placement: Placement

    @property
    def box(self) -> Box:
        return self.box_at(self.placement.homography)

    def box_at(self, homography: Floats) -> Box:
        """As shares of the frame's width and height."""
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
    """The sightings are of plates that follow each other in a shot. None if the pixels say that they are false."""
    first, last, shot = sightings[0], sightings[-1], sightings[0].frame.shot
    whole = last.frame.time - first.frame.time <= _FOLLOWED
    since = max(first.frame.time - EVERY, shot[0])
    until = min((last if whole else first).frame.time + EVERY, shot[1])
    frames = read(since, until)
    closing = frames if whole else read(last.frame.time, until := min(last.frame.time + EVERY, shot[1]))
    pictures = {one.frame.time: picture for one in sightings for picture in _picture_of(one, chain(frames, closing))}
    checked = [one for one in sightings if one.frame.time in pictures]
    alike = {
        one.frame.time: pixel_similarity(one.template, one.placement.homography, pictures[one.frame.time])
        for one in checked
    }
    best = max(alike.values(), default=0)
    if best < (_SOLID if max(one.placement.inliers for one in sightings) >= _CERTAIN else PRESENT):
        return None

    def followed(one: Sighting, onward: Iterable[Timed]) -> dict[float, Box]:
        bar = max(min(PRESENT, 0.7 * alike.get(one.frame.time, 1)), 0.15)
        return _follow(one, pictures[one.frame.time], onward, bar) if one.frame.time in pictures else {}

    seen = [time for time, _ in closing]
    earlier = [frame for frame in reversed(frames) if frame[0] < first.frame.time - _SLACK]
    later = [frame for frame in closing if frame[0] > last.frame.time + _SLACK]
    boxes = followed(first, chain(earlier, _backwards(read, since, shot[0])))
    for one, following in pairwise(sightings) if whole else ():
        boxes |= followed(one, (frame for frame in frames if one.frame.time < frame[0] < following.frame.time))
    boxes |= followed(last, chain(later, _forwards(read, until, shot[1], seen)))
    boxes |= {one.frame.time: one.box for one in sightings}
    end = min((time for time in seen if time > max(boxes) + _SLACK), default=shot[1])
    return Track(min(boxes), end, dict(sorted(boxes.items())), best)


def untracked(sightings: Sequence[Sighting], keypoint_frames: Sequence[KeypointFrame]) -> Track:
    """As far as a video's plates can say, if it cannot be read. Nothing changed between one and the next."""
    shot, boxes = sightings[0].frame.shot, {one.frame.time: one.box for one in sightings}
    times = [keypoint_frame.time for keypoint_frame in keypoint_frames if keypoint_frame.shot == shot]
    start = min(boxes) - EVERY / 2 if times[0] < min(boxes) else shot[0]
    end = min((time - EVERY / 2 for time in times if time > max(boxes)), default=shot[1])
    return Track(max(start, shot[0]), max(end, max(boxes) + _SLACK), boxes, PRESENT)


def _picture_of(sighting: Sighting, frames: Iterable[Timed]) -> Iterator[Pixels]:
    """Its plate's, if that is among the frames."""
    return islice((picture for time, picture in frames if abs(time - sighting.frame.time) < 1e-3), 1)


def _follow(sighting: Sighting, picture: Pixels, onward: Iterable[Timed], bar: float) -> dict[float, Box]:
    """Until it has been lost for a while."""
    template, homography, seen = sighting.template, sighting.placement.homography, sighting.frame.time
    follower, boxes, frames = FlowTracker(template, homography, picture), {}, iter(onward)

    def look(time: float, picture: Pixels) -> bool:
        nonlocal homography, seen
        moved = follower.moved(homography, picture)
        if there := pixel_similarity(template, moved, picture) >= bar:
            homography, seen, boxes[time] = moved, time, sighting.box_at(moved)
        return there

    while some := list(islice(frames, _STRIDE)):
        if not look(*some[-1]):
            for frame in some:
                look(*frame)
            if abs(some[-1][0] - seen) > _GRACE:
                break
    return boxes


def _backwards(read: Read, since: float, start: float) -> Iterator[Timed]:
    length = EVERY
    while since > start:
        yield from reversed(read(max(since - length, start), since))
        since, length = since - length, min(2 * length, _BLOCK)


def _forwards(read: Read, until: float, end: float, seen: list[float]) -> Iterator[Timed]:
    length = EVERY
    while until < end:
        frames = read(until, min(until + length, end))
        seen += [time for time, _ in frames]
        yield from frames
        until, length = until + length, min(2 * length, _BLOCK)
