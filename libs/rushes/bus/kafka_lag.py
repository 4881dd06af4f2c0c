"""Measures how far behind a topic's consumers are."""

import threading
from collections.abc import Callable

from confluent_kafka import Consumer, KafkaException, TopicPartition

from rushes.bus.kafka_admin import TIMEOUT_SECONDS, Config, unavailable


class KafkaLag:
    """Asks through consumers that never join their groups.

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
                raise unavailable(error, self._last_error()) from error

    def close(self) -> None:
        with self._lock:
            while self._consumers:
                self._consumers.popitem()[1].close()


def _measure(consumer: Consumer, topic: str) -> int:
    try:
        numbers = consumer.list_topics(topic, TIMEOUT_SECONDS).topics[topic].partitions
    finally:
        consumer.poll(0)  # or its errors would pile up unread
    if not numbers:
        return 0
    lag = 0
    for position in consumer.committed([TopicPartition(topic, number) for number in numbers], TIMEOUT_SECONDS):
        first, end = consumer.get_watermark_offsets(position, TIMEOUT_SECONDS)
        lag += max(end - max(position.offset, first), 0)
    return lag
