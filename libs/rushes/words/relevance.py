"""Judges, from the passage model's embeddings, how likely a passage is to be about what a query asks.

A cosine alone cannot. Small talk, nonsense and words that the model does not know all lie in one direction, and so
match each other: that direction is taken out. Some passages are near every subject: their background similarity to a
fixed bank of subjects counts against them. Neither step looks at the library, so a score is the same in any.
"""

import math
from dataclasses import dataclass

import numpy as np

from rushes.text.terms import is_unspaced, terms
from rushes.types.arrays import Floats, Vectors
from rushes.words.lexicon import dictionary_form
from rushes.words.meaning import Embed
from rushes.words.rarity import COMMON, UNKNOWN, rarity


@dataclass(frozen=True)
class Calibration:
    """Holds a logistic regression of a passage's relevance on its similarity and its background similarity."""

    background_weight: float  # A passage's margin is its similarity, less so much of its background similarity.
    threshold: float  # the margin at which the probability is a half
    slope: float  # of the log odds, against the margin

    def probability(self, margin: float) -> float:
        return 1 / (1 + math.exp(self.slope * (self.threshold - margin)))


# The benchmark `meaning_fit` fits this for the default passage model. Any other model borrows it.
CALIBRATION = Calibration(background_weight=0.49, threshold=0.304, slope=24.0)

# A change to these banks needs a new version of the stage `meaning`.
_WITHOUT_SUBJECT = (
    "Yes.|No.|Thank you.|Okay, right.|Well, you know, I mean.|I don't know.|That's a good question.|Look at this!|"
    "It's really great.|It was very difficult.|What do you think?|We will see what happens.|Hello, good evening.|"
    "He said so.|Uh, hm, la la.|And so on and so forth.|xkcdq|fhgwgads|mnbvc lkjh|file_01.mov|90210|aaaa|ptk|the of"
)
_SUBJECTS = (
    "politics, elections, government spending, diplomacy, war, terrorism, crime, police, courts, human rights, "
    "religion, education, universities, health, medicine, mental illness, science, technology, the internet, the "
    "environment, the weather, natural disasters, accidents, the economy, business, banking, taxes, employment, "
    "poverty, agriculture, industry, energy, transport, shipping, aviation, shopping, travel, food and drink, sport, "
    "athletics, music, cinema, television, books, the arts, history, celebrities, family life, children, old age, "
    "women, animals, the countryside, city life, buildings, the military, charity, festivals, the media, the law"
)
_NEAREST_SUBJECTS = 5
_SPARE_DIMENSIONS = 8  # One of them holds the background similarity, and an approximate index wants a multiple of 8.
_MAX_NAME_WORDS = 2


class PassageSpace:
    """Turns embeddings into the vectors that are indexed. Their dot product with a `query_vector` is the margin."""

    def __init__(self, embed: Embed) -> None:
        mean = embed(_WITHOUT_SUBJECT.split("|")).mean(axis=0)
        self._empty_direction = mean / np.linalg.norm(mean)
        self._subjects = embed(_SUBJECTS.split(", "))

    def vectors(self, embeddings: Floats) -> Vectors:
        """Return a vector for each embedding. It is not scaled again, so a text that says little matches nothing."""
        contents = embeddings - np.outer(embeddings @ self._empty_direction, self._empty_direction)
        nearest = np.sort(contents @ self._subjects.T, axis=1)[:, -_NEAREST_SUBJECTS:]
        return _widened(contents, nearest.mean(axis=1))


def embed_query(query: str, embed: Embed) -> Floats:
    """Return a query's embedding. The model reads letter case, which must not matter to a search."""
    return np.asarray(embed([query.lower()])[0])


def query_vector(embedding: Floats, background_weight: float = CALIBRATION.background_weight) -> Vectors:
    """Return the vector with which the passages are searched for a query that has this embedding."""
    return np.asarray(_widened(embedding[None], np.array([-background_weight]))[0])


def is_only_a_name(query: str) -> bool:
    """Return whether a query is a name and no more. To the model, one politician is much like another.

    It goes by the last word, since dictionaries list many given names as words. A name, unlike a word of another
    language, is often met in English.

    >>> [is_only_a_name(query) for query in ("Angela Merkel", "tony blair", "Iraq war", "in Iraq", "sécheresse")]
    [True, True, False, False, False]
    """
    words = terms(query)
    if not 0 < len(words) <= _MAX_NAME_WORDS or any(rarity(word, "en") <= COMMON for word in words):
        return False
    if is_unspaced(words[-1]) or rarity(words[-1], "en") >= UNKNOWN or not words[-1].isalpha():
        return False
    listed = dictionary_form(words[-1], "en")
    return not listed or listed.istitle()


def _widened(vectors: Floats, last: Floats) -> Vectors:
    return np.hstack([vectors, np.zeros((len(vectors), _SPARE_DIMENSIONS - 1)), last[:, None]]).astype(np.float32)
