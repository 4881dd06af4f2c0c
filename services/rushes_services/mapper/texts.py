"""Maps texts and concepts with one encoder."""

from collections.abc import Callable
from functools import lru_cache

from rushes.errors import InvalidArgumentError
from rushes.features.checkpoint import Checkpoint
from rushes.features.encoders import TextEncoder
from rushes.features.registry import EncoderSpec
from rushes.types.arrays import Vectors
from rushes.v1 import stages_pb2
from rushes_services.mapper.concept_maps import ConceptMaps
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.service import Lazy
from rushes_services.platform import limits
from rushes_services.wire import messages


class TextMapper:
    def __init__(self, app: AppContext, spec: EncoderSpec, checkpoint: Callable[[], Checkpoint]) -> None:
        self._spec = spec
        self._encoder = Lazy(lambda: TextEncoder(checkpoint(), app.settings.device))
        self._embed_prepared = lru_cache(maxsize=1024)(lambda text: self._encoder().encode([text])[0])
        self.maps = ConceptMaps(app, checkpoint, self._encoder)

    def map(self, request: stages_pb2.MapTextRequest) -> stages_pb2.MapTextResponse:
        typed = request.text or request.concept
        limits.at_most(limits.QUERY, typed, "The query")
        text = self._spec.preprocessing.text(typed)
        if not any(character.isalnum() or not character.isascii() for character in text):
            raise InvalidArgumentError("The query has no words. Say what the picture shows.")
        if request.text:
            concepts = self.maps.current(wait=False)
            mapping = concepts.map_text(text, self.embed, in_context=request.in_context)
            names = concepts.names(typed, mapping.kind, self.embed, self._encoder().is_usually_capitalised)
        else:
            concepts = self.maps.current()
            mapping = concepts.map_concept(concepts.vocabulary.get(typed))
            names = ()
        return stages_pb2.MapTextResponse(
            embedding=messages.embedding(mapping.vector),
            concepts=messages.scores(mapping.concepts),
            model=self._spec.name,
            truncated=bool(request.text) and not self._encoder().fits(text),
            bar=mapping.threshold,
            kind=mapping.kind,
            names=[stages_pb2.QueryName(text=name.text, rest=name.rest, is_person=name.is_person) for name in names],
        )

    def embed(self, text: str) -> Vectors:
        """Return a text's embedding. The latest are kept, for later pages and for a name that is all of its query."""
        vector: Vectors = self._embed_prepared(self._spec.preprocessing.text(text))
        return vector
