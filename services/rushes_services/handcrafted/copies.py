"""Finds where a video's shots appear in other videos."""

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
from rushes.objects.sighting import Sighting, Timed
from rushes.objects.template import WHOLE_FRAME, Template
from rushes.segment.shots import Shot
from rushes.store.catalog.records import Run
from rushes.types.hits import SegmentHit
from rushes.types.search import SearchScope
from rushes_services.handcrafted.keypoint_index import THREADS, Corpus, KeypointIndex
from rushes_services.peers import frames
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.hits import hit_for_range
from rushes_services.pipeline.shots import nearest_keyframe, shots_of

_PAIR_GAP_SECONDS = 0.3  # between the two frames whose change is compared
_MAX_MISSES = 6  # keypoint frames
_MAX_CANDIDATES = 20  # for each probe of a shot
_MAX_CANDIDATES_PER_SHOT = 2
_PROBE_EVERY_SECONDS = 4.0
_MIN_INLIERS = 12
_MIN_COPY_SECONDS = 0.5

Copy = tuple[tuple[float, float], float, SegmentHit]  # our range, a score, and theirs


def copies(
    app: AppContext, index: KeypointIndex, run: Run, scope: SearchScope, unread: set[str]
) -> Iterator[list[Copy]]:
    """Yield the copies of each of our shots in turn. Raise BadMediaError if our own master cannot be read.

    Other videos that may hold a copy, but cannot be read to make sure, are added to `unread`.
    """
    serving = frozenset(app.catalog.searchable.serving_runs(scope))
    others = index.among(serving - {run.id})
    shots = [shot for shot in shots_of(app, run) if shot.keyframes and others.runs]
    probes = [(shot, time) for shot in shots for time in _times(shot)]
    spans = [
        (start, min(start + _PAIR_GAP_SECONDS, shot.end))
        for shot, time in probes
        for start in (time, min(time + _PAIR_GAP_SECONDS, shot.end))
    ]
    read = map(frames.timed, frames.frames(app, run.video_id, spans, frames.FIRST_OF_EACH, SIDE))
    with ThreadPoolExecutor(THREADS) as pool:
        waiting = next(read, None)
        for shot in shots:
            ours = []
            while waiting and waiting[0] < shot.end - 1e-4:
                ours.append(waiting)
                waiting = next(read, None)
            confirmed: list[Copy] = []
            for pair in _pairs(ours):
                candidates = list(_candidates(index, others, pair[0], confirmed))
                confirmed += filter(None, pool.map(partial(_confirmed, app, shot, pair, unread), candidates))
            yield list(_distinct(confirmed))


def _times(shot: Shot) -> list[float]:
    length = shot.end - shot.start
    count = max(round(length / _PROBE_EVERY_SECONDS), 1)
    return [max(shot.start + (n + 0.5) * length / count - _PAIR_GAP_SECONDS, shot.start) for n in range(count)]


def _pairs(ours: Sequence[Timed]) -> Iterator[tuple[Timed, Timed]]:
    waiting = list(ours)
    while waiting:
        first = waiting.pop(0)
        yield first, waiting.pop(0) if waiting and waiting[0][0] - first[0] < 2 * _PAIR_GAP_SECONDS else first


def _candidates(
    index: KeypointIndex, others: Corpus, ours: Timed, confirmed: Sequence[Copy]
) -> Iterator[tuple[list[str], Sighting]]:
    """Yield the likeliest few sightings in each other shot, but not in footage that is known to be a copy already."""
    known = [theirs for (start, end), _, theirs in confirmed if start <= ours[0] < end]

    def is_known(folder: str, keypoint_frame: KeypointFrame) -> bool:
        runs = others.runs[folder]
        return any(copy.run_id in runs and copy.start <= keypoint_frame.time < copy.end for copy in known)

    taken: Counter[object] = Counter()
    with suppress(InvalidArgumentError):  # A flat picture cannot be told from any other.
        template = Template.of(ours[1], variants=WHOLE_FRAME)
        runs = index.sightings([template], others, is_known, max_misses=_MAX_MISSES, reach=1)
        for folder, sightings in islice(runs, _MAX_CANDIDATES):
            best = max(sightings, key=lambda sighting: sighting.placement.inliers)
            taken[folder, best.frame.shot] += 1
            if best.placement.inliers >= _MIN_INLIERS and taken[folder, best.frame.shot] <= _MAX_CANDIDATES_PER_SHOT:
                yield others.runs[folder], best


def _confirmed(
    app: AppContext, shot: Shot, pair: tuple[Timed, Timed], unread: set[str], candidate: tuple[list[str], Sighting]
) -> Copy | None:
    """Line two shots up, and return the range that both hold, or None if the candidate is no copy."""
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
    if last - first < min(_MIN_COPY_SECONDS, 0.9 * (shot.end - shot.start)):
        return None
    score = round(0.5 + 0.5 * sighting.placement.inliers / (sighting.placement.inliers + 30), 4)
    return (
        (first - offset, last - offset),
        score,
        hit_for_range(run, first, last, [nearest_keyframe(app, run, time)], ()),
    )


def _distinct(confirmed: list[Copy]) -> Iterator[Copy]:
    kept: list[SegmentHit] = []
    for copy in sorted(confirmed, key=lambda copy: -copy[1]):
        theirs = copy[2]
        of_same_run = (other for other in kept if other.run_id == theirs.run_id)
        if not any(other.start < theirs.end and theirs.start < other.end for other in of_same_run):
            kept.append(theirs)
            yield copy
