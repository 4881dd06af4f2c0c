"""Defines a recogniser's reading of a row, and compares readings."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

import numpy as np

from rushes.text.terms import term
from rushes.types.arrays import Floats


@dataclass(frozen=True)
class Reading:
    """What a recogniser made of one picture of a row."""

    text: str
    score: float  # the mean confidence of its characters, from 0 to 1
    weakest: float = 0  # the lowest confidence of any of them


def best_path(probabilities: Floats) -> list[tuple[int, int]]:
    """Return the step and the class of each character in a CTC output of shape (steps, classes). Class 0 is blank."""
    best = probabilities.argmax(axis=1)
    is_new = np.diff(best, prepend=0) != 0
    return [(step, int(best[step])) for step in np.flatnonzero(is_new & (best != 0)).tolist()]


def consensus(readings: Sequence[Reading]) -> Reading:
    """Return the reading that the others agree with most, each counting by its confidence."""

    def support(reading: Reading) -> tuple[float, float]:
        agreement = sum(other.score * similarity(reading.text, other.text) for other in readings)
        return round(agreement * reading.score, 3), reading.score

    return max(readings, key=support)


def similarity(text: str, other: str) -> float:
    """Return the share of two texts' characters that they have in common, in order."""
    return SequenceMatcher(None, text, other, autojunk=False).ratio()


def letters_of(text: str) -> str:
    """Return a text's letters and digits, without case or accents."""
    return "".join(filter(str.isalnum, "".join(map(term, text.split()))))
