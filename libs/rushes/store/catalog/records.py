"""Defines the values that go into the catalog and come out of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum
from pathlib import PurePath
from typing import Final

from rushes.text.keys import Clause
from rushes.types.dates import DateSource, PartialDate
from rushes.types.detectors import Kind
from rushes.types.formats import Layout
from rushes.types.media import MediaInfo
from rushes.types.metadata import Metadata
from rushes.types.recordings import Recording, RecordingState
from rushes.types.rights import Use
from rushes.types.stored import stored

WHOLE = -1  # the chunk number of a step that covers the whole video
RIGHTS: Final = "rights"  # the kind of editors' item that gives a range its own rights
UNSEALED = "recording:"  # A recording's fingerprint starts so until it has a master.


class State(StrEnum):
    INDEXING = "indexing"
    READY = "ready"
    PARTIAL = "partial"
    BLOCKED = "blocked"
    FAILED = "failed"
    NO_MEDIA = "no_media"  # a record from a catalogue
    RETIRED = "retired"  # superseded, or its video deleted


class StageState(StrEnum):
    WAITING = "waiting"
    RUNNING = "running"
    DONE = "done"
    WARNING = "warning"  # done, with a warning
    BLOCKED = "blocked"
    FAILED = "failed"


class Resource(StrEnum):
    """What a blocked stage waits for."""

    MASTER = "master"
    MODEL = "model"


@stored("state reason warnings provisional lacking")
@dataclass(frozen=True)
class StageNote:
    """What is known of one stage of a run, besides which of its steps are done.

    A note of WAITING is of a stage that cannot start in this run, because one that it needs has stopped.
    """

    state: StageState
    reason: str = ""  # why it is in that state
    warnings: tuple[str, ...] = ()  # about its result; they are the video's warnings too
    provisional: bool = False  # Its result serves for now, and the next run makes it again.
    lacking: Resource | None = None

    @property
    def stopped(self) -> bool:
        """Return whether this run has given up on the stage."""
        return self.state in (StageState.WAITING, StageState.BLOCKED, StageState.FAILED)


@stored("name state reason")
@dataclass(frozen=True)
class StageStatus:
    name: str
    state: StageState
    reason: str = ""


@stored("folder warnings")
@dataclass(frozen=True)
class Fallback:
    """An earlier run's result for a video-wide stage. It is kept until the stage has made a new one."""

    folder: str
    warnings: tuple[str, ...] = ()


class Profile(StrEnum):
    FAST = "fast"
    FULL = "full"


class Lane(StrEnum):
    """The queues that work waits in. Each gives way to those before it."""

    LIVE = "live"  # only for the run that follows a recording
    FRESH = "fresh"
    BACKFILL = "backfill"


class Outcome(StrEnum):
    NEW = "new"
    UNCHANGED = "unchanged"
    CHANGED = "changed"
    GROWN = "grown"
    MOVED = "moved"
    COPY = "copy"
    JOINED = "joined"  # to a record that was waiting for it


@stored("profile model chunk_seconds stages detectors finishing marking names passage_model")
@dataclass(frozen=True)
class Recipe:
    """The stages in use, each with a digest of its own settings and those of its inputs.

    The first stage splits the video into chunks, and the last makes a chunk searchable.
    """

    profile: Profile
    model: str
    chunk_seconds: float
    stages: tuple[tuple[str, str], ...]
    detectors: tuple[str, ...] = ()  # the keys of the trained models
    finishing: tuple[str, ...] = ()  # the stages that take the whole video, once its pictures can be found
    marking: tuple[str, ...] = ()  # those whose index rows are marked with their run, so that no other can use them
    names: str = ""  # the digest of the metadata and the vocabularies by which a transcript's names are spelt
    passage_model: str = ""  # which embeds its words for search by meaning, if any does

    @property
    def first(self) -> str:
        return self.stages[0][0]

    @property
    def last(self) -> str:
        return self.stages[-1][0]


@stored("id video_id recipe lane state folders started error decoded finished notes fallbacks outgrown", facts="info")
@dataclass(frozen=True)
class Run:
    """One video under one recipe."""

    id: str
    video_id: str
    recipe: Recipe
    lane: Lane
    state: State
    folders: Mapping[str, str]  # each stage's blobs; shared with an earlier run whose work still holds
    started: float
    error: str = ""
    info: MediaInfo | None = None
    decoded: float = 0.0  # seconds
    finished: float = 0.0  # the share that is done of its proxy
    notes: Mapping[str, StageNote] = field(default_factory=dict)  # by stage
    fallbacks: Mapping[str, Fallback] = field(default_factory=dict)  # by stage
    outgrown: bool = False  # Its file has grown since, so no later run may use its work.

    @property
    def is_live(self) -> bool:
        """Return whether it follows a recording. Such a run never ends: an ordinary one takes its place."""
        return self.lane is Lane.LIVE

    @property
    def stopped(self) -> set[str]:
        """Return the stages that have failed or are blocked, and those that cannot start without them."""
        return {stage for stage, note in self.notes.items() if note.stopped}

    @property
    def lacking(self) -> dict[str, Resource]:
        """Return what each blocked stage waits for."""
        return {stage: note.lacking for stage, note in self.notes.items() if note.lacking}


