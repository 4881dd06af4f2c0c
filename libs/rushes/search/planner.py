"""Turns a query tree into the retriever that answers it."""

from collections.abc import Sequence
from functools import cached_property, partial

from rushes.concepts.mapping import TextMapping
from rushes.concepts.margins import LARGE_LIBRARY
from rushes.errors import InvalidArgumentError, NotFoundError
from rushes.search.backend import Backend
from rushes.search.framing import FramedRetriever, FramingFilterRetriever, LabelRetriever
from rushes.search.framing_words import framing_words
from rushes.search.fusion import FusedRetriever
from rushes.search.joins import Joiner
from rushes.search.narrowing import person_retriever
from rushes.search.query import Join, Leaf, Picture, SearchRequest, Unit
from rushes.search.retrievers import (
    ConceptRetriever,
    EventRetriever,
    ListRetriever,
    PictureRetriever,
    Retriever,
    TextRetriever,
)
from rushes.search.scoring import SimilarityScoring, Threshold
from rushes.search.shaping import EditedShots, Scenes, ShapedRetriever
from rushes.types.detectors import Detector, Kind
from rushes.types.hits import METADATA, PICTURE
from rushes.types.search import SearchScope, View
from rushes.words.matching import WordQuery


class Planner:
    """Chooses the retrievers for one request."""

    def __init__(self, backend: Backend, request: SearchRequest, scope: SearchScope) -> None:
        usual = (PICTURE, *backend.word_sources, METADATA)
        known = (*usual, *backend.sources_on_request)
        if unknown := set(request.sources) - set(known):
            raise InvalidArgumentError(f"{min(unknown)[:40]!r} is not a source. Choose from {', '.join(known)}.")
        self._backend = backend
        self._request = request
        self._scope = scope
        self._sources = request.sources or usual
        self.shots = EditedShots(backend.catalog, scope.unfiltered())  # A mark need not pass the filter.
        self.shaper = Scenes(backend.catalog, scope, self.shots) if request.unit is Unit.SCENE else self.shots

    def retriever(self) -> Retriever:
        """Return the retriever for the whole query."""
        retriever = self._for_query()
        if self._scope.framing:
            return FramingFilterRetriever(retriever, self._backend.framing, self._scope)
        return retriever

    def _for_query(self) -> Retriever:
        by_video = self._request.unit is Unit.VIDEO
        match self._request.query:
            case Picture(image, text):
                return PictureRetriever(self._backend, image, self._map(text.words, View.ALONE) if text else None)
            case Join() as tree:
                return Joiner(self._for_joined_leaf, by_video=by_video).join(tree, self._scope)
            case Leaf() as leaf:
                return self._for_leaf(leaf, View.IN_CONTEXT if by_video else View.ALONE)

    def _for_joined_leaf(self, leaf: Leaf) -> Retriever:
        return ShapedRetriever(self._for_leaf(leaf, View.ALONE), self.shaper)

    def _for_leaf(self, leaf: Leaf, view: View) -> Retriever:
        match leaf.kind:
            case "text":
                return self._for_text(leaf.words, view)
            case "framing":
                return LabelRetriever(self._backend.framing)
            case "concept":
                return self._for_concept(leaf.words, view)
            case "person":
                return person_retriever(self._backend, leaf.words, self._scope)
            case "event" | "object":
                return self._for_event_or_object(Kind(leaf.kind), leaf.words, view)

    def _for_text(self, text: str, view: View) -> Retriever:
        """Look for text both in the pictures and among the words, as far as the sources and its quotes allow."""
        word_query = WordQuery.of(text)
        kinds = Kind.CONCEPT, Kind.EVENT
        if not word_query.terms:
            return self._trained_or_described(text, kinds, view)
        is_all_quoted = sum(map(len, word_query.phrases)) >= len(word_query.terms)
        if is_all_quoted or PICTURE not in self._sources:
            scoring = SimilarityScoring(threshold=Threshold(0), calibration=self._backend.calibration.text)
            pictures: Retriever = ListRetriever((), scoring)
            pictures.pictured = ()
        else:
            pictures = ShapedRetriever(self._trained_or_described(text, kinds, view), self.shots)
        return FusedRetriever(self._backend, pictures, word_query, self._sources)

    def _for_concept(self, name: str, view: View) -> Retriever:
        if trained := self._backend.detectors.trained_name(name):
            return self._trained_or_described(trained, [Kind.CONCEPT], view)
        return TextRetriever(self._backend, self._backend.encoders.map_concept(name), view)

    def _for_event_or_object(self, kind: Kind, name: str, view: View) -> Retriever:
        if active := self._backend.detectors.active(kind, name):
            return self._for_detector(active[0], name, view)
        if kind is Kind.OBJECT:
            raise NotFoundError(f"There is no object {name!r}. Check its name, or save one from a picture.")
        if not self._backend.detectors.exists(kind, name):
            raise NotFoundError(f"There is no event {name!r}. Check its name, or make one from words or examples.")
        return self._described(name, view)  # With no version serving, its name is all that there is.

    def _trained_or_described(self, text: str, kinds: Sequence[Kind], view: View) -> Retriever:
        """Answer text that is the name of a detector trained on examples with that detector."""
        for kind in kinds:
            for detector in self._backend.detectors.active(kind, text):
                if detector.summary.positives:
                    return self._for_detector(detector, text, view)
        if words := framing_words(text):
            pictures, near_misses = partial(self._described, view=view), self._request.rank_all
            return FramedRetriever(self._backend.framing, words, pictures, self._scope, near_misses=near_misses)
        return self._described(text, view)

    def _for_detector(self, detector: Detector, name: str, view: View) -> Retriever:
        if detector.kind is not Kind.OBJECT and detector.encoder != self._backend.model:
            retriever = self._described(name, view)
            stale = f"{detector.summary.name} was made for another model, so only its name was used. Make it again."
            retriever.warnings = (stale,)
            return retriever
        retriever = (ConceptRetriever if detector.kind is Kind.CONCEPT else EventRetriever)(self._backend, detector)
        retriever.warnings = self._backend.detectors.warnings(detector, self._scope.unfiltered())
        return retriever

    def _described(self, text: str, view: View) -> Retriever:
        return TextRetriever(self._backend, self._map(text, view), view)

    def _map(self, text: str, view: View) -> TextMapping:
        return self._backend.encoders.map_text(text, self._keyframes, in_context=view is View.IN_CONTEXT)

    @cached_property
    def _keyframes(self) -> int:
        """Count the keyframes in the scope, but only as far as their number raises a text's threshold."""
        return self._backend.index.count_keyframes(self._scope, LARGE_LIBRARY)
