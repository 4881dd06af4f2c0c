"""Finds every appearance of an object, each from its first frame to its last."""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import lru_cache

import numpy as np

from rushes.errors import BadMediaError, InvalidArgumentError, NotFoundError
from rushes.objects.keypoint_frames import KeypointFrame
from rushes.objects.keypoints import SIDE
from rushes.objects.template import Template
from rushes.objects.tracking import Sighting, Timed, Track, track, untracked
from rushes.store.catalog.records import Run
from rushes.types.hits import SegmentHit
from rushes.types.ranges import Box
from rushes.types.search import SearchScope
from rushes.v1 import detectors_pb2
from rushes_services.handcrafted.keypoint_index import THREADS, KeypointIndex
from rushes_services.peers import frames
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.hits import hit_for_range
from rushes_services.pipeline.outputs import Outputs
from rushes_services.pipeline.shots import nearest_keyframe
from rushes_services.platform import limits
from rushes_services.wire.photos import photo

_MIN_UNVERIFIED_INLIERS = 9  # This applies where there are no pixels to check.
_MAX_BOXES = 5000
_OPENING_FRAMES = 7  # keypoint frames; an appearance is shown by the best of its first few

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
    with ThreadPoolExecutor(THREADS) as pool:
        pending: deque[Future[list[ScoredHit]]] = deque()
        for folder, sightings in index.sightings(views, corpus):
            keypoint_frames = index.store.keypoint_frames(folder)
            pending.append(pool.submit(_refined, app, corpus.runs[folder], sightings, keypoint_frames))
            while pending and (len(pending) > 2 * THREADS or len(hits) + len(pending) >= limit):
                hits += pending.popleft().result()
            if len(hits) >= limit and len(joined(hits, scope)) >= limit:
                break
            yield
        while pending:
            hits += pending.popleft().result()
            yield


@lru_cache(32)
def _template(image: bytes, box: Box | None) -> Template:
    view = photo(image)
    return Template.of(np.asarray(view.picture.convert("L")), box, shown=(view.info.width, view.info.height))


def _refined(
    app: AppContext, run_ids: Sequence[str], sightings: list[Sighting], keypoint_frames: Sequence[KeypointFrame]
) -> list[ScoredHit]:
    """Track an object through its sightings, and return the hit for each of the runs that share these keypoints."""
    runs = [run for run in map(app.catalog.runs.get, run_ids) if run and run.info]
    if not runs:
        return []
    best = max(sightings[:_OPENING_FRAMES], key=lambda sighting: sighting.placement.inliers)
    outputs, time = Outputs(app.blobs, runs[0]), best.frame.time
    stills: list[bytes] = []

    def read(start: float, end: float) -> list[Timed]:
        decoded = list(frames.frames(app, runs[0].video_id, [(start, end)], frames.EVERY_FRAME, SIDE, time))
        stills.extend(frame.jpeg for frame in decoded if frame.jpeg)
        return list(map(frames.timed, decoded))

    try:
        tracked = track(sightings, read)
        if tracked and not stills:  # Tracking reads only the ends of a long appearance.
            read(time, time + 0.01)
    except (BadMediaError, NotFoundError):
        most_inliers = max(sighting.placement.inliers for sighting in sightings)
        tracked = untracked(sightings, keypoint_frames) if most_inliers >= _MIN_UNVERIFIED_INLIERS else None
    if tracked is None:
        return []
    if stills and not app.blobs.find(outputs.keyframe_key(time)):  # No keyframe need show the object.
        outputs.write_keyframe(time, stills[0])
        app.catalog.runs.discard(runs[0].id)  # if it was swept meanwhile
    elif not stills:
        time = nearest_keyframe(app, runs[0], time)
    score = 0.5 + 0.5 * tracked.pixel_similarity * best.placement.inliers / (best.placement.inliers + 10)
    return [(round(score, 4), _segment_hit(run, tracked, time, best.box)) for run in runs]


def _segment_hit(run: Run, tracked: Track, time: float, box: Box) -> SegmentHit:
    assert run.info is not None
    size = [run.info.width, run.info.height] * 2

    def pixels(shares: Box) -> Box:
        x, y, width, height = np.multiply(shares, size).round(1).tolist()
        return x, y, width, height

    boxes = list(tracked.boxes.items())[:: -(-len(tracked.boxes) // _MAX_BOXES)]
    path = tuple((frame_time, pixels(shares)) for frame_time, shares in boxes)
    return replace(hit_for_range(run, tracked.start, tracked.end, [time], ()), evidence=(), box=pixels(box), track=path)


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
