"""The calls that look for the very same object, or the very same footage."""

from collections.abc import Iterator
from dataclasses import replace

from rushes.errors import InvalidArgumentError
from rushes.store.catalog.searchable import ALL_RUNS
from rushes.v1 import search_pb2 as pb
from rushes.v1 import stages_pb2, stages_pb2_grpc
from rushes_services.api import requests
from rushes_services.api.ranking import in_order
from rushes_services.peers import objects
from rushes_services.pipeline.context import AppContext
from rushes_services.platform import limits, metrics
from rushes_services.wire import hits


def find_object(app: AppContext, request: pb.FindObjectRequest) -> Iterator[pb.FindObjectResponse]:
    wanted, limit = requests.video_filter(request.filter), limits.page_size(request.limit, 100)
    with metrics.QUERY_TIME.labels("object").time():
        unbounded = replace(wanted, min_duration=None, max_duration=None)
        runs = app.catalog.videos.serving_runs(unbounded, ALL_RUNS)
        found = objects.appearances(
            app, request.views, runs, limit, min_duration=wanted.min_duration, max_duration=wanted.max_duration
        )
        rows = [(one.hit.score, hits.moment(one.run_id, one.hit)) for one in found]
        ranked = sorted(rows, key=in_order)[:limit]
    yield from (pb.FindObjectResponse(warning=warning) for warning in hits.unsearched(app))
    yield from (pb.FindObjectResponse(hit=hit) for hit in hits.hits(app, ranked, wanted.folder))


def find_reuse(app: AppContext, request: pb.FindReuseRequest) -> Iterator[pb.FindReuseResponse]:
    video = app.catalog.videos.get(request.video)
    if not video.serving:
        raise InvalidArgumentError(f"{request.video} is not indexed yet: it is {video.run.state}. See `rushes list`.")
    yield from (pb.FindReuseResponse(warning=warning) for warning in hits.unsearched(app))
    with app.peers.call("handcrafted") as channel:
        stream = stages_pb2_grpc.HandcraftedStub(channel).MatchFootage(
            stages_pb2.MatchFootageRequest(video_id=video.id)
        )
        try:
            yield from stream
        finally:
            stream.cancel()
