"""Declares every stage in one table. Recipes, tracks, topics, services and the chart all follow from it.

docs/extending.md shows how to add a stage.
"""

import hashlib
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from rushes.concepts.vocabulary import built_in_digest
from rushes.store.catalog.records import UNFINISHED, JobState, Lane, Profile, Recipe, Run
from rushes.types.annotations import TrackName, TrackSpec
from rushes.types.detectors import Kind
from rushes.types.framing import MOVEMENT_TRACK, SIZE_TRACK
from rushes.types.meaning import EmbeddedPassages
from rushes.types.metadata import Metadata
from rushes.types.outline import Outline
from rushes.types.recordings import SEGMENT_SECONDS
from rushes.types.speakers import SOUND_TRACK, SPEAKER_TRACK
from rushes_services.pipeline import products
from rushes_services.pipeline.products import Annotations, Json
from rushes_services.platform.settings import Settings

T = TypeVar("T")

Pool = Literal["cpu", "gpu"]
Volume = Literal["media", "models"]


@dataclass(frozen=True)
class Choices:
    """Holds everything that a recipe may depend on."""

    settings: Settings
    profile: Profile
    vocabulary_revision: int
    detectors: tuple[str, ...]  # the keys of the live models
    programmes: tuple[str, ...]  # the digests of their profiles
    subtitles: str  # the digest of the video's subtitle files
    names: str = ""  # the digest of the video's metadata and the library's vocabularies
    recognition: int = 0  # It is 0 unless voices are recognised across the library.


@dataclass(frozen=True, eq=False)
class Stage(Generic[T]):
    name: str
    scope: Literal["video", "chunk"]
    product: products.Format[T] | None
    needs: tuple["Stage[Any]", ...] = ()  # It cannot start if one of these has failed or is blocked.
    uses: tuple["Stage[Any]", ...] = ()  # It reads these too, but does without any that has failed or is blocked.
    after: tuple["Stage[Any]", ...] = ()  # It waits for these too, but reads nothing of theirs.
    tracks: tuple[TrackSpec, ...] = ()
    version: int = 1
    depends_on: Callable[[Choices], object] = lambda choices: None  # It is done again when this or its version changes.
    wanted: Callable[[Choices], bool] = lambda choices: True
    batch: int = 1  # the most tasks that it takes together. With 1, it works on several side by side.
    heavy: bool = False  # It computes for long in its own thread, which then yields the processor to queries.
    pool: Pool = "cpu"
    calls: tuple[str, ...] = ()  # the services that it calls
    mounts: tuple[Volume, ...] = ()  # the volumes that its pod reads
    host: str = ""  # the stage whose service does this one too

    @property
    def waits_for(self) -> tuple["Stage[Any]", ...]:
        """Return the stages that it waits for. A video-wide stage waits until they are done with every chunk."""
        return self.needs + self.uses + self.after

    def waits_in(self, run: Run) -> list["Stage[Any]"]:
        """Return the stages that it waits for in a run. One that is not in the run's recipe is passed over."""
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


# Cues, events and objects are stored with the shots and in the catalog, and results.py reads them as annotations.
CUE_TRACK = TrackSpec("cue", "Cues", is_searchable=False)
EVENT_TRACK = TrackSpec("event", "Events", is_searchable=False)
OBJECT_TRACK = TrackSpec("object", "Objects", is_searchable=False)

DECODE = Stage(
    "decode",
    "video",
    Json(products.Chunk),
    tracks=(CUE_TRACK,),
    version=2,
    depends_on=lambda choices: choices.settings.chunk_seconds,
    mounts=("media",),
)
DCNN = Stage(
    "dcnn",
    "chunk",
    products.Array(),
    needs=(DECODE,),
    depends_on=lambda choices: choices.settings.model,
    batch=16,
    pool="gpu",
    mounts=("models",),
)
AGSDA = Stage(
    "agsda",
    "chunk",
    Json(products.ModelScores),
    needs=(DCNN,),
    depends_on=lambda choices: choices.detectors,
    wanted=lambda choices: bool(choices.detectors),
    batch=16,
    pool="gpu",
    calls=("mapper", "dcnn", "handcrafted"),
    mounts=("models",),
)
CASCADE = Stage(
    "cascade",
    "chunk",
    Json(products.Scores),
    needs=(DCNN, AGSDA),
    depends_on=lambda choices: (built_in_digest(), choices.vocabulary_revision),
    calls=("mapper", "agsda", "dcnn", "handcrafted"),
)
STACKING = Stage("stacking", "chunk", Json(products.ModelScores), needs=(CASCADE,), wanted=AGSDA.wanted)
INDEXER = Stage[None]("indexer", "chunk", None, needs=(CASCADE, STACKING), batch=128, calls=("cascade", "stacking"))
PROXY = Stage(
    "proxy",
    "video",
    Json(products.Playback),
    after=(DECODE, INDEXER),
    depends_on=lambda choices: choices.settings.proxies,
    wanted=lambda choices: _is_full(choices) and choices.settings.proxies != "none",
    mounts=("media",),
)
HANDCRAFTED = Stage(
    "handcrafted",
    "video",
    Json(products.KeypointFrames),
    needs=(DECODE,),
    after=(INDEXER,),
    wanted=_is_full,
    heavy=True,
    calls=("decode",),
)

