"""Where a video's shots appear in other videos."""

from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import islice

from rushes.errors import BadMediaError, InvalidArgumentError, NotFoundError
from rushes.objects import reuse
from rushes.objects.keypoint_frames import EVERY, KeypointFrame
from rushes.objects.keypoints import SIDE
from rushes.objects.template import WHOLE_FRAME, Template
from rushes.objects.tracking import Sighting, Timed
from rushes.segment.shots import Shot
from rushes.store.catalog.records import Run, VideoFilter
from rushes.store.catalog.searchable import ALL_RUNS
from rushes.types.hits import SegmentHit
from rushes_services.handcrafted.keypoint_index import THREADS, Corpus, KeypointIndex
from rushes_services.peers import frames
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.moments import moment
from rushes_services.pipeline.shots import nearest_keyframe, shots_of

_APART = 0.3  # seconds between the two frames whose change is compared
_PATIENCE = 6  # keypoint frames
_MOST_CANDIDATES = 20  # for each look at a shot
_FROM_ONE_SHOT = 2
_LOOK_EVERY = 4.0  # seconds
_LEAST_INLIERS = 12
_SHORTEST = 0.5  # seconds

Copy = tuple[tuple[float, float], float, SegmentHit]  # our range, a score, and theirs


def copies(app: AppContext, archive: KeypointIndex, run: Run, unread: set[str]) -> Iterator[Copy]:
    """In the order of our shots. Raises BadMediaError if our own master cannot be read.

    Other videos that may hold a copy, but cannot be read to make sure, are added to `unread`.
    """
    serving = frozenset(app.catalog.videos.serving_runs(VideoFilter(), ALL_RUNS))
    others = archive.among(serving - {run.id})
    shots = [shot for shot in shots_of(app, run) if shot.keyframes and others.runs]
    looks = [(shot, time) for shot in shots for time in _times(shot)]
    spans = [
        (start, min(start + _APART, shot.end)) for shot, time in looks for start in (time, min(time + _APART, shot.end))
    ]
    read = map(frames.timed, frames.frames(app, run.video_id, spans, frames.FIRST_OF_EACH, SIDE))
    with ThreadPoolExecutor(THREADS) as pool:
        waiting = next(read, None)
        for shot in shots:
            ours = []
            while waiting and waiting[0] < shot.end - 1e-4:
                ours.append(waiting)
                waiting = next(read, None)
            found: list[Copy] = []
            for pair in _pairs(ours):
                candidates = list(_candidates(archive, others, pair[0], found))
                found += filter(None, pool.map(partial(_confirmed, app, shot, pair, unread), candidates))
            yield from _distinct(found)


def _times(shot: Shot) -> list[float]:
    length = shot.end - shot.start
    count = max(round(length / _LOOK_EVERY), 1)
    return [max(shot.start + (n + 0.5) * length / count - _APART, shot.start) for n in range(count)]


def _pairs(ours: Sequence[Timed]) -> Iterator[tuple[Timed, Timed]]:
    waiting = list(ours)
    while waiting:
        first = waiting.pop(0)
        yield first, waiting.pop(0) if waiting and waiting[0][0] - first[0] < 2 * _APART else first


def _candidates(
    archive: KeypointIndex, others: Corpus, ours: Timed, found: Sequence[Copy]
) -> Iterator[tuple[list[str], Sighting]]:
    """The likeliest few of each other shot, but for the footage that is already known to be a copy of this."""
    known = [theirs for (start, end), _, theirs in found if start <= ours[0] < end]

    def is_known(folder: str, keypoint_frame: KeypointFrame) -> bool:
        return any(one.run_id in others.runs[folder] and one.start <= keypoint_frame.time < one.end for one in known)

    taken: Counter[object] = Counter()
    with suppress(InvalidArgumentError):  # A flat picture cannot be told from any other.
        template = Template.of(ours[1], variants=WHOLE_FRAME)
        runs = archive.sightings([template], others, is_known, patience=_PATIENCE, reach=1)
        for folder, sightings in islice(runs, _MOST_CANDIDATES):
            best = max(sightings, key=lambda one: one.placement.inliers)
            taken[folder, best.frame.shot] += 1
            if best.placement.inliers >= _LEAST_INLIERS and taken[folder, best.frame.shot] <= _FROM_ONE_SHOT:
                yield others.runs[folder], best


def _confirmed(
    app: AppContext, shot: Shot, pair: tuple[Timed, Timed], unread: set[str], candidate: tuple[list[str], Sighting]
) -> Copy | None:
    """What both shots hold, once they are lined up."""
    run_ids, sighting = candidate
    (start, end), time = sighting.frame.shot, sighting.frame.time
    if not ((run := app.catalog.runs.get(run_ids[0])) and run.info):
        return None
    near = max(time - 1.5 * EVERY, start), min(time + 1.5 * EVERY, end)
    try:
        theirs = list(map(frames.timed, frames.frames(app, run.video_id, [near], frames.EVERY_FRAME, SIDE)))
    except (BadMediaError, NotFoundError):
        unread.add(run.video_id)
        return None
    if not theirs or (offset := reuse.offset(sighting, pair, theirs)) is None:
        return None
    offset = start - shot.start if offset == reuse.STILL else offset
    first, last = max(shot.start + offset, start), min(shot.end + offset, end)
    if last - first < min(_SHORTEST, 0.9 * (shot.end - shot.start)):
        return None
    score = round(0.5 + 0.5 * sighting.placement.inliers / (sighting.placement.inliers + 30), 4)
    return (first - offset, last - offset), score, moment(run, first, last, [nearest_keyframe(app, run, time)], ())


def _distinct(found: list[Copy]) -> Iterator[Copy]:
    kept: list[SegmentHit] = []
    for copy in sorted(found, key=lambda copy: -copy[1]):
        theirs = copy[2]
        if not any(one.run_id == theirs.run_id and one.start < theirs.end and theirs.start < one.end for one in kept):
            kept.append(theirs)
            yield copy
