"""Answers the Search calls."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import cast

from grpc import ServicerContext

from rushes.errors import InvalidArgumentError, LimitError, NotFoundError, UnavailableError
from rushes.search.links.linker import Linker
from rushes.search.paging import Cursor, RankingCache
from rushes.search.query import Order, Unit
from rushes.search.ranking import sort_key
from rushes.search.searcher import Searcher
from rushes.store.catalog.listing import SortBy
from rushes.store.catalog.search_inputs import LIFETIME_DAYS, MAX_INPUT_BYTES
from rushes.v1 import search_pb2 as pb
from rushes.v1 import search_pb2_grpc
from rushes_services.api import requests
from rushes_services.api.annotations import page_of_annotations
from rushes_services.api.listing import page_of_videos
from rushes_services.api.scopes import scope_for, visible_video
from rushes_services.api.search.backend import backend_for
from rushes_services.api.search.coverage import coverage_warnings, index_warnings
from rushes_services.api.search.digests import StoredDigests
from rushes_services.api.search.facets import facets_of_videos, ready_facets
from rushes_services.api.search.framing import framing_filter
from rushes_services.api.search.records import find_records
from rushes_services.api.search.requests import METRIC_KINDS, UNITS, has_subject, metric_kind, order, search_request
from rushes_services.peers import objects
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.masters import check_has_media
from rushes_services.pipeline.results import DETECTOR_TRACKS, Detected
from rushes_services.platform import limits, metrics
from rushes_services.platform.callers import Role, caller, check_still_wanted, signature
from rushes_services.wire import facets, hits, messages, rights

_WATCH_INTERVAL_SECONDS = 0.5
_MAX_LINKS = 100


class Search(search_pb2_grpc.SearchServicer):
    def __init__(self, app: AppContext) -> None:
        self._app = app
        self._searchable = app.catalog.searchable
        self._rankings = RankingCache()
        self._digests = StoredDigests(app.blobs)
        for kind in METRIC_KINDS:
            metrics.QUERY_TIME.labels(kind)

    def Search(self, request: pb.SearchRequest, _: ServicerContext) -> pb.SearchResponse:
        if request.tags and not has_subject(request):
            raise InvalidArgumentError("A tag only narrows a search. Give words too, or search for it as a concept.")
        if request.filter.ByteSize() and not has_subject(request):
            return self._search_by_filter(request)
        search, warnings = search_request(self._app, request)
        size = limits.page_size(request.page_size, 20)
        paging = requests.Paging(request)
        wanted = requests.video_filter(self._app, request.filter)
        with metrics.QUERY_TIME.labels(metric_kind(search)).time():
            warnings += ready_facets(self._app, request)
            scope = scope_for(self._app, wanted, search.unit, may_be_unlisted=not request.marks)
            scope = replace(scope, framing=framing_filter(request))
            searcher = Searcher(backend_for(self._app), self._rankings)
            cursor = Cursor.at(paging.position, paging.bookmark, self._digests)
            is_counted = request.with_facets and not request.page_token
            page = searcher.search(search, scope, size, cursor, facets_under=wanted.folder if is_counted else None)
            token = paging.token(page.next.position, page.next.bookmark(self._digests)) if page.next else ""
            records, record_count = (
                ([], 0) if request.page_token else find_records(self._app, search, wanted, scope, size)
            )
            return pb.SearchResponse(
                records=records,
                record_count=record_count,
                hits=hits.hits(self._app, page.hits, scope, wanted.folder, page.other_uses),
                next_page_token=token,
                facets=facets.counts(page.facets, wanted) if page.facets else None,
                warnings=[*warnings, *page.warnings, *coverage_warnings(self._app, scope)],
            )

    def _search_by_filter(self, request: pb.SearchRequest) -> pb.SearchResponse:
        if request.marks:
            raise InvalidArgumentError("Marks need something to rank. Search for some words or a picture too.")
        wanted = replace(requests.video_filter(self._app, request.filter), searchable=True)
        descending = order(request) is not Order.OLDEST
        with metrics.QUERY_TIME.labels("filter").time():
            warnings = ready_facets(self._app, request)
            page, token = page_of_videos(
                self._app,
                wanted,
                requests.Paging(request),
                limits.page_size(request.page_size, 20),
                lambda video: hits.whole_video(self._app, video, wanted.folder),
                sort_by=SortBy.DATE,
                descending=descending,
            )
            rights.add_to_hits(self._app, page, scope_for(self._app))
            response = pb.SearchResponse(hits=page, next_page_token=token, warnings=warnings)
            if request.with_facets and not request.page_token:
                counted = facets_of_videos(self._app, wanted, descending=descending)
                response.facets.CopyFrom(facets.counts(counted, wanted, of_videos=True))
        return response

    def SaveSearchInput(self, request: pb.SaveSearchInputRequest, _: ServicerContext) -> pb.SaveSearchInputResponse:
        limits.at_most(limits.MARKS, request.input.marks, "The search", "marks")
        data = request.input.SerializeToString(deterministic=True)
        if not data:
            raise InvalidArgumentError("There is nothing to save. Give a picture or some marks.")
        if len(data) > MAX_INPUT_BYTES:
            raise LimitError(f"A search's saved picture and marks may have {MAX_INPUT_BYTES // 1024} KiB. Shrink it.")
        digest, expires = self._app.catalog.search_inputs.save(data)
        return pb.SaveSearchInputResponse(id=digest, expire_time=messages.timestamp(expires))

    def GetSearchInput(self, request: pb.GetSearchInputRequest, _: ServicerContext) -> pb.SearchInput:
        data = self._app.catalog.search_inputs.find(request.id) if request.id.isalnum() else None
        if data is None:
            raise NotFoundError(
                f"This search's picture or marks are gone: they are kept for {LIFETIME_DAYS} days at most. "
                "Give them again, or search without them."
            )
        return pb.SearchInput.FromString(data)

    def FindLinks(self, request: pb.FindLinksRequest, _: ServicerContext) -> pb.FindLinksResponse:
        if not 0 <= request.limit <= _MAX_LINKS or request.by not in pb.Unit.values():
            raise InvalidArgumentError(f"Ask for 1 to {_MAX_LINKS} links, by story, scene, shot or video.")
        unit = UNITS.get(request.by)
        wanted = requests.video_filter(self._app, request.filter)
        start, end = (getattr(request, edge) if request.HasField(edge) else None for edge in ("start", "end"))
        with metrics.QUERY_TIME.labels("links").time():
            scope = scope_for(self._app, wanted, unit or Unit.SCENE)
            video = visible_video(self._app, request.video)
            check_has_media(video)
            run = video.serving
            if not (run and run.info and video.is_searchable_with(self._app.settings.model)):
                raise InvalidArgumentError("The video is not indexed with this model yet. Wait, or reindex it.")
            linker = Linker(backend_for(self._app), run.id, run.info.duration, scope, unit)
            links = linker.links(linker.anchor(start, end), request.limit or 10, context=not request.without_context)
            return pb.FindLinksResponse(
                links=hits.links(self._app, links, scope, wanted.folder),
                warnings=[*linker.warnings(), *index_warnings(self._app, scope)],
            )

    def FindObject(self, request: pb.FindObjectRequest, context: ServicerContext) -> Iterator[pb.FindObjectResponse]:
        wanted = requests.video_filter(self._app, request.filter)
        limit = limits.page_size(request.limit, 100)
        with metrics.QUERY_TIME.labels("object").time():
            scope = scope_for(self._app, wanted)
            appearances = objects.appearances(
                self._app,
                request.views,
                self._searchable.serving_runs(scope),
                limit,
                partial(check_still_wanted, context),
                min_duration=scope.min_length,
                max_duration=scope.max_length,
            )
            scored = [(seen.hit.score, hits.segment_hit(seen.run_id, seen.hit)) for seen in appearances]
        for warning in hits.unsearched(self._app, scope.unfiltered()):
            yield pb.FindObjectResponse(warning=warning)
        for hit in hits.hits(self._app, sorted(scored, key=sort_key)[:limit], scope, wanted.folder):
            yield pb.FindObjectResponse(hit=hit)

    def FindReuse(self, request: pb.FindReuseRequest, context: ServicerContext) -> Iterator[pb.FindReuseResponse]:
        scope = scope_for(self._app)
        video = visible_video(self._app, request.video)
        check_has_media(video)
        if not video.serving:
            raise InvalidArgumentError(f"{request.video} is not indexed yet: it is {video.run.state}.")
        for warning in hits.unsearched(self._app, scope):
            yield pb.FindReuseResponse(warning=warning)
        runs = self._searchable.serving_runs(scope)
        for found in objects.reuse(self._app, video.id, runs, partial(check_still_wanted, context)):
            rights.add_to_hits(self._app, [found.reuse.hit] if found.HasField("reuse") else [], scope)
            yield found

    def ListOccurrences(self, request: pb.ListOccurrencesRequest, _: ServicerContext) -> pb.ListOccurrencesResponse:
        video = visible_video(self._app, request.video)
        paging = requests.Paging(request)
        size = limits.page_size(request.page_size, 100)
        page, token = page_of_annotations(self._app, video.serving or video.run, DETECTOR_TRACKS.values(), paging, size)
        detected = [cast(Detected, annotation) for _, annotation in page]
        occurrences = [hits.occurrence(self._app, video, each.kind, each.occurrence) for each in detected]
        return pb.ListOccurrencesResponse(occurrences=occurrences, next_page_token=token)

    def WatchMatches(self, request: pb.WatchMatchesRequest, context: ServicerContext) -> Iterator[pb.Match]:
        matches = self._app.catalog.matches
        after = request.after if request.HasField("after") else matches.latest()
        owner = None if caller.get() >= Role.ADMIN else signature.get().account
        while context.is_active():
            if batch := matches.after(after, limits.PAGE, owner):
                yield from hits.matches(self._app, batch, scope_for(self._app))
                after = batch[-1].number
            elif request.stop_when_caught_up:
                return
            elif self._app.stop.wait(_WATCH_INTERVAL_SECONDS):
                raise UnavailableError(f"The server is stopping. Watch again, after match {after}.")
