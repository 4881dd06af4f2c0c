"""Recognises a voice by the voices of people who are named in other videos."""

from collections.abc import Sequence

import numpy as np

from rushes.types.arrays import Floats, Mask
from rushes.types.speakers import Voice
from rushes.voices.similarity import corrected, cosines

MIN_SECONDS = 3.0  # A voice with less speech is not kept, since it cannot be recognised safely.

_MIN_COSINE = 0.85
_SAME_SIMILARITY = 0.93
_MIN_MARGIN = 0.03  # over the likest other person


def recognised(voices: Sequence[Voice], examples: Sequence[Voice], people: Sequence[str]) -> list[int | None]:
    """Return the place of the example that each voice is surely the same as. `people` says whose each example is."""
    if not (voices and examples):
        return [None] * len(voices)
    plain, similarities = _compared(voices, examples)
    owners = np.array(people)
    places: list[int | None] = []
    for row, best in enumerate(similarities.argmax(axis=1).tolist()):
        rival = similarities[row, owners != owners[best]].max(initial=0)
        is_sure = similarities[row, best] >= max(_SAME_SIMILARITY, rival + _MIN_MARGIN)
        places.append(best if is_sure and plain[row, best] >= _MIN_COSINE else None)
    return places


def may_be_among(voices: Sequence[Voice], examples: Sequence[Voice]) -> Mask:
    """Return whether each voice is like enough to any of some examples for those to bear on its name."""
    if not (voices and examples):
        return np.zeros(len(voices), bool)
    _, similarities = _compared(voices, examples)
    return np.asarray(similarities.max(axis=1) >= _SAME_SIMILARITY - _MIN_MARGIN)


def _compared(first: Sequence[Voice], second: Sequence[Voice]) -> tuple[Floats, Floats]:
    plain = cosines(*(np.array([voice.embedding for voice in side]) for side in (first, second)))
    return plain, corrected(plain, *(np.array([voice.seconds for voice in side]) for side in (first, second)))
