"""Ranks what is said and written together with what is seen.

Words lead if they are a name or a quotation, or if the query is mostly of what cannot be seen. Otherwise they
follow the true matches among the pictures, whose order they leave alone: talk of a dog is not a dog.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from rushes.search.backend import Backend
from rushes.search.retrievers import Retriever
from rushes.search.words import Mention, MentionFinder
from rushes.text.terms import terms
from rushes.types.hits import METADATA, PICTURE, KeyframeRecord, Scored, SegmentHit
from rushes.types.search import SearchScope
from rushes.words.matching import MatchKind, WordQuery

# A kind of match leads if at most this share of the query names things that can be seen.
_MAX_VISUAL_SHARE = {
    MatchKind.NAME_OR_QUOTATION: 1,
    MatchKind.PHRASE: 0.5,
    MatchKind.ALL_WORDS: 0.4,
    MatchKind.NAME_ONLY: -1,
}
_MAX_BOOSTED = 100  # the best pictures, which alone can gain from a name
_MIN_NAME_SHARE = 0.5  # of the query's weight, for a name alone to be a hit


class FusedRetriever(Retriever):
    """Finds a text both among the words and, through another retriever, in the pictures. It scores as that one does."""

    def __init__(self, backend: Backend, pictures: Retriever, word_query: WordQuery, sources: Collection[str]) -> None:
        self._pictures = pictures
        self._mentions = MentionFinder(backend, word_query, sources)
        self._calibration = backend.calibration.fusion
        pictured = word_query.terms if pictures.pictured is None else pictures.pictured
        self._visible = set(terms(" ".join(pictured)))
        self._visual_share = len(self._visible) / len(self._visible | word_query.informative_terms("en"))
        # Then the pictures give no hits of their own, though words beside a quoted phrase may say what is seen.
        self._words_only = bool(word_query.phrases) or PICTURE not in sources
        self.scoring = pictures.scoring
        self.warnings = pictures.warnings + self._mentions.warnings
        self.finds_shots = pictures.finds_shots and not self._words_only

    def find(self, scope: SearchScope, limit: int) -> Sequence[Scored]:
        mentions = list(filter(self._counts, self._mentions.best(scope, limit)))
        self.warnings = self._pictures.warnings + self._mentions.warnings  # Only now are the spellings known.
        if not mentions:
            return [] if self._words_only else self._pictures.find(scope, limit)
        depth = max(limit, _MAX_BOOSTED)
        while True:
            pictures = self._pictures.find(scope, depth)
            hits = self._fused(mentions, pictures)
            if len(hits) >= limit or len(pictures) < depth or self._words_only:
                return hits[:limit]
            depth *= 4  # Words have taken the place of many pictures, and a short answer would say that no more exist.

    def stopped_early(self) -> bool:
        return self._mentions.stopped_early

    def _counts(self, mention: Mention) -> bool:
        """Return whether a mention counts. A word with a capital is no name if it only says what is to be seen."""
        return mention.kind > MatchKind.NAME_ONLY or not mention.terms <= self._visible

    def _leads(self, mention: Mention) -> bool:
        return self._visual_share <= _MAX_VISUAL_SHARE[mention.kind]

    def _fused(self, mentions: Sequence[Mention], pictures: Sequence[Scored]) -> list[Scored]:
        hits, excess = self._picture_hits(mentions, pictures)
        for mention in mentions:
            if hit := self._word_hit(mention, excess.get(mention)):
                hits.append(hit)
        return sorted(hits, key=lambda hit: -hit[0])

    def _picture_hits(
        self, mentions: Sequence[Mention], pictures: Sequence[Scored]
    ) -> tuple[list[Scored], dict[Mention, float]]:
        """Return the pictures' hits; and, for each mention in a true match, how far that is over the threshold."""
        by_run: defaultdict[str, list[Mention]] = defaultdict(list)
        for mention in sorted(mentions, key=lambda mention: -mention.strength):
            if METADATA not in mention.hit.sources:
                by_run[mention.hit.run_id].append(mention)

        threshold = self.scoring.threshold
        hits: list[Scored] = []
        excess: dict[Mention, float] = {}
        for place, (score, shot) in enumerate(pictures):
            during = [mention for mention in by_run[shot.run_id] if _is_during(mention.hit, shot)]
            if place < _MAX_BOOSTED and any(mention.kind is MatchKind.NAME_ONLY for mention in during):
                score += self._calibration.name_bonus
            is_match = threshold.passes(score, shot)
            for mention in during if is_match else ():
                excess.setdefault(mention, score - threshold.score)
            is_replaced = during and self._leads(during[0]) and during[0].hit.start >= shot.start - 1
            if not (self._words_only or is_replaced):
                hits.append((score, _with_words(shot, during[0].hit) if during and is_match else shot))
        return hits, excess

    def _word_hit(self, mention: Mention, excess: float | None) -> Scored | None:
        """Return a mention's own hit, if it has one. `excess` is None unless its shot is a true match too."""
        hit, threshold = mention.hit, self.scoring.threshold.score
        if self._leads(mention):
            score = threshold + self._calibration.leading_bonus + 0.4 * mention.strength
            if excess is None:
                return score, hit
            return score + (max(excess, 0) if self._words_only else 0), replace(hit, sources=(*hit.sources, PICTURE))
        if excess is None and (mention.kind > MatchKind.NAME_ONLY or mention.share >= _MIN_NAME_SHARE):
            return threshold + self._calibration.following_bonus * mention.strength, hit
        return None


def _is_during(words: SegmentHit, shot: KeyframeRecord) -> bool:
    return (words.start < shot.end - 0.2 and shot.start + 0.2 < words.end) or words.keyframe == shot.keyframe


def _with_words(shot: KeyframeRecord, words: SegmentHit) -> SegmentHit:
    return replace(SegmentHit.of(shot), words=words.words, sources=(PICTURE, *words.sources))
