"""Says what each scene and chapter is about, from what is said and written in it."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Generic, TypeVar

from rushes.structure.description.headlines import headline_title, headlines_by_segment
from rushes.structure.description.names import (
    FindNames,
    Mention,
    banner_mentions,
    in_one_spelling,
    mentions_in,
    mentions_without_roles,
)
from rushes.structure.description.passage import Passage, trusted_prose
from rushes.structure.description.reading import Reader, Sentence, Source
from rushes.structure.description.station import Station, without_courtesies
from rushes.structure.description.summaries import summary
from rushes.structure.description.titles import spoken_title
from rushes.structure.description.topics import keywords_of
from rushes.types.annotations import Annotation, Track, TrackName
from rushes.types.outline import MAX_ENTITIES, Outline, Segment
from rushes.types.words import ScreenRole, role_of
from rushes.words.meaning import Embed

T = TypeVar("T")

_MAX_CAPTION_SECONDS = 90.0  # Text that stays longer, or for most of a programme, is the station's and not the item's.
_OFF_THE_SUBJECT = (ScreenRole.CRAWL, ScreenRole.FURNITURE)


def with_subjects(outline: Outline, tracks: Sequence[Track], find_names: FindNames, embed: Embed | None) -> Outline:
    """Return the outline with each segment's keywords, names and summary, and each chapter's title.

    Whatever the words do not support is left empty.
    """
    describer = _Describer(outline, tracks, find_names, embed)
    scenes = _Timeline((scene.start, scene) for scene in outline.scenes)
    described = [describer.describe(chapter, scenes.during(chapter)) for chapter in outline.chapters]
    return replace(
        outline,
        scenes=tuple(scene for _, chapter_scenes in described for scene in chapter_scenes),
        chapters=tuple(chapter for chapter, _ in described),
    )


class _Timeline(Generic[T]):
    def __init__(self, items: Iterable[tuple[float, T]]) -> None:
        self._items = sorted(items, key=lambda item: item[0])

    def during(self, segment: Segment) -> list[T]:
        first, end = (bisect_left(self._items, time, key=lambda item: item[0]) for time in (segment.start, segment.end))
        return [item for _, item in self._items[first:end]]


class _Describer:
    """Describes the chapters of one video."""

    def __init__(self, outline: Outline, tracks: Sequence[Track], find_names: FindNames, embed: Embed | None) -> None:
        self._find_names, self._embed = find_names, embed
        self._duration = outline.chapters[-1].end
        self._station = Station(tracks)
        tracks = informative_tracks(tracks, self._duration)
        reader = Reader(tracks)
        sentences = [sentence for sentence in reader.sentences() if not _is_credit(sentence, outline)]
        self._sentences = _Timeline((sentence.middle, sentence) for sentence in sentences)
        headlines = [sentence for sentence in sentences if sentence.source == Source.HEADLINE]
        headlines = without_courtesies(headlines, embed)
        self._headlines = headlines_by_segment(headlines, outline.scenes)
        self._headlines |= headlines_by_segment(headlines, outline.chapters)
        banners = [line for track in tracks for line in track.annotations if role_of(line) == ScreenRole.NAME]
        self._people = _Timeline((mention.time, mention) for mention in banner_mentions(banners, reader.spellings))

    def describe(self, chapter: Segment, scenes: Sequence[Segment]) -> tuple[Segment, list[Segment]]:
        """Return a chapter and its scenes, described. They all spell a name in one way."""
        sentences = self._sentences.during(chapter)
        prose = without_courtesies(trusted_prose(sentences), self._embed, has_edges=True)
        employers = [sentence for sentence in sentences if sentence.source == Source.EMPLOYER]
        mentions = self._people.during(chapter)
        mentions += mentions_in([*prose, *self._headlines[chapter.start, chapter.end], *employers], self._find_names)
        mentions += mentions_without_roles(sentences, self._find_names)
        mentions = in_one_spelling(
            [mention for mention in mentions if not self._station.is_named_by(mention.entity.name)]
        )

        prose_by_time = _Timeline((sentence.middle, sentence) for sentence in prose)
        mentions_by_time = _Timeline((mention.time, mention) for mention in mentions)
        scenes = [
            self._described(scene, prose_by_time.during(scene), mentions_by_time.during(scene)) for scene in scenes
        ]
        return self._described(chapter, prose, mentions, is_titled=True), scenes

    def _described(
        self, segment: Segment, prose: Sequence[Sentence], mentions: Sequence[Mention], is_titled: bool = False
    ) -> Segment:
        passage = Passage(prose, self._headlines[segment.start, segment.end], self._embed)
        keywords = keywords_of(passage, mentions, self._station)
        counts = Counter(mention.entity for mention in mentions)
        on_banners = {mention.entity for mention in mentions if mention.is_on_banner}
        entities = sorted(counts, key=lambda entity: (entity not in on_banners, -counts[entity]))
        text, span = summary(passage, keywords, self._duration)
        title = (headline_title(passage) or spoken_title(passage, keywords)) if is_titled else ""
        return replace(
            segment,
            title=title,
            keywords=tuple(keyword.text for keyword in keywords),
            entities=tuple(entities[:MAX_ENTITIES]),
            summary=text,
            summary_range=span,
        )


def _is_credit(sentence: Sentence, outline: Outline) -> bool:
    """Return whether a sentence is text on a slate or in the credits."""
    is_on_screen = sentence.source not in (Source.SPEECH, Source.SUBTITLE)
    return is_on_screen and any(start <= sentence.middle < end for start, end in outline.titles)


def informative_tracks(tracks: Sequence[Track], duration: float) -> list[Track]:
    """Return the tracks of words that tell what a video is about.

    Of its subtitles only one track counts. The screen's text loses the station's logo, and is taken to be in the
    language that is spoken.
    """
    subtitles = [track for track in tracks if track.name == TrackName.SUBTITLE]
    most_lines = max((len(track.annotations) for track in subtitles), default=0)
    chosen = [track for track in subtitles if 2 * len(track.annotations) >= most_lines][:1]
    apart = (TrackName.SUBTITLE, TrackName.SCREEN, TrackName.FURNITURE)
    chosen += [track for track in tracks if track.name not in apart]
    for track in tracks:
        if track.name == TrackName.SCREEN:
            language = chosen[0].language if chosen else track.language
            lines = [line for line in track.annotations if role_of(line) not in _OFF_THE_SUBJECT]
            chosen.append(replace(track, annotations=_without_logo(lines, duration), language=language))
    return chosen


def _without_logo(lines: Sequence[Annotation], duration: float) -> tuple[Annotation, ...]:
    """Return the lines without those of no known role that stay on screen as a logo does."""
    seconds_shown: Counter[str] = Counter()
    for line in lines:
        seconds_shown[line.text] += round(line.end - line.start)
    passing = {text for text, seconds in seconds_shown.items() if seconds < max(duration / 2, 30)}
    return tuple(
        line
        for line in lines
        if role_of(line) != ScreenRole.OTHER or (line.end - line.start < _MAX_CAPTION_SECONDS and line.text in passing)
    )
