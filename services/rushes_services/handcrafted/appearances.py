"""Finds every appearance of an object, each from its first frame to its last."""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache
from threading import Lock

import numpy as np

from rushes.errors import BadMediaError, InvalidArgumentError, NotFoundError
from rushes.objects.keyframe_search import expected_sightings, rough_tracks
from rushes.objects.keypoint_frames import KeypointFrame
from rushes.objects.keypoints import SIDE
from rushes.objects.sighting import TOLERANCE_SECONDS, Sighting, Timed, Track
from rushes.objects.template import Template
from rushes.objects.tracking import tracks
from rushes.segment.shots import Shot
from rushes.store.catalog.records import Run
from rushes.types.arrays import Pixels
from rushes.types.hits import SegmentHit
from rushes.types.ranges import Box, TimeRange
from rushes.types.search import SearchScope
from rushes.v1 import detectors_pb2
from rushes_services.handcrafted.keypoint_index import THREADS, KeypointIndex
from rushes_services.peers import frames
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.hits import hit_for_range
from rushes_services.pipeline.outputs import Outputs
from rushes_services.pipeline.samples import grey
from rushes_services.pipeline.shots import nearest, shots_of
from rushes_services.platform import limits
from rushes_services.wire.photos import photo

_MAX_BOXES = 5000

ScoredHit = tuple[float, SegmentHit]


def templates(views: Sequence[detectors_pb2.View]) -> list[Template]:
    if not 1 <= len(views) <= limits.VIEWS:
        raise InvalidArgumentError(f"Give from 1 to {limits.VIEWS} views of the object.")
    result = []
    for number, view in enumerate(views, 1):
        try:
            box = (view.box.x, view.box.y, view.box.width, view.box.height) if view.HasField("box") else None
            result.append(_template(view.image, box))
        except InvalidArgumentError as error:
            raise InvalidArgumentError(f"View {number}: {error}" if views[1:] else str(error)) from error
    return result


def appearances(
    app: AppContext,
    index: KeypointIndex,
    views: Sequence[Template],
    scope: SearchScope,
    limit: int,
    hits: list[ScoredHit],
) -> Iterator[None]:
    """Add appearances to `hits`, and yield after each step of the work. Stop once `limit` of them are in the scope."""
    corpus = index.among(scope.runs)
    searches: dict[str, _VideoSearch] = {}  # by the folder of keypoints

    def candidates() -> Iterator[tuple[_VideoSearch, list[Sighting]]]:
        for folder, sightings in index.sightings(views, corpus):
            if folder not in searches:
                searches[folder] = _VideoSearch(app, corpus.runs[folder], index.store.keypoint_frames(folder))
            yield searches[folder], sightings

    def expected() -> Iterator[tuple[_VideoSearch, list[Sighting]]]:
        return ((search, [sighting]) for search in searches.values() for sighting in search.expected_sightings())

    def is_enough() -> bool:
        return len(hits) >= limit and len(joined(hits, scope)) >= limit

    with ThreadPoolExecutor(THREADS) as pool:
        pending: deque[Future[list[ScoredHit]]] = deque()
        for source in (candidates, expected):
            for search, sightings in source():
                pending.append(pool.submit(search.follow, sightings))
                while pending and (len(pending) > 2 * THREADS or len(hits) + len(pending) >= limit):
                    hits += pending.popleft().result()
                if is_enough():
                    break
                yield
            while pending:
                hits += pending.popleft().result()
                yield
            if is_enough():
                break


@lru_cache(32)
def _template(image: bytes, box: Box | None) -> Template:
    view = photo(image)
    return Template.of(np.asarray(view.picture.convert("L")), box, shown=(view.info.width, view.info.height))


