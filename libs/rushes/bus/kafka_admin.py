"""Creates Kafka's topics."""

import logging
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from confluent_kafka import KafkaError, KafkaException
from confluent_kafka.admin import AdminClient
from confluent_kafka.cimpl import NewPartitions, NewTopic

from rushes.errors import UnavailableError

Config = Mapping[str, Any]

_log = logging.getLogger(__name__)

TIMEOUT_SECONDS = 10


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
            cluster = self._client.list_topics(timeout=TIMEOUT_SECONDS)
            partitions = {name: len(topic.partitions) for name, topic in cluster.topics.items()}
            missing, too_small = [], []
            for name, shape in wanted.items():
                if name not in partitions:
                    missing.append(NewTopic(name, shape.partitions, shape.replication or min(len(cluster.brokers), 3)))
                elif 0 < partitions[name] < shape.partitions:
                    too_small.append(NewPartitions(name, shape.partitions))
            if missing:
                for creation in self._client.create_topics(missing, request_timeout=3 * TIMEOUT_SECONDS).values():
                    error = creation.exception()
                    if error and error.args[0].code() != KafkaError.TOPIC_ALREADY_EXISTS:  # Another process was first.
                        raise error
            if too_small:
                for name, growth in self._client.create_partitions(too_small, request_timeout=TIMEOUT_SECONDS).items():
                    error = growth.exception()
                    if error:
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
                raise unavailable(error, self._last_error()) from error
            self._client.poll(0)  # or its errors would pile up unread


def unavailable(error: KafkaException, last_error: str) -> UnavailableError:
    """Word a failed call. The last error that any connection reported often gives the real cause."""
    return UnavailableError(f"Kafka cannot be used: {error.args[0].str()}. {last_error}".strip())
