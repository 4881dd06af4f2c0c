"""Sums up what a range of a video shows, leaving out the pictures that say nothing of its subject."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rushes.concepts.margins import unit
from rushes.concepts.vocabulary import uninformative
from rushes.features.calibration import LinkCalibration
from rushes.types.arrays import Vectors
from rushes.types.concepts import ConceptScore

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
# Someone who talks to the camera, an interviewer or a hall looks the same whatever the story is.
_TALKING = frozenset(
    {
        "bilateral meeting",
        "election debate",
        "interview",
        "news anchor",
        "newsroom",
        "panel discussion",
        "piece to camera",
        "press conference",
        "reporter",
        "speech",
        "talk show",
        "talking head",
        "tv presenter",
        "tv studio",
        "video call",
        "vox pop",
        "weather presenter",
    }
)
_PACKAGING = frozenset({"advertisement"})  # Any picture with large graphics may be tagged so.
_SURE_TAG = 0.7

Tags = Sequence[ConceptScore]


def is_title(tags: Tags) -> bool:
    """Return whether a keyframe is a slate, a logo or the like."""
    return any(tag.name in _TITLES and tag.score > _SURE_TAG for tag in tags[:2])


def is_talking_head(tags: Tags) -> bool:
    """Return whether a keyframe is mainly of a presenter, a speaker or a studio."""
    return any(tag.name in _TALKING and tag.score > _SURE_TAG for tag in tags[:3])


@dataclass(frozen=True)
class Pictures:
    """Holds the keyframes that show a range's subject, and the saved events and objects that are in it."""

    vectors: Vectors  # (keyframes, d)
    tags: Sequence[Tags]  # for each keyframe
    events: Mapping[str, float]  # with scores from 0.5 to 1
    calibration: LinkCalibration
    weights: Sequence[float] | None = None  # of the keyframes, up to 1

    @cached_property
    def mean_vector(self) -> Vectors:
        return unit(np.average(self.vectors, axis=0, weights=self.weights))

    @cached_property
    def concepts(self) -> dict[str, float]:
        """Return each concept's best weight in any keyframe, from 0 to 1."""
        ignored = uninformative() | _TALKING | _PACKAGING
        pooled: dict[str, float] = {}
        for tags, weight in zip(self.tags, self.weights or [1] * len(self.tags), strict=True):
            for tag in tags:
                if tag.name not in ignored:
                    pooled[tag.name] = max(pooled.get(tag.name, 0), (2 * tag.score - 1) * weight)
        return pooled

    @cached_property
    def probes(self) -> list[Vectors]:
        """Return the vectors to search for: the mean, and the keyframes that are far from it and from each other."""
        probes = [self.mean_vector] if len(self.vectors) else []
        while 0 < len(probes) < _MAX_PROBES:
            nearest = np.where(np.equal(self.weights or 1, 1), (self.vectors @ np.array(probes).T).max(axis=1), 1)
            if nearest.min() > self.calibration.covered_by_probe:
                break
            probes.append(self.vectors[nearest.argmin()])
        return probes

    def in_context(self, context: "Pictures") -> "Pictures":
        """Add a context. Its pictures count as far as they are like the range's own, and never for more."""
        if not (len(self.vectors) and len(context.vectors)):
            return self
        floor = self.calibration.same_subject
        nearness = ((context.vectors @ self.vectors.T).max(axis=1) - floor).clip(0) / (1 - floor)
        shares = nearness * min(len(self.vectors) / max(nearness.sum(), 1e-9), 1)
        weights = [1.0] * len(self.vectors) + shares.tolist()
        vectors = np.vstack([self.vectors, context.vectors])
        return Pictures(vectors, [*self.tags, *context.tags], self.events, self.calibration, weights)
