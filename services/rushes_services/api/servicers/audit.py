"""Answers the call that reads the audit trail."""

import codecs
from datetime import UTC, datetime, time, timedelta

from grpc import ServicerContext

from rushes.errors import InvalidArgumentError
from rushes.export.table import as_text, table
from rushes.store.catalog.audit import Action, AuditEvent, AuditFilter
from rushes.v1 import access_pb2 as pb
from rushes.v1 import access_pb2_grpc
from rushes_services.api import requests
from rushes_services.pipeline.context import AppContext
from rushes_services.platform import limits
from rushes_services.wire import messages

_TEXTS = ("who", "action", "video_id", "video_name", "detail")


class Audit(access_pb2_grpc.AuditServicer):
    def __init__(self, app: AppContext) -> None:
        self._app = app

    def ListAuditEvents(self, request: pb.ListAuditEventsRequest, _: ServicerContext) -> pb.ListAuditEventsResponse:
        size, paging = limits.page_size(request.page_size, 100), requests.Paging(request)
        page = self._app.catalog.audit.page(self._filter(request), paging.position, size + 1)
        response = pb.ListAuditEventsResponse(
            next_page_token=paging.token(page[size - 1].number) if len(page) > size else ""
        )
        if not request.as_csv:
            response.events.extend(map(event_message, page[:size]))
        elif request.page_token:
            response.csv = table(list(map(_row, page[:size]))).removeprefix(codecs.BOM_UTF8)
        else:
            response.csv = table([["number", "time", *_TEXTS], *map(_row, page[:size])])
        return response

    def _filter(self, request: pb.ListAuditEventsRequest) -> AuditFilter:
        limits.at_most(limits.NAME, request.who, "The name")
        limits.at_most(limits.NAME, request.video_id, "The video's id")
        for action in set(request.actions) - set(Action):
            raise InvalidArgumentError(f"{action[:40]!r} is not an action. Choose among {', '.join(Action)}.")
        since, until = self._start_of(request.from_date, "from_date"), self._start_of(request.to_date, "to_date", 1)
        return AuditFilter(request.who.strip(), set(request.actions), request.video_id, since, until)

    def _start_of(self, text: str, what: str, days_later: int = 0) -> float:
        day = requests.day(text, what)
        if day is None:
            return 0
        if not 1970 < day.year < 9999:
            raise InvalidArgumentError(f"{what} is {day}. Give a day since 1970.")
        return datetime.combine(day + timedelta(days_later), time(), self._app.settings.time_zone).timestamp()


def event_message(event: AuditEvent) -> pb.AuditEvent:
    texts = {name: getattr(event, name) for name in _TEXTS}
    return pb.AuditEvent(number=event.number, time=messages.timestamp(event.time), **texts)


def _row(event: AuditEvent) -> list[str]:
    moment = f"{datetime.fromtimestamp(event.time, UTC):%Y-%m-%dT%H:%M:%SZ}"
    return [str(event.number), moment, *(as_text(getattr(event, name)) for name in _TEXTS)]
