"""A library in memory that implements all of a search's backend, with no model, store or server.

Each thing that can be seen is one axis of the vectors, so a keyframe's margin for "dog" is whatever a test gives it.
"""

from collections import Counter, defaultdict
from dataclasses import replace
from fractions import Fraction

import numpy as np

from rushes.concepts.mapping import TextMapping
from rushes.concepts.names import Name, names_in
from rushes.concepts.query_kinds import QueryKind
from rushes.features.registry import DEFAULT_ENCODER
from rushes.search.backend import Backend, Description
from rushes.search.paging import RankingCache
from rushes.search.parser import parse
from rushes.search.query import SearchRequest
from rushes.search.searcher import Searcher
from rushes.text.keys import AnyOf, metadata_tokens, passage_tokens
from rushes.text.passages import Passage, PlacedPassage
from rushes.text.terms import joined_terms
from rushes.types.concepts import ConceptScore
from rushes.types.detectors import Detector, DetectorSummary, Kind
from rushes.types.hits import KeyframeRecord, Quote, SegmentHit, Still, keyframe_key
from rushes.types.outline import Outline, Segment
from rushes.types.search import SearchScope, View
from rushes.types.timecode import Timecode

THINGS = ["dog", "beach", "door", "stairs", "street", "banner", "lectern"]
PEOPLE = ["Lise Meitner", "Meitner", "Otto Hahn", "Winston Churchil"]
ABSENT = -0.1  # the margin of a thing that a keyframe does not show
EVERYTHING = SearchScope()

_BACKGROUND = DEFAULT_ENCODER.calibration.search.usual_passage_background  # of every passage
_TIMECODE = Timecode(Fraction(25))


