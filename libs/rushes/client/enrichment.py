"""Holds the client's calls for look-ups and vocabularies."""

from collections.abc import Iterator
from pathlib import Path

from rushes.client.calls import Calls, Name, as_text, pieces
from rushes.connection import Connection
from rushes.v1 import enrichment_pb2 as pb
from rushes.v1.editing_pb2 import Suggestion
from rushes.v1.enrichment_pb2_grpc import EnrichmentStub


class EnrichmentCalls(Calls):
    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self._enrichment = EnrichmentStub(connection.channel)

    def providers(self) -> list[pb.Provider]:
        """Return the vocabularies, and then the outside providers that are on."""
        with self._calling():
            return list(self._enrichment.ListProviders(pb.ListProvidersRequest()).providers)

    def look_up(self, provider: str, query: str, *, language: str = "en", limit: int = 10) -> list[Suggestion]:
        request = pb.LookUpRequest(
            provider=as_text(provider), query=as_text(query), language=as_text(language), limit=limit
        )
        with self._calling():
            return list(self._enrichment.LookUp(request).suggestions)

    def picture(self, suggestion: Suggestion) -> pb.Picture:
        request = pb.GetPictureRequest(provider=suggestion.provider, picture=suggestion.picture)
        with self._calling():
            return self._enrichment.GetPicture(request)

    def load_vocabulary(self, name: str, path: Name) -> pb.Provider:
        """Send a SKOS file, which takes the place of any vocabulary of that name."""
        with Path(path).open("rb") as file, self._calling():

            def parts() -> Iterator[pb.LoadVocabularyRequest]:
                yield pb.LoadVocabularyRequest(name=as_text(name), file_name=as_text(Path(path).name))
                yield from (pb.LoadVocabularyRequest(data=piece) for piece in pieces(file))

            return self._enrichment.LoadVocabulary(parts())

    def delete_vocabulary(self, name: str) -> pb.Provider:
        with self._calling():
            return self._enrichment.DeleteVocabulary(pb.DeleteVocabularyRequest(name=as_text(name)))
