"""Transcribes recordings as they arrive, and finds who speaks in them. Both work on the latest seconds alone."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from rushes.store.catalog.findings import Advance
from rushes.structure.description.names import name_banners
from rushes.types.annotations import Track, TrackName
from rushes.types.ranges import TimeRange
from rushes.types.speakers import Naming
from rushes.types.speakers import Turn as SpeakerTurn
from rushes.voices.banners import Banner, named_turns
from rushes.voices.diarization import diarize
from rushes.voices.encoder import VoiceEncoder
from rushes.voices.following import VoiceFollower
from rushes.words.speech import sliding
from rushes.words.speech.finding import Block
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.live import found
from rushes_services.pipeline.live.stored import excerpt
from rushes_services.pipeline.live.work import Sessions, Turn
from rushes_services.pipeline.results import tracks_of
from rushes_services.pipeline.stages import SPEECH, VOICES
from rushes_services.platform.child_processes import ChildProcesses
from rushes_services.speech.protocol import Event, ListenLive, Request

Transcribe = Callable[[Iterable[Block], Callable[[], None]], tuple[list[Track], list[TimeRange]]]

_MAX_SECONDS = 26.0  # in one turn. With its context, that fits one of the models' windows.
_MIN_NEW_SPEECH_SECONDS, _MIN_NEW_VOICE_SECONDS = 3.5, 9.5  # that are worth a turn
_QUIET_SECONDS = 3.0  # after the latest segment, when there is no point in waiting for more
_PRIMING_SECONDS = 0.1  # A frame of compressed sound needs the one before it.
_RENAMED_SECONDS, _NAMING_CONTEXT_SECONDS = 45.0, 60.0


class LiveListener:
    def __init__(self, app: AppContext, children: ChildProcesses[Request, Event]) -> None:
        self._app, self._children = app, children

    def next_end(self, turn: Turn, name: str, min_seconds: float) -> float | None:
        """Return how far a stage should listen in this turn, or None if too little is new."""
        cursor, arrived = turn.cursor(name), turn.recording.arrived
        is_quiet = turn.has_ended or self._app.catalog.database.now() - turn.recording.heard > _QUIET_SECONDS
        if arrived - cursor.position < (1e-3 if is_quiet else min_seconds):
            return None
        return min(arrived, cursor.settled + _MAX_SECONDS)

    def blocks(self, turn: Turn, start: float, end: float) -> list[Block]:
        segments = excerpt(self._app, turn.run, turn.recording, start - _PRIMING_SECONDS, end, with_pictures=False)
        events = self._children.run(ListenLive(segments, start, end), turn.checkpoint)
        return [event for event in events if isinstance(event, Block)]


class SpeechFollower:
    def __init__(self, listener: LiveListener, transcribe: Transcribe) -> None:
        self._listener, self._transcribe = listener, transcribe

    def follow(self, turn: Turn) -> bool:
        end = self._listener.next_end(turn, SPEECH.name, _MIN_NEW_SPEECH_SECONDS)
        if end is None:
            return False
        start = turn.cursor(SPEECH.name).settled
        blocks = self._listener.blocks(turn, max(start - sliding.CONTEXT_SECONDS, 0), end)
        heard, _ = self._transcribe(blocks, turn.checkpoint)
        tracks, settled = sliding.settle(heard, start, end)
        turn.advance(SPEECH.name, Advance(end, settled, [found.revision_of_tracks(SPEECH, tracks, start, start)]))
        return True


@dataclass
class _Voices:
    follower: VoiceFollower
    names: dict[int, Naming] = field(default_factory=dict)  # by voice, from turns that are too old to be renamed


class SpeakerFollower:
    def __init__(self, app: AppContext, listener: LiveListener, encoder: Callable[[], VoiceEncoder]) -> None:
        self._app, self._listener, self._encoder = app, listener, encoder
        self.sessions = Sessions[_Voices]()

    def follow(self, turn: Turn) -> bool:
        end = self._listener.next_end(turn, VOICES.name, _MIN_NEW_VOICE_SECONDS)
        if end is None:
            return False
        cursor = turn.cursor(VOICES.name)
        voices = self.sessions.take(turn.run, cursor)
        if voices is None:
            used = max((earlier.voice for earlier in found.turns(self._app, turn.run)), default=0)
            voices = _Voices(VoiceFollower(used))
        blocks = self._listener.blocks(turn, cursor.position, end)
        spoken = [utterance for block in blocks for utterance in block.main_utterances]
        new = voices.follower.numbered(diarize(spoken, self._encoder())) if spoken else []

        since = cursor.position - _RENAMED_SECONDS
        named = self._named(turn, voices, [replace(each, end=min(each.end, end)) for each in new], since)
        moved = turn.advance(VOICES.name, Advance(end, end, [found.revision(found.SPEAKER, named, since)]))
        self.sessions.keep(turn.run, moved, voices)
        return True

    def _named(self, turn: Turn, voices: _Voices, new: list[SpeakerTurn], since: float) -> list[SpeakerTurn]:
        """Return the turns that end after a time, named by the banners that have been read so far."""
        start = since - _NAMING_CONTEXT_SECONDS
        earlier = found.turns(self._app, turn.run, start)
        voices.names |= {each.voice: each.naming for each in earlier if each.naming and each.end <= since}
        screen = [
            line for track in tracks_of(self._app, turn.run, [TrackName.SCREEN], start) for line in track.annotations
        ]
        banners = [Banner(name, line.start, line.end) for name, line in name_banners(screen)]
        shots = [(shot.start, shot.end) for shot in found.shots(self._app, turn.run, start)]
        named = named_turns([*earlier, *new], banners, shots)
        return [replace(each, naming=each.naming or voices.names.get(each.voice)) for each in named if each.end > since]
