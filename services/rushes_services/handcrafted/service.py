import re
import secrets
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

import grpc

from rushes import storage
from rushes.detect.features import Feature, features_of
from rushes.errors import BadMediaError, InvalidArgumentError, NotFoundError
from rushes.types.arrays import Floats
from rushes.types.search import SearchScope
from rushes.v1 import search_pb2, stages_pb2, stages_pb2_grpc
from rushes_services.handcrafted.appearances import ScoredHit, appearances, joined, templates
from rushes_services.handcrafted.copies import copies
from rushes_services.handcrafted.extraction import store_keypoints
from rushes_services.handcrafted.keypoint_index import KeypointIndex
from rushes_services.handcrafted.movement import MovementWorker
from rushes_services.peers import features
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.products import KeypointFrames
from rushes_services.pipeline.service import PeriodicTask, Service
from rushes_services.pipeline.stages import HANDCRAFTED, MOVEMENT
from rushes_services.pipeline.work import Result, Task
from rushes_services.platform import limits, metrics
from rushes_services.wire import hits, messages

if TYPE_CHECKING:
    from rushes.features.handcrafted import HandcraftedFeatures
    from rushes.features.pictures import Pictures

_FITTED = re.compile(r"\d{4}-[0-9a-f]+")  # how many pictures it was learnt from, and then anything


class Handcrafted(stages_pb2_grpc.HandcraftedServicer):
    """Serves keypoints and features.

    Trainings share a library's codebooks, so one concept's cached features serve the next.
    """

    def __init__(self, app: AppContext) -> None:
        self._app, self._blobs, self.index = app, app.blobs, KeypointIndex(app)
        self._extractor = lru_cache(maxsize=64)(self._load)

    def process(self, tasks: Sequence[Task]) -> Iterator[Result[KeypointFrames]]:
        return (store_keypoints(self._app, task) for task in tasks)

    def MatchObject(
        self, request: stages_pb2.MatchObjectRequest, _: grpc.ServicerContext
    ) -> Iterator[stages_pb2.Appearance]:
        views, runs = templates(request.views), None if request.everywhere else frozenset(request.run_ids)
        shortest = request.min_duration if request.HasField("min_duration") else None
        longest = request.max_duration if request.HasField("max_duration") else None
        scope = SearchScope(runs, shortest, longest)
        matches: list[ScoredHit] = []
        for _step in appearances(self._app, self.index, views, scope, max(request.limit, 1), matches):
            yield stages_pb2.Appearance()
        for score, match in joined(matches, scope):
            for video in self._app.catalog.videos.get_many([match.video_id]):
                yield stages_pb2.Appearance(run_id=match.run_id, hit=hits.hit(self._app, video, match, score))

    def MatchFootage(
        self, request: stages_pb2.MatchFootageRequest, _: grpc.ServicerContext
    ) -> Iterator[search_pb2.FindReuseResponse]:
        videos = self._app.catalog.videos
        ours = videos.get(request.video_id)
        run = ours.serving
        if not (run and run.info):
            return
        scope = SearchScope(frozenset(request.among.ids) if request.HasField("among") else None)
        unread: set[str] = set()
        try:
            for of_shot in copies(self._app, self.index, run, scope, unread):
                yield search_pb2.FindReuseResponse()
                for (start, end), score, copy in of_shot:
                    for video in videos.get_many([copy.video_id]):
                        hit = hits.hit(self._app, video, copy, score)
                        reuse = search_pb2.Reuse(start=start, end=end, timecode=run.info.timecode.at(start), hit=hit)
                        yield search_pb2.FindReuseResponse(reuse=reuse)
        except BadMediaError as error:
            raise BadMediaError(messages.naming(ours.sources[0].path, error)) from error
        for video in videos.get_many(sorted(unread)):
            warning = f"{video.sources[0].path} may hold some of this footage, but cannot be read to make sure."
            yield search_pb2.FindReuseResponse(warning=warning)

    def PrepareFeature(self, request: stages_pb2.PrepareFeatureRequest, _: grpc.ServicerContext) -> stages_pb2.Feature:
        from rushes.features.handcrafted import CODEBOOK_PICTURES

        pictures = features.Keyframes(self._blobs, features.checked(request.keyframes, limits.PAGE))
        folder, size = _folder(request.name), f"{min(len(pictures), CODEBOOK_PICTURES):04}"
        fitted = max((key.rpartition("/")[2].partition(".")[0] for key in self._blobs.keys(folder)), default="")
        if fitted < size:
            fitted, extractor = f"{size}-{secrets.token_hex(8)}", Feature(request.name).handcrafted().fit(pictures)
            self._blobs.put(f"{folder}/{fitted}.safetensors", storage.pack(extractor))
        return stages_pb2.Feature(name=request.name, fitted=fitted)

    def DescribeKeyframes(
        self, request: stages_pb2.DescribeKeyframesRequest, _: grpc.ServicerContext
    ) -> stages_pb2.DescribeKeyframesResponse:
        return features.answer(self._blobs, request, "handcrafted", self._describe)

    def _describe(self, feature: Feature, pictures: "Pictures") -> Floats:
        return self._extractor(feature).transform(pictures)

    def _load(self, feature: Feature) -> "HandcraftedFeatures":
        key = f"{_folder(feature.name)}/{feature.fitted}.safetensors"
        if not (data := _FITTED.fullmatch(feature.fitted) and self._blobs.find(key)):
            raise NotFoundError(f"{feature.name} has no codebook {feature.fitted[:40]!r}. PrepareFeature gives one.")
        extractor: HandcraftedFeatures = storage.unpack(data)
        return extractor


def _folder(name: str) -> str:
    if Feature(name).kind != "handcrafted" or features_of(name) != (Feature(name),):
        raise InvalidArgumentError(f"{name[:60]!r} is not the full name of a feature, such as orb-rgb-vlad.")
    return f"codebooks/{name}"


def build(app: AppContext) -> Service:
    metrics.DESCRIBED.labels("handcrafted")
    handcrafted = Handcrafted(app)
    return Service(
        servicers=[handcrafted],
        workers={HANDCRAFTED: handcrafted, MOVEMENT: MovementWorker(app)},
        periodic_tasks=[PeriodicTask("invert", 60, handcrafted.index.keep_up)],
        wind_up=handcrafted.index.refresh,
    )
