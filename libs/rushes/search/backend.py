"""Declares what a search reads from: encoders, an index, detectors and a catalog.

Each read of a video takes a scope. It must leave out what the scope excludes, and what belongs to a run that does not
serve, before it applies its limit. A read with a limit returns the best first, and fewer only if there are no others.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Protocol

from rushes.concepts.mapping import TextMapping
from rushes.features.calibration import Calibration
from rushes.text.keys import Clause
from rushes.text.passages import PlacedPassage
from rushes.types.annotations import Track
from rushes.types.arrays import Pixels, Vectors
from rushes.types.detectors import Detector, Kind
from rushes.types.facets import NamedRange, RangeKind, VideoFacets
from rushes.types.framing import Labels
from rushes.types.hits import KeyframeRecord, Scored, SegmentHit
from rushes.types.outline import Outline
from rushes.types.ranges import TimeRange
from rushes.types.rights import VideoRights
from rushes.types.search import Probe, SearchScope
from rushes.types.timecode import Timecode

Phrases = Sequence[Clause]  # Each is a phrase's terms in order, or a choice of terms and keys.
Keyframe = tuple[KeyframeRecord, Vectors]


@dataclass(frozen=True)
class Description:
    """Holds what people have written about a range of a video: its metadata, or an editor's chapter or card."""

    run_id: str
    video_id: str
    folder: str  # of the run's keyframes
    timecode: Timecode
    texts: Sequence[tuple[str, str]]  # each with its name, such as "title"
    start: float
    end: float
    still: float | None = None  # the time of a keyframe that stands for it


class Encoders(Protocol):
    """Turns text and pictures into vectors. A call may block while a model loads."""

    def map_text(self, text: str, *, in_context: bool) -> TextMapping:
        """Return a text's vector and threshold, what kind of query it is, and the names in it."""

    def map_concept(self, name: str) -> TextMapping:
        """Return a concept's vector and threshold. Raise NotFoundError if the vocabulary lacks it."""

    def map_meaning(self, text: str) -> Vectors:
        """Return a text's embedding by the passage model. Raise UnavailableError if that model is away."""

    def embed_picture(self, image: bytes) -> tuple[Vectors, set[str]]:
        """Return a photo's vector, and the names of the concepts that it shows."""


class Index(Protocol):
    """Searches the keyframes that have one encoder's vectors, and all the passages of what is said and shown."""

    def nearest(self, probe: Probe, scope: SearchScope, limit: int) -> Sequence[Scored]:
        """Return the keyframes that score best against a probe."""

    def crop_margins(self, records: Sequence[KeyframeRecord], vector: Vectors) -> Sequence[float]:
        """Return a text's margin for the best crop of each keyframe that `nearest` gave; or -inf, if it has none."""

    def passages(
        self, phrases: Phrases, terms: Collection[str], sources: Collection[str], scope: SearchScope, limit: int
    ) -> Sequence[PlacedPassage]:
        """Return the passages that have every phrase; or, if there is no phrase, any of the terms."""

    def has_meanings(self) -> bool:
        """Return whether the library has any passage that can be searched by meaning."""

    def nearest_passages(
        self, vector: Vectors, sources: Collection[str], scope: SearchScope, limit: int
    ) -> Sequence[tuple[float, SegmentHit]]:
        """Return the passages with the highest margins for a query's vector. Each quotes its best sentence."""

    def count_unembedded(self, scope: SearchScope) -> int:
        """Return how many videos have words that cannot be searched by meaning until they are indexed again."""

    def keyframes_during(
        self, ranges: Collection[tuple[str, float, float]], scope: SearchScope, limit: int
    ) -> Sequence[Keyframe]:
        """Return the keyframes of the shots that touch some ranges, each given as a run's id, a start and an end."""

    def vectors(self, records: Collection[KeyframeRecord], scope: SearchScope) -> Mapping[str, Vectors]:
        """Return the vectors of those records that the index has, by their keyframes' names."""

    def sample(self, scope: SearchScope, count: int) -> Vectors:
        """Return vectors that stand for all that is in the scope. The same footage gives the same sample."""


class Detectors(Protocol):
    """Lists the trained concepts, the events and the saved objects, and what they have found."""

    def active(self, kind: Kind, name: str | None = None) -> Sequence[Detector]:
        """Return the versions that serve, of one name or of all."""

    def exists(self, kind: Kind, name: str) -> bool:
        """Return whether a name has any version, even one that does not serve."""

    def trained_name(self, concept: str) -> str | None:
        """Return the name under which a concept, or the one of which it is a synonym, has ever been trained."""

    def best(self, detector: Detector, scope: SearchScope, limit: int) -> Sequence[Scored]:
        """Return a concept's best keyframes, or the best ranges of an event or an object, scored from 0 to 1."""

    def matches_in(
        self, run_id: str, detectors: Collection[Detector], scope: SearchScope
    ) -> Sequence[tuple[str, float, SegmentHit]]:
        """Return the name, score and range of each match of some events and objects in one run."""

    def warnings(self, detector: Detector, scope: SearchScope) -> tuple[str, ...]:
        """Say which videos a detector has not been able to look at."""


