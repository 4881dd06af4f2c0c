"""Reads one topic. The handler runs on a thread of its own while this one polls, so no task is too long for Kafka."""

import logging
import threading
import time
from collections import deque
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass

from confluent_kafka import Consumer, KafkaError, KafkaException, TopicPartition

from rushes.bus import Handler, Message
from rushes.bus.kafka_admin import Config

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
_POLL = 0.2  # seconds
_READ_AHEAD = 1000  # messages; past this the partitions are paused
_COMMIT_AGAIN = 2  # seconds


@dataclass(frozen=True)
class _Held:
    partition: int
    offset: int
    message: Message


class KafkaConsumer:
    def __init__(self, config: Config, group: str, topic: str) -> None:
        self._topic = topic
        self._consumer = Consumer({**_CONSUMER, **config, "group.id": group, "on_commit": self._on_commit})
        self._waiting: deque[_Held] = deque()
        self._in_hand: list[_Held] = []
        self._to_commit: dict[int, int] = {}  # by partition, until the broker confirms
        self._commit_due = 0.0
        self._paused = False

    def run(self, handle: Handler, stop: threading.Event, batch: int) -> None:
        try:
            self._consumer.subscribe([self._topic], on_revoke=self._let_go, on_lost=self._let_go)
            while not stop.is_set():
                self._poll(0 if self._waiting else _POLL)
                self._in_hand = [self._waiting.popleft() for _ in range(min(batch, len(self._waiting)))]
                if self._in_hand:
                    self._work(handle)
        finally:
            self._consumer.close()

    def _work(self, handle: Handler) -> None:
        outcome, messages = Future[None](), [held.message for held in self._in_hand]

        def work() -> None:
            try:
                handle(messages)
            except BaseException as error:
                outcome.set_exception(error)
            else:
                outcome.set_result(None)

        threading.Thread(target=work, name=self._topic, daemon=True).start()
        try:
            while not wait([outcome], _POLL).done:
                self._poll(0)
        finally:
            outcome.result()
        self._to_commit |= {held.partition: held.offset + 1 for held in self._in_hand}
        self._commit()

    def _poll(self, seconds: float) -> None:
        record = self._consumer.poll(seconds)
        while record is not None:
            error = record.error()
            if error is None:
                message = Message(self._topic, (record.key() or b"").decode(errors="replace"), record.value() or b"")
                self._waiting.append(_Held(record.partition() or 0, record.offset() or 0, message))
            elif error.code() == KafkaError._PARTITION_EOF:
                self._reach_end(record.partition() or 0, record.offset() or 0)
            elif error.fatal():
                raise KafkaException(error)
            else:
                _log.warning("Kafka, reading %s: %s", self._topic, error.str())
            record = self._consumer.poll(0) if len(self._waiting) < _READ_AHEAD else None
        if len(self._waiting) >= _READ_AHEAD:  # each time, since partitions may have been added
            self._consumer.pause(self._consumer.assignment())
            self._paused = True
        elif self._paused and len(self._waiting) < _READ_AHEAD // 2:
            self._consumer.resume(self._consumer.assignment())
            self._paused = False
        if time.monotonic() > self._commit_due:
            self._commit()

    def _reach_end(self, partition: int, offset: int) -> None:
        """Commit the end of a partition that has no work.

        Kafka forgets an idle group's offsets after a week. KEDA then counts every message that the partition ever had
        as lag, and only a new commit lets it scale the pool down again.
        """
        if all(held.partition != partition for held in (*self._in_hand, *self._waiting)):
            self._to_commit[partition] = offset

    def _commit(self) -> None:
        if offsets := [TopicPartition(self._topic, *position) for position in self._to_commit.items()]:
            self._commit_due = time.monotonic() + _COMMIT_AGAIN
            with suppress(KafkaException):  # It is tried again; at worst the messages come twice.
                self._consumer.commit(offsets=offsets, asynchronous=True)

    def _on_commit(self, error: KafkaError | None, partitions: list[TopicPartition]) -> None:
        for done in () if error else partitions:
            if not done.error and self._to_commit.get(done.partition) == done.offset:
                del self._to_commit[done.partition]

    def _let_go(self, consumer: Consumer, partitions: list[TopicPartition]) -> None:
        """Their next owner starts from the last commit, so nothing of theirs may be worked on or committed here."""
        lost = {one.partition for one in partitions}
        self._waiting = deque(held for held in self._waiting if held.partition not in lost)
        self._in_hand = [held for held in self._in_hand if held.partition not in lost]
        self._to_commit = {number: offset for number, offset in self._to_commit.items() if number not in lost}
        if self._paused:
            consumer.resume(partitions)  # A pause would outlive this, and greet them if they came back.
