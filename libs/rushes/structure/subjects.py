"""Says what each scene and chapter is about, from what is said and written in it."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Generic, TypeVar

from rushes.text.terms import terms
from rushes.types.annotations import Annotation, Track, TrackName
from rushes.types.outline import Outline, Segment
from rushes.types.words import Entity, ScreenRole, role_of
from rushes.words.keywords import Text, keywords

T = TypeVar("T")
FindNames = Callable[[str, str], Iterable[tuple[int, Entity]]]  # given a text and its language

_MAX_NAMES = 12
_TITLE_WORDS = 3
_MAX_CAPTION_SECONDS = 90.0  # Text that stays longer, or for most of a programme, is the station's and not the item's.
_BATCH_CHARACTERS = 500
_OFF_THE_SUBJECT = (ScreenRole.CRAWL, ScreenRole.FURNITURE)


class _Timeline(Generic[T]):
    def __init__(self, items: Iterable[tuple[float, T]]) -> None:
        self._items = sorted(items, key=lambda item: item[0])

    def during(self, segment: Segment) -> list[T]:
        first, end = (bisect_left(self._items, time, key=lambda item: item[0]) for time in (segment.start, segment.end))
        return [item for _, item in self._items[first:end]]


def with_subjects(outline: Outline, tracks: Sequence[Track], find_names: FindNames) -> Outline:
    """Return the outline with each segment's keywords and names, and with titles made of a chapter's keywords."""
    tracks = informative_tracks(tracks, outline.scenes[-1].end)
    texts = _Timeline((_middle(line), (line.text, track.language)) for track in tracks for line in track.annotations)
    names = _Timeline(mention for track in tracks for mention in _mentions(track, find_names))

    def described(segment: Segment, titled: bool) -> Segment:
        words = keywords(texts.during(segment))
        title = ", ".join(words[:_TITLE_WORDS]) if titled and len(words) >= _TITLE_WORDS else segment.title
        entities = _top_entities(names.during(segment))
        return replace(segment, title=title[:1].upper() + title[1:], keywords=tuple(words), entities=entities)

    return replace(
        outline,
        scenes=tuple(described(scene, False) for scene in outline.scenes),
        chapters=tuple(described(chapter, True) for chapter in outline.chapters),
    )


def informative_tracks(tracks: Sequence[Track], duration: float) -> list[Track]:
    """Return the tracks of words that tell what a video is about.

    Of its subtitles only one track counts. The screen's text loses the station's logo, and is taken to be in the
    language that is spoken.
    """
    subtitles = [track for track in tracks if track.name == TrackName.SUBTITLE]
    most_lines = max((len(track.annotations) for track in subtitles), default=0)
    chosen = [track for track in subtitles if 2 * len(track.annotations) >= most_lines][:1]
    chosen += [track for track in tracks if track.name not in (TrackName.SUBTITLE, TrackName.SCREEN)]
    for track in tracks:
        if track.name == TrackName.SCREEN:
            language = chosen[0].language if chosen else track.language
            lines = [line for line in track.annotations if role_of(line) not in _OFF_THE_SUBJECT]
            chosen.append(replace(track, annotations=_without_logo(lines, duration), language=language))
    return chosen


def _without_logo(lines: Sequence[Annotation], duration: float) -> tuple[Annotation, ...]:
    seconds_shown: Counter[str] = Counter()
    for line in lines:
        seconds_shown[line.text] += round(line.end - line.start)
    passing = {text for text, seconds in seconds_shown.items() if seconds < max(duration / 2, 30)}
    return tuple(line for line in lines if line.end - line.start < _MAX_CAPTION_SECONDS and line.text in passing)


def texts_during(
    tracks: Sequence[Track], start: float, end: float, titles: Sequence[tuple[float, float]]
) -> list[Text]:
    """Return the texts that overlap a range, without what is on screen during `titles`."""
    return [
        (line.text, track.language)
        for track in tracks
        for line in track.annotations
        if line.start < end and start < line.end
        if track.name != TrackName.SCREEN or not any(first <= _middle(line) < last for first, last in titles)
    ]


def _middle(line: Annotation) -> float:
    return (line.start + min(line.end, line.start + 5)) / 2


def _mentions(track: Track, find_names: FindNames) -> Iterator[tuple[float, Entity]]:
    """Yield each name in a track with its time. Lines are read in batches, since the words around a name mark it."""
    batches: list[list[Annotation]] = []
    for line in track.annotations:
        is_full = batches and sum(len(earlier.text) for earlier in batches[-1]) > _BATCH_CHARACTERS
        if not batches or is_full or track.name == TrackName.SCREEN:
            batches.append([])
        batches[-1].append(line)
    known: dict[str, list[tuple[int, Entity]]] = {}
    for lines in batches:
        text, ends = " ".join(line.text for line in lines), list(accumulate(len(line.text) + 1 for line in lines))
        if text not in known:
            known[text] = list(find_names(text, track.language))
        yield from ((_middle(lines[bisect_right(ends, offset)]), entity) for offset, entity in known[text])


def _top_entities(mentions: Sequence[Entity]) -> tuple[Entity, ...]:
    """Return the most mentioned entities, each once. A surname counts for the full name."""
    keys = {entity: tuple(terms(entity.name)) for entity in mentions}
    people = {key[-1:]: key for entity, key in keys.items() if entity.kind == "person" and key[1:]}
    counts = Counter(people.get(keys[entity], keys[entity]) for entity in mentions)
    usual = {keys[entity]: entity for entity, _ in reversed(Counter(mentions).most_common())}
    return tuple(usual[key] for key, _ in counts.most_common(_MAX_NAMES))
