"""Keeps a word that is only spelt on screen from counting as shown. The encoder reads, and cannot tell them apart."""

import math
from collections import defaultdict
from collections.abc import Sequence

from rushes.detect.model import MATCH
from rushes.search.backend import Backend
from rushes.search.retrievers import Retriever, WrappingRetriever, best_first
from rushes.search.words import MentionFinder
from rushes.types.annotations import TrackName
from rushes.types.hits import Scored, SegmentHit
from rushes.types.search import SearchScope
from rushes.words.matching import MatchKind, WordQuery

_MAX_MENTIONS = 2000
_SLACK_SECONDS = 1.0  # Text is read at intervals, so it was there a little before and after.


class LetteringRetriever(WrappingRetriever):
    """Finds another retriever's pictures, and lowers the odds of each true match on which the query is written."""

    def __init__(self, backend: Backend, pictures: Retriever, word_query: WordQuery) -> None:
        super().__init__(pictures)
        self._mentions = MentionFinder(backend, word_query, (TrackName.SCREEN, TrackName.FURNITURE))
        self._odds_ratio = backend.calibration.search.lettering_odds_ratio

    def find(self, scope: SearchScope, limit: int) -> Sequence[Scored]:
        depth = limit
        while True:
            pictures = super().find(scope, depth)
            lowest = pictures[-1][0] if len(pictures) == depth else -math.inf
            # A hit that has sunk under the last may have been overtaken by others, which were not fetched.
            hits = [hit for hit in best_first(self._discounted(pictures, scope)) if hit[0] >= lowest]
            if len(hits) >= limit or len(pictures) < depth:
                return hits[:limit]
            depth *= 2

    def _discounted(self, pictures: Sequence[Scored], scope: SearchScope) -> list[Scored]:
        lettering = self._lettering({shot.run_id for score, shot in pictures if score > MATCH}, scope)
        hits = []
        for score, shot in pictures:
            if score > MATCH and any(_is_up(words, shot.time) for words in lettering[shot.run_id]):
                score = score * self._odds_ratio / (score * self._odds_ratio + 1 - score)
            hits.append((score, shot))
        return hits

    def _lettering(self, run_ids: set[str], scope: SearchScope) -> defaultdict[str, list[SegmentHit]]:
        """Return where the query is written in each of some runs."""
        by_run = defaultdict(list)
        for mention in self._mentions.best(scope.at_any_length().within(run_ids), _MAX_MENTIONS) if run_ids else ():
            if mention.kind >= MatchKind.ALL_WORDS:
                by_run[mention.hit.run_id].append(mention.hit)
        return by_run


def _is_up(words: SegmentHit, time: float) -> bool:
    return words.start - _SLACK_SECONDS <= time <= words.end + _SLACK_SECONDS
