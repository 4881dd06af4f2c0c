"""Turns what was asked for into a way of finding rows, and of scoring them."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cached_property, partial

from rushes.concepts.margins import LARGE_LIBRARY, chance
from rushes.concepts.vocabulary import Vocabulary
from rushes.detect.model import MATCH
from rushes.errors import InvalidArgumentError, NotFoundError, UnavailableError
from rushes.search.parser import Join, Part, parse
from rushes.store.catalog.searchable import Searchable
from rushes.text import fold
from rushes.types.arrays import Vectors
from rushes.types.concepts import ConceptScore
from rushes.types.detectors import Detector, Kind
from rushes.types.hits import PICTURE, KeyframeRecord
from rushes.types.search import Probe, SearchScope, View
from rushes.v1 import search_pb2 as pb
from rushes.v1 import stages_pb2, stages_pb2_grpc
from rushes.words.matching import WordQuery
from rushes_services.api.editing.edited import recutter
from rushes_services.api.fusion import SOURCES, fused
from rushes_services.api.joins import Joins
from rushes_services.api.ranking import CutOff, Query, Reshape, listed
from rushes_services.api.scenes import Scenes
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.stages import DCNN
from rushes_services.platform import limits
from rushes_services.wire import hits, messages

_COUNTED_FIRST = 100  # runs; so many programmes have all the keyframes that can raise the bar
_PATIENCE = 600  # seconds; the first call may have to wait for a model


def asked(request: pb.SearchRequest) -> Part | Join | None:
    """Its words, if it has any."""
    limits.at_most(limits.QUERY, request.text or request.concept or request.event or request.object, "The query")
    kind = request.WhichOneof("query")
    words = parse(request.text) if kind == "text" else kind and Part(kind, getattr(request, kind))
    if request.image and words and not (isinstance(words, Part) and words.kind == "text"):
        raise InvalidArgumentError("A picture goes only with plain text, not with a concept, an event or logic.")
    if not (words or request.image):
        raise InvalidArgumentError("A search needs text, an image, a concept, an event or an object.")
    return words


class Queries:
    def __init__(self, app: AppContext, by: pb.Unit.ValueType, sources: Collection[str], scope: SearchScope) -> None:
        if unknown := set(sources) - set(SOURCES):
            raise InvalidArgumentError(f"{min(unknown)[:40]!r} is not a source. Choose from {', '.join(SOURCES)}.")
        self._sources, self._scope = sources or SOURCES, scope
        self._app, self._by_video = app, by == pb.UNIT_VIDEO
        self._scenes = Scenes(app) if by == pb.UNIT_SCENE else None

    def widening(self, query: Query) -> Query:
        return self._scenes.widening(query) if self._scenes else query

    def reshaping(self, query: Query) -> Reshape:
        """Return what gives the query's entries the ranges that their hits will have."""
        if self._scenes:
            return self._scenes.reshape
        recut = recutter(self._app)
        return lambda entries: [recut(entry) for entry in entries] if query.finds_shots else entries

    def understand(self, words: Part | Join | None, image: bytes) -> Query:
        if isinstance(words, Join):
            by_shot = Queries(self._app, pb.UNIT_SHOT, self._sources, self._scope)
            joins = Joins(lambda part: self.widening(by_shot.part(part)), by_video=self._by_video)
            return joins.query(words, self._scope)
        return self._picture(image, words) if image or words is None else self.part(words)

    def part(self, part: Part) -> Query:
        if part.kind != "text" or not (word_query := WordQuery.of(part.words)).terms:
            return self._seen(part)
        if PICTURE not in self._sources or sum(map(len, word_query.phrases)) >= len(word_query.terms):
            to_chance = partial(chance, calibration=self._app.calibration.text)
            nothing = Query(listed(()), CutOff(0), lambda score: round(score, 6), chance=to_chance)
            return fused(self._app, nothing, word_query, (), self._sources)
        seen = self._seen(part)
        return fused(
            self._app, seen, word_query, word_query.terms if seen.pictured is None else seen.pictured, self._sources
        )

    def _seen(self, part: Part) -> Query:
        """Text that is a trained detector's name is answered by the detector."""
        catalog, kinds = self._app.catalog, [Kind.CONCEPT, Kind.EVENT] if part.kind == "text" else [Kind(part.kind)]
        if part.kind == "concept":
            if not (trained := self._trained_name(part.words)):
                return self._words(part)
            part = Part("text", trained)
        named = (one for kind in kinds for one in catalog.detectors_of(kind).active(part.words))
        for detector in (one for one in named if part.kind != "text" or one.summary.positives):
            if detector.encoder == self._app.settings.model or detector.kind is Kind.OBJECT:
                return self._trained(detector) if detector.kind is Kind.CONCEPT else self._ranged(detector)
            stale = f"{detector.summary.name} was made for another model, so only its name was used. Make it again."
            return replace(self._words(Part("text", part.words)), warnings=(stale,))
        if part.kind == "event" and not catalog.events.versions(part.words):
            raise NotFoundError(f"There is no event {part.words!r}. `rushes events describe` or `train` makes one.")
        if part.kind == "object":
            raise NotFoundError(f"There is no object {part.words!r}. `rushes objects save` makes one.")
        return self._words(Part("text", part.words))  # With no detector serving, its name is all there is.

    def _trained_name(self, concept: str) -> str | None:
        """If the concept, or the one of which it is a synonym, has ever been trained."""
        detectors = self._app.catalog.detectors
        if detectors.versions(concept):
            return concept
        if not (trained := detectors.names()):
            return None
        name = Vocabulary(self._app.catalog.concepts.all(), trained).get(concept).name
        return name if fold(name) in trained else None

    def _trained(self, detector: Detector) -> Query:
        def tags(score: float, _: KeyframeRecord) -> list[ConceptScore]:
            return [ConceptScore(detector.summary.name, round(score, 3))] if score > MATCH else []

        find = partial(self._app.detections.search, detector.model, detector.summary.column)
        return Query(find, CutOff(MATCH), lambda score: float(f"{min(score, 1):.7g}"), tags, finds_shots=True)

    def _ranged(self, detector: Detector) -> Query:
        find = partial(self._app.catalog.occurrences.search, detector, DCNN.name)
        return Query(find, CutOff(MATCH), warnings=hits.unsearched(self._app) if detector.kind is Kind.OBJECT else ())

    def _words(self, part: Part) -> Query:
        mapped = self._mapped(part, view := View.IN_CONTEXT if self._by_video else View.ALONE)
        probe = Probe(messages.vectors([mapped.embedding])[0], view, 1)
        return Query(
            partial(self._app.index.search, probe),
            CutOff(mapped.bar, frozenset(mapped.gist), self._app.calibration.text.tag_allowance),
            lambda margin: round(margin - mapped.bar, 6),
            _among({concept.name for concept in mapped.concepts}),
            lambda margin: chance(margin - mapped.bar, self._app.calibration.text),
            ("The query is longer than the model reads; its end was left out.",) if mapped.truncated else (),
            finds_shots=True,
            pictured=tuple(mapped.pictured),
        )

    def _picture(self, image: bytes, text: Part | None) -> Query:
        """With text, the score is the sum of the two; it is 0 where both are borderline."""
        vector, names = self._embedded(image)
        calibration = self._app.calibration
        text_weight = calibration.pictures.text_weight
        probe, bar, shift = Probe(vector, View.ALONE, background_weight=0), calibration.pictures.threshold, 0.0
        if text:
            mapped = self._mapped(text, View.ALONE)
            vector = vector + text_weight * messages.vectors([mapped.embedding])[0]
            probe, names = Probe(vector, View.ALONE, text_weight), names | {one.name for one in mapped.concepts}
            bar = shift = calibration.pictures.threshold_with_text + text_weight * mapped.bar
        return Query(
            partial(self._app.index.search, probe),
            CutOff(bar),
            lambda score: round(min(score - shift, 1), 6),
            _among(names),
            lambda score: chance((score - bar) / text_weight, calibration.text),
            finds_shots=True,
        )

    def _mapped(self, part: Part, view: View) -> stages_pb2.MapTextResponse:
        ask = stages_pb2.MapTextRequest(keyframes=self._keyframes_searched, in_context=view is View.IN_CONTEXT)
        setattr(ask, part.kind, part.words)
        with self._app.peers.call("mapper") as channel:
            mapped = stages_pb2_grpc.MapperStub(channel).MapText(ask, timeout=_PATIENCE)
        self._require(mapped.model)
        return mapped

    @cached_property
    def _keyframes_searched(self) -> int:
        """The number of keyframes in the scope, counted only as far as it raises the bar."""
        index, model = self._app.index, self._app.settings.model
        if self._scope.runs is None:  # The index's own count would include the rows of runs that do not serve.
            counted, still_decoding = Searchable(self._app.catalog.database).count_keyframes(model, LARGE_LIBRARY)
            return counted + (index.count(still_decoding) if still_decoding else 0)
        runs = list(self._scope.runs)
        counted = index.count(runs[:_COUNTED_FIRST])
        if counted < LARGE_LIBRARY and len(runs) > _COUNTED_FIRST:
            counted += index.count(runs[_COUNTED_FIRST:])
        return counted

    def _embedded(self, image: bytes) -> tuple[Vectors, set[str]]:
        """With the concepts that it shows."""
        limits.at_most(limits.IMAGE, image, "The image", "bytes")
        with self._app.peers.call("dcnn") as channel:
            ask = stages_pb2.EmbedImagesRequest(images=[image])
            embedded = stages_pb2_grpc.DcnnStub(channel).EmbedImages(ask, timeout=_PATIENCE)
        with self._app.peers.call("cascade") as channel:
            score = stages_pb2.ScoreConceptsRequest(embeddings=embedded.embeddings)
            (shown,) = stages_pb2_grpc.CascadeStub(channel).ScoreConcepts(score, timeout=_PATIENCE).results
        self._require(embedded.model)
        return messages.vectors(embedded.embeddings)[0], {concept.name for concept in shown.concepts}

    def _require(self, model: str) -> None:
        if model != self._app.settings.model:
            raise UnavailableError(f"The services have different models: {model} and {self._app.settings.model}.")


def _among(names: set[str]) -> Callable[[float, KeyframeRecord], list[ConceptScore]]:
    return lambda score, entry: [tag for tag in entry.concepts if tag.name in names]
