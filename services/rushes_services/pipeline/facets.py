"""Copies each video's languages, people and sounds from its tracks and its outline into the catalog, for searches."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from rushes.store.catalog.facets import WordFacets
from rushes.store.catalog.records import Run
from rushes.types.speakers import SOUND_TRACK, SPEAKER_TRACK
from rushes.words.lexicon import base_language
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.named_hits import NamedHits
from rushes_services.pipeline.recognition import recognise_voices
from rushes_services.pipeline.results import tracks_with_speakers, whole
from rushes_services.pipeline.stages import STRUCTURE, TRACKS, WORD_TRACKS
from rushes_services.platform import logs
from rushes_services.platform.outages import as_outage

_log = logging.getLogger(__name__)

_BATCH_SIZE = 50  # videos
_READER_THREADS = 8
_MAX_ROUNDS = 3  # A new name queues the videos that have the same voice, and those queue no more.


def update_facets(app: AppContext, is_stopping: Callable[[], bool] = lambda: False) -> None:
    """Bring every queued video up to date."""
    while not is_stopping():
        queued = app.catalog.facets.queued(_BATCH_SIZE)
        if not queued:
            return
        _update(app, queued)


def update_a_few_facets(app: AppContext) -> bool:
    """Bring the queued videos up to date if they are so few that a search can wait. Return whether they were."""
    try:
        for _ in range(_MAX_ROUNDS):
            queued = app.catalog.facets.queued(_BATCH_SIZE + 1)
            if not 0 < len(queued) <= _BATCH_SIZE:
                return not queued
            _update(app, queued)
    except Exception as error:
        if not as_outage(error):
            raise  # A search needs neither room on the disk nor the blobs, so after an outage it goes on without them.
    return False


def _update(app: AppContext, queued: dict[int, str]) -> None:
    runs = {video.id: video.serving for video in app.catalog.videos.get_many(list(queued.values()))}
    recognise_voices(app, [run for run in runs.values() if run])
    with ThreadPoolExecutor(_READER_THREADS) as pool:
        read = list(pool.map(partial(_read, app), map(runs.get, queued.values())))
    app.catalog.facets.put(dict(zip(queued, read, strict=True)))


def _read(app: AppContext, run: Run | None) -> WordFacets:
    if run is None or run.info is None:
        return WordFacets()
    try:
        tracks = tracks_with_speakers(app, run, (*WORD_TRACKS, SPEAKER_TRACK, SOUND_TRACK))
        outline = whole(app, run, STRUCTURE)
        hits = NamedHits(app, run, tracks, outline.scenes if outline else ()).all()
    except (FileNotFoundError, ValueError) as error:  # One video's lost or damaged blob must not hold back the others.
        with logs.about(video_id=run.video_id):
            _log.warning("Its languages, people and sounds cannot be read. Reindex it from scratch.", exc_info=error)
        return WordFacets()
    prose = [track for track in tracks if TRACKS[track.name].is_prose]
    return WordFacets({base_language(track.language) for track in prose if track.language}, hits)