ANNOTATORS: list[Stage[Annotations]] = []
_NAME = re.compile(r"[a-z][a-z0-9]{0,13}")  # It becomes part of the names of topics and of Kubernetes' objects.


def _annotator(
    name: str,
    *tracks: TrackSpec,
    needs: tuple[Stage[Any], ...] = (),
    uses: tuple[Stage[Any], ...] = (),
    after: tuple[Stage[Any], ...] = (),
    version: int = 1,
    depends_on: Callable[[Choices], object] = lambda choices: None,
    wanted: Callable[[Choices], bool] = lambda choices: True,
    heavy: bool = False,
    pool: Pool = "cpu",
    calls: tuple[str, ...] = (),
    mounts: tuple[Volume, ...] = (),
    host: str = "",
) -> Stage[Annotations]:
    """Add a stage of the full profile that annotates a whole video, once its pictures are searchable."""
    for word in (name, *(track.name for track in tracks)):
        if not _NAME.fullmatch(word):
            raise ValueError(f"{word!r} cannot name a stage or a track. Use up to 14 lower-case letters and digits.")
    stage = Stage(
        name,
        "video",
        Json(Annotations),
        needs=(DECODE, *needs),
        uses=uses,
        after=(INDEXER, *after),
        tracks=tracks,
        version=version,
        depends_on=depends_on,
        wanted=lambda choices: _is_full(choices) and wanted(choices),
        heavy=heavy,
        pool=pool,
        calls=calls,
        mounts=mounts,
        host=host,
    )
    ANNOTATORS.append(stage)
    return stage


SUBTITLES = _annotator(
    "subtitles",
    TrackSpec(
        TrackName.SUBTITLE, "Subtitles", "Subtitle", has_words=True, is_prose=True, has_alternatives=True, priority=2
    ),
    depends_on=lambda choices: (choices.subtitles, choices.settings.text_encoding) if choices.subtitles else None,
    host="speech",
)
CAPTIONS = _annotator("captions", *SUBTITLES.tracks, version=2, mounts=("media",), host="speech")
SPEECH = _annotator(
    "speech",
    TrackSpec(TrackName.SPEECH, "Speech", "Said", has_words=True, is_prose=True, priority=1),
    version=3,
    depends_on=lambda choices: (
        choices.settings.speech_model,
        choices.settings.european_speech_model,
        *sorted(choices.settings.speech_languages),
    ),
    wanted=lambda choices: choices.settings.speech_model != "none",
    mounts=("media", "models"),
)
OCR = _annotator(
    "ocr",
    # A name on a banner is where its bearer is seen, so this track has the highest priority.
    TrackSpec(TrackName.SCREEN, "Text on screen", "On screen", has_words=True, priority=3),
    TrackSpec(TrackName.FURNITURE, "Logos and clocks", "Furniture", is_on_request=True),
    version=2,
    heavy=True,
    calls=("decode",),
)
SPELLING = _annotator(
    "spelling",
    *SPEECH.tracks,  # Its lines take the place of those that they respell.
    needs=(SPEECH,),
    uses=(OCR,),
    depends_on=lambda choices: (choices.names, choices.vocabulary_revision),
    wanted=SPEECH.wanted,
    host="speech",
)
# A search reads these two tracks from the keyframes' rows, where FRAMING puts them, and not as words.
SHOT_SIZE = _annotator(
    "shotsize",
    TrackSpec(SIZE_TRACK, "Shot size", is_searchable=False),
    needs=(DCNN,),
    calls=("mapper",),
    host="cascade",
)
MOVEMENT = _annotator(
    "movement",
    TrackSpec(MOVEMENT_TRACK, "Camera movement", is_searchable=False),
    heavy=True,
    calls=("decode",),
    host="handcrafted",
)
SOUNDS = _annotator(
    "sounds",
    TrackSpec(SOUND_TRACK, "Sounds", "Heard", is_searchable=False),  # A search reads it from the catalog's ranges.
    after=(SPEECH,),  # which sets the decoded sound aside
    wanted=lambda choices: choices.settings.sound_model != "none",
    heavy=True,
    mounts=("media", "models"),
    host="speech",
)
# Add a new annotator above this line.

