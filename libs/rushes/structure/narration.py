"""Holds what a programme says and headlines through time, from which its stories are found."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from statistics import fmean

import numpy as np

from rushes.structure.description.sentences import split_sentences
from rushes.text.terms import terms
from rushes.types.annotations import Annotation, Track, TrackName
from rushes.types.arrays import Floats, Indices
from rushes.types.words import ScreenRole, role_of
from rushes.words.meaning import Embed, can_embed
from rushes.words.rarity import list_code, rarity

_DOUBTFUL, _TRUSTED = 0.6, 0.8  # Between these confidences, a sentence counts more and more towards the subject.
_HEADLINE_SECONDS = 4.0  # A headline counts as a sentence of this length, however long it stays.
_OVERLAP_SECONDS = 1.0  # Editors let the sound lead or trail a cut by about this much.
_PAUSE_SECONDS = 0.5
_ONSET_SECONDS = 2.5  # from a story's first picture to its first word, as a rule
_HEADLINE_DELAY_SECONDS = 6.0  # from the start of a story to its headline, at most
_SAME_HEADLINE = 0.6  # the share of their terms that two readings of one headline have in common
_RARE = 4.5  # A word that is this rare, such as "flood", is seldom said in two stories running.
_STEM_LETTERS = 6
_OPENING_QUOTES = tuple('"\u201c\u201e\u00ab\u300c')


@dataclass(frozen=True, kw_only=True)
class _Line(Annotation):
    """A sentence or a headline."""

    language: str


class _Spans:
    """Annotations in order of start, whose times are arrays."""

    def __init__(self, lines: Iterable[_Line]) -> None:
        self.lines = sorted(lines, key=lambda line: line.start)
        self.starts = np.array([line.start for line in self.lines], float)
        self.ends = np.array([line.end for line in self.lines], float)
        self._latest_ends = np.maximum.accumulate(self.ends)

    def near(self, start: float, end: float) -> slice:
        """Return a slice that holds all that overlap a range."""
        return slice(int(np.searchsorted(self._latest_ends, start, "right")), int(np.searchsorted(self.starts, end)))

    def overlaps(self, start: float, end: float) -> tuple[slice, Floats]:
        """Return such a slice, and how many seconds of each of its annotations lie in the range."""
        near = self.near(start, end)
        return near, (np.minimum(self.ends[near], end) - np.maximum(self.starts[near], start)).clip(0)

    def during(self, start: float, end: float) -> list[_Line]:
        return [line for line in self.lines[self.near(start, end)] if line.overlaps(start, end)]


class Narration:
    """A programme's sentences and headlines. The tracks must hold no furniture and no crawl."""

    def __init__(self, tracks: Sequence[Track], embed: Embed | None) -> None:
        screens = [track for track in tracks if track.name == TrackName.SCREEN]
        versions = [
            list(_sentences(track for track in tracks if track.name == TrackName.SPEECH)),
            list(_sentences(track for track in tracks if track.name == TrackName.SUBTITLE)),
            list(_sentences(_with_role(track, ScreenRole.CAPTION) for track in screens)),
        ]
        # The three say much the same, so only the one that says most is read.
        fullest = max(versions, key=_trusted_seconds)
        self._said = _Spans(fullest)
        self._headlines = _Spans(chain.from_iterable(map(_headlines, screens)))

        passages = chain(self._said.lines, map(_as_a_sentence, self._headlines.lines))
        self._passages = _Spans(line for line in passages if _trust(line))
        lines = self._passages.lines
        self._trust = np.array([_trust(line) if can_embed(line.language) else 0.0 for line in lines])
        texts = [line.text.lower() if line.text.isupper() else line.text for line in lines]
        self._vectors = embed(texts) if embed and texts else None
        languages = {track.language for track in tracks if track.language} or {"en"}
        self._rare_words = [_rare_words(line, languages) for line in lines]

    @property
    def sentence_starts(self) -> Floats:
        return self._said.starts

    def seconds_of_words(self, start: float, end: float) -> float:
        """Return for how long someone speaks in a range, or a headline is up if that is longer."""
        return float(max(spans.overlaps(start, end)[1].sum() for spans in (self._said, self._headlines)))

    def subject(self, start: float, end: float) -> tuple[Floats, float]:
        """Return the sum of the embeddings of what a range says, and the seconds of trusted words that it rests on."""
        if self._vectors is None:
            return np.zeros(0), 0.0
        passages, seconds = self._inside(start, end)
        weights = seconds * self._trust[passages]
        return weights @ self._vectors[passages], float(weights.sum())

    def rare_words(self, start: float, end: float) -> set[str]:
        """Return the stems of the names and the other rare words that a range says."""
        passages, _ = self._inside(start, end)
        return set().union(*(self._rare_words[passage] for passage in passages))

    def runs_across(self, time: float) -> bool:
        """Return whether someone is in mid-sentence."""
        before, after = time - _OVERLAP_SECONDS, time + _OVERLAP_SECONDS
        return any(line.start < before and after < line.end for line in self._said.during(before, after))

    def resumes_at(self, time: float) -> bool:
        """Return whether a sentence starts at about this time, after a pause."""
        first, end = np.searchsorted(self._said.starts, (time - _OVERLAP_SECONDS, time + _ONSET_SECONDS))
        return any(not self._said.during(start - _PAUSE_SECONDS, start) for start in self._said.starts[first:end])

    def is_silent_after(self, time: float) -> bool:
        """Return whether nothing is said or headlined in the first seconds from this time."""
        return not self.seconds_of_words(time + _OVERLAP_SECONDS, time + _ONSET_SECONDS + _OVERLAP_SECONDS)

    def has_new_headline(self, start: float, time: float) -> bool:
        """Return whether a headline comes up at `time` that has not been up since `start`.

        One in quotation marks is what someone in the story has said, and does not count.
        """
        earlier = self._headlines.during(start, time - _OVERLAP_SECONDS)
        return any(
            not line.text.startswith(_OPENING_QUOTES) and not _repeats(line, earlier)
            for line in self._headlines.during(time, time + _HEADLINE_DELAY_SECONDS)
        )

    def keeps_headline(self, start: float, time: float, end: float) -> bool:
        """Return whether the first headline after `time` was also up before it. A banner may outlast a cut a little."""
        earlier = self._headlines.during(start, time - 2 * _OVERLAP_SECONDS)
        later = self._headlines.during(time + 2 * _OVERLAP_SECONDS, end)
        return bool(later) and _repeats(later[0], earlier)

    def _inside(self, start: float, end: float) -> tuple[Indices, Floats]:
        """Return the passages in a range, and their seconds in it.

        One that runs well over the range's edge is left out, or else two ranges that meet would seem alike for it.
        """
        near, seconds = self._passages.overlaps(start, end)
        seconds_outside = self._passages.ends[near] - self._passages.starts[near] - seconds
        inside = np.flatnonzero(seconds_outside < np.minimum(seconds, _OVERLAP_SECONDS))
        return near.start + inside, seconds[inside]


