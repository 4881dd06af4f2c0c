"""Answers the calls that load vocabularies, and look names up in them and in outside providers."""

from collections.abc import Iterator
from itertools import chain

from grpc import ServicerContext

from rushes.enrich import skos
from rushes.enrich.results import Result, entry_result
from rushes.errors import InvalidArgumentError, LimitError, NotFoundError, UnavailableError
from rushes.filenames.subtitles import language_tag
from rushes.store.catalog.vocabularies import Vocabulary
from rushes.types.vocabulary import Entry
from rushes.v1 import enrichment_pb2 as pb
from rushes.v1 import enrichment_pb2_grpc
from rushes.v1.editing_pb2 import Suggestion
from rushes_services.api.providers import Providers
from rushes_services.api.training.specs import checked_name
from rushes_services.pipeline.context import AppContext
from rushes_services.platform import limits, metrics
from rushes_services.platform.callers import check_still_wanted

_VOCABULARY = "vocabulary:"
_MAX_SUGGESTIONS = 50


class Enrichment(enrichment_pb2_grpc.EnrichmentServicer):
    def __init__(self, app: AppContext, outside: Providers) -> None:
        self._vocabularies, self._outside = app.catalog.vocabularies, outside
        for kind in ("vocabulary", *outside.on):
            for outcome in ("found", "incomplete", "nothing", "unavailable", "busy"):
                metrics.LOOKUPS.labels(kind, outcome)

    def ListProviders(self, request: pb.ListProvidersRequest, _: ServicerContext) -> pb.ListProvidersResponse:
        outside = [
            pb.Provider(id=key, name=provider.name, finds=provider.finds) for key, provider in self._outside.on.items()
        ]
        return pb.ListProvidersResponse(providers=[*map(_provider, self._vocabularies.all()), *outside])

    def LookUp(self, request: pb.LookUpRequest, _: ServicerContext) -> pb.LookUpResponse:
        _check_id(request.provider)
        limits.at_most(limits.QUERY, request.query, "The query")
        limits.at_most(limits.NAME, request.language, "The language")
        if not (query := " ".join(request.query.split())):
            raise InvalidArgumentError("The query is empty. Give a name, or the start of one.")
        if not (language := language_tag(request.language or "en")):
            raise InvalidArgumentError(f"{request.language!r} names no language. Give a tag such as de or en-GB.")
        if not 0 <= request.limit <= _MAX_SUGGESTIONS:
            raise InvalidArgumentError(f"limit is {request.limit:,}; it must be from 1 to {_MAX_SUGGESTIONS}.")
        kind = request.provider.partition(":")[0]
        try:
            provider, results = self._ask(request.provider, query, language, request.limit or 10)
        except (UnavailableError, LimitError) as error:
            metrics.LOOKUPS.labels(kind, "busy" if isinstance(error, LimitError) else "unavailable").inc()
            raise
        metrics.LOOKUPS.labels(kind, _outcome(results)).inc()
        return pb.LookUpResponse(
            suggestions=[_suggestion(result, provider, query, rank) for rank, result in enumerate(results, 1)]
        )

    def GetPicture(self, request: pb.GetPictureRequest, _: ServicerContext) -> pb.Picture:
        _check_id(request.provider)
        if request.provider.startswith(_VOCABULARY):
            raise NotFoundError("A vocabulary's entries have no pictures.")
        with self._outside.asking(request.provider) as provider:
            picture = provider.picture(request.picture)
        return pb.Picture(media_type=picture.media_type, data=picture.data)

    def LoadVocabulary(
        self, request_iterator: Iterator[pb.LoadVocabularyRequest], context: ServicerContext
    ) -> pb.Provider:
        first = next(request_iterator, pb.LoadVocabularyRequest())
        name = checked_name(first.name, "vocabulary")
        limits.at_most(1024, first.file_name, "The file's name")
        pieces = (part.data for part in chain([first], request_iterator))

        def entries() -> Iterator[Entry]:
            for entry in skos.entries(pieces, first.file_name or "The file"):
                # A stream that is broken off can look like one that has ended.
                check_still_wanted(context)
                yield entry

        return _provider(self._vocabularies.replace(name, entries()))

    def DeleteVocabulary(self, request: pb.DeleteVocabularyRequest, _: ServicerContext) -> pb.Provider:
        limits.at_most(limits.NAME, request.name, "The name")
        if removed := self._vocabularies.remove(request.name):
            return _provider(removed)
        raise _no_vocabulary(request.name)

    def _ask(self, provider: str, query: str, language: str, limit: int) -> tuple[str, list[Result]]:
        """Return the provider's id as it is listed, and its results."""
        if not provider.startswith(_VOCABULARY):
            with self._outside.asking(provider) as outside:
                return provider, outside.look_up(query, language, limit)
        typed = provider.removeprefix(_VOCABULARY)
        answer = self._vocabularies.look_up(typed, query, limit)
        if not answer:
            raise _no_vocabulary(typed)
        name, entries = answer
        return _VOCABULARY + name, [entry_result(entry, name, language) for entry in entries]


def _outcome(results: list[Result]) -> str:
    if any(result.warning for result in results):
        return "incomplete"
    return "found" if results else "nothing"


def _check_id(provider: str) -> None:
    limits.at_most(len(_VOCABULARY) + limits.NAME, provider, "The provider")


def _no_vocabulary(name: str) -> NotFoundError:
    return NotFoundError(f"There is no vocabulary {name!r}. It may have been removed.")


def _provider(vocabulary: Vocabulary) -> pb.Provider:
    name = vocabulary.name
    return pb.Provider(id=_VOCABULARY + name, name=name, finds="entities", entries=vocabulary.entries)


def _suggestion(result: Result, provider: str, query: str, rank: int) -> Suggestion:
    return Suggestion(
        provider=provider,
        source=result.source,
        title=result.title,
        description=result.description,
        uri=result.uri,
        picture=result.picture,
        credit=result.credit,
        facts=[Suggestion.Fact(key=key, value=value) for key, value in result.facts],
        query=query,
        rank=rank,
        warning=result.warning,
    )