VOICES = Stage(
    "voices",
    "video",
    Json(products.Turns),
    needs=(DECODE,),
    after=(INDEXER, SPEECH),
    depends_on=lambda choices: choices.recognition,
    wanted=_is_full,
    heavy=True,
    mounts=("media",),
    host="speech",
)
# Its track is its turns with editors' names and recognised voices laid over them; see speakers.py.
SPEAKERS = Stage(
    "speakers",
    "video",
    Json(products.Turns),
    needs=(DECODE, VOICES),
    uses=(SPEECH, OCR),
    tracks=(TrackSpec(SPEAKER_TRACK, "Speakers", "Speaking", is_searchable=False),),
    wanted=_is_full,
    host="structure",
)

_WORD_ANNOTATORS = tuple(stage for stage in ANNOTATORS if any(track.has_words for track in stage.tracks))

MEANING = Stage(
    "meaning",
    "video",
    Json(EmbeddedPassages),
    needs=(DECODE,),
    uses=_WORD_ANNOTATORS,
    depends_on=lambda choices: choices.settings.passage_model,
    wanted=lambda choices: _is_full(choices) and choices.settings.passage_model != "none",
    heavy=True,
    mounts=("models",),
    host="structure",  # which embeds the same sentences
)

CROPS = Stage(
    "crops",
    "video",
    products.Array(),
    needs=(DECODE, DCNN),
    after=(INDEXER,),
    depends_on=lambda choices: built_in_digest(),
    wanted=_is_full,
    batch=16,
    pool="gpu",
    calls=("mapper",),
    mounts=("models",),
    host="dcnn",
)
FRAMING = Stage[None](
    "framing",
    "video",
    None,
    needs=(DECODE, INDEXER),
    uses=(SHOT_SIZE, MOVEMENT, CROPS),
    wanted=_is_full,
    batch=32,
    host="indexer",
)
WORDS = Stage[None](
    "words",
    "video",
    None,
    needs=(DECODE,),
    uses=(*(stage for stage in ANNOTATORS if any(track.is_searchable for track in stage.tracks)), MEANING),
    wanted=_is_full,
    batch=32,
    host="indexer",
)
STRUCTURE = Stage(
    "structure",
    "video",
    Json(Outline),
    needs=(CASCADE,),
    uses=(HANDCRAFTED, *_WORD_ANNOTATORS),
    after=(INDEXER,),
    version=2,
    depends_on=lambda choices: (choices.programmes, choices.settings.entity_model, choices.settings.passage_model),
    wanted=_is_full,
    heavy=True,
    calls=("handcrafted",),
    mounts=("models",),
)
EVENTS = Stage[None](
    "events",
    "video",
    None,
    needs=(DECODE, DCNN, INDEXER),
    uses=(HANDCRAFTED,),
    tracks=(EVENT_TRACK, OBJECT_TRACK),
    version=2,
    batch=32,
    calls=("mapper", "decode", "handcrafted"),
)

# A recipe begins with decode and ends with the indexer.
STAGES: tuple[Stage[Any], ...] = (
    DECODE,
    DCNN,
    AGSDA,
    CASCADE,
    STACKING,
    PROXY,
    HANDCRAFTED,
    *ANNOTATORS,
    VOICES,
    SPEAKERS,
    MEANING,
    CROPS,
    FRAMING,
    WORDS,
    STRUCTURE,
    EVENTS,
    INDEXER,
)

# The stages that follow a recording as it runs, each with those whose progress wakes it; or with none, if each new
# segment does. The stages that take a chunk at a time need no following: decode gives them very short chunks.
FOLLOWERS: dict[Stage[Any], tuple[Stage[Any], ...]] = {
    DECODE: (),
    SPEECH: (),
    OCR: (DECODE,),
    VOICES: (),
    WORDS: (SPEECH, OCR),
    FRAMING: (DECODE, INDEXER),
    EVENTS: (FRAMING,),
}

# Every track by its name, in the order in which they are shown: technical cues come last.
TRACKS = {track.name: track for stage in (*STAGES[1:], DECODE) for track in stage.tracks}
WORD_TRACKS = tuple(name for name, track in TRACKS.items() if track.has_words)
# The tracks that a search looks in, from the lowest priority to the highest.
SEARCHED_TRACKS = tuple(
    track.name for track in sorted(TRACKS.values(), key=lambda track: track.priority) if track.is_searchable
)


@dataclass(frozen=True)
class ServiceSpec:
    """Says what one `rushes serve --target` does, and what its pod needs."""

    stages: tuple[str, ...] = ()
    pool: Pool = "cpu"
    calls: tuple[str, ...] = ()
    mounts: tuple[Volume, ...] = ()


