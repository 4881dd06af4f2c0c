"""Posts the audit trail to a log collector, as lines of JSON: in order, and each event at least once."""

import json
import logging
import ssl

import httpx2
from google.protobuf.json_format import MessageToDict

from rushes.store.catalog.audit import AuditEvent
from rushes_services.api.servicers.audit import event_message
from rushes_services.pipeline.context import AppContext
from rushes_services.platform import metrics

_log = logging.getLogger(__name__)

_BATCH_SIZE = 500
_TIMEOUT_SECONDS = 10


class AuditCollector:
    def __init__(self, app: AppContext) -> None:
        self._app, self._audit, self._settings = app, app.catalog.audit, app.settings.audit
        self._problem = ""

    def poll(self) -> None:
        while self._audit.unsent(1) and not self._app.stop.is_set():
            with self._app.catalog.database.exclusively("audit-collector"):
                events = self._audit.unsent(_BATCH_SIZE)
                if events and not self._post(events):
                    metrics.AUDIT_LAG.set(self._app.catalog.database.now() - events[0].time)
                    return
                if events:
                    self._audit.sent(events[-1].number)
        metrics.AUDIT_LAG.set(0)

    def _post(self, events: list[AuditEvent]) -> bool:
        lines = (MessageToDict(event_message(event), preserving_proto_field_name=True) for event in events)
        authorization = self._settings.authorization.get_secret_value().strip()
        headers = {"content-type": "application/x-ndjson"} | ({"authorization": authorization} if authorization else {})
        try:
            trust = ssl.create_default_context(cafile=self._settings.ca_file)
            body = "".join(f"{json.dumps(line)}\n" for line in lines)
            url = str(self._settings.url)
            with httpx2.stream(
                "POST", url, content=body, headers=headers, verify=trust, timeout=_TIMEOUT_SECONDS
            ) as response:
                problem = "" if response.is_success else f"HTTP {response.status_code}"
        except (httpx2.HTTPError, OSError) as error:
            problem = type(error).__name__
        if problem and problem != self._problem:
            _log.warning("The log collector did not take the audit trail (%s). It will be sent again.", problem)
        self._problem = problem
        return not problem
