"""Defines the values that go into the catalog and come out of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from enum import StrEnum
from pathlib import PurePath
from typing import Self

from rushes.types.detectors import Kind
from rushes.types.media import MediaInfo
from rushes.types.stored import stored

WHOLE = -1  # the chunk number of a step that covers the whole video


class State(StrEnum):
    INDEXING = "indexing"
    READY = "ready"
    PARTIAL = "partial"
    BLOCKED = "blocked"
    FAILED = "failed"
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
    FRESH = "fresh"
    BACKFILL = "backfill"


class Outcome(StrEnum):
    NEW = "new"
    UNCHANGED = "unchanged"
    CHANGED = "changed"
    GROWN = "grown"
    MOVED = "moved"
    COPY = "copy"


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
    def stopped(self) -> set[str]:
        """Return the stages that have failed or are blocked, and those that cannot start without them."""
        return {stage for stage, note in self.notes.items() if note.stopped}

    @property
    def lacking(self) -> dict[str, Resource]:
        """Return what each blocked stage waits for."""
        return {stage: note.lacking for stage, note in self.notes.items() if note.lacking}


@stored("path uri stamp uploaded replaced")
@dataclass(frozen=True)
class Source:
    """One copy of a video."""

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


@stored("title house_id transmission_date fields")
@dataclass(frozen=True)
class Metadata:
    title: str = ""
    house_id: str = ""
    transmission_date: date | None = None
    fields: Mapping[str, str] = field(default_factory=dict)

    def texts(self) -> list[tuple[str, str]]:
        """Return each text that a search looks in, with its name."""
        return [("title", self.title), ("house id", self.house_id), *self.fields.items()]

    def overlaid(self, other: Self) -> Self:
        """Return this metadata with every value that `other` sets laid over it."""
        return replace(
            self,
            title=other.title or self.title,
            house_id=other.house_id or self.house_id,
            transmission_date=other.transmission_date or self.transmission_date,
            fields={**self.fields, **other.fields},
        )


@stored("id number fingerprint size date created metadata sources run serving progress subtitles stages copies")
@dataclass(frozen=True)
class Video:
    id: str
    number: int  # rises with each new video
    fingerprint: str
    size: int
    date: date
    created: float
    metadata: Metadata
    sources: tuple[Source, ...]  # oldest first; of very many, only the first, the last and one that was asked about
    run: Run  # the latest
    serving: Run | None  # the one that searches see
    progress: float
    subtitles: str = ""  # a digest of its subtitle files
    stages: tuple[StageStatus, ...] = ()  # of the latest run
    copies: int = 1  # how many sources it has in all

    @property
    def name(self) -> str:
        """Return the name that people know it by: its title, or else the name of its file."""
        return self.metadata.title or PurePath(self.sources[0].path).name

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
