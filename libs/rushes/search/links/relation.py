"""Scores how related two segments are, and says why (LinkedTV D1.6, section 2.3)."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rushes.concepts.margins import unit
from rushes.concepts.vocabulary import uninformative
from rushes.features.calibration import LinkCalibration
from rushes.text.terms import terms
from rushes.types.arrays import Vectors
from rushes.types.concepts import ConceptScore
from rushes.words.rarity import rarity

MIN_LINK_SCORE = 0.3

_LOOKS, _CONCEPTS, _WORDS, _EVENTS = 0.8, 0.5, 0.85, 0.9  # the most that each can give alone
_CONTEXT_WEIGHT = 0.5  # where the anchor's is 1
_MAX_PROBES = 4
_TITLES = frozenset(
    {
        "black screen",
        "clapperboard",
        "colour bars",
        "countdown",
        "end credits",
        "logo",
        "motion graphics",
        "quote card",
        "title card",
        "tv static",
    }
)

Tags = Sequence[ConceptScore]


@dataclass(frozen=True)
class SegmentSummary:
    """Sums up what a segment shows and says, leaving out its slates and credits."""

    vectors: Vectors  # (keyframes, d)
    tags: Sequence[Tags]  # for each keyframe
    keywords: Mapping[str, float]  # with their weights, up to 1
    events: Mapping[str, float]  # the saved events and objects that are in it, with scores from 0.5 to 1
    weights: Sequence[float] | None = None  # of the keyframes, up to 1

    @cached_property
    def mean_vector(self) -> Vectors:
        return unit(np.average(self.vectors, axis=0, weights=self.weights))

    @cached_property
    def concepts(self) -> dict[str, float]:
        """Return each concept's best weight in any keyframe, from 0 to 1."""
        pooled: dict[str, float] = {}
        for tags, weight in zip(self.tags, self.weights or [1] * len(self.tags), strict=True):
            for tag in tags:
                if tag.name not in uninformative():
                    pooled[tag.name] = max(pooled.get(tag.name, 0), (2 * tag.score - 1) * weight)
        return pooled

    def in_context(self, context: "SegmentSummary", calibration: LinkCalibration) -> "SegmentSummary":
        """Add a context. Its pictures count as far as they are like the segment's own, and never for more."""
        keywords = {word: _CONTEXT_WEIGHT * weight for word, weight in context.keywords.items()} | dict(self.keywords)
        if not (len(self.vectors) and len(context.vectors)):
            return SegmentSummary(self.vectors, self.tags, keywords, self.events)
        floor = calibration.same_subject
        nearness = ((context.vectors @ self.vectors.T).max(axis=1) - floor).clip(0) / (1 - floor)
        shares = nearness * min(len(self.vectors) / max(nearness.sum(), 1e-9), 1)
        weights = [1.0] * len(self.vectors) + shares.tolist()
        return SegmentSummary(
            np.vstack([self.vectors, context.vectors]), [*self.tags, *context.tags], keywords, self.events, weights
        )

    def probes(self, calibration: LinkCalibration) -> list[Vectors]:
        """Return the vectors to search for: the mean, and the keyframes that are far from it and from each other."""
        probes = [self.mean_vector] if len(self.vectors) else []
        while 0 < len(probes) < _MAX_PROBES:
            nearest = np.where(np.equal(self.weights or 1, 1), (self.vectors @ np.array(probes).T).max(axis=1), 1)
            if nearest.min() > calibration.covered_by_probe:
                break
            probes.append(self.vectors[nearest.argmin()])
        return probes


@dataclass(frozen=True)
class Relation:
    """Says how related two segments are, and what they have in common."""

    score: float
    likeness: float
    concepts: tuple[ConceptScore, ...]
    keywords: tuple[str, ...]
    events: tuple[str, ...]

    @property
    def why(self) -> str:
        shown = dict.fromkeys([*self.events, *(tag.name for tag in self.concepts)])
        reasons = [
            f"Both mention {_listed(self.keywords)}." if self.keywords else "",
            f"Both show {_listed(shown)}." if shown else "",
            "They look much alike." if self.likeness >= 0.65 else "They look alike." if self.likeness >= 0.25 else "",
        ]
        return " ".join(filter(None, reasons))


def is_title(tags: Tags) -> bool:
    return any(tag.name in _TITLES and tag.score > 0.7 for tag in tags[:2])


def relation(anchor: SegmentSummary, other: SegmentSummary, calibration: LinkCalibration) -> Relation:
    """Compare two segments. Each kind of evidence can make a link alone, and they add up as chances do."""
    likeness = concepts = 0.0
    shared = {
        name: min(weight, other.concepts[name]) for name, weight in anchor.concepts.items() if name in other.concepts
    }
    if len(anchor.vectors) and len(other.vectors):
        probes = np.array(anchor.probes(calibration))
        unlike, same = calibration.similarity_range
        cosine = (anchor.mean_vector @ other.mean_vector + np.mean((other.vectors @ probes.T).max(axis=1))) / 2
        likeness = float(np.clip((cosine - unlike) / (same - unlike), 0, 1))
        sizes = math.hypot(*anchor.concepts.values()) * math.hypot(*other.concepts.values())
        concepts = sum(anchor.concepts[name] * other.concepts[name] for name in shared) / max(sizes, 1e-9)
    common = _shared_words(anchor.keywords, other.keywords)
    words = 1 - math.exp(-sum(common.values()) / 10)
    both = {
        name: (2 * weight - 1) * (2 * other.events[name] - 1)
        for name, weight in anchor.events.items()
        if name in other.events
    }
    events = math.sqrt(max(both.values(), default=0))
    score = 1 - (1 - _LOOKS * likeness**2) * (1 - _CONCEPTS * concepts) * (1 - _WORDS * words) * (1 - _EVENTS * events)
    best = sorted((name for name in shared if shared[name] > 0.1), key=lambda name: -shared[name])[:5]
    tags = tuple(ConceptScore(name, round(0.5 + shared[name] / 2, 3)) for name in best)
    return Relation(round(score, 4), round(likeness, 3), tags, _greatest_first(common), _greatest_first(both))


def _shared_words(ours: Mapping[str, float], theirs: Iterable[str]) -> dict[str, float]:
    """Return each of our keywords that they have in full, with how much that says. No term counts twice."""
    their_terms = {term for word in theirs for term in terms(word)}
    common = {}
    counted: set[str] = set()
    for word in sorted(ours, key=len, reverse=True):
        our_terms = set(terms(word))
        if our_terms <= their_terms and our_terms - counted:
            common[word] = ours[word] * sum(max(min(rarity(term, "en"), 6) - 3, 0) for term in our_terms - counted)
            counted |= our_terms
    return common


def _greatest_first(weights: Mapping[str, float]) -> tuple[str, ...]:
    return tuple(sorted(weights, key=lambda name: -weights[name]))


def _listed(names: Iterable[str]) -> str:
    *others, last = list(names)[:3]
    return f"{', '.join(others)} and {last}" if others else last
