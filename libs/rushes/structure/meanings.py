"""Cuts what is said, subtitled and headlined into short passages, and embeds them for search by meaning."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from rushes.structure.description.reading import Reader, Sentence, Source
from rushes.structure.description.station import without_courtesies
from rushes.structure.subjects import informative_tracks
from rushes.types.annotations import Track, TrackName
from rushes.types.meaning import EmbeddedPassage, EmbeddedSentence, packed
from rushes.words.meaning import Embed, can_embed
from rushes.words.rarity import COMMON
from rushes.words.relevance import PassageSpace
from rushes.words.tagging import Pos

_TRACK_NAMES = {
    Source.SUBTITLE: TrackName.SUBTITLE,
    Source.SPEECH: TrackName.SPEECH,
    Source.CAPTION: TrackName.SCREEN,
    Source.HEADLINE: TrackName.SCREEN,
}
_MAX_SENTENCES = 3  # One sentence alone, or a mean of several, tells much less well what a story is about.
_MAX_BYTES = 450  # of a passage of several sentences, so that it fits the encoder
_MAX_PAUSE_SECONDS = 8.0  # within a passage
_MIN_SCORE = 0.6  # of a sentence that was heard or read
_MAX_DOUBTFUL_SHARE = 1 / 3  # of its words
_MIN_TELLING_WORDS = 2  # of a passage
_NOT_TELLING = (Pos.DOUBTFUL, Pos.INTERJECTION, Pos.ADVERB, Pos.NUMBER, Pos.PUNCTUATION, Pos.OTHER)
_OPENING_CHARACTERS = 20  # by which a sentence is found in its line


def embedded_passages(tracks: Sequence[Track], duration: float, embed: Embed) -> Iterator[EmbeddedPassage]:
    """Yield the passages that have a subject. `embed` is never called for a video without words."""
    usable = [
        track
        for track in tracks
        if track.name in _TRACK_NAMES.values() and (track.name != TrackName.SUBTITLE or can_embed(track.language))
    ]
    by_name = {track.name: track for track in informative_tracks(usable, duration)}
    sentences = [sentence for sentence in Reader(list(by_name.values())).sentences() if _is_legible(sentence)]
    sentences = without_courtesies([sentence for sentence in sentences if sentence.start < duration], embed)
    passages = [passage for passage in _passages(sentences) if _has_a_subject(passage)]
    if not passages:
        return
    space = PassageSpace(embed)
    headlines = [sentence for sentence in sentences if sentence.source == Source.HEADLINE]

    def vector(sentences: Iterable[Sentence]) -> bytes:
        text = " ".join(dict.fromkeys(sentence.tagged.text for sentence in sentences))
        return packed(space.vectors(embed([text]))[0])

    for passage in passages:
        track = by_name[_TRACK_NAMES[passage[0].source]]
        quotable = (
            EmbeddedSentence(_start_of(sentence, track), sentence.end, sentence.text, vector([sentence]))
            for sentence in passage
        )
        whole = vector([*_headline_over(passage, headlines), *passage])
        yield EmbeddedPassage(track.name, passage[0].tagged.language, track.origin, tuple(quotable), whole)


def _is_legible(sentence: Sentence) -> bool:
    """Return whether a sentence tells the story, in a language that the model knows, and is not garbled."""
    if sentence.source not in _TRACK_NAMES or not can_embed(sentence.tagged.language):
        return False
    words = sentence.tagged.pattern.replace(Pos.PUNCTUATION, "")
    return sentence.score >= _MIN_SCORE and words.count(Pos.DOUBTFUL) <= _MAX_DOUBTFUL_SHARE * len(words)


def _passages(sentences: Sequence[Sentence]) -> Iterator[Sequence[Sentence]]:
    """Yield each headline by itself, and a window that slides over each track's sentences."""
    by_track: defaultdict[tuple[Source, str], list[Sentence]] = defaultdict(list)
    for sentence in sentences:
        if sentence.source == Source.HEADLINE:
            yield [sentence]
        else:
            by_track[sentence.source, sentence.tagged.language].append(sentence)
    for prose in by_track.values():
        covered = 0
        for first in range(len(prose)):
            window = _longest_passage(prose[first : first + _MAX_SENTENCES])
            if first + len(window) > covered:
                covered = first + len(window)
                yield window


def _longest_passage(sentences: Sequence[Sentence]) -> list[Sentence]:
    """Return as many of the first sentences as make one passage."""
    passage = [sentences[0]]
    for sentence in sentences[1:]:
        length = sum(len(each.text.encode()) for each in (*passage, sentence))
        if length > _MAX_BYTES or sentence.start - passage[-1].end > _MAX_PAUSE_SECONDS:
            break
        passage.append(sentence)
    return passage


def _has_a_subject(passage: Sequence[Sentence]) -> bool:
    tokens = [token for sentence in passage for token in sentence.tagged.tokens]
    telling = {token.lemma for token in tokens if token.rarity > COMMON and token.pos not in _NOT_TELLING}
    return len(telling) >= _MIN_TELLING_WORDS


def _headline_over(passage: Sequence[Sentence], headlines: Sequence[Sentence]) -> Sequence[Sentence]:
    """Return the headline, if any, that is on screen in the middle of a passage of prose."""
    middle = (passage[0].start + passage[-1].end) / 2
    begun = bisect_right(headlines, middle, key=lambda headline: headline.start)
    if passage[0].source == Source.HEADLINE or not begun or headlines[begun - 1].end < middle:
        return []
    return [headlines[begun - 1]]


def _start_of(sentence: Sentence, track: Track) -> float:
    """Return when a sentence's first word is said. If its words have no times, that is when its line starts."""
    first = bisect_left(track.annotations, sentence.start, key=lambda line: line.start)
    lines = track.annotations[first : first + 2]
    offset = " ".join(line.text for line in lines).find(sentence.text[:_OPENING_CHARACTERS])
    times = [time for place, time in lines[0].marks if place <= offset] if lines else []
    return max(times, default=sentence.start)
