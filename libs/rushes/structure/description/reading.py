"""Reads a video's tracks into tagged sentences, and marks the words that may have been misheard or misread."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from statistics import fmean

import regex

from rushes.structure.description.sentences import Span, split_sentences
from rushes.text.terms import is_unspaced, spans, term, terms
from rushes.types.annotations import Annotation, Track, TrackName
from rushes.types.words import DOUBTFUL, ScreenRole, role_of
from rushes.words.corrections.correction import CorrectedLine
from rushes.words.lexicon import base_language, frequency, has_lexicon, in_usual_case, is_in_capitals, is_word
from rushes.words.rarity import language_of
from rushes.words.tagging import Pos, Tagged, Token, tag

MIN_QUOTED_SCORE = 0.8  # of a sentence that a title, a summary or a keyword is taken from

# A name that is only heard, or only read, must be one that the language knows: by its uses in a billion words.
_FAMILIAR_NAME, _RARE_NAME = 300, 10
_SURE_SCORE = 0.9  # A line that is this sure vouches for a rare name.
_TELLING = (Pos.NOUN, Pos.NAME, Pos.ADJECTIVE, Pos.CLASSIFIER, Pos.UNTAGGED)  # A wrong one changes the subject.
_MIN_TELLING_LETTERS = 4
_MIN_KNOWN_SHARE = 0.6  # of the words of a line on screen, in the language that it is in
_ADDRESS_OR_CLOCK_AT_END = regex.compile(r"(?<!\b(?i:at|by|from|to|until|las|um)) (?:\d\d:\d\d|(?:@|www\.)\S+)$")
_KANA, _HAN = regex.compile(r"[\p{Hiragana}\p{Katakana}]"), regex.compile(r"\p{Han}")


class Source(Enum):
    SUBTITLE = auto()  # or any other track that a person wrote
    SPEECH = auto()
    CAPTION = auto()  # burnt in
    HEADLINE = auto()
    EMPLOYER = auto()  # what follows the job on a name banner
    UNKNOWN = auto()  # read by a release that gave screen text no roles
    SIGN = auto()  # any other text on screen


_SOURCES = {ScreenRole.HEADLINE: Source.HEADLINE, ScreenRole.NAME: Source.EMPLOYER}
PROSE = (Source.SUBTITLE, Source.SPEECH, Source.CAPTION)


@dataclass(frozen=True)
class Sentence:
    """A sentence, or what there is of one, or a banner."""

    start: float
    end: float
    text: str  # as it was written
    tagged: Tagged  # the same characters, in their usual case
    source: Source
    score: float  # the mean of its lines'

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2

    @property
    def doubt(self) -> float:
        """Return the number of its words that can be expected to be wrong."""
        return (1 - self.score) * len(self.tagged.tokens)

    def quote(self, first: int, end: int) -> str:
        """Return the tokens `[first, end)` as they were written, with a capital at the start."""
        text = self.text[slice(*self.tagged.characters(first, end))]
        opening = text.split(" ", 1)[0]
        return text[0].upper() + text[1:] if opening.islower() else text  # "iPhone" stays as it is.


class Reader:
    """Tags the words of one video. What one track says confirms the spelling of a word on another."""

    def __init__(self, tracks: Sequence[Track]) -> None:
        self._tracks = tracks
        self._screen = [line for track in tracks if track.name == TrackName.SCREEN for line in track.annotations]
        prose = [track for track in tracks if track.name != TrackName.SCREEN]
        speech = [line for track in prose if track.name == TrackName.SPEECH for line in track.annotations]
        heard = _terms(line.text for line in speech)
        written = _terms(line.text for track in prose if track.name != TrackName.SPEECH for line in track.annotations)
        typed = _terms(line.text for track in tracks for line in track.annotations if isinstance(line, CorrectedLine))
        people = _terms(line.attributes.get("person", "") for line in self._screen)
        self._confirmed = written | typed | people | (heard & _terms(line.text for line in self._screen))
        self._doubted = {word for word in _always_doubted(speech) if term(word) not in self._confirmed}
        self.spellings = _spellings(line.text for track in prose for line in track.annotations)
        by_length = sorted(prose, key=lambda track: -len(track.annotations))
        shown = language_of(word for line in self._screen for word in terms(line.text)) if self._screen else ""
        self._languages = list(dict.fromkeys(filter(None, [*(track.language for track in by_length), shown, "en"])))

    def sentences(self) -> list[Sentence]:
        """Return the sentences of every track, and the banners that can be read, in order of time."""
        sentences = []
        for track in self._tracks:
            if track.name != TrackName.SCREEN:
                source = Source.SPEECH if track.name == TrackName.SPEECH else Source.SUBTITLE
                parts = split_sentences(track.annotations, track.language)
                sentences += [self._sentence(span, track.language, source) for span in parts]
        sentences += self._on_screen()
        return sorted(sentences, key=lambda sentence: sentence.start)

    def _on_screen(self) -> Iterator[Sentence]:
        captions: defaultdict[str, list[Annotation]] = defaultdict(list)
        for line in self._screen:
            role = role_of(line)
            text = line.attributes.get("job", "").partition(", ")[2] if role == ScreenRole.NAME else line.text
            text = _ADDRESS_OR_CLOCK_AT_END.sub("", text)
            language = self._language(text)
            if language and role == ScreenRole.CAPTION:
                captions[language].append(line)
            elif language:
                source = _SOURCES.get(role, Source.SIGN) if "role" in line.attributes else Source.UNKNOWN
                yield self._sentence(Span(text, (line,)), language, source)
        for language, lines in captions.items():
            yield from (self._sentence(span, language, Source.CAPTION) for span in split_sentences(lines, language))

    def _language(self, text: str) -> str:
        """Return the language of a line on screen, or "" if it is no text of any language that the video has."""
        words = _words(text)
        unspaced = sum(map(is_unspaced, words))
        if unspaced > max(len(words) / 2, 1) and _HAN.search(text):
            return "ja" if _KANA.search(text) or base_language(self._languages[0]) == "ja" else "zh"
        words = [word for word in words if len(word) > 1]
        for language in self._languages if words else ():
            known = sum(self._is_readable(word, language) for word in words)
            if known >= _MIN_KNOWN_SHARE * len(words):
                return language
        # In a language with no lexicon, one word that is also said shows that the line's script was read.
        is_also_said = any(term(word) in self._confirmed for word in words if len(word) >= _MIN_TELLING_LETTERS)
        return self._languages[0] if is_also_said and not has_lexicon(self._languages[0]) else ""

    def _is_readable(self, word: str, language: str) -> bool:
        return term(word) in self._confirmed or is_word(word, language) or frequency(word, language) > _RARE_NAME

    def _sentence(self, span: Span, language: str, source: Source) -> Sentence:
        is_banner = source not in PROSE
        lacks_case = is_in_capitals(span.text) or (is_banner and span.text.istitle() and " " in span.text)
        tagged = tag(in_usual_case(span.text, language, self.spellings) if lacks_case else span.text, language)
        scores = [1.0 if line.score is None else line.score for line in span.lines]
        score = fmean(scores, [len(line.text) for line in span.lines])
        if source != Source.SUBTITLE:
            tokens = [self._checked(token, tagged, source, score) for token in tagged.tokens]
            tagged = replace(tagged, tokens=tuple(tokens))
        return Sentence(span.lines[0].start, span.lines[-1].end, span.text, tagged, source, score)

    def _checked(self, token: Token, tagged: Tagged, source: Source, score: float) -> Token:
        """Return a token that was heard or read, marked as doubtful unless there is reason to believe it."""
        word = tagged.text[token.start : token.end]
        parts = _words(word)
        if source == Source.SPEECH and token.pos in _TELLING and not self._doubted.isdisjoint(parts):
            is_sure = False
        elif tagged.language == "zh":
            is_sure = token.is_known or source != Source.SPEECH
        elif token.pos == Pos.OTHER and not token.is_known:
            is_sure = False
        elif self._confirmed.issuperset(map(term, parts)):
            is_sure = True
        elif token.pos == Pos.NAME:
            least = _RARE_NAME if score >= _SURE_SCORE else _FAMILIAR_NAME
            is_sure = all(frequency(part, tagged.language) >= least for part in parts)
        else:
            is_sure = token.is_known
        return token if is_sure else replace(token, pos=Pos.DOUBTFUL)


def _words(text: str) -> list[str]:
    """Return the words of a text as they are written, without its numbers."""
    return [text[start:end] for start, end in spans(text) if not text[start].isdigit()]


def _terms(texts: Iterable[str]) -> set[str]:
    return {word for text in texts for word in terms(text)}


def _always_doubted(speech: Sequence[Annotation]) -> set[str]:
    """Return the words that the recogniser doubted whenever it heard them. "Music" as a name is not "music"."""
    heard = Counter(word for line in speech for word in _words(line.text))
    doubted = Counter(word for line in speech for word in _words(line.attributes.get(DOUBTFUL, "")))
    return {word for word, count in doubted.items() if count >= heard[word]}


def _spellings(texts: Iterable[str]) -> dict[str, str]:
    """Return, by term, how each word is most often written where its letter case means something."""
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for text in texts:
        for start, end in () if is_in_capitals(text) else spans(text):
            word = text[start:end]
            if start or not word.istitle() or not is_word(word, "en"):
                counts[term(word)][word] += 1
    return {key: spellings.most_common(1)[0][0] for key, spellings in counts.items()}
