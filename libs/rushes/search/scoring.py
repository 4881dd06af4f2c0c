"""Says what a retriever's scores mean: which are true matches, and how they are shown."""

import math
from dataclasses import dataclass, replace

from rushes.concepts.margins import chance
from rushes.features.calibration import TextCalibration
from rushes.types.concepts import ConceptScore
from rushes.types.hits import KeyframeRecord


@dataclass(frozen=True)
class Threshold:
    """Decides what counts as a true match. By default, everything does."""

    score: float = -math.inf
    gist: frozenset[str] = frozenset()  # the concepts that the query names
    tag_allowance: float = 0.0  # how far under the score a record may be, if it is tagged with all of the gist

    def passes(self, score: float, record: KeyframeRecord) -> bool:
        is_tagged = self.gist and self.gist <= {tag.name for tag in record.concepts}
        return score > (self.score - self.tag_allowance if is_tagged else self.score)


@dataclass(frozen=True, kw_only=True)
class Scoring:
    """Interprets scores that are shown as they are, and run from 0 to 1 with a half at the threshold."""

    threshold: Threshold = Threshold()
    concepts: frozenset[str] | None = None  # the only tags that a hit shows, if it does not show all

    def shown(self, score: float) -> float:
        """Return a score as a hit has it."""
        return score

    def chance(self, score: float) -> float:
        """Return a score on the scale that all retrievers share: from 0 to 1, with a half at the threshold."""
        return score

    def tagged(self, score: float, record: KeyframeRecord) -> KeyframeRecord:
        """Return a record with only the tags that bear on the query."""
        if self.concepts is None:
            return record
        return replace(record, concepts=tuple(tag for tag in record.concepts if tag.name in self.concepts))


@dataclass(frozen=True, kw_only=True)
class RoundedScoring(Scoring):
    """Interprets scores from 0 to 1 that were computed in single precision, whose noise is not shown."""

    def shown(self, score: float) -> float:
        return float(f"{min(score, 1):.7g}")


@dataclass(frozen=True, kw_only=True)
class ConceptScoring(RoundedScoring):
    """Interprets a trained concept's scores. Each true match is tagged with that concept alone."""

    name: str

    def tagged(self, score: float, record: KeyframeRecord) -> KeyframeRecord:
        is_match = self.threshold.passes(score, record)
        return replace(record, concepts=(ConceptScore(self.name, round(score, 3)),) if is_match else ())


@dataclass(frozen=True, kw_only=True)
class SimilarityScoring(Scoring):
    """Interprets an encoder's similarities and margins."""

    calibration: TextCalibration
    zero: float = 0.0  # the score that is shown as 0
    highest: float = math.inf  # that is shown
    spread: float = 1.0  # how many times as widely the scores spread as the margins of text

    def shown(self, score: float) -> float:
        return round(min(score - self.zero, self.highest), 6)

    def chance(self, score: float) -> float:
        return chance((score - self.threshold.score) / self.spread, self.calibration)
