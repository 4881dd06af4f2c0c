"""Retrieves the places at which a query's own words are said or written, and says how likely each is to be wanted."""

from collections.abc import Collection, Sequence

from rushes.search.backend import Backend
from rushes.search.retrievers import Retriever, WrappingRetriever, best_first, capped
from rushes.search.words import Mention, MentionFinder
from rushes.types.hits import Scored
from rushes.types.search import SearchScope
from rushes.words.matching import MatchKind, WordQuery

# The probability of each kind of match, if it is the weakest of its kind and if it is the strongest.
# These are set by judgement: no set of labelled word matches is large enough to fit them to.
_PROBABILITIES = {
    MatchKind.NAME_OR_QUOTATION: (0.95, 0.99),
    MatchKind.PHRASE: (0.9, 0.945),
    MatchKind.ALL_WORDS: (0.7, 0.85),
    MatchKind.SURNAME: (0.1, 0.45),
    MatchKind.NAME_ONLY: (0.1, 0.45),
}
_PROBABILITIES_FOR_A_PERSON = _PROBABILITIES | {MatchKind.SURNAME: (0.6, 0.7)}
_SURE = _PROBABILITIES[MatchKind.NAME_OR_QUOTATION][0]
_MAX_FOR_TALK = 0.55
_MAX_FOR_HEARSAY = 0.9


class MentionRetriever(Retriever):
    """Finds a query's words on some tracks, and in what people have written about the videos."""

    def __init__(self, backend: Backend, word_query: WordQuery, sources: Collection[str], *, is_person: bool) -> None:
        """`is_person` says that the query is a person's name and no more, so that the surname alone will do."""
        self._finder = MentionFinder(backend, word_query, sources)
        self._probabilities = _PROBABILITIES_FOR_A_PERSON if is_person else _PROBABILITIES

    def find(self, scope: SearchScope, limit: int) -> Sequence[Scored]:
        mentions = self._finder.best(scope, limit)
        self.warnings = self._finder.warnings
        return best_first((self._probability(mention), mention.hit) for mention in mentions)[:limit]

    def stopped_early(self) -> bool:
        return self._finder.stopped_early

    def _probability(self, mention: Mention) -> float:
        weakest, strongest = self._probabilities[mention.kind]
        return weakest + (strongest - weakest) * mention.strength


class TalkRetriever(WrappingRetriever):
    """Finds words for a query that asks for something to be seen.

    Talk of a dog is not a dog, so a match among the words is only just one, unless it is as sure as a quotation.
    """

    def find(self, scope: SearchScope, limit: int) -> Sequence[Scored]:
        hits = super().find(scope, limit)
        return [(score if score >= _SURE else capped(score, _MAX_FOR_TALK), record) for score, record in hits]


class HearsayRetriever(WrappingRetriever):
    """Finds what names a person whose own words are known. Those are what is wanted most, so these score lower."""

    def find(self, scope: SearchScope, limit: int) -> Sequence[Scored]:
        return [(capped(score, _MAX_FOR_HEARSAY), record) for score, record in super().find(scope, limit)]
