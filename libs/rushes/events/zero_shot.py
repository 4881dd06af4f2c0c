"""Scores a window from an event's words, with no example: through the joint embedding, and through concepts."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rushes.concepts.margins import unit
from rushes.events.appearance import AppearanceFeedback
from rushes.events.representation import WindowFeatures
from rushes.features.calibration import EventCalibration
from rushes.learn.arrays import logit
from rushes.types.arrays import Floats
from rushes.types.events import Distance
from rushes.types.stored import stored

_LEAST_TRUST = 0.15  # in concepts that the encoder finds unlike the words

# How like the event's weights, the greatest of which is 1, each window's scores for those concepts are: from 0 to 1.
# The third argument is the length of each window's whole model vector.
SIMILARITIES: dict[Distance, Callable[[Floats, Floats, Floats], Floats]] = {
    "intersection": lambda w, shown, _: np.minimum(w, shown).sum(axis=1) / w.sum(),
    "cosine": lambda w, shown, length: shown @ w / (np.linalg.norm(w) * length),
    "kullback": lambda w, shown, _: np.exp(np.log(np.minimum(shown / w, 1) + 1e-9) @ w / w.sum()),
    "chi2": lambda w, shown, _: 1 - ((w - shown) ** 2 / (w + shown)).sum(axis=1) / len(w),
    "euclidean": lambda w, shown, _: 1 - np.linalg.norm(w - shown, axis=1) / np.sqrt(len(w)),
}


@stored("vector concepts concept_vectors weights distance share shift feedback", bars="thresholds")
@dataclass(frozen=True)
class ZeroShotScorer:
    vector: Floats  # (d,)
    concepts: tuple[str, ...]
    concept_vectors: Floats  # (k, d)
    thresholds: Floats  # (k,)
    weights: Floats  # (k,)
    distance: Distance = "intersection"
    share: float = 0.0  # the concepts', from 0 to 1; the rest is the embedding's
    shift: float = 0.0  # log-odds by which feedback has raised the threshold
    feedback: AppearanceFeedback | None = None

    def log_odds(self, features: WindowFeatures) -> Floats:
        """Return each window's log-odds, on the scale of a search's margins: 0 is a borderline match."""
        log_odds = self._from_words(features)
        if self.feedback:
            log_odds = self.feedback(features.embeddings, log_odds)
        return np.asarray(log_odds - self.shift, np.float32)

    def shown(self, features: WindowFeatures) -> Floats:
        return features.shown(self.concept_vectors, self.thresholds)

    def weighed_by_trust(self, reference_bank: Floats, calibration: EventCalibration) -> Self:
        """Return the scorer with the concepts' share cut down, as far as the encoder finds them unlike the words.

        A sentence model chose the concepts, so the encoder is a second opinion. It tells a concept that is the event
        from one that is only its kind, as press-ups are to handstand press-ups.
        """
        if not self.concepts:
            return self
        centre = reference_bank.mean(axis=0)  # All text embeddings lean this way.
        concepts = np.average(self.concept_vectors, axis=0, weights=self.weights)
        similarity = unit(concepts - centre) @ unit(self.vector - centre)
        trust = np.interp(similarity, calibration.trusted_concept_similarities, (_LEAST_TRUST, 1))
        return replace(self, share=self.share * float(trust))

    def _from_words(self, features: WindowFeatures) -> Floats:
        calibration = features.calibration.events
        share = calibration.background_share
        expected = share * features.background + (1 - share) * calibration.usual_background
        excess = features.embeddings @ self.vector - expected - calibration.threshold
        direct = excess / features.calibration.text.temperature
        if not (self.share and self.concepts):
            return np.asarray(direct)
        shown, length = self.shown(features), np.linalg.norm(features.model_vectors, axis=1)
        similarity = SIMILARITIES[self.distance](self.weights / self.weights.max(), shown, length)
        return np.asarray((1 - self.share) * direct + self.share * logit(similarity.clip(1e-6, 0.99)))
