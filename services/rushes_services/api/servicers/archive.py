"""Answers the calls that work on many videos at once."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from grpc import ServicerContext

from rushes.errors import InvalidArgumentError, UnavailableError
from rushes.store.catalog.imports import Effect
from rushes.store.catalog.listing import ListPosition
from rushes.store.catalog.records import Lack, VideoFilter
from rushes.store.catalog.reports import MAX_GROUPS, Group
from rushes.text.names import sort_name
from rushes.types.metadata import Metadata
from rushes.v1 import archive_pb2 as pb
from rushes.v1 import archive_pb2_grpc
from rushes_services.api import requests
from rushes_services.api.editing.editors import calling_editor
from rushes_services.api.imports import import_table
from rushes_services.api.scopes import scope_for
from rushes_services.pipeline.context import AppContext
from rushes_services.platform import limits, metrics
from rushes_services.wire import messages, reports

_MAX_NAMED_VIDEOS = 10_000
_MAX_REMOVED_FIELDS = 100
_MASTERS_AT_ONCE = 16  # Looking for one on a share or in a bucket is mostly waiting.


class Archive(archive_pb2_grpc.ArchiveServicer):
    def __init__(self, app: AppContext) -> None:
        self._app = app
        for effect in Effect:
            metrics.IMPORTED_ROWS.labels(effect.name.lower())

    def ImportTable(
        self, request_iterator: Iterator[pb.ImportTableRequest], context: ServicerContext
    ) -> pb.ImportTableResponse:
        def checkpoint() -> None:
            if self._app.stop.is_set() or not context.is_active():
                raise UnavailableError(
                    "The import was stopped. Run it again: the rows that are in will change nothing."
                )

        return import_table(self._app, request_iterator, checkpoint)

    def UpdateVideos(self, request: pb.UpdateVideosRequest, _: ServicerContext) -> pb.UpdateVideosResponse:
        given = requests.metadata(self._app, request.metadata)
        limits.at_most(_MAX_REMOVED_FIELDS, request.remove_fields, "The request", "fields to remove")
        if unknown := set(request.clear) - set(Metadata.__dataclass_fields__):
            raise InvalidArgumentError(f"{min(unknown)[:40]!r} cannot be cleared, as it is not a field of Metadata.")
        cleared = {name: getattr(Metadata(), name) for name in request.clear}
        removed = {name.strip().casefold() for name in request.remove_fields}

        def change(saved: Metadata) -> Metadata:
            kept = {name: value for name, value in saved.fields.items() if name.casefold() not in removed}
            return requests.kept_in_sight(replace(replace(saved, fields=kept), **cleared).overlaid(given), saved)

        ids = self._chosen(request)
        changed = self._app.catalog.edits.describe_many(ids, calling_editor(""), change, dry_run=request.dry_run)
        return pb.UpdateVideosResponse(matched=len(ids), changed=changed)

    def GetReport(self, request: pb.GetReportRequest, _: ServicerContext) -> pb.Report:
        limits.at_most(limits.NAME, request.by, "The grouping")
        wanted = requests.video_filter(self._app, request.filter)
        total, groups = self._app.catalog.reports.count(wanted, scope_for(self._app), request.by.strip())
        in_order = sorted(groups[:MAX_GROUPS], key=lambda group: (not group.name, sort_name(group.name, "")))
        backup = self._app.catalog.backups.latest()
        report = pb.Report(
            total=_group(total),
            groups=map(_group, in_order),
            is_cut=len(groups) > MAX_GROUPS,
            backup_time=messages.timestamp(backup) if backup else None,
        )
        if request.as_csv:
            report.csv = reports.as_csv(report, request.by.strip())
        return report

    def CheckMasters(self, request: pb.CheckMastersRequest, _: ServicerContext) -> pb.CheckMastersResponse:
        size, paging = limits.page_size(request.page_size, limits.PAGE), requests.Paging(request)
        wanted = replace(requests.video_filter(self._app, request.filter), is_record=False)
        after = ListPosition(paging.position) if paging.position else None
        videos = [video for video, _ in self._app.catalog.listing.page(wanted, scope_for(self._app), size, after=after)]
        with ThreadPoolExecutor(_MASTERS_AT_ONCE, "masters") as pool:
            verdicts = zip(videos, pool.map(self._app.masters.is_away, videos), strict=True)
            self._app.catalog.copies.note_away({video.id: away for video, away in verdicts if away != video.is_away})
        token = paging.token(videos[-1].number) if len(videos) == size else ""
        return pb.CheckMastersResponse(checked=len(videos), next_page_token=token)

    def _chosen(self, request: pb.UpdateVideosRequest) -> list[str]:
        limits.at_most(_MAX_NAMED_VIDEOS, request.videos, "The request", "videos")
        wanted, scope = requests.video_filter(self._app, request.filter), scope_for(self._app)
        if bool(request.videos) == (wanted != VideoFilter()):
            raise InvalidArgumentError(
                "Name the videos to change, or give a filter that narrows the library; not both."
            )
        if request.videos:
            return list({self._app.catalog.videos.get(name, scope).id: None for name in request.videos})
        return self._app.catalog.listing.ids(wanted, scope)


def _group(group: Group) -> pb.Report.Group:
    return pb.Report.Group(
        name=group.name[: limits.QUERY],
        items=group.items,
        hours=group.seconds / 3600,
        no_media=group.lacking[Lack.MEDIA],
        no_transcript=group.lacking[Lack.TRANSCRIPT],
        master_away=group.lacking[Lack.MASTER],
        no_date=group.lacking[Lack.DATE],
        failed_stage=group.lacking[Lack.STAGE],
    )
