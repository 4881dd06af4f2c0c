"""Describes any range of a video, such as an editor's chapter, from the segments that were found in it."""

from itertools import chain, zip_longest

from rushes.structure.description.names import Mention, in_one_spelling
from rushes.text.terms import is_unspaced, terms
from rushes.types.outline import MAX_ENTITIES, MAX_KEYWORDS, Outline, Segment
from rushes.words.keywords import Keyword, distinct

_MIN_CHAPTER_SHARE = 0.8  # of a chapter that must be in the range for it to stand in for its scenes
_SLACK_SECONDS = 0.5  # A cut may clip this much of a sentence, whose times are not exact.


def described_range(outline: Outline, start: float, end: float) -> Segment:
    """Return a segment with the keywords and names of what it holds, and a summary that is said within it."""
    chapters = [
        chapter
        for chapter in outline.chapters
        if _shared_seconds(chapter, start, end) >= _MIN_CHAPTER_SHARE * (chapter.end - chapter.start)
    ]
    scenes = [
        scene
        for scene in outline.scenes
        if _shared_seconds(scene, start, end) > min(scene.end - scene.start, end - start) / 2
        and not any(chapter.start <= scene.start < chapter.end for chapter in chapters)
    ]
    parts = sorted([*chapters, *scenes], key=lambda part: -_shared_seconds(part, start, end))
    best_first = filter(None, chain.from_iterable(zip_longest(*(part.keywords for part in parts))))
    keywords = distinct(map(_keyword, best_first), MAX_KEYWORDS)
    mentions = in_one_spelling([Mention(part.start, entity) for part in parts for entity in part.entities])
    entities = list(dict.fromkeys(mention.entity for mention in mentions))[:MAX_ENTITIES]
    words = tuple(keyword.text for keyword in keywords)
    return Segment(start, end, None, "", words, tuple(entities), _summary(outline, start, end))


def _summary(outline: Outline, start: float, end: float) -> str:
    """Return the summary of the chapter, or else of the scene, that fills most of the range and is said within it."""
    for segments in (outline.chapters, outline.scenes):
        said = [segment for segment in segments if _is_summarised_within(segment, start, end)]
        if said:
            return max(said, key=lambda segment: _shared_seconds(segment, start, end)).summary
    return ""


def _is_summarised_within(segment: Segment, start: float, end: float) -> bool:
    if segment.summary_range is None:
        return False
    first, last = segment.summary_range
    is_whole_segment = start - _SLACK_SECONDS <= segment.start and segment.end <= end + _SLACK_SECONDS
    return is_whole_segment or (start - _SLACK_SECONDS <= first and last <= end + _SLACK_SECONDS)


def _shared_seconds(segment: Segment, start: float, end: float) -> float:
    return min(segment.end, end) - max(segment.start, start)


def _keyword(text: str) -> Keyword:
    return Keyword(text, frozenset([text] if is_unspaced(text) else terms(text)), score=1.0, count=1)
