"""Creates Kafka's topics, and measures how far behind their consumers are."""

import logging
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from confluent_kafka import Consumer, KafkaError, KafkaException, TopicPartition
from confluent_kafka.admin import AdminClient
from confluent_kafka.cimpl import NewPartitions, NewTopic

from rushes.errors import UnavailableError

Config = Mapping[str, Any]

_log = logging.getLogger(__name__)

_TIMEOUT_SECONDS = 10


@dataclass(frozen=True)
class TopicShape:
    partitions: int
    replication: int | None = None  # None is three, or as many as there are brokers


class KafkaAdmin:
    def __init__(self, config: Config, last_error: Callable[[], str]) -> None:
        self._config = dict(config)
        self._client = AdminClient(self._config)
        self._lock = threading.Lock()
        self._last_error = last_error

    def ensure_topics(self, wanted: Mapping[str, TopicShape]) -> None:
        """Create the topics that are missing, and add partitions to those with too few. None is ever taken away."""
        with self._using_client():
            cluster = self._client.list_topics(timeout=_TIMEOUT_SECONDS)
            partitions = {name: len(topic.partitions) for name, topic in cluster.topics.items()}
            missing, too_small = [], []
            for name, shape in wanted.items():
                if name not in partitions:
                    missing.append(NewTopic(name, shape.partitions, shape.replication or min(len(cluster.brokers), 3)))
                elif 0 < partitions[name] < shape.partitions:
                    too_small.append(NewPartitions(name, shape.partitions))
            if missing:
                for creation in self._client.create_topics(missing, request_timeout=3 * _TIMEOUT_SECONDS).values():
                    error = creation.exception()
                    if error and error.args[0].code() != KafkaError.TOPIC_ALREADY_EXISTS:  # Another process was first.
                        raise error
            if too_small:
                growths = self._client.create_partitions(too_small, request_timeout=_TIMEOUT_SECONDS)
                for name, growth in growths.items():
                    if error := growth.exception():
                        _log.warning("%s keeps its %d partitions: %s", name, partitions[name], error.args[0].str())

    @contextmanager
    def _using_client(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except KafkaException as error:
                self._client.poll(0)
                # One that has lived through a broker's restart can time out for ever after.
                self._client = AdminClient(self._config)
                raise _unavailable(error, self._last_error()) from error
            self._client.poll(0)  # or its errors would pile up unread


def _unavailable(error: KafkaException, last_error: str) -> UnavailableError:
    """Word a failed call. The last error that any connection reported often gives the real cause."""
    return UnavailableError(f"Kafka cannot be used: {error.args[0].str()}. {last_error}".strip())


class KafkaLag:
    """Measures lag through consumers that never join their groups.

    The admin client has calls for offsets too, but they crash the process if a broker is just coming back.
    """

    def __init__(self, config: Config, last_error: Callable[[], str]) -> None:
        self._config = {**config, "enable.auto.commit": False}
        self._last_error = last_error
        self._consumers: dict[str, Consumer] = {}
        self._lock = threading.Lock()

    def measure(self, group: str, topic: str) -> int:
        with self._lock:
            if group not in self._consumers:
                self._consumers[group] = Consumer({**self._config, "group.id": group})
            try:
                return _measure(self._consumers[group], topic)
            except KafkaException as error:
                self._consumers.pop(group).close()
                raise _unavailable(error, self._last_error()) from error

    def close(self) -> None:
        with self._lock:
            while self._consumers:
                self._consumers.popitem()[1].close()


def _measure(consumer: Consumer, topic: str) -> int:
    try:
        numbers = consumer.list_topics(topic, _TIMEOUT_SECONDS).topics[topic].partitions
    finally:
        consumer.poll(0)  # or its errors would pile up unread
    if not numbers:
        return 0
    lag = 0
    for position in consumer.committed([TopicPartition(topic, number) for number in numbers], _TIMEOUT_SECONDS):
        first, end = consumer.get_watermark_offsets(position, _TIMEOUT_SECONDS)
        lag += max(end - max(position.offset, first), 0)
    return lag
