"""Retrieves the places at which a query's own words are said or written, and says how likely each is to be wanted."""

from collections.abc import Collection, Sequence

from rushes.detect.model import MATCH
from rushes.search.backend import Backend
from rushes.search.retrievers import Retriever, WrappingRetriever, best_first
from rushes.search.words import Mention, MentionFinder
from rushes.types.hits import Scored
from rushes.types.search import SearchScope
from rushes.words.matching import MatchKind, WordQuery

# The probability of each kind of match, if it is the weakest of its kind and if it is the strongest.
# These are set by judgement: no set of labelled word matches is large enough to fit them to.
_PROBABILITIES = {
    MatchKind.NAME_OR_QUOTATION: (0.95, 0.99),
    MatchKind.PHRASE: (0.85, 0.9),
    MatchKind.ALL_WORDS: (0.7, 0.85),
    MatchKind.NAME_ONLY: (0.1, 0.45),
}
_SURE = _PROBABILITIES[MatchKind.NAME_OR_QUOTATION][0]
_TALK_OF_A_SCENE = 0.1  # the share of its lead over a borderline match that talk keeps


class MentionRetriever(Retriever):
    """Finds a query's words on some tracks, and in what people have written about the videos."""

    def __init__(self, backend: Backend, word_query: WordQuery, sources: Collection[str]) -> None:
        self._finder = MentionFinder(backend, word_query, sources)

    def find(self, scope: SearchScope, limit: int) -> Sequence[Scored]:
        mentions = self._finder.best(scope, limit)
        self.warnings = self._finder.warnings
        return best_first((_probability(mention), mention.hit) for mention in mentions)[:limit]

    def stopped_early(self) -> bool:
        return self._finder.stopped_early


class TalkRetriever(WrappingRetriever):
    """Finds words for a query that asks for something to be seen.

    Talk of a dog is not a dog, so a match among the words is only just one, unless it is as sure as a quotation.
    """

    def find(self, scope: SearchScope, limit: int) -> Sequence[Scored]:
        return [(_as_talk(score), record) for score, record in super().find(scope, limit)]


def _probability(mention: Mention) -> float:
    weakest, strongest = _PROBABILITIES[mention.kind]
    return weakest + (strongest - weakest) * mention.strength


def _as_talk(probability: float) -> float:
    return MATCH + _TALK_OF_A_SCENE * (probability - MATCH) if MATCH < probability < _SURE else probability
