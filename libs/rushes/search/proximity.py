"""Finds the moments that have both a name and the rest of a query, though the two may lie on different tracks."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from rushes.detect.model import MATCH
from rushes.search.retrievers import ListRetriever, Retriever, best_first
from rushes.types.hits import KeyframeRecord, Scored, SegmentHit
from rushes.types.search import SearchScope

_MAX_HITS = 500  # of the name, and of the rest
# A banner names a speaker once, for all that follows, but the next story may be only a little way off.
_HALVING_SECONDS = 30.0


def near_a_name(name: Retriever, retriever_for_rest: Callable[[], Retriever], scope: SearchScope) -> Retriever:
    """Return a retriever over the hits for the rest of a query, each as likely as it is that the name goes with it."""
    mentions = [hit for hit in name.find(scope.at_any_length(), _MAX_HITS) if hit[0] > MATCH]
    if not mentions:
        return ListRetriever([], name.warnings)
    mentions_by_run: defaultdict[str, list[Scored]] = defaultdict(list)
    for mention in mentions:
        mentions_by_run[mention[1].run_id].append(mention)

    rest = retriever_for_rest()
    hits = []
    for score, record in rest.find(scope.at_any_length().within(mentions_by_run), _MAX_HITS):
        weight, nearest = best_first(_weighed(mention, record) for mention in mentions_by_run[record.run_id])[0]
        hits.append((score * weight, _with_name(rest.tags.tagged(score, record), nearest)))

    warnings = [*name.warnings, *rest.warnings]
    if len(mentions) == _MAX_HITS:
        warnings.append(f"The rest of the query was looked for only near the name's best {_MAX_HITS} mentions.")
    return ListRetriever(hits, warnings)


def _weighed(mention: Scored, record: KeyframeRecord) -> Scored:
    """Return a mention of the name, with the probability that it is about a hit."""
    probability, place = mention
    gap = max(place.start - record.end, record.start - place.end, 0)
    return probability * 0.5 ** (gap / _HALVING_SECONDS), place


def _with_name(record: KeyframeRecord, mention: KeyframeRecord) -> SegmentHit:
    hit, name = SegmentHit.of(record), SegmentHit.of(mention)
    words = tuple(dict.fromkeys(hit.words + name.words))
    return replace(hit, words=words, sources=tuple(dict.fromkeys(hit.sources + name.sources)))
