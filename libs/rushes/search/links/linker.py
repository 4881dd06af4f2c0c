"""Finds links: a search of the whole archive picks videos, and their scenes are then ranked."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice

import numpy as np

from rushes.errors import InvalidArgumentError
from rushes.search.backend import Backend, Keyframe
from rushes.search.links.copies import CopyDetector
from rushes.search.links.events import SavedEvents
from rushes.search.links.relation import MIN_LINK_SCORE, Relation, SegmentSummary, is_title, relation
from rushes.search.query import Unit
from rushes.search.ranking import rank
from rushes.search.retrievers import ListRetriever
from rushes.search.scoring import Scoring, Threshold
from rushes.search.shaping import EditedShots, Scenes, Shaper, Shortlister, segment_at
from rushes.structure.subjects import informative_tracks, texts_during
from rushes.text.passages import PlacedPassage
from rushes.text.terms import joined_terms, terms
from rushes.types.hits import KeyframeRecord, Scored, SegmentHit
from rushes.types.outline import Outline
from rushes.types.ranges import TimeRange
from rushes.types.search import Probe, SearchScope, View
from rushes.words.keywords import keywords

_MIN_VIDEOS = 30  # that each way of searching picks
_MAX_KEYWORDS = 12
_MAX_KEYFRAMES = 20_000
_CONTEXT_SECONDS = 30  # on each side of an anchor, in a video that has no chapters


@dataclass(frozen=True)
class Link:
    """Holds a segment of another video, and says how it is related to the anchor."""

    hit: SegmentHit
    relation: Relation
    keyframes: Sequence[Keyframe]


class Linker:
    """Finds links from one video. The scope limits where they lead, so the video itself need not pass its filters."""

    def __init__(
        self,
        backend: Backend,
        run_id: str,
        duration: float,
        scope: SearchScope,
        unit: Unit,
        shaper: Shaper | None = None,
    ) -> None:
        """`shaper` gives links other ranges than the unit's own."""
        self._backend = backend
        self._run_id = run_id
        self._duration = duration
        self._unit = unit
        self._elsewhere = replace(scope, excluded_run=run_id)
        self._unfiltered = scope.unfiltered()
        shots = EditedShots(backend.catalog, scope)
        self._scenes = Scenes(backend.catalog, self._unfiltered, shots)
        self._shaper = shaper or (shots if unit is Unit.SHOT else self._scenes)
        self._shortlister = Shortlister(self._shaper)
        self._events = SavedEvents(backend, self._unfiltered)
        self._outline = self._scenes.outline(run_id)

    def anchor(self, start: float | None, end: float | None) -> TimeRange:
        """Return the range to link from. A start alone means the scene at that time, and neither the whole video."""
        last = self._duration if end is None else min(end, self._duration)
        if not 0 <= (start or 0) < last:
            raise InvalidArgumentError(
                f"The anchor must start before its end, and the video lasts {self._duration:.2f} s."
            )
        if start is None or end is not None:
            return start or 0, last
        if not self._outline:
            return start, start
        scene = segment_at(self._outline.scenes, start)
        return scene.start, scene.end

    def links(self, anchor: TimeRange, count: int, *, context: bool) -> list[Link]:
        """Return the best links that are not copies of the anchor. With `context`, its chapter counts too."""
        summary, keyframes = self._summarise(anchor, self._context(anchor) if context else anchor)
        candidates = self._candidates(summary, max(_MIN_VIDEOS, 2 * count))
        links = {link.hit: link for link in self._judged(summary, candidates)}
        scoring = Scoring(threshold=Threshold(MIN_LINK_SCORE))
        scored = ListRetriever([(link.relation.score, hit) for hit, link in links.items()], scoring)
        ranking = rank(scored, self._unit, self._elsewhere, len(links) + 1)
        copies = CopyDetector(self._backend, keyframes, self._unfiltered)
        ranked = (links[SegmentHit.of(hit)] for _, hit in ranking.hits)
        return list(islice((link for link in ranked if not copies.has_copy(link.keyframes)), count))

    def warnings(self) -> list[str]:
        """Return what a person should know about the links that have been found."""
        return list(dict.fromkeys([*self._shortlister.warnings, *self._shaper.warnings]))

    def _context(self, anchor: TimeRange) -> TimeRange:
        """Return the range of the chapters that the anchor touches. Editors' chapters replace those that were found."""
        start, end = anchor
        for edited, _ in self._backend.catalog.edited_chapters([self._run_id], self._unfiltered).values():
            touched = [anchor, *((first, last) for first, last in edited if first + 1e-4 < end and start < last - 1e-4)]
            return min(first for first, _ in touched), max(last for _, last in touched)
        if not self._outline:
            return max(start - _CONTEXT_SECONDS, 0), min(end + _CONTEXT_SECONDS, self._duration)
        chapters = self._outline.chapters
        return segment_at(chapters, start + 1e-4).start, segment_at(chapters, end - 1e-4).end

    def _summarise(self, anchor: TimeRange, context: TimeRange) -> tuple[SegmentSummary, list[Keyframe]]:
        """Return a summary of the anchor in its context, and the anchor's own keyframes."""
        keyframes = self._untitled_keyframes([(self._run_id, *context)])
        inside = _inside(keyframes, anchor)
        summary = _summary(inside, self._keywords(anchor), self._events.during(self._run_id, anchor))
        if context != anchor:
            names = {record.keyframe for record, _ in inside}
            outside = [(record, vector) for record, vector in keyframes if record.keyframe not in names]
            summary = summary.in_context(
                _summary(outside, self._keywords(context), {}), self._backend.calibration.links
            )
        return summary, inside

    def _keywords(self, span: TimeRange) -> list[str]:
        all_tracks = self._backend.catalog.tracks([self._run_id], self._unfiltered).get(self._run_id, ())
        tracks = informative_tracks(all_tracks, self._duration)
        outline = self._outline or Outline((), ())
        texts = texts_during(tracks, *span, outline.titles)
        spoken_terms = joined_terms(text for text, _ in texts)
        names = dict.fromkeys(entity.name for scene in outline.scenes for entity in scene.entities)
        names_said = [name for name in names if joined_terms([name]) in spoken_terms]
        return [*names_said[:_MAX_KEYWORDS], *keywords(texts, _MAX_KEYWORDS)]

    def _candidates(self, summary: SegmentSummary, videos: int) -> list[KeyframeRecord]:
        """Return the likeliest segments of the likeliest videos: by their looks, their words and their events."""
        candidates: list[KeyframeRecord] = []
        for vector in summary.probes(self._backend.calibration.links):
            in_context = partial(self._backend.index.nearest, Probe(vector, View.IN_CONTEXT, 0))
            passages = self._best(in_context, self._elsewhere, 20 * videos)
            runs = list(dict.fromkeys(record.run_id for record in passages))[:videos]
            alone = partial(self._backend.index.nearest, Probe(vector, View.ALONE, 0))
            candidates += self._segments(self._best(alone, self._elsewhere.within(runs), 15 * videos), 2 * videos)
        if sought := {term for word in summary.keywords for term in terms(word)}:
            candidates += self._segments(self._saying(sought, 2 * videos), 2 * videos)
        events: list[KeyframeRecord] = []
        for retriever in self._events.retrievers(summary.events):
            events += self._best(retriever.find, self._elsewhere, videos)
        return candidates + self._segments(events, 2 * videos)

    def _best(
        self, find: Callable[[SearchScope, int], Sequence[Scored]], scope: SearchScope, limit: int
    ) -> list[KeyframeRecord]:
        return [record for _, record in self._shortlister.best(find, scope, limit)]

    def _saying(self, sought: set[str], limit: int) -> list[KeyframeRecord]:
        """Return where the terms are, in the best `limit` passages that have one in a segment of the right length."""

        def find(scope: SearchScope, depth: int) -> list[list[KeyframeRecord]]:
            passages = self._backend.index.passages((), sought, self._backend.word_sources, scope, depth)
            return [_places(placed, sought) for placed in passages]

        return list(chain.from_iterable(self._shortlister.best(find, self._elsewhere, limit, records_of=list)))

    def _segments(self, records: Sequence[KeyframeRecord], limit: int) -> list[KeyframeRecord]:
        """Return the first distinct segments of the right length that the records are in, passing over titles."""
        segments = self._shaper.reshape([record for record in records if not is_title(record.concepts)])
        distinct = {(segment.run_id, segment.start): segment for segment in segments if self._elsewhere.fits(segment)}
        return list(distinct.values())[:limit]

    def _judged(self, anchor: SegmentSummary, candidates: Sequence[KeyframeRecord]) -> list[Link]:
        keyframes = self._untitled_keyframes({(record.run_id, record.start, record.end) for record in candidates})
        segments = self._shaper.reshape([record for record, _ in keyframes])
        by_segment: defaultdict[tuple[str, float, float, str], list[Keyframe]] = defaultdict(list)
        for keyframe, segment in zip(keyframes, segments, strict=True):
            by_segment[segment.run_id, segment.start, segment.end, segment.start_timecode].append(keyframe)
        return [self._link(anchor, *segment, keyframes) for segment, keyframes in by_segment.items()]

    def _link(
        self, anchor: SegmentSummary, run_id: str, start: float, end: float, timecode: str, keyframes: list[Keyframe]
    ) -> Link:
        words: list[str] = []
        if outline := self._scenes.outline(run_id):
            scene = segment_at(outline.scenes, start + 1e-4)
            words = [*scene.keywords, *(entity.name for entity in scene.entities)]
        target = _summary(keyframes, words, self._events.during(run_id, (start, end)))
        related = relation(anchor, target, self._backend.calibration.links)
        looks = anchor.mean_vector if len(anchor.vectors) else target.mean_vector
        best, _ = keyframes[int(np.argmax(target.vectors @ looks))]
        hit = replace(SegmentHit.of(best), start=start, end=end, start_timecode=timecode, concepts=related.concepts)
        return Link(hit, related, keyframes)

    def _untitled_keyframes(self, ranges: Collection[tuple[str, float, float]]) -> list[Keyframe]:
        """Return the keyframes of some ranges, without slates and credits. Black and bars have none anyway."""
        self._scenes.read(run_id for run_id, _, _ in ranges)
        keyframes = self._backend.index.keyframes_during(ranges, self._unfiltered, _MAX_KEYFRAMES)
        return [(record, vector) for record, vector in keyframes if not self._is_title(record)]

    def _is_title(self, record: KeyframeRecord) -> bool:
        outline = self._scenes.outline(record.run_id)
        titles = outline.titles if outline else ()
        return is_title(record.concepts) or any(start <= record.time < end for start, end in titles)


