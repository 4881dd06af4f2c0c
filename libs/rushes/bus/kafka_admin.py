"""Creates topics."""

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

PATIENCE = 10  # seconds


@dataclass(frozen=True)
class TopicShape:
    partitions: int
    replication: int | None = None  # None is three, or as many as there are brokers


class KafkaAdmin:
    def __init__(self, config: Config, last_error: Callable[[], str]) -> None:
        self._config = dict(config)
        self._client = AdminClient(self._config)
        self._turn = threading.Lock()
        self._last_error = last_error

    def shape(self, wanted: Mapping[str, TopicShape]) -> None:
        """Creates the topics that are missing, and adds partitions to those with too few. Never takes any away."""
        with self._asking():
            cluster = self._client.list_topics(timeout=PATIENCE)
            have = {name: len(topic.partitions) for name, topic in cluster.topics.items()}
            new = [
                NewTopic(name, shape.partitions, shape.replication or min(len(cluster.brokers), 3))
                for name, shape in wanted.items()
                if name not in have
            ]
            for creation in self._client.create_topics(new, request_timeout=3 * PATIENCE).values() if new else ():
                error = creation.exception()
                if error and error.args[0].code() != KafkaError.TOPIC_ALREADY_EXISTS:  # another process was first
                    raise error
            few = [NewPartitions(n, s.partitions) for n, s in wanted.items() if 0 < have.get(n, 0) < s.partitions]
            for name, growth in self._client.create_partitions(few, request_timeout=PATIENCE).items() if few else ():
                if error := growth.exception():
                    _log.warning("%s keeps its %d partitions: %s", name, have[name], error.args[0].str())

    @contextmanager
    def _asking(self) -> Iterator[None]:
        with self._turn:
            try:
                yield
            except KafkaException as error:
                self._client.poll(0)
                # One that has lived through a broker's restart can time out for ever after.
                self._client = AdminClient(self._config)
                cause = f"{error.args[0].str()}. {self._last_error()}".strip()
                raise UnavailableError(f"Kafka cannot be used: {cause}") from error
            self._client.poll(0)  # or its errors would pile up unread
