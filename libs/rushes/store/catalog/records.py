"""The values that go into the catalog and come out of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from enum import StrEnum
from typing import Self

from rushes.detect.summary import Summary
from rushes.media.facts import Facts

WHOLE = -1  # the chunk number of a step that covers the whole video


class State(StrEnum):
    INDEXING = "indexing"
    READY = "ready"
    PARTIAL = "partial"
    FAILED = "failed"
    RETIRED = "retired"  # superseded, or its video deleted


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
    MOVED = "moved"
    COPY = "copy"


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

    @property
    def first(self) -> str:
        return self.stages[0][0]

    @property
    def last(self) -> str:
        return self.stages[-1][0]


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
    facts: Facts | None = None
    decoded: float = 0.0  # seconds
    finished: float = 0.0  # the share that is done of its proxy
    warnings: tuple[str, ...] = ()  # about its words


@dataclass(frozen=True)
class Source:
    """One copy of a video."""

    path: str
    uri: str  # for an upload, its key among the blobs
    stamp: str
    uploaded: bool = False


@dataclass(frozen=True)
class SubtitleFile:
    name: str
    data: bytes
    problem: str = ""  # why there are no data


@dataclass(frozen=True)
class Metadata:
    title: str = ""
    house_id: str = ""
    transmission_date: date | None = None
    fields: Mapping[str, str] = field(default_factory=dict)

    def texts(self) -> list[tuple[str, str]]:
        """All that a search looks in, each with its name."""
        return [("title", self.title), ("house id", self.house_id), *self.fields.items()]

    def overlaid(self, other: Self) -> Self:
        """This, with whatever `other` sets."""
        return replace(
            self,
            title=other.title or self.title,
            house_id=other.house_id or self.house_id,
            transmission_date=other.transmission_date or self.transmission_date,
            fields={**self.fields, **other.fields},
        )


@dataclass(frozen=True)
class Video:
    id: str
    number: int  # rises with each new video
    fingerprint: str
    size: int
    date: date
    created: float
    metadata: Metadata
    sources: tuple[Source, ...]
    run: Run  # the latest
    serving: Run | None  # the one that searches see
    progress: float
    displaced: bool = False  # overwritten, and kept out of sight for a time in case its bytes turn up elsewhere
    subtitles: str = ""  # a digest of its subtitle files

    def is_searchable_with(self, model: str) -> bool:
        return self.serving is not None and self.serving.recipe.model == model

    def path_in(self, folder: str) -> str:
        """The first copy in the folder; or, if there is none, the first copy."""
        return next((s.path for s in self.sources if s.path.startswith(folder)), self.sources[0].path)


class Kind(StrEnum):
    """Of a detector. Each kind has its own names."""

    CONCEPT = "concept"
    EVENT = "event"
    OBJECT = "object"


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


@dataclass(frozen=True)
class Detector:
    """One concept or event of a model."""

    version: int  # the number of the job that trained it
    model: str  # that job's key
    encoder: str
    active: bool
    replaced: int  # the version that served until this was trained; 0 for none
    summary: Summary
    created: float
    kind: Kind
    author: str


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
    states: frozenset[State] = frozenset()
