"""Answers the calls about the trash, legal holds and retention rules."""

from grpc import ServicerContext

from rushes.v1 import retention_pb2 as pb
from rushes.v1 import retention_pb2_grpc, video_pb2
from rushes_services.api import requests
from rushes_services.api.retention import description, rule_of
from rushes_services.api.scopes import visible_or_deleted
from rushes_services.pipeline.context import AppContext
from rushes_services.platform import limits
from rushes_services.platform.callers import signature
from rushes_services.wire import messages


class Retention(retention_pb2_grpc.RetentionServicer):
    def __init__(self, app: AppContext) -> None:
        self._app, self._trash = app, app.catalog.trash

    def ListDeletedVideos(
        self, request: pb.ListDeletedVideosRequest, _: ServicerContext
    ) -> pb.ListDeletedVideosResponse:
        size, paging = limits.page_size(request.page_size, 100), requests.Paging(request)
        page = self._trash.page(paging.position, size + 1)
        token = paging.token(paging.position + size) if len(page) > size else ""
        return pb.ListDeletedVideosResponse(videos=map(messages.video, page[:size]), next_page_token=token)

    def RestoreVideo(self, request: pb.RestoreVideoRequest, _: ServicerContext) -> video_pb2.Video:
        video = visible_or_deleted(self._app, request.video)
        self._trash.restore(video.id, signature.get().author)
        return messages.video(visible_or_deleted(self._app, video.id))

    def SetLegalHold(self, request: pb.SetLegalHoldRequest, _: ServicerContext) -> video_pb2.Video:
        video = visible_or_deleted(self._app, request.video)
        self._trash.hold(video.id, signature.get().author, is_held=request.hold)
        return messages.video(visible_or_deleted(self._app, video.id))

    def PreviewRetention(self, request: pb.PreviewRetentionRequest, _: ServicerContext) -> pb.PreviewRetentionResponse:
        response, limit = pb.PreviewRetentionResponse(), limits.page_size(request.limit, 20)
        for name, given in self._app.settings.retention.items():
            rule = rule_of(name, given)
            videos, count, seconds = self._trash.preview(rule, limit)
            response.rules.add(
                name=name,
                enabled=given.enabled,
                description=description(rule),
                count=count,
                hours=seconds / 3600,
                videos=map(messages.video, videos),
            )
        return response
