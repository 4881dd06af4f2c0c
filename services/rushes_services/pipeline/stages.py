"""The one table of stages, topics and pools. Topics are created from it, and the chart is checked against it."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from rushes.concepts.vocabulary import built_in_digest
from rushes.store.catalog.records import UNFINISHED, JobState, Lane, Profile, Recipe, Run
from rushes.structure.outline import Outline
from rushes.types.detectors import Kind
from rushes_services.pipeline.products import (
    Annotations,
    Array,
    Chunk,
    Format,
    Found,
    Json,
    KeypointFrames,
    Playback,
    Scores,
)

T = TypeVar("T")


@dataclass(frozen=True)
class Choices:
    """All that a recipe depends on."""

    profile: Profile
    model: str
    chunk_seconds: float
    vocabulary_revision: int
    proxies: str
    detectors: tuple[str, ...]  # the keys of the live models
    programmes: tuple[str, ...]  # the digests of their profiles
    listening: tuple[str, ...]  # the speech model, and the languages that it may choose from
    entity_model: str
    subtitles: str  # the digest of the video's own
    text_encoding: str | None


@dataclass(frozen=True, eq=False)
class Stage(Generic[T]):
    name: str
    scope: Literal["video", "chunk"]
    needs: tuple["Stage[Any]", ...]  # It cannot start if one of these has failed or is blocked.
    pool: Literal["cpu", "gpu"]
    product: Format[T] | None
    depends_on: Callable[[Choices], object]  # Its blobs are made again when this, or its version, changes.
    version: int = 1
    batch: int = 1  # the most tasks that it takes at once
    uses: tuple["Stage[Any]", ...] = ()  # It reads these too, but does without any that has failed or is blocked.
    after: tuple["Stage[Any]", ...] = ()  # It waits for these too, but reads nothing of theirs.
    wanted: Callable[[Choices], bool] = lambda choices: True
    heavy: bool = False  # It computes for long in its own thread, which then yields the processor to queries.
    host: "Stage[Any] | None" = None  # the stage whose service does this one too

    @property
    def waits_for(self) -> tuple["Stage[Any]", ...]:
        """A video-wide stage waits until these are done with every chunk."""
        return self.needs + self.uses + self.after

    def waits_in(self, run: Run) -> list["Stage[Any]"]:
        """A stage that is not in the run's recipe is passed over."""
        return [earlier for earlier in self.waits_for if earlier.name in run.folders]

    def can_start(self, run: Run, done: set[str]) -> bool:
        stopped = run.stopped
        if self.name in stopped:
            return False
        return all(
            earlier.name in done or (earlier.name in stopped and earlier not in self.needs)
            for earlier in self.waits_in(run)
        )


def _is_full(choices: Choices) -> bool:
    return choices.profile is Profile.FULL


DECODE = Stage("decode", "video", (), "cpu", Json(Chunk), lambda c: c.chunk_seconds, version=2)
DCNN = Stage("dcnn", "chunk", (DECODE,), "gpu", Array(), lambda c: c.model, batch=16)
AGSDA = Stage(
    "agsda", "chunk", (DCNN,), "gpu", Json(Found), lambda c: c.detectors, batch=16, wanted=lambda c: bool(c.detectors)
)
CASCADE = Stage(
    "cascade", "chunk", (DCNN, AGSDA), "cpu", Json(Scores), lambda c: (built_in_digest(), c.vocabulary_revision)
)
STACKING = Stage("stacking", "chunk", (CASCADE,), "cpu", Json(Found), lambda c: None, wanted=AGSDA.wanted)
INDEXER = Stage[None]("indexer", "chunk", (CASCADE, STACKING), "cpu", None, lambda c: None, batch=128)
PROXY = Stage(
    "proxy",
    "video",
    (),
    "cpu",
    Json(Playback),
    lambda c: c.proxies,
    after=(DECODE, INDEXER),
    wanted=lambda c: _is_full(c) and c.proxies != "none",
)
HANDCRAFTED = Stage(
    "handcrafted",
    "video",
    (DECODE,),
    "cpu",
    Json(KeypointFrames),
    lambda c: None,
    after=(INDEXER,),
    wanted=_is_full,
    heavy=True,
)
SPEECH = Stage(
    "speech",
    "video",
    (DECODE,),
    "cpu",
    Json(Annotations),
    lambda c: c.listening,
    version=2,
    after=(INDEXER,),
    wanted=lambda c: _is_full(c) and c.listening[0] != "none",
)
SUBTITLES = Stage(
    "subtitles",
    "video",
    (DECODE,),
    "cpu",
    Json(Annotations),
    lambda c: (c.subtitles, c.text_encoding) if c.subtitles else None,
    after=(INDEXER,),
    wanted=_is_full,
    host=SPEECH,
)
CAPTIONS = Stage(
    "captions",
    "video",
    (DECODE,),
    "cpu",
    Json(Annotations),
    lambda c: None,
    after=(INDEXER,),
    wanted=_is_full,
    host=SPEECH,
)
OCR = Stage(
    "ocr", "video", (DECODE,), "cpu", Json(Annotations), lambda c: None, after=(INDEXER,), wanted=_is_full, heavy=True
)
TEXT_STAGES = (SUBTITLES, CAPTIONS, SPEECH, OCR)
WORDS = Stage[None](
    "words", "video", (DECODE,), "cpu", None, lambda c: None, batch=32, uses=TEXT_STAGES, wanted=_is_full, host=INDEXER
)
STRUCTURE = Stage(
    "structure",
    "video",
    (CASCADE,),
    "cpu",
    Json(Outline),
    lambda c: (c.programmes, c.entity_model),
    uses=(HANDCRAFTED, *TEXT_STAGES),
    after=(INDEXER,),
    wanted=_is_full,
    heavy=True,
)
EVENTS = Stage[None](
    "events", "video", (DECODE, DCNN, INDEXER), "cpu", None, lambda c: None, batch=32, uses=(HANDCRAFTED,)
)