# It stands in for the run of a record that has no media. No row holds it.
NO_RUN = Run("", "", Recipe(Profile.FULL, "", 0, ()), Lane.BACKFILL, State.NO_MEDIA, {}, 0)


@stored("path uri stamp uploaded replaced")
@dataclass(frozen=True)
class Source:
    """One copy of a video. A record with no media has one with no URI, whose path is any that its catalogue gave."""

    path: str
    uri: str  # for an upload, its key among the blobs
    stamp: str
    uploaded: bool = False
    replaced: bool = False  # Other bytes are at this path now. It is kept only as where the video was last seen.


@dataclass(frozen=True)
class SubtitleFile:
    name: str
    data: bytes
    problem: str = ""  # why there are no data
    beside: str = ""  # the path of the copy that it lay beside, once it is in the catalog


@stored(
    "id number fingerprint size date created metadata sources run serving progress subtitles stages copies "
    "date_source layout is_away recording deleted is_held"
)
@dataclass(frozen=True)
class Video:
    id: str
    number: int  # rises with each new video
    fingerprint: str
    size: int
    date: PartialDate | None
    created: float
    metadata: Metadata
    sources: tuple[Source, ...]  # oldest first; of very many, only the first, the last and one that was asked about
    run: Run  # the latest
    serving: Run | None  # the one that searches see
    progress: float
    subtitles: str = ""  # a digest of its subtitle files
    stages: tuple[StageStatus, ...] = ()  # of the latest run
    copies: int = 1  # how many sources it has in all
    date_source: DateSource = DateSource.MODIFIED
    layout: Layout = field(default_factory=Layout)
    is_away: bool = False  # No copy could be read when it was last looked for.
    recording: Recording | None = None  # if it came in as one
    deleted: float | None = None  # when it was put in the trash
    is_held: bool = False  # It is on legal hold, so nothing can delete it.

    @property
    def name(self) -> str:
        """Return the name that people know it by: its title, or else the name of its file, or else its house id."""
        return self.metadata.title or PurePath(self.sources[0].path).name or self.metadata.house_id

    @property
    def has_media(self) -> bool:
        return self.run.state is not State.NO_MEDIA

    @property
    def is_recording(self) -> bool:
        """Return whether it is still arriving, or has ended and has yet to get its master."""
        return self.recording is not None and self.recording.state is not RecordingState.COMPLETE

    def has_bytes(self, fingerprint: str) -> bool:
        """Return whether its bytes have this fingerprint. A recording or a hidden video may have them too."""
        return self.fingerprint.removesuffix(f"#{self.id}") == fingerprint.partition("#")[0]

    @property
    def is_path_reused(self) -> bool:
        """Return whether another file has taken its only path."""
        return self.has_media and self.sources[0].replaced

    def is_searchable_with(self, model: str) -> bool:
        return self.serving is not None and self.serving.recipe.model == model

    def path_in(self, folder: str) -> str:
        """Return the path of the first copy in the folder or, if there is none, of the first copy."""
        return next((source.path for source in self.sources if source.path.startswith(folder)), self.sources[0].path)


class JobState(StrEnum):
    TRAINING = "training"
    SCORING = "scoring"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


UNFINISHED = (JobState.TRAINING, JobState.SCORING)


@dataclass(frozen=True)
class Job:
    """Work on the whole library."""

    number: int
    key: str
    state: JobState
    step: str
    progress: float  # of the step
    error: str
    attempts: int
    switches: Mapping[str, int]  # the version that each detector will have, by its folded name; 0 for none
    created: float
    kind: Kind
    author: str
    names: Sequence[str]  # of its detectors


class Lack(StrEnum):
    """What an item of the library may be without."""

    MEDIA = "media"
    TRANSCRIPT = "transcript"
    MASTER = "master"
    DATE = "date"
    STAGE = "stage"  # one that has failed


@dataclass(frozen=True)
class VideoFilter:
    folder: str = ""  # ends with a separator
    from_date: date | None = None
    to_date: date | None = None
    min_duration: float | None = None
    max_duration: float | None = None
    title: str = ""
    house_id: str = ""
    fields: Mapping[str, str] = field(default_factory=dict)
    name: str = ""
    languages: frozenset[str] = frozenset()  # It is spoken or subtitled in each.
    states: frozenset[State] = frozenset()
    unfinished: bool = False  # It is being indexed, or has a stage that another run may do better.
    searchable: bool = False  # It has a run that searches see.
    is_record: bool | None = None  # whether it has no media
    lacks: frozenset[Lack] = frozenset()  # It lacks any of them.
    words: tuple[Clause, ...] = ()  # Its metadata has each.
    use: Use | None = None  # Its own rights allow this.
    may_be_usable: bool = False  # Its own rights, or those of a range, may allow some use.
