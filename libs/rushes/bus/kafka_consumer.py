"""Reads one topic. The handler runs on other threads while this one polls, so no task is too long for Kafka."""

import logging
import threading
import time
from collections import defaultdict, deque
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, wait
from contextlib import suppress
from dataclasses import dataclass
from weakref import WeakSet

from confluent_kafka import Consumer, KafkaError, KafkaException, TopicPartition

from rushes.bus import Handler, Message
from rushes.bus.kafka_admin import Config
from rushes.bus.workers import Workers

_log = logging.getLogger(__name__)

_CONSUMER = {
    "enable.auto.commit": False,
    "enable.auto.offset.store": False,
    "enable.partition.eof": True,
    "auto.offset.reset": "earliest",
    "partition.assignment.strategy": "cooperative-sticky",
    "session.timeout.ms": 15_000,  # how long a killed worker's tasks wait for another
    "heartbeat.interval.ms": 1000,
    "queued.max.messages.kbytes": 4096,
}
_POLL_SECONDS = 0.2
_IDLE_POLL_SECONDS = 1  # A message ends the wait at once, so only stopping takes so long.
_MAX_READ_AHEAD = 1000  # messages; past this the partitions are paused
_COMMIT_RETRY_SECONDS = 2


@dataclass(frozen=True, eq=False)
class _Record:
    partition: int
    offset: int
    message: Message

    @property
    def key(self) -> str:
        return self.message.key


class KafkaConsumer:
    def __init__(self, config: Config, group: str, topic: str) -> None:
        self._topic = topic
        self._consumer = Consumer({**_CONSUMER, **config, "group.id": group, "on_commit": self._on_commit})
        self._waiting: deque[_Record] = deque()
        self._uncommitted: defaultdict[int, deque[_Record]] = defaultdict(deque)  # by partition, in order
        self._done: WeakSet[_Record] = WeakSet()
        self._to_commit: dict[int, int] = {}  # by partition, until the broker confirms
        self._commit_due = 0.0
        self._paused = False

    def run(self, handle: Handler, stop: threading.Event, batch: int, workers: int) -> None:
        def handle_records(records: Sequence[_Record]) -> None:
            handle([record.message for record in records])

        pool = Workers(self._topic, handle_records, workers, batch)
        errors: list[BaseException] = []
        try:
            self._consumer.subscribe([self._topic], on_revoke=self._on_revoke, on_lost=self._on_revoke)
            while pool.in_hand or not (errors or stop.is_set()):
                self._poll(0 if self._waiting or pool.in_hand else _IDLE_POLL_SECONDS)
                if not (errors or stop.is_set()):
                    pool.start(self._waiting)
                wait(pool.in_hand, _POLL_SECONDS, FIRST_COMPLETED)
                for records, error in pool.finished():
                    if error:
                        errors.append(error)
                    else:
                        self._acknowledge(records)
        finally:
            wait(pool.in_hand)
            self._consumer.close()
        if errors:
            raise errors[0]

    def _acknowledge(self, records: Sequence[_Record]) -> None:
        """Commit each partition up to its first message that is not done. Tasks may end in any order."""
        self._done.update(records)
        for partition, uncommitted in self._uncommitted.items():
            while uncommitted and uncommitted[0] in self._done:
                self._to_commit[partition] = uncommitted.popleft().offset + 1
        self._commit()

    def _poll(self, seconds: float) -> None:
        record = self._consumer.poll(seconds)
        while record is not None:
            error = record.error()
            if error is None:
                message = Message(self._topic, (record.key() or b"").decode(errors="replace"), record.value() or b"")
                received = _Record(record.partition() or 0, record.offset() or 0, message)
                self._waiting.append(received)
                self._uncommitted[received.partition].append(received)
            elif error.code() == KafkaError._PARTITION_EOF:
                self._reach_end(record.partition() or 0, record.offset() or 0)
            elif error.fatal():
                raise KafkaException(error)
            else:
                _log.warning("Kafka, reading %s: %s", self._topic, error.str())
            record = self._consumer.poll(0) if len(self._waiting) < _MAX_READ_AHEAD else None
        if len(self._waiting) >= _MAX_READ_AHEAD:  # each time, since partitions may have been added
            self._consumer.pause(self._consumer.assignment())
            self._paused = True
        elif self._paused and len(self._waiting) < _MAX_READ_AHEAD // 2:
            self._consumer.resume(self._consumer.assignment())
            self._paused = False
        if time.monotonic() > self._commit_due:
            self._commit()

    def _reach_end(self, partition: int, offset: int) -> None:
        """Commit the end of a partition that has no work.

        Kafka forgets an idle group's offsets after a week. KEDA then counts every message that the partition ever had
        as lag, and only a new commit lets it scale the pool down again.
        """
        if not self._uncommitted[partition]:
            self._to_commit[partition] = offset

    def _commit(self) -> None:
        offsets = [TopicPartition(self._topic, *position) for position in self._to_commit.items()]
        if offsets:
            self._commit_due = time.monotonic() + _COMMIT_RETRY_SECONDS
            with suppress(KafkaException):  # It is tried again; at worst the messages come twice.
                self._consumer.commit(offsets=offsets, asynchronous=True)

    def _on_commit(self, error: KafkaError | None, partitions: list[TopicPartition]) -> None:
        if error:
            return
        for position in partitions:
            if not position.error and self._to_commit.get(position.partition) == position.offset:
                del self._to_commit[position.partition]

    def _on_revoke(self, consumer: Consumer, partitions: list[TopicPartition]) -> None:
        """Drop all work and commits for lost partitions, since their next owner starts from the last commit."""
        lost = {partition.partition for partition in partitions}
        self._waiting = deque(record for record in self._waiting if record.partition not in lost)
        for number in lost:
            self._uncommitted[number].clear()
        self._to_commit = {number: offset for number, offset in self._to_commit.items() if number not in lost}
        if self._paused:
            consumer.resume(partitions)  # A pause would outlive this, and greet them if they came back.
