"""A stretch's keywords: the words and pairs of words that it uses far more than its language does."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

from rushes.text.terms import is_unspaced, spans, term
from rushes.words.rarity import rarity

_LEAST_RARITY, _LEAST_IN_A_PAIR = 3.9, 3.6
_MOST_RARITY = 6.0  # Rarer words are no better, and are often misheard.
_LEAST_MERIT = 0.5
_SPEAKER = re.compile(r"\W*[A-Z]+: (?=.*[a-z])")

Text = tuple[str, str]  # and its language


def keywords(texts: Iterable[Text], most: int = 8) -> list[str]:
    """Best first, each as it is most often written. No two share a word."""
    spellings, worth = defaultdict[tuple[str, ...], Counter[str]](Counter), dict[tuple[str, ...], float]()
    for text, language in texts:
        for key, written in _candidates(text, language):
            spellings[key][written] += 1
            rarities = [min(rarity(one, language), _MOST_RARITY) for one in key]
            worth[key] = sum(rarities) - _LEAST_RARITY - 3 * (len(key) - 1)
    merits = {key: _merit(key, spellings[key], worth[key]) for key in worth}
    chosen: list[tuple[str, ...]] = []
    for key in sorted(merits, key=lambda key: -merits[key]):
        if merits[key] >= _LEAST_MERIT and all(set(key).isdisjoint(other) for other in chosen):
            chosen.append(key)
        if len(chosen) == most:
            break
    return [max(spellings[key], key=lambda one: (spellings[key][one], one.islower())) for key in chosen]


def _merit(key: tuple[str, ...], spellings: Counter[str], worth: float) -> float:
    """A pair that is said once, and is no name, may be two words that happened to meet."""
    count = spellings.total()
    if is_unspaced(key[0]):
        return count - 2
    is_phrase = count > 1 or all(map(str.istitle, spellings))
    return (1 + math.log2(count)) * worth * (1 if len(key) == 1 or is_phrase else 0.7)


def _candidates(text: str, language: str) -> Iterator[tuple[tuple[str, ...], str]]:
    words = [(start, end, term(text[start:end])) for start, end in spans(text)]
    label = len(found[0]) if (found := _SPEAKER.match(text)) else 0
    telling = [
        (start, end, one)
        for start, end, one in words
        if start >= label
        if is_unspaced(one) or (len(one) > 2 and not one[0].isdigit() and rarity(one, language) > _LEAST_IN_A_PAIR)
    ]
    yield from (((one,), text[start:end]) for start, end, one in telling if not is_unspaced(one))
    for (start, gap, one), (after, end, other) in pairwise(telling):
        if text[gap:after] in (" ", "-", "") and one != other:
            yield (one, other), text[start:end]
