"""Chooses the retrievers for what can be seen: a description, a photo, a concept, an event or an object."""

from collections.abc import Callable, Sequence
from functools import cache

from rushes.concepts.mapping import TextMapping
from rushes.errors import ModelError, NotFoundError
from rushes.search.backend import Backend
from rushes.search.query import Picture
from rushes.search.retrievers import (
    ConceptRetriever,
    EventRetriever,
    ListRetriever,
    PictureRetriever,
    Retriever,
    TextRetriever,
    UnionRetriever,
)
from rushes.types.detectors import Detector, Kind
from rushes.types.search import SearchScope, View


class VisualPlanner:
    """Serves one request. While a library moves to another encoder, it searches each video with the one that it has.

    Vectors of two encoders cannot be compared, but the probabilities of their hits can.
    """

    def __init__(self, backend: Backend, scope: SearchScope) -> None:
        self._backend = backend
        self._scope = scope
        self._encoders = {each.model: each.encoders for each in backend.with_earlier}
        self._map = cache(self._map_afresh)

    def mapping(self, text: str, view: View) -> TextMapping:
        """Return a text as the library's present encoder reads it."""
        return self._map(self._backend.model, text, view)

    def described(self, text: str, view: View) -> Retriever:
        return self._with_each_encoder(lambda backend: self._described(backend, text, view))

    def like_photo(self, photo: Picture) -> Retriever:
        def retriever(backend: Backend) -> Retriever:
            text = self._map(backend.model, photo.text.words, View.ALONE) if photo.text else None
            return PictureRetriever(backend, photo.image, text)

        return self._with_each_encoder(retriever)

    def concept(self, name: str, view: View) -> Retriever:
        if trained := self._backend.detectors.trained_name(name):
            detector = self.trained(trained, [Kind.CONCEPT])
            return self.detected(detector, trained, view) if detector else self.described(trained, view)
        return self._with_each_encoder(lambda backend: TextRetriever(backend, backend.encoders.map_concept(name), view))

    def event_or_object(self, kind: Kind, name: str, view: View) -> Retriever:
        if active := self._backend.detectors.active(kind, name):
            return self.detected(active[0], name, view)
        if kind is Kind.OBJECT:
            raise NotFoundError(f"There is no object {name!r}. Check its name, or save one from a picture.")
        if not self._backend.detectors.exists(kind, name):
            raise NotFoundError(f"There is no event {name!r}. Check its name, or make one from words or examples.")
        return self.described(name, view)  # With no version serving, its name is all that there is.

    def trained(self, name: str, kinds: Sequence[Kind]) -> Detector | None:
        """Return the detector of this name that was trained on examples, if one serves."""
        detectors = (detector for kind in kinds for detector in self._backend.detectors.active(kind, name))
        return next((detector for detector in detectors if detector.summary.positives), None)

    def detected(self, detector: Detector, name: str, view: View) -> Retriever:
        """Return a detector's hits. Videos of another encoder than its own are searched for its name."""
        if detector.kind is Kind.OBJECT:  # Keypoints need no encoder.
            return self._hits_of(detector)

        def retriever(backend: Backend) -> Retriever:
            if backend.model == detector.encoder:
                return self._hits_of(detector)
            by_name = self._described(backend, name, view)
            if backend is self._backend:
                by_name.warnings = (
                    f"{detector.summary.name} was made for another model, so only its name was used in the videos "
                    "that have this one. Make it again.",
                )
            return by_name

        return self._with_each_encoder(retriever)

    def _hits_of(self, detector: Detector) -> Retriever:
        retriever = (ConceptRetriever if detector.kind is Kind.CONCEPT else EventRetriever)(self._backend, detector)
        retriever.warnings = self._backend.detectors.warnings(detector, self._scope.unfiltered())
        return retriever

    def _described(self, backend: Backend, text: str, view: View) -> Retriever:
        return TextRetriever(backend, self._map(backend.model, text, view), view)

    def _map_afresh(self, model: str, text: str, view: View) -> TextMapping:
        return self._encoders[model].map_text(text, in_context=view is View.IN_CONTEXT)

    def _with_each_encoder(self, retriever_for: Callable[[Backend], Retriever]) -> Retriever:
        retriever = retriever_for(self._backend)
        for backend in self._backend.earlier:
            try:
                earlier = retriever_for(backend)
            except ModelError as error:
                unseen = f"The pictures of the videos that have an earlier model were not searched. {error}"
                earlier = ListRetriever([], [unseen])
            retriever = UnionRetriever(retriever, earlier)
        return retriever
