"""Tracks an object from the frames in which it was placed, to find its first and last frame and its boxes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, groupby, islice, pairwise
from typing import Protocol, Self

from rushes.objects.flow_tracker import FlowTracker
from rushes.objects.keypoint_frames import EVERY
from rushes.objects.sighting import TOLERANCE_SECONDS, Sighting, Timed, Track, is_same_size
from rushes.objects.verification import Verifier
from rushes.types.arrays import Pixels
from rushes.types.ranges import Box


class Read(Protocol):
    def __call__(self, start: float, end: float, shown: float | None = None) -> list[Timed]:
        """Return every frame of `[start, end)`. The one at `shown` is likely to be wanted as a hit's picture."""


_STRIDE = 5  # frames; those between are looked at only where the object is lost
_MAX_LOST_SECONDS = 0.4  # for which it may be hidden or blurred
_MAX_READ_SECONDS = 8.0
_MAX_TRACKED_SECONDS = 12.0  # The middle of a longer appearance has only its keypoint frames' boxes.

# Shares of the agreement that an object had where it was confirmed: with the first it has not moved, under the second
# it may have become another, and under the third it is lost.
_UNMOVED_SHARE, _CHANGED_SHARE, _LOST_SHARE = 0.98, 0.8, 0.5
_MIN_MOVING_GAIN = 0.1  # in agreement, from following the flow


@dataclass(frozen=True)
class _Excerpt:
    """The frames that were read round some sightings."""

    start: float
    end: float
    frames: list[Timed]

    @classmethod
    def around(cls, sightings: Sequence[Sighting], read: Read) -> Self:
        first, last = sightings[0], sightings[-1]
        start, end = max(first.time - EVERY, first.frame.shot[0]), min(last.time + EVERY, last.frame.shot[1])
        return cls(start, end, read(start, end, _strongest(sightings).time))

    def picture(self, sighting: Sighting) -> Pixels | None:
        return next((picture for time, picture in self.frames if abs(time - sighting.time) < 1e-3), None)

    def compared(self, sighting: Sighting) -> Sighting:
        """Return a sighting as these frames judge it. If its own is missing, it cannot be followed from there."""
        picture = self.picture(sighting)
        return replace(sighting, agreement=None) if picture is None else sighting.compared(picture)

    def between(self, start: float, end: float) -> list[Timed]:
        return [frame for frame in self.frames if start + TOLERANCE_SECONDS < frame[0] < end - TOLERANCE_SECONDS]


def tracks(sightings: Sequence[Sighting], read: Read, known: Sequence[Track] = ()) -> list[Track]:
    """Return the tracks through those sightings, in consecutive keypoint frames of a shot, that the pixels confirm.

    A sighting that one of the `known` tracks covers is passed over, so that no appearance is followed twice.
    """
    new: list[Track] = []

    def is_new(sighting: Sighting) -> bool:
        return not any(track.covers(sighting.time) for track in chain(known, new))

    def add_short(run: Sequence[Sighting]) -> None:
        excerpt = _Excerpt.around(run, read)
        compared = _supported([excerpt.compared(sighting) for sighting in run])
        for is_confirmed, group in groupby(compared, lambda sighting: sighting.is_confirmed):
            confirmed = list(filter(is_new, group))
            if is_confirmed and confirmed:
                new.append(_track(confirmed, excerpt, excerpt, read))

    def add_long(run: Sequence[Sighting]) -> None:
        opening, closing = (_Excerpt.around([end], read) for end in (run[0], run[-1]))
        first, last = opening.compared(run[0]), closing.compared(run[-1])
        if first.is_confirmed and last.is_confirmed:
            new.append(_track([first, *run[1:-1], last], opening, closing, read))
            return
        for end, excerpt in ((first, opening), (last, closing)):
            if end.is_confirmed and is_new(end):
                new.append(_track([end], excerpt, excerpt, read))
        strongest = _strongest(run)
        if run[0].time < strongest.time < run[-1].time and is_new(strongest):
            add_short([strongest])

    for steady in _split_at_jumps(sightings) if _is_long(sightings) else [sightings]:
        run = list(filter(is_new, steady))
        if run:
            (add_long if _is_long(run) else add_short)(run)
    return new


