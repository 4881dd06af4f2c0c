"""Scores how related two ranges are, and says why. Their words decide, as far as they have any.

The kinds of evidence are those of LinkedTV D1.6, section 2.3.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from rushes.search.links.agreement import Agreement
from rushes.search.links.pictures import Pictures
from rushes.search.links.wording import Wording
from rushes.text import fold
from rushes.text.terms import terms
from rushes.types.concepts import ConceptScore

MIN_LINK_SCORE = 0.3

_LOOKS, _CONCEPTS, _EVENTS = 0.8, 0.5, 0.9  # the most that each can give alone
_MAX_CITED = 3


@dataclass(frozen=True)
class Subject:
    """Holds what one range shows and says."""

    pictures: Pictures
    wording: Wording


@dataclass(frozen=True)
class Relation:
    """Says how related two ranges are, and what they have in common."""

    score: float
    words: Agreement
    likeness: float
    concepts: tuple[ConceptScore, ...]
    events: tuple[str, ...]

    @property
    def keywords(self) -> tuple[str, ...]:
        return self.words.phrases

    @property
    def rests_on_words(self) -> bool:
        """Return whether the words would make the link alone."""
        return self.words.score >= MIN_LINK_SCORE

    @property
    def why(self) -> str:
        """Return the reasons. Pictures are cited only if the link needs them, since one station's all look alike."""
        reasons = self._said() if self.words.score else []
        if not self.rests_on_words:
            reasons += self._shown()
        return " ".join(reasons)

    def _said(self) -> list[str]:
        words = self.words
        if words.headline:
            return [f"Same headline: “{words.headline}”."]
        reasons = [f"Both mention {_listed(words.phrases)}."] if words.phrases else []
        if words.meaning is None:
            return reasons or ["They use many of the same words."]
        if sum(len(terms(phrase)) for phrase in words.phrases) < 2:  # One shared word does not explain a link.
            ours, theirs = (_other_keywords(side, words.phrases) for side in (words.ours, words.theirs))
            topics = f": {_listed(ours)} here, {_listed(theirs)} there" if ours and theirs else ""
            reasons.append(f"What they say is close in meaning{topics}.")
        return reasons

    def _shown(self) -> list[str]:
        shown = dict.fromkeys([*self.events, *(tag.name for tag in self.concepts)])
        reasons = [f"Both show {_listed(shown)}."] if shown else []
        if self.likeness >= 0.25:
            reasons.append("They look much alike." if self.likeness >= 0.65 else "They look alike.")
        return reasons


def relation(anchor: Subject, other: Subject) -> Relation:
    """Compare two ranges. Their evidence adds up as chances do, but pictures count only as far as the words allow."""
    ours, theirs = anchor.pictures, other.pictures
    likeness = _likeness(ours, theirs)
    events = _shared_events(ours, theirs)
    chances = (
        _LOOKS * likeness**2,
        _CONCEPTS * _cosine(ours.concepts, theirs.concepts),
        _EVENTS * max(events.values(), default=0),
    )
    shown = 1 - math.prod(1 - chance for chance in chances)

    words = Agreement(anchor.wording, other.wording)
    allowed = 1 - words.authority * (1 - words.score)
    score = 1 - (1 - words.score) * (1 - allowed * shown)
    best_events = tuple(sorted(events, key=lambda name: -events[name]))
    return Relation(round(score, 4), words, round(likeness, 3), _shared_concepts(ours, theirs), best_events)


def _likeness(ours: Pictures, theirs: Pictures) -> float:
    if not (len(ours.vectors) and len(theirs.vectors)):
        return 0.0
    nearest = (theirs.vectors @ np.array(ours.probes).T).max(axis=1)
    cosine = (ours.mean_vector @ theirs.mean_vector + nearest.mean()) / 2
    unlike, same = ours.calibration.similarity_range
    return float(np.clip((cosine - unlike) / (same - unlike), 0, 1))


def _cosine(ours: Mapping[str, float], theirs: Mapping[str, float]) -> float:
    norms = math.hypot(*ours.values()) * math.hypot(*theirs.values())
    return sum(weight * theirs.get(name, 0) for name, weight in ours.items()) / max(norms, 1e-9)


def _shared_events(ours: Pictures, theirs: Pictures) -> dict[str, float]:
    """Return how surely both have each saved event or object, from 0 to 1."""
    shared = [name for name in ours.events if name in theirs.events]
    return {name: math.sqrt((2 * ours.events[name] - 1) * (2 * theirs.events[name] - 1)) for name in shared}


def _shared_concepts(ours: Pictures, theirs: Pictures) -> tuple[ConceptScore, ...]:
    shared = {name: min(weight, theirs.concepts.get(name, 0)) for name, weight in ours.concepts.items()}
    best = sorted((name for name in shared if shared[name] > 0.1), key=lambda name: -shared[name])[:5]
    return tuple(ConceptScore(name, round(0.5 + shared[name] / 2, 3)) for name in best)


def _other_keywords(wording: Wording, cited: Iterable[str]) -> list[str]:
    """Return the best two of a story's keywords that the reason has not given already."""
    given = set(map(fold, cited))
    return [keyword for keyword in wording.keywords if fold(keyword) not in given][:2]


def _listed(names: Iterable[str]) -> str:
    *others, last = list(names)[:_MAX_CITED]
    return f"{', '.join(others)} and {last}" if others else last
