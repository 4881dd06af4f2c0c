"""Finds where Whisper has lost the thread and repeats itself."""

import zlib
from collections.abc import Callable, Sequence

import numpy as np

from rushes.words.speech.finding import runs

# People do repeat themselves, but seldom so often and at such length.
_MIN_REPEATS, _MIN_LOOP_TOKENS = 4, 16
_MAX_COMPRESSION_RATIO = 2.2
_ECHO_TOKENS = 6


def without_loop(tokens: Sequence[int], decode: Callable[[list[int]], str]) -> list[int]:
    """Return the tokens up to where they start to repeat, word for word or nearly so."""
    kept = list(tokens[: _exact_loop_start(tokens)])
    if _compression_ratio(decode(kept)) > _MAX_COMPRESSION_RATIO:
        kept = kept[: _first_echo(kept)]
    return kept


def _exact_loop_start(tokens: Sequence[int]) -> int:
    """Return where the second round of the earliest loop starts, or the length if there is none."""
    array = np.array(tokens)
    starts = [len(tokens)]
    for period in range(1, len(tokens) // _MIN_REPEATS + 1):
        for first, end in runs(array[period:] == array[:-period]):
            if end - first + period >= max(_MIN_REPEATS * period, _MIN_LOOP_TOKENS):
                starts.append(first + period)
    return min(starts)


def _first_echo(tokens: Sequence[int]) -> int:
    """Return where a phrase first comes for the second time, or the length if none does."""
    seen = set()
    for start in range(len(tokens) - _ECHO_TOKENS + 1):
        phrase = tuple(tokens[start : start + _ECHO_TOKENS])
        if phrase in seen:
            return start
        seen.add(phrase)
    return len(tokens)


def _compression_ratio(text: str) -> float:
    """Return how far a text compresses, at one byte a letter. In UTF-8, any text in Hindi or Thai compresses well."""
    codes = {letter: code % 256 for code, letter in enumerate(dict.fromkeys(text))}
    return len(text) / len(zlib.compress(bytes(codes[letter] for letter in text)))