def _supported(sightings: Sequence[Sighting]) -> list[Sighting]:
    """Return a run's sightings, with those that fall short marked as expected if a confirmed one has their size."""
    boxes = [sighting.box for sighting in sightings if sighting.is_confirmed]
    supported = []
    for sighting in sightings:
        is_expected = not sighting.is_confirmed and any(is_same_size(box, sighting.box) for box in boxes)
        supported.append(replace(sighting, is_expected=True) if is_expected else sighting)
    return supported


def _strongest(sightings: Sequence[Sighting]) -> Sighting:
    return max(sightings, key=lambda sighting: sighting.placement.inliers)


def _is_long(sightings: Sequence[Sighting]) -> bool:
    return sightings[-1].time - sightings[0].time > _MAX_TRACKED_SECONDS


def _split_at_jumps(sightings: Sequence[Sighting]) -> list[Sequence[Sighting]]:
    """Return the runs in which each box leads on from the last, longest first.

    Only the ends of a long run are compared with the pixels, so all of it must be sightings of one thing.
    """
    runs = [[sightings[0]]]
    for earlier, later in pairwise(sightings):
        if _overlap(earlier.box, later.box) < 0.5:
            runs.append([])
        runs[-1].append(later)
    return sorted(runs, key=len, reverse=True)


def _overlap(first: Box, second: Box) -> float:
    """Return the share of the larger box that the other covers."""
    width, height = (
        max(min(first[axis] + first[axis + 2], second[axis] + second[axis + 2]) - max(first[axis], second[axis]), 0)
        for axis in (0, 1)
    )
    return width * height / max(first[2] * first[3], second[2] * second[3], 1e-9)


def _track(sightings: Sequence[Sighting], opening: _Excerpt, closing: _Excerpt, read: Read) -> Track:
    """Follow an object outwards from its first and last sighting, and between them if one excerpt holds them all."""
    first, last, (shot_start, shot_end) = sightings[0], sightings[-1], sightings[0].frame.shot
    read_times = [time for time, _ in closing.frames]
    earlier = chain(reversed(opening.between(-1, first.time)), _backwards(read, opening.start, shot_start))
    later = chain(closing.between(last.time, shot_end + 1), _forwards(read, closing.end, shot_end, read_times))
    boxes = _follow(first, opening.picture(first), earlier)
    if opening is closing:
        for sighting, following in pairwise(sightings):
            boxes |= _follow(sighting, opening.picture(sighting), opening.between(sighting.time, following.time))
    boxes |= _follow(last, closing.picture(last), later)
    boxes |= {sighting.time: sighting.box for sighting in sightings}
    last_seen = max(boxes)
    end = min((time for time in read_times if time > last_seen + TOLERANCE_SECONDS), default=shot_end)
    confirmed = [sighting for sighting in sightings if sighting.is_confirmed]
    best = _strongest(confirmed) if opening is closing else first
    return Track(min(boxes), end, dict(sorted(boxes.items())), best, max(sighting.score for sighting in confirmed))


def _follow(sighting: Sighting, picture: Pixels | None, onward: Iterable[Timed]) -> dict[float, Box]:
    """Return a confirmed object's boxes in the frames `onward`, until it has been lost for a while."""
    assert picture is not None
    template, homography, last_seen = sighting.template, sighting.placement.homography, sighting.time
    tracker, verifier = FlowTracker(template, homography, picture), Verifier.of(template, homography)
    at_first, is_moving = verifier.mean_cosine(homography, picture), False
    boxes, frames = {}, iter(onward)

    def look(time: float, picture: Pixels) -> bool:
        nonlocal homography, last_seen, is_moving
        # What stands still is looked for in its place first. Flow can follow what moves behind a translucent logo.
        placed, cosine = homography, 0.0 if is_moving else verifier.mean_cosine(homography, picture)
        gain = 0.0
        if cosine < _UNMOVED_SHARE * at_first:
            moved = tracker.moved(homography, picture)
            gain = verifier.mean_cosine(moved, picture) - cosine
            if gain > 0:
                placed, cosine = moved, cosine + gain
        if cosine <= _LOST_SHARE * at_first:
            return False
        if cosine < _CHANGED_SHARE * at_first and verifier.agreement(placed, picture).is_contradicted:
            return False
        homography, last_seen, boxes[time] = placed, time, sighting.box_at(placed)
        is_moving = gain > _MIN_MOVING_GAIN
        return True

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
