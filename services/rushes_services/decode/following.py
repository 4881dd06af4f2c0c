"""Splits recordings into shots as they arrive. One decoder stays with each, so it never sees where segments join."""

from collections.abc import Generator
from dataclasses import dataclass, field, replace

from rushes.segment.cues import Cue
from rushes.segment.provisional import REWIND_SECONDS, ProvisionalShots
from rushes.segment.shots import Shot
from rushes.store.catalog.findings import Advance, Cursor
from rushes.store.catalog.recordings import StoredSegment
from rushes_services.decode import protocol
from rushes_services.pipeline import samples
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.live import found
from rushes_services.pipeline.live.stored import sample_key, sample_number
from rushes_services.pipeline.live.work import Sessions, Turn
from rushes_services.pipeline.outputs import Outputs
from rushes_services.pipeline.products import Chunk
from rushes_services.pipeline.stages import DECODE, OCR, downstream
from rushes_services.platform.child_processes import ChildProcesses, WantsBytes

_SEGMENTS_IN_A_TURN = 8


@dataclass
class _Session:
    events: Generator[protocol.Event, bytes | None, None]  # The decoder is waiting for its next segment.
    shots: ProvisionalShots
    cursor: Cursor
    resumed_at: float
    given_until: float  # the end of the latest segment that the decoder has had
    position: float
    has_finished: bool = False
    keyframes: list[float] = field(default_factory=list)  # those of this turn
    cues: list[Cue] = field(default_factory=list)


class ShotFollower:
    def __init__(self, app: AppContext, decoders: ChildProcesses[protocol.Request, protocol.Event]) -> None:
        self._app, self._decoders = app, decoders
        self.sessions = Sessions[_Session](lambda session: session.events.close())

    def follow(self, turn: Turn) -> bool:
        cursor = turn.cursor(DECODE.name)
        if turn.has_ended and cursor.settled >= turn.recording.arrived:
            return False
        session = self.sessions.take(turn.run, cursor) or self._open(turn, cursor)
        segments = self._app.catalog.recordings.segments_after(turn.run.id, session.given_until, _SEGMENTS_IN_A_TURN)
        try:
            for segment in segments:
                self._decode(turn, session, segment)
            if turn.has_ended and not segments:
                self._decode(turn, session, None)
            if segments or turn.has_ended:
                self._record(turn, session)
        except BaseException:
            session.events.close()
            raise
        if not session.has_finished:
            self.sessions.keep(turn.run, session.cursor, session)
        return bool(segments) or turn.has_ended

    def _open(self, turn: Turn, cursor: Cursor) -> _Session:
        # Each turn's chunk has the turn's number. This takes one, so no decoder that is left over can write the same.
        claimed = turn.advance(DECODE.name, Advance(cursor.position, cursor.settled))
        if cursor.turn:
            self._app.dispatch.resume(turn.run)  # The last decoder may have died before it published its chunk.
        in_progress = next(iter(found.shots(self._app, turn.run, cursor.settled + 1e-4)), None)
        start = max(cursor.position - REWIND_SECONDS, 0)
        first, *_ = self._app.catalog.recordings.segments_for(turn.run.id, start, start, with_pictures=True)

        sampling = (samples.RATE, samples.SIDE) if OCR.name in turn.run.folders else None
        events = self._decoders.run(protocol.Follow(turn.recording.origin, turn.info, sampling), turn.checkpoint)
        next(events)
        shots = ProvisionalShots(in_progress, cursor.position)
        return _Session(events, shots, claimed, cursor.position, first.end - 1e-3, cursor.position)

    def _decode(self, turn: Turn, session: _Session, segment: StoredSegment | None) -> None:
        """Give the decoder a segment, or tell it that there are no more, and take in all that it has to say."""
        event: protocol.Event | None = session.events.send(self._app.blobs.get(segment.key) if segment else b"")
        while event is not None and not isinstance(event, WantsBytes):
            self._take_in(turn, session, event)
            event = next(session.events, None)
        if segment:
            session.given_until = segment.end

    def _take_in(self, turn: Turn, session: _Session, event: protocol.Event) -> None:
        match event:
            case protocol.Progress(_, time):
                session.position = max(session.position, time)
            case protocol.Keyframe(time, jpeg) if session.shots.add_keyframe(time):
                Outputs(self._app.blobs, turn.run).write_keyframe(time, jpeg)
                session.keyframes.append(time)
            case protocol.Sample(time, jpeg) if time >= session.resumed_at:
                self._app.blobs.put(sample_key(turn.run, sample_number(time)), jpeg)
            case Shot():
                session.shots.end_shot(event)
            case Cue() if event.end > session.resumed_at:
                session.cues.append(event)
            case protocol.Finished():
                session.has_finished = True

    def _record(self, turn: Turn, session: _Session) -> None:
        """Store the shots as they now stand, and pass the new keyframes on as a chunk."""
        position = turn.recording.arrived if session.has_finished else session.position
        shots = session.shots.take(0 if session.has_finished else position)
        with_new = [replace(shot, keyframes=tuple(sorted({*shot.keyframes} & {*session.keyframes}))) for shot in shots]
        chunk = Chunk(turn.info.timecode, tuple(shot for shot in with_new if shot.keyframes))
        number = session.cursor.turn if chunk.shots else None
        if number is not None:
            Outputs(self._app.blobs, turn.run).write(DECODE, number, chunk)

        revisions = [found.revision(found.CUE, session.cues)]
        revisions += [found.revision(found.SHOT, shots, ending_after=shots[0].start + 1e-4)] if shots else []
        settled = shots[-1].start if shots and not session.has_finished else position
        poster = next(iter(session.keyframes), None)
        session.cursor = turn.advance(
            DECODE.name, Advance(position, settled, revisions, number, poster), session.cursor
        )
        session.keyframes, session.cues = [], []
        if number is not None:
            self._app.dispatch.tasks(
                (stage, turn.run, number) for stage in downstream(DECODE) if stage.scope == "chunk"
            )
