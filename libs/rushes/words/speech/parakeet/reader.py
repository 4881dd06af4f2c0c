"""Keeps what Parakeet is sure of, and tells its language from the words.

Parakeet does not say which language it heard, and cannot be told. Given one that it does not know, it spells the
sounds with a low probability. Its words then fail both of the tests here, and the speech is left for Whisper.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, product
from statistics import fmean

from rushes.text.terms import terms
from rushes.types.arrays import Samples
from rushes.words import rarity
from rushes.words.speech.parakeet.network import LANGUAGES, OVERLAP_SECONDS, Parakeet
from rushes.words.speech.sentences import Word, phrases
from rushes.words.speech.smoothing import labelled_runs
from rushes.words.speech.windows import Window

# A word's mean probability is over 0.9 in a language that Parakeet knows, and under 0.5 in one that it does not.
_SURE_PROBABILITY, _FAIR_PROBABILITY = 0.72, 0.6
_DOUBT_SWITCH_COST = 0.6  # in summed probability, so that a name or two in doubt does not break a passage

_UNLISTED = ("et", "mt")  # wordfreq has no words of these, so only Whisper can name them.
_LISTED = tuple(language for language in LANGUAGES if language not in _UNLISTED)
_LANGUAGE_SWITCH_COST = 3.0  # in `rarity.language_fit`: about two of a language's commonest words
_MIN_LISTED_SHARE = 0.6

_MAX_ENGLISH_RARITY, _MIN_FOREIGN_RARITY = 3.0, 1.3  # one word in a thousand, and twenty times rarer than that

_MAX_SEAM_SECONDS = 1.0  # Windows that are no further apart may share a sentence.
_SAME_WORD_SECONDS = 0.25


class ParakeetReader:
    """Gathers the words of one video that Parakeet can read. If any languages are `allowed`, it keeps only those."""

    def __init__(self, parakeet: Parakeet, allowed: Collection[str]) -> None:
        self._parakeet = parakeet
        self._languages = [language for language in _LISTED if language in allowed or not allowed]
        self._previous: Window | None = None
        self._discouraged: dict[str, list[int]] = {}  # tokens, by language
        self.passages: list[tuple[str, list[Word]]] = []  # each with its language, and timed by the video's clock

    def read(self, window: Window) -> list[tuple[str, list[Word]]]:
        """Keep and return the passages of the video's next window that are beyond doubt."""
        words = self._read_across_seam(window)
        self._previous = window
        kept: list[tuple[str, list[Word]]] = []
        for sure in _sure_stretches(phrases(words)):
            kept += self._by_language(sure)
        self.passages += kept
        return kept

    def read_again(self, window: Window, language: str) -> list[Word]:
        """Keep and return the words of a stretch that Whisper takes for this language, if they bear that out."""
        words = self._decode(window, self._parakeet.encode(window.samples), language)
        if not words or _mean_probability(words) < _FAIR_PROBABILITY or not _is_written_in(words, language):
            return []
        self.passages.append((language, words))
        return words

    def _words(self, window: Window) -> list[Word]:
        """Return a window's words. If they are in one language but drift into English, they are decoded again."""
        frames = self._parakeet.encode(window.samples)
        words = self._decode(window, frames)
        if not (words and self._languages):
            return words
        (_, _, label), *other_runs = labelled_runs(self._evidence(phrases(words)), _LANGUAGE_SWITCH_COST)
        language = self._languages[label]
        drifts = any(_is_english(term, language) for term in _terms(words))
        return self._decode(window, frames, language) if drifts and not other_runs else words

    def _decode(self, window: Window, frames: Samples, language: str = "en") -> list[Word]:
        if language not in self._discouraged:
            self._discouraged[language] = _english_tokens(self._parakeet, language)
        words = self._parakeet.decode(frames, self._discouraged[language])
        return [window.on_video_clock(word) for word in words]

    def _evidence(self, spoken: Sequence[Sequence[Word]]) -> list[list[float]]:
        """Return how well each phrase fits each language."""
        all_counts = [Counter(_terms(phrase)) for phrase in spoken]
        return [[rarity.language_fit(counts, language) for language in self._languages] for counts in all_counts]

    def _read_across_seam(self, window: Window) -> list[Word]:
        """Return a window's words. If it starts in mid-speech, they take over from the last words before it.

        A reading ends with a full stop and starts with a capital, wherever it is cut. So the end of the window before
        is read again, and the two readings are joined at a word on which they agree.
        """
        earlier = max((words for _, words in self.passages[-3:]), key=lambda words: words[-1].end, default=[])
        if not (self._previous and earlier and window.start - earlier[-1].end < _MAX_SEAM_SECONDS):
            return self._words(window)
        tail = self._previous.tail(OVERLAP_SECONDS)
        words = self._words(Window(tail.utterances + window.utterances))

        shared = []
        for (old_index, old), (new_index, new) in product(enumerate(earlier), enumerate(words)):
            if abs(old.start - new.start) < _SAME_WORD_SECONDS and terms(old.text) == terms(new.text):
                shared.append((old_index, new_index))
        if not shared:
            return [word for word in words if word.start >= earlier[-1].end]
        old_index, new_index = shared[(len(shared) - 1) // 2]
        del earlier[old_index + 1 :]
        return words[new_index + 1 :]

    def _by_language(self, sure: Sequence[Sequence[Word]]) -> Iterator[tuple[str, list[Word]]]:
        """Yield the runs of phrases whose words show which language they are in."""
        if not self._languages:
            return
        evidence = self._evidence(sure)
        current = self.passages[-1][0] if self.passages else None
        if current in self._languages:
            evidence[0][self._languages.index(current)] += _LANGUAGE_SWITCH_COST

        for first, end, label in labelled_runs(evidence, _LANGUAGE_SWITCH_COST):
            words = list(chain.from_iterable(sure[first:end]))
            totals = sorted(map(sum, zip(*evidence[first:end], strict=True)), reverse=True)
            lead = totals[0] - (totals[1] if totals[1:] else 0)
            if lead >= _LANGUAGE_SWITCH_COST / 2 and _is_written_in(words, self._languages[label]):
                yield self._languages[label], words


def _sure_stretches(spoken: Sequence[list[Word]]) -> list[Sequence[list[Word]]]:
    """Return the runs of phrases whose words are likely on the whole. Half a phrase is too little to read again."""
    if not spoken:
        return []
    evidence = [(0, len(phrase) * (_mean_probability(phrase) - _SURE_PROBABILITY)) for phrase in spoken]
    return [spoken[first:end] for first, end, is_sure in labelled_runs(evidence, _DOUBT_SWITCH_COST) if is_sure]


def _english_tokens(parakeet: Parakeet, language: str) -> list[int]:
    """Return the tokens that are English words out of place. In noise, Parakeet writes "and" for "et" or "y"."""
    return [token for token, letters in parakeet.word_tokens().items() if _is_english(letters.lower(), language)]


def _is_english(term: str, language: str) -> bool:
    """Return whether a term is one of the commonest words of English, and far rarer in this language."""
    in_english = rarity.rarity(term, "en")
    is_common = len(term) > 1 and in_english < _MAX_ENGLISH_RARITY
    return is_common and rarity.rarity(term, language) > in_english + _MIN_FOREIGN_RARITY


def _is_written_in(words: Sequence[Word], language: str) -> bool:
    """Return whether most of the words are in the language's list, if it has one."""
    listed = [rarity.rarity(term, language) < rarity.UNKNOWN for term in _terms(words) if not term.isdigit()]
    return language in _UNLISTED or sum(listed) >= _MIN_LISTED_SHARE * len(listed)


def _mean_probability(words: Sequence[Word]) -> float:
    return fmean(word.probability for word in words)


def _terms(words: Sequence[Word]) -> list[str]:
    return terms("".join(word.text for word in words))
