"""Looks for the saved events and concepts in recordings as they arrive, a minute or so at a time."""

from collections.abc import Callable, Sequence

import numpy as np

from rushes.events.model import EventModel
from rushes.events.timeline import Timeline
from rushes.segment.shots import Shot
from rushes.store.catalog.findings import Advance
from rushes_services.events.detection import find
from rushes_services.events.standing import StandingDetectors
from rushes_services.events.timelines import RunTimeline
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.live import found
from rushes_services.pipeline.live.pictures import Rows, clipped, indexed_rows, tags_of
from rushes_services.pipeline.live.work import Turn
from rushes_services.pipeline.stages import EVENTS, FRAMING

_WINDOW_SECONDS = 60.0  # It is looked at afresh in each turn until it is this long, and then the next begins.
_MIN_KEPT_SECONDS = 8.0  # of a full window, with which the next begins, since their keyframes may be yet to come


class EventFollower:
    def __init__(self, app: AppContext, model: Callable[[str], EventModel]) -> None:
        self._app, self._model = app, model

    def follow(self, turn: Turn) -> bool:
        cursor, indexed = turn.cursor(EVENTS.name), turn.cursor(FRAMING.name).position
        start, end = cursor.settled, min(indexed, cursor.settled + 2 * _WINDOW_SECONDS)
        if end <= cursor.position:
            return False
        shots = found.shots(self._app, turn.run, start + 1e-4, end)
        standing = StandingDetectors(self._app)
        if standing.are_any:
            rows = indexed_rows(self._app, turn.run, shots)
            window = [clipped(shot, rows, start, end) for shot in shots]
            self._find_events(turn, window, rows)
            tagged = [(shot, tags_of(part, rows)) for shot, part in zip(shots, window, strict=True) if part.keyframes]
            standing.check_live(turn.run, start, tagged)
        turn.advance(EVENTS.name, Advance(end, _next_start(shots, start, end)))
        return True

    def _find_events(self, turn: Turn, shots: Sequence[Shot], rows: Rows) -> None:
        """Score the window by its pictures alone. Motion is read when the recording has ended."""
        embeddings = np.array([rows[time][1] for shot in shots for time in shot.keyframes], np.float16)
        if not len(embeddings):
            return
        timeline = RunTimeline(**vars(Timeline.of(shots, embeddings, float(turn.info.frame_rate))), run=turn.run)
        for key in self._app.catalog.events.live_models(turn.run.recipe.model):
            occurrences = find(self._app, key, self._model(key), [timeline], lambda wanted: {})
            self._app.catalog.occurrences.put(key, occurrences, since=shots[0].start)


def _next_start(shots: Sequence[Shot], start: float, end: float) -> float:
    """Return where the next turn's window starts. A full one gives way at a cut, if its later half has one."""
    if end - start < _WINDOW_SECONDS:
        return start
    latest = end - _MIN_KEPT_SECONDS
    return max((shot.start for shot in shots if (start + end) / 2 < shot.start <= latest), default=latest)
