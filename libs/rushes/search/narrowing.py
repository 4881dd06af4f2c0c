"""Keeps the hits in which some people and sounds are, whose shots have some tags, and whose rights allow a use."""

from collections.abc import Collection, Sequence

from rushes.search.backend import Backend
from rushes.search.named import NamedRetriever
from rushes.search.query import Named
from rushes.text import fold
from rushes.types.facets import NamedRange, RangeKind
from rushes.types.hits import KeyframeRecord, Scored, SegmentHit
from rushes.types.search import SearchScope

_SLACK_SECONDS = 0.5  # A hit that runs no further than this into a range is not in it.


def is_during(record: KeyframeRecord, span: NamedRange) -> bool:
    """Return whether a hit overlaps a range in the same video."""
    slack = min(_SLACK_SECONDS, (record.end - record.start) / 2, (span.end - span.start) / 2)
    return record.start + slack < span.end and span.start + slack < record.end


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
    """Applies one request's people, sounds, tags and use. A hit must have all of them."""

    def __init__(self, backend: Backend, named: Sequence[Named], tags: Sequence[str], scope: SearchScope) -> None:
        self.is_needed = bool(named or tags or scope.use)
        self.shot_tags = ShotTags(backend, scope)
        self.scope = scope  # with only the videos that have all the people and sounds
        self.warnings: list[str] = []
        self._facets = backend.facets
        self._tags = set(map(fold, tags))
        self._wanted: list[tuple[RangeKind, set[str]]] = []  # each with the folded names that will do
        self._ranges_by_run: dict[str, Sequence[NamedRange]] = {}
        for each in named:
            retriever = NamedRetriever(backend, each, self.scope)
            self._wanted.append((each.kind, set(map(fold, retriever.names))))
            self.scope = self.scope.within(self._facets.runs_with(each.kind, retriever.names, self.scope))
            self.warnings += retriever.warnings

    def kept(self, hits: Sequence[Scored]) -> list[Scored]:
        """Return the hits that pass, in the same order."""
        self._read_ranges({record.run_id for _, record in hits})
        kept = [(score, record) for score, record in hits if self._has_all_named(record)]
        kept = self._usable(kept)
        if not self._tags:
            return kept
        all_tags = self.shot_tags.of([record for _, record in kept])
        return [hit for hit, tags in zip(kept, all_tags, strict=True) if self._tags <= set(map(fold, tags))]

    def _usable(self, hits: list[Scored]) -> list[Scored]:
        use = self.scope.use
        if use is None:
            return hits
        rights = self._facets.rights({record.video_id for _, record in hits}, self.scope)
        known = ((score, record) for score, record in hits if record.video_id in rights)
        return [(score, hit) for score, hit in known if rights[hit.video_id].allows(use, hit.start, hit.end)]

    def _read_ranges(self, run_ids: set[str]) -> None:
        unread = run_ids - self._ranges_by_run.keys()
        ranges = self._facets.ranges(unread, {kind for kind, _ in self._wanted}, self.scope) if self._wanted else {}
        wanted = {(kind, name) for kind, names in self._wanted for name in names}
        for run_id in unread:
            spans = ranges.get(run_id, ())
            self._ranges_by_run[run_id] = [span for span in spans if (span.kind, fold(span.name)) in wanted]

    def _has_all_named(self, record: KeyframeRecord) -> bool:
        during = {
            (span.kind, fold(span.name)) for span in self._ranges_by_run[record.run_id] if is_during(record, span)
        }
        return all(any((kind, name) in during for name in names) for kind, names in self._wanted)
