"""Reads the screen of recordings as they arrive. A line is given while it is still up, and revised as it goes on."""

from collections.abc import Callable
from dataclasses import dataclass

from rushes.store.catalog.findings import Advance
from rushes.words.screen.reader import TextReader
from rushes.words.screen.roles import annotate
from rushes.words.screen.tracking import TextTracker
from rushes_services.ocr.tracks import display_scale, screen_tracks
from rushes_services.pipeline import samples
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.live import found
from rushes_services.pipeline.live.stored import sample_key, sample_number
from rushes_services.pipeline.live.work import Sessions, Turn
from rushes_services.pipeline.stages import DECODE, OCR
from rushes_services.platform import metrics

_MIN_NEW_SECONDS, _MAX_NEW_SECONDS = 3.0, 20.0  # in one turn
_MAX_CRAWL_SECONDS = 30.0  # A crawl is read only when it ends, or in parts of this length.
_REVISED_SECONDS = 40.0
_CONTEXT_SECONDS = 150.0  # in which a logo is told from a headline


@dataclass(frozen=True)
class _Session:
    tracker: TextTracker
    began: float  # What an earlier session found before this stands.


class ScreenFollower:
    def __init__(self, app: AppContext, reader: Callable[[], TextReader]) -> None:
        self._app, self._reader = app, reader
        self.sessions = Sessions[_Session]()

    def follow(self, turn: Turn) -> bool:
        cursor, decoded = turn.cursor(OCR.name), turn.cursor(DECODE.name).position
        if decoded - cursor.position < (1e-3 if turn.has_ended else _MIN_NEW_SECONDS):
            return False
        end = min(decoded, cursor.position + _MAX_NEW_SECONDS)
        numbers = range(sample_number(cursor.position), sample_number(end))
        session = self.sessions.take(turn.run, cursor)
        if session is None:
            tracker = TextTracker(self._reader(), max_crawl_seconds=_MAX_CRAWL_SECONDS)
            session = _Session(tracker, numbers.start / samples.RATE)
        for number in numbers:
            turn.checkpoint()
            if jpeg := self._app.blobs.find(sample_key(turn.run, number)):  # A gap has none.
                metrics.OCR_FRAMES.inc(session.tracker.push(number / samples.RATE, samples.grey(jpeg)))

        since = cursor.position - _CONTEXT_SECONDS
        cuts = [shot.start for shot in found.shots(self._app, turn.run, since, end)]
        blocks = annotate(session.tracker.so_far(since), cuts, display_scale(session.tracker, turn.info))
        revision = found.revision_of_tracks(OCR, screen_tracks(blocks), cursor.settled, session.began)
        moved = turn.advance(OCR.name, Advance(end, max(end - _REVISED_SECONDS, 0), [revision]))
        self.sessions.keep(turn.run, moved, session)
        return True
