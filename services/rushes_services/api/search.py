"""The Search call."""

from dataclasses import dataclass

from grpc import ServicerContext

from rushes.errors import InvalidArgumentError, UnavailableError
from rushes.retrieve.margins import Vectors
from rushes.store.catalog.records import Video, VideoFilter
from rushes.store.index import Entry, Probe, View
from rushes.v1 import search_pb2 as pb
from rushes.v1 import search_pb2_grpc, stages_pb2, stages_pb2_grpc, video_pb2
from rushes_services.api import requests
from rushes_services.api.ranking import CutOff, rank
from rushes_services.runtime import limits, messages, metrics
from rushes_services.runtime.parts import Parts

_ALIKE = 0.75  # the least similarity of two pictures that have something in common
_PATIENCE = 600  # seconds; the first call may have to wait for a model


@dataclass(frozen=True)
class _Query:
    vector: Vectors
    model: str
    is_text: bool  # whose score is a margin; a picture's is plain similarity
    cut_off: CutOff
    concepts: frozenset[str]
    truncated: bool = False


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
            query = self._embed_image(request.image) if kind == "image" else self._map_text(request)
            if query.model != self._parts.settings.model:
                raise UnavailableError(
                    f"The services have different models: {query.model} and {self._parts.settings.model}."
                )
            view = View.IN_CONTEXT if by_video and query.is_text else View.ALONE
            probe, cut_off = Probe(query.vector, view, query.is_text), CutOff() if request.rank_all else query.cut_off
            end = paging.position + size
            ranked = rank(self._parts.index, self._videos, probe, wanted, cut_off, by_video=by_video, count=end + 1)
            page = ranked[paging.position : end]
            videos = {video.id: video for video in self._videos.get_many(list({e.video_id for _, e in page}))}
            return pb.SearchResponse(
                hits=[
                    self._hit(query, score, e, videos[e.video_id], wanted) for score, e in page if e.video_id in videos
                ],
                next_page_token=paging.token(end) if len(ranked) > end else "",
                warnings=self._warnings(query),
            )

    def _map_text(self, request: pb.SearchRequest) -> _Query:
        limits.at_most(limits.QUERY, request.text or request.concept, "The query")
        ask = (
            stages_pb2.MapTextRequest(text=request.text)
            if request.text
            else stages_pb2.MapTextRequest(concept=request.concept)
        )
        with self._parts.peers.call("mapper") as channel:
            mapped = stages_pb2_grpc.MapperStub(channel).MapText(ask, timeout=_PATIENCE)
        names = frozenset(concept.name for concept in mapped.concepts)
        cut_off = CutOff(mapped.bar, frozenset(mapped.gist))
        return _Query(messages.vectors([mapped.embedding])[0], mapped.model, True, cut_off, names, mapped.truncated)

    def _embed_image(self, image: bytes) -> _Query:
        limits.at_most(limits.IMAGE, image, "The image", "bytes")
        with self._parts.peers.call("dcnn") as channel:
            ask = stages_pb2.EmbedImagesRequest(images=[image])
            embedded = stages_pb2_grpc.DcnnStub(channel).EmbedImages(ask, timeout=_PATIENCE)
        with self._parts.peers.call("cascade") as channel:
            score = stages_pb2.ScoreConceptsRequest(embeddings=embedded.embeddings)
            (shown,) = stages_pb2_grpc.CascadeStub(channel).ScoreConcepts(score, timeout=_PATIENCE).results
        names = frozenset(concept.name for concept in shown.concepts)
        return _Query(messages.vectors(embedded.embeddings)[0], embedded.model, False, CutOff(_ALIKE), names)

    def _hit(self, query: _Query, score: float, entry: Entry, video: Video, wanted: VideoFilter) -> pb.Hit:
        return pb.Hit(
            video_id=video.id,
            path=video.path_in(wanted.folder),
            title=video.metadata.title,
            house_id=video.metadata.house_id,
            start=entry.start,
            end=entry.end,
            timecode=entry.start_timecode,
            score=round(score - query.cut_off.bar if query.is_text else min(score, 1), 6),
            keyframe=video_pb2.Keyframe(
                name=entry.keyframe,
                time=entry.time,
                timecode=entry.timecode,
                path=self._parts.blobs.locate(entry.keyframe),
            ),
            concepts=messages.scores(tag for tag in entry.concepts if tag.name in query.concepts),
        )

    def _warnings(self, query: _Query) -> list[str]:
        warnings = ["The query is longer than the model reads; its end was left out."] if query.truncated else []
        if unseen := self._videos.count_under_other_models(query.model):
            warnings.append(
                f"{unseen:,} of the videos have another model, and were not searched. Run `rushes reindex`."
            )
        elif not self._parts.index.exists() and self._videos.serving_runs(VideoFilter(), 1):
            warnings.append("The search index is missing or empty. `rushes reindex` builds it again, without decoding.")
        return warnings
