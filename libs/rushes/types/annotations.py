"""An annotation is anything that is said about a range of a video. Annotations of one kind lie on one track."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from rushes.types.ranges import Box
from rushes.types.stored import stored


class TrackName(StrEnum):
    """The tracks that Rushes' own methods refer to. A stage may name any other track with a plain string."""

    SUBTITLE = "subtitle"
    SPEECH = "speech"
    SCREEN = "screen"
    FURNITURE = "furniture"


@stored("start end text marks box attributes", confidence="score")
@dataclass(frozen=True)
class Annotation:
    """A label, or a line of words, that holds during the seconds `[start, end)`."""

    start: float
    end: float
    text: str  # plain, on one line, with single spaces
    marks: tuple[tuple[int, float], ...] = ()  # where each word starts in the text, and when, if that is known
    score: float | None = None  # how sure the method is, from 0 to 1
    box: Box | None = None  # where it is in the picture
    attributes: Mapping[str, str] = field(default_factory=dict, hash=False)

    def overlaps(self, start: float, end: float) -> bool:
        """Return whether any of it lies in `[start, end)`. One with no length lies where it starts."""
        return self.start < end and (start < self.end or start <= self.start)


@stored("language is_parallel", source="name", lines="annotations", name="origin")
@dataclass(frozen=True)
class Track:
    """A video's annotations on one track. A video has one of these for each language and origin."""

    name: str
    annotations: tuple[Annotation, ...]  # in order of start
    language: str = ""  # a BCP 47 tag, if it is known
    origin: str = ""  # the subtitle file, the stream or the sound track that it came from
    is_parallel: bool = False  # It is spoken at the same time as the main sound track, as a translation is.


@dataclass(frozen=True)
class TrackSpec:
    """How a track is searched, exported and shown. The stage that writes the track declares this."""

    name: str  # one word in lower case and in the singular, as `search --in` and `export --by` take it
    title: str  # what people read, as on the timeline
    tag: str = ""  # the word that marks a hit on this track, if that is not the title
    has_words: bool = False  # It holds what is said or written, not labels, so it feeds transcripts and keywords.
    is_prose: bool = False  # A phrase may run on from one annotation into the next.
    has_alternatives: bool = False  # Its languages and origins say the same thing, so an export takes only one.
    is_searchable: bool = True
    is_on_request: bool = False  # A search looks in it only if it is named among the sources.
    priority: int = 0  # Of equally good matches, the one on the track with the highest priority comes first.


def in_order(tracks: Iterable[Track], start: float = 0, end: float = math.inf) -> list[tuple[Track, Annotation]]:
    """Return each annotation that overlaps `[start, end)` with its track, in order of start and then of track."""
    pairs = [(track, annotation) for track in tracks for annotation in track.annotations]
    overlapping = [(track, annotation) for track, annotation in pairs if annotation.overlaps(start, end)]
    return sorted(overlapping, key=lambda pair: pair[1].start)


def main_tracks(tracks: Iterable[Track]) -> list[Track]:
    """Return the tracks that tell a programme once, without the speech that runs beside its main sound."""
    return [track for track in tracks if not track.is_parallel]
