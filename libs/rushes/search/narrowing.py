"""Keeps the hits in which some people are, and whose shots are tagged with some concepts."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from rushes.search.backend import Backend
from rushes.search.retrievers import ListRetriever, Retriever
from rushes.text import fold
from rushes.types.facets import MENTION, PersonRange
from rushes.types.hits import KeyframeRecord, Scored, SegmentHit
from rushes.types.search import SearchScope

_MENTION_SCORE = 0.75  # Somebody who is only spoken of ranks after one who is there.
_SLACK_SECONDS = 0.05  # A hit that only touches a range is not in it.
_MAX_LISTED_NAMES = 5  # in a warning


def is_during(record: KeyframeRecord, span: PersonRange | SegmentHit) -> bool:
    """Return whether a hit overlaps a person's range in the same video."""
    slack = min(_SLACK_SECONDS, (record.end - record.start) / 2, (span.end - span.start) / 2)
    return record.start + slack < span.end and span.start + slack < record.end


def hits_on_person(backend: Backend, name: str, scope: SearchScope) -> tuple[list[SegmentHit], list[str]]:
    """Return where a person is, and any warning. A name that nobody has stands for the longer ones that hold it."""
    names = backend.facets.names_like(name, scope.unfiltered())
    hits = [hit for known in names for hit in backend.facets.hits_on(known, scope)]
    if not names:
        return hits, [f"Nobody called {name!r} is on a name banner or among the names. Try the name as words."]
    if names == [name]:
        return hits, []
    more = f" and {len(names) - _MAX_LISTED_NAMES:,} more" if len(names) > _MAX_LISTED_NAMES else ""
    return hits, [f"{name!r} was taken to mean {', '.join(names[:_MAX_LISTED_NAMES])}{more}."]


def person_retriever(backend: Backend, name: str, scope: SearchScope) -> Retriever:
    """Return the retriever of the ranges in which a person is."""
    hits, warnings = hits_on_person(backend, name, scope)
    scored = [(_MENTION_SCORE if hit.sources == (MENTION,) else 1.0, hit) for hit in hits]
    return ListRetriever(scored, warnings)


class ShotTags:
    """Gives the concepts with which each hit's shot is tagged. It reads those of each keyframe once."""

    def __init__(self, backend: Backend, scope: SearchScope) -> None:
        self._facets = backend.facets
        self._scope = scope
        self._by_keyframe: dict[str, Collection[str]] = {"": ()}  # A hit in a video that is all black has no keyframe.

    def of(self, records: Sequence[KeyframeRecord]) -> list[Collection[str]]:
        """Return the names of each record's tags."""
        for record in records:
            # A keyframe comes from the index with all its tags. Other hits have none, or only those of the query.
            if record.concepts and not isinstance(record, SegmentHit):
                self._by_keyframe[record.keyframe] = [tag.name for tag in record.concepts]
        unread = [record for record in records if record.keyframe not in self._by_keyframe]
        tags = self._facets.tags(unread, self._scope)
        for record in unread:
            self._by_keyframe[record.keyframe] = tags.get(record.keyframe, ())
        return [self._by_keyframe[record.keyframe] for record in records]


class Narrower:
    """Applies one request's people and tags. A hit must have all of them."""

    def __init__(self, backend: Backend, people: Sequence[str], tags: Sequence[str], scope: SearchScope) -> None:
        self.is_needed = bool(people or tags)
        self.shot_tags = ShotTags(backend, scope)
        self.scope = scope  # with only the videos that have all the people
        self.warnings: list[str] = []
        self._tags = set(map(fold, tags))
        self._ranges_by_person: list[dict[str, list[SegmentHit]]] = []
        for name in people:
            hits, warnings = hits_on_person(backend, name, self.scope)
            by_run = defaultdict(list)
            for hit in hits:
                by_run[hit.run_id].append(hit)
            self._ranges_by_person.append(by_run)
            self.scope = self.scope.within(by_run)
            self.warnings += warnings

    def kept(self, hits: Sequence[Scored]) -> list[Scored]:
        """Return the hits that pass, in the same order."""
        kept = [(score, record) for score, record in hits if self._has_the_people(record)]
        if not self._tags:
            return kept
        all_tags = self.shot_tags.of([record for _, record in kept])
        return [hit for hit, tags in zip(kept, all_tags, strict=True) if self._tags <= set(map(fold, tags))]

    def _has_the_people(self, record: KeyframeRecord) -> bool:
        for by_run in self._ranges_by_person:
            if not any(is_during(record, span) for span in by_run.get(record.run_id, ())):
                return False
        return True
