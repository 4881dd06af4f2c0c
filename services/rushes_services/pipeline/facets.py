"""Copies each video's languages and people from its tracks and its outline into the catalog, for searches."""

import logging
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from rushes.segment.shots import Shot
from rushes.store.catalog.facets import WordFacets
from rushes.store.catalog.records import Run
from rushes.structure.description.names import banner_mentions
from rushes.text import fold
from rushes.types.annotations import Track
from rushes.types.facets import BANNER, MENTION
from rushes.types.hits import Quote, SegmentHit, keyframe_key
from rushes.types.outline import Segment
from rushes.types.ranges import TimeRange
from rushes.types.words import ScreenRole, role_of
from rushes.words.lexicon import base_language
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.results import tracks_of, whole
from rushes_services.pipeline.shots import nearest, shots_of
from rushes_services.pipeline.stages import DECODE, STRUCTURE, TRACKS
from rushes_services.platform import limits, logs
from rushes_services.platform.outages import as_outage

_log = logging.getLogger(__name__)

_BATCH_SIZE = 50  # videos
_READER_THREADS = 8
_BANNER_EDGE_SECONDS = 0.5  # The screen is read twice a second, so a banner may seem to run this far over a cut.


def update_facets(app: AppContext, is_stopping: Callable[[], bool] = lambda: False) -> None:
    """Bring every queued video up to date."""
    while not is_stopping():
        queued = app.catalog.facets.queued(_BATCH_SIZE)
        if not queued:
            return
        _update(app, queued)


def update_a_few_facets(app: AppContext) -> bool:
    """Bring the queued videos up to date if they are so few that a search can wait. Return whether they were."""
    queued = app.catalog.facets.queued(_BATCH_SIZE + 1)
    if not 0 < len(queued) <= _BATCH_SIZE:
        return not queued
    try:
        _update(app, queued)
    except Exception as error:
        if not as_outage(error):
            raise
        return False  # A search needs neither room on the disk nor the blobs, and goes on without them.
    return True


def _update(app: AppContext, queued: dict[int, str]) -> None:
    runs = {video.id: video.serving for video in app.catalog.videos.get_many(list(queued.values()))}
    with ThreadPoolExecutor(_READER_THREADS) as pool:
        read = list(pool.map(partial(_read, app), map(runs.get, queued.values())))
    app.catalog.facets.put(dict(zip(queued, read, strict=True)))


def _read(app: AppContext, run: Run | None) -> WordFacets:
    if run is None or run.info is None:
        return WordFacets()
    try:
        tracks = tracks_of(app, run)
        outline = whole(app, run, STRUCTURE)
        people = _people(app, run, tracks, outline.scenes if outline else ())
    except (FileNotFoundError, ValueError) as error:  # One video's lost or damaged blob must not hold back the others.
        with logs.about(video_id=run.video_id):
            _log.warning("Its languages and people cannot be read. Reindex it from scratch.", exc_info=error)
        return WordFacets()
    prose = [track for track in tracks if TRACKS[track.name].is_prose]
    return WordFacets({base_language(track.language) for track in prose if track.language}, people)


def _people(
    app: AppContext, run: Run, tracks: Sequence[Track], scenes: Sequence[Segment]
) -> list[tuple[str, SegmentHit]]:
    """Return the shots in which a banner names somebody, and the other scenes that speak of a person."""
    by_name: dict[str, list[tuple[str, SegmentHit]]] = {}
    for name, hit in (*_on_banners(app, run, tracks), *_spoken_of(run, scenes)):
        earlier = by_name.setdefault(fold(name), [])
        is_known = any(hit.overlaps(other) or hit.start == other.start for _, other in earlier)
        if len(name) <= limits.NAME and not is_known:
            earlier.append((name, hit))
    return [pair for pairs in by_name.values() for pair in pairs]


def _on_banners(app: AppContext, run: Run, tracks: Sequence[Track]) -> Iterator[tuple[str, SegmentHit]]:
    banners = [line for track in tracks for line in track.annotations if role_of(line) == ScreenRole.NAME]
    shots = list(shots_of(app, run)) if banners else []
    for banner in banners:
        during = _shots_during(shots, banner.start, banner.end)
        for mention in banner_mentions([banner], {}) if during else ():
            keyframes = [time for shot in during for time in shot.keyframes]
            still = nearest(keyframes, mention.time, banner.start, banner.end) if keyframes else None
            name = mention.entity.name
            yield name, _hit(run, name, BANNER, (during[0].start, during[-1].end), mention.time, still)


def _shots_during(shots: Sequence[Shot], start: float, end: float) -> list[Shot]:
    edge = min(_BANNER_EDGE_SECONDS, (end - start) / 2)
    return [shot for shot in shots if shot.start <= end - edge and start + edge < shot.end]


def _spoken_of(run: Run, scenes: Sequence[Segment]) -> Iterator[tuple[str, SegmentHit]]:
    for scene in scenes:
        for entity in scene.entities:
            if entity.kind == "person":
                span = scene.start, scene.end
                yield entity.name, _hit(run, entity.name, MENTION, span, scene.start, scene.keyframe)


def _hit(run: Run, name: str, source: str, span: TimeRange, moment: float, still: float | None) -> SegmentHit:
    assert run.info is not None
    timecode = run.info.timecode
    start, end = span
    time = start if still is None else still
    return SegmentHit(
        run_id=run.id,
        video_id=run.video_id,
        keyframe="" if still is None else keyframe_key(run.folders[DECODE.name], still),
        time=time,
        timecode=timecode.at(time),
        start=start,
        end=end,
        start_timecode=timecode.at(start),
        words=(Quote(source, moment, end, timecode.at(moment), name, highlights=((0, len(name)),)),),
        sources=(source,),
    )