# A recipe ends with the indexer.
STAGES: tuple[Stage[Any], ...] = (
    DECODE,
    DCNN,
    AGSDA,
    CASCADE,
    STACKING,
    PROXY,
    HANDCRAFTED,
    SUBTITLES,
    CAPTIONS,
    SPEECH,
    OCR,
    WORDS,
    STRUCTURE,
    EVENTS,
    INDEXER,
)
SERVICES = (*(stage.name for stage in STAGES if not stage.host), "mapper", "api")


def downstream(stage: Stage[Any]) -> list[Stage[Any]]:
    return [later for later in STAGES if stage in later.waits_for]


def dependants(stage: Stage[Any]) -> set[str]:
    """Return the names of the stages that cannot be done without this one. None can without decoding."""
    if stage is DECODE:
        return {later.name for later in STAGES if later is not DECODE}
    direct = [later for later in STAGES if stage in later.needs]
    return {later.name for later in direct}.union(*map(dependants, direct))


def recipe(choices: Choices) -> Recipe:
    digests: dict[str, str] = {}
    for stage in (stages := [stage for stage in STAGES if stage.wanted(choices)]):
        inputs = [digests[needed.name] for needed in stage.needs + stage.uses if needed.name in digests]
        described = repr((stage.name, stage.version, stage.depends_on(choices), inputs))
        digests[stage.name] = hashlib.sha256(described.encode()).hexdigest()[:16]
    return Recipe(
        choices.profile,
        choices.model,
        choices.chunk_seconds,
        tuple(digests.items()),
        choices.detectors,
        finishing=tuple(stage.name for stage in stages[1:] if stage.scope == "video"),
        marking=tuple(stage.name for stage in stages if stage.host is INDEXER),
    )


@dataclass(frozen=True)
class Topics:
    """Topic names. Each topic that Rushes reads has one consumer group, of the same name."""

    prefix: str = "rushes"

    def tasks(self, stage: Stage[Any], lane: Lane) -> str:
        return f"{self.prefix}.{stage.name}.{lane}"

    def jobs(self, state: JobState, kind: Kind = Kind.CONCEPT) -> str:
        """Of concepts, agsda reads those that are training and the indexer those that are scoring."""
        return f"{self.prefix}.jobs.{state if kind is Kind.CONCEPT else 'events'}"

    def ingest(self, lane: Lane) -> str:
        return f"{self.prefix}.ingest" if lane is Lane.FRESH else f"{self.prefix}.ingest.{lane}"

    @property
    def announcements(self) -> str:
        return f"{self.prefix}.announcements"

    @property
    def matches(self) -> str:
        return f"{self.prefix}.matches"

    @property
    def dead_letters(self) -> str:
        return f"{self.prefix}.dead-letters"

    def __iter__(self) -> Iterator[str]:
        yield from (self.tasks(stage, lane) for stage in STAGES for lane in Lane)
        yield from dict.fromkeys(self.jobs(state, kind) for kind in Kind for state in UNFINISHED)
        yield from (*map(self.ingest, Lane), self.announcements, self.matches, self.dead_letters)
