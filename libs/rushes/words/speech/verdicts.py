"""Judges what Whisper wrote: whether the window holds speech at all, and which of two readings is the better.

A score is the mean log-probability of a token.
"""

from rushes.words.speech.recogniser import Encoding, Hypothesis
from rushes.words.speech.windows import MIN_GAP_SECONDS, Window

_CLEAR_SCORE = -0.25
_CONFIDENT_SCORE = -0.5
_FAIR_SCORE = -0.8
_PLAUSIBLE_SCORE = -1.1

_LIKELY_SILENCE, _UNLIKELY_SILENCE = 0.6, 0.15  # Whisper's own probability that nobody speaks
_MIN_SPEECH_SHARE = 0.5
_MIN_UNHEARD_SECONDS = 4.0

_RIVAL_LANGUAGE_PROBABILITY = 0.05
_LANGUAGE_MARGIN = 0.2
_MAX_LOSS_A_SECOND = 5.0  # in log-probability. By the token, a script that is spelt out in bytes always scores well.


def is_clear(hypothesis: Hypothesis) -> bool:
    """Return whether a reading is so good that no wider search is worth its cost."""
    return hypothesis.is_whole and hypothesis.score > _CLEAR_SCORE


def is_plausible(hypothesis: Hypothesis) -> bool:
    return not hypothesis.derailed and hypothesis.score > _PLAUSIBLE_SCORE


def is_confident(hypothesis: Hypothesis) -> bool:
    return hypothesis.is_whole and hypothesis.score > _CONFIDENT_SCORE


def merit(hypothesis: Hypothesis) -> tuple[bool, bool, float]:
    """Return a key that orders the readings of one window in one language, the best last."""
    return hypothesis.is_whole, not hypothesis.derailed, hypothesis.score


def is_likely_speech(window: Window) -> bool:
    """Return whether the voice detector alone gives reason to think that the window is more than music or noise."""
    return window.is_certain_speech or _is_mostly_speech(window)


def may_be_speech(window: Window, hypothesis: Hypothesis) -> bool:
    """Return whether a first reading leaves any reason to think that the window is more than music or noise."""
    return is_likely_speech(window) or _has_voice(hypothesis) or is_clear(hypothesis)


def has_usable_words(window: Window, hypothesis: Hypothesis) -> bool:
    """Return whether to keep the best reading of a window that may be speech.

    Where the voice detector and Whisper agree that someone speaks, words are kept however poor. Elsewhere the words
    must themselves show that this is speech.
    """
    seems_silent = hypothesis.no_speech_probability > _LIKELY_SILENCE
    if window.is_certain_speech:
        return is_plausible(hypothesis) or not seems_silent
    if _is_mostly_speech(window) and _has_voice(hypothesis):
        return True
    return is_plausible(hypothesis) and not seems_silent


def is_surely_speech(window: Window, hypothesis: Hypothesis) -> bool:
    """Return whether someone speaks in a window, whatever became of the words."""
    seems_silent = hypothesis.no_speech_probability > _LIKELY_SILENCE
    goes_on = _is_mostly_speech(window) and window.speech_seconds >= _MIN_UNHEARD_SECONDS
    return window.is_certain_speech or (goes_on and not seems_silent)


def is_better_language(encoding: Encoding, other: Hypothesis, current: Hypothesis) -> bool:
    """Return whether a reading in another language should take the place of the current one.

    It must be good, and not merely better, since Whisper can make a poor translation of anything.
    """
    is_rival = encoding.languages[other.language] >= _RIVAL_LANGUAGE_PROBABILITY
    min_score = _FAIR_SCORE if is_rival else _CONFIDENT_SCORE
    loss_a_second = -other.score * len(other.tokens) / encoding.window.seconds
    is_good = other.is_whole and other.score > min_score and loss_a_second < _MAX_LOSS_A_SECOND
    return is_good and (current.derailed or other.score > current.score + _LANGUAGE_MARGIN)


def _is_mostly_speech(window: Window) -> bool:
    """Return whether the detector found speech all through the window. In song it finds only snatches."""
    return window.speech_seconds >= max(_MIN_SPEECH_SHARE * window.seconds, MIN_GAP_SECONDS)


def _has_voice(hypothesis: Hypothesis) -> bool:
    return hypothesis.no_speech_probability < _UNLIKELY_SILENCE
