"""Chooses the tags that a hit shows, which are those that bear on the query."""

from dataclasses import dataclass, replace

from rushes.detect.model import MATCH
from rushes.types.concepts import ConceptScore
from rushes.types.hits import KeyframeRecord


@dataclass(frozen=True)
class TagFilter:
    """Leaves a record with its tags for some concepts; or, by default, with all of them."""

    concepts: frozenset[str] | None = None

    def tagged(self, score: float, record: KeyframeRecord) -> KeyframeRecord:
        if self.concepts is None:
            return record
        return replace(record, concepts=tuple(tag for tag in record.concepts if tag.name in self.concepts))


@dataclass(frozen=True, kw_only=True)
class DetectorTag(TagFilter):
    """Tags each true match of a trained concept with that concept alone."""

    name: str

    def tagged(self, score: float, record: KeyframeRecord) -> KeyframeRecord:
        return replace(record, concepts=(ConceptScore(self.name, round(score, 3)),) if score > MATCH else ())
