"""The Search calls."""

from collections.abc import Iterator

from grpc import ServicerContext

from rushes.detect.model import MATCH
from rushes.errors import InvalidArgumentError, UnavailableError
from rushes.retrieve.logic import Join
from rushes.store.catalog.records import VideoFilter
from rushes.store.catalog.searchable import Searchable
from rushes.v1 import search_pb2 as pb
from rushes.v1 import search_pb2_grpc
from rushes_services.api import orders, requests
from rushes_services.api.edited import recut
from rushes_services.api.links import find_links
from rushes_services.api.marks import with_marks
from rushes_services.api.objects import find_object, find_reuse
from rushes_services.api.queries import Queries, asked
from rushes_services.api.ranking import CutOff, Field, Query
from rushes_services.runtime import hits, limits, metrics
from rushes_services.runtime.parts import Parts
from rushes_services.runtime.topology import DCNN, PROXY, STAGES

_WATCH_EVERY = 0.5  # seconds
_SEARCHED = [stage.name for stage in STAGES if stage is not PROXY]  # the stages whose results a search may read
_MAX_COUNTED = 1000  # videos


class Search(search_pb2_grpc.SearchServicer):
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._videos = parts.catalog.videos
        for kind in ("text", "image", "concept", "event", "object", "logic", "marks", "links"):
            metrics.QUERY_TIME.labels(kind)

    def Search(self, request: pb.SearchRequest, _: ServicerContext) -> pb.SearchResponse:
        if request.by not in pb.Unit.values():
            raise InvalidArgumentError("A search is by shot, scene or video.")
        limits.at_most(limits.MARKS, request.marks, "The search", "marks")
        words, size, paging = asked(request), limits.page_size(request.page_size, 20), requests.Paging(request)
        wanted = requests.video_filter(request.filter)
        kind = "image" if request.image or not words else "logic" if isinstance(words, Join) else words.kind
        with metrics.QUERY_TIME.labels("marks" if request.marks else kind).time():
            field, end = Field(self._parts.catalog, wanted, request.by), paging.position + size
            queries = Queries(self._parts, request.by, request.sources, field.scope)
            query = queries.understand(words, request.image)
            if request.marks:
                marks = orders.spans(self._parts, orders.labels_of(request.marks, "Mark"))
                query = with_marks(self._parts, query, marks, field, queries.reshaping(query))
            query = queries.widening(recut(self._parts, query) if request.by != pb.UNIT_SCENE else query)
            ranked = field.rank(query.find, CutOff() if request.rank_all else query.cut_off, end + 1)
            page = [(query.shown(score), query.tagged(score, entry)) for score, entry in ranked[paging.position : end]]
            return pb.SearchResponse(
                hits=hits.hits(self._parts, page, wanted.folder),
                next_page_token=paging.token(end) if len(ranked) > end else "",
                warnings=self._warnings(query, field),
            )

    def FindObject(self, request: pb.FindObjectRequest, _: ServicerContext) -> Iterator[pb.FindObjectResponse]:
        return find_object(self._parts, request)

    def FindReuse(self, request: pb.FindReuseRequest, _: ServicerContext) -> Iterator[pb.FindReuseResponse]:
        return find_reuse(self._parts, request)

    def FindLinks(self, request: pb.FindLinksRequest, _: ServicerContext) -> pb.FindLinksResponse:
        with metrics.QUERY_TIME.labels("links").time():
            return find_links(self._parts, request)

    def ListOccurrences(self, request: pb.ListOccurrencesRequest, _: ServicerContext) -> pb.ListOccurrencesResponse:
        catalog, video, paging = self._parts.catalog, self._videos.get(request.video), requests.Paging(request)
        folder = (video.serving or video.run).folders[DCNN.name]
        found = catalog.occurrences.within(folder, [*catalog.events.active(), *catalog.objects.active()], MATCH)
        end = paging.position + limits.page_size(request.page_size, 100)
        return pb.ListOccurrencesResponse(
            occurrences=[hits.occurrence(self._parts, video, by.kind, one) for by, one in found[paging.position : end]],
            next_page_token=paging.token(end) if end < len(found) else "",
        )

    def WatchMatches(self, request: pb.WatchMatchesRequest, context: ServicerContext) -> Iterator[pb.Match]:
        matches = self._parts.catalog.matches
        after = request.after if request.HasField("after") else matches.latest()
        while context.is_active():
            if found := matches.after(after, limits.PAGE):
                yield from hits.matches(self._parts, found)
                after = found[-1].number
            elif request.stop_when_caught_up:
                return
            elif self._parts.stop.wait(_WATCH_EVERY):
                raise UnavailableError(f"The server is stopping. Watch again, after match {after}.")

    def _warnings(self, query: Query, field: Field) -> list[str]:
        warnings = list(dict.fromkeys([*query.warnings, *field.warnings]))
        if lacking := Searchable(self._parts.catalog.database).lacking_results(_SEARCHED, field.scope, _MAX_COUNTED):
            count = f"{len(lacking):,}{' or more' if len(lacking) == _MAX_COUNTED else ''}"
            warnings.append(
                f"{count} of the videos were searched only in part, since a stage has failed or is blocked. "
                "`rushes list --state failed --state blocked` shows them."
            )
        if unseen := self._videos.count_under_other_models(self._parts.settings.model):
            warnings.append(
                f"{unseen:,} of the videos have another model, and were not searched. Run `rushes reindex`."
            )
        elif not self._parts.index.exists() and self._videos.serving_runs(VideoFilter(), 1):
            warnings.append("The search index is missing or empty. `rushes reindex` builds it again, without decoding.")
        return warnings
