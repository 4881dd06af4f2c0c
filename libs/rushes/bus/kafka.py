"""Implements the bus on Kafka, for a cluster."""

import logging
import threading
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress

from confluent_kafka import KafkaError, KafkaException, Producer

from rushes.bus import Handler, Message, TooLargeError
from rushes.bus.kafka_admin import Config, KafkaAdmin, KafkaLag, TopicShape
from rushes.bus.kafka_consumer import KafkaConsumer
from rushes.errors import InvalidArgumentError, UnavailableError

_log = logging.getLogger(__name__)

_PRODUCER = {"enable.idempotence": True, "linger.ms": 2, "message.timeout.ms": 10_000}
_TOO_LARGE = (KafkaError.MSG_SIZE_TOO_LARGE, KafkaError.RECORD_LIST_TOO_LARGE)
_EVERY_CLIENT = {
    "client.id": "rushes",
    "allow.auto.create.topics": False,  # The broker would give it one partition.
    "enable.metrics.push": False,
    "reconnect.backoff.max.ms": 2000,
    "socket.keepalive.enable": True,
    "socket.nagle.disable": True,
    "topic.metadata.refresh.interval.ms": 30_000,
    "log_level": 0,  # librdkafka would write to standard error itself; what matters also comes to `_on_error`.
}


class KafkaBus:
    def __init__(self, config: Config, prefix: str, topics: Mapping[str, TopicShape]) -> None:
        """`config` is librdkafka's, and overrides ours. `topics` are those for `prepare` to create."""
        self._config = {**_EVERY_CLIENT, "error_cb": self._on_error, **config}
        self._prefix = prefix
        self._topics = topics
        self._last_error, self._quiet_until = "", 0.0
        try:
            self._producer = Producer({**_PRODUCER, **self._config})
            self._admin = KafkaAdmin(self._config, lambda: self._last_error)
        except KafkaException as error:
            raise InvalidArgumentError(f"The Kafka settings are wrong: {error.args[0].str()}") from None
        self._lag = KafkaLag(self._config, lambda: self._last_error)
        self._closed = threading.Event()
        self._reports = threading.Thread(target=self._serve_reports, name="kafka", daemon=True)
        self._reports.start()

    def prepare(self) -> None:
        self._admin.ensure_topics(self._topics)

    def publish(self, messages: Sequence[Message]) -> None:
        refused = self._send(messages)
        if len(messages) > 1:  # A broker refuses a batch as a whole, so each of its messages gets a try alone.
            refused = [message for message in refused if self._send([message])]
        if refused:
            raise TooLargeError(refused)

    def consume(self, topic: str, handle: Handler, stop: threading.Event, batch: int = 1, workers: int = 1) -> None:
        KafkaConsumer(self._config, self._group(topic), topic).run(handle, stop, batch, workers)

    def lag(self, topic: str) -> int:
        return self._lag.measure(self._group(topic), topic)

    def close(self) -> None:
        self._closed.set()
        self._reports.join()
        self._lag.close()

    def _send(self, messages: Sequence[Message]) -> list[Message]:
        """Send the messages, and return those that were refused for their size."""
        producer = self._producer
        try:
            reports = [_produce(producer, message) for message in messages]
            failures = [report.result(60) for report in reports]
        except (BufferError, TimeoutError) as error:
            raise self._outage("it is too far behind") from error
        refused = []
        for message, failure in zip(messages, failures, strict=True):
            if failure is None:
                continue
            if failure.code() not in _TOO_LARGE:
                raise self._outage(failure.str())
            refused.append(message)
        if messages:
            self._last_error = ""
        return refused

    def _outage(self, cause: str) -> UnavailableError:
        return UnavailableError(f"Kafka did not take a message: {cause}. {self._last_error}".strip())

    def _group(self, topic: str) -> str:
        return topic if topic.startswith(f"{self._prefix}.") else f"{self._prefix}.{topic}"

    def _serve_reports(self) -> None:
        while not self._closed.is_set():
            try:
                self._producer.poll(0.1)
            except KafkaException:  # After a fatal error, an idempotent producer refuses all work.
                self._producer, broken = Producer({**_PRODUCER, **self._config}), self._producer
                with suppress(KafkaException):
                    broken.flush(0)

    def _on_error(self, error: KafkaError) -> None:
        if error.code() != KafkaError._ALL_BROKERS_DOWN:  # which only repeats the others, without their cause
            self._last_error = error.str()
            if time.monotonic() > self._quiet_until:  # Every connection complains, many times a second.
                self._quiet_until = time.monotonic() + 10
                _log.warning("Kafka: %s", error.str())


def _produce(producer: Producer, message: Message) -> Future[KafkaError | None]:
    """Queue a message. The future gives its failure, or None once the broker holds it."""
    report = Future[KafkaError | None]()
    try:
        producer.produce(
            message.topic, message.value, message.key, on_delivery=lambda error, _: report.set_result(error)
        )
    except KafkaException as error:
        report.set_result(error.args[0])
    return report