class Library:
    """A video and its run have the same id. `calls` counts what the encoders and the index are asked."""

    def __init__(self):
        self.calls = Counter()
        self.cache = RankingCache()
        self.keyframes, self.said, self.detected = [], [], defaultdict(list)
        self.discussed = []
        self.crops = {}  # by keyframe
        self.titles, self.scenes, self.cuts = {}, {}, {}
        self.deleted = set()
        self.kinds = {}  # of the queries that are neither a scene with things in it nor a topic

    def shot(self, video, start, end, tags=(), time=None, **margins):
        time = time or start + 0.5
        concepts = tuple(ConceptScore(tag, 0.6) for tag in tags)
        record = KeyframeRecord(video, video, keyframe_key(video, time), time, "", start, end, "", concepts)
        self.keyframes.append((record, np.array([margins.get(thing, ABSENT) for thing in THINGS])))

    def crop(self, **margins):
        """Give the latest shot a crop."""
        crops = self.crops.setdefault(self.keyframes[-1][0].keyframe, [])
        crops.append(np.array([margins.get(thing, ABSENT) for thing in THINGS]))

    def say(self, video, start, text, source="speech"):
        passage = Passage(source, "en", text, [0], [start], [start + 2])
        self.said.append(PlacedPassage(video, video, video, "25", "00:00:00:00", [], passage))

    def discuss(self, video, start, end, source="speech", **margins):
        """Add a passage that is about some things, without their words."""
        quote = Quote(source, start, end, "", "It is about that.", ())
        hit = SegmentHit(video, video, "", start, "", start, end, "", words=(quote,), sources=(source,))
        self.discussed.append((hit, np.array([margins.get(thing, 0) for thing in THINGS])))

    def detect(self, kind, name, video, start, end, score, encoder="model"):
        detector = Detector(1, name, encoder, True, 0, DetectorSummary(name, 0, 9, 9, 0, 1, 1, ()), 0, kind, "")
        hit = SegmentHit(video, video, "", start, "", start, end, "", evidence=(Still("", start, ""),))
        if kind is Kind.CONCEPT:
            hit = KeyframeRecord(video, video, "", start, "", start, end, "")
        self.detected[detector].append((score, hit))

    def backend(self, word_sources=("speech", "subtitle", "screen")):
        return Backend(self, self, self, self, self, self, "model", DEFAULT_ENCODER.calibration, word_sources)

    def known_name(self, kind, name, scope):
        return None

    def longer_names(self, kind, name, scope):
        return []

    def search(self, query, scope=EVERYTHING, size=100, cursor=None, **options):
        request = SearchRequest(parse(query) if isinstance(query, str) else query, **options)
        return Searcher(self.backend(), self.cache).search(request, scope, size, cursor)

    def found(self, query, scope=EVERYTHING, **options):
        return places(self.search(query, scope, **options))

    def map_text(self, text, *, in_context):
        self.calls["encoder"] += 1
        named = tuple(thing for thing in THINGS if thing in text)
        vector = np.array([thing in named for thing in THINGS]) / max(len(named), 1)
        names = names_in(text, lambda word: word.title() in " ".join(PEOPLE).split())
        names = [replace(name, is_person=name.text in PEOPLE) for name in names]
        if text in PEOPLE:
            names = [Name(text, "", is_person=True)]
        kind = self.kinds.get(text, QueryKind.SCENE if named else QueryKind.TOPIC)
        return TextMapping(vector, 0, tuple(ConceptScore(thing, 1) for thing in named), kind, tuple(names))

    def map_concept(self, name):
        return self.map_text(name, in_context=False)

    def map_meaning(self, text):
        self.calls["passage encoder"] += 1
        return np.array([thing in text for thing in THINGS], np.float32)

    def has_meanings(self):
        return bool(self.discussed)

    def nearest_passages(self, vector, sources, scope, limit):
        chosen = [(hit, margins) for hit, margins in self.discussed if hit.sources[0] in sources]
        return self._best([(float(margins @ vector[: len(THINGS)]), hit) for hit, margins in chosen], scope, limit)

    def count_unembedded(self, scope):
        return 0

    def nearest(self, probe, scope, limit):
        self.calls["index"] += 1
        left_in = (1 - probe.background_weight) * _BACKGROUND if probe.view is View.IN_CONTEXT else 0
        scored = [(float(vector @ probe.vector) + left_in, record) for record, vector in self.keyframes]
        return self._best(scored, scope, limit)

    def crop_margins(self, records, vector):
        of_each = (self.crops.get(record.keyframe, []) for record in records)
        return [max((float(crop @ vector) for crop in crops), default=-np.inf) for crops in of_each]

    def passages(self, phrases, sought, sources, scope, limit):
        readable = [placed for placed in self.said if self.serving([placed.run_id], scope)]
        chosen = [placed for placed in readable if placed.passage.source in sources]
        clauses = phrases or [AnyOf(frozenset(sought))]
        tokens = (f" {passage_tokens(placed.passage.words, placed.passage.language)} " for placed in chosen)
        return [placed for placed, own in zip(chosen, tokens, strict=True) if _meets(own, clauses)][:limit]

    def keyframes_during(self, ranges, scope, limit):
        return [
            (record, vector)
            for record, vector in self.keyframes
            if any(record.run_id == run and record.start < end and start < record.end for run, start, end in ranges)
        ]

    def vectors(self, records, scope):
        return {record.keyframe: vector for record, vector in self.keyframes}

    def sample(self, scope, count):
        return np.array([vector for record, vector in self.keyframes if scope.has_run(record.run_id)][:count])

    def active(self, kind, name=None):
        return [each for each in self.detected if each.kind is kind and name in (None, each.summary.name)]

    def exists(self, kind, name):
        return bool(self.active(kind, name))

    def trained_name(self, concept):
        return concept if any(detector.summary.name == concept for detector in self.detected) else None

    def best(self, detector, scope, limit):
        return self._best(self.detected[detector], scope, limit)

    def warnings(self, detector, scope):
        return ()

    def serving(self, run_ids, scope):
        return set(filter(scope.has_run, run_ids)) - self.deleted

    def runs_of(self, video_ids, scope):
        return {video: video for video in self.serving(video_ids, scope)}

    def described_videos(self, phrases, scope, limit):
        titled = sorted(self.serving(self.titles, scope))
        videos = [video for video in titled if _meets(metadata_tokens(joined_terms([self.titles[video]])), phrases)]
        return [Description(v, v, v, _TIMECODE, [("title", self.titles[v])], 0, 100) for v in videos[:limit]]

    def described_ranges(self, phrases, scope, limit):
        return []

    def edited_shots(self, run_ids, scope):
        return {run: (self.cuts[run], _TIMECODE) for run in run_ids if run in self.cuts}

    def outlines(self, run_ids, scope):
        segments = {run: tuple(Segment(*span, None) for span in spans) for run, spans in self.scenes.items()}
        return {run: (Outline(segments[run], segments[run]), _TIMECODE) for run in run_ids if run in segments}

    def count_without_scenes(self, scope):
        return len({record.run_id for record, _ in self.keyframes} - set(self.scenes))

    def _best(self, hits, scope, limit):
        admitted = [(score, record) for score, record in hits if scope.admits(record)]
        served = [(score, record) for score, record in admitted if record.run_id not in self.deleted]
        return sorted(served, key=lambda hit: -hit[0])[:limit]


def _meets(tokens, clauses):
    choices = (clause.tokens if isinstance(clause, AnyOf) else [" ".join(clause)] for clause in clauses)
    return all(any(f" {choice} " in tokens for choice in own) for own in choices)


def places(page):
    return [(record.video_id, record.start, record.end) for _, record in page.hits]