class Catalog(Protocol):
    """Gives the videos' metadata, edits, scenes and tracks."""

    def serving(self, run_ids: Collection[str], scope: SearchScope) -> set[str]:
        """Return those of the runs that serve."""

    def runs_of(self, video_ids: Sequence[str], scope: SearchScope) -> Mapping[str, str]:
        """Return the id of each video's serving run."""

    def described_videos(self, phrases: Phrases, scope: SearchScope, limit: int) -> Sequence[Description]:
        """Return the metadata that has every phrase, of the newest videos first."""

    def described_ranges(self, phrases: Phrases, scope: SearchScope, limit: int) -> Sequence[Description]:
        """Return the editors' chapters and cards that have every phrase."""

    def edited_shots(
        self, run_ids: Collection[str], scope: SearchScope
    ) -> Mapping[str, tuple[Sequence[TimeRange], Timecode]]:
        """Return the shots that editors have made, in order of time, for each run that has any."""

    def edited_chapters(
        self, run_ids: Collection[str], scope: SearchScope
    ) -> Mapping[str, tuple[Sequence[TimeRange], Timecode]]:
        """Return the chapters that editors have made, in order of time, for each run that has any."""

    def outlines(self, run_ids: Collection[str], scope: SearchScope) -> Mapping[str, tuple[Outline, Timecode]]:
        """Return the scenes and chapters of each run that has them yet."""

    def count_without_scenes(self, scope: SearchScope) -> int:
        """Return how many videos have no scenes yet."""

    def tracks(self, run_ids: Collection[str], scope: SearchScope) -> Mapping[str, Sequence[Track]]:
        """Return the tracks of words, and of the station's furniture, that each run has so far."""

    def grey_keyframe(self, record: KeyframeRecord, longest_side: int, scope: SearchScope) -> Pixels:
        """Return a keyframe's picture. Raise FileNotFoundError if it has gone."""


class FramingIndex(Protocol):
    """Reads the shots' sizes and camera movements."""

    def surest(self, scope: SearchScope, limit: int) -> Sequence[Scored]:
        """Return the keyframes that are surest to have the labels that the scope requires, scored over a half."""

    def passing_shots(self, run_ids: Collection[str], scope: SearchScope) -> Mapping[str, Sequence[TimeRange]]:
        """Return the shots of some runs that pass the scope's framing filter, in order of time."""

    def not_looked_at(self, labels: Labels, scope: SearchScope) -> tuple[str, ...]:
        """Return a warning of the videos in which some labels have not been looked for, if there are any."""


class Facets(Protocol):
    """Gives what hits are counted, narrowed and dated by. It reads no blob."""

    def of_runs(self, run_ids: Collection[str], scope: SearchScope) -> Mapping[str, VideoFacets]:
        """Return the facets of each run's video."""

    def dates(self, run_ids: Collection[str], scope: SearchScope) -> Mapping[str, date]:
        """Return the date of each run's video."""

    def tags(self, records: Collection[KeyframeRecord], scope: SearchScope) -> Mapping[str, Collection[str]]:
        """Return the concepts with which the records' shots are tagged, by their keyframes' names."""

    def ranges(
        self, run_ids: Collection[str], kinds: Collection[RangeKind], scope: SearchScope
    ) -> Mapping[str, Sequence[NamedRange]]:
        """Return the ranges of some kinds in each of the runs that has any."""

    def known_name(self, kind: RangeKind, name: str, scope: SearchScope) -> str | None:
        """Return the name under which the scope has a person or a sound, if it does. A person may have others."""

    def longer_names(self, kind: RangeKind, name: str, scope: SearchScope) -> list[str]:
        """Return the names in the scope that have all the words of a name."""

    def hits_on(self, kind: RangeKind, names: Collection[str], scope: SearchScope, limit: int) -> Sequence[Scored]:
        """Return the best ranges in which any of some people or sounds is."""

    def runs_with(self, kind: RangeKind, names: Collection[str], scope: SearchScope) -> set[str]:
        """Return the runs in which any of some people or sounds is."""

    def rights(self, video_ids: Collection[str], scope: SearchScope) -> Mapping[str, VideoRights]:
        """Return the rights of each of the videos that is in the scope."""


@dataclass(frozen=True)
class Backend:
    """Gathers all that one request reads from. Its parts may remember what they have read."""

    encoders: Encoders
    index: Index
    detectors: Detectors
    catalog: Catalog
    framing: FramingIndex
    facets: Facets
    model: str  # the encoder's name
    calibration: Calibration
    word_sources: tuple[str, ...]  # the tracks whose words are searched; of equal matches, a later track's wins
    sources_on_request: tuple[str, ...] = ()  # the tracks that are searched only when a request names them
    earlier: tuple["Backend", ...] = ()  # one for each other encoder that some videos still have

    @property
    def with_earlier(self) -> tuple["Backend", ...]:
        return self, *self.earlier