class _VideoSearch:
    """Turns one search's sightings in one video into hits. Several threads may call `follow` at once."""

    def __init__(self, app: AppContext, run_ids: Sequence[str], keypoint_frames: Sequence[KeypointFrame]) -> None:
        """Take the runs that share these keypoints. Each gets its own copy of every hit."""
        self._app, self._keypoint_frames = app, keypoint_frames
        self._runs = [run for run in map(app.catalog.runs.get, run_ids) if run and run.info]
        self._tracks: dict[TimeRange, list[Track]] = {}  # by shot
        self._locks: dict[TimeRange, Lock] = {}  # A shot's sightings take turns, since one's track may cover the next.

    def follow(self, sightings: Sequence[Sighting]) -> list[ScoredHit]:
        """Return the hits through those of a shot's sightings that are true, and are in no hit yet."""
        if not self._runs:
            return []
        shot = sightings[0].frame.shot
        with self._locks.setdefault(shot, Lock()), suppress(FileNotFoundError):  # The video has just been swept.
            known = self._tracks.setdefault(shot, [])
            try:
                shown = [(track, track.best.time) for track in self._followed(sightings, known)]
            except (BadMediaError, NotFoundError):
                shown = [(track, self._nearest_keyframe(track)) for track in self._rough_tracks(sightings)]
            known += [track for track, _ in shown]
            return [
                (round(track.score, 4), _segment_hit(run, track, time)) for track, time in shown for run in self._runs
            ]
        return []

    def expected_sightings(self) -> Iterator[Sighting]:
        """Yield the keyframes that have the object in the same place as the hits so far do."""
        known = [track for in_shot in self._tracks.values() for track in in_shot]
        if any(track.stays_in_place for track in known):
            with suppress(FileNotFoundError):
                yield from expected_sightings(known, self._shots, self._keyframe)

    @cached_property
    def _shots(self) -> list[Shot]:
        return list(shots_of(self._app, self._runs[0]))

    def _shot_at(self, time: float) -> Shot:
        for shot in self._shots:
            if shot.end > time + TOLERANCE_SECONDS:
                return shot
        raise FileNotFoundError("The video's shots have been swept.")

    def _rough_tracks(self, sightings: Sequence[Sighting]) -> list[Track]:
        return rough_tracks(sightings, self._keypoint_frames, self._shot_at(sightings[0].time), self._keyframe)

    def _nearest_keyframe(self, track: Track) -> float:
        return nearest(self._shot_at(track.best.time).keyframes, track.best.time)

    def _keyframe(self, time: float) -> Pixels | None:
        jpeg = self._app.blobs.find(Outputs(self._app.blobs, self._runs[0]).keyframe_key(time))
        return grey(jpeg, SIDE) if jpeg else None

    def _followed(self, sightings: Sequence[Sighting], known: Sequence[Track]) -> list[Track]:
        """Return the new tracks, from the master. Each one's picture is stored, as no keyframe need show the object."""
        run = self._runs[0]
        outputs, stills = Outputs(self._app.blobs, run), dict[float, bytes]()

        def read(start: float, end: float, shown: float | None = None) -> list[Timed]:
            decoded = list(frames.frames(self._app, run.video_id, [(start, end)], frames.EVERY_FRAME, SIDE, shown))
            stills.update((frame.time, frame.jpeg) for frame in decoded if frame.jpeg)
            return list(map(frames.timed, decoded))

        new = tracks(sightings, read, known)
        for time in (track.best.time for track in new):
            if self._app.blobs.find(outputs.keyframe_key(time)):
                continue
            if time not in stills:
                read(time, time + 0.01, time)
            if time not in stills:
                raise BadMediaError(f"it has no frame at {time:g} s.")
            outputs.write_keyframe(time, stills[time])
            self._app.catalog.runs.discard(run.id)  # if it was swept meanwhile
        return new


def _segment_hit(run: Run, tracked: Track, time: float) -> SegmentHit:
    assert run.info is not None
    size = [run.info.width, run.info.height] * 2

    def pixels(shares: Box) -> Box:
        x, y, width, height = np.multiply(shares, size).round(1).tolist()
        return x, y, width, height

    boxes = list(tracked.boxes.items())[:: -(-len(tracked.boxes) // _MAX_BOXES)]
    path = tuple((frame_time, pixels(shares)) for frame_time, shares in boxes)
    return replace(
        hit_for_range(run, tracked.start, tracked.end, [time], ()),
        evidence=(),
        box=pixels(tracked.best.box),
        track=path,
    )


def joined(hits: list[ScoredHit], scope: SearchScope) -> list[ScoredHit]:
    """Return the hits in the scope, best first. Tracks that overlap, around a missed keypoint frame, are joined."""
    kept: list[ScoredHit] = []
    for score, later in sorted(hits, key=lambda hit: (hit[1].run_id, hit[1].start)):
        if not kept or (earlier := kept[-1][1]).run_id != later.run_id or later.start >= earlier.end - 1e-4:
            kept.append((score, later))
            continue
        score, best = max(kept.pop(), (score, later), key=lambda hit: hit[0])
        boxes, end = tuple(sorted(dict((*earlier.track, *later.track)).items())), max(earlier.end, later.end)
        whole = replace(best, start=earlier.start, start_timecode=earlier.start_timecode, end=end, track=boxes)
        kept.append((score, whole))
    return sorted((hit for hit in kept if scope.admits(hit[1])), key=lambda hit: -hit[0])