def _service_of(host: Stage[Any]) -> ServiceSpec:
    stages = [host, *(stage for stage in STAGES if stage.host == host.name)]
    return ServiceSpec(
        stages=tuple(stage.name for stage in stages),
        pool="gpu" if any(stage.pool == "gpu" for stage in stages) else "cpu",
        calls=tuple(dict.fromkeys(peer for stage in stages for peer in stage.calls)),
        mounts=tuple(dict.fromkeys(volume for stage in stages for volume in stage.mounts)),
    )


SERVICES = {stage.name: _service_of(stage) for stage in STAGES if not stage.host} | {
    "mapper": ServiceSpec(mounts=("models",)),
    "recorder": ServiceSpec(mounts=("media",)),
    "api": ServiceSpec(calls=("mapper", "dcnn", "cascade", "handcrafted", "decode"), mounts=("media",)),
}


def downstream(stage: Stage[Any]) -> list[Stage[Any]]:
    return [later for later in STAGES if stage in later.waits_for]


def lanes_of(stage: Stage[Any]) -> list[Lane]:
    return [lane for lane in Lane if lane is not Lane.LIVE or stage.scope == "chunk" or stage in FOLLOWERS]


def dependants(stage: Stage[Any]) -> set[str]:
    """Return the names of the stages that cannot be done without this one. None can without decoding."""
    if stage is DECODE:
        return {later.name for later in STAGES if later is not DECODE}
    direct = [later for later in STAGES if stage in later.needs]
    return {later.name for later in direct}.union(*map(dependants, direct))


def names_digest(metadata: Metadata, vocabulary_editions: tuple[int, ...]) -> str:
    """Return a digest of the texts that a transcript's names are spelt by, or "" if there are none."""
    texts = sorted(filter(None, (metadata.title, *metadata.fields.values())))
    if not (texts or vocabulary_editions):
        return ""
    return hashlib.sha256(repr((texts, vocabulary_editions)).encode()).hexdigest()[:16]


def recipe(choices: Choices) -> Recipe:
    """Return the stages that are wanted, each with a digest of what its result depends on."""
    stages = [stage for stage in STAGES if stage.wanted(choices)]
    digests: dict[str, str] = {}
    for stage in stages:
        inputs = [digests[needed.name] for needed in stage.needs + stage.uses if needed.name in digests]
        described = repr((stage.name, stage.version, stage.depends_on(choices), inputs))
        digests[stage.name] = hashlib.sha256(described.encode()).hexdigest()[:16]
    return Recipe(
        choices.profile,
        choices.settings.model,
        choices.settings.chunk_seconds,
        tuple(digests.items()),
        choices.detectors,
        finishing=tuple(stage.name for stage in stages[1:] if stage.scope == "video"),
        marking=tuple(stage.name for stage in stages if stage.host == INDEXER.name),
        names=choices.names if SPELLING in stages else "",
        passage_model=choices.settings.passage_model if MEANING in stages else "",
    )


def live_recipe(choices: Choices) -> Recipe:
    """Return the stages that work on a recording while it runs. No later run takes over any of their work."""
    stages = [stage for stage in STAGES if Lane.LIVE in lanes_of(stage) and (stage.wanted(choices) or stage is FRAMING)]
    named = tuple((stage.name, Lane.LIVE.value) for stage in stages)
    return Recipe(choices.profile, choices.settings.model, SEGMENT_SECONDS, named, choices.detectors)


INGEST_LANES = (Lane.FRESH, Lane.BACKFILL)


@dataclass(frozen=True)
class Topics:
    """Names the topics. Each topic that Rushes reads has one consumer group, of the same name."""

    prefix: str = "rushes"

    def tasks(self, stage: Stage[Any], lane: Lane) -> str:
        return f"{self.prefix}.{stage.name}.{lane}"

    def jobs(self, state: JobState, kind: Kind = Kind.CONCEPT) -> str:
        """Return a topic of jobs. A concept's go to agsda for training, and to the indexer for scoring."""
        return f"{self.prefix}.jobs.{state if kind is Kind.CONCEPT else 'events'}"

    def job_parts(self, kind: Kind) -> str:
        """Return the topic on which a job's leader asks for help with scoring the library."""
        return f"{self.jobs(JobState.SCORING, kind)}.parts"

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
        yield from (self.tasks(stage, lane) for stage in STAGES for lane in lanes_of(stage))
        yield from dict.fromkeys(self.jobs(state, kind) for kind in Kind for state in UNFINISHED)
        yield from map(self.job_parts, (Kind.CONCEPT, Kind.EVENT))
        yield from (*map(self.ingest, INGEST_LANES), self.announcements, self.matches, self.dead_letters)
