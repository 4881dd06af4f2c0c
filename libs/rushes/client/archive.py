"""Holds the client's calls that work on many videos at once, and those about webhooks."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path

from rushes.client.calls import PAGE_SIZE, Calls, Name, as_text, pieces
from rushes.connection import Connection
from rushes.v1 import archive_pb2 as pb
from rushes.v1 import webhooks_pb2
from rushes.v1.archive_pb2_grpc import ArchiveStub
from rushes.v1.video_pb2 import Filter, Metadata
from rushes.v1.webhooks_pb2_grpc import WebhooksStub


class ArchiveCalls(Calls):
    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self._archive = ArchiveStub(connection.channel)
        self._webhooks = WebhooksStub(connection.channel)

    def import_table(
        self,
        path: Name,
        *,
        dry_run: bool = False,
        columns: Mapping[str, str] | None = None,
        date_order: str = "",
        encoding: str = "",
    ) -> pb.ImportTableResponse:
        """Describe videos from a catalogue in CSV or XLSX. A row that matches none becomes a record with no media.

        `columns` says what the table's own headings mean, as in {"Tape No": "House ID"}.
        """
        name = as_text(Path(path).absolute())
        header = pb.TableHeader(name=name, dry_run=dry_run, columns=columns, date_order=date_order, encoding=encoding)
        with Path(path).open("rb") as file, self._calling():
            parts = (pb.ImportTableRequest(data=piece) for piece in pieces(file))
            return self._archive.ImportTable(chain([pb.ImportTableRequest(header=header)], parts))

    def update_many(
        self,
        metadata: Metadata,
        *,
        videos: Iterable[Name] = (),
        where: Filter | None = None,
        clear: Iterable[str] = (),
        remove_fields: Iterable[str] = (),
        dry_run: bool = False,
    ) -> pb.UpdateVideosResponse:
        """Set what `metadata` sets on some videos, or on all that pass a filter, after taking away what is named."""
        request = pb.UpdateVideosRequest(
            videos=map(as_text, videos),
            filter=where,
            metadata=metadata,
            clear=clear,
            remove_fields=remove_fields,
            dry_run=dry_run,
        )
        with self._calling():
            return self._archive.UpdateVideos(request)

    def report(self, *, by: str = "", where: Filter | None = None, as_csv: bool = False) -> pb.Report:
        """Count what is held and what it lacks. Masters count as away as `check_masters` last found them."""
        with self._calling():
            return self._archive.GetReport(pb.GetReportRequest(by=as_text(by), filter=where, as_csv=as_csv))

    def check_masters(self, *, where: Filter | None = None) -> int:
        """Look for the masters of the videos that pass, note which are away, and return how many were looked for."""
        return sum(
            page.checked for page in self._pages(self._archive.CheckMasters, pb.CheckMastersRequest(filter=where))
        )

    def webhooks(self) -> list[webhooks_pb2.Webhook]:
        with self._calling():
            return list(self._webhooks.ListWebhooks(webhooks_pb2.ListWebhooksRequest()).webhooks)

    def deliveries(self, webhook: str = "", *, state: str = "") -> Iterator[webhooks_pb2.Delivery]:
        """Yield the log of deliveries, newest first."""
        request = webhooks_pb2.ListDeliveriesRequest(webhook=webhook, state=state, page_size=PAGE_SIZE)
        return (each for page in self._pages(self._webhooks.ListDeliveries, request) for each in page.deliveries)

    def redeliver(self, webhook: str, numbers: Iterable[int] = ()) -> int:
        """Have some deliveries sent again, or else all that have not got through. Return how many those are."""
        with self._calling():
            return self._webhooks.Redeliver(webhooks_pb2.RedeliverRequest(webhook=webhook, numbers=numbers)).count

    def ping_webhook(self, webhook: str) -> webhooks_pb2.Delivery:
        with self._calling():
            return self._webhooks.PingWebhook(webhooks_pb2.PingWebhookRequest(webhook=webhook))
