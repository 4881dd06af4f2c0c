"""Finds the records with no media whose metadata has a search's words. They have no moments, so they are no hits."""

from dataclasses import replace

from rushes.search.query import Leaf, SearchRequest
from rushes.store.catalog.records import Video, VideoFilter
from rushes.text.passages import Passage
from rushes.types.hits import METADATA, Quote
from rushes.types.search import SearchScope
from rushes.v1.search_pb2 import RecordHit
from rushes.words.matching import Match, WordQuery, matches
from rushes_services.api import requests
from rushes_services.pipeline.context import AppContext
from rushes_services.wire import hits, messages

_MIN_JUDGED = 100  # records of each kind: those whose title has the words, and any
_MAX_BYTES = 2**20


def find_records(
    app: AppContext, search: SearchRequest, wanted: VideoFilter, scope: SearchScope, limit: int
) -> tuple[list[RecordHit], int]:
    """Return the best records, and how many there are in all."""
    query, looks_in_metadata = search.query, METADATA in (search.sources or [METADATA])
    needs_media = search.marks or search.named or search.tags or scope.framing or scope.bounds_length
    if not (isinstance(query, Leaf) and query.kind == "text" and looks_in_metadata) or needs_media:
        return [], 0
    listing, scope = app.catalog.listing, scope.unfiltered()  # A scope's filter passes only videos that have media.
    with_words = replace(wanted, words=wanted.words + requests.word_clauses(query.words), is_record=True)
    count = listing.count(with_words, scope) if with_words.words else 0
    if not count:
        return [], 0

    depth = max(limit, _MIN_JUDGED)
    filters = [with_words] if count <= depth or wanted.title else [replace(with_words, title=query.words), with_words]
    records = {video.id: video for each in filters for video, _ in listing.page(each, scope, depth)}
    word_query = WordQuery.of(query.words)
    judged = sorted(((video, _best_match(word_query, video)) for video in records.values()), key=_best_first)
    found, room = [], _MAX_BYTES
    for video, match in judged[:limit]:
        hit = RecordHit(video=messages.video(video), words=hits.line(_quote(match)) if match else None)
        room -= hit.ByteSize()
        if room >= 0:
            found.append(hit)
    return found, count


def _best_match(word_query: WordQuery, video: Video) -> Match | None:
    passages = (
        Passage(METADATA, "", " ".join(text.split()), [0], [0], [0], name) for name, text in video.metadata.texts()
    )
    found = (match for passage in passages for match in matches(word_query, passage))
    return max(found, key=lambda match: (match.fit, match.share * match.closeness), default=None)


def _best_first(judged: tuple[Video, Match | None]) -> tuple[float, ...]:
    """Rank by the kind of match, then a title or a house id before a field, and then the shorter text first."""
    _, match = judged
    if match is None:
        return (0,)
    is_field = match.passage.track not in ("title", "house id")
    return -match.fit, -match.share * match.closeness, is_field, len(match.passage.text)


def _quote(match: Match) -> Quote:
    text, highlights = match.excerpt()
    return Quote(METADATA, 0, 0, "", text, tuple(highlights), "", match.passage.track)
