"""Computes extended inferred average precision, TRECVID's estimate of AP from a stratified sample of judgements."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

_EPSILON = 1e-5  # With nothing judged in a stratum, a third of it is taken to be relevant, as in NIST's script.


@dataclass(frozen=True, slots=True)
class Judgement:
    """The judgement of a document in the pool. `relevant` is None if it was not in the sample."""

    stratum: str
    relevant: bool | None


def xinfap(judgements: Mapping[str, Judgement], scores: Mapping[str, float], depth: int) -> float:
    """Return xinfAP of a topic's first `depth` documents. Where the whole pool is judged, it is AP at that depth."""
    whole = _Tally()
    for judgement in judgements.values():
        whole.add(judgement)
    weight = {stratum: whole.pooled[stratum] / judged for stratum, judged in whole.judged.items() if judged}
    relevant = sum(whole.relevant[stratum] * weight[stratum] for stratum in weight)
    ranking = sorted(scores, key=lambda document: (scores[document], document), reverse=True)[:depth]
    above, total = _Tally(), 0.0
    for rank, document in enumerate(ranking, 1):
        if ranked := judgements.get(document):
            if ranked.relevant:
                total += weight[ranked.stratum] * (1 + above.likely_relevant()) / rank
            above.add(ranked)
    return total / min(relevant, depth) if relevant else 0.0


class _Tally:
    """Counts the pooled, judged and relevant documents of each stratum."""

    def __init__(self) -> None:
        self.pooled, self.judged, self.relevant = Counter[str](), Counter[str](), Counter[str]()

    def add(self, judgement: Judgement) -> None:
        self.pooled[judgement.stratum] += 1
        self.judged[judgement.stratum] += judgement.relevant is not None
        self.relevant[judgement.stratum] += bool(judgement.relevant)

    def likely_relevant(self) -> float:
        return sum(
            pooled * (self.relevant[stratum] + _EPSILON) / (self.judged[stratum] + 3 * _EPSILON)
            for stratum, pooled in self.pooled.items()
        )
