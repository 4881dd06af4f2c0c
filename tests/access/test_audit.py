"""The audit trail says who did what, can only grow, and reaches the log collector."""

import csv
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from sqlalchemy import delete, update
from sqlalchemy.exc import DBAPIError

from rushes import Client, Metadata
from rushes.errors import NotFoundError, PermissionDeniedError, UnauthenticatedError
from rushes.store.catalog.audit import AuditEvent, AuditFilter
from rushes.store.catalog.schema import audit_events
from rushes.v1.access_pb2 import ListAuditEventsRequest
from rushes_services.api.audit_collector import AuditCollector
from tests.access.conftest import Archive
from tests.programs import eventually
from tests.store.test_catalog import catalog, location  # noqa: F401

FORMULA = '=HYPERLINK("x"),\n"'


@pytest.mark.slow
def test_it_records_who_did_what_and_holds_no_secret(archive):
    admin, hidden = archive.client, archive.add("hidden.mp4", restrict_to=["legal"])
    token = admin.create_token("=Editor", "editor")
    with Client(archive.address, token=token.secret) as editor:
        video = editor.upload(archive.file("a.mp4"), profile="fast").video.id
        archive.drain()
        editor.update(video, Metadata(title=FORMULA))
        editor.update(video, Metadata(embargo_until="2020-01-01T00:00Z"))
        for form in ("edl", "clips"):
            b"".join(editor.export_clips(editor.search("a rabbit", rank_all=True), form))
        with pytest.raises(PermissionDeniedError):
            editor.delete(video)
        with pytest.raises(NotFoundError):
            editor.video(hidden)
    with Client(archive.address, token=token.secret[:-1]) as stranger, pytest.raises(UnauthenticatedError):
        stranger.session()
    eventually(lambda: len(list(admin.audit_events(ListAuditEventsRequest(actions=["refused"])))) == 3, 10)
    admin.delete(video, erase=True)

    events = list(admin.audit_events(ListAuditEventsRequest(who="editor")))[::-1]
    of_video = [(action, video) for action in ("added", "edited", "changed_rights", "exported", "exported")]
    assert [(event.action, event.video_id) for event in events] == [*of_video, ("refused", ""), ("refused", hidden)]
    assert "2020-01-01T00:00:00Z" in events[2].detail
    assert list(admin.audit_events(ListAuditEventsRequest(to_date="2020-01-01"))) == []

    text = b"".join(admin.audit_csv(ListAuditEventsRequest(page_size=3))).decode("utf-8-sig")
    rows = list(csv.DictReader(text.splitlines(keepends=True)))
    assert [int(row["number"]) for row in rows] == [event.number for event in admin.audit_events()]
    assert not any(cell.startswith("=") for row in rows for cell in row.values())
    assert token.secret[:20] not in text


@pytest.mark.parametrize("statement", [delete(audit_events), update(audit_events).values(who="nobody")], ids=str)
def test_the_database_refuses_to_change_an_event(catalog, statement):  # noqa: F811
    catalog.audit.add([AuditEvent("somebody\0", "played")])
    with pytest.raises(DBAPIError), catalog.database.writing() as connection:
        connection.execute(statement)
    assert [event.who for event in catalog.audit.page(AuditFilter(), 0, 9)] == ["somebody"]


@pytest.mark.slow
def test_a_collector_that_was_down_gets_every_event_in_order(tmp_path, checkpoint):
    taken, statuses = [], iter([503, 204, 204])

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            lines, status = self.rfile.read(int(self.headers["content-length"])).splitlines(), next(statuses)
            if status == 204 and self.headers["authorization"] == "Bearer for-the-collector":
                taken.extend(json.loads(line)["detail"] for line in lines)
            self.send_response(status)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        audit = {"url": f"http://127.0.0.1:{server.server_port}", "authorization": "Bearer for-the-collector"}
        with Archive(tmp_path, audit=audit) as archive:
            details = [f"{number} {FORMULA}" for number in range(600)]
            archive.app.catalog.audit.add([AuditEvent("somebody", "played", detail=detail) for detail in details])
            for expected in ([], details, details):
                AuditCollector(archive.app).poll()
                assert taken == expected
        server.shutdown()
