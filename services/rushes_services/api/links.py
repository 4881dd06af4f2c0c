"""Hyperlinking: a search of the whole archive picks videos, and their scenes are then ranked."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice

import numpy as np

from rushes.errors import InvalidArgumentError
from rushes.search.links.relation import LEAST, Relation, Sketch, is_title, relation
from rushes.store.catalog.edits import CHAPTER
from rushes.store.catalog.records import Run
from rushes.structure.outline import Outline
from rushes.structure.subjects import informative_tracks, texts_during
from rushes.text.passages import PlacedPassage
from rushes.text.terms import joined_terms, terms
from rushes.types.annotations import TrackName
from rushes.types.arrays import Vectors
from rushes.types.hits import KeyframeRecord, SegmentHit
from rushes.types.ranges import TimeRange
from rushes.types.search import Probe, SearchScope, View
from rushes.v1 import search_pb2 as pb
from rushes.words.keywords import keywords
from rushes_services.api import requests
from rushes_services.api.copies import Copies
from rushes_services.api.editing import edited
from rushes_services.api.happenings import Happenings
from rushes_services.api.ranking import CutOff, Field, Finder, Row, listed
from rushes_services.api.scenes import Scenes, holding
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.results import tracks_of
from rushes_services.pipeline.shots import nearest
from rushes_services.wire import hits

_MOST = 100  # links
_VIDEOS = 30  # at least, for each way of searching
_KEYWORDS = 12
_MOST_KEYFRAMES = 20_000

Keyframe = tuple[KeyframeRecord, Vectors]


@dataclass(frozen=True)
class Target:
    moment: SegmentHit
    relation: Relation
    keyframes: Sequence[Keyframe]


def find_links(app: AppContext, request: pb.FindLinksRequest) -> pb.FindLinksResponse:
    video, wanted = app.catalog.videos.get(request.video), requests.video_filter(request.filter)
    if not ((run := video.serving) and run.info and video.is_searchable_with(app.settings.model)):
        raise InvalidArgumentError(f"{request.video} is not indexed with this model yet. See `rushes list`.")
    if not 0 <= request.limit <= _MOST or request.by not in pb.Unit.values():
        raise InvalidArgumentError(f"Ask for 1 to {_MOST} links, by shot, scene or video.")
    field = Field(app.catalog, wanted, request.by or pb.UNIT_SCENE)
    linker = Linker(app, run, field, by_shot=request.by == pb.UNIT_SHOT)
    start, end = (getattr(request, edge) if request.HasField(edge) else None for edge in ("start", "end"))
    targets = linker.links(linker.anchor(start, end), request.limit or 10, context=not request.without_context)
    found = {(hit.video_id, hit.start): hit for hit in hits.hits(app, _rows(targets), wanted.folder)}
    links = (
        pb.Link(hit=hit, keywords=one.relation.keywords, likeness=one.relation.likeness, why=one.relation.why)
        for one in targets
        if (hit := found.get((one.moment.video_id, one.moment.start)))
    )
    warnings = field.warnings + ([] if request.by == pb.UNIT_SHOT else linker.scenes.warnings())
    return pb.FindLinksResponse(links=links, warnings=dict.fromkeys(warnings))


class Linker:
    """For one anchor's video."""

    def __init__(self, app: AppContext, run: Run, field: Field, *, by_shot: bool = False) -> None:
        assert run.info is not None
        self._app, self._run, self._field, self._duration = app, run, field, run.info.duration
        self.scenes = Scenes(app)
        self.scenes.read([run.id])
        # From a shot as it was found to what a link leads to.
        self.widened: Callable[[KeyframeRecord], KeyframeRecord] = (
            edited.recutter(app) if by_shot else self.scenes.widened
        )
        self._outline, self._events = self.scenes.outline(run.id), Happenings(app)

    def anchor(self, start: float | None, end: float | None) -> TimeRange:
        if not 0 <= (start or 0) < min(math.inf if end is None else end, self._duration):
            raise InvalidArgumentError(
                f"The anchor must start before its end, and the video lasts {self._duration:.2f} s."
            )
        if start is not None and end is None:
            scene = self._outline and holding(self._outline.scenes, start)
            return (scene.start, scene.end) if scene else (start, start)
        return start or 0, min(end or math.inf, self._duration)

    def links(self, anchor: TimeRange, count: int, *, context: bool) -> list[Target]:
        around = self._context(anchor) if context else anchor
        keyframes = self._untitled(self._app.index.during([(self._run.id, *around)], _MOST_KEYFRAMES))
        own = _inside(keyframes, anchor)
        sketch = _sketch(own, self._keywords(anchor), self._events.during(self._run.id, anchor))
        if around != anchor:
            names = {entry.keyframe for entry, _ in own}
            sketch = sketch.in_context(
                _sketch([k for k in keyframes if k[0].keyframe not in names], self._keywords(around), {}),
                self._app.calibration.links,
            )
        targets = {one.moment: one for one in self._targets(sketch, self._candidates(sketch, max(_VIDEOS, 2 * count)))}
        ranked = self._field.rank(listed(_rows(list(targets.values()))), CutOff(LEAST), len(targets) + 1)
        copies = Copies(self._app.blobs, own, self._app.calibration.pictures)
        distinct = (targets[SegmentHit.of(entry)] for _, entry in ranked)
        return list(islice((one for one in distinct if not copies.among(one.keyframes)), count))

    def _context(self, anchor: TimeRange) -> TimeRange:
        if chapters := [item.content for item in self._app.catalog.edits.of([self._run.video_id], CHAPTER)]:
            touched = [
                (one.start, one.end) for one in chapters if one.start + 1e-4 < anchor[1] and anchor[0] < one.end - 1e-4
            ]
            return min(start for start, _ in [anchor, *touched]), max(end for _, end in [anchor, *touched])
        if not self._outline:
            return max(anchor[0] - 30, 0), min(anchor[1] + 30, self._duration)
        first, last = (holding(self._outline.chapters, time) for time in (anchor[0] + 1e-4, anchor[1] - 1e-4))
        return first.start, last.end

    def _keywords(self, span: TimeRange) -> list[str]:
        tracks = informative_tracks(tracks_of(self._app, self._run), self._duration)
        outline = self._outline or Outline((), ())
        texts = texts_during(tracks, *span, outline.titles)
        said = joined_terms(text for text, _ in texts)
        names = [one.name for scene in outline.scenes for one in scene.entities if joined_terms([one.name]) in said]
        return [*list(dict.fromkeys(names))[:_KEYWORDS], *keywords(texts, _KEYWORDS)]

    def _candidates(self, sketch: Sketch, videos: int) -> list[KeyframeRecord]:
        """The likeliest segments of the likeliest videos."""
        found: list[KeyframeRecord] = []
        for vector in sketch.probes(self._app.calibration.links):
            in_context = partial(self._app.index.search, Probe(vector, View.IN_CONTEXT, 0))
            runs = list(dict.fromkeys(entry.run_id for entry in self._best(in_context, 20 * videos)))[:videos]
            alone = partial(self._app.index.search, Probe(vector, View.ALONE, 0))
            found += self._distinct(self._best(alone, 15 * videos, runs), videos)
        if sought := {term for word in sketch.keywords for term in terms(word)}:
            found += self._distinct(self._worded(sought, 2 * videos), videos)
        happening = [entry for find in self._events.finders(sketch.events) for entry in self._best(find, videos)]
        return found + self._distinct(happening, videos)

    def _best(self, find: Finder, limit: int, runs: Sequence[str] | None = None) -> list[KeyframeRecord]:
        """Return the best entries of other videos, or of some runs, whose segments pass the filter."""

        def elsewhere(scope: SearchScope, depth: int) -> Sequence[Row]:
            return find(replace(scope, excluded_run=self._run.id) if runs is None else scope.within(runs), depth)

        return [entry for _, entry in self._field.shortlist(elsewhere, self._reshape, limit)]

    def _worded(self, sought: set[str], limit: int) -> list[KeyframeRecord]:
        """Return where the terms are in the best `limit` passages that have one in a segment that passes the filter."""

        def places(placed: PlacedPassage) -> list[KeyframeRecord]:
            passage = placed.passage
            pieces = [passage.piece(place) for place, term in enumerate(passage.terms) if term in sought]
            times = [passage.starts[piece] + 0.2 for piece in pieces]
            return [KeyframeRecord(placed.run_id, placed.video_id, "", 0, "", time, time + 0.01, "") for time in times]

        def search(scope: SearchScope, depth: int) -> list[list[KeyframeRecord]]:
            others = replace(scope, excluded_run=self._run.id)
            return list(map(places, self._app.texts.search((), sought, list(TrackName), others, depth)))

        return list(chain.from_iterable(self._field.shortlist(search, self._reshape, limit, entries_of=list)))

    def _reshape(self, entries: Sequence[KeyframeRecord]) -> list[KeyframeRecord]:
        self.scenes.read(entry.run_id for entry in entries)
        return [self.widened(entry) for entry in entries]

    def _distinct(self, entries: Sequence[KeyframeRecord], count: int) -> list[KeyframeRecord]:
        wide = self._reshape([entry for entry in entries if not is_title(entry.concepts)])
        return list({(entry.run_id, entry.start): entry for entry in wide if self._field.fits(entry)}.values())[
            : 2 * count
        ]

    def _targets(self, sketch: Sketch, candidates: Sequence[KeyframeRecord]) -> Iterator[Target]:
        by_segment: defaultdict[tuple[str, float, float, str], list[Keyframe]] = defaultdict(list)
        spans = {(entry.run_id, entry.start, entry.end) for entry in candidates}
        for keyframe in self._untitled(self._app.index.during(spans, _MOST_KEYFRAMES)):
            wide = self.widened(keyframe[0])
            by_segment[wide.run_id, wide.start, wide.end, wide.start_timecode].append(keyframe)
        for (run_id, start, end, timecode), keyframes in by_segment.items():
            scene = (outline := self.scenes.outline(run_id)) and holding(outline.scenes, start + 1e-4)
            words = [*scene.keywords, *(entity.name for entity in scene.entities)] if scene else []
            theirs = _sketch(keyframes, words, self._events.during(run_id, (start, end)))
            related = relation(sketch, theirs, self._app.calibration.links)
            best = keyframes[int(np.argmax(theirs.vectors @ (sketch if len(sketch.vectors) else theirs).looks))][0]
            moment = replace(
                SegmentHit.of(best), start=start, end=end, start_timecode=timecode, concepts=related.concepts
            )
            yield Target(moment, related, keyframes)

    def _untitled(self, keyframes: Sequence[Keyframe]) -> list[Keyframe]:
        """Black and bars have no keyframes in the first place."""

        def titled(entry: KeyframeRecord) -> bool:
            titles = outline.titles if (outline := self.scenes.outline(entry.run_id)) else ()
            return is_title(entry.concepts) or any(start <= entry.time < end for start, end in titles)

        return [keyframe for keyframe in keyframes if not titled(keyframe[0])]


def _inside(keyframes: Sequence[Keyframe], span: TimeRange) -> list[Keyframe]:
    """Those that are in it; or, if none is, the nearest of the shots that it touches."""
    start, end = span
    after, before = start + 1e-3, max(end - 1e-3, start + 1e-3)
    touched = {entry.time: (entry, vector) for entry, vector in keyframes if entry.start < before and after < entry.end}
    inside = [keyframe for time, keyframe in touched.items() if start <= time < end]
    return inside if inside or not touched else [touched[nearest(touched, (start + end) / 2)]]


def _sketch(keyframes: Sequence[Keyframe], words: Sequence[str], events: Mapping[str, float]) -> Sketch:
    vectors = np.array([vector for _, vector in keyframes], np.float32)
    return Sketch(vectors, [entry.concepts for entry, _ in keyframes], dict.fromkeys(words, 1.0), events)


def _rows(targets: Sequence[Target]) -> list[Row]:
    return [(target.relation.score, target.moment) for target in targets]