def _places(placed: PlacedPassage, sought: set[str]) -> list[KeyframeRecord]:
    """Return a moment at each of the sought terms in a passage."""
    passage = placed.passage
    pieces = [passage.piece(place) for place, term in enumerate(passage.terms) if term in sought]
    times = [passage.starts[piece] + 0.2 for piece in pieces]
    return [KeyframeRecord(placed.run_id, placed.video_id, "", time, "", time, time + 0.01, "") for time in times]


def _inside(keyframes: Sequence[Keyframe], span: TimeRange) -> list[Keyframe]:
    """Return the keyframes that are in a span; or, if none is, the nearest among the shots that it touches."""
    start, end = span
    after = start + 1e-3
    before = max(end - 1e-3, after)
    touched = {shot.time: (shot, vector) for shot, vector in keyframes if shot.start < before and after < shot.end}
    inside = [keyframe for time, keyframe in touched.items() if start <= time < end]
    if inside or not touched:
        return inside
    return [touched[min(touched, key=lambda time: abs(time - (start + end) / 2))]]


def _summary(keyframes: Sequence[Keyframe], words: Sequence[str], events: Mapping[str, float]) -> SegmentSummary:
    vectors = np.array([vector for _, vector in keyframes], np.float32)
    return SegmentSummary(vectors, [record.concepts for record, _ in keyframes], dict.fromkeys(words, 1.0), events)
