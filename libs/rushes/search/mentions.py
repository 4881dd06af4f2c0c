"""Retrieves the places at which a query's own words are said or written, and says how likely each is to be wanted."""

from collections.abc import Collection, Sequence

from rushes.concepts.query_kinds import QueryKind
from rushes.detect.model import MATCH
from rushes.search.backend import Backend
from rushes.search.retrievers import Retriever, best_first
from rushes.search.words import Mention, MentionFinder
from rushes.types.hits import Scored
from rushes.types.search import SearchScope
from rushes.words.matching import MatchKind, WordQuery

# The probability of each kind of match, if it is the weakest of its kind and if it is the strongest.
_PROBABILITIES = {
    MatchKind.NAME_OR_QUOTATION: (0.95, 0.99),
    MatchKind.PHRASE: (0.85, 0.95),
    MatchKind.ALL_WORDS: (0.7, 0.85),
    MatchKind.NAME_ONLY: (0.1, 0.45),
}
_TALK_OF_A_SCENE = 0.1  # Talk of a dog is not a dog: it keeps only this share of its lead over a borderline match.


class MentionRetriever(Retriever):
    """Finds a query's words on some tracks, and in what people have written about the videos."""

    def __init__(self, backend: Backend, word_query: WordQuery, sources: Collection[str], kind: QueryKind) -> None:
        self._finder = MentionFinder(backend, word_query, sources)
        self._is_scene = kind is QueryKind.SCENE

    def find(self, scope: SearchScope, limit: int) -> Sequence[Scored]:
        mentions = self._finder.best(scope, limit)
        return best_first((self._probability(mention), mention.hit) for mention in mentions)[:limit]

    def stopped_early(self) -> bool:
        return self._finder.stopped_early

    def _probability(self, mention: Mention) -> float:
        weakest, strongest = _PROBABILITIES[mention.kind]
        probability = weakest + (strongest - weakest) * mention.strength
        if self._is_scene and mention.kind is not MatchKind.NAME_OR_QUOTATION:
            return talk_of_a_scene(probability)
        return probability


def talk_of_a_scene(probability: float) -> float:
    """Return what words are worth if the query asks for something to be seen. A true match stays one."""
    return min(probability, MATCH + _TALK_OF_A_SCENE * (probability - MATCH))
