"""Chooses the language of each window, from its own sound and from what the video has had so far."""

from collections import defaultdict
from collections.abc import Collection
from itertools import pairwise

import numpy as np

from rushes.words.speech.finding import SPEECH_PROBABILITY, STEP_SECONDS
from rushes.words.speech.recogniser import Encoding, Recogniser
from rushes.words.speech.smoothing import labelled_runs
from rushes.words.speech.windows import Window

_NEW_LANGUAGE_PRIOR = 0.1  # beside 1 for a language that has had the whole video so far
_FULL_EVIDENCE_SECONDS = 4.0  # The model's guess at the language of any less speech counts for less.
_MIN_ALTERNATIVE_PROBABILITY = 0.002
_DOUBT = 0.02  # It is added to each probability, since the model rules languages out too readily in a short turn.
_SWITCH_COST = 3.0  # in log-probability: about four seconds that are plainly in another language


class LanguageChooser:
    """Keeps count of the languages of one video. If any are `allowed`, it chooses only from those."""

    def __init__(self, allowed: Collection[str]) -> None:
        self._allowed = allowed
        self._seconds: defaultdict[str, float] = defaultdict(float)

    def record(self, language: str, seconds: float) -> None:
        self._seconds[language] += seconds

    def split(self, encoding: Encoding, recogniser: Recogniser) -> list[Window]:
        """Return a window for each language in this one. Whisper would skip or translate all languages but one."""
        window = encoding.window
        turns = list(pairwise([0, *window.pause_steps(), len(window.probabilities)]))
        languages = self._choices(encoding)
        if len(turns) == 1 or len(languages) == 1:
            return [window]
        evidence = []
        for first, end in turns:
            detected = recogniser.languages_between(encoding, first, end)
            seconds = np.sum(window.probabilities[first:end] > SPEECH_PROBABILITY) * STEP_SECONDS
            probabilities = np.array([detected[language] for language in languages])
            evidence.append(np.log(probabilities + _DOUBT) * seconds / _FULL_EVIDENCE_SECONDS)

        ranges = defaultdict(list)
        for first, end, label in labelled_runs(evidence, _SWITCH_COST):
            ranges[label].append((turns[first][0], turns[end - 1][1]))
        return [window.select(steps) for steps in ranges.values()]

    def _choices(self, encoding: Encoding) -> list[str]:
        return [language for language in self._allowed if language in encoding.languages] or list(encoding.languages)

    def candidates(self, encoding: Encoding) -> list[str]:
        """Return the likeliest language, and after it the next likeliest unless that is out of the question."""
        detected = encoding.languages
        languages = self._choices(encoding)
        weight = min(encoding.window.seconds / _FULL_EVIDENCE_SECONDS, 1)
        total_seconds = sum(self._seconds.values()) or 1

        def posterior(language: str) -> float:
            prior = _NEW_LANGUAGE_PRIOR + self._seconds[language] / total_seconds
            return float(prior * detected[language] ** weight)

        best, *others = sorted(languages, key=posterior, reverse=True)
        threshold = _MIN_ALTERNATIVE_PROBABILITY * posterior(best)
        return [best, *(language for language in others[:1] if posterior(language) >= threshold)]
