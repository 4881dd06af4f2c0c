"""The one table of stages, topics and pools. Topics are created from it, and the chart is checked against it."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from rushes.retrieve.vocabulary import built_in_digest
from rushes.store.catalog.records import Lane, Profile, Recipe
from rushes_services.runtime.products import Array, Chunk, Format, Json, Playback, Scores

T = TypeVar("T")


@dataclass(frozen=True)
class Choices:
    """All that a recipe depends on."""

    profile: Profile
    model: str
    chunk_seconds: float
    vocabulary_revision: int
    proxies: str


@dataclass(frozen=True, eq=False)
class Stage(Generic[T]):
    name: str
    scope: Literal["video", "chunk"]
    needs: tuple["Stage[Any]", ...]
    pool: Literal["cpu", "gpu"]
    product: Format[T] | None
    depends_on: Callable[[Choices], object]  # Its blobs are made again when this, or its version, changes.
    version: int = 1
    batch: int = 1  # the most tasks that it takes at once
    after: tuple["Stage[Any]", ...] = ()  # It waits for these too, but reads nothing of theirs.
    wanted: Callable[[Choices], bool] = lambda choices: True

    @property
    def waits_for(self) -> tuple["Stage[Any]", ...]:
        """A video-wide stage waits until these are done with every chunk."""
        return self.needs + self.after

    def can_start(self, done: set[str]) -> bool:
        return done.issuperset(earlier.name for earlier in self.waits_for)


DECODE = Stage("decode", "video", (), "cpu", Json(Chunk), lambda c: c.chunk_seconds, version=2)
DCNN = Stage("dcnn", "chunk", (DECODE,), "gpu", Array(), lambda c: c.model, batch=16)
CASCADE = Stage("cascade", "chunk", (DCNN,), "cpu", Json(Scores), lambda c: (built_in_digest(), c.vocabulary_revision))
INDEXER = Stage[None]("indexer", "chunk", (CASCADE,), "cpu", None, lambda c: None, batch=128)
PROXY = Stage(
    "proxy",
    "video",
    (),
    "cpu",
    Json(Playback),
    lambda c: c.proxies,
    after=(DECODE, INDEXER),
    wanted=lambda c: c.profile is Profile.FULL,
)

STAGES: tuple[Stage[Any], ...] = (DECODE, DCNN, CASCADE, PROXY, INDEXER)  # A recipe ends with the indexer.
SERVICES = (*(stage.name for stage in STAGES), "mapper", "api")


def downstream(stage: Stage[Any]) -> list[Stage[Any]]:
    return [later for later in STAGES if stage in later.waits_for]


def recipe(choices: Choices) -> Recipe:
    digests: dict[str, str] = {}
    for stage in (stage for stage in STAGES if stage.wanted(choices)):
        inputs = [digests[needed.name] for needed in stage.needs]
        described = repr((stage.name, stage.version, stage.depends_on(choices), inputs))
        digests[stage.name] = hashlib.sha256(described.encode()).hexdigest()[:16]
    return Recipe(choices.profile, choices.model, choices.chunk_seconds, tuple(digests.items()))


@dataclass(frozen=True)
class Topics:
    """Topic names. Each topic that Rushes reads has one consumer group, of the same name."""

    prefix: str = "rushes"

    def tasks(self, stage: Stage[Any], lane: Lane) -> str:
        return f"{self.prefix}.{stage.name}.{lane}"

    def ingest(self, lane: Lane) -> str:
        return f"{self.prefix}.ingest" if lane is Lane.FRESH else f"{self.prefix}.ingest.{lane}"

    @property
    def announcements(self) -> str:
        return f"{self.prefix}.announcements"

    @property
    def dead_letters(self) -> str:
        return f"{self.prefix}.dead-letters"

    def __iter__(self) -> Iterator[str]:
        yield from (self.tasks(stage, lane) for stage in STAGES for lane in Lane)
        yield from (*map(self.ingest, Lane), self.announcements, self.dead_letters)
