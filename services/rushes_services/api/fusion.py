"""Ranks what is said and written together with what is seen.

Words lead if they are a name or a quotation, or if the query is mostly of what cannot be seen. Otherwise they
follow the true matches among the pictures, whose order they leave alone: talk of a dog is not a dog.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from rushes.text.terms import terms
from rushes.types.annotations import TrackName
from rushes.types.hits import METADATA, PICTURE, KeyframeRecord, SegmentHit
from rushes.types.search import SearchScope
from rushes.words.matching import MatchKind, WordQuery
from rushes_services.api.mentions import Mention, Mentions
from rushes_services.api.ranking import Query, Row
from rushes_services.pipeline.context import AppContext

SOURCES = (PICTURE, *TrackName, METADATA)

# For each fit to lead: the most of a query that may name things to be seen.
_MOST_VISUAL = {
    MatchKind.NAME_OR_QUOTATION: 1,
    MatchKind.PHRASE: 0.5,
    MatchKind.ALL_WORDS: 0.4,
    MatchKind.NAME_ONLY: -1,
}
_POOL = 100  # the best pictures, which alone can gain from a name
_LEAST_NAME = 0.5  # of the query's weight, for a name alone to be a hit


def fused(
    app: AppContext, seen: Query, word_query: WordQuery, pictured: Sequence[str], sources: Collection[str]
) -> Query:
    """`pictured` are the query's words that name something to be seen."""
    visible, telling, bar = set(terms(" ".join(pictured))), word_query.informative_terms("en"), seen.cut_off.bar
    visual = len(visible) / len(visible | telling) if PICTURE in sources else 0
    words_only = bool(word_query.phrases) or PICTURE not in sources
    calibration = app.calibration.fusion
    mentions = Mentions(app, word_query, sources)

    def leads(mention: Mention) -> bool:
        return visual <= _MOST_VISUAL[mention.fit]

    def find(scope: SearchScope, limit: int) -> list[Row]:
        every = mentions.best(scope, limit)
        found = [one for one in every if one.fit > MatchKind.NAME_ONLY or one.terms - visible]
        if not found:
            return [] if words_only else list(seen.find(scope, limit))
        # Words beside a phrase in quotes may say what is seen.
        wants_pictures = PICTURE in sources and len(word_query.terms) > sum(map(len, word_query.phrases))
        depth = max(limit, _POOL)
        while True:
            pictures = seen.find(scope, depth) if wants_pictures else []
            rows = sorted(ranked(found, pictures), key=lambda row: -row[0])
            if len(rows) >= limit or len(pictures) < depth or words_only:
                return rows[:limit]
            depth *= 4  # Words have taken the place of many pictures, and a short answer would say that no more exist.

    def ranked(found: Sequence[Mention], pictures: Sequence[Row]) -> Iterator[Row]:
        by_run: defaultdict[str, list[Mention]] = defaultdict(list)
        for mention in sorted(found, key=lambda one: -one.strength):
            if METADATA not in mention.moment.sources:
                by_run[mention.moment.run_id].append(mention)
        shown: dict[int, float] = {}  # by a mention's identity: how well its shot matches
        for place, (score, entry) in enumerate(pictures):
            own = [one for one in by_run[entry.run_id] if _during(one.moment, entry)]
            score += calibration.name_bonus * (place < _POOL and any(one.fit is MatchKind.NAME_ONLY for one in own))
            if passes := seen.cut_off.passes(score, entry):
                shown |= {id(one): score - bar for one in own if id(one) not in shown}
            if not words_only and not (own and leads(own[0]) and own[0].moment.start >= entry.start - 1):
                yield score, _with_words(entry, own[0].moment) if own and passes else entry
        for mention in found:
            moment, excess = mention.moment, shown.get(id(mention))
            if leads(mention):
                both = moment if excess is None else replace(moment, sources=(*moment.sources, PICTURE))
                score = bar + calibration.leading_bonus + 0.4 * mention.strength
                yield score + (max(excess or 0, 0) if words_only else 0), both
            elif excess is None and (mention.fit > MatchKind.NAME_ONLY or mention.share >= _LEAST_NAME):
                yield bar + calibration.following_bonus * mention.strength, moment

    return replace(seen, find=find, finds_shots=seen.finds_shots and not words_only)


def _during(words: SegmentHit, shot: KeyframeRecord) -> bool:
    return (words.start < shot.end - 0.2 and shot.start + 0.2 < words.end) or words.keyframe == shot.keyframe


def _with_words(shot: KeyframeRecord, words: SegmentHit) -> SegmentHit:
    return replace(SegmentHit.of(shot), words=words.words, sources=(PICTURE, *words.sources))
