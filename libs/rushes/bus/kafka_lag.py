"""Measures how far behind a topic's consumers are."""

import threading
from collections.abc import Callable

from confluent_kafka import Consumer, KafkaException, TopicPartition

from rushes.bus.kafka_admin import PATIENCE, Config
from rushes.errors import UnavailableError


class KafkaLag:
    """Asks through consumers that never join their groups.

    The admin client has calls for offsets too, but they crash the process if a broker is just coming back.
    """

    def __init__(self, config: Config, last_error: Callable[[], str]) -> None:
        self._config = {**config, "enable.auto.commit": False}
        self._last_error = last_error
        self._onlookers: dict[str, Consumer] = {}
        self._turn = threading.Lock()

    def of(self, group: str, topic: str) -> int:
        with self._turn:
            if group not in self._onlookers:
                self._onlookers[group] = Consumer({**self._config, "group.id": group})
            try:
                return _measure(self._onlookers[group], topic)
            except KafkaException as error:
                self._onlookers.pop(group).close()
                cause = f"{error.args[0].str()}. {self._last_error()}".strip()
                raise UnavailableError(f"Kafka cannot be used: {cause}") from error

    def close(self) -> None:
        with self._turn:
            while self._onlookers:
                self._onlookers.popitem()[1].close()


def _measure(onlooker: Consumer, topic: str) -> int:
    try:
        numbers = onlooker.list_topics(topic, PATIENCE).topics[topic].partitions
    finally:
        onlooker.poll(0)  # or its errors would pile up unread
    lag = 0
    for done in onlooker.committed([TopicPartition(topic, number) for number in numbers], PATIENCE) if numbers else ():
        first, end = onlooker.get_watermark_offsets(done, PATIENCE)
        lag += max(end - max(done.offset, first), 0)
    return lag
