"""The Search call."""

from grpc import ServicerContext

from rushes.errors import InvalidArgumentError
from rushes.store.catalog.records import Video, VideoFilter
from rushes.store.lance import Entry
from rushes.v1 import search_pb2 as pb
from rushes.v1 import search_pb2_grpc, video_pb2
from rushes_services.api import requests
from rushes_services.api.queries import Query, understand
from rushes_services.api.ranking import CutOff, rank
from rushes_services.runtime import limits, messages, metrics
from rushes_services.runtime.parts import Parts


class Search(search_pb2_grpc.SearchServicer):
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._videos = parts.catalog.videos
        for kind in ("text", "image", "concept"):
            metrics.QUERY_TIME.labels(kind)

    def Search(self, request: pb.SearchRequest, _: ServicerContext) -> pb.SearchResponse:
        kind = request.WhichOneof("query")
        if kind is None or request.by not in pb.Unit.values():
            raise InvalidArgumentError("A search needs one of text, image and concept, and is by shot or by video.")
        size, paging = limits.page_size(request.page_size, 20), requests.Paging(request)
        wanted, by_video = requests.video_filter(request.filter), request.by == pb.UNIT_VIDEO
        with metrics.QUERY_TIME.labels(kind).time():
            query, end = understand(self._parts, request), paging.position + size
            cut_off = CutOff() if request.rank_all else query.cut_off
            ranked = rank(query.find, self._videos, wanted, cut_off, by_video=by_video, count=end + 1)
            page = ranked[paging.position : end]
            videos = {video.id: video for video in self._videos.get_many(list({e.video_id for _, e in page}))}
            return pb.SearchResponse(
                hits=[
                    self._hit(query, score, e, videos[e.video_id], wanted) for score, e in page if e.video_id in videos
                ],
                next_page_token=paging.token(end) if len(ranked) > end else "",
                warnings=self._warnings(query),
            )

    def _hit(self, query: Query, score: float, entry: Entry, video: Video, wanted: VideoFilter) -> pb.Hit:
        return pb.Hit(
            video_id=video.id,
            path=video.path_in(wanted.folder),
            title=video.metadata.title,
            house_id=video.metadata.house_id,
            start=entry.start,
            end=entry.end,
            timecode=entry.start_timecode,
            score=query.shown(score),
            keyframe=video_pb2.Keyframe(
                name=entry.keyframe,
                time=entry.time,
                timecode=entry.timecode,
                path=self._parts.blobs.locate(entry.keyframe),
            ),
            concepts=messages.scores(query.tags(score, entry)),
        )

    def _warnings(self, query: Query) -> list[str]:
        warnings = list(query.warnings)
        if unseen := self._videos.count_under_other_models(self._parts.settings.model):
            warnings.append(
                f"{unseen:,} of the videos have another model, and were not searched. Run `rushes reindex`."
            )
        elif not self._parts.index.exists() and self._videos.serving_runs(VideoFilter(), 1):
            warnings.append("The search index is missing or empty. `rushes reindex` builds it again, without decoding.")
        return warnings
