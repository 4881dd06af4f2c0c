"""The Search calls."""

from collections.abc import Iterator

from grpc import ServicerContext

from rushes.detect.model import MATCH
from rushes.errors import InvalidArgumentError, UnavailableError
from rushes.search.parser import Join
from rushes.store.catalog.records import VideoFilter
from rushes.store.catalog.searchable import Searchable
from rushes.v1 import search_pb2 as pb
from rushes.v1 import search_pb2_grpc
from rushes_services.api import requests
from rushes_services.api.editing.edited import recut
from rushes_services.api.links import find_links
from rushes_services.api.marks import with_marks
from rushes_services.api.objects import find_object, find_reuse
from rushes_services.api.queries import Queries, asked
from rushes_services.api.ranking import CutOff, Field, Query
from rushes_services.api.training import specs
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.stages import DCNN, PROXY, STAGES
from rushes_services.platform import limits, metrics
from rushes_services.wire import hits

_WATCH_EVERY = 0.5  # seconds
_SEARCHED = [stage.name for stage in STAGES if stage is not PROXY]  # the stages whose results a search may read
_MAX_COUNTED = 1000  # videos


class Search(search_pb2_grpc.SearchServicer):
    def __init__(self, app: AppContext) -> None:
        self._app = app
        self._videos = app.catalog.videos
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
            field, end = Field(self._app.catalog, wanted, request.by), paging.position + size
            queries = Queries(self._app, request.by, request.sources, field.scope)
            query = queries.understand(words, request.image)
            if request.marks:
                marks = specs.spans(self._app, specs.labels_of(request.marks, "Mark"))
                query = with_marks(self._app, query, marks, field, queries.reshaping(query))
            query = queries.widening(recut(self._app, query) if request.by != pb.UNIT_SCENE else query)
            ranked = field.rank(query.find, CutOff() if request.rank_all else query.cut_off, end + 1)
            page = [(query.shown(score), query.tagged(score, entry)) for score, entry in ranked[paging.position : end]]
            return pb.SearchResponse(
                hits=hits.hits(self._app, page, wanted.folder),
                next_page_token=paging.token(end) if len(ranked) > end else "",
                warnings=self._warnings(query, field),
            )

    def FindObject(self, request: pb.FindObjectRequest, _: ServicerContext) -> Iterator[pb.FindObjectResponse]:
        return find_object(self._app, request)

    def FindReuse(self, request: pb.FindReuseRequest, _: ServicerContext) -> Iterator[pb.FindReuseResponse]:
        return find_reuse(self._app, request)

    def FindLinks(self, request: pb.FindLinksRequest, _: ServicerContext) -> pb.FindLinksResponse:
        with metrics.QUERY_TIME.labels("links").time():
            return find_links(self._app, request)

    def ListOccurrences(self, request: pb.ListOccurrencesRequest, _: ServicerContext) -> pb.ListOccurrencesResponse:
        catalog, video, paging = self._app.catalog, self._videos.get(request.video), requests.Paging(request)
        folder = (video.serving or video.run).folders[DCNN.name]
        found = catalog.occurrences.within(folder, [*catalog.events.active(), *catalog.objects.active()], MATCH)
        end = paging.position + limits.page_size(request.page_size, 100)
        return pb.ListOccurrencesResponse(
            occurrences=[hits.occurrence(self._app, video, by.kind, one) for by, one in found[paging.position : end]],
            next_page_token=paging.token(end) if end < len(found) else "",
        )

    def WatchMatches(self, request: pb.WatchMatchesRequest, context: ServicerContext) -> Iterator[pb.Match]:
        matches = self._app.catalog.matches
        after = request.after if request.HasField("after") else matches.latest()
        while context.is_active():
            if found := matches.after(after, limits.PAGE):
                yield from hits.matches(self._app, found)
                after = found[-1].number
            elif request.stop_when_caught_up:
                return
            elif self._app.stop.wait(_WATCH_EVERY):
                raise UnavailableError(f"The server is stopping. Watch again, after match {after}.")

    def _warnings(self, query: Query, field: Field) -> list[str]:
        warnings = list(dict.fromkeys([*query.warnings, *field.warnings]))
        if lacking := Searchable(self._app.catalog.database).lacking_results(_SEARCHED, field.scope, _MAX_COUNTED):
            count = f"{len(lacking):,}{' or more' if len(lacking) == _MAX_COUNTED else ''}"
            warnings.append(
                f"{count} of the videos were searched only in part, since a stage has failed or is blocked. "
                "`rushes list --state failed --state blocked` shows them."
            )
        if unseen := self._videos.count_under_other_models(self._app.settings.model):
            warnings.append(
                f"{unseen:,} of the videos have another model, and were not searched. Run `rushes reindex`."
            )
        elif not self._app.index.exists() and self._videos.serving_runs(VideoFilter(), 1):
            warnings.append("The search index is missing or empty. `rushes reindex` builds it again, without decoding.")
        return warnings
