"""Finds links: a search of the whole archive picks candidates, and each is then compared with the anchor."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from rushes.errors import InvalidArgumentError
from rushes.search.backend import Backend, Keyframe
from rushes.search.links.candidates import CandidateFinder
from rushes.search.links.copies import CopyDetector
from rushes.search.links.events import SavedEvents
from rushes.search.links.pictures import Pictures, is_talking_head, is_title
from rushes.search.links.relation import MIN_LINK_SCORE, Relation, Subject, relation
from rushes.search.links.stories import Stories
from rushes.search.links.wording import Script, Wording
from rushes.search.query import Unit
from rushes.search.ranking import rank
from rushes.search.retrievers import ListRetriever
from rushes.search.shaping import EditedShots, Scenes, Shaper, segment_at
from rushes.types.annotations import TrackName
from rushes.types.hits import KeyframeRecord, SegmentHit
from rushes.types.ranges import TimeRange
from rushes.types.search import SearchScope

_MIN_VIDEOS = 30  # that each way of searching picks
_SEARCHED_STEMS = 24  # of one story
_MAX_SEARCHED_STEMS = 240  # of all the anchor's stories together
_MAX_KEYFRAMES = 20_000


@dataclass(frozen=True)
class Link:
    """Holds a segment of another video, and says how it is related to the anchor."""

    hit: SegmentHit
    relation: Relation
    keyframes: Sequence[Keyframe]  # without its slates and credits


class Linker:
    """Finds links from one video. The scope limits where they lead, so the video itself need not pass its filters."""

    def __init__(
        self,
        backend: Backend,
        run_id: str,
        duration: float,
        scope: SearchScope,
        unit: Unit | None = None,
        shaper: Shaper | None = None,
    ) -> None:
        """With no unit, links lead to stories. `shaper` gives them other ranges than the unit's own."""
        self._backend = backend
        self._run_id = run_id
        self._duration = duration
        self._unit = unit or Unit.SCENE
        self._elsewhere = replace(scope, excluded_run=run_id)
        self._unfiltered = scope.unfiltered()
        shots = EditedShots(backend.catalog, scope)
        self._scenes = Scenes(backend.catalog, self._unfiltered, shots)
        self._stories = Stories(backend.catalog, self._unfiltered, self._scenes)
        segments = shaper or (shots if unit is Unit.SHOT else self._scenes)
        self._shaper = segments if shaper or unit in (Unit.SHOT, Unit.SCENE) else self._stories
        self._finder = CandidateFinder(backend, self._elsewhere, segments, self._shaper)
        self._events = SavedEvents(backend, self._unfiltered)
        self._outline = self._scenes.outline(run_id)
        self._lacks_meaning = False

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
        """Return the best links that are not copies of the anchor. With `context`, its chapter counts too.

        An anchor that has several chapters is linked by each of them, and a link has the score of the nearest.
        """
        parts = self._stories.split(self._run_id, anchor)
        extent = min(anchor[0], *(start for _, (start, _) in parts)), max(anchor[1], *(end for _, (_, end) in parts))
        keyframes = self._untitled(self._keyframes([(self._run_id, *extent)]))
        script = self._scripts([self._run_id])[self._run_id]
        stories = [self._subject(script, keyframes, span, around if context else span) for span, around in parts]
        self._lacks_meaning = any(story.wording.lines and not story.wording.passage_model for story in stories)

        inside = _inside(keyframes, anchor)
        whole = stories[0].pictures if len(stories) == 1 else self._pictures(self._run_id, inside, anchor)
        candidates = self._candidates(whole, inside, stories, max(_MIN_VIDEOS, 2 * count))
        ranked = self._ranked(self._judged(stories, candidates))

        spoken = script.wording(extent, extent).spoken
        copies = CopyDetector(self._backend, inside, spoken, self._unfiltered)
        originals = (link for link in ranked if not copies.is_copy(link.keyframes, link.relation.words.theirs.spoken))
        return list(islice(originals, count))

    def warnings(self) -> list[str]:
        """Return what a person should know about the links that have been found."""
        warnings = [*self._finder.warnings, *self._shaper.warnings]
        if self._lacks_meaning:
            warnings.append(
                "This video's words were matched by their spelling alone, and not by their meaning. "
                "Reindex the library with a passage model to find more links."
            )
        return list(dict.fromkeys(warnings))

    def _subject(self, script: Script, keyframes: Sequence[Keyframe], span: TimeRange, context: TimeRange) -> Subject:
        """Return what a part of the anchor shows and says, in its context."""
        inside = _inside(keyframes, span)
        names = {record.keyframe for record, _ in inside}
        around = [keyframe for keyframe in _inside(keyframes, context) if keyframe[0].keyframe not in names]
        pictures = self._pictures(self._run_id, inside, span).in_context(self._pictures(self._run_id, around, span))
        return Subject(pictures, script.wording(span, context))

    def _pictures(self, run_id: str, keyframes: Sequence[Keyframe], span: TimeRange) -> Pictures:
        shown = [(record, vector) for record, vector in keyframes if not is_talking_head(record.concepts)]
        vectors = np.array([vector for _, vector in shown], np.float32)
        events = self._events.during(run_id, span, cuts={record.start for record, _ in keyframes})
        return Pictures(vectors, [record.concepts for record, _ in shown], events, self._backend.calibration.links)

    def _candidates(
        self, pictures: Pictures, keyframes: Sequence[Keyframe], stories: Sequence[Subject], videos: int
    ) -> list[KeyframeRecord]:
        """Return the likeliest segments: by their looks, their words and their events."""
        candidates = []
        # A speaker's looks are no evidence, but they may lead to the same speech in another language.
        for vector in pictures.probes or [vector for _, vector in keyframes[:1]]:
            candidates += self._finder.looking_like(vector, videos)
        stems = max(min(_SEARCHED_STEMS, _MAX_SEARCHED_STEMS // len(stories)), 1)
        sought = set[str]().union(*(story.wording.search_terms(stems) for story in stories))
        # The screen is searched apart, or a crawl that ran under a day's programmes could take every place.
        for on_screen in (False, True):
            sources = [source for source in self._backend.word_sources if (source == TrackName.SCREEN) == on_screen]
            candidates += self._finder.saying(sought, sources, videos // 3 if on_screen else videos)
        return candidates + self._finder.detected(self._events.retrievers(pictures.events), videos)

    def _judged(self, stories: Sequence[Subject], candidates: Sequence[KeyframeRecord]) -> list[Link]:
        keyframes = self._keyframes(list({(record.run_id, record.start, record.end) for record in candidates}))
        segments = self._shaper.reshape([record for record, _ in keyframes])
        by_segment: defaultdict[tuple[str, float, float, str], list[Keyframe]] = defaultdict(list)
        for keyframe, segment in zip(keyframes, segments, strict=True):
            by_segment[segment.run_id, segment.start, segment.end, segment.start_timecode].append(keyframe)
        scripts = self._scripts(list({record.run_id for record, _ in keyframes}))
        links = []
        for (run_id, start, end, timecode), all_keyframes in by_segment.items():
            untitled = self._untitled(all_keyframes)
            wording = self._wording(scripts[run_id], run_id, (start, end))
            if untitled or any(weight == 1 for _, weight in wording.lines):
                target = Subject(self._pictures(run_id, untitled, (start, end)), wording)
                related, story = max(((relation(story, target), story) for story in stories), key=_score)
                still = _thumbnail(untitled or all_keyframes, story.pictures)
                hit = replace(still, start=start, end=end, start_timecode=timecode, concepts=related.concepts)
                # A link that the words make opens at its start, and one that the pictures make at the likest of them.
                sources = wording.tracks if related.rests_on_words else hit.sources
                links.append(Link(replace(hit, sources=sources), related, untitled))
        return links

    def _wording(self, script: Script, run_id: str, span: TimeRange) -> Wording:
        """Return a candidate's words, in the context of the chapter that holds most of it."""
        _, (start, end) = max(self._stories.split(run_id, span), key=lambda part: part[0][1] - part[0][0])
        return script.wording(span, (min(start, span[0]), max(end, span[1])))

    def _ranked(self, links: Sequence[Link]) -> list[Link]:
        by_hit = {link.hit: link for link in links}
        scored = ListRetriever((link.relation.score, link.hit) for link in links)
        ranking = rank(scored, self._unit, self._elsewhere, len(links) + 1, threshold=MIN_LINK_SCORE)
        return [by_hit[SegmentHit.of(hit)] for _, hit in ranking.hits]

    def _scripts(self, run_ids: Sequence[str]) -> dict[str, Script]:
        self._stories.read(run_ids)
        tracks = self._backend.catalog.tracks(run_ids, self._unfiltered)
        return {run_id: Script(tracks.get(run_id, ()), self._scenes.outline(run_id)) for run_id in run_ids}

    def _keyframes(self, ranges: Sequence[tuple[str, float, float]]) -> list[Keyframe]:
        """Return the keyframes of some ranges, in order of time. Black and bars have none."""
        keyframes = self._backend.index.keyframes_during(ranges, self._unfiltered, _MAX_KEYFRAMES)
        return sorted(keyframes, key=lambda keyframe: keyframe[0].time)

    def _untitled(self, keyframes: Sequence[Keyframe]) -> list[Keyframe]:
        """Return the keyframes that are not slates or credits."""
        return [(record, vector) for record, vector in keyframes if not self._is_title(record)]

    def _is_title(self, record: KeyframeRecord) -> bool:
        outline = self._scenes.outline(record.run_id)
        titles = outline.titles if outline else ()
        return is_title(record.concepts) or any(start <= record.time < end for start, end in titles)


def _score(pair: tuple[Relation, Subject]) -> float:
    return pair[0].score


def _thumbnail(keyframes: Sequence[Keyframe], anchor: Pictures) -> SegmentHit:
    """Return the keyframe that is most like the anchor, or else the most typical. A talking head comes last."""
    shown = [(record, vector) for record, vector in keyframes if not is_talking_head(record.concepts)] or keyframes
    vectors = np.array([vector for _, vector in shown])
    looks = anchor.mean_vector if len(anchor.vectors) else vectors.mean(axis=0)
    record, _ = shown[int(np.argmax(vectors @ looks))]
    return SegmentHit.of(record)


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
