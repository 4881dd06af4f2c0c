"""Keeps the index in step with recordings, whose latest words and shots are revised as they go on."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from rushes.store.catalog.findings import Advance, Cursor
from rushes.store.catalog.records import WHOLE, Run
from rushes.types.annotations import Annotation, Track
from rushes.types.recordings import RecordingState
from rushes_services.indexer.words import passages_of, placed
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.live import found
from rushes_services.pipeline.live.capture import source_label
from rushes_services.pipeline.live.pictures import indexed_rows
from rushes_services.pipeline.live.work import Turn
from rushes_services.pipeline.results import tracks_of
from rushes_services.pipeline.stages import DECODE, FOLLOWERS, FRAMING, SEARCHED_TRACKS, TRACKS, WORDS, Stage
from rushes_services.platform import logs, metrics

_log = logging.getLogger(__name__)

_PERIOD_SECONDS = 20  # Lines that end in one period are indexed together.
_STILLS_SECONDS = 60  # before a period, in which a keyframe for its words is looked for
_MAX_SHOT_SECONDS_IN_A_TURN = 120
_STALE_END_SECONDS = 10  # by which the shot in progress may outrun its rows
_QUIET_SECONDS = 4
_REVIVE_SECONDS = 30


class WordFollower:
    """Indexes what each stage that writes words has revised. It keeps a cursor behind each of them."""

    def __init__(self, app: AppContext) -> None:
        self._app = app

    def follow(self, turn: Turn) -> bool:
        behind = [
            stage for stage in FOLLOWERS[WORDS] if turn.cursor(stage.name).position > _cursor(turn, stage).position
        ]
        for stage in behind:
            ahead, cursor = turn.cursor(stage.name), _cursor(turn, stage)
            has_new = self._index(turn.run, stage, int(cursor.settled // _PERIOD_SECONDS))
            advance = Advance(ahead.position, ahead.settled, searchable_from=cursor.settled if has_new else None)
            turn.advance(_cursor_name(stage), advance)
        return bool(behind)

    def _index(self, run: Run, stage: Stage[Any], first: int) -> bool:
        start = first * _PERIOD_SECONDS
        names = [track.name for track in stage.tracks if track.name in SEARCHED_TRACKS]
        by_period = _by_period(tracks_of(self._app, run, names, max(start - _PERIOD_SECONDS, 0)))
        shots = [shot for shot in found.shots(self._app, run, start - _STILLS_SECONDS) if shot.keyframes]
        rows = {
            period: [placed(run, shots, passage) for passage in passages_of(tracks)]
            for period, tracks in by_period.items()
            if period >= first
        }
        return self._app.texts.revise(run.id, stage.name, first, rows)


class ShotEndFollower:
    """Finds how far the pictures are indexed, and corrects the rows of each shot that was indexed before it ended."""

    def __init__(self, app: AppContext) -> None:
        self._app = app

    def follow(self, turn: Turn) -> bool:
        app, run, cursor = self._app, turn.run, turn.cursor(FRAMING.name)
        decoded = turn.cursor(DECODE.name)
        end = min(decoded.position, cursor.position + _MAX_SHOT_SECONDS_IN_A_TURN)
        shots = found.shots(app, run, cursor.settled + 1e-4, end)
        rows = indexed_rows(app, run, shots)
        unindexed = [time for shot in shots for time in shot.keyframes if time not in rows]
        position = min([end, *unindexed])
        # A keyframe is picked some seconds after it is decoded, so the position may step back.
        settled = max(
            (shot.end for shot in shots if shot.end <= min(position, decoded.settled)), default=cursor.settled
        )

        ends = {}
        for shot in shots:
            slack = _STALE_END_SECONDS if shot.end > decoded.settled else 1e-4
            if any(abs(rows[time][0].end - shot.end) > slack for time in shot.keyframes if time in rows):
                ends[shot.start] = shot.end
        if ends:
            app.index.move_ends(run.id, ends)
            for model in app.live_models():
                app.detections.move_ends(model, run.id, ends)
        if (position, settled) == (cursor.position, cursor.settled):
            return False
        turn.advance(FRAMING.name, Advance(position, settled, searchable_from=cursor.settled if rows else None))
        return True


class LiveSupervisor:
    """Wakes the stages of recordings that have gone quiet, revives those that have stopped, and measures their lag."""

    def __init__(self, app: AppContext) -> None:
        self._app = app
        self._revived = app.catalog.database.now()

    def poll(self) -> None:
        catalog = self._app.catalog
        is_time_to_revive = catalog.database.now() - self._revived > _REVIVE_SECONDS
        lags: defaultdict[tuple[str, str], float] = defaultdict(float)
        for channel in catalog.channels.all():
            lags[channel.name, DECODE.name] = 0
        for run in catalog.findings.live_runs():
            recording = catalog.recordings.get(run.video_id)
            if recording is None or recording.run_id != run.id:
                continue
            positions = _positions(run, catalog.findings.cursors(run.id))
            for stage, position in positions.items():
                labels = source_label(recording), stage.name
                lags[labels] = max(lags[labels], recording.arrived - position)
            if run.stopped and is_time_to_revive:
                self._revive(run)
            if (
                recording.state is not RecordingState.RECORDING
                or catalog.database.now() - recording.heard > _QUIET_SECONDS
            ):
                behind = [stage for stage, position in positions.items() if position < recording.arrived - 1e-3]
                self._app.dispatch.tasks((stage, run, WHOLE) for stage in behind)
        if is_time_to_revive:
            self._revived = catalog.database.now()
        metrics.LIVE_LAG.clear()
        for labels, lag in lags.items():
            metrics.LIVE_LAG.labels(*labels).set(lag)

    def _revive(self, run: Run) -> None:
        with logs.about(video_id=run.video_id):
            _log.info("Trying %s again.", " and ".join(sorted(run.stopped)))
        self._app.catalog.findings.revive(run.id)
        self._app.dispatch.resume(replace(run, notes={}))


def _cursor_name(writer: Stage[Any]) -> str:
    return f"{WORDS.name}/{writer.name}"


def _cursor(turn: Turn, writer: Stage[Any]) -> Cursor:
    return turn.cursor(_cursor_name(writer))


def _positions(run: Run, cursors: dict[str, Cursor]) -> dict[Stage[Any], float]:
    """Return how far each stage that follows a run has got."""
    names = {stage: [stage.name] for stage in FOLLOWERS if stage.name in run.folders}
    if WORDS in names:
        names[WORDS] = [_cursor_name(writer) for writer in FOLLOWERS[WORDS] if writer.name in run.folders]
    return {stage: min(cursors.get(name, Cursor()).position for name in own) for stage, own in names.items()}


def _by_period(tracks: Sequence[Track]) -> dict[int, list[Track]]:
    """Divide tracks by when their lines end. Prose repeats the line before a period, so a phrase may run into it."""
    by_period = defaultdict(list)
    for track in tracks:
        lines_by_period: dict[int, list[Annotation]] = {}
        for place, line in enumerate(track.annotations):
            before = track.annotations[max(place - 1, 0) : place] if TRACKS[track.name].is_prose else ()
            lines_by_period.setdefault(int(line.end // _PERIOD_SECONDS), list(before)).append(line)
        for period, lines in lines_by_period.items():
            by_period[period].append(replace(track, annotations=tuple(lines)))
    return by_period