def _rare_words(line: _Line, languages: set[str]) -> set[str]:
    """Return the stems of a line's rare words. In a language with no word list all seem rare, so only names count."""
    text = line.text
    if not list_code(line.language):
        text = " ".join(word for word in text.split()[1:] if word.istitle())
    rare = (word for word in terms(text) if all(rarity(word, language) >= _RARE for language in languages))
    return {word[:_STEM_LETTERS] for word in rare if word.isalpha()}


def _with_role(track: Track, role: ScreenRole) -> Track:
    return replace(track, annotations=tuple(line for line in track.annotations if role_of(line) is role))


def _headlines(screen: Track) -> Iterator[_Line]:
    for line in _with_role(screen, ScreenRole.HEADLINE).annotations:
        yield _Line(line.start, line.end, line.text, score=line.score, language=screen.language)


def _sentences(tracks: Iterable[Track]) -> Iterator[_Line]:
    for track in tracks:
        for sentence in split_sentences(track.annotations, track.language):
            lines = sentence.lines
            score = fmean(1.0 if line.score is None else line.score for line in lines)
            yield _Line(lines[0].start, lines[-1].end, sentence.text, score=score, language=track.language)


def _trust(line: Annotation) -> float:
    if line.score is None:
        return 1.0
    return min(max((line.score - _DOUBTFUL) / (_TRUSTED - _DOUBTFUL), 0.0), 1.0)


def _trusted_seconds(lines: Sequence[_Line]) -> tuple[float, int]:
    """Rank a version of the words. Lines that cannot be trusted still say when someone speaks."""
    return sum((line.end - line.start) * _trust(line) for line in lines), len(lines)


def _as_a_sentence(headline: _Line) -> _Line:
    return replace(headline, end=min(headline.end, headline.start + _HEADLINE_SECONDS))


def _repeats(headline: Annotation, others: Sequence[Annotation]) -> bool:
    words = set(terms(headline.text))
    for other in others:
        other_words = set(terms(other.text))
        if len(words & other_words) >= _SAME_HEADLINE * len(words | other_words):
            return True
    return False
