"""Answers the calls about webhooks."""

from collections.abc import Sequence
from urllib.parse import urlsplit

from grpc import ServicerContext

from rushes.errors import InvalidArgumentError, NotFoundError
from rushes.store.catalog.deliveries import Delivery, DeliveryState
from rushes.v1 import webhooks_pb2 as pb
from rushes.v1 import webhooks_pb2_grpc
from rushes_services.api import requests
from rushes_services.api.scopes import scope_for
from rushes_services.api.webhooks import Sender
from rushes_services.pipeline.context import AppContext
from rushes_services.platform import limits
from rushes_services.wire import messages


class Webhooks(webhooks_pb2_grpc.WebhooksServicer):
    def __init__(self, app: AppContext, senders: Sequence[Sender]) -> None:
        self._app = app
        self._deliveries = app.catalog.deliveries
        self._senders = {sender.name: sender for sender in senders}

    def ListWebhooks(self, request: pb.ListWebhooksRequest, _: ServicerContext) -> pb.ListWebhooksResponse:
        response = pb.ListWebhooksResponse()
        for name, webhook in self._app.settings.webhooks.items():
            address = urlsplit(webhook.url)
            response.webhooks.add(
                name=name,
                origin=f"{address.scheme}://{address.netloc}",
                events=webhook.events,
                waiting=self._senders[name].count(DeliveryState.WAITING),
                failed=self._senders[name].count(DeliveryState.FAILED),
            )
        return response

    def ListDeliveries(self, request: pb.ListDeliveriesRequest, _: ServicerContext) -> pb.ListDeliveriesResponse:
        limits.at_most(limits.NAME, request.webhook, "The webhook's name")
        if request.state not in ("", *DeliveryState):
            raise InvalidArgumentError(f"A delivery is {', '.join(DeliveryState)}; not {request.state[:40]!r}.")
        size, paging = limits.page_size(request.page_size, 100), requests.Paging(request)
        page = self._deliveries.page(request.webhook, request.state, scope_for(self._app), paging.position, size + 1)
        token = paging.token(page[size - 1].number) if len(page) > size else ""
        return pb.ListDeliveriesResponse(deliveries=map(_message, page[:size]), next_page_token=token)

    def Redeliver(self, request: pb.RedeliverRequest, _: ServicerContext) -> pb.RedeliverResponse:
        limits.at_most(limits.PAGE, request.numbers, "The request", "numbers")
        sender = self._sender(request.webhook)
        count = self._deliveries.redeliver(sender.name, list(request.numbers))
        sender.resume()
        return pb.RedeliverResponse(count=count)

    def PingWebhook(self, request: pb.PingWebhookRequest, _: ServicerContext) -> pb.Delivery:
        return _message(self._sender(request.webhook).ping())

    def _sender(self, name: str) -> Sender:
        if name not in self._senders:
            raise NotFoundError(
                f"The settings have no webhook {name[:40]!r}. They have {', '.join(self._senders) or 'none'}."
            )
        return self._senders[name]


def _message(delivery: Delivery) -> pb.Delivery:
    return pb.Delivery(
        number=delivery.number,
        id=delivery.id,
        webhook=delivery.webhook,
        type=delivery.type,
        video_id=delivery.video_id,
        state=delivery.state,
        attempts=delivery.attempts,
        result=delivery.result,
        create_time=messages.timestamp(delivery.created),
        next_attempt_time=messages.timestamp(delivery.due) if delivery.state == DeliveryState.WAITING else None,
    )
