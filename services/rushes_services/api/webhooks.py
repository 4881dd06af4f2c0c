"""Sends the queued events to the addresses in the settings, signed as Standard Webhooks lays down."""

import base64
import hmac
import logging
import secrets
import ssl
import time
from collections.abc import Callable
from functools import cached_property
from importlib.metadata import version

import httpx2
from google.protobuf import json_format

from rushes.store.catalog.deliveries import Delivery, DeliveryState, EventType
from rushes.store.catalog.matches import Match
from rushes.store.catalog.rows import from_json
from rushes.types.search import SearchScope
from rushes.types.viewers import Viewer
from rushes.v1 import video_pb2
from rushes.v1.webhooks_pb2 import WebhookEvent
from rushes_services.pipeline.context import AppContext
from rushes_services.platform import metrics
from rushes_services.platform.settings import Webhook
from rushes_services.wire import hits, messages

PING = "ping"

_TIMEOUT_SECONDS = 10
_MAX_PAUSE_SECONDS = 60
_COMMAND_SECONDS = 10  # that a command with no server spends on deliveries before it ends

_log = logging.getLogger(__name__)


def subscribe(app: AppContext, *, only: bool) -> None:
    """Have events queued for the webhooks in the settings. With `only`, as for a server, for no others."""
    app.catalog.deliveries.subscribe({name: hook.events for name, hook in app.settings.webhooks.items()}, only=only)


def send_before_ending(app: AppContext) -> None:
    """Send what a command has queued. What does not get through waits for the next command, or for a server."""
    deadline = time.monotonic() + _COMMAND_SECONDS
    for name in app.settings.webhooks:
        sender = Sender(app, name)
        sender.send_due(lambda: time.monotonic() > deadline)
        sender.close()


class Sender:
    """Sends one webhook's deliveries in turn. While its receiver is down, only one is tried now and then."""

    def __init__(self, app: AppContext, name: str) -> None:
        self._app, self.name = app, name
        self._settings: Webhook = app.settings.webhooks[name]
        self._failures = 0  # in a row
        self._paused_until = 0.0
        for state in (DeliveryState.DELIVERED, DeliveryState.WAITING, DeliveryState.FAILED):
            metrics.WEBHOOK_ATTEMPTS.labels(name, state)

    def poll(self) -> None:
        if self._app.catalog.database.now() >= self._paused_until:
            self.send_due(self._app.stop.is_set)

    def resume(self) -> None:
        self._paused_until = 0

    def send_due(self, should_stop: Callable[[], bool]) -> None:
        deliveries = self._app.catalog.deliveries
        while not should_stop() and (delivery := deliveries.take_due(self.name, self._scope())):
            result, succeeded = self._post(self._event(delivery))
            state = deliveries.record_attempt(delivery, result, succeeded=succeeded)
            metrics.WEBHOOK_ATTEMPTS.labels(self.name, state).inc()
            self._failures = 0 if succeeded else self._failures + 1
            if not succeeded:
                _log.warning("The webhook %s did not take %s: %s", self.name, delivery.id, result)
                pause = min(2 ** min(self._failures - 1, 10), _MAX_PAUSE_SECONDS)
                self._paused_until = self._app.catalog.database.now() + pause
                return

    def ping(self) -> Delivery:
        event_id, now = f"evt_{secrets.token_hex(12)}", self._app.catalog.database.now()
        result, succeeded = self._post(WebhookEvent(id=event_id, type=PING, time=messages.timestamp(now)))
        state = DeliveryState.DELIVERED if succeeded else DeliveryState.FAILED
        return Delivery(0, self.name, event_id, PING, "", None, now, state, 1, result, now)

    def measure(self) -> None:
        for state in (DeliveryState.WAITING, DeliveryState.FAILED):
            metrics.WEBHOOK_BACKLOG.labels(self.name, state).set(self.count(state))

    def count(self, state: DeliveryState) -> int:
        return self._app.catalog.deliveries.count(self.name, state, self._scope())

    def close(self) -> None:
        if "_client" in vars(self):
            self._client.close()

    def _scope(self) -> SearchScope:
        groups = frozenset(group.casefold() for group in self._settings.groups)
        return SearchScope(viewer=Viewer(groups, self._app.catalog.database.now(), self._settings.sees_all))

    def _event(self, delivery: Delivery) -> WebhookEvent:
        event = WebhookEvent(id=delivery.id, type=delivery.type, time=messages.timestamp(delivery.created))
        detail = delivery.detail or {}
        videos = self._app.catalog.videos.get_many([delivery.video_id])
        if not videos or delivery.type == EventType.DELETED:
            event.video.CopyFrom(
                video_pb2.Video(id=delivery.video_id, path=detail.get("path", ""), error=detail.get("error", ""))
            )
            event.video.metadata.house_id = detail.get("house_id", "")
            event.video.state = video_pb2.STATE_FAILED if event.video.error else video_pb2.STATE_UNSPECIFIED
            return event
        event.video.CopyFrom(messages.video(videos[0]))
        if delivery.type == EventType.MATCH:
            event.match.CopyFrom(hits.match_message(self._app, videos[0], from_json(Match, detail)))
        else:
            event.summary = detail.get("summary", "")
        return event

    def _post(self, event: WebhookEvent) -> tuple[str, bool]:
        """Return what came of sending an event, and whether it was taken. The answer's body is never read."""
        body = json_format.MessageToJson(event, indent=None, ensure_ascii=False).encode()
        timestamp = str(int(time.time()))
        try:
            signed = f"{event.id}.{timestamp}.".encode() + body
            signatures = (
                base64.b64encode(hmac.digest(key, signed, "sha256")).decode() for key in self._settings.signing_keys()
            )
            headers = {
                "webhook-id": event.id,
                "webhook-timestamp": timestamp,
                "webhook-signature": " ".join(f"v1,{signature}" for signature in signatures),
            }
            with self._client.stream("POST", self._settings.url, content=body, headers=headers) as response:
                return f"HTTP {response.status_code}", response.is_success
        except (httpx2.HTTPError, OSError, ValueError) as error:
            return f"{type(error).__name__}: {error}"[:300].replace(self._settings.url, "its address"), False

    @cached_property
    def _client(self) -> httpx2.Client:
        """Return a client that follows no redirect, so that all goes to the address in the settings."""
        trust = ssl.create_default_context(cafile=self._settings.ca_file)
        headers = {"content-type": "application/json", "user-agent": f"Rushes/{version('rushes')}"}
        return httpx2.Client(verify=trust, timeout=_TIMEOUT_SECONDS, headers=headers, follow_redirects=False)
