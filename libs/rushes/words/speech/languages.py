"""Chooses the language of each window, from its own sound and from what the video has had so far."""

from collections import defaultdict
from collections.abc import Collection

from rushes.words.speech.recogniser import Encoding

_NEW_LANGUAGE_PRIOR = 0.1  # beside 1 for a language that has had the whole video so far
_FULL_EVIDENCE_SECONDS = 4.0  # The model's guess at the language of any less speech counts for less.
_MIN_ALTERNATIVE_PROBABILITY = 0.002


class LanguageChooser:
    """Keeps count of the languages of one video. If any are `allowed`, it chooses only from those."""

    def __init__(self, allowed: Collection[str]) -> None:
        self._allowed = allowed
        self._seconds: defaultdict[str, float] = defaultdict(float)

    def record(self, language: str, seconds: float) -> None:
        self._seconds[language] += seconds

    def candidates(self, encoding: Encoding) -> list[str]:
        """Return the likeliest language, and after it the next likeliest unless that is out of the question."""
        detected = encoding.languages
        languages = [language for language in self._allowed if language in detected] or list(detected)
        weight = min(encoding.window.seconds / _FULL_EVIDENCE_SECONDS, 1)
        total_seconds = sum(self._seconds.values()) or 1

        def posterior(language: str) -> float:
            prior = _NEW_LANGUAGE_PRIOR + self._seconds[language] / total_seconds
            return float(prior * detected[language] ** weight)

        best, *others = sorted(languages, key=posterior, reverse=True)
        threshold = _MIN_ALTERNATIVE_PROBABILITY * posterior(best)
        return [best, *(language for language in others[:1] if posterior(language) >= threshold)]
