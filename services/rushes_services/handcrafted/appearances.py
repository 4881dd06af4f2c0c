"""Every appearance of an object, each from its first frame to its last."""

import io
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import lru_cache

import numpy as np

from rushes.errors import BadMediaError, InvalidArgumentError, NotFoundError
from rushes.media.photo import open_photo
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
from rushes_services.pipeline.moments import moment
from rushes_services.pipeline.outputs import Outputs
from rushes_services.pipeline.shots import nearest_keyframe
from rushes_services.platform import limits

_SURE = 9  # inliers, where there are no pixels to check
_MOST_BOXES = 5000
_OPENING = 7  # keypoint frames; an appearance is shown by the best of its first few

Found = tuple[float, SegmentHit]


def templates(views: Sequence[detectors_pb2.View]) -> list[Template]:
    if not 1 <= len(views) <= limits.VIEWS:
        raise InvalidArgumentError(f"Give from 1 to {limits.VIEWS} views of the object.")
    found = []
    for number, view in enumerate(views, 1):
        try:
            box = (view.box.x, view.box.y, view.box.width, view.box.height) if view.HasField("box") else None
            found.append(_template(view.image, box))
        except InvalidArgumentError as error:
            raise InvalidArgumentError(f"View {number}: {error}" if views[1:] else str(error)) from error
    return found


def appearances(
    app: AppContext,
    archive: KeypointIndex,
    views: Sequence[Template],
    scope: SearchScope,
    limit: int,
    found: list[Found],
) -> Iterator[None]:
    """Adds them to `found`, and yields after each step of the work. It stops once `limit` are in the scope."""
    haystack = archive.among(scope.runs)
    with ThreadPoolExecutor(THREADS) as pool:
        work: deque[Future[list[Found]]] = deque()
        for folder, sightings in archive.sightings(views, haystack):
            work.append(
                pool.submit(_refined, app, haystack.runs[folder], sightings, archive.stored.keypoint_frames(folder))
            )
            while work and (len(work) > 2 * THREADS or len(found) + len(work) >= limit):
                found += work.popleft().result()
            if len(found) >= limit and len(joined(found, scope)) >= limit:
                break
            yield
        while work:
            found += work.popleft().result()
            yield


@lru_cache(32)
def _template(image: bytes, box: Box | None) -> Template:
    limits.at_most(limits.IMAGE, image, "The image", "bytes")
    if (photo := open_photo(io.BytesIO(image))) is None:
        raise BadMediaError("The image is not a photo. Send a JPEG, PNG or WebP.")
    return Template.of(np.asarray(photo.picture.convert("L")), box, shown=(photo.info.width, photo.info.height))


def _refined(
    app: AppContext, run_ids: Sequence[str], sightings: list[Sighting], keypoint_frames: Sequence[KeypointFrame]
) -> list[Found]:
    """For each of the runs that share these keypoints."""
    runs = [run for run in map(app.catalog.runs.get, run_ids) if run and run.info]
    if not runs:
        return []
    best = max(sightings[:_OPENING], key=lambda one: one.placement.inliers)
    outputs, time = Outputs(app.blobs, runs[0]), best.frame.time
    stills: list[bytes] = []

    def read(start: float, end: float) -> list[Timed]:
        got = list(frames.frames(app, runs[0].video_id, [(start, end)], frames.EVERY_FRAME, SIDE, time))
        stills.extend(frame.jpeg for frame in got if frame.jpeg)
        return list(map(frames.timed, got))

    try:
        found = track(sightings, read)
        if found and not stills:  # Tracking reads only the ends of a long appearance.
            read(time, time + 0.01)
    except (BadMediaError, NotFoundError):
        found = (
            untracked(sightings, keypoint_frames) if max(one.placement.inliers for one in sightings) >= _SURE else None
        )
    if found is None:
        return []
    if stills and not app.blobs.find(outputs.keyframe_key(time)):  # No keyframe need show the object.
        outputs.write_keyframe(time, stills[0])
        app.catalog.runs.discard(runs[0].id)  # if it was swept meanwhile
    elif not stills:
        time = nearest_keyframe(app, runs[0], time)
    score = 0.5 + 0.5 * found.pixel_similarity * best.placement.inliers / (best.placement.inliers + 10)
    return [(round(score, 4), _moment(run, found, time, best.box)) for run in runs]


def _moment(run: Run, found: Track, time: float, box: Box) -> SegmentHit:
    assert run.info is not None
    size = [run.info.width, run.info.height] * 2

    def pixels(shares: Box) -> Box:
        x, y, width, height = np.multiply(shares, size).round(1).tolist()
        return x, y, width, height

    boxes = list(found.boxes.items())[:: -(-len(found.boxes) // _MOST_BOXES)]
    whole = moment(run, found.start, found.end, [time], ())
    return replace(whole, evidence=(), box=pixels(box), track=tuple((at, pixels(own)) for at, own in boxes))


def joined(found: list[Found], scope: SearchScope) -> list[Found]:
    """Return those in the scope, best first. Where one keypoint frame missed the object, the tracks around it meet."""
    kept: list[Found] = []
    for score, later in sorted(found, key=lambda one: (one[1].run_id, one[1].start)):
        if not kept or (earlier := kept[-1][1]).run_id != later.run_id or later.start >= earlier.end - 1e-4:
            kept.append((score, later))
            continue
        score, best = max(kept.pop(), (score, later), key=lambda one: one[0])
        boxes, end = tuple(sorted(dict((*earlier.track, *later.track)).items())), max(earlier.end, later.end)
        kept.append(
            (score, replace(best, start=earlier.start, start_timecode=earlier.start_timecode, end=end, track=boxes))
        )
    return sorted((one for one in kept if scope.admits(one[1])), key=lambda one: -one[0])
